"""Exceptions and warnings. Where scikit-learn is loaded its classes are used, so that its filters apply."""

import os
import sys
import warnings
from typing import TypeVar

_Class = TypeVar("_Class", bound=type)


class NotFittedError(ValueError, AttributeError):
    """The model has not been fitted."""


class DataConversionWarning(UserWarning):
    """The data had to be reshaped."""


class ConvergenceWarning(UserWarning):
    """A solver stopped before it reached its tolerance."""


def shared(own: _Class) -> _Class:
    """scikit-learn's class of the same name if scikit-learn is loaded, otherwise ``own``."""
    return getattr(sys.modules.get("sklearn.exceptions"), own.__name__, own)


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the first caller outside this package."""
    package = os.path.dirname(__file__) + os.sep
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, shared(category), stacklevel=level)
