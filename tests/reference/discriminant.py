"""Discriminant analysis in plain NumPy, straight from the definitions. Classes are 0, 1, ..."""

import numpy as np


def softmax(scores):
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def rank(rows):
    lengths = np.linalg.norm(rows, axis=0)
    return np.linalg.matrix_rank(rows / np.where(lengths > 0, lengths, 1), tol=1e-7) if rows.size else 0


def informative_columns(X, y):
    """All but those that are, over all rows, combinations of earlier ones that vary freely within classes."""
    within = X - X[np.unique(y, return_index=True)[1]][y]
    if rank(within) == X.shape[1]:
        return list(range(X.shape[1]))
    free, kept = [], []
    for j in range(X.shape[1]):
        if rank(X[:, [*free, j]]) > len(free):
            kept.append(j)
        if rank(within[:, [*free, j]]) > len(free):
            free.append(j)
    return kept


def oas(R, freedom):
    square, trace = (R**2).sum(), np.trace(R)
    excess = square - trace**2 / len(R)
    return min(1, (square + trace**2) / ((freedom + 1) * excess)) if excess > 0 else 1


class Discriminant:
    """LDA is `pooling=1`, and QDA `pooling=0`."""

    def __init__(self, X, y, weights=None, *, pooling, priors=None, shrinkage=None, reg_param=0, ddof=0):
        w = np.ones(len(y)) if weights is None else np.asarray(weights, float)
        X, y, w = np.asarray(X, float)[w > 0], y[w > 0], w[w > 0]
        self.origin = X[0]
        X = X - self.origin
        totals = np.bincount(y, w)
        classes = range(len(totals))
        self.priors = totals / totals.sum() if priors is None else np.asarray(priors)

        self.kept = np.flatnonzero(X.any(axis=0) | (reg_param > 0 and not shrinkage))
        if not shrinkage and not reg_param and max(len(y), w.sum()) > len(self.kept):
            self.kept = self.kept[informative_columns(X[:, self.kept], y)]
        X = X[:, self.kept]

        firsts = X[[np.argmax(y == k) for k in classes]]
        X = X - firsts[y]
        offsets = np.array([np.average(X[y == k], axis=0, weights=w[y == k]) for k in classes])
        self.means = firsts + offsets
        residuals = (X - offsets[y]) * np.sqrt(w)[:, None]
        scale = np.sqrt((residuals**2).sum(axis=0) / ((totals - ddof).sum() or 1))
        scale[scale == 0] = np.ptp(self.means, axis=0)[scale == 0] / 1000
        scale[scale == 0] = 1

        self.covariances, self.shrinkage = [], []
        for k in classes if pooling < 1 else [0]:
            share = np.where(np.equal(classes, k), 1, pooling)
            rows = residuals * np.sqrt(share[y])[:, None] / scale
            R = rows.T @ rows / (share @ (totals - ddof) or 1)
            amount = shrinkage or 0
            if amount == "auto" or (amount == reg_param == 0 and rank(rows) < len(R)):
                amount = oas(R, max(0, share @ (totals - 1)))
            R = (1 - amount) * R + amount * (np.trace(R) / max(len(R), 1) or 1) * np.eye(len(R))
            self.covariances.append((1 - reg_param) * R * np.outer(scale, scale) + reg_param * np.eye(len(R)))
            self.shrinkage.append(amount)
        if pooling == 1:
            self.covariances *= len(totals)

    def mahalanobis(self, X):
        X = (np.asarray(X, float) - self.origin)[:, self.kept]
        distances = []
        for mean, covariance in zip(self.means, self.covariances, strict=True):
            scale = np.sqrt(np.diag(covariance))
            apart = (X - mean) / scale
            distances.append(
                (apart * np.linalg.solve(covariance / np.outer(scale, scale), apart.T).T).sum(axis=1)
            )
        return np.transpose(distances)

    def log_joint(self, X):
        volumes = [
            2 * np.log(np.diag(np.linalg.cholesky(covariance))).sum() for covariance in self.covariances
        ]
        return np.log(self.priors) - (self.mahalanobis(X) + volumes) / 2

    def predict_proba(self, X):
        return softmax(self.log_joint(X))

    def canonical(self):
        """The eigenvalues, falling, and the axes as columns."""
        apart = self.means - self.priors @ self.means
        scale = np.sqrt(np.diag(self.covariances[0]))
        whitener = np.linalg.inv(np.linalg.cholesky(self.covariances[0] / np.outer(scale, scale))) / scale
        values, vectors = np.linalg.eigh(whitener @ (apart.T * self.priors) @ apart @ whitener.T)
        count = min(len(self.means) - 1, len(values))
        return values[::-1][:count], (whitener.T @ vectors)[:, ::-1][:, :count]
