"""explain, typicality and summary."""

import numpy as np
import pandas as pd
import pytest
from discriminants import LDA, QDA, both_models, singular_is_expected
from numpy.testing import assert_allclose, assert_array_equal
from problems import blobs, overlapping
from scipy import stats


@singular_is_expected
@both_models
@pytest.mark.parametrize("shape", [(700, 5, 2), (700, 9, 4), (30, 1200, 3)])
def test_the_terms_sum_to_the_log_odds(Model, shape):
    X, y = overlapping(*shape)
    X[:, 0] += 1.7e9
    model = Model().fit(X, y).with_rule(costs={(1, 0): 4})
    why, logs, rows = model.explain(X), model.predict_log_proba(X), np.arange(len(y))
    want = logs[rows, why.favoured] - logs[rows, why.rival]
    assert_allclose(why.contributions.sum(axis=1) + why.baseline, want, 1e-10, 1e-10)
    assert sum(value for _, value in why.terms(3)) == pytest.approx(want[3])
    assert_array_equal(why.favoured, 1 if shape[2] == 2 else model.predict(X))
    logs[rows, why.favoured] = -np.inf
    assert_array_equal(why.rival, logs.argmax(axis=1))


def test_terms_are_measured_from_between_the_two_means():
    why = LDA.from_moments([[0, 0], [2, 4]], np.eye(2), priors=[0.9, 0.1]).explain([[1, 3]])
    assert_allclose(why.contributions, [[0, 4]])
    assert_allclose(why.baseline, np.log(1 / 9))


def test_correlated_features_are_printed_as_one():
    X, y = blobs(100, 2)
    frame = pd.DataFrame({"left": X[:, 0], "gloss": X[:, 1], "right": X[:, 2] / 50 - X[:, 0]})
    why = LDA().fit(frame, y).explain(frame[:1])
    groups = {frozenset(names): value for names, value in why.groups()}
    assert groups.keys() == {frozenset({"left", "right"}), frozenset({"gloss"})}
    assert groups[frozenset({"left", "right"})] == pytest.approx(why.contributions[0, [0, 2]].sum())
    assert "left + right" in str(why) or "right + left" in str(why)


@both_models
def test_a_stuck_sensor_is_unlike_every_class(Model):
    X, y = blobs(100, 2, sep=4)
    model = Model().fit(X, y)
    stuck = np.array([[9999, 4, 0], [1e200, 4, 0]])
    assert model.predict_proba(stuck[:1]).max() == 1
    assert model.typicality(stuck).max() == 0
    assert model.typicality(X).max(axis=1).min() > 1e-4


@pytest.mark.parametrize("features", [1, 2, 7, 250])
def test_typicality_is_the_chi_square_tail(features):
    model = LDA.from_moments(np.zeros((2, features)), np.eye(features))
    X = np.linspace(0, 30, 400)[:, None] * np.eye(1, features)
    assert_allclose(model.typicality(X)[:, 0], stats.chi2.sf(X[:, 0] ** 2, features), rtol=1e-11)


@pytest.mark.parametrize("shape", [(12, 3, 2), (500, 20, 6), (40_000, 3, 300)])
def test_univariate_tests_match_scipy(shape):
    X, y = overlapping(*shape)
    X[:, 0] = np.random.default_rng(5).normal(size=len(y))
    summary, want = QDA().fit(X, y).summary(), stats.f_oneway(*(X[y == k] for k in range(shape[2])))
    assert_allclose(summary.univariate_f, want.statistic, rtol=1e-9)
    assert_allclose(summary.univariate_p_value, want.pvalue, rtol=1e-8, atol=1e-300)


def test_the_summary_describes_the_data_and_not_the_options():
    X, y = overlapping(90, 4, 3)
    want = LDA().fit(X, y).summary()
    for model, data in ((LDA(priors=[0.8, 0.1, 0.1], shrinkage=0.5, ddof=1), X), (QDA(), np.c_[X, X[:, 0]])):
        got = model.fit(data, y).summary()
        assert_allclose(got.canonical, want.canonical, rtol=1e-9)
        assert_allclose(got.box_m, want.box_m, rtol=1e-9)


@singular_is_expected
def test_singular_data_gets_no_multivariate_test():
    X, y = overlapping(20, 300, 2)
    model = LDA().fit(X, y)
    summary = model.summary()
    assert np.isnan([summary.wilks_p_value, summary.box_m.p_value]).all()
    assert_allclose(summary.structure_matrix[:, 0], np.corrcoef(model.transform(X).T, X.T)[0, 1:], atol=1e-10)
    assert "singular" in str(summary)


@both_models
def test_names_stay_text(Model):
    X, y = blobs(k=2)
    frame = pd.DataFrame(X, columns=["<script>", "厚さ", "a\x1b[2Jb"])
    model = Model().fit(frame, np.array(["<b>", "\x1b&"])[y])
    for report in (model.summary(), model.explain(frame)):
        page, text = report._repr_html_(), str(report)
        assert "&lt;script&gt;" in page
        assert "<script>" not in page
        assert "<b>" not in page
        assert "厚さ" in text
        assert "\x1b" not in text


def test_weights_that_count_as_too_few_rows_give_no_tests():
    y = np.repeat([0, 1], [48, 12])
    X = np.random.default_rng(0).normal(size=(60, 3)) + y[:, None]
    summary = LDA().fit(X, y, np.ones(60) / 60).summary()
    canonical = summary.canonical
    assert np.isnan([*summary.univariate_f, *canonical.f, *canonical.df2, summary.wilks_p_value]).all()
    assert summary.wilks_lambda == pytest.approx(LDA().fit(X, y).summary().wilks_lambda)
    assert str(summary).count("Weights count rows") == 2
    assert "singular" not in str(summary)
    assert np.isnan(LDA().fit(X, y, np.ones(60) / 10).summary().box_m).all()


def test_moments_and_directions_are_checked_by_name():
    y = np.repeat([0, 1], [48, 12])
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)) + y[:, None], columns=list("abc"))
    means, covariance = frame.groupby(y).mean(), frame.cov()
    for wrong in (covariance.iloc[::-1, ::-1], covariance.iloc[::-1]):
        with pytest.raises(ValueError, match="same names"):
            LDA.from_moments(means, wrong)
        with pytest.raises(ValueError, match="same names"):
            QDA.from_moments(means.to_numpy(), [covariance, wrong])
    model = LDA.from_moments(means, covariance)
    assert_allclose(model.covariance_, covariance)
    with pytest.raises(ValueError, match="same order"):
        model.fisher_criterion(pd.Series({"c": 1, "b": 0, "a": 0}))
    for index in (None, list("abc")):
        assert model.fisher_criterion(pd.Series([0, 0, 1], index)) == model.fisher_criterion([0, 0, 1])
