"""Worked examples whose answers can be derived by hand."""

import math

import numpy as np
import pandas as pd
import pytest
from hanbetsu import LinearDiscriminantAnalysis as LDA
from hanbetsu import QuadraticDiscriminantAnalysis as QDA
from scipy.stats import norm

MEANS, COVARIANCE = [[3, 3], [6, 4]], [[2, 1], [1, 2]]
approx = pytest.approx


def test_fisher_direction_is_inverse_covariance_times_mean_difference():
    model = LDA.from_moments(MEANS, COVARIANCE)
    assert model.coef_[0] == approx([5 / 3, -1 / 3])
    assert model.intercept_[0] == approx(-19 / 3)
    assert model.decision_function([[5, 4]])[0] == approx(7 - 19 / 3)
    assert model.predict([[5, 4]])[0] == 1
    assert model.covariance_ == approx(np.array(COVARIANCE))


def test_fisher_direction_maximises_the_rayleigh_quotient():
    model = LDA.from_moments(MEANS, COVARIANCE)
    assert model.fisher_criterion([5, -1]) == approx(14 / 3 / 4)
    assert model.fisher_criterion([3, 1]) == approx(100 / 26 / 4)


def test_mahalanobis_distance_gives_the_error_rate():
    model = LDA.from_moments(MEANS, COVARIANCE)
    assert model.separation_[0, 1] == approx(14 / 3)
    assert model.expected_error() == approx(math.erfc(math.sqrt(14 / 3) / 2 / math.sqrt(2)) / 2)


@pytest.mark.parametrize(
    "rule",
    [
        {},
        {"costs": {(1, 0): 5}},
        {"costs": [[2, 0], [0, 1]]},
        {"costs": [[0, 1], [0, 1]]},
        {"min_probability": 0.2},
        {"min_probability": 0},
        {"min_score": 1.5},
    ],
)
def test_expected_error_follows_the_rule(rule):
    model = LDA.from_moments([[0], [2]], [[1]], priors=[0.8, 0.2]).with_rule(**rule)
    quantiles = norm.ppf((np.arange(20_000) + 0.5) / 20_000)[:, None]
    error = 0.8 * model.predict(quantiles).mean() + 0.2 * (1 - model.predict(quantiles + 2).mean())
    assert model.expected_error() == approx(error, abs=1e-4)


def test_priors_move_only_the_cut():
    model = LDA.from_moments(MEANS, COVARIANCE).with_rule(priors=[0.9, 0.1])
    assert model.coef_[0] == approx([5 / 3, -1 / 3])
    assert model.intercept_[0] == approx(-19 / 3 + math.log(1 / 9))


def test_quadratic_rule_has_two_boundaries():
    model = QDA.from_moments([[0], [2]], [[[1]], [[4]]], classes=["A", "B"])
    roots = np.roots([3, 4, -4 - 4 * math.log(4)])  # -2.57 and 1.24
    assert model.decision_function(roots[:, None]) == approx([0, 0], abs=1e-12)
    assert list(model.predict([[-3], [-2.5], [1.2], [1.3]])) == ["B", "A", "A", "B"]


def test_canonical_axes_of_three_groups():
    model = LDA.from_moments([[0, 0], [2, 0], [1, 3]], np.eye(2))
    assert model.between_covariance_ == approx(np.diag([2 / 3, 2]))
    assert model.eigenvalues_ == approx([2, 2 / 3])
    assert model.explained_variance_ratio_ == approx([0.75, 0.25])
    assert model.scalings_ == approx(np.array([[0, 1], [1, 0]]))


def test_statistics_stay_with_their_labels_when_those_are_sorted():
    means = pd.DataFrame({"width": [0.0, 2.0]})
    model = QDA.from_moments(means, [[[1]], [[4]]], priors=[0.9, 0.1], classes=["pass", "fail"])
    assert list(model.classes_) == ["fail", "pass"]
    assert list(model.feature_names_in_) == ["width"]
    assert model.priors_ == approx([0.1, 0.9])
    assert model.means_[:, 0] == approx([2, 0])
    assert model.covariance_.ravel() == approx([4, 1])


@pytest.mark.parametrize(
    "covariance",
    [
        [[1, 2], [2, 1]],
        [[1, 1], [1, 1]],
        [[2, 1], [0, 2]],
        [[-1, 0], [0, 1]],
        [[0, 0], [0, 1]],
        [[np.nan] * 2] * 2,
        [[1]],
    ],
)
def test_an_impossible_covariance_is_refused(covariance):
    with pytest.raises(ValueError, match="covariance"):
        LDA.from_moments(MEANS, covariance)


def test_statistics_have_no_sample_size():
    model = LDA.from_moments(MEANS, COVARIANCE)
    for call in (model.summary, lambda: model.partial_fit(MEANS, [0, 1]), lambda: model.merge(model)):
        with pytest.raises(ValueError, match="sample size"):
            call()
