"""out_of_fold and leave_pair_out_auc against true refits."""

import itertools

import numpy as np
import pytest
from discriminants import LDA, QDA, both_models, refit, singular_is_expected
from hanbetsu import SVC, leave_pair_out_auc, out_of_fold
from numpy.testing import assert_allclose, assert_array_equal
from problems import overlapping
from sklearn.model_selection import KFold, LeaveOneOut, ShuffleSplit, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

pytestmark = singular_is_expected

MODELS = pytest.mark.parametrize(
    "model",
    [
        LDA(),
        LDA(ddof=1),
        QDA(),
        QDA(ddof=1, pooling=0.4),
        LDA(shrinkage="auto"),
        QDA(shrinkage=0.1),
        QDA(reg_param=0.1),
    ],
    ids=repr,
)


def check_against_refits(result, model, X, y, weights, splits):
    for train, test in splits:
        fitted = refit(model, X, y, weights, train)
        assert_allclose(result.scores[test], fitted.decision_function(X[test]), 1e-8, 1e-8)
        assert_allclose(result.probabilities[test], fitted.predict_proba(X[test]), atol=1e-8)
        assert_array_equal(result.predictions[test], fitted.predict(X[test]))


def awkward(kind, classes):
    shapes = {"wide": (18, 140), "barely wide": (14, 15), "barely regular": (6 * classes, 5)}
    X, y = overlapping(*shapes.get(kind, (36, 4)), classes)
    weights = np.arange(len(y)) % 4 * 0.75 if kind == "weights" else None
    if kind == "outlier":
        X[3, 1] = 1e9
    if kind == "lone value":  # Without row 5 the column is constant.
        X[:, 2] = np.arange(len(y)) == 5
    if kind == "redundant":
        X = np.c_[np.ones(len(y)), X, X[:, 0] - X[:, 1]]
    return X, y, weights


KINDS = pytest.mark.parametrize(
    "kind",
    ["plain", "weights", "outlier", "lone value", "redundant", "barely regular", "barely wide", "wide"],
)


@MODELS
@KINDS
@pytest.mark.parametrize("classes", [2, 3])
def test_held_out_scores_equal_refits(model, kind, classes):
    X, y, weights = awkward(kind, classes)
    for cv, splitter in (("loo", LeaveOneOut()), (3, StratifiedKFold(3))):
        result = out_of_fold(model, X, y, cv=cv, sample_weight=weights)
        check_against_refits(result, model, X, y, weights, splitter.split(X, y))


@both_models
def test_every_way_of_giving_folds(Model):
    X, y = overlapping(200, 3, 3)
    purged = [(train[5:], test) for train, test in KFold(4).split(X)]
    for cv, splits in (
        (7, StratifiedKFold(7, shuffle=True, random_state=3).split(X, y)),
        (KFold(70), KFold(70).split(X)),
        (LeaveOneOut(), LeaveOneOut().split(X)),
        (iter(purged), purged),
    ):
        check_against_refits(out_of_fold(Model(), X, y, cv=cv, random_state=3), Model(), X, y, None, splits)


@both_models
def test_a_class_of_one_row_cannot_be_predicted_without_it(Model):
    X, y = overlapping(40, 3, 2)
    y[0] = 2
    result = out_of_fold(Model(), X, y, cv="loo")
    assert_allclose(result.probabilities[0], [*Model().fit(X[1:], y[1:]).predict_proba(X[:1])[0], 0])


def test_the_rule_decides_the_predictions():
    X, y = overlapping(100, 3, 2)
    labels = np.array(["good", "scrap"])[y]
    for model in (LDA(costs={("scrap", "good"): 4}), LDA().fit(X, labels).with_rule(min_probability=0.2)):
        result = out_of_fold(model, X, labels, cv="loo")
        assert_array_equal(result.predictions == "scrap", result.probabilities[:, 1] >= 0.2)


@pytest.mark.parametrize(
    "cv",
    [
        1,
        31,
        2.5,
        "kfold",
        None,
        ShuffleSplit(2),
        [],
        [(range(30), range(30))],
        [([0], [99])],
        [([0.5], [1])],
        [1, 2],
    ],
    ids=repr,
)
def test_bad_folds_are_refused(cv):
    with pytest.raises(ValueError, match="cv"):
        out_of_fold(LDA(), *overlapping(30, 2, 2), cv=cv)


@MODELS
@KINDS
def test_leave_pair_out_equals_refits(model, kind):
    X, y, weights = awkward(kind, 2)
    X[np.argmax(y == 0)] = X[np.argmax(y == 1)]  # A tie.
    w, credit = np.ones(len(y)) if weights is None else weights, 0
    for pair in map(list, itertools.product(np.flatnonzero(y == 0), np.flatnonzero(y == 1))):
        low, high = refit(model, X, y, weights, np.delete(np.arange(len(y)), pair)).decision_function(X[pair])
        credit += w[pair].prod() * (1 + np.sign(high - low)) / 2
    want = credit / w[y == 0].sum() / w[y == 1].sum()
    assert leave_pair_out_auc(model, X, y, sample_weight=weights) == pytest.approx(want, abs=1e-12)


def test_leave_pair_out_is_unbiased_on_noise_where_pooling_is_not():
    rng, y = np.random.default_rng(0), np.repeat([0, 1], [24, 6])
    paired, pooled = [], []
    for X in rng.normal(size=(600, 30, 1)):
        scores = out_of_fold(LDA(), X, y, cv="loo").scores
        pooled.append((scores[24:, None] > scores[:24]).mean())
        paired.append(leave_pair_out_auc(LDA(), X, y))
    assert np.mean(paired) == pytest.approx(0.5, abs=0.025)
    assert np.mean(pooled) < 0.44


@pytest.mark.parametrize(
    ("y", "message"), [([0, 1, 2, 0, 1, 2], "two classes"), ([0, 0, 0, 0, 0, 1], "two rows")]
)
def test_leave_pair_out_needs_two_classes_of_two_rows(y, message):
    with pytest.raises(ValueError, match=message):
        leave_pair_out_auc(LDA(), np.arange(6.0)[:, None], y)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("parameters", [{}, {"probability": True}, {"kernel": "precomputed"}], ids=str)
def test_support_vector_machines_are_refitted(classes, parameters):
    X, y = overlapping(60, 3, classes)
    X, labels = X @ X.T if "kernel" in parameters else X, np.array(["a", "b", "c"])[y]
    model = SVC(**parameters)
    result = out_of_fold(model, X, labels, cv=3)
    assert_array_equal(result.predictions, cross_val_predict(model, X, labels, cv=3))
    assert_allclose(result.scores, cross_val_predict(model, X, labels, cv=3, method="decision_function"))
    if "probability" in parameters:
        assert_allclose(
            result.probabilities, cross_val_predict(model, X, labels, cv=3, method="predict_proba")
        )
    else:
        assert result.probabilities is None


def test_leave_pair_out_of_a_support_vector_machine():
    X, y = overlapping(14, 2, 2)
    wins = [
        np.diff(SVC().fit(np.delete(X, pair, axis=0), np.delete(y, pair)).decision_function(X[list(pair)]))
        > 0
        for pair in itertools.product(np.flatnonzero(y == 0), np.flatnonzero(y == 1))
    ]
    assert leave_pair_out_auc(SVC(), X, y) == pytest.approx(np.mean(wins))
    with pytest.raises(ValueError, match="no rows of class 1"):
        leave_pair_out_auc(SVC(), X, np.arange(14) // 13)


@pytest.mark.parametrize("function", [out_of_fold, leave_pair_out_auc])
def test_a_pipeline_is_sent_to_scikit_learn(function):
    with pytest.raises(TypeError, match="cross_val_predict"):
        function(make_pipeline(LDA()), np.eye(4), [0, 0, 1, 1])


def test_scores_that_differ_by_rounding_alone_are_tied():
    y = np.arange(14) % 2
    X = np.array([0, 1, 1, 0, 0, 1, 1, 2, 2, 1, 0, 0, 1, 2.0])[:, None]
    # A refit's slope has the sign of the difference of its class sums, which whole numbers give exactly.
    credits = []
    for i, j in itertools.product(range(0, 14, 2), range(1, 14, 2)):
        slope = (X[1::2].sum() - X[j, 0]) - (X[::2].sum() - X[i, 0])
        credits.append((1 + np.sign(slope * (X[j, 0] - X[i, 0]))) / 2)
    for model in (LDA(), LDA(shrinkage=0.2)):
        assert leave_pair_out_auc(model, X * 0.1 + 0.3, y) == pytest.approx(np.mean(credits))
