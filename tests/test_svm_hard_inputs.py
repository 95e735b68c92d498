"""Inputs on which other SVM libraries hang, crash or are silently wrong."""

import warnings

import numpy as np
import pytest
from hanbetsu import SVC
from numpy.testing import assert_allclose, assert_array_equal
from problems import blobs
from scipy import sparse
from scipy.optimize import minimize
from sklearn.datasets import load_breast_cancer
from sklearn.exceptions import ConvergenceWarning

pytestmark = pytest.mark.filterwarnings("error")


def primal_optimum(X, y):
    """The linear machine at C = 1 by a general solver: its training scores and its objective."""
    Z, signs, (n, p) = (X - X.mean(axis=0)) / X.std(axis=0), 2.0 * y - 1, X.shape
    margins = np.c_[signs[:, None] * Z, signs, np.eye(n)]
    curvature, cost = np.r_[1 / X.var(axis=0), np.zeros(n + 1)], np.r_[np.zeros(p + 1), np.ones(n)]
    found = minimize(
        lambda v: curvature @ v**2 / 2 + cost @ v,
        cost,
        jac=lambda v: curvature * v + cost,
        method="SLSQP",
        bounds=[(None, None)] * (p + 1) + [(0, None)] * n,
        constraints={"type": "ineq", "fun": lambda v: margins @ v - 1, "jac": lambda v: margins},
        options={"ftol": 1e-10, "maxiter": 500},
    )
    assert found.success
    return Z @ found.x[:p] + found.x[p], found.fun


@pytest.mark.parametrize(
    ("X", "y", "parameters", "expected"),
    [
        ([30001, 30003], [0, 1], {"kernel": "linear"}, [-1, 1]),
        ([0, 1, 2], [0, 1, 0], {"kernel": "linear", "C": 1e10}, [-1, -1, -1]),
        ([0.1, 0.1, 1.3, -1.1], [0, 1, 1, 0], {"gamma": 0.7, "C": 1e10}, [0, 0, 1, -1]),
        ([5, 5, 5], [0, 1, 1], {}, [1, 1, 1]),
        ([5, 5, 5], [0, 1, 1], {"kernel": "linear"}, [1, 1, 1]),
    ],
)
def test_a_few_points(X, y, parameters, expected):
    X = np.reshape(X, (-1, 1))
    assert_allclose(SVC(**parameters).fit(X, y).decision_function(X), expected, atol=1e-2)


@pytest.mark.parametrize("offset", [0, 1e5])
def test_linear_scores_with_an_offset_and_reversed_rows(offset):
    X, y = blobs(k=2)
    X[:, 0] += offset
    model = SVC(kernel="linear").fit(X[::-1], y[::-1])
    assert_allclose(model.decision_function(X), primal_optimum(X, y)[0], atol=2e-2)


@pytest.mark.parametrize("units", [1e4, 1e9, [1, 1e4, 1e12]])
def test_linear_objective_on_unscaled_data(units):
    X, y = blobs(k=2, sep=1.0)
    X = X * units
    model = SVC(kernel="linear").fit(X, y)
    objective = (model.coef_**2).sum() / 2 + np.maximum(0, 1 - (2 * y - 1) * model.decision_function(X)).sum()
    assert objective == pytest.approx(primal_optimum(X, y)[1], rel=1e-3)


def test_free_vectors_lie_on_the_margin_at_large_c_and_small_gamma():
    X, y = blobs(100, 2, 3, 1.0)
    model = SVC(C=1e5, gamma=1e-3).fit(X, y)
    free = model.support_[np.abs(model.dual_coef_[0]) < 1e5 * (1 - 1e-9)]
    assert_allclose((2 * y[free] - 1) * model.decision_function(X[free]), 1, atol=1e-3)


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
def test_rows_and_classes_of_zero_weight_are_absent(container):
    X, y = blobs()
    X[31] = 1e4
    keep = (y != 0) & (np.arange(len(y)) != 31)
    model, expected = SVC().fit(container(X), y, keep * 1.0), SVC().fit(X[keep], y[keep])
    assert_array_equal(model.classes_, [1, 2])
    assert_array_equal(model.support_, np.flatnonzero(keep)[expected.support_])
    assert_array_equal(model.decision_function(X), expected.decision_function(X))


def test_a_constant_column_changes_nothing():
    X, y = blobs(k=2)
    padded = np.c_[X, np.full(len(y), 7.0)]
    expected = SVC(gamma=0.5).fit(X, y).decision_function(X)
    assert_allclose(SVC(gamma=0.5).fit(padded, y).decision_function(padded), expected, atol=1e-2)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_with_every_multiplier_bounded_the_intercept_is_central(kernel):
    for seed in range(100):
        rng = np.random.default_rng(seed)
        y = np.repeat([0, 1], [rng.integers(30, 100), rng.integers(4, 20)])
        X = rng.normal(size=(len(y), 2)) + y[:, None]
        scores = SVC(C=1e-3, kernel=kernel, class_weight="balanced").fit(X, y).decision_function(X)
        assert scores[y == 1].max() == pytest.approx(-scores[y == 0].min(), abs=1e-6)


def test_a_kernel_function_never_sees_infinity():
    model = SVC(kernel=lambda A, B: np.exp(-((A[:, None] - B) ** 2).sum(axis=2))).fit(*blobs())
    with pytest.raises(ValueError, match="row 0, column 1"):
        model.predict([[0, np.inf, 0]])


def test_class_weights_by_date():
    X, y = blobs(k=2, sep=1.0)
    dates = np.array(["2020-01-01", "2021-01-01"], "datetime64[ns]")
    expected = SVC(class_weight={1: 5}).fit(X, y).dual_coef_
    assert_array_equal(SVC(class_weight={dates[1]: 5}).fit(X, dates[y]).dual_coef_, expected)


def test_a_row_far_beyond_the_weighted_spread():
    X = [[0, 0], [1, 2], [1e30, 1]]
    model = SVC(kernel="poly", degree=2, gamma=1e-60).fit(X, [0, 1, 0], [1e-30, 1e-20, 1])
    assert_allclose(model.decision_function(X), -1)  # Its class has nearly all the weight.


def test_twenty_classes():
    X, y = blobs(5, 20, 20, 20.0)
    assert_array_equal(SVC().fit(X, y).predict(X), y)


def test_repeated_sparse_entries_add_up():
    X, y = blobs(k=2)
    halves = sparse.csr_matrix((np.c_[X, X].ravel() / 2, np.tile([0, 1, 2], 120), np.arange(61) * 6), X.shape)
    assert_array_equal(SVC().fit(halves, y).dual_coef_, SVC().fit(X, y).dual_coef_)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_hard_margin_separates_unscaled_data(kernel):
    X, y = load_breast_cancer(return_X_y=True)
    model = SVC(kernel=kernel, C=np.inf, gamma=1e-4).fit(X, y)
    assert ((2 * y - 1) * model.decision_function(X)).min() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("data", "parameters"),
    [
        (([[0.1], [0.1], [1.3], [-1.1]], [0, 1, 1, 0]), {"gamma": 0.7}),
        (blobs(200, 2, 3, 1.0), {"kernel": "linear"}),
        (blobs(5000, 2, 10, 1.0), {"kernel": "linear"}),
        (blobs(300, 2, 3, 1.0), {"kernel": "poly"}),
        (blobs(300, 2, 1, 1.0), {}),
    ],
)
def test_hard_margin_refuses_overlapping_classes(data, parameters):
    with pytest.raises(ValueError, match="classes 0 and 1 cannot be separated"):
        SVC(C=np.inf, **parameters).fit(*data)


@pytest.mark.parametrize(
    "parameters", [{"tol": 1e-300}, {"C": 1e30, "gamma": 1e-6}, {"kernel": "linear", "tol": 1e-30}]
)
def test_an_unreachable_tolerance_warns_with_the_gap(parameters):
    with pytest.warns(ConvergenceWarning, match="KKT gap of .*rounding"):
        model = SVC(**parameters).fit(*blobs(100, 2, 3, 1.0))
    assert model.kkt_gap_ > model.tol


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly", "sigmoid"])
@pytest.mark.parametrize("C", [1e-100, 1e13, 1e15, 1e100])
def test_any_c_ends_promptly_with_a_finite_model(kernel, C):
    for seed in range(8):
        X, y = blobs(40, 2, 3, 1.0, seed)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            model = SVC(kernel=kernel, C=C).fit(X, y)
        assert len(caught) == (model.kkt_gap_ > model.tol)
        assert np.isfinite(model.decision_function(X)).all()
        assert model.n_iter_[0] < 1e6


@pytest.mark.parametrize("kernel", ["precomputed", "linear", "poly"])
@pytest.mark.parametrize("length", [1e7, 5e8, 1e12])
@pytest.mark.parametrize("zeros", range(1, 6))
def test_a_tiny_multiplier_on_a_huge_row_is_kept(kernel, length, zeros):
    X = np.r_[[[length, 0], [0, 0.125]], np.zeros((zeros + 1, 2))]
    y = np.arange(len(X)) < 2
    held = X @ X.T if kernel == "precomputed" else X
    model = SVC(kernel=kernel, C=50, degree=1, gamma=1).fit(held, y)
    assert model.decision_function(held)[0] == pytest.approx(1, abs=1e-3)


def test_max_iter_warns():
    with pytest.warns(ConvergenceWarning, match="Raise max_iter"):
        model = SVC(max_iter=5).fit(*blobs())
    assert_array_equal(model.n_iter_, [5, 5, 5])


@pytest.mark.parametrize(
    ("parameters", "advised"),
    [({}, True), ({"standardize": True}, False), ({"kernel": "precomputed"}, False)],
)
def test_standardising_is_advised_only_where_it_would_change_the_fit(parameters, advised):
    X, y = blobs()
    with pytest.warns(ConvergenceWarning) as caught:
        SVC(max_iter=5, **parameters).fit(X @ X.T, y)
    assert ("standardize" in str(caught[0].message)) == advised


def test_a_default_gamma_swamped_by_an_offset_warns():
    X, y = blobs()
    with pytest.warns(UserWarning, match="standardize=True"):
        SVC().fit(X + np.array([1e6, 0, 0]), y)


def test_verbose_shows_the_gap_closing(capsys):
    SVC(verbose=True).fit(*blobs(500, 2))
    gaps = [float(line.split("gap ")[1].split()[0]) for line in capsys.readouterr().out.splitlines()]
    assert gaps[0] == 2
    assert gaps[-1] <= 1e-3


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        *(({"C": value}, "C ") for value in (0, -1, np.nan, "1")),
        *(({"gamma": value}, "gamma") for value in (0, np.inf, "large")),
        ({"kernel": "cubic"}, "kernel"),
        ({"kernel": "precomputed"}, "square"),
        ({"kernel": lambda A, B: A @ (B + 1).T}, "not symmetric"),
        ({"kernel": lambda A, B: A}, "each pair of rows"),
        ({"kernel": "poly", "degree": 100, "gamma": 1e4}, "overflow"),
        ({"degree": 2.5}, "degree"),
        ({"tol": 0}, "tol"),
        ({"cache_size": 0}, "cache_size"),
        ({"max_iter": -2}, "max_iter"),
        ({"standardize": "yes"}, "standardize"),
        ({"class_weight": {7: 2}}, "names 7"),
        ({"class_weight": {1: -2}}, "class_weight is -2 for class 1"),
    ],
)
def test_bad_parameters_are_refused_and_leave_the_fit(parameters, cause):
    X, y = blobs()
    model = SVC().fit(X, y)
    before = model.predict(X)
    with pytest.raises(ValueError, match=cause):
        model.set_params(**parameters).fit(X, y)
    assert_array_equal(model.predict(X), before)


def test_an_objective_beyond_float64_is_refused():
    X, y = blobs()
    with pytest.raises(ValueError, match="overflows"):
        SVC(kernel="linear", C=1e100).fit(X * 1e130, y)


def test_bad_data_is_refused():
    X, y = blobs()
    for rows, labels, weights, cause in [
        (np.where(np.arange(270).reshape(90, 3) == 14, np.nan, X), y, None, "NaN at row 4, column 2"),
        (X, y, np.r_[-1, np.ones(89)], "sample_weight"),
        (X, y * 0, None, "one class"),
        (X, X[:, 0], None, "continuous"),
        (X * 1e200, y, None, "units"),
        (np.zeros((46500, 1)), np.arange(46500), None, "46500 classes"),
    ]:
        with pytest.raises(ValueError, match=cause):
            SVC().fit(rows, labels, weights)


@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("cells", [[(3, 200)], [(200, 3)], [(3, 200), (200, 3)], [(200, 200)], [(260, 7)]])
def test_a_cell_of_a_kernel_matrix_that_is_not_finite_is_named(cells, value, dtype):
    X = np.random.default_rng(0).standard_normal((261, 3))
    gram = (X @ X.T).astype(dtype)
    for cell in cells:
        gram[cell] = value
    with pytest.raises(ValueError, match="X contains .* at row {}, column {} ".format(*cells[0])):
        SVC(kernel="precomputed").fit(gram, X[:, 0] > 0)


@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize(("row", "column"), [(0, 1), (5, 127), (127, 128), (3, 260), (259, 260)])
def test_one_asymmetric_cell_of_a_kernel_matrix_is_named(row, column, order, dtype):
    X = np.random.default_rng(0).standard_normal((261, 3))
    gram, y = np.array(X @ X.T + 1, dtype, order=order), X[:, 0] > 0
    gram[column, row] += 1e-6
    assert SVC(kernel="precomputed").fit(gram, y).score(gram, y) > 0.95
    gram[column, row] += 0.01
    with pytest.raises(ValueError, match=f"not symmetric.* at row {row}, column {column} "):
        SVC(kernel="precomputed").fit(gram, y)
