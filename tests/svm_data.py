"""Seeded problems for the SVM's tests."""

import numpy as np


def blobs(n=30, k=3, p=3, sep=2.0, seed=0):
    """n rows a class. Values are multiples of 1/8, so that adding a large offset is exact."""
    y = np.repeat(np.arange(k), n)
    X = np.random.RandomState(seed).randn(n * k, p) + sep * np.eye(k, p)[y]
    return np.round(X * 8) / 8, y


def sparse_rows(n, p, per_row, k=2, seed=0):
    """Mostly zeros, with a few common features, as word counts have."""
    rng = np.random.default_rng(seed)
    X = np.zeros((n, p))
    X[np.repeat(np.arange(n), per_row), (p * rng.random(n * per_row) ** 3).astype(int)] = rng.random(
        n * per_row
    )
    return X, (X @ rng.standard_normal((p, k)) + 0.3 * rng.standard_normal((n, k))).argmax(axis=1)


def awkward_problem(seed):
    """X, y, weights, the estimator's parameters, and the kernel's among them."""
    rng = np.random.default_rng(seed)
    n, p = int(rng.choice([2, 3, 7, 33, 129, 300, 700])), int(rng.choice([1, 2, 3, 5, 9, 17, 70, 300]))
    k = min(n, int(rng.choice([2, 2, 2, 3, 5, 11])))
    y = np.r_[np.arange(k), rng.choice(k, n - k, p=rng.dirichlet(np.ones(k)))]
    X = rng.standard_normal((n, p)) + rng.choice([0, 0.5, 3]) * rng.standard_normal((k, p))[y]
    if rng.random() < 0.3:
        X = np.round(X)
    if rng.random() < 0.3:
        X *= rng.random((n, p)) < 0.1
    if rng.random() < 0.3:
        X[rng.integers(n, size=n // 3)] = X[rng.integers(n, size=n // 3)]
    if rng.random() < 0.3:
        X *= 10 ** rng.uniform(-2, 2, p)
    weights = np.ones(n)
    if rng.random() < 0.4:
        weights[k:] = rng.choice([0, 0.01, 1, 2.5, 40], n - k)
    kind = str(rng.choice(["rbf", "rbf", "rbf", "linear", "linear", "poly", "sigmoid"]))
    if kind == "rbf" and rng.random() < 0.3:
        X[rng.integers(n)] *= 1000
    typical = np.median((X**2).sum(axis=1)) or 1
    kernel = {"kernel": kind, "gamma": 10 ** rng.uniform(-2, 2 if kind == "rbf" else 0) / typical}
    kernel |= {"degree": int(rng.integers(1, 4)), "coef0": float(rng.choice([0, 1]))}
    if kind == "rbf" and rng.random() < 0.3:
        X += 10 ** rng.uniform(0, 9, p)
    parameters = {"C": 10 ** rng.uniform(-3, 3), "tol": float(rng.choice([1e-3, 1e-3, 1e-5]))}
    return X, y, weights, parameters | {"cache_size": float(rng.choice([200, 200, 0.4]))} | kernel, kernel
