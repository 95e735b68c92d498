"""The solver's answers against the optimality conditions, the NumPy reference and scikit-learn."""

import math

import numpy as np
import pytest
import sklearn.svm
from hanbetsu import SVC
from numpy.testing import assert_allclose, assert_array_equal
from problems import blobs, sparse_rows
from reference import svm as reference
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.preprocessing import scale

pytestmark = pytest.mark.filterwarnings("error")

KERNELS = [
    {"kernel": "rbf", "gamma": 0.2},
    {"kernel": "linear"},
    {"kernel": "poly", "gamma": 0.1, "degree": 3, "coef0": 1.0},
    {"kernel": "poly", "gamma": 0.1, "degree": 2},
]


def test_hard_margin_by_hand():
    X = [[3, 3], [4, 2], [5, 5], [1, 1], [0, 2], [0, 0]]
    model = SVC(kernel="linear", C=np.inf, tol=1e-9).fit(X, [1, 1, 1, -1, -1, -1])
    assert_allclose(model.coef_, [[0.5, 0.5]])
    assert_allclose(model.intercept_, [-2])
    assert_allclose(model.decision_function(X), [1, 1, 3, -1, -1, -2])
    assert_allclose(model.margin_, [2 * math.sqrt(2)])
    assert set(model.support_) <= {0, 1, 3, 4}


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("n", "k", "p"), [(37, 2, 1), (23, 3, 5), (7, 10, 19)])
def test_matches_the_reference(kernel, n, k, p):
    X, y = blobs(n, k, p)
    X = X + np.random.default_rng(0).random(X.shape) / 8
    weights = np.random.default_rng(1).uniform(0.5, 2, len(y))
    ours = SVC(tol=1e-9, **kernel).fit(X, y, weights)
    theirs = reference.SVC(tol=1e-9, **kernel).fit(X, y, weights)
    assert_allclose(ours.decision_function(X + 0.1), theirs.decision_function(X + 0.1), atol=1e-6)


@pytest.mark.parametrize(
    "kernel", [{}, {"gamma": "auto"}, *KERNELS[1:], {"kernel": "sigmoid", "gamma": 0.002}]
)
@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
def test_matches_scikit_learn(kernel, load):
    X, y = load(return_X_y=True)
    X = scale(X) + 0.5
    parameters = {"tol": 1e-8, "class_weight": "balanced", **kernel}
    ours, theirs = SVC(**parameters).fit(X, y), sklearn.svm.SVC(**parameters).fit(X, y)
    assert_array_equal(ours.support_, theirs.support_)
    assert_array_equal(ours.n_support_, theirs.n_support_)
    assert_array_equal(ours.support_vectors_, theirs.support_vectors_)
    assert_array_equal(ours.predict(X), theirs.predict(X))
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=2e-3)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-4)
    assert ours.n_iter_.shape == theirs.n_iter_.shape
    assert hasattr(ours, "coef_") == hasattr(theirs, "coef_")
    if hasattr(ours, "coef_"):
        assert_allclose(ours.coef_, theirs.coef_, atol=1e-4)
    for shape in ("ovo", "ovr"):
        ours.decision_function_shape = theirs.decision_function_shape = shape
        assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=5e-4)


def test_margin_is_two_over_the_norm_in_feature_space():
    X, y = blobs(k=2)
    model = SVC(gamma=0.3, C=5).fit(X, y)
    K, beta = (
        reference.kernel_matrix(model.support_vectors_, model.support_vectors_, gamma=0.3),
        model.dual_coef_[0],
    )
    assert_allclose(model.margin_, 2 / np.sqrt(beta @ K @ beta), rtol=1e-5)


@pytest.mark.parametrize("kernel", KERNELS[:3])
def test_standardize_equals_scaling_first(kernel):
    X, y = blobs()
    X = np.c_[X * [1e-6, 1, 1e7] + [3, 1e6, 0], np.full(len(y), 4.0)]
    inside = SVC(standardize=True, tol=1e-9, **kernel).fit(X, y)
    outside = SVC(tol=1e-9, **kernel).fit(scale(X), y)
    assert_allclose(inside.decision_function(X), outside.decision_function(scale(X)), atol=1e-6)
    assert_array_equal(inside.support_vectors_, X[inside.support_])


def test_linear_weights_are_in_the_units_of_x():
    X, y = blobs(k=2)
    X = X * [0.01, 1, 50] + 7
    model = SVC(kernel="linear", standardize=True).fit(X, y)
    assert_allclose(X @ model.coef_[0] + model.intercept_, model.decision_function(X), atol=1e-9)


@pytest.mark.parametrize("k", [2, 4])
def test_precomputed_and_callable_kernels(k):
    X, y = blobs(60, k)
    new = X[::3] + 0.3

    def kernel(A, B):
        return reference.kernel_matrix(A, B, gamma=0.3)

    expected = SVC(gamma=0.3, tol=1e-9).fit(X, y).decision_function(new)
    for gram in (kernel(X, X), np.asfortranarray(kernel(X, X))):
        precomputed = SVC(kernel="precomputed", tol=1e-9).fit(gram, y)
        assert_allclose(precomputed.decision_function(kernel(new, X)), expected, atol=1e-7)
    assert_allclose(SVC(kernel=kernel, tol=1e-9).fit(X, y).decision_function(new), expected, atol=1e-7)


@pytest.mark.parametrize("kernel", KERNELS[:3])
@pytest.mark.parametrize(("p", "per_row", "k"), [(40, 30, 2), (500, 90, 3), (3000, 12, 2), (3000, 12, 3)])
def test_sparse_rows(kernel, p, per_row, k):
    X, y = sparse_rows(300, p, per_row, k)
    model = SVC(decision_function_shape="ovo", **kernel).fit(sparse.csr_matrix(X), y)
    assert reference.model_gap(model, X, y, 1.0, **kernel) <= 1e-3
    assert_array_equal(model.support_vectors_.toarray(), X[model.support_])
    dense = SVC(decision_function_shape="ovo", **kernel).fit(X, y)
    assert_array_equal(model.dual_coef_, dense.dual_coef_)
    for rows in (X, sparse.csc_array(X)):
        assert_allclose(model.decision_function(rows), dense.decision_function(X), atol=1e-11)


def test_a_million_sparse_columns_stay_sparse():
    X, y = sparse_rows(400, 2000, 10)
    narrow = sparse.csr_matrix(X)
    wide = sparse.csr_matrix((narrow.data, narrow.indices * 512, narrow.indptr), shape=(400, 1 << 20))
    for kernel in KERNELS[:2]:
        expected = SVC(tol=1e-8, **kernel).fit(X, y).decision_function(X)
        assert_allclose(SVC(tol=1e-8, **kernel).fit(wide, y).decision_function(wide), expected, atol=1e-6)


@pytest.mark.parametrize("cache_size", [0.01, 1.5, 200])
def test_any_cache_size_reaches_the_optimum(cache_size):
    X, y = load_digits(return_X_y=True)
    model = SVC(gamma=1e-3, C=10, cache_size=cache_size).fit(X, y % 2)
    assert reference.model_gap(model, X, y % 2, 10.0, gamma=1e-3) <= 1e-3


@pytest.mark.parametrize("kernel", KERNELS[:3])
@pytest.mark.parametrize("n", [70, 601])
def test_wide_rows_that_are_mostly_support_vectors(kernel, n):
    X, y = blobs(n, 2, 130 if kernel["kernel"] != "linear" else 1300, 1.0)
    model = SVC(**kernel).fit(X / 8, y)
    assert len(model.support_) > n
    assert reference.model_gap(model, X / 8, y, 1.0, **kernel) <= 1e-3


@pytest.mark.parametrize("C", [1e-3, 1, 1e4, 1e7])
def test_linear_steps_do_not_grow_with_c(C):
    X, y = blobs(1500, 2, 6, 1.0)
    model = SVC(kernel="linear", C=C).fit(X, y)
    assert reference.model_gap(model, X, y, C, kernel="linear") <= 1e-3
    assert model.n_iter_[0] < 5 * len(y)


@pytest.mark.parametrize(("C", "gamma"), [(1e4, 0.3), (1e6, 0.01), (1e9, 1e-4)])
def test_large_c_on_overlapping_classes(C, gamma):
    X, y = blobs(400, 2, 3, 1.0)
    model = SVC(C=C, gamma=gamma).fit(X, y)
    assert reference.model_gap(model, X, y, C, gamma=gamma) <= 1e-3 + 1e-13 * C


@pytest.mark.parametrize(
    ("name", "C", "kernel"),
    [("spam", 10, "rbf"), ("mammography", 100, "rbf"), ("steel_plates", 1, "linear"), ("fgl", 100, "poly")],
)
def test_public_sets(data_set, name, C, kernel):
    X, y = data_set(name)
    model = SVC(C=C, kernel=kernel, standardize=True).fit(X, y)
    assert reference.model_gap(model, scale(X), y, C, kernel=kernel, gamma=model.gamma_) <= 1e-3


@pytest.mark.parametrize("classes", [2, 3, 12])
@pytest.mark.parametrize("zeros", [0, 0.9])
@pytest.mark.parametrize(
    "kernel", [{}, {"gamma": 0.5}, {"kernel": "poly", "coef0": 1}, {"kernel": "sigmoid"}, {"C": 1000}]
)
def test_a_batch_is_labelled_as_float64_would_even_on_the_boundary(classes, zeros, kernel):
    rng = np.random.default_rng(classes)
    y = rng.integers(classes, size=400)
    X = (rng.standard_normal((400, 60)) + rng.standard_normal((classes, 60))[y] / 3) * (
        rng.random((400, 60)) >= zeros
    )
    model = SVC(**kernel).fit(X, y)

    def exact(rows):
        scores = model.decision_function(rows)
        return (scores > 0).astype(int) if classes == 2 else scores.argmax(axis=1)

    # Bisection brings pairs of rows far closer to the boundary than float32 resolves.
    near, far = X[:200].copy(), X[200:].copy()
    side = exact(near)
    for step in range(45):
        middle = (near + far) / 2
        assert_array_equal(model.predict(middle), labels := exact(middle), f"step {step}")
        near[labels == side], far[labels != side] = middle[labels == side], middle[labels != side]
    wild = X * 10.0 ** rng.integers(-45, 45, size=(400, 1))
    assert_array_equal(model.predict(wild), exact(wild))


@pytest.mark.parametrize(("rows", "features"), [(450, 5), (1100, 30), (2500, 300), (130, 1500)])
@pytest.mark.parametrize("kernel", KERNELS[:3])
def test_the_gap_is_that_of_float64_with_many_free_vectors(rows, features, kernel):
    rng = np.random.default_rng(rows)
    y = rng.integers(2, size=rows)
    X = (rng.standard_normal((rows, features)) + y[:, None] * 2 / features**0.5) * (5 / features) ** 0.5
    model = SVC(C=3, **kernel).fit(X, y)
    gap = reference.model_gap(model, X, y, np.full(rows, 3.0), **kernel)
    assert gap <= model.tol
    assert model.kkt_gap_ == pytest.approx(gap, abs=1e-9)


def test_columns_that_no_row_has_do_not_change_a_linear_fit():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((300, 80)) * (rng.random((300, 80)) < 0.1)
    y = (X @ rng.standard_normal((80, 4))).argmax(axis=1)
    columns = np.sort(rng.choice(1_000_000, 80, replace=False))
    narrow = sparse.csr_matrix(X)
    wide = sparse.csr_matrix((narrow.data, columns[narrow.indices], narrow.indptr), shape=(300, 1_000_000))
    model, expected = (SVC(kernel="linear", tol=1e-8).fit(rows, y) for rows in (wide, X))
    assert_allclose(model.coef_[:, columns], expected.coef_, atol=1e-6)
    assert np.count_nonzero(model.coef_) == np.count_nonzero(model.coef_[:, columns])
    assert_allclose(model.decision_function(wide), expected.decision_function(X), atol=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_with_every_multiplier_on_its_bound_the_intercept_is_the_middle_of_its_range(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.standard_normal((17, 5)), np.arange(17) % 3 == 0
    model = SVC(C=2000, gamma=1e-7, tol=1e-7, class_weight="balanced").fit(X, y, rng.uniform(0.5, 40, 17))
    shortfall = np.where(y, 1, -1) - model.decision_function(X)
    assert len(model.support_) == 17
    assert shortfall[y].min() == pytest.approx(-shortfall[~y].max(), abs=1e-6)
