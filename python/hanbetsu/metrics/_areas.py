"""Areas under the ROC and precision-recall curves."""

from functools import partial
from typing import Any

from .._core import metrics as _native
from .._input.arrays import to_array
from .._parameters import read_choice, read_real
from .._types import Array, Data, Reals
from ._averages import has_several_labels, one_vs_one, one_vs_rest, read_score_table
from ._scored import evaluate, read_scores, warn_if_undefined

_AVERAGES = ("macro", "weighted", "micro", "samples", None)
_plain_auc = _native.plain_auc


def _auc(
    y_true: Data, scores: Array, weights: Data, pos_label: Any = None, max_fpr: float | None = None
) -> float:
    if max_fpr is None or max_fpr == 1:
        return evaluate(_native.roc_auc, y_true, scores, pos_label, weights)
    if not 0 < read_real(max_fpr, "max_fpr") < 1:
        raise ValueError(f"max_fpr is {max_fpr}. Give a rate above 0 and at most 1.")
    axis = _native.Axis.false_positive_rate
    return evaluate(_native.partial_auc, y_true, scores, pos_label, weights, axis, 0, max_fpr)[1]


def _average_precision(y_true: Data, scores: Array, weights: Data, pos_label: Any = None) -> float:
    return evaluate(_native.average_precision, y_true, scores, pos_label, weights)


def _is_table(y_score: Array, pos_label: Any) -> bool:
    if y_score.ndim != 2 or y_score.shape[1] < 2:
        return False
    if pos_label is not None:
        raise ValueError(
            "With pos_label, y_score is one score per row. Pass the positive class's column alone."
        )
    return True


def _warn_of_averages(result: float | Reals, what: str) -> float | Reals:
    total = result if isinstance(result, float) else float(result.sum())
    warn_if_undefined(total, what, "every class needs rows of its own and rows of another")
    return result


def roc_auc_score(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Any = None,
    sample_weight: Data = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    average: str | None = "macro",
    labels: Data = None,
) -> Any:
    """The area under the ROC curve: the chance that a positive outscores a negative.

    Pairs are counted exactly, with ties as one half.

    Parameters
    ----------
    y_true : array of shape (n,), or (n, K) of 0 and 1 for several labels per row
        The true classes.
    y_score : array of shape (n,), or (n, K) for K classes
        Any real numbers, infinities included; only their order matters.
    pos_label : label, optional
        The positive class, against all others. Needed unless the labels are booleans, {0, 1} or {-1, 1}.
    sample_weight : array of shape (n,), optional
        Weight k equals k copies of the row.
    max_fpr : float, optional
        Gives the standardised partial area up to this false positive rate.
    multi_class : {"raise", "ovr", "ovo"}
        For K classes: each against the rest, or each pair (which takes no weights).
    average : {"macro", "weighted", "micro", "samples", None}
        None gives the AUC of each class, or for "ovo" a K x K table of pairs.
    labels : array of shape (K,), optional
        The class of each column of ``y_score``. By default, the sorted classes of ``y_true``.

    Returns
    -------
    float or array
        NaN, with a warning, if a class is absent.
    """
    if (
        pos_label is None
        and sample_weight is None
        and max_fpr is None
        and multi_class == "raise"
        and average == "macro"
    ):
        auc = _plain_auc(y_true, y_score)
        if auc is not None:
            return auc
    read_choice(multi_class, ("raise", "ovr", "ovo"), "multi_class")
    read_choice(average, _AVERAGES, "average")
    y_score = to_array(y_score, "y_score")
    if not _is_table(y_score, pos_label):
        return warn_if_undefined(
            _auc(y_true, read_scores(y_score)[0], sample_weight, pos_label, max_fpr), "The AUC"
        )

    scores = read_score_table(y_score)
    if multi_class == "ovo":
        read_choice(average, ("macro", "weighted", None), "With multi_class='ovo', average")
        if sample_weight is not None or max_fpr not in (None, 1):
            raise ValueError("multi_class='ovo' takes no sample_weight or max_fpr. Use multi_class='ovr'.")
        result = one_vs_one(y_true, scores, labels, average)
        return result if average is None else _warn_of_averages(result, "The AUC")
    if multi_class == "raise" and not has_several_labels(y_true):
        raise ValueError(
            f"y_score has {scores.shape[1]} columns. For two classes pass the positive class's column alone; "
            "for more, choose multi_class='ovr' or 'ovo'."
        )
    metric = partial(_auc, max_fpr=max_fpr)
    return _warn_of_averages(one_vs_rest(metric, y_true, scores, labels, sample_weight, average), "The AUC")


def average_precision_score(
    y_true: Data,
    y_score: Data,
    *,
    average: str | None = "macro",
    pos_label: Any = None,
    sample_weight: Data = None,
    labels: Data = None,
) -> Any:
    """The mean, over the positives, of the precision at their score.

    Parameters
    ----------
    y_true, y_score, average, pos_label, sample_weight, labels
        As for :func:`roc_auc_score`. With K columns of scores, each class is graded against the rest.

    Returns
    -------
    float or array
        NaN, with a warning, if there is no positive.
    """
    read_choice(average, _AVERAGES, "average")
    y_score = to_array(y_score, "y_score")
    if _is_table(y_score, None if pos_label == 1 else pos_label):
        result = one_vs_rest(
            _average_precision, y_true, read_score_table(y_score), labels, sample_weight, average
        )
        return _warn_of_averages(result, "Average precision")
    precision = _average_precision(y_true, read_scores(y_score)[0], sample_weight, pos_label)
    return warn_if_undefined(precision, "Average precision", "y_true has no positive row")


def partial_auc(
    y_true: Data,
    y_score: Data,
    *,
    specificity: tuple[float, float] | None = None,
    sensitivity: tuple[float, float] | None = None,
    standardized: bool = False,
    pos_label: Any = None,
    sample_weight: Data = None,
) -> float:
    """The area under the part of the ROC curve that matters to you.

    Parameters
    ----------
    y_true, y_score, pos_label, sample_weight
        As for :func:`roc_auc_score` with two classes.
    specificity, sensitivity : (low, high)
        The range to cover. Give exactly one.
    standardized : bool
        Use McClish's scale, from 0.5 on the diagonal to 1 for a perfect score. That scale does not reach
        below the diagonal; there the result is NaN, as in pROC.

    Returns
    -------
    float
    """
    limits: Any = sensitivity if specificity is None else specificity
    if (specificity is None) == (sensitivity is None) or not hasattr(limits, "__len__") or len(limits) != 2:
        raise ValueError("Give either specificity or sensitivity, as a range (low, high).")
    axis = _native.Axis.sensitivity if specificity is None else _native.Axis.specificity
    low, high = (read_real(limit, "An end of the range") for limit in limits)
    area, scaled = evaluate(
        _native.partial_auc, y_true, read_scores(y_score)[0], pos_label, sample_weight, axis, low, high
    )
    if not standardized or area != area:
        return warn_if_undefined(area, "The partial AUC")
    why = "the curve lies below the diagonal in this range"
    return warn_if_undefined(
        scaled if round(scaled, 12) >= 0.5 else float("nan"), "The standardised area", why
    )
