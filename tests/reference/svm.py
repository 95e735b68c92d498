"""Support vector machines in plain NumPy: the whole kernel matrix, and SMO on the worst pair."""

from itertools import combinations

import numpy as np


def kernel_matrix(A, B, kernel="rbf", gamma=1.0, degree=3, coef0=0.0):
    """If `kernel` is a precomputed matrix, A and B are positions in it."""
    if isinstance(kernel, np.ndarray):
        return kernel[np.ix_(A, B)]
    if kernel == "rbf":
        return np.exp(-gamma * np.array([((B - a) ** 2).sum(axis=1) for a in A]).reshape(len(A), len(B)))
    if kernel == "poly":
        return (gamma * A @ B.T + coef0) ** degree
    return np.tanh(gamma * A @ B.T + coef0) if kernel == "sigmoid" else A @ B.T


def kkt_gap(residual, beta, signs, bounds):
    """The residual is signs - K beta, with beta = signs * alpha."""
    alpha = signs * beta
    can_grow, can_shrink = alpha < bounds * (1 - 1e-12), alpha > 0
    rising = np.where(signs > 0, can_grow, can_shrink) & (bounds > 0)
    falling = np.where(signs > 0, can_shrink, can_grow) & (bounds > 0)
    return max(residual[rising].max() - residual[falling].min(), 0)


def solve_dual(K, signs, bounds, tol):
    """Returns beta and the intercept."""
    lower, upper = np.minimum(0, signs * bounds), np.maximum(0, signs * bounds)
    beta, residual = np.zeros(len(signs)), signs.astype(float)
    while True:
        rising, falling = np.where(beta < upper, residual, -np.inf), np.where(beta > lower, residual, np.inf)
        i, j = rising.argmax(), falling.argmin()
        if rising[i] - falling[j] <= tol:
            free = (beta < upper) & (beta > lower)
            return beta, residual[free].mean() if free.any() else (rising[i] + falling[j]) / 2
        curvature = max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
        step = min((residual[i] - residual[j]) / curvature, upper[i] - beta[i], beta[j] - lower[j])
        beta[i] = upper[i] if step == upper[i] - beta[i] else beta[i] + step
        beta[j] = lower[j] if step == beta[j] - lower[j] else beta[j] - step
        residual -= step * (K[i] - K[j])


def class_pairs(n_classes):
    """The (positive, negative) class of each machine."""
    return [(1, 0)] if n_classes == 2 else list(combinations(range(n_classes), 2))


class SVC:
    def __init__(self, C=1.0, tol=1e-3, **kernel):
        self.C, self.tol, self.kernel = C, tol, kernel

    def fit(self, X, y, sample_weight=None):
        self.classes_, codes = np.unique(y, return_inverse=True)
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        self.machines = []
        for positive, negative in class_pairs(len(self.classes_)):
            rows = (codes == positive) | (codes == negative)
            K = kernel_matrix(X[rows], X[rows], **self.kernel)
            signs = np.where(codes[rows] == positive, 1, -1)
            beta, intercept = solve_dual(K, signs, self.C * weights[rows], self.tol)
            self.machines.append((X[rows][beta != 0], beta[beta != 0], intercept))
        return self

    def pair_values(self, X):
        return np.transpose([kernel_matrix(X, Z, **self.kernel) @ beta + b for Z, beta, b in self.machines])

    def decision_function(self, X):
        values = self.pair_values(X)
        return values[:, 0] if len(self.classes_) == 2 else class_scores(values, len(self.classes_))


def class_scores(pair_values, n_classes):
    votes, margins = np.zeros((2, len(pair_values), n_classes))
    for value, (first, second) in zip(pair_values.T, class_pairs(n_classes), strict=True):
        votes[:, first] += value >= 0
        votes[:, second] += value < 0
        margins[:, first] += value
        margins[:, second] -= value
    return votes + margins / (3 * (np.abs(margins) + 1))


def pair_betas(model, y):
    """For a model with scikit-learn's attributes: each pair's rows, their signs and their beta."""
    codes = np.searchsorted(model.classes_, y)
    coefficients = model.dual_coef_.toarray() if hasattr(model.dual_coef_, "toarray") else model.dual_coef_
    for positive, negative in class_pairs(len(model.classes_)):
        beta = np.zeros(len(y))
        for own, other in ((positive, negative), (negative, positive)):
            mine = codes[model.support_] == own
            beta[model.support_[mine]] = coefficients[other - (other > own), mine]
        rows = np.flatnonzero((codes == positive) | (codes == negative))
        yield rows, np.where(codes[rows] == positive, 1, -1), beta[rows]


def model_gap(model, X, y, bounds, **kernel):
    """The largest KKT gap of a fitted model, recomputed. Its multipliers must be feasible."""
    gaps = []
    for rows, signs, beta in pair_betas(model, y):
        limits = np.broadcast_to(bounds, len(y))[rows]
        assert np.all(signs * beta >= 0)
        assert np.all(signs * beta <= limits * (1 + 1e-12))
        assert abs(beta.sum()) <= 1e-10 * np.abs(beta).sum()
        K = kernel_matrix(X[rows][beta != 0], X[rows], **kernel)
        gaps.append(kkt_gap(signs - beta[beta != 0] @ K, beta, signs, limits))
    return max(gaps)
