"""Support vector machines: fits, batch scoring and the grid search."""

from functools import partial

import hanbetsu
import numpy as np
import sklearn.svm
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import scale

from bench.rows import OURS, Cases, Peers, Row, Settings, optional
from tests.reference import svm as reference

from ._svm_peers import PythonSVC, recomputed_gap

SCIKIT, INTELEX = "scikit-learn", "scikit-learn-intelex"
BOTH = (SCIKIT, INTELEX)
SCORED_ROWS = 10_000

# Data, C, kernel, and the peers to run. Where only one is named, the other is left out to keep the run short.
SMALL_FITS = [
    ("wine", 1, "rbf", BOTH),
    ("generated 200 x 4", 1, "rbf", BOTH),
    ("breast_cancer", 1, "rbf", BOTH),
    ("digits", 10, "rbf", BOTH),
    ("digits", 1, "poly", BOTH),
    ("generated 5000 x 20", 1, "rbf", BOTH),
    ("generated 5000 x 20", 1, "linear", BOTH),
    ("spam", 10, "rbf", BOTH),
]
LARGE_FITS = [
    ("spam", 0.1, "rbf", BOTH),
    ("spam", 10_000, "rbf", BOTH),
    ("spam", 10, "poly", BOTH),
    ("magic", 1, "rbf", BOTH),
    ("magic", 100, "rbf", BOTH),
    ("magic float32", 100, "rbf", (INTELEX,)),
    ("letter", 10, "rbf", BOTH),
    ("shuttle", 10, "rbf", (SCIKIT,)),
    ("a9a", 1, "rbf", (INTELEX,)),
    ("w8a", 1, "rbf", (INTELEX,)),
    ("w8a sparse", 1, "rbf", (INTELEX,)),
    ("mnist5k", 10, "rbf", BOTH),
    ("mnist5k odd or even", 10, "rbf", BOTH),
    ("generated 5000 x 500", 1, "rbf", BOTH),
    ("generated 500000 x 10 apart", 1, "rbf", (SCIKIT,)),
    ("magic", 1, "linear", (SCIKIT,)),
    ("letter", 1, "linear", (SCIKIT,)),
    ("shuttle", 1, "linear", (SCIKIT,)),
    ("mammography", 1, "linear", BOTH),
    ("mnist5k", 1, "linear", BOTH),
]


def load(settings, description):
    """Columns are standardised, except that indicators stay as they are and pixels are scaled to [0, 1]."""
    name, *words = description.split()
    if name == "generated":
        rng = np.random.default_rng(0)
        rows, features = int(words[0]), int(words[2])
        y = rng.integers(2, size=rows)
        X = (
            rng.standard_normal((rows, features))
            + y[:, None] * (6.5 if "apart" in words else 2) / features**0.5
        )
    else:
        X, labels = settings.dataset(name)
        X = X / X.max() if name in ("a9a", "w8a", "mnist5k", "digits") else scale(X)
        y = np.unique(labels, return_inverse=True)[1]
    gamma = 1 / (X.shape[1] * X.var())
    X = X.astype(np.float32) if "float32" in words else sparse.csr_matrix(X) if "sparse" in words else X
    return X, y % 2 if "odd" in words else y, gamma


def peer_classes(names):
    modules = {SCIKIT: sklearn.svm, INTELEX: optional("sklearnex.svm")}
    return {name: partial(modules[name].SVC, cache_size=2000) for name in names if modules[name]}


def same_scores(X, ours, theirs):
    """Both stop at a gap of 1e-3, so votes between close classes may differ on a few rows."""
    ours, theirs = ours.decision_function(X[:500]), theirs.decision_function(X[:500])
    assert np.mean(np.abs(ours - theirs) < 0.1) > 0.99


def fit_row(settings, description, C, kernel, names):
    X, y, gamma = load(settings, description)
    parameters = {"C": C, "kernel": kernel, "gamma": gamma}

    dense = X.toarray() if sparse.issparse(X) else X  # The peers take far longer on the sparse form.

    def fit(make):
        return lambda: make(**parameters).fit(X if make is hanbetsu.SVC else dense, y)

    def gaps(models):
        found = {
            name: recomputed_gap(models[name], dense, y, **parameters)
            for name in (OURS, *names)
            if name in models
        }
        assert found[OURS] <= 1e-3
        return "gaps: " + ", ".join(f"{gap:.1e} ({name})" for name, gap in found.items())

    peers = [
        Peers(
            {name: fit(make) for name, make in peer_classes(names).items()}, 20 if kernel == "linear" else 3
        )
    ]
    if len(y) <= 600:
        peers.append(Peers({"NumPy reference": fit(reference.SVC)}))
    if len(y) <= 200 and y.max() == 1:
        peers.append(Peers({"pure Python": lambda: PythonSVC(C, gamma).fit(X, y)}))
    return Row(fit(hanbetsu.SVC), peers, partial(same_scores, dense), gaps)


def scoring_row(settings, description, C, kernel, names):
    X, y, gamma = load(settings, description)
    # The peers are fitted on the support vectors alone, which gives the same model in less time.
    ours = hanbetsu.SVC(C=C, kernel=kernel, gamma=gamma).fit(X, y)
    vectors = X[ours.support_], y[ours.support_]
    theirs = {
        name: make(C=C, kernel=kernel, gamma=gamma).fit(*vectors)
        for name, make in peer_classes(names).items()
    }
    rows = X[:SCORED_ROWS]

    def same_labels(ours, theirs):
        assert np.mean(ours == theirs) > 0.995

    calls = {name: partial(model.predict, rows) for name, model in theirs.items()}
    return Row(
        partial(ours.predict, rows), [Peers(calls, 2)], same_labels, f"{len(ours.support_):,} support vectors"
    )


def search_row(settings, description, names):
    X, y, gamma = load(settings, description)
    Cs, gammas = np.logspace(-1, 3, 5), gamma * np.logspace(-5, 3, 5, base=2)

    def ours():
        return (
            hanbetsu.SVCCV(Cs=Cs, gammas=gammas, standardize=False).fit(X, y).cv_scores_.mean(axis=2).ravel()
        )

    def theirs(make):
        return (
            GridSearchCV(make(break_ties=True), {"C": Cs, "gamma": gammas})
            .fit(X, y)
            .cv_results_["mean_test_score"]
        )

    calls = {name: partial(theirs, make) for name, make in peer_classes(names).items()}
    return Row(ours, [Peers(calls, 20)], partial(assert_allclose, atol=0.012))


def cases(settings: Settings) -> Cases:
    for data, C, kernel, names in SMALL_FITS + LARGE_FITS * settings.full:
        family = "SVM linear fit" if kernel == "linear" else "SVM fit"
        yield f"{family}, {data}, {kernel}, C = {C:,}", partial(fit_row, settings, data, C, kernel, names)

    small = [("wine", 1), ("breast_cancer", 1), ("digits", 10), ("generated 5000 x 20", 1), ("spam", 10)]
    large = [("magic", 1), ("letter", 10), ("shuttle", 10), ("a9a", 1), ("mnist5k", 10)]
    for data, C in small + [*large, ("mnist5k odd or even", 10), ("generated 5000 x 500", 1)] * settings.full:
        names = BOTH if (data, C) in small else (INTELEX,)
        yield f"SVM scoring, {data}, rbf", partial(scoring_row, settings, data, C, "rbf", names)
    yield "SVM scoring, digits, linear", partial(scoring_row, settings, "digits", 1, "linear", BOTH)

    searches = [("wine", BOTH), ("breast_cancer", BOTH)]
    for data, names in (
        searches + [("digits", BOTH), ("generated 2000 x 20", BOTH), ("spam", (INTELEX,))] * settings.full
    ):
        yield f"SVCCV, {data}, 5 x 5 x 5 folds", partial(search_row, settings, data, names)
