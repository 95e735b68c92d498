"""SVCCV against scikit-learn's grid search."""

import hanbetsu
import numpy as np
import pytest
import sklearn.svm
from hanbetsu import SVC, SVCCV
from numpy.testing import assert_allclose, assert_array_equal
from problems import blobs
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

CS, GAMMAS = [10, 0.3, 100], [0.003, 0.1]


@pytest.mark.parametrize(
    ("load", "scoring", "their_scoring", "cv"),
    [
        (load_breast_cancer, "accuracy", "accuracy", 4),
        (load_breast_cancer, "f1", "f1", ShuffleSplit(3, test_size=0.4, random_state=0)),
        (load_breast_cancer, "roc_auc", "roc_auc", 3),
        (load_wine, "balanced_accuracy", "balanced_accuracy", 5),
        (load_wine, "f1", "f1_macro", 3),
    ],
)
def test_scores_equal_a_grid_search_over_a_pipeline(load, scoring, their_scoring, cv):
    X, y = load(return_X_y=True)
    ours = SVCCV(Cs=CS, gammas=GAMMAS, cv=cv, scoring=scoring, tol=1e-7).fit(X, y)
    pipeline = make_pipeline(StandardScaler(), sklearn.svm.SVC(tol=1e-7, break_ties=True))
    theirs = GridSearchCV(pipeline, {"svc__C": CS, "svc__gamma": GAMMAS}, cv=cv, scoring=their_scoring).fit(
        X, y
    )
    expected = np.transpose(
        [theirs.cv_results_[f"split{fold}_test_score"] for fold in range(theirs.n_splits_)]
    )
    assert_allclose(ours.cv_scores_, expected.reshape(3, 2, -1), atol=1e-12)
    assert {"svc__C": ours.C_, "svc__gamma": ours.gamma_} == theirs.best_params_
    refitted = SVC(C=ours.C_, gamma=ours.gamma_, standardize=True, tol=1e-7).fit(X, y)
    assert_array_equal(ours.decision_function(X), refitted.decision_function(X))


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_default_grids_suit_any_units(kernel):
    X, y = blobs()
    plain, tiny = (SVCCV(kernel=kernel, standardize=False).fit(X * unit, y) for unit in (1, 2.0**-20))
    assert plain.cv_scores_.shape == (5, 1 if kernel == "linear" else 5, 5)
    assert_allclose(plain.cv_scores_, tiny.cv_scores_, atol=0.06)
    assert plain.cv_scores_.mean(axis=2).max() > 0.8


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_folds_that_share_one_kernel_matrix_score_as_if_apart(kernel):
    X, y = blobs(60, 3, 150, 3.0)
    parameters = {"Cs": CS, "kernel": kernel, "standardize": False, "tol": 1e-8, "scoring": "f1"}
    shared, apart = (
        SVCCV(cache_size=size, **parameters).fit(X, y, 1 + np.arange(180) % 3) for size in (200, 0.3)
    )
    assert_allclose(shared.cv_scores_, apart.cv_scores_)


def test_precomputed_kernel_and_weights():
    X, y = blobs()
    weights = np.arange(len(y)) % 3
    linear = SVCCV(Cs=CS, kernel="linear", standardize=False, tol=1e-8).fit(X, y, weights)
    gram = SVCCV(Cs=CS, kernel="precomputed", tol=1e-8).fit(X @ X.T, y, weights)
    assert_allclose(gram.cv_scores_, linear.cv_scores_)


def test_a_class_missing_from_a_fold_and_a_reload():
    X, y = blobs(k=2)
    model = SVCCV(scoring="roc_auc").fit(X[:33], y[:33])
    assert np.isnan(model.cv_scores_).any(axis=(0, 1)).sum() == 2
    loaded = hanbetsu.load(model.to_bytes())
    assert_array_equal(loaded.cv_scores_, model.cv_scores_)
    assert (type(loaded), loaded.C_, loaded.gamma_) == (SVCCV, model.C_, model.gamma_)
    assert SVCCV().fit(X, np.r_[2, y[1:]]).cv_scores_.mean() > 0.6


def test_progress(capsys):
    SVCCV(cv=3, verbose=True).fit(*blobs())
    assert "3 of 3 parts" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"Cs": []}, "Cs"),
        ({"Cs": [1, -1]}, "C must"),
        ({"Cs": [np.inf]}, "hard margin"),
        ({"gammas": [0]}, "gamma"),
        ({"scoring": "r2"}, "scoring"),
        ({"cv": 1}, "cv"),
        ({"cv": []}, "no folds"),
    ],
)
def test_bad_grids_are_refused(parameters, cause):
    with pytest.raises(ValueError, match=cause):
        SVCCV(**parameters).fit(*blobs())
