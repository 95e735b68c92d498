"""What must not change an SVM."""

import itertools

import hanbetsu
import numpy as np
import pytest
from hanbetsu import SVC
from numpy.testing import assert_allclose
from problems import blobs, sparse_rows


@pytest.mark.parametrize(
    "parameters", [{"C": 300}, {"kernel": "linear"}, {"probability": True}, {"cache_size": 2}]
)
@pytest.mark.parametrize(
    "data", [blobs(900, 3, 4, 1.0), sparse_rows(1500, 400, 60), blobs(25, 2, 4200, 30.0)]
)
def test_any_number_of_threads_gives_the_same_file(parameters, data):
    files = set()
    for threads in (1, 2, 7):
        hanbetsu.set_num_threads(threads)
        files.add(SVC(**parameters).fit(*data).to_bytes())
    assert len(files) == 1


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("offset", [1.7e9, 1e15])
def test_an_offset_column_costs_no_accuracy(kernel, offset):
    X, y = blobs()
    shifted = X + np.array([offset, 0, 0])
    plain = SVC(kernel=kernel, gamma=0.5, tol=1e-10).fit(X, y).decision_function(X)
    assert_allclose(
        SVC(kernel=kernel, gamma=0.5, tol=1e-10).fit(shifted, y).decision_function(shifted), plain, atol=1e-7
    )


@pytest.mark.parametrize("offset", [0.125, 4, 1.7e9])
@pytest.mark.parametrize("columns", [1, 600])
def test_an_offset_costs_long_rows_no_accuracy(offset, columns):
    X, y = blobs(p=600)
    shifted = X + offset * (np.arange(600) < columns)
    expected = SVC(gamma=1e-3, tol=1e-10).fit(X, y).decision_function(X)
    assert_allclose(
        SVC(gamma=1e-3, tol=1e-10).fit(shifted, y).decision_function(shifted), expected, atol=1e-7
    )


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_sparse_columns_that_are_often_zero_are_fitted_like_shifted_ones(kernel):
    X, y = sparse_rows(300, 200, 20)
    rng = np.random.default_rng(0)
    X[:, :8] = (rng.random((300, 8)) < 0.7) * rng.integers(8, 24, (300, 8)) / 8
    expected = SVC(kernel=kernel, gamma=0.1, tol=1e-10).fit(X + 1, y).decision_function(X + 1)
    assert_allclose(
        SVC(kernel=kernel, gamma=0.1, tol=1e-10).fit(X, y).decision_function(X), expected, atol=1e-7
    )


def test_timestamps_with_zeros_for_missing_keep_their_digits_in_sparse_data():
    X, y = sparse_rows(300, 200, 10)
    rng = np.random.default_rng(0)
    known, times = rng.random(300) < 0.75, rng.integers(24, size=300) / 8
    near, far = (np.c_[X, known * (origin + times)] for origin in (64, 2.0**40))
    expected = SVC(gamma=0.5, tol=1e-9).fit(near, y).decision_function(near)
    assert_allclose(SVC(gamma=0.5, tol=1e-9).fit(far, y).decision_function(far), expected, atol=1e-7)


def test_a_model_does_not_depend_on_the_array_once_it_is_fitted():
    X, y = blobs(p=600)
    expected, given = SVC().fit(X, y).decision_function(X), X.copy()
    model = SVC().fit(given, y)
    given.fill(np.nan)
    assert (model.decision_function(X) == expected).all()


@pytest.mark.parametrize("unit", [1e-100, 1e-20, 1e20, 1e100])
def test_the_default_gamma_does_not_depend_on_one_common_unit(unit):
    X, y = blobs()
    expected = SVC(tol=1e-9).fit(X, y).decision_function(X)
    assert_allclose(SVC(tol=1e-9).fit(X * unit, y).decision_function(X * unit), expected, atol=1e-6)


def test_the_shape_of_the_scores_can_change_after_the_fit():
    X, y = blobs(k=4)
    model = SVC().fit(X, y).set_params(decision_function_shape="ovo")
    assert model.decision_function(X).shape == (len(y), 6)
    assert model.to_bytes() == SVC(decision_function_shape="ovo").fit(X, y).to_bytes()


def test_clusters_far_apart_are_each_resolved():
    X, y = blobs(k=2)
    far, near = (np.r_[X, X + distance] for distance in (2.0**40, 64))
    labels = np.r_[y, 1 - y]
    expected = SVC(gamma=0.5, tol=1e-9).fit(near, labels).decision_function(near)
    assert_allclose(SVC(gamma=0.5, tol=1e-9).fit(far, labels).decision_function(far), expected, atol=1e-7)


def test_a_row_beyond_all_reach_scores_the_intercept():
    model = SVC().fit(*blobs(k=2))
    assert_allclose(model.decision_function([[1e200, -1e300, 0], [1e9, 0, 0]]), model.intercept_[0])


@pytest.mark.filterwarnings("ignore:On held-out rows")
def test_the_order_of_rows_of_small_whole_numbers_does_not_matter():
    X = np.array(list(itertools.product(range(-4, 5), repeat=3)), float)
    y = np.random.default_rng(0).integers(2, size=len(X))
    forward, backward = SVC(probability=True).fit(X, y), SVC(probability=True).fit(X[::-1], y[::-1])
    assert_allclose(forward.predict_proba(X), backward.predict_proba(X), rtol=1e-12)
    assert_allclose(forward.decision_function(X), backward.decision_function(X), atol=1e-12)
