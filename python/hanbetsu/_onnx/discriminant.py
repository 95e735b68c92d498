"""LDA and QDA as ONNX nodes, after cpp/include/hanbetsu/formula.hpp."""

from .. import _core
from .._types import Reals
from .graph import Scores, Tensor, side_by_side


def _distance(centred: Tensor, mean: Reals, projection: Reals, diagonal: Reals) -> Tensor:
    offset = centred - mean
    projected = offset @ projection.reshape(-1, len(mean)).T
    length = (projected * projected).sum()
    return ((offset * offset * diagonal).sum() - length).apply("Max", 0.0) if len(diagonal) else length


def scores(X: Tensor, model: _core.Model) -> Scores:
    centre, intercepts, coefficients, distances = _core.discriminant_formula(model)
    centred = X - centre
    if distances:
        evidence = side_by_side([_distance(centred, *parts) for parts in distances]) * -0.5
    else:
        evidence = centred @ coefficients.reshape(-1, len(centre)).T
    values = evidence + intercepts
    if len(intercepts) == 2:
        values = values.columns([1]) - values.columns([0])
    return Scores(values, values, evidence)
