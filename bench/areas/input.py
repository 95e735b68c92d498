"""What data frames, string labels and Dask cost, beside scikit-learn and beside our own call on arrays."""

from functools import partial

import numpy as np
import pandas as pd
from hanbetsu import LinearDiscriminantAnalysis, metrics
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import discriminant_analysis

from ..limits import limit_of
from ..rows import Cases, Peers, Row, Settings, Unavailable, optional

FEATURES = 20
NAMES = [f"feature {j}" for j in range(FEATURES)]
WORDS = np.array(["dent", "good", "scratch"])
ON_ARRAYS = "hanbetsu on arrays"


def need(module):
    if (found := optional(module)) is None:
        raise Unavailable(module)
    return found


def sample(rows):
    rng = np.random.default_rng(rows)
    y = rng.permutation(rows) % 3
    X = rng.standard_normal((rows, FEATURES)) + y[:, None] / 2
    X[:, :4] = np.round(X[:, :4] * 10)
    return X, y


def mixed_frame(X):
    """Four integer columns among the floats, each column an array of its own, as read_csv gives."""
    columns = {name: X[:, j].astype(int if j < 4 else float) for j, name in enumerate(NAMES)}
    return pd.DataFrame(columns, copy=False)


TABLES = {
    "pandas": lambda X: pd.DataFrame(X, columns=NAMES),
    "pandas mixed": mixed_frame,
    "pandas nullable": lambda X: mixed_frame(X).convert_dtypes(),
    "polars": lambda X: need("polars").from_pandas(mixed_frame(X)),
}
LABELS = {
    "NumPy strings": lambda y: WORDS[y],
    "Python strings": lambda y: WORDS.astype(object)[y],
    "list of separate strings": lambda y: WORDS[y].tolist(),
    "pandas strings": lambda y: pd.Series(WORDS[y]),
    "pandas categories": lambda y: pd.Series(WORDS[y], dtype="category"),
    "polars strings": lambda y: need("polars").Series(WORDS[y]),
    "polars categories": lambda y: need("polars").Series(WORDS[y], dtype=need("polars").Categorical),
    "Arrow strings": lambda y: need("pyarrow").array(WORDS[y]),
}


def scikit_learn():
    return discriminant_analysis.LinearDiscriminantAnalysis(solver="lsqr")


def fit_row(rows, as_table=np.asarray, as_labels=np.asarray):
    X, y = sample(rows)
    table, labels = as_table(X), as_labels(y)
    return Row(
        ours=partial(LinearDiscriminantAnalysis().fit, table, labels),
        peers=[
            Peers({"scikit-learn": partial(scikit_learn().fit, table, labels)}, target=15),
            Peers({ON_ARRAYS: partial(LinearDiscriminantAnalysis().fit, X, y)}),
        ],
        check=lambda ours, theirs: assert_allclose(ours.means_, theirs.means_, atol=1e-9),
    )


def predict_row(rows, as_table=np.asarray, as_labels=np.asarray):
    X, y = sample(1000)
    y = as_labels(y)
    ours, theirs = (model.fit(as_table(X), y) for model in (LinearDiscriminantAnalysis(), scikit_learn()))
    batch = sample(rows)[0]
    table = as_table(batch)
    return Row(
        ours=partial(ours.predict, table),
        peers=[
            Peers({"scikit-learn": partial(theirs.predict, table)}, target=8),
            Peers({ON_ARRAYS: partial(ours.predict, batch)}),
        ],
        check=assert_array_equal,
        limit=limit_of(batch, 2 * len(WORDS) * batch.size, ours.classes_.itemsize * rows),
    )


def dask_row(job, n_blocks):
    array, on_dask = need("dask.array"), need("hanbetsu.dask")
    X, y = sample(2_000_000)
    if job == "fit":
        blocks = array.from_array(X, (len(X) // n_blocks, -1), name=False)
        return Row(
            ours=lambda: on_dask.fit(LinearDiscriminantAnalysis(), blocks, y).means_,
            peers=[Peers({ON_ARRAYS: lambda: LinearDiscriminantAnalysis().fit(X, y).means_})],
            check=partial(assert_allclose, atol=1e-9),
        )
    positive, scores = y > 0, X[:, -1].copy()
    return Row(
        ours=partial(
            on_dask.roc_auc_score, positive, array.from_array(scores, len(X) // n_blocks, name=False)
        ),
        peers=[Peers({ON_ARRAYS: partial(metrics.roc_auc_score, positive, scores)})],
        check=assert_allclose,
    )


def cases(settings: Settings) -> Cases:
    large = 1_000_000 if settings.full else 200_000
    for rows in (150, large):
        for name, as_table in TABLES.items():
            yield f"LDA fit on a frame, {name} {rows:,} x 20", partial(fit_row, rows, as_table)
        for name, as_labels in LABELS.items():
            yield f"LDA fit on text labels, {name} {rows:,} x 20", partial(fit_row, rows, as_labels=as_labels)
    for rows in (1, large):
        for name, as_table in TABLES.items():
            yield f"LDA predict on a frame, {name} {rows:,} x 20", partial(predict_row, rows, as_table)
        yield f"LDA predict of text labels, {rows:,} x 20", partial(predict_row, rows, as_labels=WORDS.take)
    yield "Dask threads, LDA fit 2,000,000 x 20 in 8 blocks", partial(dask_row, "fit", 8)
    for n_blocks in (8, *[64] * settings.full):
        yield f"Dask threads, AUC 2,000,000 in {n_blocks} blocks", partial(dask_row, "auc", n_blocks)
