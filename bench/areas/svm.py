"""Support vector machines: fits, batch scoring and the grid search."""

from functools import partial

import hanbetsu
import numpy as np
import sklearn.svm
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import scale

from bench.rows import OURS, Cases, Peers, Row, Settings, optional
from tests.reference import svm as reference

from ._svm_peers import PythonSVC, recomputed_gap

SCIKIT, INTELEX = "scikit-learn", "scikit-learn-intelex"
BOTH = (SCIKIT, INTELEX)
SCORED_ROWS = 10_000
FORMS = {
    "float32": lambda X: X.astype(np.float32),
    "Fortran": np.asfortranarray,
    "pandas": lambda X: optional("pandas").DataFrame(X),
    "sparse": sparse.csr_matrix,
}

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
    ("generated 5000 x 500 float32", 1, "rbf", (INTELEX,)),
    ("generated 200 x 20000", 1, "rbf", BOTH),
    ("generated 500000 x 10 apart", 1, "rbf", (SCIKIT,)),
    ("clustered 4000 x 80 in 2", 1, "rbf", BOTH),
    ("clustered 4000 x 80 in 2 float32", 1, "rbf", BOTH),
    ("clustered 4000 x 80 in 2 pandas", 1, "rbf", BOTH),
    ("clustered 3000 x 250 in 6", 10, "rbf", BOTH),
    ("clustered 8000 x 16 in 12", 10, "rbf", BOTH),
    ("clustered 12000 x 30 in 2", 1, "poly", BOTH),
    ("clustered 4000 x 20 in 2", 1, "precomputed", (SCIKIT,)),
    ("clustered 8000 x 40 in 3", 0.1, "linear", BOTH),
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
    elif name == "clustered":
        rows, features, classes = (int(word) for word in words[:5:2])
        X, y = make_classification(
            rows, features, n_informative=features // 2, n_classes=classes, class_sep=1.5, random_state=7
        )
        X = scale(X)
    else:
        X, labels = settings.dataset(name)
        X = X / X.max() if name in ("a9a", "w8a", "mnist5k", "digits") else scale(X)
        y = np.unique(labels, return_inverse=True)[1]
    gamma = 1 / (X.shape[1] * X.var())
    for form in FORMS.keys() & words:
        X = FORMS[form](X)
    return X, y % 2 if "odd" in words else y, gamma


def peer_classes(names):
    modules = {SCIKIT: sklearn.svm, INTELEX: optional("sklearnex.svm")}
    return {name: partial(modules[name].SVC, cache_size=2000) for name in names if modules[name]}


def for_peers(X):
    """They take far longer on the sparse form."""
    return X.toarray() if sparse.issparse(X) else X


def same_scores(X, ours, theirs):
    """Both stop at a gap of 1e-3, so votes between close classes may differ on a few rows."""
    ours, theirs = ours.decision_function(X[:500]), theirs.decision_function(X[:500])
    assert np.mean(np.abs(ours - theirs) < 0.1) > 0.99


def fit_row(settings, description, C, kernel, names):
    X, y, gamma = load(settings, description)
    parameters = {"C": C, "kernel": kernel, "gamma": gamma}
    X = rbf_kernel(X, gamma=gamma) if kernel == "precomputed" else X
    dense = for_peers(X)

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


def scoring_row(settings, description, C, kernel, names, method="predict"):
    X, y, gamma = load(settings, description)
    # The peers are fitted on the support vectors alone, which gives the same model in less time.
    ours = hanbetsu.SVC(C=C, kernel=kernel, gamma=gamma).fit(X, y)
    vectors = for_peers(X[ours.support_]), y[ours.support_]
    theirs = {
        name: make(C=C, kernel=kernel, gamma=gamma).fit(*vectors)
        for name, make in peer_classes(names).items()
    }
    rows = X[:SCORED_ROWS]

    def same(ours, theirs):
        assert np.mean(np.abs(ours - theirs) < 0.1) > 0.995

    calls = {name: partial(getattr(model, method), for_peers(rows)) for name, model in theirs.items()}
    note = f"{len(ours.support_):,} support vectors"
    return Row(partial(getattr(ours, method), rows), [Peers(calls, 2)], same, note)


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
    large += [("a9a sparse", 1), ("mnist5k odd or even", 10), ("clustered 3000 x 250 in 6", 10)]
    large += [(f"clustered 4000 x 80 in 2{form}", 1) for form in ("", " float32", " Fortran")]
    large += [(f"generated 5000 x 500{form}", 1) for form in ("", " float32")]
    for data, C in small + large * settings.full:
        names = BOTH if (data, C) in small else (INTELEX,)
        yield f"SVM scoring, {data}, rbf", partial(scoring_row, settings, data, C, "rbf", names)
    yield "SVM scoring, digits, linear", partial(scoring_row, settings, "digits", 1, "linear", BOTH)
    for data, C in [("spam", 10)] + [("magic", 1), ("generated 5000 x 500", 1)] * settings.full:
        build = partial(scoring_row, settings, data, C, "rbf", (INTELEX,), "decision_function")
        yield f"SVM decision values, {data}, rbf", build

    searches = [("wine", BOTH), ("breast_cancer", BOTH)]
    for data, names in searches + [("digits", BOTH), ("clustered 1500 x 30 in 2", BOTH)] * settings.full:
        yield f"SVCCV, {data}, 5 x 5 x 5 folds", partial(search_row, settings, data, names)
