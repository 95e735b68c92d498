"""The confusion matrix, merged from blocks.

A block's cells are themselves weighted rows (true label, predicted label, count), so one function counts a
block and merges blocks, whichever classes each holds.
"""

import numpy as np

from .. import metrics
from .._input import encode_labels
from .._types import Array, Data
from ._blocks import map_blocks, merge_all

type Cells = tuple[Array, Array, Array]


def _count(y_true: Data, y_pred: Data, sample_weight: Data) -> Cells | None:
    true_labels, truth = encode_labels(y_true, "y_true")
    predicted_labels, predicted = encode_labels(y_pred, "y_pred")
    if len(truth) == len(predicted) == 0:
        return None
    matrix = metrics.confusion_matrix(truth, predicted, sample_weight=sample_weight)
    rows, columns = np.indices((len(true_labels), len(predicted_labels))).reshape(2, -1)
    return true_labels[rows], predicted_labels[columns], matrix[rows, columns]


def _merge(*parts: Cells | None) -> Cells | None:
    cells = [part for part in parts if part is not None]
    return _count(*map(np.concatenate, zip(*cells, strict=True))) if cells else None


def confusion_matrix(
    y_true: Data,
    y_pred: Data,
    *,
    labels: Data = None,
    sample_weight: Data = None,
    normalize: str | None = None,
) -> Array:
    """Compute ``hanbetsu.metrics.confusion_matrix`` of Dask arrays or series, in one pass."""
    cells = merge_all(_merge, map_blocks(_count, y_true=y_true, y_pred=y_pred, sample_weight=sample_weight))
    truth, predicted, counts = cells or ([], [], None)
    return metrics.confusion_matrix(
        truth, predicted, labels=labels, sample_weight=counts, normalize=normalize
    )
