"""Discriminant analysis as a careful NumPy user would write it, and as a plain Python loop."""

import math

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular


def _softmax(scores):
    scores -= scores.max(axis=1, keepdims=True)
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=1, keepdims=True)
    return scores


class NumpyLDA:
    """Labels must be 0, 1, ..."""

    def fit(self, X, y):
        X = np.asarray(X)
        counts = np.bincount(y)
        means = (y == np.arange(len(counts))[:, None]).astype(X.dtype) @ X / counts[:, None].astype(X.dtype)
        Z = X - means[y]
        centre = counts @ means / len(y)
        self.weights = self._solve(Z, (means - centre).T).astype(X.dtype)
        self.offsets = np.log(counts / len(y)) - ((means + centre).T * self.weights).sum(axis=0) / 2
        return self

    def _solve(self, Z, right):
        return cho_solve(cho_factor(Z.T @ Z / len(Z), check_finite=False), right, check_finite=False)

    def predict_proba(self, X):
        X = np.asarray(X)
        if len(self.offsets) > 2:
            return _softmax(X @ self.weights + self.offsets.astype(X.dtype))
        odds = np.exp(
            X @ (self.weights[:, 0] - self.weights[:, 1]) + float(self.offsets[0] - self.offsets[1])
        )
        second = 1 / (1 + odds)
        return np.column_stack([1 - second, second])


class NumpyWideLDA(NumpyLDA):
    """Shrinkage by a fixed amount, through the Gram matrix."""

    def __init__(self, shrinkage):
        self.shrinkage = shrinkage

    def _solve(self, Z, right):
        scale = np.sqrt(np.einsum("ij,ij->j", Z, Z) / len(Z))
        Z /= scale
        right = (right / scale[:, None]).astype(Z.dtype)
        core = Z @ Z.T + len(Z) * self.shrinkage / (1 - self.shrinkage) * np.eye(len(Z), dtype=Z.dtype)
        return (right - Z.T @ cho_solve(cho_factor(core), Z @ right)) / (self.shrinkage * scale[:, None])


class NumpyQDA:
    def fit(self, X, y):
        X, self.classes = np.asarray(X), []
        for k in range(y.max() + 1):
            Z = X[y == k]
            mean = Z.mean(axis=0)
            Z -= mean
            lower = np.linalg.cholesky(Z.T @ Z / len(Z))
            whitener = solve_triangular(
                lower, np.eye(len(lower), dtype=X.dtype), lower=True, check_finite=False
            )
            self.classes.append(
                (mean, whitener.T, math.log(len(Z) / len(y)) - np.log(lower.diagonal()).sum())
            )
        return self

    def predict_proba(self, X):
        X = np.asarray(X)
        scores = np.empty((len(X), len(self.classes)), X.dtype)
        for k, (mean, whitener, offset) in enumerate(self.classes):
            Y = X @ whitener
            Y -= mean @ whitener
            scores[:, k] = offset - np.einsum("ij,ij->i", Y, Y) / 2
        return _softmax(scores)


class PythonLDA(NumpyLDA):
    """The fit uses lists only."""

    def fit(self, X, y):
        rows, labels, features = X.tolist(), y.tolist(), range(X.shape[1])
        groups = [
            [row for row, k in zip(rows, labels, strict=True) if k == own] for own in sorted(set(labels))
        ]
        means = [[sum(column) / len(group) for column in zip(*group, strict=True)] for group in groups]
        centred = [[row[j] - means[k][j] for j in features] for row, k in zip(rows, labels, strict=True)]
        system = [
            [sum(row[i] * row[j] for row in centred) / len(rows) for j in features]
            + [mean[i] for mean in means]
            for i in features
        ]
        for i in features:
            pivot = system[i] = [value / system[i][i] for value in system[i]]
            for j in set(features) - {i}:
                system[j] = [
                    value - system[j][i] * above for value, above in zip(system[j], pivot, strict=True)
                ]
        self.weights = np.array(system)[:, len(features) :]
        self.offsets = (
            np.log([len(group) / len(rows) for group in groups]) - (self.weights.T * means).sum(1) / 2
        )
        return self
