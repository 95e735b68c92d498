"""Scoring block by block."""

from typing import Any

import numpy as np
from dask.delayed import delayed

from .._parameters import read_choice
from .._types import Array, Data
from ._blocks import is_array, whole_rows

_METHODS = (
    "predict",
    "decision_function",
    "predict_proba",
    "predict_log_proba",
    "transform",
    "mahalanobis",
    "typicality",
)
_PER_CLASS = ("predict_proba", "predict_log_proba", "mahalanobis", "typicality")


def _score(block: Data, model: Any, method: str) -> Array:
    return np.asarray(getattr(model, method)(block))


def _score_frame(block: Any, model: Any, method: str) -> Any:
    import pandas

    values = _score(block, model, method)
    if values.ndim == 1:
        return pandas.Series(
            values, block.index, values.dtype if values.dtype.kind != "U" else object, method
        )
    return pandas.DataFrame(values, block.index, model.classes_ if method in _PER_CLASS else None, copy=False)


def predict(model: Any, X: Data, method: str = "predict") -> Any:
    """Score each block of ``X`` where it lies. Nothing is computed until the result is.

    Parameters
    ----------
    model : fitted estimator
        Any of hanbetsu's models. Each worker receives it once.
    X : Dask array or data frame
    method : str
        ``"predict"``, ``"decision_function"``, ``"predict_proba"``, ``"predict_log_proba"``, or for the
        discriminants ``"transform"``, ``"mahalanobis"`` or ``"typicality"``.

    Returns
    -------
    Dask array, series or data frame
        An array for an array. For a data frame, a series or frame with its index.
    """
    read_choice(method, _METHODS, "method")
    if not hasattr(X, "dask") or X.ndim != 2:
        raise ValueError("X must be a 2-D Dask array or a Dask data frame.")
    # One row of zeros shows the result's type and width, and whether the model fits these columns.
    row = np.zeros((1, X.shape[1]))
    shared = delayed(model, traverse=False)
    if is_array(X):
        sample, X = _score(row, model, method), whole_rows(X)
        chunks = (X.chunks[0], *sample.shape[1:])
        dropped = [1] if sample.ndim == 1 else None
        return X.map_blocks(_score, shared, method, chunks=chunks, drop_axis=dropped, meta=sample[:0])
    import pandas

    sample = _score_frame(pandas.DataFrame(row, columns=X.columns), model, method)
    meta = sample.iloc[:0].set_axis(X._meta.index)
    return X.map_partitions(_score_frame, shared, method, meta=meta)
