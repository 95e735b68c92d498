"""Seeded random problems against the NumPy reference. HANBETSU_TEST_ROUNDS repeats them with more seeds."""

import os

import hanbetsu
import numpy as np
import pytest
from hanbetsu import metrics
from numpy.testing import assert_allclose, assert_array_equal
from random_scores import SHAPES, draw, draw_weights
from reference import metrics as reference
from sklearn import metrics as sklearn

ROUNDS = range(int(os.environ.get("HANBETSU_TEST_ROUNDS", "1")))
# Around the sizes where all pairs give way to a grid, and one grid to bands and blocks.
SMALL = (4, 5, 7, 9, 16, 17, 33, 65, 100, 129, 131, 257, 263, 600, 1023, 1025, 2500)
LARGE = (16_384, 16_385, 70_001)

pytestmark = pytest.mark.filterwarnings("ignore:The test is undefined")


def problems(shape, sizes, seed):
    for round_number in ROUNDS:
        rng = np.random.default_rng([round_number, seed, list(SHAPES).index(shape)])
        for n in sizes:
            yield rng, *draw(rng, n, shape)


@pytest.mark.parametrize("shape", SHAPES)
def test_auc_equals_counting_all_pairs(shape):
    for rng, y, scores in problems(shape, SMALL * 3, 0):
        assert metrics.roc_auc_score(y, scores) == float(reference.auc_by_all_pairs(y, scores))
        weights = draw_weights(rng, y)
        expected = reference.auc_by_all_pairs(y, scores, weights)
        assert metrics.roc_auc_score(y, scores, sample_weight=weights) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("shape", SHAPES)
def test_large_auc_equals_the_rank_sum(shape):
    for _, y, scores in problems(shape, (9000, *LARGE, 300_000), 1):
        assert metrics.roc_auc_score(y, scores) == float(reference.auc_by_ranks(y, scores))


@pytest.mark.parametrize("shape", SHAPES)
def test_auc_and_its_variance_with_a_rare_class(shape):
    for rng, _, scores in problems(shape, (1100, 4095, 4096, 12_000, 40_000), 7):
        for rare in (2, 17, len(scores) // 100, len(scores) // 33):
            y = (rng.permutation(len(scores)) < rare) ^ (rare % 2 == 1)
            assert metrics.roc_auc_score(y, scores) == float(reference.auc_by_ranks(y, scores))
        variance = metrics.auc_interval(y, scores).variance
        assert variance == pytest.approx(reference.delong_variance(y, scores), rel=1e-9, abs=1e-30)


@pytest.mark.parametrize("order", ["shuffled", "rising", "falling"])
@pytest.mark.parametrize("distinct", [3, 40, 3000, 9000, 10**6])
def test_scores_that_start_tied_and_then_vary(order, distinct):
    rng = np.random.default_rng(distinct)
    y, scores = rng.random(200_000) < 0.3, np.r_[rng.integers(0, 5, 2000), rng.integers(0, distinct, 198_000)]
    if order != "shuffled":
        scores = np.sort(scores) * (1 if order == "rising" else -1)
    assert metrics.roc_auc_score(y, scores) == float(reference.auc_by_ranks(y, scores))
    assert_array_equal(
        metrics.roc_curve(y, scores, drop_intermediate=False)[:2], reference.roc_curve(y, scores)[:2]
    )


@pytest.mark.parametrize("row", [1, 511, 512, 8191, 8192, 8193, 19_999])
def test_one_row_out_of_order_is_noticed(row):
    y, scores = np.arange(20_000) % 2 == 1, np.arange(20_000.0)
    for moved in (row - 1, row - 1.5):
        scores[row] = moved
        assert metrics.roc_auc_score(y, scores) == float(reference.auc_by_ranks(y, scores))


def test_scores_that_all_collide_in_the_hash_table():
    rng = np.random.default_rng(0)
    colliding = np.arange(300, dtype=np.uint64) * np.uint64(pow(0x9E3779B97F4A7C15, -1, 2**64))
    y, scores = rng.random(100_000) < 0.5, ~rng.choice(colliding, 100_000).view(np.int64)
    scores[:1000] = scores[0]
    assert metrics.roc_auc_score(y, scores) == float(reference.auc_by_ranks(y, scores))


def test_a_class_that_only_seems_rare():
    rows = np.arange(100_000)
    y, scores = (rows > 5000) & (rows < 25_000), np.random.default_rng(0).random(len(rows))
    assert metrics.roc_auc_score(y, scores) == float(reference.auc_by_ranks(y, scores))


@pytest.mark.parametrize("positives", [0.01, 0.06, 0.99])
def test_large_auc_equals_counting_all_pairs(positives):
    rng = np.random.default_rng(0)
    y, scores = rng.random(20_000) < positives, rng.standard_normal(20_000).round(3)
    assert metrics.roc_auc_score(y, scores) == float(reference.auc_by_all_pairs(y, scores))


@pytest.mark.parametrize("shape", SHAPES)
def test_curves_and_their_areas(shape):
    for rng, y, scores in problems(shape, SMALL + LARGE, 2):
        weights = draw_weights(rng, y) if rng.random() < 0.5 else None
        fpr, tpr, thresholds = metrics.roc_curve(y, scores, sample_weight=weights, drop_intermediate=False)
        expected = reference.roc_curve(y, scores, weights)
        assert_allclose([fpr, tpr], expected[:2], atol=1e-12)
        assert thresholds[1:].tolist() == expected[2].tolist()
        assert (np.diff([fpr, tpr]) >= 0).all()
        assert fpr[-1] == tpr[-1] == 1
        assert metrics.roc_auc_score(y, scores, sample_weight=weights) == pytest.approx(
            reference.area(fpr, tpr), abs=1e-12
        )
        precision = metrics.average_precision_score(y, scores, sample_weight=weights)
        assert precision == pytest.approx(reference.average_precision(y, scores, weights), abs=1e-12)


@pytest.mark.parametrize("shape", SHAPES)
def test_each_threshold_reproduces_its_point(shape):
    for _, y, scores in problems(shape, (4, 30, 150), 3):
        for fpr, tpr, threshold in zip(*metrics.roc_curve(y, scores), strict=True):
            flagged = scores >= threshold
            assert (flagged[~y].mean(), flagged[y].mean()) == (fpr, tpr)
        for precision, recall, threshold in zip(*metrics.precision_recall_curve(y, scores), strict=False):
            flagged = scores >= threshold
            assert (y[flagged].mean(), flagged[y].mean()) == (precision, recall)


@pytest.mark.parametrize(
    "shape", ["smooth", "float32", "tied", "saturated", "integer", "half zeros", "constant"]
)
@pytest.mark.parametrize("curve", ["roc_curve", "precision_recall_curve"])
def test_thinned_curves_have_the_points_of_scikit_learn(shape, curve):
    for rng, y, scores in problems(shape, (4, 5, 9, 100, 20_000, 50_000), 4):
        options = {
            "sample_weight": np.ceil(draw_weights(rng, y)) if rng.random() < 0.5 else None,
            "drop_intermediate": True,
        }
        ours = getattr(metrics, curve)(y, scores, **options)
        # scikit-learn rounds its rates to the type of the scores.
        theirs = getattr(sklearn, curve)(y, scores.astype(float), **options)
        for own, other in zip(ours, theirs, strict=True):
            assert_array_equal(own, other)


@pytest.mark.parametrize("shape", SHAPES)
def test_delong_variances(shape):
    for rng, y, scores in problems(shape, SMALL[::2] + LARGE[1:], 5):
        other = np.round(rng.standard_normal(len(y)) + y, 3)
        assert metrics.auc_interval(y, scores).variance == pytest.approx(
            reference.delong_variance(y, scores), rel=1e-9, abs=1e-25
        )
        expected = reference.delong_variance(y, scores, other)
        assert metrics.compare_auc(y, scores, other).variance == pytest.approx(expected, rel=1e-9, abs=1e-25)


@pytest.mark.parametrize("shape", SHAPES)
def test_no_threshold_beats_the_best(shape):
    for rng, y, scores in problems(shape, (4, 9, 100, 1025, 20_000), 6):
        fpr, tpr, _ = reference.roc_curve(y, scores)
        cost, least = rng.choice([0.01, 1, 7.5]), rng.choice([0, 0.61, 0.93, 1])
        goals = [
            ({}, lambda fpr, tpr: tpr - fpr),
            ({"miss_cost": cost}, lambda fpr, tpr, y=y, cost=cost: cost * tpr * y.mean() - fpr * (~y).mean()),
            ({"min_sensitivity": least}, lambda fpr, tpr, least=least: np.where(tpr >= least, -fpr, -9)),
            (
                {"min_specificity": least},
                lambda fpr, tpr, least=least: np.where(1 - fpr >= least - 1e-12, tpr, -9),
            ),
        ]
        for goal, merit in goals:
            best = metrics.best_threshold(y, scores, **goal)
            flagged = scores >= best.threshold
            assert (flagged[y].mean(), (~flagged)[~y].mean()) == (best.sensitivity, best.specificity)
            assert merit(flagged[~y].mean(), best.sensitivity) == pytest.approx(
                merit(fpr, tpr).max(), abs=1e-12
            )


@pytest.mark.parametrize("shape", ["smooth", "tied", "boolean", "special"])
def test_partial_areas(shape):
    for rng, y, scores in problems(shape, (*SMALL[:12], 17_000), 7):
        weights = draw_weights(rng, y)
        fpr, tpr, _ = reference.roc_curve(y, scores, weights)
        low, high = np.sort(rng.choice([0, 0.1, 0.5, rng.random(), 1], 2, replace=False))
        area = metrics.partial_auc(y, scores, specificity=(low, high), sample_weight=weights)
        assert area == pytest.approx(reference.partial_area(fpr, tpr, 1 - high, 1 - low), abs=1e-12)
        area = metrics.partial_auc(y, scores, sensitivity=(low, high), sample_weight=weights)
        assert area == pytest.approx(reference.partial_area(tpr, 1 - fpr, low, high), abs=1e-12)


@pytest.mark.parametrize("dtype", [bool, np.int8, np.int64, np.uint16, np.float32, "U2", object])
def test_confusion_counts(dtype):
    for round_number in ROUNDS:
        rng = np.random.default_rng(round_number)
        for n in (*SMALL, 4097, 150_000):
            names = rng.choice(12, rng.integers(1, 6), replace=False) if rng.random() < 0.6 else np.arange(2)
            truth, predicted = rng.choice(names, (2, n)).astype(dtype)
            weights = rng.random(n) if rng.random() < 0.3 else None
            labels = [False, True] if dtype is bool else np.union1d(truth, predicted)
            expected = reference.confusion_matrix(truth, predicted, labels, weights)
            matrix = metrics.confusion_matrix(truth, predicted, sample_weight=weights)
            assert_allclose(matrix, expected, rtol=1e-12)
            assert (matrix.dtype, matrix.shape) == (expected.dtype, expected.shape)


@pytest.mark.parametrize("shape", ["smooth", "tied", "saturated"])
def test_results_do_not_depend_on_the_threads(shape):
    rng = np.random.default_rng(8)
    y, scores = draw(rng, 200_000, shape)
    weights, other = rng.random(len(y)), rng.random(len(y))

    def results():
        return np.concatenate(
            [
                *metrics.roc_curve(y, scores, sample_weight=weights),
                [metrics.roc_auc_score(y, scores, sample_weight=weights)],
                [metrics.average_precision_score(y, scores, sample_weight=weights)],
                metrics.auc_interval(y, scores, method="bootstrap", n_resamples=8),
                metrics.compare_auc(y, scores, other),
                metrics.confusion_matrix(y, other > 0.5, sample_weight=weights).ravel(),
            ]
        )

    threads = hanbetsu.get_num_threads()
    try:
        hanbetsu.set_num_threads(1)
        alone = results()
        hanbetsu.set_num_threads(3)
        assert_array_equal(results(), alone)
    finally:
        hanbetsu.set_num_threads(threads)
