"""Counting true classes against predictions."""

from typing import Any

import numpy as np

from .. import _core
from .._input import encode_labels, read_labels, read_weights
from .._parameters import read_choice
from .._text import listed
from .._types import Array, Data, Reals
from ._averages import read_label_list
from ._report import ConfusionReport
from ._scored import positive_label

_NORMALIZED_AXES = {"true": 1, "pred": 0, "all": None}
_FEW_CLASSES = 32  # Python merges so many faster than a call to the core would.


def _sorted_union(true_labels: list[Any], predicted_labels: list[Any]) -> list[Any]:
    try:
        return sorted({*true_labels, *predicted_labels})
    except TypeError:
        raise ValueError(
            f"y_true holds {listed(true_labels)} and y_pred holds {listed(predicted_labels)}. "
            "Give them labels of one type."
        ) from None


def _count_binary(truth: Array, predicted: Array) -> tuple[Reals, list[Any]] | None:
    matrix = _core.metrics.binary_confusion_matrix(truth, predicted)
    if matrix is None:
        return None
    if truth.dtype == bool:
        return matrix, [False, True]
    (tn, fp), (fn, tp) = matrix.tolist()
    if fp or fn or (tn and tp):
        return matrix, [0, 1]
    return np.array([[tn + tp]]), [int(tp > 0)]


def _place_classes(
    true_classes: Array, predicted_classes: Array, booleans: bool, labels: Data
) -> tuple[list[Any], Data, Data]:
    """The matrix's labels, and where the true and the predicted classes go. None moves nothing."""
    found = true_classes, predicted_classes
    many = len(true_classes) > _FEW_CLASSES and true_classes.dtype == predicted_classes.dtype != object
    if many and labels is None:
        if np.array_equal(*found):
            return true_classes.tolist(), None, None
        union, places = encode_labels(np.concatenate(found))
        return union.tolist(), places[: len(true_classes)], places[len(true_classes) :]

    true_labels, predicted_labels = true_classes.tolist(), predicted_classes.tolist()
    names = _sorted_union(true_labels + [False, True] * booleans, predicted_labels)
    if labels is not None:
        names = read_label_list(labels).tolist()
        if true_labels and set(names).isdisjoint(true_labels):
            raise ValueError(f"labels has none of the labels of y_true, which are {listed(true_labels)}.")
    # Labels that were not asked for share one more class, which is then cut off.
    numbers = {label: number for number, label in enumerate(names)}
    true_places, predicted_places = (
        None if own == names else [numbers.get(label, len(names)) for label in own]
        for own in (true_labels, predicted_labels)
    )
    return names, true_places, predicted_places


def count_classes(y_true: Data, y_pred: Data, labels: Data, sample_weight: Data) -> tuple[Array, list[Any]]:
    """The confusion matrix and its labels."""
    truth, true_classes = read_labels(y_true, "y_true")
    predicted, predicted_classes = read_labels(y_pred, "y_pred")
    plain = true_classes is None and predicted_classes is None and labels is None and sample_weight is None
    if plain and (counted := _count_binary(truth, predicted)):
        return counted

    booleans = truth.dtype == bool
    if true_classes is None:
        true_classes, truth = encode_labels(truth, "y_true")
    if predicted_classes is None:
        predicted_classes, predicted = encode_labels(predicted, "y_pred")
    names, *places = _place_classes(true_classes, predicted_classes, booleans, labels)
    for codes, numbers in zip((truth, predicted), places, strict=True):
        if numbers is not None:
            _core.renumber_classes(codes, numbers)
    size = len(names) + (labels is not None)
    if sample_weight is None:
        matrix = _core.metrics.confusion_counts(truth, predicted, size)
    else:
        matrix = _core.metrics.confusion_matrix(
            truth, predicted, size, read_weights(sample_weight, len(truth))
        )
    return matrix[: len(names), : len(names)], names


def _as_counts(matrix: Array, sample_weight: Data) -> Array:
    whole = sample_weight is None or (np.asarray(sample_weight).dtype.kind in "biu" and matrix.max() < 2**63)
    return matrix.astype(np.int64, copy=False) if whole else matrix


def normalized(matrix: Array, normalize: str) -> Reals:
    """``matrix`` as shares of each row ("true"), each column ("pred") or the whole ("all")."""
    read_choice(normalize, tuple(_NORMALIZED_AXES), "normalize")
    with np.errstate(invalid="ignore"):
        shares: Reals = matrix / matrix.sum(axis=_NORMALIZED_AXES[normalize], keepdims=True)
    return shares


def confusion_matrix(
    y_true: Data,
    y_pred: Data,
    *,
    labels: Data = None,
    sample_weight: Data = None,
    normalize: str | None = None,
) -> Array:
    """The number of rows with each true class (row) and predicted class (column).

    Parameters
    ----------
    y_true, y_pred : arrays of shape (n,)
        Labels of any one type.
    labels : array, optional
        The classes to count, in order. By default all that occur, sorted; booleans always have both.
    sample_weight : array of shape (n,), optional
        Weight k equals k copies of the row.
    normalize : {"true", "pred", "all"}, optional
        Give shares of each row, each column or the whole. A share of nothing is NaN.

    Returns
    -------
    array of shape (K, K)
    """
    matrix, _ = count_classes(y_true, y_pred, labels, sample_weight)
    return _as_counts(matrix, sample_weight) if normalize is None else normalized(matrix, normalize)


def _among(matrix: Array, found: list[Any], labels: list[Any]) -> Array:
    """The matrix of the classes ``found``, laid out for ``labels``. No row is left out."""
    places = {label: place for place, label in enumerate(labels)}
    weighty = _weighty(matrix)
    if unnamed := [found[k] for k in weighty if found[k] not in places]:
        raise ValueError(f"y_true or y_pred holds {listed(unnamed)}, which labels lacks. Name every class.")
    wider, moved = np.zeros((len(labels), len(labels)), matrix.dtype), [places[found[k]] for k in weighty]
    wider[np.ix_(moved, moved)] = matrix[np.ix_(weighty, weighty)]
    return wider


def _weighty(matrix: Array) -> Array:
    return np.flatnonzero(matrix.any(axis=0) | matrix.any(axis=1))


def confusion_report(
    y_true: Data, y_pred: Data, *, pos_label: Any = None, labels: Data = None, sample_weight: Data = None
) -> ConfusionReport:
    """The confusion matrix with every usual rate, ready to print.

    Parameters
    ----------
    y_true, y_pred : arrays of shape (n,)
        Labels of any one type.
    pos_label : label, optional
        The positive class. Two classes need it unless they are booleans, {0, 1} or {-1, 1}. With more
        classes, it picks the one whose rates are given against the rest.
    labels : array, optional
        Every class, in order, for a batch that may lack some. By default all that occur, sorted.
    sample_weight : array of shape (n,), optional
        Weight k equals k copies of the row, for the intervals too.

    Returns
    -------
    ConfusionReport
    """
    matrix, names = count_classes(y_true, y_pred, None, sample_weight)
    if labels is not None:
        found, names = names, read_label_list(labels).tolist()
        matrix = _among(matrix, found, names)
    elif sample_weight is not None and len(names) > 2 and matrix.any():
        weighty = _weighty(matrix)
        matrix, names = matrix[np.ix_(weighty, weighty)], [names[k] for k in weighty]
    if len(names) <= 2 or pos_label is not None:
        pos_label = positive_label(
            names, pos_label, " If this batch lacks it, name every class with labels=."
        )
    if len(names) == 1 and names[0] in (-1, 0, 1):
        other = pos_label if pos_label != names[0] else int(pos_label != 1)
        matrix = np.pad(matrix, (1, 0) if other < names[0] else (0, 1))
        names = sorted([*names, other])
    return ConfusionReport(_as_counts(matrix, sample_weight), names, pos_label)
