"""The estimators and the data that the tests of the shared Python layer run over."""

import functools

import numpy as np
import pytest
from hanbetsu import SVC, SVCCV, LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from problems import clusters

MAKERS = {
    "LDA": LinearDiscriminantAnalysis,
    "QDA": QuadraticDiscriminantAnalysis,
    "SVC": functools.partial(SVC, probability=True),
    "SVCCV": functools.partial(SVCCV, Cs=[1.0, 10.0], gammas=[0.1, 1.0], cv=3, probability=True),
}

each_model = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)


def whole_numbers(rows=90, classes=3, features=3, seed=0):
    """Whole numbers from 0 to 100, which every numeric type holds exactly."""
    y = np.arange(rows) % classes
    return np.clip(np.round(clusters(y, features, seed=seed) * 8 + 40), 0, 100), y
