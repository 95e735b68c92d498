"""The models, marks and refits that the discriminant tests share."""

import numpy as np
import pytest
from hanbetsu import LinearDiscriminantAnalysis as LDA
from hanbetsu import QuadraticDiscriminantAnalysis as QDA
from reference.discriminant import Discriminant

both_models = pytest.mark.parametrize("Model", [LDA, QDA])
singular_is_expected = pytest.mark.filterwarnings("ignore:The .* is singular")


def reference_for(model, X, y, weights=None):
    parameters = {"pooling": 1} | model.get_params()
    names = parameters.keys() & {"pooling", "priors", "shrinkage", "reg_param", "ddof"}
    return Discriminant(X, y, weights, **{name: parameters[name] for name in names})


def refit(model, X, y, weights, train):
    """On some rows, with the priors of all."""
    totals = np.bincount(y, weights)
    priors = totals / totals.sum() if model.priors is None else model.priors
    twin = type(model)(**model.get_params() | {"priors": priors})
    return twin.partial_fit(X[train], y[train], np.unique(y), None if weights is None else weights[train])
