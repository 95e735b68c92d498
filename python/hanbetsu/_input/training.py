"""Labelled rows to fit on."""

from typing import Any, NamedTuple

from .. import _core
from .._errors import DataConversionWarning, warn
from .._types import Array, Codes, Data, Reals, Table
from .arrays import read_weights, to_array
from .labels import class_numbers, encode_labels
from .tables import read_table


class Training(NamedTuple):
    table: Table
    codes: Codes
    classes: Array
    weights: Reals | None
    feature_names: list[Any] | None

    def dataset(self) -> _core.Dataset:
        return _core.Dataset(*self)


def _check_target(y: Data) -> Data:
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    if not hasattr(y, "__len__") and hasattr(y, "__array__"):
        y = to_array(y, "y")
    if getattr(y, "shape", ())[1:] == (1,):
        message = "A column-vector y was passed when a 1d array was expected. Pass one of shape (n_rows,)."
        warn(message, DataConversionWarning)
    return y


def _recode(found: Array, codes: Codes, classes: Array) -> None:
    numbers = class_numbers(found, classes)
    if -1 in numbers:
        raise ValueError(
            f"y holds the label {found.tolist()[numbers.index(-1)]!r}, which is not among the classes "
            f"{classes}. Name every class in the first call."
        )
    _core.renumber_classes(codes, numbers)


def read_training(X: Data, y: Data, sample_weight: Data = None, classes: Array | None = None) -> Training:
    """The arguments of ``fit``.

    The classes are those of ``y`` that have weight, unless they are given: sorted, as ``encode_labels`` does.
    """
    table, feature_names = read_table(X)
    found, codes = encode_labels(_check_target(y))
    if len(codes) != table.shape[0]:
        raise ValueError(
            f"X and y have inconsistent numbers of samples: {table.shape[0]} rows and {len(codes)} labels. "
            "Give one label per row."
        )
    weights = read_weights(sample_weight, len(codes))
    if weights is not None:
        found = found[_core.drop_weightless_classes(codes, len(found), weights)]
    if classes is not None:
        _recode(found, codes, classes)
    return Training(table, codes, found if classes is None else classes, weights, feature_names)
