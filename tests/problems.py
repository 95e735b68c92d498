"""Seeded data for the tests of the models."""

import numpy as np


def clusters(y, p, sep=2.0, seed=0):
    """A standard normal row for each label, moved by `sep` along its class's own axis."""
    return np.random.default_rng(seed).normal(size=(len(y), p)) + sep * np.eye(y.max() + 1, p)[y]


def blobs(n=30, k=3, p=3, sep=2.0, seed=0):
    """n rows a class. Values are multiples of 1/8, so adding an offset up to 1e15 is exact."""
    y = np.repeat(np.arange(k), n)
    return np.round(clusters(y, p, sep, seed) * 8) / 8, y


def overlapping(n, p, k, seed=0):
    """n rows in all, shuffled, of correlated classes that differ in mean and spread but overlap."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n) % k)
    X = rng.normal(size=(n, p)) + 0.7 * rng.normal(size=(n, 1))
    return (X * rng.uniform(1, 1 + 1 / p, (k, p))[y] + rng.normal(size=(k, p))[y] / np.sqrt(p)), y


def sparse_rows(n, p, per_row, k=2, seed=0):
    """Mostly zeros, with a few common features, as word counts have."""
    rng = np.random.default_rng(seed)
    X = np.zeros((n, p))
    X[np.repeat(np.arange(n), per_row), (p * rng.random(n * per_row) ** 3).astype(int)] = rng.random(
        n * per_row
    )
    return X, (X @ rng.standard_normal((p, k)) + 0.3 * rng.standard_normal((n, k))).argmax(axis=1)
