"""Far more features than rows: the model keeps the rows, in float32 if that holds them."""

import pickle

import numpy as np
import polars as pl
import pytest
from discriminants import LDA, QDA, both_models, reference_for, singular_is_expected
from numpy.testing import assert_allclose, assert_array_equal
from problems import overlapping

pytestmark = singular_is_expected

MODELS = pytest.mark.parametrize(
    "model",
    [
        LDA(shrinkage=0.4),
        LDA(shrinkage="auto", ddof=1),
        QDA(shrinkage="auto"),
        QDA(pooling=0.5, reg_param=0.1),
    ],
    ids=repr,
)


def weighted_float32(n, p, k):
    X, y = overlapping(n, p, k)
    weights = np.random.default_rng(p).uniform(0.5, 1.5, n)
    weights[n // 2] = 0
    return (X + 1000).astype(np.float32), y, weights


# The rows straddle blocks of 24, and the last strip of 2,177 features has one.
@MODELS
@pytest.mark.parametrize("shape", [(24, 129, 2), (25, 263, 3), (47, 640, 5), (10, 2177, 2)])
def test_ragged_shapes_agree_with_the_reference(model, shape):
    X, y, weights = weighted_float32(*shape)
    new = X[:6] / 2 + X[-6:] / 2
    expected = reference_for(model, X.astype(float), y, weights).mahalanobis(new.astype(float))
    assert_allclose(model.fit(X, y, weights).mahalanobis(new), expected, rtol=1e-8)


@pytest.mark.parametrize("classes", [2, 3, 30])
def test_coefficients_solve_the_shrunk_system(classes):
    X, y, weights = weighted_float32(70, 300, classes)
    model = LDA(shrinkage=0.25).fit(X, y, weights)
    residuals = X - model.means_[y]
    covariance = residuals.T * weights @ residuals / weights.sum()
    shrunk = 0.75 * covariance + 0.25 * np.diag(np.diag(covariance))
    apart = model.coef_ if classes == 2 else model.coef_[1:] - model.coef_[0]
    assert_allclose(apart @ shrunk, model.means_[1:] - model.means_[0], atol=1e-9)


@MODELS
@pytest.mark.parametrize(
    "hold",
    [np.asarray, np.asfortranarray, pl.DataFrame, lambda X: np.hstack([X, X * np.nan])[:, : X.shape[1]]],
    ids=["rows", "columns", "frame", "part of longer rows"],
)
def test_float32_gives_the_bits_of_float64(model, hold):
    X, y, weights = weighted_float32(53, 517, 3)

    def outcome(fitted):
        return fitted.predict_log_proba(hold(X)), fitted.mahalanobis(hold(X)), fitted.to_bytes()

    expected = outcome(model.fit(hold(X.astype(float)), y, weights))
    for fitted in (model.fit(hold(X), y, weights), pickle.loads(pickle.dumps(model))):
        for ours, theirs in zip(outcome(fitted), expected, strict=True):
            assert_array_equal(ours, theirs)


@pytest.mark.parametrize("dtype", [np.int32, np.uint32, np.int64, np.float64])
def test_values_that_float32_would_round_keep_their_digits(dtype):
    X, y = overlapping(20, 200, 2)
    X = np.round(10 * X) + 100
    expected = QDA(shrinkage=0.5).fit(X, y).mahalanobis(X)
    far = (X + 2**30).astype(dtype)
    frame = pl.DataFrame(far).with_columns(pl.Series("column_0", X[:, 0].astype(np.float32)))
    for held in (far, frame):
        assert_allclose(QDA(shrinkage=0.5).fit(held, y).mahalanobis(held), expected, rtol=1e-9)


@both_models
def test_float32_batches_merge_though_one_lacks_a_class(Model):
    X, y, weights = weighted_float32(60, 400, 3)
    first = (y != 1) & (np.arange(60) < 45)
    model = Model(shrinkage=0.3).partial_fit(X[first], y[first], [0, 1, 2], weights[first])
    model = pickle.loads(pickle.dumps(model)) if Model is QDA else model
    model.partial_fit(X[~first], y[~first], sample_weight=weights[~first])
    assert_allclose(model.mahalanobis(X), Model(shrinkage=0.3).fit(X, y, weights).mahalanobis(X), rtol=1e-9)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize(("row", "column"), [(0, 0), (10, 130), (7, 200), (19, 399)])
def test_a_value_that_is_not_finite_is_named_even_in_a_row_without_weight(dtype, value, row, column):
    X, y, weights = weighted_float32(20, 400, 2)
    X = X.astype(dtype)
    X[row, column] = value
    for given in (None, weights):
        with pytest.raises(ValueError, match=f"row {row}, column {column} "):
            LDA(shrinkage=0.5).fit(X, y, given)


@pytest.mark.parametrize("scale", [1e-130, 1e-3, 1e130])
def test_the_determinant_of_many_variances_stays_in_range(scale):
    X, y = overlapping(16, 900, 2)
    expected = QDA(shrinkage=0.5).fit(X, y).decision_function(X)
    assert_allclose(QDA(shrinkage=0.5).fit(X * scale, y).decision_function(X * scale), expected, rtol=1e-9)


def test_a_first_small_batch_of_very_many_classes_needs_no_square_of_them():
    X, y = overlapping(20, 130, 10)
    few = LDA(shrinkage=0.3).fit(X, y)
    many = LDA(shrinkage=0.3).partial_fit(X, y, np.arange(100_000))
    assert_allclose(many.predict_proba(X[:3])[:, :10], few.predict_proba(X[:3]), atol=1e-9)


def test_constant_columns_between_the_others_leave_a_tall_fit():
    X, y, weights = weighted_float32(60, 6, 3)
    spread = np.ones((60, 700), np.float32)
    spread[:, [0, 119, 120, 121, 480, 699]] = X
    expected = QDA().fit(X, y, weights).predict_proba(X)
    assert_allclose(QDA().fit(spread, y, weights).predict_proba(spread), expected, atol=1e-9)
