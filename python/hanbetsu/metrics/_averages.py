"""Metrics of two classes, spread over many classes or many labels and then averaged."""

from collections.abc import Callable

import numpy as np

from .. import _core
from .._input import class_numbers, encode_labels, read_weights
from .._input.arrays import to_array, to_readable
from .._text import listed
from .._types import Array, Codes, Data, Reals
from ._scored import read_scores

#: metric(labels, scores, weights), where the labels are 0 and 1.
type Metric = Callable[[Array, Array, Reals | None], float]


def read_score_table(y_score: Array) -> Array:
    """A table of scores that the core reads, in their exact order."""
    if _core.is_readable(y_score, 2):
        return y_score
    return read_scores(y_score.ravel())[0].reshape(y_score.shape)


def read_classes(y_true: Data, shape: tuple[int, ...], labels: Data) -> Codes:
    """Each row's class as a column number of the scores."""
    classes, codes = encode_labels(y_true, "y_true")
    if len(codes) != shape[0]:
        raise ValueError(
            f"y_true and y_score have inconsistent numbers of samples: {len(codes)} and {shape[0]}."
        )
    columns = classes if labels is None else read_label_list(labels)
    if len(columns) != shape[1]:
        raise ValueError(
            f"y_score has {shape[1]} columns for {len(columns)} classes. Give one column per class, and name "
            "the columns' classes with labels=."
        )
    if labels is not None:
        numbers = class_numbers(classes, columns)
        if -1 in numbers:
            raise ValueError(
                f"y_true holds {classes.tolist()[numbers.index(-1)]!r}, which labels lacks. Add it."
            )
        _core.renumber_classes(codes, numbers)
    return codes


def read_label_list(labels: Data) -> Array:
    """The ``labels`` argument, in its own order."""
    classes, codes = encode_labels(labels, "labels")
    if len(classes) != len(codes) or len(codes) == 0:
        raise ValueError(f"labels is [{listed(classes[codes].tolist())}]. Name each class once.")
    return classes[codes]


def has_several_labels(y_true: Data) -> bool:
    """Whether ``y_true`` is a table with a column per label."""
    return np.shape(y_true)[1:] not in ((), (1,))


def read_indicators(y_true: Data, shape: tuple[int, ...], labels: Data) -> Array:
    """A table like the scores that is 1 where the row has the column's class or label."""
    if not has_several_labels(y_true):
        return np.equal.outer(np.arange(shape[1], dtype=np.int32), read_classes(y_true, shape, labels)).T
    table = to_readable(to_array(y_true, "y_true"), "y_true")
    if table.shape != shape or not ((table == 0) | (table == 1)).all():
        raise ValueError(f"A table of labels must hold only 0 and 1, and have the shape of y_score, {shape}.")
    return table


def weighted_mean(values: Reals, weights: Array) -> float:
    """The mean of the values that have weight. Those without may be NaN."""
    counted = weights > 0
    return float(np.average(values[counted], weights=weights[counted])) if counted.any() else np.nan


def one_vs_rest(
    metric: Metric, y_true: Data, scores: Array, labels: Data, sample_weight: Data, average: str | None
) -> float | Reals:
    """``metric`` of each column against its indicator, averaged as scikit-learn does."""
    indicators = read_indicators(y_true, scores.shape, labels)
    weights = read_weights(sample_weight, len(scores))
    if average == "micro":
        repeated = None if weights is None else np.tile(weights, scores.shape[1])
        return metric(indicators.ravel("F"), scores.ravel("F"), repeated)
    if average == "samples":
        values = np.array([metric(truth, row, None) for truth, row in zip(indicators, scores, strict=True)])
        if weights is not None and not (np.isfinite(weights) & (weights >= 0)).all():
            raise ValueError("sample_weight must be finite and not negative; use 0 to leave a row out.")
        return weighted_mean(values, np.ones(len(values)) if weights is None else weights)
    values = np.array(
        [metric(truth, column, weights) for truth, column in zip(indicators.T, scores.T, strict=True)]
    )
    if average == "weighted":
        return weighted_mean(
            values, np.array([truth.sum() if weights is None else truth @ weights for truth in indicators.T])
        )
    return values if average is None else float(values.mean())


def one_vs_one(y_true: Data, scores: Array, labels: Data, average: str | None) -> float | Reals:
    """Hand and Till's mean AUC over the pairs of classes that occur, or the table of pairs."""
    codes = read_classes(y_true, scores.shape, labels)
    aucs = _core.metrics.pairwise_auc(codes, list(scores.T))
    if average is None:
        return (aucs + aucs.T) / 2
    sizes = np.bincount(codes, minlength=len(aucs))
    return weighted_mean(
        aucs, ~np.isnan(aucs) * (np.add.outer(sizes, sizes) if average == "weighted" else 1.0)
    )
