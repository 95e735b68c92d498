"""Arrays of numbers, with nothing missing."""

import functools
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from .. import _core
from .._types import Array, Data, Reals


@functools.lru_cache(maxsize=256)
def _ancestry(cls: type) -> frozenset[str]:
    return frozenset(f"{base.__module__.partition('.')[0]}.{base.__name__}" for base in cls.__mro__)


def is_a(value: Any, *classes: str) -> bool:
    """``isinstance`` for classes named as ``"package.Class"``, whose packages need not be installed."""
    return not _ancestry(value.__class__).isdisjoint(classes)


def refuse_missing(name: str, missing: Data) -> NoReturn:
    """Refuse the first true cell of ``missing``."""
    first = np.argwhere(np.atleast_1d(missing))[0]
    place = ", ".join(f"{axis} {index}" for axis, index in zip(("row", "column"), first, strict=False))
    raise ValueError(
        f"Input {name} contains NaN or a missing or masked value at {place} (counting from 0). "
        "Remove that row, or fill the value in."
    )


def check_no_nulls(column: Data, name: str) -> None:
    """For a column of polars or Arrow."""
    count = column.null_count
    if count() if callable(count) else count:
        refuse_missing(name, column.is_null())


def unwrap(values: Data) -> Data:
    """The NumPy, Arrow or extension array inside a pandas series or index; anything else as it is."""
    if is_a(values, "pandas.Series", "pandas.Index"):
        values = values.values
    return values.__arrow_array__() if is_a(values, "pandas.ArrowExtensionArray") else values


def _from_anything(values: Data, name: str) -> Array:
    try:
        return np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} cannot be made into an array: {error}") from None


def _from_sequence(values: Data, name: str) -> Array:
    nested = len(values) > 0 and hasattr(values[0], "__len__")
    if nested and any("numpy.MaskedArray" in _ancestry(kind) for kind in set(map(type, values))):
        return _from_masked(np.ma.array(values), name)
    return _from_anything(values, name)


def _from_masked(values: Data, name: str) -> Array:
    if values.dtype.names is None and np.ma.is_masked(values):
        refuse_missing(name, values.mask)
    return np.asarray(values)


def _from_nullable(values: Data, name: str) -> Array:
    if np.count_nonzero(values._mask):
        refuse_missing(name, values._mask)
    return values._data  # type: ignore[no-any-return]


def _from_extension(values: Data, name: str) -> Array:
    if (missing := values.isna()).any():
        refuse_missing(name, missing)
    return _from_anything(values, name)


def _from_column(values: Data, name: str) -> Array:
    check_no_nulls(values, name)
    return values.to_numpy()  # type: ignore[no-any-return]


def _from_polars(values: Data, name: str) -> Array:
    if not is_a(values.dtype, "polars.Int128", "polars.UInt128"):
        return _from_column(values, name)
    check_no_nulls(values, name)
    return np.array(values.to_list(), object)  # NumPy has no integers so wide.


def _from_arrow_array(values: Data, name: str) -> Array:
    check_no_nulls(values, name)
    return np.asarray(values)


def _refuse_sparse(values: Data, name: str) -> NoReturn:
    raise ValueError(f"{name} is sparse. Pass a dense array: {name}.toarray().")


def _refuse_lazy(values: Data, name: str) -> NoReturn:
    raise ValueError(f"{name} is a lazy frame. Pass {name}.collect().")


#: The first class that matches counts.
_CONVERTERS: dict[str, Callable[[Data, str], Array]] = {
    "builtins.list": _from_sequence,
    "builtins.tuple": _from_sequence,
    "numpy.MaskedArray": _from_masked,
    "pandas.Series": lambda values, name: to_array(values.values, name),
    "pandas.Index": lambda values, name: to_array(values.values, name),
    "pandas.ArrowExtensionArray": lambda values, name: _from_column(values.__arrow_array__(), name),
    "pandas.BaseMaskedArray": _from_nullable,
    "pandas.ExtensionArray": _from_extension,
    "polars.Series": _from_polars,
    "polars.LazyFrame": _refuse_lazy,
    "pyarrow.ChunkedArray": _from_column,
    "pyarrow.Array": _from_arrow_array,
    "scipy.spmatrix": _refuse_sparse,
    "scipy.sparray": _refuse_sparse,
}


@functools.lru_cache(maxsize=256)
def _converter(cls: type) -> Callable[[Data, str], Array]:
    return next((convert for name, convert in _CONVERTERS.items() if name in _ancestry(cls)), _from_anything)


def to_array(values: Data, name: str) -> Array:
    """A plain array of whatever type and shape ``values`` has. Masks and nulls are refused, not lost."""
    return values if type(values) is np.ndarray else _converter(values.__class__)(values, name)


def _from_objects(array: Array, name: str) -> Array:
    types = set(map(type, array.flat))
    if any(issubclass(kind, (str, bytes)) for kind in types):
        text = next(value for value in array.flat if isinstance(value, (str, bytes)))
        raise ValueError(f"{name} holds text, such as {text!r}. Encode it as numbers, or leave it out.")
    if absent := {kind for kind in types if kind.__name__ in ("NoneType", "NAType", "NaTType")}:
        refuse_missing(name, np.reshape([type(value) in absent for value in array.flat], array.shape))
    if all(issubclass(kind, (int, np.integer)) for kind in types):
        whole = np.array(array.tolist())  # Integers of up to 64 bits stay exact.
        if whole.dtype != object:
            return whole.reshape(array.shape)
    try:
        return array.astype(np.float64)
    except OverflowError:
        raise ValueError(f"{name} holds a number too large for float64. Scale it down.") from None
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name} is not numeric: {error}") from None


def to_readable(array: Array, name: str) -> Array:
    """The same numbers in a type, byte order and alignment that the core reads."""
    if _core.is_readable(array, array.ndim):
        return array
    kind = array.dtype.kind
    if kind == "O":
        return _from_objects(array, name)
    if kind == "c":
        raise ValueError(
            f"Complex data not supported in {name}. Pass its real and imaginary parts as columns."
        )
    if kind == "V" and np.can_cast(array.dtype, np.float32):  # bfloat16, for one.
        return array.astype(np.float32)
    if kind not in "biuf":
        raise ValueError(
            f"{name} is not numeric: its type is {array.dtype}. Encode it as numbers, or leave it out."
        )
    if kind == "f":
        return array.astype(np.float32 if array.itemsize <= 4 else np.float64)
    return array.astype(array.dtype.newbyteorder("="))


def to_vector(array: Array, name: str) -> Array:
    """``array`` with one axis. A single column will do."""
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        raise ValueError(
            f"{name} should be a 1d array, one value per row; got an array of shape {array.shape}."
        )
    return array


def read_numbers(values: Data, name: str) -> Array:
    """One number per row. Integers keep their type, so that 64-bit ones stay exact."""
    if _core.is_readable(values, 1):
        return values  # type: ignore[no-any-return]
    array = to_array(values, name)
    return array if _core.is_readable(array, 1) else to_readable(to_vector(array, name), name)


def read_weights(sample_weight: Data, n_rows: int) -> Reals | None:
    """Contiguous float64 weights, or None. A single number weighs every row alike."""
    if sample_weight is None:
        return None
    if isinstance(sample_weight, (int, float, np.number)):
        return np.full(n_rows, sample_weight, np.float64)
    weights = read_numbers(sample_weight, "sample_weight")
    if len(weights) != n_rows:
        raise ValueError(
            f"sample_weight has {len(weights)} values for {n_rows} rows. Give one weight per row."
        )
    return np.ascontiguousarray(weights, np.float64)
