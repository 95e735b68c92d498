"""Confusion matrices and reports."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hanbetsu.metrics import confusion_matrix, confusion_report
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binomtest
from sklearn import metrics as sklearn

COUNTS = [40, 10, 30, 920]
TRUTH, PREDICTED = np.repeat([1, 1, 0, 0], COUNTS), np.repeat([1, 0, 1, 0], COUNTS)


@pytest.fixture
def three_classes():
    rng = np.random.default_rng(0)
    truth = rng.choice(["dent", "good", "scratch"], 300, p=[0.1, 0.7, 0.2])
    return truth, np.where(rng.random(300) < 0.7, truth, rng.permutation(truth))


def test_rates_of_a_worked_example():
    report = confusion_report(TRUTH, PREDICTED)
    assert [report.tp, report.fn, report.fp, report.tn] == COUNTS
    assert [report.accuracy, report.baseline_accuracy] == pytest.approx([0.96, 0.95])
    assert [report.sensitivity, report.specificity] == pytest.approx([0.8, 920 / 950])
    assert [report.precision, report.npv, report.f1] == pytest.approx([4 / 7, 92 / 93, 2 / 3])
    assert report.balanced_accuracy == pytest.approx(sklearn.balanced_accuracy_score(TRUTH, PREDICTED))
    assert report.mcc == pytest.approx(sklearn.matthews_corrcoef(TRUTH, PREDICTED))


def test_the_printed_report_shows_the_baseline_and_survives_pickling():
    lines = [
        " ".join(line.split())
        for line in str(pickle.loads(pickle.dumps(confusion_report(TRUTH, PREDICTED)))).splitlines()
    ]
    assert "sensitivity 0.800 0.670 to 0.888" in lines
    assert lines[-2:] == ["accuracy 0.960 0.946 to 0.970", "of always guessing 0 0.950"]


def test_labels_print_as_text_in_aligned_columns():
    text = str(confusion_report(["良品", "a\x1b[2J\n"], ["良品", "良品"], pos_label="良品"))
    assert "\x1b" not in text
    header, first, second = text.splitlines()[:3]
    assert len(header) + 2 == len(first) == len(second) + 2


@pytest.mark.parametrize(
    ("name", "part", "whole"),
    [
        ("sensitivity", 40, 50),
        ("specificity", 920, 950),
        ("precision", 40, 70),
        ("npv", 920, 930),
        ("accuracy", 960, 1000),
    ],
)
def test_intervals_are_wilsons(name, part, whole):
    expected = binomtest(part, whole).proportion_ci(0.9, "wilson")
    assert confusion_report(TRUTH, PREDICTED).interval(name, 0.9) == pytest.approx(tuple(expected))


def test_intervals_reach_their_ends_exactly():
    report = confusion_report([1, 1, 1, 0, 0], [1, 1, 1, 1, 1])
    assert (report.interval("sensitivity").high, report.interval("specificity").low) == (1, 0)


def test_predictive_values_at_another_prevalence_follow_bayes():
    report = confusion_report(TRUTH, PREDICTED)
    rare = report.at_prevalence(0.001)
    assert rare.precision == pytest.approx(0.8 * 0.001 / (0.8 * 0.001 + 30 / 950 * 0.999))
    assert rare.npv == pytest.approx(920 / 950 * 0.999 / (920 / 950 * 0.999 + 0.2 * 0.001))
    assert rare.interval("sensitivity") == report.interval("sensitivity")
    assert rare.at_prevalence(0.05).precision == pytest.approx(report.precision)
    assert "0.025" in str(rare)
    with pytest.raises(ValueError, match="prevalence"):
        rare.interval("precision")
    with pytest.raises(ValueError, match="prevalence"):
        report.at_prevalence(5)


def test_undefined_rates_are_nan():
    report = confusion_report([0, 0, 1], [0, 0, 0])
    assert (report.sensitivity, report.f1) == (0, 0)
    assert np.isnan([report.precision, report.mcc, *report.interval("precision")]).all()
    assert "undefined" in str(report)
    assert np.isnan(confusion_matrix([0, 0], [0, 1], normalize="true")[1]).all()


@pytest.mark.parametrize(
    ("label", "pos_label", "tp"),
    [(0, None, 0), (1, None, 2), (-1, None, 0), (False, None, 0), (1, 0, 0), (0, 0, 2), ("ok", "ok", 2)],
)
def test_a_report_of_one_label(label, pos_label, tp):
    report = confusion_report([label] * 2, [label] * 2, pos_label=pos_label)
    assert (report.tp, report.fn, report.fp, report.tn, report.accuracy) == (tp, 0, 0, 2 - tp, 1)
    assert np.isnan([report.balanced_accuracy, report.specificity if tp else report.sensitivity]).all()


@pytest.mark.parametrize("weights", [None, [1, 1, 1]])
def test_booleans_always_have_both_labels(weights):
    assert confusion_matrix([True] * 3, [True] * 3, sample_weight=weights).tolist() == [[0, 0], [0, 3]]


def test_two_named_classes_need_pos_label():
    truth, predicted = (np.array(["good", "bad"])[labels] for labels in (TRUTH, PREDICTED))
    report = confusion_report(truth, pd.Categorical(predicted), pos_label="bad")
    assert [report.tp, report.fn, report.fp, report.tn] == COUNTS
    for pos_label in (None, "Bad"):
        with pytest.raises(ValueError, match="pos_label"):
            confusion_report(truth, predicted, pos_label=pos_label)


def test_a_weight_is_a_number_of_copies():
    report = confusion_report([1, 1, 0, 0, 7], [1, 0, 1, 0, 7], sample_weight=[*COUNTS, 0])
    assert str(report) == str(confusion_report(TRUTH, PREDICTED))


def test_small_cells_survive_beside_huge_ones():
    report = confusion_report([1, 1, 0, 0], [1, 0, 1, 0], sample_weight=[1e30, 1.0, 1.0, 3.0])
    assert (report.fn, report.specificity) == (1, 0.75)


def test_many_classes_match_scikit_learn(three_classes):
    report = confusion_report(*three_classes)
    expected = sklearn.precision_recall_fscore_support(*three_classes, average=None)
    assert_allclose([report.precision, report.sensitivity, report.f1, report.tp + report.fn], expected)
    assert_array_equal(
        np.transpose([report.tn, report.fp, report.fn, report.tp]),
        sklearn.multilabel_confusion_matrix(*three_classes).reshape(3, 4),
    )
    assert report.average("f1") == pytest.approx(sklearn.f1_score(*three_classes, average="macro"))
    assert report.average("f1", weighted=True) == pytest.approx(
        sklearn.f1_score(*three_classes, average="weighted")
    )
    assert report.mcc == pytest.approx(sklearn.matthews_corrcoef(*three_classes))
    assert report.balanced_accuracy == pytest.approx(sklearn.balanced_accuracy_score(*three_classes))
    assert "always guessing good" in str(report)
    dent = confusion_report(*three_classes, pos_label="dent")
    assert (dent.precision, dent.interval("precision").low) == (
        report.precision[0],
        report.interval("precision").low[0],
    )


@pytest.mark.parametrize("labels", [None, ["scratch", "dent"], ["good", "rust", "dent", "scratch"]])
@pytest.mark.parametrize("normalize", [None, "true", "pred", "all"])
def test_the_matrix_matches_scikit_learn(three_classes, labels, normalize):
    options = {"labels": labels, "normalize": normalize, "sample_weight": np.arange(300) % 3}
    ours, theirs = (
        confusion_matrix(*three_classes, **options),
        sklearn.confusion_matrix(*three_classes, **options),
    )
    assert_allclose(np.nan_to_num(ours), theirs)
    assert ours.dtype == theirs.dtype


def test_hundreds_of_classes_match_scikit_learn():
    truth, predicted = np.random.default_rng(1).integers(-100, 200, (2, 5000))
    assert_array_equal(confusion_matrix(truth, predicted), sklearn.confusion_matrix(truth, predicted))


@pytest.mark.filterwarnings("ignore:The number of unique classes")
@pytest.mark.parametrize("types", [(int, int), (int, np.int16), (float, float), ("U4", "U4"), ("U4", "U5")])
def test_many_classes_that_only_partly_overlap_match_scikit_learn(types):
    rng = np.random.default_rng(0)
    truth, predicted = (
        rng.integers(low, low + 300, 400).astype(kind) for low, kind in zip((-150, 0), types, strict=True)
    )
    assert_array_equal(confusion_matrix(truth, predicted), sklearn.confusion_matrix(truth, predicted))


def test_large_integer_labels_stay_apart():
    truth, predicted = np.array([2**62, 2**62 + 1]), np.array([2**62 + 1] * 2, np.uint64)
    assert confusion_matrix(truth, predicted).tolist() == [[0, 1], [0, 1]]


@pytest.mark.parametrize(
    ("truth", "predicted", "options", "cause"),
    [
        ([0, 1], ["0", "1"], {}, "one type"),
        ([0, 1], [0.2, 0.9], {}, "y_pred"),
        ([0, 1], [0, np.nan], {}, "NaN"),
        ([0, 1], [0], {}, "inconsistent"),
        ([], [], {}, "empty"),
        ([0, 1], [0, 1], {"sample_weight": [1, -1]}, "sample_weight"),
        ([0, 1], [0, 1], {"labels": [2, 3]}, "none of the labels"),
        ([0, 1], [0, 1], {"labels": [0, 0]}, "once"),
        ([0, 1], [0, 1], {"normalize": "rows"}, "normalize"),
        (np.arange(30_000), np.arange(30_000), {}, "30000 classes"),
    ],
)
def test_bad_input_is_refused(truth, predicted, options, cause):
    with pytest.raises(ValueError, match=cause):
        confusion_matrix(truth, predicted, **options)


@pytest.mark.parametrize("classes", [3, 300])
def test_many_rows_of_scattered_labels_are_all_counted(classes):
    rng = np.random.default_rng(classes)
    truth, predicted = rng.integers(classes, size=(2, 1_200_007))
    labels = np.sort(rng.choice(10**9, classes, replace=False))
    expected = np.bincount(truth * classes + predicted).reshape(classes, classes)
    assert_array_equal(confusion_matrix(labels[truth], labels[predicted]), expected)


def test_labels_name_the_classes_that_a_batch_lacks():
    clean = ["good"] * 5
    with pytest.raises(ValueError, match="labels="):
        confusion_report(clean, clean, pos_label="scrap")
    report = confusion_report(clean, clean, pos_label="scrap", labels=["scrap", "good"])
    assert_array_equal(report.matrix, [[0, 0], [0, 5]])
    assert report.specificity == 1
    assert np.isnan(report.sensitivity)
    assert "undefined" in str(report)
    assert_array_equal(confusion_report(TRUTH, PREDICTED, labels=[1, 0]).matrix, [[40, 10], [30, 920]])
    with pytest.raises(ValueError, match="'odd', which labels lacks"):
        confusion_report(clean, ["odd", *clean[1:]], pos_label="scrap", labels=["good", "scrap"])
