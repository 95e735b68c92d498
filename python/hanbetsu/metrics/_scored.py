"""From a metric's arguments to the core's: scores, and which rows are positive."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from .. import _core
from .._errors import warn
from .._input import encode_labels, read_labels, read_weights
from .._input.arrays import to_array, to_readable, to_vector
from .._text import listed
from .._types import Array, Data, Reals


class UndefinedMetricWarning(UserWarning):
    """The data leave a result undefined, so it is NaN."""


def warn_if_undefined(value: float, what: str, why: str = "y_true needs rows of both classes") -> float:
    """``value``, with a warning if it is NaN."""
    if value != value:
        warn(f"{what} is undefined, so it is NaN: {why}.", UndefinedMetricWarning)
    return value


def weighty_labels(labels: list[Any], codes: Array, weights: Reals | None) -> list[Any]:
    """The labels that some row of weight other than 0 has."""
    if weights is None:
        return labels
    return [labels[code] for code in np.flatnonzero(np.bincount(codes, weights != 0))]


def positive_label(labels: list[Any], pos_label: Any, remedy: str = "") -> Any:
    """The positive class for these distinct labels. Only among 0, 1 and -1 may it be absent or unnamed."""
    wanted = 1 if pos_label is None else pos_label
    if isinstance(wanted, np.generic):
        wanted = wanted.item()
    if any(all(label in known for label in [*labels, wanted]) for known in ((0, 1), (-1, 1))):
        return wanted
    if pos_label is None:
        raise ValueError(
            f"The labels are {listed(labels)}, and the positive class is never guessed. "
            "Name it with pos_label."
        )
    if wanted not in labels:
        raise ValueError(f"pos_label={wanted!r} is not among the labels, which are {listed(labels)}.{remedy}")
    return wanted


def read_scores(values: Data, name: str = "y_score") -> tuple[Array, Array | None]:
    """Numbers in the order of the scores: the scores themselves with None, or ranks with the distinct scores.

    Ranks stand in for long doubles, fractions and huge integers, which float64 could round into ties.
    """
    if _core.is_readable(values, 1):
        return values, None
    array = to_vector(to_array(values, name), name)
    with np.errstate(over="ignore"):
        scores = to_readable(array, name)
    wider = array.dtype == object or array.itemsize > scores.itemsize
    if wider and not np.isnan(scores).any() and (scores != array).any():
        distinct, ranks = np.unique(array, return_inverse=True)
        return ranks, distinct
    return scores, None


def _is_positive(labels: Array, classes: Array | None, pos_label: Any, weights: Reals | None = None) -> Array:
    if classes is None:
        classes, labels = encode_labels(labels, "y_true")
    names = classes.tolist()
    positive = positive_label(
        weighty_labels(names, labels, weights) if pos_label is None else names, pos_label
    )
    flags: Array = labels == (names.index(positive) if positive in names else -1)
    return flags


def read_positives(y_true: Data, pos_label: Any) -> Array:
    """Whether each row is positive."""
    return _is_positive(*read_labels(y_true, "y_true"), pos_label)


def evaluate[Result](
    metric: Callable[..., Result],
    y_true: Data,
    scores: Array,
    pos_label: Any,
    sample_weight: Data,
    *options: Any,
) -> Result:
    """Call one of the core's metrics. Labels of 0 and 1 go to it as they are."""
    labels, classes = read_labels(y_true, "y_true")
    weights = read_weights(sample_weight, len(labels))
    if classes is None and (pos_label is None or pos_label == 1):
        with suppress(_core.metrics.UnknownPositiveClass):
            return metric(labels, scores, weights, *options)
    labels = _is_positive(labels, classes, pos_label, weights)
    return metric(labels, scores, weights, *options)
