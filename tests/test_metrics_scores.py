"""AUC, curves and thresholds: worked examples, hard inputs, and agreement with scikit-learn."""

import threading
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hanbetsu import _core, metrics
from hanbetsu.metrics import average_precision_score, roc_auc_score
from numpy.testing import assert_allclose, assert_array_equal
from reference import metrics as reference
from sklearn import metrics as sklearn
from sklearn.exceptions import UndefinedMetricWarning

Y = [1] * 5 + [0] * 5
SCORES = [0.9, 0.8, 0.7, 0.55, 0.4, 0.6, 0.5, 0.35, 0.3, 0.1]

WEIGHTED = {
    "auc": roc_auc_score,
    "max_fpr": lambda *data, **options: roc_auc_score(*data, max_fpr=0.3, **options),
    "average_precision": average_precision_score,
    "partial_auc": lambda *data, **options: metrics.partial_auc(*data, sensitivity=(0.5, 1), **options),
    "roc_curve": metrics.roc_curve,
    "precision_recall_curve": metrics.precision_recall_curve,
    "best_threshold": metrics.best_threshold,
}
EVERY = WEIGHTED | {
    "compare_independent_auc": lambda y, scores, **options: metrics.compare_independent_auc(
        y, np.arange(len(y)) % 3, y, scores, **options
    ),
    "auc_interval": metrics.auc_interval,
    "compare_auc": lambda y, scores, **options: metrics.compare_auc(
        y, scores, np.arange(len(y)) % 3, **options
    ),
}
every_metric = pytest.mark.parametrize("metric", EVERY.values(), ids=EVERY)
weighted_metric = pytest.mark.parametrize("metric", WEIGHTED.values(), ids=WEIGHTED)


def flat(result):
    return np.hstack(result if isinstance(result, tuple) else [result])


def test_auc_counts_winning_pairs():
    assert roc_auc_score(Y, SCORES) == 22 / 25
    fpr, tpr, thresholds = metrics.roc_curve(Y, SCORES, drop_intermediate=False)
    at = list(thresholds).index(0.55)
    assert [fpr[at], tpr[at]] == pytest.approx([0.2, 0.8])


def test_pair_count_is_exact_above_32_bits():
    n = 70_000
    y, scores = np.arange(2 * n) % 2, np.arange(2.0 * n)
    assert _core.metrics.count_pairs(y, scores, None) == (n * (n + 1), n, n)
    assert roc_auc_score(y, scores) == (n + 1) / (2 * n)


@every_metric
@pytest.mark.parametrize(
    ("negative", "positive", "named"),
    [
        (False, True, False),
        (-1, 1, False),
        (0.0, 1.0, False),
        (1, 0, True),
        (2, 1, True),
        (1, 2, True),
        ("control", "case", True),
        ("良品", "不良", True),
        (2**63, 2**63 + 1, True),
    ],
)
def test_every_metric_takes_the_same_positive_class(metric, negative, positive, named):
    y = [positive if label else negative for label in Y]
    expected = flat(metric(Y, SCORES))
    assert_array_equal(flat(metric(y, SCORES, pos_label=positive)), expected)
    if not named:
        assert_array_equal(flat(metric(np.array(y), np.array(SCORES))), expected)


@every_metric
@pytest.mark.parametrize(
    "y", [["case", "control"] * 2, [1, 2, 1, 2], [0, 1, -1, 1], [0, 1, 2, 1], np.uint8([255, 1, 1, 255])]
)
def test_the_positive_class_is_never_guessed(metric, y):
    with pytest.raises(ValueError, match="pos_label"):
        metric(np.array(y), np.array([0.9, 0.1, 0.8, 0.2]))


@every_metric
@pytest.mark.parametrize(
    ("y", "pos_label"), [(["no", "yes"], "Yes"), ([0, 1], 2), ([0, 1], "1"), ([2, 3], 1), ([0, 1], -1)]
)
def test_an_unknown_pos_label_is_refused(metric, y, pos_label):
    with pytest.raises(ValueError, match="not among the labels"):
        metric(y, [0.1, 0.9], pos_label=pos_label)


def test_a_named_class_stands_against_all_others():
    assert roc_auc_score(["a", "b", "c", "b"], [1, 4, 3, 2], pos_label="b") == 3 / 4


@every_metric
@pytest.mark.parametrize("n", [10, 50_000])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_nan_score_is_refused_by_row(metric, n, dtype):
    scores = np.arange(n, dtype=dtype)
    scores[n - 3] = -np.nan
    with pytest.raises(ValueError, match=f"NaN at row {n - 3}"):
        metric(np.arange(n) % 2, scores)


@every_metric
@pytest.mark.parametrize(
    ("y", "scores", "cause"),
    [
        ([], [], "empty"),
        ([0, 1, 1], [1, 2], "inconsistent"),
        (np.array([0, 1, np.nan]), np.arange(3), "NaN"),
        (np.array([0, 1, 0.5]), np.arange(3), "continuous"),
        ([0, 1, None], [1, 2, 3], "missing"),
        ([0, 1, 1], [1, 2, None], "missing"),
        ([0, 1, 1], np.ma.masked_equal([1, 2, 3], 2), "masked"),
        ([0, 1, 1], ["1", "2", "3"], "not numeric"),
        ([0, 1, 1], [1j, 2, 3], "Complex"),
    ],
)
def test_bad_input_is_refused(metric, y, scores, cause):
    with pytest.raises(ValueError, match=cause):
        metric(y, scores)


@weighted_metric
@pytest.mark.parametrize("weights", [[1, -1, 2], [1, np.nan, 1], [1, np.inf, 1], [1, 1], [1e308] * 3])
def test_bad_weights_are_refused(metric, weights):
    with pytest.raises(ValueError, match="sample_weight"):
        metric([0, 1, 1], [2, 1, 3], sample_weight=weights)


@weighted_metric
@pytest.mark.parametrize("scale", [1, 2.0**-1070, 2.0**1000])
def test_a_weight_is_a_number_of_copies(metric, scale):
    weights = np.array([0, 2, 1, 3, 1, 2, 0, 1, 4, 1])
    expected = flat(metric(np.repeat(Y, weights), np.repeat(SCORES, weights)))
    assert_allclose(flat(metric(Y, SCORES, sample_weight=weights * scale)), expected, rtol=1e-14)


@every_metric
def test_no_positives_give_nan_and_a_warning(metric):
    with pytest.warns(UndefinedMetricWarning):
        assert np.isnan(flat(metric(np.zeros(3, int), np.arange(3.0)))).any()


@pytest.mark.parametrize(("y", "weights"), [([1, 1], None), ([0, 1], [0, 1]), ([0, 1], [0, 0])])
def test_auc_of_one_class_is_nan(y, weights):
    with pytest.warns(UndefinedMetricWarning):
        assert np.isnan(roc_auc_score(y, [0.1, 0.2], sample_weight=weights))


def test_average_precision_of_a_constant_score_is_the_prevalence():
    assert average_precision_score([1] + [0] * 7, [0.3] * 8) == 1 / 8


def test_infinite_scores_rank_like_any_other():
    assert roc_auc_score([0, 1, 0, 1], [-np.inf, np.inf, 2.0, 1.0]) == 3 / 4


@pytest.mark.parametrize(
    "scores",
    [
        200.0 + np.arange(4),
        np.arange(4) * 1e-300,
        1 + np.arange(4) * 2.0**-52,
        np.arange(4) + 2**60,
        -1.0 * np.arange(4),
        np.array([0.0, -0.0, 0.0, -0.0]),
        np.arange(4, dtype=np.float16),
        np.arange(4, dtype=">i8") - 2**60,
        1 + np.arange(4) * np.finfo(np.longdouble).eps,
        np.array([2**70 + k for k in range(4)]),
        np.array([1 + Fraction(k, 10**30) for k in range(4)]),
    ],
    ids=lambda scores: str(scores.dtype),
)
def test_only_the_exact_order_matters(scores):
    y = np.array([False, True, False, True])
    assert roc_auc_score(y, scores) == reference.auc_by_all_pairs(y, scores)
    _, tpr, thresholds = metrics.roc_curve(y, scores, drop_intermediate=False)
    assert [(scores >= threshold)[y].mean() for threshold in thresholds] == tpr.tolist()
    best = metrics.best_threshold(y, scores)
    assert (scores >= best.threshold)[y].mean() == best.sensitivity


@every_metric
@pytest.mark.parametrize(
    "hold", [pd.Series, pl.Series, tuple, lambda values: pd.Series(values).convert_dtypes(), pd.DataFrame]
)
def test_columns_as_people_hold_them(metric, hold):
    assert_array_equal(flat(metric(hold(Y), hold(SCORES))), flat(metric(Y, SCORES)))


def test_thresholds_for_each_goal():
    assert metrics.best_threshold(Y, SCORES) == (0.7, 0.6, 1.0)
    assert metrics.best_threshold(Y, SCORES, miss_cost=3) == (0.4, 1.0, 0.6)
    assert metrics.best_threshold(Y, SCORES, min_sensitivity=0.8) == (0.55, 0.8, 0.8)
    assert metrics.best_threshold(Y, SCORES, min_specificity=0.8) == (0.55, 0.8, 0.8)
    assert metrics.best_threshold([0, 1], [0.5, 0.2], min_specificity=1) == (np.nextafter(0.5, 1), 0, 1)


@pytest.mark.parametrize(
    ("metric", "options"),
    [
        (metrics.best_threshold, {"miss_cost": 0}),
        (metrics.best_threshold, {"min_sensitivity": 95}),
        (metrics.best_threshold, {"min_specificity": np.nan}),
        (metrics.best_threshold, {"miss_cost": 2, "min_specificity": 0.5}),
        (metrics.partial_auc, {"specificity": 0.9}),
        (metrics.partial_auc, {"specificity": (0, 1), "sensitivity": (0, 1)}),
        (roc_auc_score, {"max_fpr": 0}),
        (roc_auc_score, {"average": "mean"}),
        (roc_auc_score, {"multi_class": "all"}),
        (metrics.auc_interval, {"level": 95}),
        (metrics.auc_interval, {"method": "exact"}),
        (metrics.auc_interval, {"n_resamples": -1}),
    ],
)
def test_bad_options_are_refused_by_name(metric, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        metric(np.array(Y), np.array(SCORES), **options)


@pytest.mark.parametrize("max_fpr", [1e-20, 0.05, 0.5, 1])
def test_max_fpr_matches_scikit_learn(max_fpr):
    rng = np.random.default_rng(0)
    y, scores = rng.random(300) < 0.4, rng.random(300).round(1)
    assert roc_auc_score(y, scores, max_fpr=max_fpr) == pytest.approx(
        sklearn.roc_auc_score(y, scores, max_fpr=max_fpr)
    )


@pytest.fixture
def four_classes():
    rng = np.random.default_rng(1)
    y = rng.choice(4, 400, p=[0.5, 0.3, 0.15, 0.05])
    scores = rng.integers(1, 9, (400, 4)) + 3 * np.eye(4)[y]
    return np.array(list("abcd"))[y], scores / scores.sum(axis=1, keepdims=True), rng.random(400)


@pytest.mark.parametrize("average", ["macro", "weighted", "micro", None])
def test_one_vs_rest_matches_scikit_learn(four_classes, average):
    y, scores, weights = four_classes
    options = {"average": average, "sample_weight": weights}
    assert roc_auc_score(y, scores, multi_class="ovr", **options) == pytest.approx(
        sklearn.roc_auc_score(y, scores, multi_class="ovr", **options)
    )
    assert average_precision_score(y, scores, **options) == pytest.approx(
        sklearn.average_precision_score(y, scores, **options)
    )


@pytest.mark.parametrize("average", ["macro", "weighted"])
@pytest.mark.parametrize("absent", ["", "c"])
def test_one_vs_one_matches_scikit_learn(four_classes, average, absent):
    y, scores, _ = four_classes
    y, scores = y[y != absent], scores[y != absent]
    if absent:
        expected = roc_auc_score(y, scores[:, [0, 1, 3]], multi_class="ovo", average=average)
    else:
        expected = sklearn.roc_auc_score(y, scores, multi_class="ovo", average=average)
    assert roc_auc_score(
        y, pd.DataFrame(scores[:, ::-1]), multi_class="ovo", average=average, labels=list("dcba")
    ) == pytest.approx(expected)


@pytest.mark.parametrize("average", ["macro", "weighted", "micro", "samples", None])
def test_several_labels_per_row_match_scikit_learn(average):
    rng = np.random.default_rng(2)
    y, scores, weights = (
        rng.permuted(np.tile([0, 0, 1, 1], (50, 1)), axis=1),
        rng.random((50, 4)),
        rng.random(50),
    )
    for name in ("roc_auc_score", "average_precision_score"):
        ours, theirs = (
            getattr(module, name)(y, scores, average=average, sample_weight=weights)
            for module in (metrics, sklearn)
        )
        assert ours == pytest.approx(theirs)


@pytest.mark.parametrize("multi_class", ["ovr", "ovo"])
def test_many_classes_take_raw_margins(multi_class):
    assert roc_auc_score([0, 1, 2], 5 * np.eye(3) - 1, multi_class=multi_class) == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "multi_class"),
        ({"multi_class": "ovr", "labels": list("abc")}, "4 columns for 3 classes"),
        ({"multi_class": "ovr", "labels": list("abce")}, "'d'"),
        ({"multi_class": "ovr", "labels": list("abcc")}, "once"),
        ({"multi_class": "ovr", "pos_label": "a"}, "pos_label"),
        ({"multi_class": "ovo", "sample_weight": np.ones(400)}, "sample_weight"),
    ],
)
def test_many_classes_refuse_what_does_not_fit(four_classes, options, cause):
    with pytest.raises(ValueError, match=cause):
        roc_auc_score(*four_classes[:2], **options)


def test_too_many_rows_are_refused_at_once():
    rows = np.broadcast_to(np.int8(1), 2**32)
    with pytest.raises(ValueError, match="at most"):
        roc_auc_score(rows, rows)


@pytest.mark.filterwarnings("ignore:.* is undefined")
def test_arrays_may_change_during_a_call():
    rng = np.random.default_rng(3)
    y, scores, weights = rng.random(100_000) < 0.5, rng.random(100_000), np.ones(100_000)
    done = threading.Event()

    def scramble():
        while not done.is_set():
            np.logical_not(y, out=y)
            np.negative(scores, out=scores)
            np.subtract(1, weights, out=weights)

    thread = threading.Thread(target=scramble)
    thread.start()
    try:
        for _ in range(30):
            assert 0 <= roc_auc_score(y, scores) <= 1
            assert 0 <= roc_auc_score(y, scores, pos_label=False) <= 1
            assert 0 <= metrics.compare_auc(y, scores, scores).auc_b <= 1
            assert len(metrics.roc_curve(y, scores, sample_weight=weights)[0]) <= len(y) + 1
    finally:
        done.set()
        thread.join()


@weighted_metric
def test_a_label_without_weight_needs_no_pos_label(metric):
    found = metric([*Y, 2], [*SCORES, 0.45], sample_weight=[1] * 10 + [0])
    assert_allclose(flat(found), flat(metric(Y, SCORES)))
