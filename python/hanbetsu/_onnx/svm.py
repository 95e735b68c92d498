"""Support vector machines as ONNX nodes, after cpp/src/svm/scorer.cpp."""

import numpy as np
from onnx import TensorProto

from .. import _core
from .._svm.base import dense_rows
from .._types import Array, Reals
from .graph import Graph, Scores, Tensor, side_by_side

_LINEAR, _RBF, _POLYNOMIAL, _SIGMOID, _PRECOMPUTED = range(5)
_FAR = 1e3  # Squared kernel widths from the centre, at which a product loses three digits.


def _dense(table: _core.svm.Rows, graph: Graph) -> Reals:
    graph.check_room(8 * table.rows * table.features)
    return dense_rows(table)


def _scale(fit: _core.svm.Solution) -> Reals | float:
    return fit.scale if len(fit.scale) else 1.0


def _squared_distances(Z: Tensor, vectors: Reals, gamma: float) -> Tensor:
    """By |z|^2 - 2 z.v + |v|^2, but feature by feature where that would cancel."""
    far = gamma * (vectors**2).max(axis=0, initial=0) > _FAR
    near, near_vectors = Z * np.where(far, 0.0, 1.0), np.where(far, 0.0, vectors)
    distances: Tensor = (near * near).sum() - near @ (2 * near_vectors.T) + (near_vectors**2).sum(axis=1)
    for feature in np.flatnonzero(far):
        difference = Z.columns([feature]) - vectors[:, feature]
        distances = distances + difference * difference
    return distances.apply("Max", 0.0)


def _kernel(Z: Tensor, fit: _core.svm.Solution) -> Tensor:
    """Each row's kernel value with each support vector."""
    if fit.kernel == _PRECOMPUTED:
        return Z.columns(fit.support)
    vectors = (_dense(fit.support_vectors, Z.graph) - fit.centre) * _scale(fit)
    if fit.kernel == _RBF:
        return (_squared_distances(Z, vectors, fit.gamma) * -fit.gamma).apply("Exp")
    inner = Z @ vectors.T * fit.gamma + fit.coef0
    return inner.apply("Pow", float(fit.degree)) if fit.kernel == _POLYNOMIAL else inner.apply("Tanh")


def _pair_values(X: Tensor, fit: _core.svm.Solution) -> Tensor:
    Z = (X - fit.centre) * _scale(fit)
    if fit.kernel == _LINEAR:
        return Z @ _dense(fit.weights, X.graph).T + fit.intercepts
    kernel, rivals = _kernel(Z, fit), len(fit.support_counts) - 1
    coefficients = fit.coefficients.reshape(rivals, -1).T
    if rivals == 1:
        return kernel @ coefficients + fit.intercepts
    # Column i * rivals + j is the sum over class i's vectors against its j-th rival.
    classes = np.split(np.arange(len(coefficients)), np.cumsum(fit.support_counts)[:-1])
    sums = side_by_side([kernel.columns(own) @ coefficients[own] for own in classes])
    first, second = np.triu_indices(rivals + 1, 1)
    return sums.columns(first * rivals + second - 1) + sums.columns(second * rivals + first) + fit.intercepts


def _rivalries(n_classes: int) -> tuple[Array, Reals]:
    """For each class and each of its rivals: their pair, and the sign that favours the class."""
    first, second = np.triu_indices(n_classes, 1)
    pairs, signs = np.zeros((n_classes, n_classes), np.int64), np.zeros((n_classes, n_classes))
    pairs[first, second] = pairs[second, first] = np.arange(len(first))
    signs[first, second], signs[second, first] = 1, -1
    return pairs[signs != 0].reshape(n_classes, -1), signs[signs != 0].reshape(n_classes, -1)


def _votes(values: Tensor, n_classes: int) -> Tensor:
    pairs, signs = _rivalries(n_classes)
    first_wins = values.apply("GreaterOrEqual", 0.0).apply("Cast", to=TensorProto.DOUBLE)
    votes = (first_wins.columns(pairs) * signs + (1 - signs) / 2).sum(axis=2, keepdims=False)
    margin = (values.columns(pairs) * signs).sum(axis=2, keepdims=False)
    return votes + margin / ((margin.apply("Abs") + 1.0) * 3.0)


def _coupled(log_odds: Tensor, n_classes: int) -> Tensor:
    """Each class's -log(1 + sum of exp(-z)), shifted by the largest exponent."""
    pairs, signs = _rivalries(n_classes)
    exponents = log_odds.columns(pairs) * -signs
    largest = exponents.apply("ReduceMax", axes=[2]).apply("Max", 0.0)
    total = (exponents - largest).apply("Exp").sum(axis=2) + (largest * -1.0).apply("Exp")
    return (total.apply("Log") + largest).sum(axis=2, keepdims=False) * -1.0


def _log_posteriors(values: Tensor, model: _core.Model, fit: _core.svm.Solution) -> Tensor:
    priors = model.rule.priors
    with np.errstate(divide="ignore"):
        shifts = np.log(priors) - np.log(fit.class_shares) if priors else np.zeros(model.n_classes)
    log_odds = values * fit.slopes + fit.offsets
    if model.n_classes == 2:
        return log_odds + np.diff(shifts)
    return _coupled(log_odds, model.n_classes) + shifts


def scores(X: Tensor, model: _core.Model, pairwise: bool) -> Scores:
    fit = _core.svm.solution(model)
    values = _pair_values(X, fit)
    decision = values if model.n_classes == 2 or pairwise else _votes(values, model.n_classes)
    if model.has_probabilities:
        return Scores(decision, _log_posteriors(values, model, fit), values)
    return Scores(
        decision, _votes(values, model.n_classes) if model.n_classes > 2 and pairwise else decision, values
    )
