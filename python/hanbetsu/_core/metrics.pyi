from enum import Enum
from typing import Any

from .._types import Array, Codes, Reals

class UnknownPositiveClass(ValueError): ...

class Axis(Enum):
    false_positive_rate = 0
    specificity = 1
    sensitivity = 2

class Proportion:
    def __float__(self) -> float: ...
    def wilson_interval(self, level: float, /) -> tuple[float, float]: ...

def plain_auc(labels: object, scores: object, /) -> float | None: ...
def count_pairs(labels: Array, scores: Array, weights: None, /) -> tuple[int, int, int]: ...
def roc_auc(labels: Array, scores: Array, weights: Reals | None, /) -> float: ...
def average_precision(labels: Array, scores: Array, weights: Reals | None, /) -> float: ...
def partial_auc(
    labels: Array,
    scores: Array,
    weights: Reals | None,
    axis: Axis,
    low: float,
    high: float,
    /,
) -> tuple[float, float]: ...
def pairwise_auc(classes: Codes, scores: list[Array], /) -> Reals: ...
def roc_curve(
    labels: Array,
    scores: Array,
    weights: Reals | None,
    drop_intermediate: bool,
    exact_integers: bool,
    /,
) -> tuple[Reals, Reals, Reals, Array]: ...
def precision_recall_curve(
    labels: Array,
    scores: Array,
    weights: Reals | None,
    drop_intermediate: bool,
    exact_integers: bool,
    /,
) -> tuple[Reals, Reals, Reals, Array]: ...
def best_threshold(
    labels: Array,
    scores: Array,
    weights: Reals | None,
    miss_cost: float | None,
    min_sensitivity: float | None,
    min_specificity: float | None,
    /,
) -> tuple[float, float, float, int | None]: ...
def auc_interval(
    labels: Array,
    scores: Array,
    weights: None,
    level: float,
    method: int,
    n_resamples: int,
    seed: int,
    /,
) -> tuple[float, float, float, float]: ...
def compare_auc(
    labels: Array, scores: Array, weights: None, other_scores: Array, level: float, /
) -> tuple[float, float, float, float, float, float, float, float]: ...
def compare_independent_auc(
    labels: Array,
    scores: Array,
    weights: None,
    other_labels: Array,
    other_scores: Array,
    level: float,
    /,
) -> tuple[float, float, float, float, float, float, float, float]: ...
def confusion_matrix(truth: Codes, predicted: Codes, n_classes: int, weights: Reals | None, /) -> Reals: ...
def confusion_counts(truth: Codes, predicted: Codes, n_classes: int, /) -> Array: ...
def binary_confusion_matrix(truth: Array, predicted: Array, /) -> Reals | None: ...
def at_prevalence(tp: float, fn: float, fp: float, tn: float, prevalence: float, /) -> Reals: ...
def confusion_rates(matrix: Array, /) -> tuple[list[dict[str, Any]], dict[str, Any]]: ...
