"""Agreement with scikit-learn and with R's MASS, candisc and rstatix."""

import json

import numpy as np
import pytest
from discriminants import LDA, QDA, both_models, singular_is_expected
from hanbetsu import out_of_fold
from numpy.testing import assert_allclose
from sklearn import datasets, discriminant_analysis

BUNDLED = pytest.mark.parametrize("load", [datasets.load_iris, datasets.load_wine])


@pytest.fixture(params=["iris", "wine", "pima_tr", "fgl"])
def r_case(request, test_data, data_set):
    return *data_set(request.param), json.loads(
        (test_data / "reference" / f"{request.param}.json").read_text()
    )


@BUNDLED
@pytest.mark.parametrize("classes", [2, 3])
def test_lda_matches_scikit_learn(load, classes):
    X, y = load(return_X_y=True)
    X, y = X[y >= 3 - classes], y[y >= 3 - classes]
    ours = LDA().fit(X, y)
    theirs = discriminant_analysis.LinearDiscriminantAnalysis(store_covariance=True).fit(X, y)
    for name in (
        "coef_",
        "intercept_",
        "means_",
        "priors_",
        "xbar_",
        "covariance_",
        "explained_variance_ratio_",
    ):
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-9, err_msg=name)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-9)
    assert_allclose(abs(ours.transform(X)), abs(theirs.transform(X)), atol=1e-9)


@BUNDLED
@pytest.mark.parametrize("reg_param", [0, 0.3])
def test_qda_matches_scikit_learn(load, reg_param):
    X, y = load(return_X_y=True)
    parameters = {"reg_param": reg_param, "priors": [0.2, 0.3, 0.5]}
    theirs = discriminant_analysis.QuadraticDiscriminantAnalysis(store_covariance=True, **parameters).fit(
        X, y
    )
    ours = QDA(**parameters).fit(X, y)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), 1e-9, 1e-9)
    assert_allclose(ours.covariance_, theirs.covariance_, 1e-9, 1e-12)


def test_iris_statistics_match_r():
    X, y = datasets.load_iris(return_X_y=True)
    summary = LDA(ddof=1).fit(X, y).summary()
    assert_allclose(summary.canonical.eigenvalue, [32.191929198277904, 0.28539104262307535], rtol=1e-10)
    assert_allclose(summary.canonical.p_value, [1.3650058325905055e-112, 5.794464919470335e-08], rtol=1e-9)
    assert_allclose(summary.box_m, [140.94304992349774, 20, 3.352034178317233e-20], rtol=1e-9)


@both_models
def test_posteriors_match_r(Model, r_case):
    X, y, r = r_case
    name = "lda" if Model is LDA else "qda"
    if not r["posterior"].get(name):
        pytest.skip("R refuses this set")
    rows = r["posterior_sample"]["rows"]
    for got, want in (
        (Model(ddof=1).fit(X, y).predict_proba(X), r["posterior"][name]),
        (out_of_fold(Model(ddof=1), X, y, cv="loo").probabilities, r["posterior"][f"{name}_loo"]),
        (Model().fit(X, y).predict_proba(X[rows]), r["posterior_sample"][f"{name}_mle"]),
    ):
        want = np.array(want, float)
        known = ~np.isnan(want).any(axis=1)  # R overflows on far outliers.
        assert np.isfinite(got).all()
        assert_allclose(got[known], want[known], atol=1e-9)


def test_canonical_statistics_match_r(r_case):
    X, y, r = r_case
    model = LDA(ddof=1).fit(X, y)
    summary, candisc = model.summary(), r["candisc"]
    table, sequential = summary.canonical, candisc["sequential_wilks"]
    signs = np.sign((model.scalings_ * np.reshape(candisc["coeffs_raw"], model.scalings_.shape)).sum(axis=0))
    for got, want in (
        (LDA().fit(X, y).eigenvalues_, r["eigenvalues"]),
        (LDA(ddof=1, priors="equal").fit(X, y).canonical_correlations_, r["canonical_correlations"]),
        (model.scalings_ * signs, candisc["coeffs_raw"]),
        (summary.standardized_coefficients * signs, candisc["coeffs_std"]),
        (summary.structure_matrix * signs, candisc["structure_total"]),
        (summary.univariate_f, r["univariate_F"]),
        (
            [summary.wilks_lambda, summary.wilks_p_value],
            [r["manova"]["Wilks"][key] for key in ("statistic", "p")],
        ),
        (table[3:], [sequential[key] for key in ("wilks", "F", "df1", "df2", "p")]),
        (summary.box_m, [(r.get("box_m") or {}).get(key) for key in ("chi2", "df", "p")]),
    ):
        assert_allclose(np.ravel(got), np.array(want, float).ravel(), rtol=1e-7)


@singular_is_expected
@both_models
def test_the_defaults_fit_every_public_set(Model, test_data, data_set):
    for path in sorted((test_data / "data").glob("*.npz")):
        X, y = data_set(path.stem)
        model = Model(priors="equal").fit(X, y)
        step = len(y) // 3000 + 1
        X, y = X[::step], y[::step]
        right = model.predict(X) == y
        recall = np.mean([right[y == label].mean() for label in np.unique(y)])
        assert recall > 1.15 / len(model.classes_), path.stem
