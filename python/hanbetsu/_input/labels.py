"""Labels of any type, as sorted classes and a class number per row."""

from itertools import pairwise, starmap
from operator import lt
from typing import Any

import numpy as np

from .. import _core
from .._types import Array, Codes, Data
from .arrays import check_no_nulls, is_a, refuse_missing, to_array, to_readable, to_vector, unwrap

_FEW_CLASSES = 32  # Python compares so many faster than a call to NumPy would.
#: polars takes a slow pass to give categories an Arrow form, but needs a query to give their numbers.
_FEW_ROWS = 8000
_NUMBERS = (int, float, np.number, np.bool_)
#: NumPy would store str() of any other subclass, which for an enumeration is not its value.
_PLAIN_TEXTS = frozenset([str, bytes, np.str_, np.bytes_])


def _object_array(items: Data) -> Array:
    return np.fromiter(items, object, len(items))


def _sorted(distinct: list[Any], codes: Codes, name: str) -> tuple[Array, Codes]:
    try:
        classes = sorted(distinct)
    except TypeError:
        types = ", ".join(sorted({type(label).__name__ for label in distinct}))
        raise ValueError(
            f"{name} holds labels that cannot be sorted ({types}). Give them one type."
        ) from None
    if classes != distinct:
        places = {label: place for place, label in enumerate(classes)}
        _core.renumber_classes(codes, [places[label] for label in distinct])
    return _object_array(classes), codes


def _is_missing(label: Any) -> bool:
    return label is None or type(label).__name__ in ("NAType", "MaskedConstant") or label != label


def _encode_objects(labels: list[Any] | Array, name: str) -> tuple[Array, Codes]:
    try:
        distinct, codes = _core.encode_objects(labels)
    except TypeError as error:
        raise ValueError(f"Unknown label type in {name} ({error}). Give each row a single label.") from None
    if missing := [number for number, label in enumerate(distinct) if _is_missing(label)]:
        refuse_missing(name, codes == missing[0])
    classes, codes = _sorted(distinct, codes, name)
    if not distinct or not all(isinstance(label, _NUMBERS) for label in distinct):
        return classes, codes
    numbers = np.array(classes.tolist())
    if numbers.dtype.kind == "f" and not all(map(float.is_integer, map(float, numbers))):
        return _encode_array(numbers[codes], name)  # Refuses them by row.
    return (numbers if numbers.tolist() == classes.tolist() else classes), codes


def _ascend(classes: Array) -> bool:
    if len(classes) > _FEW_CLASSES:
        return bool((classes[:-1] < classes[1:]).all())
    return all(starmap(lt, pairwise(classes.tolist())))


def _encode_readable(labels: Array, name: str) -> tuple[Array, Codes]:
    rows, codes = _core.encode_array(labels, name)
    classes = labels[rows]
    if _ascend(classes):
        return classes, codes
    labels = labels.copy()  # Another thread is writing to them.
    rows, codes = _core.encode_array(labels, name)
    return labels[rows], codes


def _encode_array(labels: Array, name: str) -> tuple[Array, Codes]:
    kind = labels.dtype.kind
    if kind in "OT":
        return _encode_objects(np.require(labels, object, "A"), name)
    if not labels.dtype.isnative:
        labels = labels.astype(labels.dtype.newbyteorder("="))
    if kind in "mM":
        if np.isnat(labels).any():
            refuse_missing(name, np.isnat(labels))
        classes, codes = _encode_array(labels.view(np.int64), name)
        return classes.view(labels.dtype), codes
    return _encode_readable(labels if kind in "US" else to_readable(labels, name), name)


def _encode_categories(labels: Any, name: str) -> tuple[Array, Codes]:
    used, codes = _encode_readable(labels.codes, name)
    if len(used) and used[0] < 0:
        refuse_missing(name, codes == 0)
    classes, places = _encode_array(to_array(labels.categories, name)[used], name)
    _core.renumber_classes(codes, places)
    return classes, codes


def _encode_arrow(labels: Any, name: str) -> tuple[Array, Codes]:
    check_no_nulls(labels, name)
    if len(labels) > _FEW_ROWS and is_a(getattr(labels, "dtype", None), "polars.Categorical"):
        rows, codes = _core.encode_array(labels.to_physical().to_numpy(), name)
        return _sorted([labels[row] for row in rows.tolist()], codes, name)
    if is_a(labels, "pyarrow.Array"):
        import pyarrow

        labels = pyarrow.chunked_array([labels])
    if texts := _core.encode_arrow(labels.__arrow_c_stream__()):
        return _sorted(*texts, name)
    return _encode_array(_label_array(labels, name), name)


def _encode_list(labels: list[Any], name: str) -> tuple[Array, Codes]:
    classes, codes = _encode_objects(labels, name)
    distinct = classes.tolist()
    if not _PLAIN_TEXTS.issuperset(map(type, distinct)):
        return classes, codes
    packed = np.array(distinct)  # NumPy drops trailing NULs.
    return (packed if packed.tolist() == distinct else classes), codes


def _label_array(labels: Data, name: str) -> Array:
    array = to_vector(to_array(labels, name), name)
    if isinstance(labels, (list, tuple)):
        # From a list of mixed types, NumPy makes "nan" of NaN and rounds large integers.
        kind = array.dtype.kind
        if kind in "US" or (kind == "f" and (abs(array) >= 2**53).any()):
            return to_vector(np.array(labels, object), name)
    return array


def encode_labels(labels: Data, name: str = "y") -> tuple[Array, Codes]:
    """The distinct labels in increasing order, and each row's place among them.

    Missing labels, fractions, and text mixed with numbers are refused.
    """
    if _core.is_readable(labels, 1):
        return _encode_readable(labels, name)
    labels = unwrap(labels)
    if isinstance(labels, list) and labels and isinstance(labels[0], (str, bytes, int)):
        return _encode_list(labels, name)
    if is_a(labels, "pandas.Categorical"):
        return _encode_categories(labels, name)
    if is_a(labels, "polars.Series", "pyarrow.Array", "pyarrow.ChunkedArray"):
        return _encode_arrow(labels, name)
    return _encode_array(_label_array(labels, name), name)


def read_labels(labels: Data, name: str) -> tuple[Array, Array | None]:
    """A column of numbers that stands for ``labels``, with no pass over them where they are numbers already.

    Numeric and boolean labels come back as they are, unchecked for NaN and fractions, with None. Any others
    come back as class numbers, with their classes.
    """
    if _core.is_readable(labels, 1):
        return labels, None
    labels = unwrap(labels)
    if is_a(labels, "polars.Series") and (labels.dtype.is_numeric() or is_a(labels.dtype, "polars.Boolean")):
        labels = to_array(labels, name)
    if _core.is_readable(labels, 1):
        return labels, None
    classes, codes = encode_labels(labels, name)
    return (classes[codes], None) if classes.dtype.kind in "biuf" else (codes, classes)


def plain_labels(classes: Array) -> list[Any]:
    """The labels as a file holds them: a member of an enumeration of strings is its value."""
    return [str.__str__(label) if isinstance(label, str) else label for label in classes.tolist()]


def class_numbers(labels: Array, classes: Array) -> list[int]:
    """The place of each of a few labels among ``classes``, or -1."""
    if labels.dtype.kind == classes.dtype.kind and labels.dtype.kind in "mM":
        finer = np.result_type(labels, classes)
        labels, classes = labels.astype(finer), classes.astype(finer)
    places = {label: number for number, label in enumerate(classes.tolist())}
    return [places.get(label, -1) for label in labels.tolist()]
