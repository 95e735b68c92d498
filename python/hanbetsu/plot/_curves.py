"""ROC and precision-recall curves."""

from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .. import metrics
from .._types import Array, Data
from ..metrics._report import format_rate
from ._axes import GUIDE, extend_legend, prepare

type Cut = float | metrics.Threshold

_UNIT_RANGE = (-0.02, 1.02)


def _named_scores(y_score: Data, label: str | None, threshold: Any) -> list[tuple[Any, Data, Any]]:
    """Each score with its name and its threshold, either of which may be None."""
    if hasattr(y_score, "columns"):
        y_score = {name: y_score[name] for name in y_score.columns}
    scores = y_score if isinstance(y_score, Mapping) else {label: y_score}
    cuts = threshold if isinstance(threshold, Mapping) else dict.fromkeys(scores, threshold)
    if not scores:
        raise ValueError("y_score names no scores. Give at least one.")
    if unknown := [name for name in cuts if name not in scores]:
        raise ValueError(f"threshold names {unknown[0]!r}, which is not among the scores: {list(scores)}.")
    return [
        (name, values, getattr(cuts.get(name), "threshold", cuts.get(name)))
        for name, values in scores.items()
    ]


def _titled(name: Any, figures: str) -> str:
    return figures if name is None else f"{name}: {figures}"


def _mark(ax: Axes, curve: Line2D, x: float, y: float) -> Line2D:
    return ax.plot(x, y, "o", color=curve.get_color(), markeredgecolor="black", zorder=3)[0]


def _reached(thresholds: Array, cut: Any) -> int:
    """How many of a curve's thresholds ``score >= cut`` flags."""
    if cut != cut:
        raise ValueError("threshold is NaN. Give a number, or None.")
    return int((thresholds >= cut).sum())


def _finish(ax: Axes, entries: list[tuple[Line2D, str]], place: str) -> Axes:
    ax.set(xlim=_UNIT_RANGE, ylim=_UNIT_RANGE, aspect="equal")
    extend_legend(ax, entries, place)
    return ax


def roc(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Any = None,
    label: str | None = None,
    threshold: Cut | Mapping[Any, Cut] | None = None,
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """Draw ROC curves, with each AUC and its confidence interval in the legend.

    Parameters
    ----------
    y_true, pos_label
        As for ``metrics.roc_auc_score`` with two classes.
    y_score : array of shape (n,), or a dict or data frame of them
        One score, or several by name.
    label : str, optional
        The name of a single score.
    threshold : number or result of ``metrics.best_threshold``, or a dict of them by name, optional
        The cut-off to mark.
    level : float
        Of the intervals.
    ax : Axes, optional

    Returns
    -------
    Axes
    """
    scores = _named_scores(y_score, label, threshold)
    intervals = [
        metrics.auc_interval(y_true, values, pos_label=pos_label, level=level) for _, values, _ in scores
    ]
    ax = prepare(ax, "1 - specificity (false positive rate)", "Sensitivity (true positive rate)")
    entries = []
    for (name, values, cut), (auc, _, low, high) in zip(scores, intervals, strict=True):
        fpr, tpr, thresholds = metrics.roc_curve(
            y_true, values, pos_label=pos_label, drop_intermediate=cut is None
        )
        (curve,) = ax.plot(fpr, tpr)
        interval = f" ({100 * level:g}% CI {format_rate(low)} to {format_rate(high)})" if low == low else ""
        entries.append((curve, _titled(name, f"AUC {format_rate(auc)}{interval}")))
        if cut is not None:
            at = _reached(thresholds[1:], cut)
            rates = f"sensitivity {tpr[at]:.2f}, specificity {1 - fpr[at]:.2f}"
            entries.append((_mark(ax, curve, fpr[at], tpr[at]), f"cut at {float(cut):.4g}: {rates}"))
    ax.plot([0, 1], [0, 1], "--", **GUIDE)
    return _finish(ax, entries, "lower right")


def precision_recall(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Any = None,
    label: str | None = None,
    threshold: Cut | Mapping[Any, Cut] | None = None,
    sample_weight: Data = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw precision-recall curves as steps, whose area is the average precision in the legend.

    A dashed line shows the prevalence, which is the precision of guessing.

    Parameters
    ----------
    y_true, y_score, pos_label, label, threshold
        As for :func:`roc`.
    sample_weight : array of shape (n,), optional
    ax : Axes, optional

    Returns
    -------
    Axes
    """
    options = {"pos_label": pos_label, "sample_weight": sample_weight}
    scores = _named_scores(y_score, label, threshold)
    curves = [metrics.precision_recall_curve(y_true, values, **options) for _, values, _ in scores]
    ax = prepare(ax, "Recall (sensitivity)", "Precision (positive predictive value)")
    entries = []
    for (name, values, cut), (precision, recall, thresholds) in zip(scores, curves, strict=True):
        (curve,) = ax.plot(recall, precision, drawstyle="steps-post")
        area = metrics.average_precision_score(y_true, values, **options)
        entries.append((curve, _titled(name, f"average precision {format_rate(area)}")))
        if cut is not None and (reached := _reached(thresholds, cut)):
            at = len(thresholds) - reached
            rates = f"recall {recall[at]:.2f}, precision {precision[at]:.2f}"
            entries.append((_mark(ax, curve, recall[at], precision[at]), f"cut at {float(cut):.4g}: {rates}"))
    ax.axhline(precision[0], linestyle="--", **GUIDE)
    return _finish(ax, entries, "lower left")
