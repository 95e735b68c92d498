"""Seeded awkward problems, against the optimality conditions and against other ways to the same answer."""

import pickle
import warnings

import hanbetsu
import numpy as np
import pandas as pd
import pytest
import sklearn.svm
from hanbetsu import SVC, SVCCV
from numpy.testing import assert_allclose, assert_array_equal
from reference import svm as reference
from scipy.sparse import csr_array
from seeds import each_seed

pytestmark = pytest.mark.filterwarnings("error", "ignore:On held-out rows", "ignore:Solver terminated early")


def awkward_problem(seed, sizes=(2, 3, 7, 33, 129, 300, 700), widths=(1, 2, 3, 5, 9, 17, 70, 300)):
    """X, y, weights, the estimator's parameters, and the kernel's among them."""
    rng = np.random.default_rng(seed)
    n, p = int(rng.choice(sizes)), int(rng.choice(widths))
    k = min(n, int(rng.choice([2, 2, 2, 3, 5, 11])))
    y = np.r_[np.arange(k), rng.choice(k, n - k, p=rng.dirichlet(np.ones(k)))]
    X = rng.standard_normal((n, p)) + rng.choice([0, 0.5, 3]) * rng.standard_normal((k, p))[y]
    if rng.random() < 0.3:
        X = np.round(X)
    if rng.random() < 0.3:
        X *= rng.random((n, p)) < 0.1
    if rng.random() < 0.3:
        X[rng.integers(n, size=n // 3)] = X[rng.integers(n, size=n // 3)]
    if rng.random() < 0.3:
        X *= 10 ** rng.uniform(-2, 2, p)
    weights = np.ones(n)
    if rng.random() < 0.4:
        weights[k:] = rng.choice([0, 0.01, 1, 2.5, 40], n - k)
    kind = str(rng.choice(["rbf", "rbf", "rbf", "linear", "linear", "poly", "sigmoid"]))
    if kind == "rbf" and rng.random() < 0.3:
        X[rng.integers(n)] *= 1000
    typical = np.median((X**2).sum(axis=1)) or 1
    kernel = {"kernel": kind, "gamma": 10 ** rng.uniform(-2, 2 if kind == "rbf" else 0) / typical}
    kernel |= {"degree": int(rng.integers(1, 4)), "coef0": float(rng.choice([0, 1]))}
    if kind == "rbf" and rng.random() < 0.3:
        X += 10 ** rng.uniform(0, 9, p)
    parameters = {"C": 10 ** rng.uniform(-3, 3), "tol": float(rng.choice([1e-3, 1e-3, 1e-5]))}
    return X, y, weights, parameters | {"cache_size": float(rng.choice([200, 200, 0.4]))} | kernel, kernel


def all_betas(model, y):
    """Pairs x support vectors."""
    pairs = list(reference.pair_betas(model, y))
    betas = np.zeros((len(pairs), len(y)))
    for beta, (rows, _, values) in zip(betas, pairs, strict=True):
        beta[rows] = values
    return betas[:, model.support_]


def check_solution(model, held, Z, y, bounds, **kernel):
    """`held` is what the model was given, and Z the rows as its kernel should see them."""
    betas, K = all_betas(model, y), reference.kernel_matrix(Z[model.support_], Z, **kernel)
    rounding = 1e-8 + 1e-13 * (np.abs(betas) @ np.abs(K)).max()
    # Past the floor that rounding sets, a linear model's weights are solved for directly. Its margins
    # are then still right, and its multipliers only approximate them.
    direct = model.kernel == "linear" and rounding > 10 * model.tol
    slack = (model.kkt_gap_ if model.fit_status_ else model.tol) + (model.tol if direct else rounding)
    assert bounds[model.support_].all()
    values = model.set_params(decision_function_shape="ovo").decision_function(held).reshape(len(y), -1)
    for value, (rows, signs, beta) in zip(values.T, reference.pair_betas(model, y), strict=True):
        margins = signs * value[rows]
        assert (margins[beta != 0] <= 1 + slack).all()
        assert (margins[abs(beta) < bounds[rows] * (1 - 1e-9)] >= 1 - slack).all()
    if direct:
        return
    gap = reference.model_gap(model, Z, y, bounds, **kernel)
    assert gap <= slack
    assert model.kkt_gap_ == pytest.approx(gap, abs=rounding)
    # The intercept of a linear model is in the units of X, not of Z.
    intercepts = (values - (betas @ K).T)[0] if model.standardize else model.intercept_
    assert_allclose(values, (betas @ K).T + intercepts, rtol=0, atol=rounding)


@each_seed(100)
def test_fits_meet_the_kkt_conditions(seed):
    X, y, weights, parameters, kernel = awkward_problem(seed)
    held = [X, csr_array(X), np.asfortranarray(X, np.float32)][seed % 3]
    X = held.astype(float) if seed % 3 == 2 else X
    check_solution(SVC(**parameters).fit(held, y, weights), held, X, y, parameters["C"] * weights, **kernel)


@each_seed(40)
def test_long_rows_meet_them_whether_or_not_they_are_read_in_place(seed):
    X, y, weights, parameters, kernel = awkward_problem(seed, (2, 7, 33, 70, 129), (513, 4099, 5000))
    model = SVC(**parameters).fit(X, y, weights)
    assert SVC(**parameters).fit(np.asfortranarray(X), y, weights).to_bytes() == model.to_bytes()
    check_solution(model, X, X, y, parameters["C"] * weights, **kernel)


@each_seed(40)
def test_any_c_and_class_weights_meet_them_or_report_the_gap(seed):
    X, y, weights, parameters, kernel = awkward_problem(seed, (2, 3, 7, 33, 129))
    rng = np.random.default_rng(seed)
    C, factors = 10 ** rng.uniform(-12, 12), 10 ** rng.uniform(-3, 3, y.max() + 1)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The solver stopped .* rounding")
        model = SVC(**parameters | {"C": C, "class_weight": dict(enumerate(factors))}).fit(X, y, weights)
    check_solution(model, X, X, y, C * weights * factors[y], **kernel)


@each_seed(40)
def test_standardised_fits_meet_them(seed):
    X, y, weights, parameters, kernel = awkward_problem(seed, (2, 3, 7, 33, 129, 300))
    Z = X - X[0]
    Z -= np.average(Z, axis=0, weights=weights)
    spreads = np.sqrt(np.average(Z**2, axis=0, weights=weights))
    Z /= np.where(spreads > 0, spreads, 1)
    held = [X, csr_array(X)][seed % 2]
    model = SVC(**parameters | {"standardize": True, "gamma": "scale"}).fit(held, y, weights)
    assert model.gamma_ == pytest.approx(1 / max(1, np.count_nonzero(spreads)))
    check_solution(model, held, Z, y, parameters["C"] * weights, **kernel | {"gamma": model.gamma_})


@each_seed(30)
def test_precomputed_kernels_meet_them(seed):
    X, y, weights, parameters, kernel = awkward_problem(seed, (2, 3, 7, 33, 129, 300))
    gram = reference.kernel_matrix(X, X, **kernel)
    if (
        seed % 4 == 0
    ):  # Minus the distance has a diagonal of zeros, and is a kernel only where the betas sum to 0.
        gram = -np.linalg.norm(X[:, None] - X, axis=2)
    held = [gram, gram.astype(np.float32), np.asfortranarray(gram)][seed % 3]
    gram = held.astype(float)
    if seed % 5 == 0:  # A frame that was put together from columns keeps them apart.
        held = pd.DataFrame(dict(enumerate(held)), copy=False)
    model = SVC(**parameters | {"kernel": "precomputed"}).fit(held, y, weights)
    check_solution(model, held, np.arange(len(y)), y, parameters["C"] * weights, kernel=gram)


@each_seed(20)
def test_scikit_learn_finds_no_better_multipliers(seed):
    X, y, weights, parameters, kernel = awkward_problem(seed, (3, 7, 33, 129))
    X, y = X[weights > 0], y[weights > 0]
    X = X - X[0] if kernel["kernel"] == "rbf" else X  # scikit-learn overflows on offsets.
    parameters |= {"kernel": kernel["kernel"].replace("sigmoid", "rbf"), "tol": 1e-6}
    K = reference.kernel_matrix(X, X, **kernel | {"kernel": parameters["kernel"]})
    ours = SVC(**parameters).fit(X, y, weights[weights > 0])
    theirs = sklearn.svm.SVC(**parameters, max_iter=20_000).fit(X, y, weights[weights > 0])
    for (rows, signs, mine), (_, _, other) in zip(
        *(reference.pair_betas(m, y) for m in (ours, theirs)), strict=True
    ):
        gains = [beta @ (signs - K[np.ix_(rows, rows)] @ beta / 2) for beta in (mine, other)]
        assert gains[0] >= gains[1] * (1 - 1e-5)


@each_seed(25)
def test_predictions_follow_the_scores_at_any_distance_from_a_boundary(seed):
    X, y, weights, parameters, _ = awkward_problem(seed, (129, 300))
    model = SVC(**parameters).fit(X, y, weights)
    near, far = X[:48].copy(), X[48:96].copy()
    own = model.predict(near)
    for _ in range(30):  # Each halving brings the rows nearer to where the class changes.
        middle = (near + far) / 2
        scores, predicted = model.decision_function(middle), model.predict(middle)
        assert_array_equal(predicted, scores > 0 if scores.ndim == 1 else scores.argmax(axis=1))
        near[predicted == own], far[predicted != own] = middle[predicted == own], middle[predicted != own]


@each_seed(25)
def test_probabilities_are_proper_and_follow_the_scores(seed):
    X, y, weights, parameters, _ = awkward_problem(seed, (3, 7, 33, 129))
    model = SVC(probability=True, **parameters).fit(X, y, weights)
    plain = SVC(**parameters).fit(X, y, weights)
    scores, probabilities = model.decision_function(X), model.predict_proba(X)
    assert_array_equal(scores, plain.decision_function(X))
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_allclose(probabilities[np.arange(len(y)), model.predict(X)], probabilities.max(axis=1))
    assert_array_equal(hanbetsu.load(model.to_bytes()).predict_proba(X), probabilities)
    if scores.ndim == 1:
        assert np.diff(probabilities[np.argsort(scores), 1]).min() >= -1e-15


@each_seed(20)
def test_a_search_scores_as_separate_fits_do(seed):
    X, y, weights, parameters, kernel = awkward_problem(seed, (33, 129))
    kernel["kernel"] = kernel["kernel"].replace("sigmoid", "rbf")  # Its optimum depends on the start.
    y, weights = y % 2, weights + (np.arange(len(y)) < 8)
    y[:8] = [0, 1, 1, 0, 0, 1, 1, 0]
    rows, gamma = np.arange(len(y)), kernel.pop("gamma")
    splits = [(rows[rows % 2 != fold], rows[rows % 2 == fold]) for fold in (0, 1)]
    shared = kernel | {
        "standardize": seed % 2 == 1,
        "class_weight": [None, "balanced"][seed % 3 == 0],
        "tol": 1e-6,
    }
    Cs = parameters["C"] * np.array([1, 0.01, 0.1])
    search = SVCCV(Cs=Cs, gammas=[gamma], cv=splits, **shared).fit(X, y, weights)
    for scores, C in zip(search.cv_scores_[:, 0], Cs, strict=True):
        for score, (train, test) in zip(scores, splits, strict=True):
            model = SVC(C=C, gamma=gamma, **shared).fit(X[train], y[train], weights[train])
            margins = (2 * y[test] - 1) * model.decision_function(X[test])
            least, most = (np.average(margins > cut, weights=weights[test]) for cut in (1e-2, -1e-2))
            assert least - 1e-12 <= score <= most + 1e-12


@each_seed(25)
def test_weight_k_equals_k_copies_in_any_order(seed):
    X, y, _, parameters, kernel = awkward_problem(seed)
    rng = np.random.default_rng(seed)
    counts = rng.integers(0, 4, len(y))
    counts[:11] += 1
    copies = rng.permutation(np.repeat(np.arange(len(y)), counts))
    if seed % 2 and kernel["kernel"] != "poly":
        parameters |= {"gamma": "scale", "class_weight": "balanced", "standardize": True}
    parameters["decision_function_shape"] = "ovo"  # Rounding decides a vote whose value is 0.
    weighted, repeated = SVC(**parameters).fit(X, y, counts), SVC(**parameters).fit(X[copies], y[copies])
    assert_array_equal(weighted.n_iter_, repeated.n_iter_)
    assert_allclose(weighted.decision_function(X), repeated.decision_function(X), atol=1e-7)


@each_seed(25)
def test_a_row_scores_the_same_bits_alone_and_after_loading(seed):
    X, y, weights, parameters, _ = awkward_problem(seed)
    model = SVC(**parameters).fit(X, y, weights)
    scores = model.decision_function(X)
    assert_array_equal(np.concatenate([model.decision_function(row[None]) for row in X[:30]]), scores[:30])
    for twin in (hanbetsu.load(model.to_bytes()), pickle.loads(pickle.dumps(model))):
        assert_array_equal(twin.decision_function(X), scores)
        assert_array_equal(twin.dual_coef_, model.dual_coef_)
        assert twin.kkt_gap_ == model.kkt_gap_
