"""Intervals and tests: pROC's figures, and coverage by simulation."""

import json

import numpy as np
import pytest
from hanbetsu import metrics
from numpy.testing import assert_allclose
from reference import metrics as reference
from scipy.stats import norm, t

MARKERS = ["s100b", "ndka", "wfns", "age"]


@pytest.fixture(scope="module")
def asah(test_data):
    return json.loads((test_data / "reference" / "asah_roc.json").read_text())


@pytest.fixture(params=MARKERS)
def marker(asah, request):
    return np.array(asah["y"]) == 1, np.array(asah["scores"][request.param]), asah["roc"][request.param]


def exactly(expected):
    return pytest.approx(expected, abs=1e-12, rel=0, nan_ok=True)


def test_wald_intervals_match_proc(marker):
    y, scores, proc = marker
    for level in (90, 95):
        result = metrics.auc_interval(y, scores, method="wald", level=level / 100)
        assert list(result) == exactly([proc["auc"], proc["delong_var"], *proc[f"ci{level}"]])


@pytest.mark.filterwarnings("ignore:The standardised area is undefined")
def test_partial_areas_match_proc(marker):
    y, scores, proc = marker
    for case in proc["partial_auc"]:
        limits = {case["focus"]: case["range"]}
        assert metrics.partial_auc(y, scores, **limits) == exactly(case["raw"])
        assert metrics.partial_auc(y, scores, standardized=True, **limits) == exactly(
            case["mcclish"] or np.nan
        )


def test_curves_match_proc(marker):
    y, scores, proc = marker
    fpr, tpr, thresholds = metrics.roc_curve(y, scores, drop_intermediate=False)
    assert list(tpr[::-1]) == exactly(proc["curve"]["sensitivity"])
    assert list(1 - fpr[::-1]) == exactly(proc["curve"]["specificity"])
    assert list((thresholds[1:-1] + thresholds[2:])[::-1] / 2) == exactly(proc["curve"]["thresholds"][1:-1])
    assert np.interp(0.1, fpr, tpr) == exactly(proc["sensitivity_at_specificity_0.9"])


def test_best_thresholds_match_proc(marker):
    y, scores, proc = marker
    cost_at_our_prevalence = 5 * (0.2 / 0.8) / (y.sum() / (~y).sum())
    for name, goal in (("youden", {}), ("youden_cost5_prevalence0.2", {"miss_cost": cost_at_our_prevalence})):
        expected, best = proc[f"best_{name}"], metrics.best_threshold(y, scores, **goal)
        assert best.threshold == scores[scores > expected["threshold"][0]].min()
        report = metrics.confusion_report(y, scores >= best.threshold)
        for rate in ("tp", "fp", "tn", "fn", "sensitivity", "specificity", "npv"):
            assert [getattr(report, rate)] == exactly(expected[rate])
        assert [report.precision] == exactly(expected["ppv"])


def test_paired_tests_match_proc(asah):
    for case in asah["paired_delong"]:
        test = metrics.compare_auc(asah["y"], asah["scores"][case["a"]], asah["scores"][case["b"]])
        assert [test.z, test.p_value, test.low, test.high] == exactly(
            [case["z"], case["p"], *case["ci95_diff"]]
        )


def test_the_unpaired_test_matches_proc(asah):
    case = asah["unpaired_delong"]
    y, scores, first = (
        np.array(asah["y"]),
        np.array(asah["scores"][case["score"]]),
        np.array(case["in_first_group"]),
    )
    test = metrics.compare_independent_auc(y[first], scores[first], y[~first], scores[~first])
    assert [test.auc_a, test.auc_b, test.z, test.p_value] == exactly([*case["auc"], case["D"], case["p"]])
    # SciPy 1.15's t.ppf is good to only ten digits.
    assert t.sf((test.high - test.low) / 2 / np.sqrt(test.variance), case["df"]) / 0.025 == exactly(1)


def binormal(rng, auc, positives, negatives):
    y = np.arange(positives + negatives) < positives
    return y, rng.standard_normal(len(y)) + y * np.sqrt(2) * norm.ppf(auc)


def coverage(auc, positives, negatives, method="logit", trials=2000):
    rng = np.random.default_rng(0)
    y, _ = binormal(rng, auc, positives, negatives)
    samples = rng.standard_normal((trials, len(y))) + y * np.sqrt(2) * norm.ppf(auc)
    intervals = [metrics.auc_interval(y, scores, method=method) for scores in samples]
    return np.mean([interval.low <= auc <= interval.high for interval in intervals])


@pytest.mark.parametrize("auc", [0.5, 0.8, 0.95])
@pytest.mark.parametrize(("positives", "negatives"), [(10, 10), (10, 30), (50, 50), (100, 1000)])
def test_the_default_interval_covers(auc, positives, negatives):
    assert 0.925 <= coverage(auc, positives, negatives) <= 0.985


@pytest.mark.parametrize(
    ("positives", "negatives", "auc"),
    [(10, 100, 0.95), (10, 1000, 0.8), (10, 1000, 0.95), (1000, 10, 0.95), (10, 1000, 0.05), (30, 600, 0.99)],
)
def test_the_default_interval_covers_with_a_rare_class(positives, negatives, auc):
    assert 0.94 <= coverage(auc, positives, negatives) <= 0.995


def test_one_misranked_pair_does_not_make_a_rare_class_look_certain():
    y, scores = np.arange(1010) >= 1000, np.arange(1010.0)
    perfect = metrics.auc_interval(y, scores)
    scores[1000] = 998.5
    assert metrics.auc_interval(y, scores).low == pytest.approx(perfect.low, abs=0.01)


@pytest.mark.parametrize(
    ("true_auc", "positives", "negatives"), [(0.9, 20, 30), (0.9, 10, 30), (0.7, 30, 900)]
)
def test_the_default_interval_is_symmetric_in_the_logit(true_auc, positives, negatives):
    auc, variance, low, high = metrics.auc_interval(
        *binormal(np.random.default_rng(1), true_auc, positives, negatives), level=0.9
    )
    margin = norm.ppf(0.95) * np.sqrt(variance) / (auc * (1 - auc))
    assert [np.log(end / (1 - end)) - np.log(auc / (1 - auc)) for end in (low, high)] == pytest.approx(
        [-margin, margin]
    )


@pytest.mark.parametrize("method", ["logit", "bootstrap"])
def test_a_perfect_score_gets_an_interval_that_narrows_with_the_sample(method):
    lows = []
    for n in (5, 10, 100):
        y, scores = np.arange(2 * n) >= n, np.arange(2 * n)
        perfect, worst = (metrics.auc_interval(y, sign * scores, method=method) for sign in (1, -1))
        assert (perfect.auc, perfect.high, worst.auc, worst.low) == (1, 1, 0, 0)
        assert worst.high == pytest.approx(1 - perfect.low)
        lows.append(perfect.low)
    assert 0.5 < lows[0] < lows[1] < lows[2] < 0.99


def test_one_positive_gives_an_auc_but_no_interval():
    with pytest.warns(UserWarning, match="two rows"):
        auc, *rest = metrics.auc_interval([0, 0, 1], [1, 3, 2])
    assert auc == 0.5
    assert np.isnan(rest).all()


def test_the_bootstrap_agrees_with_resampling_each_class():
    rng = np.random.default_rng(2)
    y, scores = binormal(rng, 0.8, 15, 40)
    scores = scores.round(1)
    resamples = np.hstack([rng.choice(scores[y], (4000, 15)), rng.choice(scores[~y], (4000, 40))])
    aucs = [float(reference.auc_by_ranks(y, resample)) for resample in resamples]
    result = metrics.auc_interval(y, scores, method="bootstrap", n_resamples=20_000)
    assert_allclose([result.low, result.high], np.quantile(aucs, [0.025, 0.975]), atol=0.01)
    assert result.variance == pytest.approx(np.var(aucs), rel=0.1)


def test_the_bootstrap_depends_on_the_seed_and_not_on_the_order():
    y, scores = binormal(np.random.default_rng(3), 0.8, 30, 30)

    def run(step, seed):
        return metrics.auc_interval(y[::step], scores[::step], method="bootstrap", random_state=seed)

    assert run(1, 5) == run(-1, 5) != run(1, 6)
    assert run(1, None) == run(1, None)
    assert (
        run(1, np.random.default_rng(1))
        == run(1, np.random.default_rng(1))
        != run(1, np.random.RandomState(1))
    )


def test_the_paired_test_holds_its_level():
    rng = np.random.default_rng(4)
    y, _ = binormal(rng, 0.5, 40, 60)
    shared = rng.standard_normal((2000, 1, 100)) + 1.5 * y
    p_values = np.array(
        [metrics.compare_auc(y, *pair).p_value for pair in shared + rng.standard_normal((2000, 2, 100))]
    )
    assert 0.035 < (p_values < 0.05).mean() < 0.065


def test_scores_that_rank_alike_do_not_differ():
    y, scores = binormal(np.random.default_rng(5), 0.8, 9, 9)
    assert metrics.compare_auc(y, scores, np.exp(scores))[:5] == (0, 0, 1, 0, 0)


def test_a_difference_without_variance_cannot_be_tested():
    with pytest.warns(UserWarning, match="no variance"):
        test = metrics.compare_auc([0, 0, 1, 1], [1, 2, 3, 4], [1, 1, 1, 1])
    assert test.difference == 0.5
    assert np.isnan(test.p_value)


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda y, scores: metrics.roc_auc_score(y, scores, max_fpr="0.1"), "max_fpr"),
        (lambda y, scores: metrics.partial_auc(y, scores, specificity=("0.9", 1)), "range"),
        (lambda y, scores: metrics.best_threshold(y, scores, miss_cost=[3]), "miss_cost"),
        (lambda y, scores: metrics.compare_auc(y, scores, scores, level=None), "level"),
        (lambda y, scores: metrics.confusion_report(y, y).at_prevalence("1%"), "prevalence"),
    ],
)
def test_an_option_that_is_not_a_number_is_refused_by_name(call, name):
    with pytest.raises(ValueError, match=name):
        call([0, 0, 1, 1], [1, 3, 2, 4])
