"""Exceptions and warnings. Where scikit-learn is loaded its classes are used, so that its filters apply."""

import os
import sys
import warnings


class NotFittedError(ValueError, AttributeError):
    """The model has not been fitted."""


class DataConversionWarning(UserWarning):
    """The data had to be reshaped."""


class ConvergenceWarning(UserWarning):
    """A solver stopped before it reached its tolerance."""


def shared[Class: type](own: Class) -> Class:
    """scikit-learn's class of the same name if scikit-learn is loaded, otherwise ``own``."""
    return getattr(sys.modules.get("sklearn.exceptions"), own.__name__, own)


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the first caller outside this package."""
    warnings.warn(message, shared(category), skip_file_prefixes=(os.path.dirname(__file__) + os.sep,))
