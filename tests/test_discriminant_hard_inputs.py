"""Small inputs of the kinds that break discriminant analysis, each with its right answer."""

from fractions import Fraction

import numpy as np
import pytest
from discriminants import LDA, QDA, both_models, singular_is_expected
from numpy.testing import assert_allclose, assert_array_equal
from problems import blobs, overlapping
from scipy.special import softmax

CROSS = np.array([[1.0, 0], [-1, 0], [0, 1], [0, -1]])


def exact_lda_labels(X, y):
    """Training predictions in rational arithmetic, for classes of equal size."""
    X = np.array([[Fraction(value) for value in row] for row in X.tolist()], dtype=object)
    means = np.array([X[y == k].sum(0) / int((y == k).sum()) for k in np.unique(y)])
    residuals, p = X - means[y], X.shape[1]
    system = np.concatenate([residuals.T @ residuals, means.T], axis=1)
    for i in range(p):
        system[i] = system[i] / system[i, i]
        for j in set(range(p)) - {i}:
            system[j] = system[j] - system[j, i] * system[i]
    weights = system[:, p:]
    return (X @ weights - (means * weights.T).sum(1) / 2).argmax(1)


def start_and_end_times():
    rng, y = np.random.default_rng(0), np.repeat([0, 1], 30)
    start = 1.7e9 + rng.integers(0, 30 * 86400, 60)
    return np.c_[start, start + 60 + 60 * y + rng.integers(-10, 11, 60)], y


def test_only_the_difference_of_two_timestamps_carries_the_class():
    X, y = start_and_end_times()
    assert_array_equal(LDA().fit(X, y).predict(X), exact_lda_labels(X, y))


@both_models
def test_the_difference_of_two_timestamps_is_redundant_beside_them(Model):
    X, y = start_and_end_times()
    assert list(Model().fit(np.c_[X, X[:, 1] - X[:, 0]], y).dropped_features_) == [2]


@both_models
def test_a_column_constant_within_classes_decides(Model):
    X, y = blobs(20, 2, 2, sep=0)
    X = np.c_[X, y]
    with pytest.warns(UserWarning, match="column 2 is constant within every class"):
        model = Model().fit(X, y)
    X[:, :2] *= 10
    assert_array_equal(model.predict(X), y)


def test_a_combination_constant_within_classes_is_kept():
    X, y = blobs(200, 2, 2, sep=0)
    X = np.c_[X, X[:, 0] + y]
    with pytest.warns(UserWarning, match="pooled covariance is singular"):
        model = LDA().fit(X, y)
    assert model.score(X, y) == 1
    assert len(model.dropped_features_) == 0


@singular_is_expected
@both_models
@pytest.mark.parametrize("ddof", [0, 1])
@pytest.mark.parametrize("copies", [1, 2])
def test_no_spread_within_classes(Model, ddof, copies):
    model = Model(ddof=ddof).fit([[2.0], [5]] * copies, [0, 1] * copies)
    assert list(model.predict([[2.0], [3.4], [3.6], [5]])) == [0, 0, 1, 1]


@both_models
@pytest.mark.parametrize("features", [2, 300])
def test_constant_data_gives_the_priors(Model, features):
    model = Model().fit(np.full((4, features), 0.1), [0, 0, 0, 1])
    assert_allclose(model.predict_proba(np.zeros((1, features))), [[0.75, 0.25]])
    assert len(model.dropped_features_) == features
    assert "Left out" in str(model.summary())


def test_column_scales():
    X, y = blobs()
    X = X * [1e-8, 1, 1e12]
    assert_array_equal(LDA().fit(X, y).predict(X), exact_lda_labels(X, y))


@both_models
@pytest.mark.parametrize(("scale", "problem"), [(1e-170, "too little"), (1e170, "too widely")])
def test_scales_beyond_float64_are_refused_by_column(Model, scale, problem):
    X, y = blobs()
    with pytest.raises(ValueError, match=f"Column 1 of X varies {problem}"):
        Model().fit(X * [1, scale, 1], y)


@both_models
@pytest.mark.parametrize("offset", [1.7e9, 1e15])
def test_a_timestamp_costs_no_accuracy(Model, offset):
    X, y = blobs()
    Z = X + np.array([offset, 0, 0])
    assert_allclose(Model().fit(Z, y).predict_proba(Z), Model().fit(X, y).predict_proba(X), atol=1e-13)


@both_models
def test_float32_with_many_rows(Model):
    X, y = blobs(50000, 2)
    Z = (X + 1e4).astype(np.float32)
    assert_allclose(Model().fit(Z, y).predict_proba(Z), Model().fit(X, y).predict_proba(X), atol=1e-13)


@pytest.mark.parametrize("features", [3, 9, 29])
@pytest.mark.parametrize("drift", ["none", "steady", "step", "first row", "growing weights"])
def test_the_order_of_the_rows_costs_the_covariance_no_digits(drift, features):
    rng = np.random.default_rng(features)
    time = np.arange(1500)
    y, weights = time % 2, 2 ** (time // 40) if drift == "growing weights" else np.ones(1500, int)
    level = {"none": 0 * time, "steady": 1000 * time, "first row": 10**7 * (time == 0)}.get(
        drift, 10**7 * (time > 253)
    )
    X = rng.integers(-99, 100, (1500, features)) + 10**12
    X[:, -1] += level
    found = QDA().fit(X.astype(float), y, weights).covariance_[0]
    rows, counts = X[y == 0].astype(object), weights[y == 0].astype(object)
    total, sums = counts.sum(), counts @ rows
    exact = ((rows.T * counts @ rows * total - np.outer(sums, sums)) / total**2).astype(float)
    scale = np.sqrt(np.outer(exact.diagonal(), exact.diagonal()))
    assert_allclose(found / scale, exact / scale, atol=2e-14, rtol=0)


@both_models
def test_a_distant_class_costs_the_others_no_accuracy(Model):
    X, y = blobs()
    Z = X + 1e12 * (y == 0)[:, None]
    want = Model().fit(X, y).decision_function(X[30:])
    got = Model().fit(Z, y).predict_log_proba(X[30:])
    assert_allclose(got[:, 2] - got[:, 1], want[:, 2] - want[:, 1], atol=1e-11)


@both_models
def test_an_outlier_of_negligible_weight_has_no_effect(Model):
    X, y = blobs()
    model = Model().fit(np.r_[[[1e15] * 3], X], np.r_[0, y], np.r_[1e-60, np.ones(90)])
    assert_allclose(model.predict_proba(X), Model().fit(X, y).predict_proba(X), atol=1e-12)


def test_probabilities_are_the_softmax_of_the_decision_function():
    X, y = blobs()
    model = LDA().fit(X, y)
    assert_allclose(model.predict_proba(X), softmax(model.decision_function(X), axis=1), atol=1e-12)


def test_variance_ratios_sum_to_one():
    X, y = blobs()
    X[y == 0] *= 3
    assert LDA(priors=[0.8, 0.1, 0.1]).fit(X, y).explained_variance_ratio_.sum() == pytest.approx(1)


def test_means_on_a_line_still_give_two_axes_of_unit_variance():
    X, y = np.concatenate([CROSS + np.array([shift, 0]) for shift in (0, 3, 6)]), np.repeat([0, 1, 2], 4)
    model = LDA(n_components=2).fit(X, y)
    assert model.transform(X).shape == (12, 2)
    assert_allclose(model.scalings_.T @ model.covariance_ @ model.scalings_, np.eye(2), atol=1e-12)


def test_equal_class_means():
    model = LDA().fit(np.r_[CROSS, 2 * CROSS], np.repeat([0, 1], 4))
    assert_allclose(model.predict_proba(CROSS), 0.5)
    assert list(model.explained_variance_ratio_) == [0]
    assert model.expected_error() == 0.5


def test_a_duplicate_column():
    X, y = blobs()
    Z = np.c_[X, X[:, 0]]
    assert_array_equal(LDA().fit(Z, y).predict(Z), exact_lda_labels(X, y))


@singular_is_expected
@both_models
def test_a_class_of_one_row_and_more_features_than_rows(Model):
    X, y = blobs()
    assert_allclose(Model().fit(X, np.r_[3, y[1:]]).predict_proba(X).sum(axis=1), 1)
    X, y = blobs(6, 2, 40)
    assert Model().fit(X, y).score(X, y) == 1


def test_qda_in_small_units():
    X, y = blobs()
    assert_allclose(
        QDA().fit(X / 100, y).predict_proba(X / 100), QDA().fit(X, y).predict_proba(X), atol=1e-12
    )


def test_only_the_singular_class_is_shrunk_and_named():
    X, y = blobs(k=2, sep=8.0)
    X[y == 0, 2] = 0
    labels = np.array(["scrap", "sound"])[y]
    with pytest.warns(UserWarning, match="class 'scrap' is singular"):
        model = QDA().fit(X, labels)
    assert_array_equal(model.predict(X), labels)
    assert model.shrinkage_[0] > 0 == model.shrinkage_[1]


def test_qda_drops_redundant_columns():
    X, y = blobs()
    Z = np.c_[X, np.ones(90), X[:, 0]]
    model = QDA().fit(Z, y)
    assert_allclose(model.predict_proba(Z), QDA().fit(X, y).predict_proba(X), atol=1e-12)
    assert list(model.dropped_features_) == [3, 4]


@both_models
def test_many_combinations_are_all_found(Model):
    X, y = overlapping(900, 100, 2)
    Z = np.c_[X, X @ np.random.default_rng(1).normal(size=(100, 100))]
    assert list(Model().fit(Z, y).dropped_features_) == list(range(100, 200))


@both_models
@pytest.mark.parametrize(
    "parameters",
    [
        {"priors": [0.6, np.nan, 0.4]},
        {"priors": [0.6, -0.1, 0.5]},
        {"priors": [1.0]},
        {"shrinkage": 1.1},
        {"shrinkage": np.nan},
        {"shrinkage": "oas"},
        {"shrinkage": [0.1]},
        {"ddof": 2},
        {"ddof": None},
    ],
)
def test_bad_parameters_are_named_and_change_nothing(Model, parameters):
    X, y = blobs()
    model = Model().fit(X, y)
    before = model.predict_proba(X)
    with pytest.raises(ValueError, match=next(iter(parameters))):
        model.set_params(**parameters).fit(X + 1, y)
    assert_array_equal(model.predict_proba(X), before)


@pytest.mark.parametrize(
    "model", [LDA(n_components=3), LDA(n_components=1.5), QDA(pooling=-1), QDA(reg_param="x")]
)
def test_bad_parameters_of_one_model(model):
    with pytest.raises(ValueError, match=r"n_components|pooling|reg_param"):
        model.fit(*blobs())


@both_models
def test_one_class_and_weights_that_ddof_uses_up_are_refused(Model):
    X, y = blobs()
    with pytest.raises(ValueError, match="one class"):
        Model().fit(X, np.zeros(90, int))
    with pytest.raises(ValueError, match="ddof"):
        Model(ddof=1).fit(X, y, np.full(90, 1 / 90))


@pytest.mark.parametrize("shape", [(50, 3), (5000, 5), (20, 300)])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("bad", [np.nan, -np.inf])
@pytest.mark.parametrize("weight", [None, 0, 1])
def test_a_value_that_is_not_finite_is_located(shape, order, bad, weight):
    X, y = overlapping(*shape, 2)
    X[17, 2] = bad
    weights = None if weight is None else np.where(np.arange(len(y)) == 17, weight, 1)
    with pytest.raises(ValueError, match="row 17, column 2"):
        LDA().fit(np.asarray(X, order=order), y, weights)


def test_what_lies_between_the_rows_of_a_view_is_ignored():
    X, y = overlapping(3000, 5, 2)
    padded = np.c_[X, np.full((3000, 3), np.nan)]
    assert_allclose(LDA().fit(padded[:, :5], y).coef_, LDA().fit(X, y).coef_, rtol=1e-12)


@both_models
def test_constant_columns_do_not_make_tall_data_wide(Model):
    X, y = blobs()
    Z = np.c_[np.ones((90, 500)), X]
    assert_allclose(Model().fit(Z, y).predict_proba(Z), Model().fit(X, y).predict_proba(X), atol=1e-12)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_scoring_locates_a_value_that_is_not_finite_even_in_a_dropped_column(order, dtype):
    X, y = overlapping(800, 11, 2)
    X[:, 9] = 0
    model = LDA().fit(X, y)
    X[700, 9] = np.inf
    with pytest.raises(ValueError, match="row 700, column 9"):
        model.predict(np.asarray(X, dtype, order))
