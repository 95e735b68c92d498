"""Agreement with the NumPy reference, and what a fit must not depend on."""

import pickle

import hanbetsu
import numpy as np
import pandas as pd
import pytest
from discriminants import LDA, QDA, both_models, reference_for, singular_is_expected
from numpy.testing import assert_allclose, assert_array_equal
from problems import overlapping
from scipy.sparse import csr_array

pytestmark = singular_is_expected

TALL_AND_WIDE = pytest.mark.parametrize("shape", [(300, 7, 3), (40, 25, 2), (36, 200, 3)])
MODELS = pytest.mark.parametrize(
    "model", [LDA(), QDA(ddof=1), LDA(shrinkage="auto"), QDA(shrinkage=0.2, pooling=0.3)], ids=repr
)


def probabilities(model, X, y, weights=None, at=None):
    return model.fit(X, y, weights).predict_proba(X if at is None else at)


@both_models
@pytest.mark.parametrize(
    "shape", [(40_000, 3, 2), (6000, 21, 7), (3000, 13, 10), (1500, 261, 2), (5000, 33, 150), (30, 5000, 2)]
)
@pytest.mark.parametrize("layout", ["float32", "fortran", "frame", "reversed", "sparse", "int16"])
def test_layouts_give_the_same_fit(Model, shape, layout):
    X, y = overlapping(*shape)
    X = np.round(X * 100)
    held = {
        "float32": lambda: X.astype(np.float32),
        "fortran": lambda: np.asfortranarray(X),
        "frame": lambda: pd.DataFrame(X).astype({0: np.int32}),
        "reversed": lambda: X[::-1].copy()[::-1],
        "sparse": lambda: csr_array(X),
        "int16": lambda: X.astype(np.int16),
    }[layout]()
    model = Model().fit(X, y)
    want = model.predict_proba(X[:700])
    assert_array_equal(model.predict_proba(held[:700]), want)
    assert_allclose(probabilities(Model(), held, y, at=X[:700]), want, atol=1e-9)


@both_models
@pytest.mark.parametrize("shape", [(30_000, 6, 3), (1500, 300, 2), (3000, 17, 150)])
def test_large_shapes_match_the_reference(Model, shape):
    X, y = overlapping(*shape)
    model = Model(shrinkage=0.01).fit(X, y)
    assert_allclose(model.predict_proba(X[:9]), reference_for(model, X, y).predict_proba(X[:9]), atol=1e-9)


@both_models
@pytest.mark.parametrize("shape", [(60_000, 9, 3), (1200, 270, 2), (40, 9000, 2)])
def test_threads_do_not_change_a_bit(Model, shape):
    X, y = overlapping(*shape)
    results = []
    for threads in (1, 2, 5):
        hanbetsu.set_num_threads(threads)
        model = Model().fit(X, y)
        results.append((model.to_bytes(), model.decision_function(X).tobytes()))
    assert results[0] == results[1] == results[2]


@MODELS
@TALL_AND_WIDE
def test_a_row_scores_the_same_alone_and_after_a_reload(model, shape):
    X, y = overlapping(*shape)
    want = model.fit(X, y).decision_function(X)
    assert_array_equal(np.concatenate([model.decision_function(row[None]) for row in X]), want)
    for copy in (hanbetsu.load(model.to_bytes()), pickle.loads(pickle.dumps(model))):
        assert_array_equal(copy.decision_function(X), want)
        assert_array_equal(copy.mahalanobis(X), model.mahalanobis(X))
        assert_array_equal(copy.covariance_, model.covariance_)
        assert copy.merge(copy).to_bytes() == model.merge(model).to_bytes()


@MODELS
@TALL_AND_WIDE
def test_units_origin_row_order_and_class_names_do_not_matter(model, shape):
    X, y = overlapping(*shape)
    rng = np.random.default_rng(1)
    want = probabilities(model, X, y)
    moved = (
        (X + rng.normal(size=shape[1]) * 100)
        * rng.choice([-1, 1], shape[1])
        * 10.0 ** rng.uniform(-60, 60, shape[1])
    )
    assert_allclose(probabilities(model, moved, y), want, atol=1e-9)
    order = rng.permutation(len(y))
    assert_allclose(probabilities(model, X[order], y[order], at=X), want, atol=1e-10)
    assert_allclose(probabilities(model, X, np.array(["z", "y", "x"])[y])[:, ::-1], want, atol=1e-10)


@MODELS
@TALL_AND_WIDE
def test_weights_are_copies(model, shape):
    X, y = overlapping(*shape)
    counts = np.arange(len(y)) % 4
    copied = probabilities(model, X.repeat(counts, axis=0), y.repeat(counts), at=X)
    assert_allclose(probabilities(model, X, y, counts), copied, atol=1e-10)


@MODELS
@pytest.mark.parametrize("shape", [(120, 4, 3), (36, 200, 3), (200, 140, 2)])
@pytest.mark.parametrize("size", [1, 7, 50])
def test_chunks_give_one_fit(model, shape, size):
    X, y = overlapping(*shape)
    X, y = X[np.argsort(y)] + 1e6, np.sort(y)
    weights = np.arange(1, len(y) + 1) % 3
    streamed = type(model)(**model.get_params())
    for start in range(0, len(y), size):
        rows = slice(start, start + size)
        streamed.partial_fit(X[rows], y[rows], np.unique(y), weights[rows])
    assert_allclose(streamed.predict_log_proba(X), model.fit(X, y, weights).predict_log_proba(X), 1e-8, 1e-8)


@both_models
@pytest.mark.parametrize("features", [4, 300])
def test_merging_models_with_different_classes(Model, features):
    X, y = overlapping(90, features, 3)
    labels = np.array(["a", "bb", "ccc"])[y]
    first = (y == 0) | ((y == 1) & (np.arange(90) < 45))
    left, right = Model().fit(X[first], labels[first].tolist()), Model().fit(X[~first], labels[~first])
    merged = left.merge(right)
    assert list(merged.classes_) == ["a", "bb", "ccc"]
    assert list(left.classes_) == ["a", "bb"]
    assert_allclose(merged.predict_log_proba(X), Model().fit(X, labels).predict_log_proba(X), 1e-9, 1e-9)


@both_models
@pytest.mark.parametrize("priors", [None, "equal"])
def test_a_class_without_rows_yet_has_probability_zero(Model, priors):
    X, y = overlapping(90, 4, 2)
    model = Model(priors=priors).partial_fit(X, 2 * y, classes=[0, 1, 2])
    want = probabilities(Model(priors=priors), X, y)
    assert_allclose(model.predict_proba(X), np.insert(want, 1, 0, axis=1), atol=1e-12)
    assert np.isnan(model.means_[1]).all()
    assert (model.typicality(X)[:, 1] == 0).all()
    assert model.summary().wilks_lambda == pytest.approx(Model().fit(X, y).summary().wilks_lambda)


def test_partial_fit_keeps_the_threshold_and_refuses_what_does_not_fit():
    X, y = overlapping(90, 4, 2)
    model = LDA().fit(X[:50], y[:50]).with_rule(min_probability=0.1).partial_fit(X[50:], y[50:])
    assert_array_equal(model.predict(X), model.predict_proba(X)[:, 1] >= 0.1)
    before = model.to_bytes()
    for message, call in {
        "label 2": lambda: model.partial_fit(X, y + 1),
        "3 features": lambda: model.partial_fit(X[:, :3], y),
        "use merge": lambda: model.partial_fit(X, y, classes=[0, 1, 2]),
        "same columns": lambda: model.merge(LDA().fit(X[:, :3], y)),
        "can be merged": lambda: model.merge(QDA().fit(X, y)),
        "classes=": lambda: LDA().partial_fit(X, 0 * y),
    }.items():
        with pytest.raises(ValueError, match=message):
            call()
    assert model.to_bytes() == before


@pytest.mark.parametrize("shape", [(200, 6, 4), (300, 2, 9), (30, 150, 3)])
def test_canonical_axes_match_the_reference(shape):
    X, y = overlapping(*shape)
    model = LDA(priors=np.random.default_rng(0).dirichlet(np.full(shape[2], 5)), ddof=1).fit(X, y)
    eigenvalues, axes = reference_for(model, X, y).canonical()
    standardised = axes * (X - model.means_[y]).std(axis=0)[:, None]
    signs = np.sign(standardised[abs(standardised).argmax(axis=0), range(len(eigenvalues))])
    assert_allclose(model.eigenvalues_, eigenvalues, rtol=1e-10)
    assert_allclose(model.scalings_, axes * signs, atol=1e-9)
    assert_allclose(model.transform(X), (X - model.xbar_) @ model.scalings_, atol=1e-10)
    assert model.fisher_criterion(axes[:, 0]) == pytest.approx(eigenvalues[0])
    assert_allclose(model.separation_, model.mahalanobis(model.means_), atol=1e-9)
    assert_allclose(
        model.set_params(n_components=1).fit_transform(X, y),
        (X - model.xbar_) @ (axes * signs)[:, :1],
        atol=1e-9,
    )


def test_canonical_axes_of_hundreds_of_classes_and_features():
    X, y = overlapping(1640, 405, 410)
    model = LDA().fit(X, y)
    eigenvalues, _ = reference_for(model, X, y).canonical()
    assert_allclose(model.eigenvalues_, eigenvalues, atol=1e-10)


def test_wide_data_with_over_a_thousand_rows():
    X, y = overlapping(1010, 2100, 2)
    model = LDA(shrinkage=0.5).fit(X, y)
    residuals = X - model.means_[y]
    covariance = residuals.T @ residuals / len(y)
    shrunk = (covariance + np.diag(np.diag(covariance))) / 2
    assert_allclose(shrunk @ model.coef_[0], model.means_[1] - model.means_[0], atol=1e-9)
