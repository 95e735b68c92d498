"""Some labelled rows, reduced to what a discriminant needs of them."""

from typing import Any

import numpy as np

from .._core import discriminant as native
from .._input import Training, check_feature_names, class_numbers
from .._types import Array


def _union(first: Array, second: Array) -> Array:
    if first.tolist() == second.tolist():
        return first
    try:
        labels = sorted({*first.tolist(), *second.tolist()})
    except TypeError:
        raise ValueError(f"The classes {first} and {second} cannot be sorted. Give them one type.") from None
    return np.array(labels, np.result_type(first, second))


class Part:
    """Moments with their names. It can be pickled, and one class is enough."""

    def __init__(self, moments: native.Moments, classes: Array, feature_names: list[Any] | None) -> None:
        self.moments = moments
        self.classes = classes
        self.feature_names = feature_names

    @classmethod
    def of(cls, data: Training, quadratic: bool) -> Part:
        return cls(native.Moments(data.dataset(), quadratic), data.classes, data.feature_names)

    def merged(self, other: Part) -> Part:
        """The rows of both, among the classes of either."""
        check_feature_names(other.feature_names, self.feature_names)
        classes = _union(self.classes, other.classes)
        mine, theirs = (
            part.moments.among(class_numbers(part.classes, classes), len(classes)) for part in (self, other)
        )
        return Part(mine.merged(theirs), classes, self.feature_names)
