"""Problems that the discriminant tests share."""

import numpy as np
import pytest
from hanbetsu import LinearDiscriminantAnalysis as LDA
from hanbetsu import QuadraticDiscriminantAnalysis as QDA
from reference.discriminant import Discriminant

both_models = pytest.mark.parametrize("Model", [LDA, QDA])
singular_is_expected = pytest.mark.filterwarnings("ignore:The .* is singular")


def blobs(n=30, k=3, p=3, sep=2.0, seed=0):
    """n rows a class. Values are multiples of 1/8, so adding an offset up to 1e15 is exact."""
    y = np.repeat(np.arange(k), n)
    X = np.random.default_rng(seed).normal(size=(n * k, p)) + sep * np.eye(k, p)[y]
    return np.round(X * 8) / 8, y


def overlapping(n, p, k, seed=0):
    """n rows in all, shuffled, of correlated classes that differ in mean and spread but overlap."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n) % k)
    X = rng.normal(size=(n, p)) + 0.7 * rng.normal(size=(n, 1))
    return (X * rng.uniform(1, 1 + 1 / p, (k, p))[y] + rng.normal(size=(k, p))[y] / np.sqrt(p)), y


def reference_for(model, X, y, weights=None):
    parameters = {"pooling": 1} | model.get_params()
    names = parameters.keys() & {"pooling", "priors", "shrinkage", "reg_param", "ddof"}
    return Discriminant(X, y, weights, **{name: parameters[name] for name in names})
