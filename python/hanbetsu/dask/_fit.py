"""LDA and QDA from the merged moments of blocks."""

from functools import partial, reduce

from .._discriminant import Discriminant, Part
from .._input import read_training
from .._types import Data
from ._blocks import map_blocks, merge_all


def _summarise(quadratic: bool, X: Data, y: Data, sample_weight: Data) -> Part | None:
    data = read_training(X, y, sample_weight)
    counts = len(data.codes) > 0 and (data.weights is None or data.weights.any())
    return Part.of(data, quadratic) if counts else None


def _merge(*parts: Part | None) -> Part | None:
    present = [part for part in parts if part is not None]
    return reduce(Part.merged, present) if present else None


def fit[Model: Discriminant](model: Model, X: Data, y: Data, sample_weight: Data = None) -> Model:
    """Fit an LDA or a QDA in one pass over the blocks, which need not fit in memory together.

    Parameters
    ----------
    model : LinearDiscriminantAnalysis or QuadraticDiscriminantAnalysis
        It is fitted in place, as by its own ``fit``, and returned.
    X : Dask array or data frame
    y, sample_weight : Dask arrays or series, or arrays in memory
        Matched with the rows of ``X`` by position. A block may lack classes.
    """
    if not isinstance(model, Discriminant):
        raise ValueError(
            f"Only LDA and QDA are fitted across blocks. Fit a {type(model).__name__} on one machine, and "
            "score it with hanbetsu.dask.predict."
        )
    parts = map_blocks(partial(_summarise, model._quadratic), X=X, y=y, sample_weight=sample_weight)
    whole = merge_all(_merge, parts)
    if whole is None:
        raise ValueError("X has no rows, or every sample_weight is zero.")
    return model._fit_part(whole)
