"""Tables of features, and the names of their columns."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .. import _core
from .._types import Array, Data, Table
from .arrays import is_a, read_numbers, to_array, to_readable, unwrap

_NAMES_SHOWN = 5
#: Below this many rows, polars copies a column sooner than it lends one.
_FEW_ROWS = 2000
#: Below this many cells, Python numbers come sooner still: polars wakes its threads to copy.
_FEW_CELLS = 400
_POLARS_NUMBERS = frozenset(
    ["Float64", "Float32", "Boolean", *(f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64))]
)


class Columns(list[Array]):
    """A table held as separate columns, which the core reads without joining them."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self[0]), len(self)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(list(self), dtype).T


def _read_columns(columns: Iterable[Data], names: list[Any], n_rows: int, name: str) -> Table:
    table = Columns(
        column if _core.is_readable(column, 1) else read_numbers(column, f"{name}[{title!r}]")
        for column, title in zip(columns, names, strict=True)
    )
    return table or np.empty((n_rows, 0))


def _read_pandas(frame: Any, name: str) -> tuple[Table, list[Any]]:
    index = unwrap(frame.columns)
    names = index.to_pylist() if is_a(index, "pyarrow.ChunkedArray") else index.tolist()
    # The public routes to a frame's arrays either copy them all or build a Series for each column.
    manager = frame._mgr
    blocks = [block.values for block in manager.blocks]
    if len(blocks) == 1 and _core.is_readable(blocks[0], 2):
        return blocks[0].T, names
    places = zip(manager.blknos.tolist(), manager.blklocs.tolist(), strict=True)
    columns = [blocks[block][line] if blocks[block].ndim == 2 else blocks[block] for block, line in places]
    return _read_columns(columns, names, len(frame), name), names


def _read_polars(frame: Any, name: str) -> tuple[Table, list[Any]]:
    names, n_rows = frame.columns, frame.height
    if n_rows < _FEW_ROWS and all(kind.__name__ in _POLARS_NUMBERS for kind in set(map(type, frame.dtypes))):
        # A null becomes NaN, which the core refuses, or None in an array of objects.
        tiny = 0 < n_rows * len(names) < _FEW_CELLS
        array = np.array(frame.rows(), np.float64) if tiny else frame.to_numpy()
        if _core.is_readable(array, 2):
            return array, names
    # A frame read from a file is in chunks, which polars joins on all its threads.
    return _read_columns(frame.rechunk().get_columns(), names, n_rows, name), names


def _read_array(array: Array, name: str) -> Array:
    if array.ndim != 2:
        raise ValueError(
            f"Expected 2D array for {name}, got {array.ndim}D array of shape {array.shape} instead. "
            "Reshape your data: reshape(-1, 1) if it has one feature, or reshape(1, -1) if it is one row."
        )
    return to_readable(array, name)


def _read_sparse(matrix: Any, name: str) -> Table:
    if matrix.ndim != 2:
        raise ValueError(f"Expected 2D input for {name}, got shape {matrix.shape}. Reshape your data.")
    matrix = matrix.tocsr()
    to_readable(matrix.data[:0], name)
    return matrix


def read_table(X: Data, name: str = "X") -> tuple[Table, list[Any] | None]:
    """The rows of ``X`` as the core reads them, and its column names if it has any."""
    if _core.is_readable(X, 2):
        return X, None
    if is_a(X, "pandas.DataFrame"):
        return _read_pandas(X, name)
    if is_a(X, "polars.DataFrame"):
        return _read_polars(X, name)
    if is_a(X, "pyarrow.Table", "pyarrow.RecordBatch"):
        names, columns = X.column_names, X.columns
    elif isinstance(X, np.ndarray) and X.dtype.names and X.ndim == 1:
        names = list(X.dtype.names)
        columns = [X[field] for field in names]
    elif is_a(X, "scipy.spmatrix", "scipy.sparray"):
        return _read_sparse(X, name), None
    else:
        array = _read_array(to_array(X, name), name)
        return array, list(X.columns) if hasattr(X, "columns") else None  # Dask's and other data frames.
    return _read_columns(columns, names, len(X), name), names


def row_names(values: Data) -> list[Any] | None:
    """The index of a pandas series or frame, unless it only counts the rows."""
    if not is_a(values, "pandas.Series", "pandas.DataFrame"):
        return None
    names: list[Any] = values.index.tolist()
    return None if names == list(range(len(names))) else names


def _listed(heading: str, names: set[str]) -> str:
    shown = sorted(names)[:_NAMES_SHOWN] + ["..."] * (len(names) > _NAMES_SHOWN)
    return f"Feature names {heading}:\n" + "".join(f"- {name}\n" for name in shown) if names else ""


def check_feature_names(names: list[Any] | None, fitted: list[Any] | None) -> None:
    """Refuse columns that are not those of the fit, in the same order. Names are compared as text."""
    if names is None or fitted is None or names == fitted:
        return
    given, expected = list(map(str, names)), list(map(str, fitted))
    if given == expected:
        return
    unseen = _listed("unseen at fit time", set(given) - set(expected))
    missing = _listed("seen at fit time, yet now missing", set(expected) - set(given))
    order = "Feature names must be in the same order as they were in fit.\n"
    for place, (found, wanted) in enumerate(zip(given, expected, strict=False)):
        if found != wanted:
            order += f"Column {place} is {found!r}, where the fit had {wanted!r}.\n"
            break
    raise ValueError(
        f"The feature names should match those that were passed during fit.\n{unseen + missing or order}"
    )
