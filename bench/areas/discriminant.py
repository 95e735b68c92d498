"""LDA and QDA: fits, batch probabilities and leave-one-out."""

from functools import partial

import hanbetsu
import numpy as np
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import discriminant_analysis as peer
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from bench.limits import limit_of
from bench.rows import Cases, Peers, Row, Settings, optional
from tests.reference.discriminant import Discriminant

from ._discriminant_peers import NumpyLDA, NumpyQDA, NumpyWideLDA, PythonLDA

OURS = {"LDA": hanbetsu.LinearDiscriminantAnalysis, "QDA": hanbetsu.QuadraticDiscriminantAnalysis}
NUMPY = {"LDA": NumpyLDA, "QDA": NumpyQDA}
# Its default tolerance is absolute, and refuses sound data in small units.
SKLEARN = {
    "LDA": peer.LinearDiscriminantAnalysis,
    "QDA": partial(peer.QuadraticDiscriminantAnalysis, tol=1e-12),
}
SOLVERS = {"LDA": ("svd", "lsqr", "eigen"), "QDA": ("svd", "eigen")}
LAYOUTS = {
    "": lambda X: X,
    " float32": lambda X: X.astype(np.float32),
    " Fortran": np.asfortranarray,
    " float32 Fortran": lambda X: np.asfortranarray(X, np.float32),
    " pandas": lambda X: optional("pandas").DataFrame(X),
}


def generated(rows, features, classes, layout=""):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=rows)
    X = rng.standard_normal((rows, features))
    for k in range(1, classes):
        X[y == k, k % features] += 1
    return LAYOUTS[layout](X), y


def public(settings, name):
    X, y = settings.dataset(name)
    return X, np.unique(y, return_inverse=True)[1]


def agree(X, ours, theirs):
    """The peers compute in the precision of X, and we in float64."""
    assert_allclose(ours, theirs, atol=1e-6 if np.asarray(X[:1]).dtype == np.float64 else 2e-2)


def same_model(X, ours, theirs):
    agree(X, ours.predict_proba(X[:200]), theirs.predict_proba(X[:200]))


def fit_row(kind, load):
    X, y = load()
    cells, many_features = X.shape[0] * X.shape[1], X.shape[1] > 100
    # On large data the SVD solver takes several times as long as the others.
    solvers = SOLVERS[kind][1 if cells > 1e6 else 0 :]
    peers = [
        Peers(
            {f"scikit-learn {s}": partial(SKLEARN[kind](solver=s).fit, X, y) for s in solvers},
            5 if many_features else 15,
        ),
        Peers({"tuned NumPy": lambda: NUMPY[kind]().fit(X, y)}, 2 if many_features or cells < 1e5 else 5),
    ]
    if cells < 1e6:
        peers.append(Peers({"NumPy reference": lambda: Discriminant(X, y, pooling=int(kind == "LDA"))}))
    if cells < 1e4 and kind == "LDA":
        peers.append(Peers({"Python loop": lambda: PythonLDA().fit(X, y)}))
    limit = limit_of(X, cells * (X.shape[1] + 1))
    return Row(lambda: OURS[kind]().fit(X, y), peers, partial(same_model, X), limit=limit)


def wide_row(load):
    X, y = load()
    svd = SKLEARN["LDA"]()

    def check(ours, theirs):
        if theirs is svd:  # It cannot shrink, so it fits another model.
            assert ours.score(X, y) >= theirs.score(X, y)
        else:
            assert_allclose(ours.coef_[0], theirs.weights @ [-1, 1], atol=1e-4)

    peers = [
        Peers({"scikit-learn svd": lambda: svd.fit(X, y)}, 5),
        Peers({"tuned NumPy": lambda: NumpyWideLDA(0.5).fit(X, y)}, 2),
    ]
    return Row(
        lambda: OURS["LDA"](shrinkage=0.5).fit(X, y), peers, check, limit=limit_of(X, X.size * (len(X) + 1))
    )


def probability_row(kind, load):
    X, y = load()
    targets = {"LDA": (2, 1.3), "QDA": (2, 2)} if X.shape[1] > 100 else {"LDA": (8, 2), "QDA": (8, 3)}
    models = (OURS[kind](), SKLEARN[kind](solver="eigen"), NUMPY[kind]())
    ours, theirs, tuned = (partial(model.fit(X[:50_000], y[:50_000]).predict_proba, X) for model in models)
    peers = [
        Peers({"scikit-learn": theirs}, targets[kind][0]),
        Peers({"tuned NumPy": tuned}, targets[kind][1]),
    ]
    classes = y.max() + 1
    per_cell = classes * (X.shape[1] + 3) if kind == "QDA" else 2 * (classes - 1)
    return Row(ours, peers, partial(agree, X), limit=limit_of(X, X.size * per_cell, 8 * classes * len(X)))


def sparse_row(rows, features, density):
    X = sparse.random_array((rows, features), density=density, format="csr", rng=0)
    training = X[: 4 * features].toarray(), np.arange(4 * features) % 3
    ours, theirs = (model.fit(*training) for model in (OURS["LDA"](), SKLEARN["LDA"](solver="lsqr")))
    peers = [Peers({"scikit-learn": partial(theirs.predict_proba, X)}, 2)]
    return Row(partial(ours.predict_proba, X), peers, partial(assert_allclose, atol=1e-6))


def leave_one_out_row(kind):
    X, y = generated(1000, 10, 2)
    model = SKLEARN[kind](priors=np.bincount(y) / len(y))

    theirs = partial(cross_val_predict, model, X, y, cv=LeaveOneOut(), method="predict_proba")

    return Row(
        lambda: hanbetsu.out_of_fold(OURS[kind](), X, y, cv="loo").probabilities,
        [Peers({"cross_val_predict": theirs}, 1000)],
        partial(agree, X),
    )


def problems(settings, kind):
    # Two of shuttle's classes are singular, and the peers' QDA refuses them.
    for name in ("iris", "breast_cancer", "magic", "letter", *(["shuttle"] if kind == "LDA" else [])):
        yield name, partial(public, settings, name)
    shapes = [(5000, 100, 3, ""), (1_000_000, 20, 2, ""), (20_000, 500, 2, "")]
    if settings.full:
        shapes += [(400_000, 40, 4, layout) for layout in LAYOUTS]
        shapes += [(1_000_000, 20, 2, " float32"), (20_000, 500, 2, " float32")]
        shapes += [(100_000, 100, 10, ""), (1_000_000, 4, 3, "")]
    for rows, features, classes, layout in shapes:
        yield (
            f"{rows:,} x {features} in {classes} classes{layout}",
            partial(generated, rows, features, classes, layout),
        )


def cases(settings: Settings) -> Cases:
    for kind in OURS:
        for name, load in problems(settings, kind):
            yield f"{kind} fit, {name}", partial(fit_row, kind, load)
        for name, load in problems(settings, kind):
            if name not in ("iris", "breast_cancer"):
                yield f"{kind} probabilities, {name}", partial(probability_row, kind, load)
        yield f"{kind} leave-one-out, 1,000 x 10", partial(leave_one_out_row, kind)
    yield "LDA probabilities, 100,000 x 1,000 sparse", partial(sparse_row, 100_000, 1000, 0.02)
    for layout in list(LAYOUTS)[: 4 if settings.full else 1]:
        yield (
            f"LDA wide fit, 200 x 50,000{layout}",
            partial(wide_row, partial(generated, 200, 50_000, 2, layout)),
        )
