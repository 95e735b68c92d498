"""The SVM's judge, and its pure-Python rival."""

import math

import numpy as np
from sklearn.metrics.pairwise import pairwise_kernels

from tests.reference.svm import kkt_gap, pair_betas

BLOCK_ROWS = 2000


def recomputed_gap(model, X, y, C, kernel, gamma):
    """The largest KKT gap of anyone's fitted model, in float64 and outside its solver."""
    X = np.asarray(X, np.float64)
    gaps = []
    for rows, signs, beta in pair_betas(model, y):
        beta = np.clip(beta, -C, C)  # A float32 solver's bound may round upwards.
        vectors, coefficients = X[rows[beta != 0]], beta[beta != 0]
        if kernel == "linear":
            products = X[rows] @ (vectors.T @ coefficients)
        elif kernel == "precomputed":
            products = X[np.ix_(rows, rows)] @ beta
        else:
            options = {"metric": kernel, "gamma": gamma, "coef0": 0, "filter_params": True}
            blocks = np.array_split(rows, math.ceil(len(rows) / BLOCK_ROWS))
            products = np.concatenate(
                [pairwise_kernels(X[b], vectors, **options) @ coefficients for b in blocks]
            )
        gaps.append(kkt_gap(signs - products, beta, signs, np.full(len(rows), C)))
    return max(gaps)


class PythonSVC:
    """Two classes and the RBF kernel, by SMO over lists."""

    def __init__(self, C, gamma):
        self.C, self.gamma = C, gamma

    def _kernel(self, a, b):
        return math.exp(-self.gamma * math.dist(a, b) ** 2)

    def fit(self, X, y):
        self.rows, every = X.tolist(), range(len(X))
        K = [[self._kernel(a, b) for b in self.rows] for a in self.rows]
        residual = [1.0 if label else -1.0 for label in y.tolist()]
        upper = [self.C if sign > 0 else 0.0 for sign in residual]
        self.beta = beta = [0.0] * len(X)
        while True:
            i = max((k for k in every if beta[k] < upper[k]), key=residual.__getitem__)
            j = min((k for k in every if beta[k] > upper[k] - self.C), key=residual.__getitem__)
            if residual[i] - residual[j] <= 1e-3:
                self.intercept = (residual[i] + residual[j]) / 2
                return self
            step = (residual[i] - residual[j]) / max(2 - 2 * K[i][j], 1e-12)
            step = min(step, upper[i] - beta[i], beta[j] - upper[j] + self.C)
            beta[i] += step
            beta[j] -= step
            residual = [r - step * (a - b) for r, a, b in zip(residual, K[i], K[j], strict=True)]

    def decision_function(self, X):
        terms = list(zip(self.beta, self.rows, strict=True))
        return np.array([self.intercept + sum(b * self._kernel(x, z) for b, z in terms) for x in X.tolist()])
