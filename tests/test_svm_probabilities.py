"""Calibrated probabilities, and the decision rule on top of them."""

import numpy as np
import pytest
import sklearn.svm
from hanbetsu import SVC
from numpy.testing import assert_allclose, assert_array_equal
from problems import blobs
from scipy.special import softmax
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss


@pytest.mark.parametrize("k", [2, 4])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_probabilities_approach_the_true_posterior(k, kernel):
    model = SVC(kernel=kernel, gamma=0.05, probability=True).fit(*blobs(1500, k, 4, 1.5))
    X, y = blobs(1500, k, 4, 1.5, seed=1)
    truth = softmax(1.5 * X[:, :k], axis=1)
    found = model.predict_proba(X)
    assert np.abs(found - truth).mean() < 0.025
    assert log_loss(y, found) < log_loss(y, truth) + 0.02
    assert_allclose(np.exp(model.predict_log_proba(X)), found, atol=1e-14)
    assert_array_equal(model.predict(X), found.argmax(axis=1))


@pytest.mark.filterwarnings("ignore:With probability=True")
def test_class_weights_do_not_bias_the_probabilities():
    X, y = blobs(1000, 2, 3, 1.0)
    keep = np.arange(len(y)) < 1100
    model = SVC(class_weight="balanced", probability=True).fit(X[keep], y[keep])
    assert model.predict_proba(X[keep])[:, 1].mean() == pytest.approx(1 / 11, abs=0.02)


@pytest.mark.parametrize("p", [1, 3, 6])
def test_discrete_features_are_calibrated_as_rows_or_as_counts(p):
    y = np.repeat([0, 1], 500)
    X = (np.random.default_rng(0).random((1000, p)) < np.where(y, 0.8, 0.2)[:, None]) * 1.0
    found = SVC(probability=True).fit(X, y).predict_proba(X)
    peer = CalibratedClassifierCV(sklearn.svm.SVC(), ensemble=False).fit(X, y)
    assert log_loss(y, found) < log_loss(y, peer.predict_proba(X)) + 0.01
    patterns, counts = np.unique(np.c_[X, y], axis=0, return_counts=True)
    counted = SVC(probability=True).fit(patterns[:, :-1], patterns[:, -1], counts)
    assert_allclose(counted.predict_proba(X), found, atol=1e-9)


def test_a_class_of_identical_rows_is_calibrated():
    model = SVC(probability=True).fit([[0]] * 20 + [[1]] * 20, [0] * 20 + [1] * 20)
    assert_allclose(model.predict_proba([[0], [1]])[:, 1], [1 / 22, 21 / 22], atol=1e-6)


def test_a_class_of_one_row_gets_the_probability_of_laplaces_rule():
    model = SVC(C=10, probability=True).fit([[0.0], [9.0]], [0, 1])
    assert_allclose(model.predict_proba([[0], [9]])[:, 1], [1 / 3, 2 / 3], atol=1e-6)
    X, y = blobs(k=2)
    model = SVC(probability=True).fit(np.r_[X, [[0, 0, 6]]], np.r_[y, 2])
    assert model.predict_proba(X)[:, 2].mean() < 0.05
    assert model.predict_proba([[0, 0, 6]])[0, 2] == pytest.approx(2 / 3, abs=0.1)


def test_scores_no_better_than_chance_warn():
    with pytest.warns(UserWarning, match="no better than chance"):
        model = SVC(gamma=3, probability=True).fit(np.arange(40.0)[:, None], np.arange(40) % 2)
    assert_allclose(model.predict_proba([[3], [4]]), 0.5)


@pytest.mark.filterwarnings("ignore:On held-out rows")
def test_memorised_noise_gets_no_confidence():
    rng = np.random.RandomState(3)
    X, y = rng.randn(200, 20), np.arange(200) % 2
    for seed in range(5):
        model = SVC(C=100, probability=True, random_state=seed).fit(np.r_[X, X], np.r_[y, y])
        probabilities = model.predict_proba(X)[np.argsort(model.decision_function(X)), 1]
        assert np.all(np.diff(probabilities) >= -1e-15)
        assert np.abs(probabilities - 0.5).max() < 0.25


def test_calibration_leaves_the_machines_alone_and_follows_its_seed():
    X, y = blobs()
    default, again, other = (SVC(probability=True, random_state=seed).fit(X, y) for seed in (None, None, 5))
    assert_array_equal(default.decision_function(X), SVC().fit(X, y).decision_function(X))
    assert_array_equal(default.predict_proba(X), again.predict_proba(X))
    assert np.abs(default.predict_proba(X) - other.predict_proba(X)).max() > 1e-6


def test_priors_and_costs():
    X, y = blobs(sep=1.0)
    model = SVC(probability=True).fit(X[10:], y[10:])
    probabilities, priors = model.predict_proba(X), np.array([0.1, 0.2, 0.7])
    moved = probabilities * priors / [20, 30, 30]
    assert_allclose(model.with_rule(priors=priors).predict_proba(X), moved / moved.sum(axis=1, keepdims=True))
    costs = np.array([[0, 9, 9], [1, 0, 1], [1, 1, 0]])
    cautious = SVC(probability=True, costs=costs).fit(X[10:], y[10:])
    assert_array_equal(cautious.predict(X), (probabilities @ costs).argmin(axis=1))


def test_rules_without_probabilities():
    X, y = blobs(k=2)
    model = SVC().fit(X, y)
    assert not hasattr(model, "predict_proba")
    assert_array_equal(model.with_rule(min_score=0.7).predict(X), model.decision_function(X) >= 0.7)
    with pytest.raises(ValueError, match="probabilit"):
        SVC(costs={(1, 0): 5}).fit(X, y)
