"""Grading scores and predictions: AUC and its inference, curves, thresholds and confusion rates.

Input that cannot be used raises ValueError. A rate that valid input leaves undefined is NaN, never 0.
The positive class is known for booleans, {0, 1} and {-1, 1}; any other labels need ``pos_label``.
"""

from ._areas import average_precision_score, partial_auc, roc_auc_score
from ._confusion import confusion_matrix, confusion_report
from ._curves import Threshold, best_threshold, precision_recall_curve, roc_curve
from ._inference import AucComparison, AucInterval, auc_interval, compare_auc, compare_independent_auc
from ._report import ConfusionReport, Interval

__all__ = [
    "AucComparison",
    "AucInterval",
    "ConfusionReport",
    "Interval",
    "Threshold",
    "auc_interval",
    "average_precision_score",
    "best_threshold",
    "compare_auc",
    "compare_independent_auc",
    "confusion_matrix",
    "confusion_report",
    "partial_auc",
    "precision_recall_curve",
    "roc_auc_score",
    "roc_curve",
]
