"""Curves, and the choice of a point on them."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._core import metrics as _native
from .._parameters import read_optional_real
from .._types import Array, Data, Reals
from ._scored import evaluate, read_scores, warn_if_undefined

_EXACT_IN_FLOAT64 = 2**53


def _curve(
    native: Callable[..., tuple[Reals, Reals, Reals, Array]],
    y_true: Data,
    y_score: Data,
    pos_label: Any,
    weights: Data,
    drop: bool,
) -> tuple[Reals, Reals, Array]:
    """x, y and thresholds from the highest down. The thresholds are float64 unless that would round them."""
    scores, distinct = read_scores(y_score)
    trace = partial(evaluate, native, y_true, scores, pos_label, weights, bool(drop))
    x, y, thresholds, _ = trace(False)
    if scores.dtype.kind == "f" or len(x) == 1:
        return x, y, thresholds
    if distinct is not None:
        exact = distinct[thresholds[1:].astype(np.intp)]
    elif max(abs(thresholds[1]), abs(thresholds[-1])) >= _EXACT_IN_FLOAT64:
        x, y, _, integers = trace(True)
        exact = integers[1:].view(scores.dtype).astype(object)
    else:
        return x, y, thresholds
    return x, y, np.concatenate([[np.nan if exact[0] == np.inf else np.inf], exact])


def roc_curve(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Any = None,
    sample_weight: Data = None,
    drop_intermediate: bool = True,
) -> tuple[Reals, Reals, Array]:
    """The false and true positive rates at each threshold.

    Parameters
    ----------
    y_true, y_score, pos_label, sample_weight
        As for :func:`roc_auc_score` with two classes.
    drop_intermediate : bool
        Leave out points that lie midway between their neighbours. The area stays the same.

    Returns
    -------
    fpr, tpr, thresholds : arrays
        ``y_score >= thresholds[i]`` gives point i. Thresholds fall from infinity, which flags no row (from
        NaN if a score is infinity). They are Python integers where float64 would round them.
    """
    fpr, tpr, thresholds = _curve(
        _native.roc_curve, y_true, y_score, pos_label, sample_weight, drop_intermediate
    )
    warn_if_undefined(fpr[0] + tpr[0], "A rate of the ROC curve")
    return fpr, tpr, thresholds


def precision_recall_curve(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Any = None,
    sample_weight: Data = None,
    drop_intermediate: bool = False,
) -> tuple[Reals, Reals, Array]:
    """The precision and recall at each threshold.

    Parameters
    ----------
    y_true, y_score, pos_label, sample_weight
        As for :func:`roc_auc_score` with two classes.
    drop_intermediate : bool
        Leave out points that have the recall of both neighbours.

    Returns
    -------
    precision, recall, thresholds : arrays
        Thresholds rise, and ``y_score >= thresholds[i]`` gives point i. A last point, of precision 1 and
        recall 0, has no threshold.
    """
    recall, precision, thresholds = _curve(
        _native.precision_recall_curve, y_true, y_score, pos_label, sample_weight, drop_intermediate
    )
    warn_if_undefined(recall[0], "Recall", "y_true has no positive row")
    return precision[::-1], recall[::-1], thresholds[:0:-1]


class Threshold(NamedTuple):
    """A cut-off, and the rates that ``score >= threshold`` gives on the data that chose it."""

    threshold: float
    sensitivity: float
    specificity: float

    def __float__(self) -> float:
        return float(self.threshold)


def best_threshold(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Any = None,
    miss_cost: float | None = None,
    min_sensitivity: float | None = None,
    min_specificity: float | None = None,
    sample_weight: Data = None,
) -> Threshold:
    """The cut-off that best meets one goal: by default, the largest sensitivity + specificity (Youden).

    Pass its ``threshold`` to a model's ``with_rule`` as ``min_score`` or ``min_probability``, whichever
    ``y_score`` holds.

    Parameters
    ----------
    y_true, y_score, pos_label, sample_weight
        As for :func:`roc_auc_score` with two classes.
    miss_cost : float, optional
        Minimise ``miss_cost * misses + false alarms`` over these rows.
    min_sensitivity : float, optional
        Take the best specificity at this sensitivity or more.
    min_specificity : float, optional
        Take the best sensitivity at this specificity or more.

    Returns
    -------
    Threshold
        The highest of the equally good observed scores, or a value just above them all if it is better
        still to flag no row.
    """
    scores, distinct = read_scores(y_score)
    goal = (
        read_optional_real(miss_cost, "miss_cost"),
        read_optional_real(min_sensitivity, "min_sensitivity"),
        read_optional_real(min_specificity, "min_specificity"),
    )
    threshold, sensitivity, specificity, bits = evaluate(
        _native.best_threshold, y_true, scores, pos_label, sample_weight, *goal
    )
    warn_if_undefined(sensitivity, "The best threshold")
    if bits is not None:
        threshold = np.uint64(bits).astype(scores.dtype).item()
    if distinct is not None and sensitivity == sensitivity:
        threshold = np.inf if bits is None else distinct[bits]
    return Threshold(threshold, sensitivity, specificity)
