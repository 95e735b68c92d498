"""What every classifier shares: labels, the decision rule, saving and loading."""

import copy
import datetime
import enum
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from estimators import each_model, whole_numbers
from hanbetsu import SVC, SVCCV, load, metrics, out_of_fold
from hanbetsu import LinearDiscriminantAnalysis as LDA
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

LABELS = [
    np.array(["不良", "ok", 'a "b"\n\0c'], "U12"),
    np.array(["不良", "ok", "\ud800"], object),
    np.array([b"\xff", b"a", b""]),
    np.array([2**63 - 1, 2**63 - 2, -5]),
    np.array([2**64 - 1, 0, 7], np.uint64),
    np.array([2**70, 1, 2], object),
    np.array([3, 1, 2], np.float32),
    np.array([True, False, True]),
    np.array(["2020-01-01", "1960-01-01", "2021-01-01"], "M8[ns]"),
]
COPIES = {
    "bytes": lambda model: load(model.to_bytes()),
    "pickle": lambda model: pickle.loads(pickle.dumps(model)),
    "deepcopy": copy.deepcopy,
}


@pytest.mark.parametrize("copy_of", COPIES.values(), ids=COPIES)
@pytest.mark.parametrize("labels", LABELS, ids=lambda labels: str(labels.dtype))
def test_labels_keep_their_type(labels, copy_of):
    X, y = whole_numbers(300)
    model = copy_of(LDA().fit(X, labels[y]))
    classes, codes = np.unique(labels[y], return_inverse=True)
    expected = classes[LDA().fit(X, codes).predict(X)]
    for rows in (1, 300):
        assert model.predict(X[:rows]).dtype == labels.dtype
        assert_array_equal(model.predict(X[:rows]), expected[:rows])


@each_model
@pytest.mark.parametrize("copy_of", COPIES.values(), ids=COPIES)
def test_a_copy_has_the_same_parameters_names_rule_and_bits(make, copy_of):
    X, y = whole_numbers(classes=2)
    table = pd.DataFrame(X, columns=["長さ", "b", "c"])
    model = make(costs={("bad", "good"): 5}).fit(table, np.array(["bad", "good"])[y])
    model = model.with_rule(priors=np.array([0.3, 0.7]))
    twin = copy_of(model)
    assert type(twin) is type(model)
    assert repr(twin) == repr(model)
    assert twin.to_bytes() == model.to_bytes()
    assert twin.feature_names_in_.tolist() == ["長さ", "b", "c"]
    for method in ("predict", "decision_function", "predict_proba"):
        assert_array_equal(getattr(twin, method)(table), getattr(model, method)(table))


@each_model
def test_file_and_pickle_hold_the_same_bytes(make, tmp_path):
    model = make().fit(*whole_numbers())
    path = tmp_path / "判別.hanbetsu"
    model.save(path)
    assert path.read_bytes() == model.to_bytes() == load(str(path)).to_bytes()
    assert model.to_bytes() in pickle.dumps(model)


def test_a_search_keeps_its_results():
    model = SVCCV(Cs=[1, 10], gammas=np.array([0.1, 1.0]), cv=3).fit(*whole_numbers())
    twin = load(model.to_bytes())
    assert (twin.C_, twin.gamma_) == (model.C_, model.gamma_)
    assert_array_equal(twin.cv_scores_, model.cv_scores_)


def test_file_errors_are_pythons_own(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        load(tmp_path / "absent")
    with pytest.raises(FileNotFoundError):
        LDA().fit(*whole_numbers()).save(tmp_path / "absent" / "model")


def dot_product(A, B):
    return A @ B.T / 1000


def test_what_is_not_data_can_be_pickled_but_not_saved():
    X, y = whole_numbers()
    days = np.array([datetime.date(2020, 1, day) for day in (1, 2, 3)])
    for model in (SVC(kernel=dot_product).fit(X, y), LDA().fit(X, days[y])):
        assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))
        with pytest.raises(ValueError, match="Use pickle"):
            model.to_bytes()


def test_out_of_fold_follows_the_rule_of_a_subclass_with_its_own_parameters():
    class Linear(SVC):
        def __init__(self, C=1.0):
            super().__init__(C=C, kernel="linear")

    X, y = whole_numbers(classes=2)
    held_out = out_of_fold(Linear().fit(X, y).with_rule(min_score=2.0), X, y, cv=3)
    assert_array_equal(held_out.predictions, held_out.scores >= 2)


def test_a_subclass_is_saved_as_the_class_that_it_extends():
    class Mine(LDA):
        pass

    assert type(load(Mine().fit(*whole_numbers()).to_bytes())) is LDA


@pytest.mark.parametrize(
    "change",
    [
        {"estimator": "load"},
        {"estimator": "SVC"},
        {"classes": {"array": ["<i8", [2], [0, 1]]}},
        {"classes": {"array": ["<i8", [10**12], [0, 1, 2]]}},
        {"classes": {"array": ["V1000000000", [3], [0, 1, 2]]}},
        {"classes": 3},
        {"parameters": {"unknown": 1}},
        {"parameters": {"priors": {"code": "x"}}},
    ],
)
def test_a_description_that_does_not_fit_is_refused(change):
    native = load(LDA().fit(*whole_numbers()).to_bytes())._model
    metadata = json.dumps(json.loads(native.metadata) | change)
    with pytest.raises(ValueError, match="damaged"):
        load(native.with_schema(None, None, metadata).to_bytes())


@pytest.mark.parametrize("labels", [None, ["c", "a", "b"]])
def test_a_file_from_cpp_loads(labels):
    X, y = whole_numbers()
    model = LDA().fit(X, y)
    loaded = load(model._model.with_schema(labels, None, "the caller's own").to_bytes())
    assert_array_equal(loaded.predict(X), np.array(labels or range(3))[model.predict(X)])


@each_model
def test_a_fit_that_fails_changes_nothing(make):
    X, y = whole_numbers()
    model = make().fit(X, y)
    before = model.to_bytes()
    with pytest.raises(ValueError, match="NaN"):
        model.fit(pd.DataFrame({"a": np.r_[X[1:, 0], np.nan]}), y.astype(str))
    assert model.to_bytes() == before


@each_model
def test_an_unfitted_model_says_so(make):
    model = pickle.loads(pickle.dumps(make()))
    for call in (model.to_bytes, model.with_rule, lambda: model.predict([[1.0]])):
        with pytest.raises(ValueError, match="not fitted"):
            call()


@each_model
def test_a_class_without_weight_is_as_if_absent(make):
    X, y = whole_numbers()
    model = make().fit(X, y, sample_weight=y != 0)
    assert model.classes_.tolist() == [1, 2]
    assert_array_equal(model.predict(X), make().fit(X[y != 0], y[y != 0]).predict(X))


def test_score_is_weighted_accuracy_and_counts_unknown_labels_as_errors():
    X, y = whole_numbers()
    model = LDA().fit(X, y)
    y[:5], weights = 9, np.arange(90)
    assert model.score(X, y) == np.mean(model.predict(X) == y)
    assert model.score(X, y, weights) == pytest.approx(np.average(model.predict(X) == y, weights=weights))
    with pytest.raises(ValueError, match="another type"):
        model.score(X, y.astype(str))


def test_probabilities_exist_only_where_the_fit_has_them():
    X, y = whole_numbers()
    assert hasattr(SVC(probability=True), "predict_proba")
    assert not hasattr(SVC(), "predict_proba")
    assert not hasattr(SVC().fit(X, y).set_params(probability=True), "predict_log_proba")


def test_priors_and_costs_by_label_match_those_in_class_order():
    X, y = whole_numbers()
    model = LDA().fit(X, np.array(["c", "a", "b"])[y])
    matrix = np.array([[0, 1, 1], [9, 0, 1], [1, 1, 0]])
    by_label = model.with_rule(priors={"c": 0.5, "a": 0.2, "b": 0.3}, costs={("b", "a"): 9})
    probabilities = model.predict_proba(X) * [0.2, 0.3, 0.5]
    assert_allclose(by_label.predict_proba(X), probabilities / probabilities.sum(1, keepdims=True))
    assert_array_equal(by_label.predict(X), model.classes_[(probabilities @ matrix).argmin(1)])
    labelled = pd.DataFrame(matrix, list("abc"), list("abc")).iloc[::-1]
    in_pandas = model.with_rule(priors=pd.Series({"c": 0.5, "a": 0.2, "b": 0.3}), costs=labelled)
    assert_array_equal(in_pandas.predict(X), by_label.predict(X))


def test_with_rule_keeps_what_it_is_not_given():
    X, y = whole_numbers(classes=2)
    model = LDA(priors=[0.9, 0.1], costs=[[0, 1], [7, 0]]).fit(X, y)
    before = model.to_bytes()
    by_threshold = model.with_rule(min_probability=0.02)
    assert_array_equal(by_threshold.predict(X), model.predict_proba(X)[:, 1] >= 0.02)
    equal = by_threshold.with_rule(priors="equal")
    assert_array_equal(equal.predict(X), LDA().fit(X, y).predict_proba(X)[:, 1] >= 0.02)
    assert (equal.priors, equal.costs) == ("equal", None)
    assert model.to_bytes() == before


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"priors": {0: 0.5, 1: 0.5}}, "no entry for the class 2"),
        ({"priors": {0: 0.5, 1: 0.25, "2": 0.25}}, "'2', which is not among"),
        ({"priors": "balanced"}, "equal"),
        ({"priors": []}, "shape"),
        ({"costs": {0: 2}}, "pair"),
        ({"costs": np.ones(9)}, "shape"),
        ({"min_probability": "0.3"}, "single number"),
        ({"min_score": np.array([0.3])}, "single number"),
        ({"min_score": 0.0}, "two classes"),
    ],
)
def test_a_bad_rule_is_refused(rule, message):
    with pytest.raises(ValueError, match=message):
        LDA().fit(*whole_numbers()).with_rule(**rule)


Verdict = enum.Enum("Verdict", {"GOOD": "good", "SCRAP": "scrap"}, type=str)


@pytest.mark.parametrize("container", [list, tuple])
@pytest.mark.parametrize("pair", [list(Verdict), ["a", "a\0"]])
def test_text_that_numpy_would_alter_keeps_its_labels(container, pair):
    X, y = whole_numbers(classes=2)
    labels = container(pair[code] for code in y)
    model = LDA().fit(X, labels)
    expected = [pair[code] for code in LDA().fit(X, y).predict(X)]
    assert model.predict(X).tolist() == load(model.to_bytes()).predict(X).tolist() == expected
    assert load(model.to_bytes())._model.class_labels == pair
    report = metrics.confusion_report(labels, expected, pos_label=pair[1])
    assert (report.labels, report.accuracy) == (pair, model.score(X, y=labels))
    assert metrics.roc_auc_score(labels, y, pos_label=pair[1]) == 1


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("form", [lambda costs: pd.DataFrame(costs).iloc[::-1], np.matrix, np.ma.array])
def test_a_loaded_model_refits_with_the_same_rule(form):
    X, y = whole_numbers(classes=2)
    model = LDA().fit(X, y).with_rule(costs=form([[0, 1], [9, 0]]), priors=pd.Series({1: 0.2, 0: 0.8}))
    rule = load(model.to_bytes()).partial_fit(X, y)._model.rule
    assert (rule.priors, rule.costs) == ([0.8, 0.2], [0, 1, 9, 0])


def test_a_grid_in_a_series_loads_as_a_sequence():
    model = SVCCV(Cs=pd.Series([1.0, 10.0]), gammas=pd.Index([0.1]), cv=3).fit(*whole_numbers())
    assert_array_equal(load(model.to_bytes()).fit(*whole_numbers()).cv_scores_, model.cv_scores_)


def test_parameters_for_the_next_fit_need_not_suit_the_saved_one():
    X, y = whole_numbers()
    model = LDA().fit(X, y).set_params(n_components=7)
    for copy_of in COPIES.values():
        assert copy_of(model).n_components == 7
        assert_array_equal(copy_of(model).transform(X), model.transform(X))


@pytest.mark.parametrize("unit", ["ns", "s"])
@pytest.mark.parametrize("key", [np.datetime64, pd.Timestamp])
def test_times_name_their_classes_in_a_rule(unit, key):
    X, y = whole_numbers(classes=2)
    days = np.array(["2020-01-01", "2021-01-01"], f"M8[{unit}]")
    first, second = map(key, days)
    model = LDA(priors={second: 0.2, first: 0.8}, costs={(second, first): 9}).fit(X, days[y])
    for rule in (model._model.rule, load(model.to_bytes()).fit(X, days[y])._model.rule):
        assert (rule.priors, rule.costs) == ([0.8, 0.2], [0, 1, 9, 0])


@each_model
@pytest.mark.parametrize("rule", [{"min_probability": 0.02}, {"min_score": 2.0}, {"priors": [0.99, 0.01]}])
def test_a_refit_and_a_clone_keep_the_rule(make, rule):
    X, y = whole_numbers(classes=2)
    plain = make().fit(X, y)
    model = plain.with_rule(**rule)
    expected = model.predict(X)
    assert (expected != plain.predict(X)).any()
    for again in (clone(model), load(model.to_bytes()), make(**rule), model):
        assert_array_equal(again.fit(X, y).predict(X), expected)
    assert_array_equal(model.set_params(**dict.fromkeys(rule)).fit(X, y).predict(X), plain.predict(X))


@pytest.mark.parametrize("rule", [{"min_score": 2.0}, {"costs": [[0, 1], [30, 0]], "priors": [0.3, 0.7]}])
def test_a_file_that_lists_no_parameters_refits_with_its_rule(rule):
    X, y = whole_numbers(classes=2)
    model = LDA(**rule).fit(X, y)
    native = load(model.to_bytes())._model
    for metadata in ("", json.dumps(json.loads(native.metadata) | {"parameters": {}})):
        loaded = load(native.with_schema(None, None, metadata).to_bytes())
        assert_array_equal(loaded.fit(X, y).predict(X), model.predict(X))


def test_times_in_another_unit_are_the_same_labels():
    X, y = whole_numbers(classes=2)
    days = np.array(["2020-01-01", "2021-01-01"], "M8[D]")[y]
    assert LDA().fit(X, days).score(X, days.astype("M8[ns]")) == LDA().fit(X, y).score(X, y)


@each_model
def test_computed_arrays_are_read_only(make):
    model = make().fit(*whole_numbers())
    values = [getattr(model, name, None) for name in dir(type(model)) if name[0] != "_" == name[-1]]
    arrays = [value for value in values if isinstance(value, np.ndarray)]
    assert len(arrays) > 3
    assert not any(array.flags.writeable for array in arrays)
