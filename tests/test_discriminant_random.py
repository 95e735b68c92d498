"""Seeded awkward problems, against the NumPy reference and against other ways to the same answer."""

import itertools

import hanbetsu
import numpy as np
import scipy.special
import scipy.stats
from discriminants import LDA, QDA, reference_for, refit, singular_is_expected
from numpy.testing import assert_allclose, assert_array_equal
from problems import overlapping
from scipy.sparse import csr_array
from seeds import each_seed
from sklearn import discriminant_analysis

pytestmark = singular_is_expected


def random_model(rng, classes):
    parameters = {
        "ddof": int(rng.integers(2)),
        "shrinkage": [None, None, None, None, "auto", rng.uniform(0.01, 1), 1][rng.integers(7)],
        "priors": rng.dirichlet(np.full(classes, 5)) if rng.random() < 0.3 else None,
    }
    if rng.random() < 0.5:
        return LDA(**parameters)
    return QDA(
        pooling=rng.choice([0, 0, rng.random(), 1]), reg_param=rng.choice([0, 0, 0, 0.1]), **parameters
    )


def random_values(rng, y, features):
    """Multiples of 1/1024, so that offsets and powers of two change them exactly."""
    classes, rows = y.max() + 1, len(y)
    X = (rng.normal(size=(rows, features)) + 0.7 * rng.normal(size=(rows, 1))) * rng.uniform(1, 2, classes)[
        y, None
    ]
    X = np.round((X + rng.normal(size=(classes, features))[y] / np.sqrt(features)) * 1024) / 1024
    if rng.random() < 0.2:
        X = np.round(X / rng.choice([1, 4]))
    if rng.random() < 0.1:
        X *= rng.random(X.shape) < 0.1
    if rng.random() < 0.15:
        X[rng.integers(rows), rng.integers(features)] = rng.choice([30, 1000])
    if rng.random() < 0.2:
        X[rng.integers(rows, size=rows // 3)] = X[rng.integers(rows, size=rows // 3)]
    if rng.random() < 0.1:
        X[y == 0, 0] = 1
    extras = {0.3: np.full(rows, 0.375), 0.25: X[:, 0] - 2 * X[:, -1], 0.05: y, 0.04: X[:, 0] + y}
    extras |= {0.1: np.eye(3)[rng.integers(3, size=rows)], 0.06: np.arange(rows) == 1}
    return np.column_stack([X, *(columns for chance, columns in extras.items() if rng.random() < chance)])


def random_problem(seed, *, most_rows=1500, classes=None, least_class=1):
    """Odd shapes, tiny classes, scales and offsets, with outliers, ties, redundant columns and weights."""
    rng = np.random.default_rng(seed)
    classes = classes or int(rng.choice([2, 2, 3, 5, 13]))
    features = rng.choice(
        [rng.integers(1, 6), rng.integers(1, 50), rng.integers(129, 170)], p=[0.5, 0.4, 0.1]
    )
    certain = np.tile(np.arange(classes), max(least_class, rng.choice([1, 2, 4, 4])))
    more = int(most_rows ** rng.uniform(0.2, 1))
    y = np.r_[certain, rng.choice(classes, more, p=rng.dirichlet(np.full(classes, rng.choice([0.5, 20]))))]
    weights = [None, rng.uniform(1.1, 3, len(y)), rng.integers(1, 4, len(y))][rng.integers(3)]
    if weights is not None:
        weights[-1] = 0
    order = rng.permutation(len(y))
    y, weights = y[order], None if weights is None else weights[order]
    model, X = random_model(rng, classes), random_values(rng, y, features)
    if rng.random() < 0.7:
        X = X + rng.choice([0, 0, 1e3, 1.7e9], X.shape[1])
    if getattr(model, "reg_param", 0) == 0:
        X = X * 2.0 ** rng.integers(-40, 40, X.shape[1])
    return model, np.asarray(X, order=rng.choice(["C", "F"])), y, weights


def tolerance_of(model):
    """Barely more rows than features leave a covariance ill conditioned, whoever computes with it."""
    kept = np.delete(np.arange(model.n_features_in_), model.dropped_features_)
    covariances = model.covariance_.reshape(-1, *model.covariance_.shape[-2:])[:, kept[:, None], kept]
    spreads = np.sqrt(covariances.diagonal(axis1=1, axis2=2))
    condition = np.linalg.cond(covariances / spreads[:, None] / spreads[..., None]).max() if len(kept) else 1
    return 1e-11 + 1e-14 * condition


def assert_same_logs(found, expected, distances, tolerance):
    """Log-odds are differences of squared distances, and only as exact as those."""
    sizes = 1 + np.where(np.isfinite(distances), distances, 0).max(axis=1)
    assert_allclose(found.T / sizes, expected.T / sizes, tolerance, tolerance)


@each_seed(150)
def test_fits_match_the_reference(seed):
    model, X, y, weights = random_problem(seed)
    held = [X, csr_array(X), X.astype(np.float32)][seed % 3]
    X = held.astype(float) if seed % 3 == 2 else X
    model.fit(held, y, weights)
    want, rows, tolerance = reference_for(model, X, y, weights), X[:53], tolerance_of(model)
    assert_array_equal(np.delete(np.arange(X.shape[1]), model.dropped_features_), want.kept)
    assert_allclose(model.shrinkage_, np.squeeze(want.shrinkage), atol=1e-9)
    distances, joint = want.mahalanobis(rows), want.log_joint(rows)
    assert_same_logs(model.mahalanobis(held[:53]), distances, distances, tolerance)
    logs = joint - scipy.special.logsumexp(joint, axis=1, keepdims=True)
    assert_same_logs(model.predict_log_proba(held[:53]), logs, distances, tolerance)


@each_seed(50)
def test_pieces_copies_and_files_give_one_fit(seed):
    model, X, y, weights = random_problem(seed, most_rows=300)
    rng, counts = np.random.default_rng(seed), np.ones(len(y), int) if weights is None else weights
    model.fit(X, y, weights)
    streamed = type(model)(**model.get_params())
    order = np.lexsort((rng.random(len(y)), y * (seed % 2), counts == 0))
    for rows in np.split(order, np.unique(rng.integers(1, len(y), 3))):
        streamed.partial_fit(X[rows], y[rows], np.unique(y), counts[rows])
        streamed = hanbetsu.load(streamed.to_bytes())
    halves = type(model)(**model.get_params() | {"ddof": 0}).fit(X, y, counts / 2)
    twins = [streamed, halves.set_params(ddof=model.ddof).merge(halves)][: 1 + (len(y) > X.shape[1])]
    if counts.dtype == int:
        twins.append(type(model)(**model.get_params()).fit(X.repeat(counts, axis=0), y.repeat(counts)))
    for twin in twins:
        assert_array_equal(twin.dropped_features_, model.dropped_features_)
        found, expected = twin.predict_log_proba(X), model.predict_log_proba(X)
        assert_same_logs(found, expected, model.mahalanobis(X), tolerance_of(model))


@each_seed(30)
def test_held_out_scores_equal_refits(seed):
    model, X, y, weights = random_problem(seed, most_rows=60)
    rows = np.arange(len(y))
    folds = rows if seed % 3 else rows % 3
    splits = [(rows[folds != fold], rows[folds == fold]) for fold in np.unique(folds)]
    result = hanbetsu.out_of_fold(model, X, y, cv=splits, sample_weight=weights)
    for train, test in splits[:25]:
        fitted = refit(model, X, y, weights, train)
        tolerance = 100 * tolerance_of(fitted)
        distances = fitted.mahalanobis(X[test])
        assert_same_logs(result.scores[test], fitted.decision_function(X[test]), distances, tolerance)
        assert_same_logs(result.probabilities[test], fitted.predict_proba(X[test]), distances, tolerance)


@each_seed(30)
def test_leave_pair_out_lies_between_the_refits_clear_wins_and_losses(seed):
    model, X, y, weights = random_problem(seed, most_rows=16, classes=2, least_class=2)
    counts = np.ones(len(y)) if weights is None else weights
    pairs = np.array([*itertools.product(*(np.flatnonzero((y == k) & (counts > 0)) for k in (0, 1)))])
    leads = []
    for pair in pairs:
        fitted = refit(model, X, y, weights, np.delete(np.arange(len(y)), pair))
        low, high = fitted.decision_function(X[pair])
        leads.append(0 if low == high else (high - low) / (1 + fitted.mahalanobis(X[pair]).max()))
    leads = np.array(leads)
    least, most = (np.average(leads > cut, weights=counts[pairs].prod(axis=1)) for cut in (1e-8, -1e-8))
    assert least - 1e-12 <= hanbetsu.leave_pair_out_auc(model, X, y, sample_weight=weights) <= most + 1e-12


@each_seed(50)
def test_explanations_and_rules_follow_from_the_posterior(seed):
    model, X, y, weights = random_problem(seed, most_rows=300)
    model.fit(X, y, weights)
    rng, rows, classes = np.random.default_rng(seed), np.arange(len(y)), len(model.classes_)
    logs, distances, tolerance = model.predict_log_proba(X), model.mahalanobis(X), tolerance_of(model)
    why = model.explain(X)
    assert_same_logs(why.log_odds, logs[rows, why.favoured] - logs[rows, why.rival], distances, tolerance)
    assert_allclose(
        sum(value for _, value in why.terms(0)), why.log_odds[0], atol=1e-9 * distances.max() + 1e-9
    )
    if freedom := X.shape[1] - len(model.dropped_features_):
        assert_allclose(model.typicality(X), scipy.stats.chi2.sf(distances, freedom), 1e-9, 1e-300)

    priors, costs = rng.dirichlet(np.ones(classes)), rng.random((classes, classes))
    ruled = hanbetsu.load(model.with_rule(priors=priors, costs=costs).to_bytes())
    moved = scipy.special.log_softmax(logs + np.log(priors / model.priors_), axis=1)
    assert_same_logs(ruled.predict_log_proba(X), moved, distances, tolerance)
    risks = ruled.predict_proba(X) @ costs
    assert_allclose(risks[rows, ruled.predict(X)], risks.min(axis=1), atol=1e-14)


@each_seed(50)
def test_summaries_and_axes_match_their_definitions(seed):
    model, X, y, weights = random_problem(seed, most_rows=300)
    summary = model.fit(X, y, weights).summary()
    assert str(summary)
    plain = LDA().fit(X, y, weights)
    want, tolerance = reference_for(plain, X, y, weights), 100 * tolerance_of(plain)
    if len(want.kept) == 0:
        return
    eigenvalues, _ = want.canonical()
    assert_allclose(summary.canonical.eigenvalue, eigenvalues, atol=tolerance * (1 + eigenvalues[0]))
    axes = plain.scalings_[want.kept]
    assert_allclose(axes.T @ want.covariances[0] @ axes, np.eye(len(eigenvalues)), atol=1e-6 + tolerance)
    if plain.shrinkage_ == 0:
        total = len(y) if weights is None else weights.sum()
        between = plain.priors_ @ (want.means - plain.priors_ @ want.means) ** 2
        degrees = (y.max(), total - y.max() - 1)
        f = between / np.diag(want.covariances[0]) * degrees[1] / degrees[0]
        assert_allclose(summary.univariate_f[want.kept], f, 1e-9, 1e-9)
        assert_allclose(summary.univariate_p_value[want.kept], scipy.stats.f.sf(f, *degrees), 1e-6, 1e-300)
        assert_allclose(summary.wilks_lambda, 1 / np.prod(1 + eigenvalues), tolerance * (1 + eigenvalues[0]))


@each_seed(20)
def test_regular_problems_match_scikit_learn_and_boxs_formula(seed):
    rng = np.random.default_rng(seed)
    p, k = rng.integers(1, 25), rng.integers(2, 8)
    X, y = overlapping(k * (2 * p + 8) + rng.integers(200), p, k, seed)
    for Model in (LDA, QDA):
        ours, theirs = Model().fit(X, y), getattr(discriminant_analysis, Model.__name__)().fit(X, y)
        assert_allclose(ours.decision_function(X), theirs.decision_function(X), 1e-9, 1e-9)

    degrees = np.bincount(y) - 1
    covariances = np.array([np.atleast_2d(np.cov(X[y == own].T)) for own in range(k)])
    pooled = np.average(covariances, axis=0, weights=degrees)
    m = degrees @ (np.linalg.slogdet(pooled)[1] - np.linalg.slogdet(covariances)[1])
    correction = ((1 / degrees).sum() - 1 / degrees.sum()) * (2 * p**2 + 3 * p - 1) / (6 * (p + 1) * (k - 1))
    chi2, df = m * (1 - correction), p * (p + 1) * (k - 1) / 2
    assert_allclose(ours.summary().box_m, [chi2, df, scipy.stats.chi2.sf(chi2, df)], 1e-8, 1e-9)
