"""AUC, curves and confusion counts."""

from functools import partial

import numpy as np
import pandas as pd
from hanbetsu import metrics
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics as sklearn

from tests.reference import metrics as reference

from ..rows import Cases, Peers, Row, Settings, optional

MILLION = 1_000_000
SHAPES = {
    "smooth": lambda z: z,
    "float32": lambda z: z.astype(np.float32),
    "integer": lambda z: (z * 1e6).astype(np.int64),
    "saturated": lambda z: 1 / (1 + np.exp(-12 * z)),
    "tied": lambda z: np.round(1 / (1 + np.exp(-z)), 2),
    "sorted": lambda z: z,
    "outlier": lambda z: np.r_[1e300, z[1:]],
}


def sample(n, shape="smooth", positives=0.5, labels=bool):
    rng = np.random.default_rng(n)
    y = rng.permutation(n) < max(1, positives * n)
    z = rng.standard_normal(n) + y - 0.5
    order = np.argsort(z) if shape == "sorted" else slice(None)
    return y[order].astype(labels), SHAPES[shape](z[order])


def tuned_numpy_auc(y, scores):
    y = y.astype(bool, copy=False)
    positives, negatives = np.sort(scores[y]), np.sort(scores[~y])
    wins = negatives.searchsorted(positives, "left").sum() + negatives.searchsorted(positives, "right").sum()
    return wins / (2 * len(positives) * len(negatives))


def python_loop_auc(y, scores):
    positives = [score for score, label in zip(scores, y, strict=True) if label]
    negatives = [score for score, label in zip(scores, y, strict=True) if not label]
    wins = sum((a > b) + (a >= b) for a in positives for b in negatives)
    return wins / (2 * len(positives) * len(negatives))


def library_aucs(y, scores):
    """Each gets its input in the form that it likes best, made before the clock starts."""
    scors, rapidstats, polars, polars_ds = map(
        optional, ("scors", "rapidstats.metrics", "polars", "polars_ds")
    )
    flags = y.astype(bool)
    frame = polars and polars.DataFrame({"y": y.astype(np.uint32), "score": scores})
    return {
        "scikit-learn": partial(sklearn.roc_auc_score, y, scores) if len(y) <= 10 * MILLION else None,
        "scors": scors and partial(scors.roc_auc, flags, scores.astype(np.result_type(scores, np.float32))),
        "rapidstats": rapidstats and partial(rapidstats.roc_auc, flags, scores),
        "polars-ds": polars_ds and (lambda: frame.select(polars_ds.query_roc_auc("y", "score")).item()),
    }


def auc_row(n, shape="smooth", positives=0.5, labels=bool):
    y, scores = sample(n, shape, positives, labels)
    libraries, tuned = library_aucs(y, scores), {"tuned NumPy": partial(tuned_numpy_auc, y, scores)}
    if n >= MILLION:
        peers = [Peers(libraries, target=10), Peers(tuned, target=5 if positives == 0.5 else 3)]
    else:
        peers = [Peers(libraries | tuned, target=2)]
    if n <= 1000 and shape == "smooth":
        peers.append(Peers({"NumPy reference": lambda: float(reference.auc_by_all_pairs(y == 1, scores))}))
        peers.append(Peers({"Python loop": partial(python_loop_auc, y.tolist(), scores.tolist())}))
    return Row(partial(metrics.roc_auc_score, y, scores), peers, partial(assert_allclose, rtol=1e-6))


def against_sklearn(name, check, *arguments, **options):
    ours, theirs = (partial(getattr(module, name), *arguments, **options) for module in (metrics, sklearn))
    return Row(ours, [Peers({"scikit-learn": theirs}, target=10)], check)


def same_curve(dtype, ours, theirs):
    for own, other in zip(ours, theirs, strict=True):
        assert_allclose(own.astype(dtype), other, rtol=1e-12)


def curve_row(name, n, shape):
    # scikit-learn rounds precision and recall to the type of the scores.
    dtype = np.float32 if (name, shape) == ("precision_recall_curve", "float32") else np.float64
    check = partial(same_curve, dtype) if name.endswith("curve") else partial(assert_allclose, rtol=1e-10)
    return against_sklearn(name, check, *sample(n, shape))


def weighted_auc_row(n, shape):
    weights = np.random.default_rng(0).random(n)
    return against_sklearn(
        "roc_auc_score", partial(assert_allclose, rtol=1e-10), *sample(n, shape), sample_weight=weights
    )


def confusion_row(n, classes, labels):
    rng = np.random.default_rng(n)
    truth = rng.integers(classes, size=n)
    predicted = np.where(rng.random(n) < 0.8, truth, rng.integers(classes, size=n))
    return against_sklearn(
        "confusion_matrix", assert_array_equal, truth.astype(labels), predicted.astype(labels)
    )


def close(ours, theirs):
    assert_allclose(ours, theirs, rtol=1e-9)


def text_auc_row(n):
    y, scores = sample(n)
    labels = pd.Series(np.where(y, "sick", "healthy"))
    theirs = partial(sklearn.roc_auc_score, labels, scores)
    ours = partial(metrics.roc_auc_score, labels, scores, pos_label="sick")
    return Row(ours, [Peers({"scikit-learn": theirs}, target=10)], close)


def multi_class_row(n, multi_class):
    rng = np.random.default_rng(n)
    y, scores = rng.permutation(n) % 5, rng.dirichlet(np.ones(5), n)
    return against_sklearn("roc_auc_score", close, y, scores, multi_class=multi_class)


def partial_auc_row(n):
    return against_sklearn("roc_auc_score", close, *sample(n), max_fpr=0.1)


def threshold_row(n):
    y, scores = sample(n)

    def youden():
        fpr, tpr, _ = sklearn.roc_curve(y, scores)
        return (tpr - fpr).max()

    return Row(
        partial(metrics.best_threshold, y, scores),
        [Peers({"scikit-learn": youden}, target=10)],
        lambda ours, theirs: close(ours.sensitivity + ours.specificity - 1, theirs),
    )


def delong_row(name, n):
    y, first = sample(n)
    scores = (
        [first] if name == "auc_interval" else [first, first + np.random.default_rng(0).standard_normal(n)]
    )
    return Row(
        lambda: getattr(metrics, name)(y, *scores).variance,
        [Peers({"NumPy reference": partial(reference.delong_variance, y, *scores)})],
        close,
    )


def bootstrap_row(n):
    y, scores = sample(n)

    def resampled():
        rng, classes = np.random.default_rng(0), [np.flatnonzero(y), np.flatnonzero(~y)]
        draws = (np.concatenate([rng.choice(rows, len(rows)) for rows in classes]) for _ in range(2000))
        return np.quantile([tuned_numpy_auc(y[rows], scores[rows]) for rows in draws], [0.025, 0.975])

    return Row(
        lambda: metrics.auc_interval(y, scores, method="bootstrap")[2:],
        [Peers({"tuned NumPy": resampled})],
        partial(assert_allclose, atol=0.01),
    )


def report_row(n):
    y, scores = sample(n)
    truth, predicted = (pd.Series(np.where(flags, "sick", "healthy")) for flags in (y, scores > 0))
    theirs = partial(sklearn.precision_recall_fscore_support, truth, predicted)
    return Row(
        partial(metrics.confusion_report, truth, predicted, pos_label="sick"),
        [Peers({"scikit-learn": theirs}, target=10)],
        lambda ours, theirs: close([ours.precision, ours.sensitivity, ours.f1], np.array(theirs)[:3, 1]),
    )


def cases(settings: Settings) -> Cases:
    for n in (100, 1000, 10_000, 100_000, MILLION, *[10 * MILLION] * settings.full):
        family = "AUC" if n >= MILLION else "Small AUC"
        for shape in SHAPES if settings.full or n == MILLION else ["smooth"]:
            yield f"{family}, {n:,} {shape}", partial(auc_row, n, shape)
        if settings.full or n == MILLION:
            yield f"{family}, {n:,} int64 labels", partial(auc_row, n, labels=np.int64)
            yield f"{family}, {n:,} 1% positive", partial(auc_row, n, positives=0.01)
    if settings.full:
        yield f"AUC, {100 * MILLION:,} smooth", partial(auc_row, 100 * MILLION)

    curves = {
        "ROC curve": partial(curve_row, "roc_curve"),
        "Precision-recall curve": partial(curve_row, "precision_recall_curve"),
        "Average precision": partial(curve_row, "average_precision_score"),
        "Weighted AUC": weighted_auc_row,
    }
    for n in (1000, MILLION, *[30_000, 10 * MILLION] * settings.full):
        for family, row in curves.items():
            for shape in SHAPES if settings.full and n == MILLION else ["smooth"]:
                yield f"{family}, {n:,} {shape}", partial(row, n, shape)
        for classes, labels in (
            (2, bool),
            (2, np.int64),
            (10, np.int64),
            *[(1000, np.int64)] * settings.full,
        ):
            name = f"Confusion matrix, {n:,} {np.dtype(labels)} in {classes} classes"
            yield name, partial(confusion_row, n, classes, labels)

    others = {
        "AUC of pandas strings": text_auc_row,
        "AUC of 5 classes against the rest": partial(multi_class_row, multi_class="ovr"),
        "AUC of 5 classes in pairs": partial(multi_class_row, multi_class="ovo"),
        "Partial AUC": partial_auc_row,
        "Best threshold": threshold_row,
        "DeLong interval": partial(delong_row, "auc_interval"),
        "DeLong test": partial(delong_row, "compare_auc"),
        "Confusion report of pandas strings": report_row,
    }
    for n in (1000, MILLION if settings.full else 100_000):
        for family, row in others.items():
            yield f"{family}, {n:,}", partial(row, n)
    yield "Bootstrap interval, 1,000", partial(bootstrap_row, 1000)
