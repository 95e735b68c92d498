"""Exported models in onnxruntime, on data with a large offset."""

import numpy as np
import onnx
import pytest
from hanbetsu import SVC, SVCCV
from hanbetsu import LinearDiscriminantAnalysis as LDA
from hanbetsu import QuadraticDiscriminantAnalysis as QDA
from problems import overlapping
from scipy import sparse

onnxruntime = pytest.importorskip("onnxruntime", reason="onnxruntime has no build for Python 3.15")

MODELS = {
    "lda": lambda: LDA(),
    "qda": lambda: QDA(),
    "rbf": lambda: SVC(gamma=0.2),
    "rbf-pairs": lambda: SVC(gamma=0.2, decision_function_shape="ovo"),
    "rbf-calibrated": lambda: SVC(standardize=True, probability=True),
    "linear": lambda: SVC(kernel="linear"),
    "poly": lambda: SVC(kernel="poly", coef0=1, standardize=True, probability=True),
    "sigmoid": lambda: SVC(kernel="sigmoid", gamma=0.05, standardize=True),
    "search": lambda: SVCCV(Cs=[1, 10], gammas=[0.1], cv=3),
}


def timestamped(n_classes, rows=240, features=5, offset=1.7e9):
    X, y = overlapping(rows, features, n_classes)
    X[:, 0] += offset
    return X, y


def run(model, X):
    exported = model.to_onnx()
    onnx.checker.check_model(exported, full_check=True)
    assert {node.domain for node in exported.graph.node} == {""}
    session = onnxruntime.InferenceSession(exported.SerializeToString())
    return dict(
        zip([output.name for output in session.get_outputs()], session.run(None, {"X": X}), strict=True)
    )


def assert_agrees(model, X):
    outputs = run(model, X)
    assert outputs.pop("label").tolist() == model.predict(X).tolist()
    expected = {"scores": model.decision_function(X)}
    if hasattr(model, "predict_proba"):
        expected["probabilities"] = model.predict_proba(X)
    assert outputs.keys() == expected.keys()
    for name, values in expected.items():
        assert outputs[name].shape == values.shape
        np.testing.assert_allclose(outputs[name], values, rtol=0, atol=1e-8)


@pytest.mark.parametrize("n_classes", [2, 3, 5])
@pytest.mark.parametrize("name", MODELS)
def test_every_model_agrees(name, n_classes):
    X, y = timestamped(n_classes)
    model = MODELS[name]().fit(X[:150], y[:150])
    assert_agrees(model, X[:1])
    assert_agrees(model, X)


@pytest.mark.parametrize("name", ["lda", "qda", "rbf-calibrated"])
@pytest.mark.parametrize(
    ("n_classes", "rule"),
    [
        (2, {"min_probability": 0.9}),
        (2, {"min_score": -0.8}),
        (2, {"priors": [0.95, 0.05]}),
        (2, {"priors": [0, 1]}),
        (2, {"costs": [[0, 1], [20, 0]]}),
        (3, {"priors": [0.9, 0.1, 0]}),
        (3, {"costs": [[0, 1, 2], [30, 0, 1], [1, 9, 0]], "priors": [0.2, 0.3, 0.5]}),
    ],
)
def test_the_rule_is_exported(name, n_classes, rule):
    X, y = timestamped(n_classes, features=2)
    plain = MODELS[name]().fit(X, y)
    model = plain.with_rule(**rule)
    assert (model.predict(X) != plain.predict(X)).any()
    assert_agrees(model, X)


@pytest.mark.parametrize("cls", [LDA, QDA])
def test_wide_data_and_dropped_columns(cls):
    X, y = timestamped(3, rows=30, features=200)
    X[:, 3] = 7
    assert_agrees(cls(shrinkage=0.4).fit(X[:18], y[:18]), X)
    assert_agrees(cls().fit(X[:, :4], y), X[:, :4].copy())


def test_rows_many_kernel_widths_apart():
    X, y = timestamped(2)
    X[::3, 0] += 1e7
    assert_agrees(SVC(gamma=0.2).fit(X, y), X + 0.1)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_sparse_and_precomputed_fits(n_classes):
    X, y = timestamped(n_classes, features=40, offset=0)
    X[abs(X) < 2] = 0
    for kernel in ("rbf", "linear"):
        assert_agrees(SVC(kernel=kernel).fit(sparse.csr_array(X), y), X)
    assert_agrees(SVC(kernel="precomputed").fit(X @ X.T, y), X @ X.T)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("name", MODELS)
def test_a_faulty_row_gets_no_class_and_spares_the_others(name, n_classes):
    X, y = timestamped(n_classes)
    model = MODELS[name]().fit(X, y)
    rows = X[:4].copy()
    rows[1:, 2] = np.nan, np.inf, -np.inf
    outputs = run(model, rows)
    assert outputs.pop("label").tolist() == [model.predict(X[:1])[0], *[-(2**63)] * 3]
    for values in outputs.values():
        assert np.isfinite(values[0]).all()
        assert np.isnan(values[1:]).all()


def test_a_row_that_overflows_gets_no_class():
    X, y = timestamped(2)
    model, row = QDA().fit(X, y), np.full((1, 5), 1e200)
    assert run(model, row)["label"].tolist() == [-(2**63)]
    with pytest.raises(ValueError, match="overflow"):
        model.predict(row)


@pytest.mark.parametrize(
    ("classes", "faulty"),
    [
        (["défaut", "良品"], ""),
        (["", "x"], "?"),
        ([False, True], -(2**63)),
        ([-(2**63), 2**63 - 1], 1 - 2**63),
        ([1.0, 2.0], np.nan),
    ],
)
def test_labels_keep_their_values(classes, faulty):
    X, y = timestamped(2)
    model = LDA().fit(X, np.array(classes)[y])
    assert_agrees(model, X)
    np.testing.assert_equal(run(model, X[:1] * np.nan)["label"][0], faulty)


def test_a_kernel_function_is_refused():
    X, y = timestamped(2, offset=0)
    with pytest.raises(ValueError, match="kernel function"):
        SVC(kernel=lambda a, b: a @ b.T).fit(X, y).to_onnx()
