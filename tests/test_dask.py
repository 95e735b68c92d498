"""hanbetsu.dask on a cluster of local processes that listen on the loopback interface only."""

import os

import dask
import dask.array as da
import dask.dataframe as dd
import hanbetsu.dask
import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from estimators import each_model, whole_numbers
from hanbetsu import SVC, metrics
from hanbetsu import LinearDiscriminantAnalysis as LDA
from hanbetsu import QuadraticDiscriminantAnalysis as QDA
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV

WORKER_BYTES = 500_000_000
NAMES = ["a", "b", "c"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    settings = {
        "temporary-directory": str(tmp_path_factory.mktemp("dask")),
        "distributed.comm.timeouts.connect": "3s",  # How long a worker keeps calling one that was lost.
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
    }
    with (
        dask.config.set(settings),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit=WORKER_BYTES,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
    ):
        yield cluster


@pytest.fixture
def on_cluster(cluster):
    with Client(cluster) as client:
        yield client


def sorted_by_class():
    """With the chunks below, blocks lack classes, and one is empty."""
    X, y = whole_numbers(600)
    order = np.argsort(-y, kind="stable")
    return X[order] + [1e9, 0, 0], np.array(["ok", "傷", "dent"])[y[order]]


CHUNKS = (1, 99, 0, 40, 60, 50, 150, 30, 70, 100)


@pytest.mark.parametrize(
    "model", [LDA(), LDA(shrinkage="auto", priors="equal"), QDA(pooling=0.3, ddof=1)], ids=repr
)
def test_a_fit_on_blocks_is_the_fit_on_all_rows(on_cluster, model):
    X, y = sorted_by_class()
    weights = np.arange(600) % 3
    expected = type(model)(**model.get_params()).fit(X, y, weights)
    blocks = da.from_array(X, (CHUNKS, 2))
    assert hanbetsu.dask.fit(model, blocks, da.from_array(y, 250), sample_weight=weights) is model
    assert_array_equal(model.classes_, expected.classes_)
    assert_allclose(model.covariance_, expected.covariance_, rtol=1e-6)
    assert_allclose(model.predict_proba(X), expected.predict_proba(X), atol=1e-6)


def test_data_frames_keep_their_names_and_index(on_cluster):
    X, y = sorted_by_class()
    table = pd.DataFrame(X, np.arange(600) * 2, NAMES).assign(label=y)
    frame = dd.from_pandas(table, npartitions=5)
    frame, table = frame[frame["label"] != "dent"], table[table["label"] != "dent"]
    model = hanbetsu.dask.fit(QDA(), frame[NAMES], frame["label"])
    assert model.feature_names_in_.tolist() == NAMES
    assert_allclose(model.means_, QDA().fit(table[NAMES], table["label"]).means_, rtol=1e-13)

    predicted = hanbetsu.dask.predict(model, frame[NAMES])
    assert predicted.compute().to_dict() == dict(zip(table.index, model.predict(table[NAMES]), strict=True))
    expected = metrics.confusion_matrix(table["label"], model.predict(table[NAMES]))
    assert_array_equal(hanbetsu.dask.confusion_matrix(frame["label"], predicted), expected)
    scores = hanbetsu.dask.predict(model, frame[NAMES], "predict_proba")["傷"]
    expected = metrics.roc_auc_score(table["label"], scores.compute(), pos_label="傷")
    assert hanbetsu.dask.roc_auc_score(frame["label"], scores, pos_label="傷") == expected
    with pytest.raises(ValueError, match="same order"):
        hanbetsu.dask.predict(model, frame[NAMES[::-1]])


@each_model
@pytest.mark.parametrize("classes", [2, 3])
def test_scoring_by_block_gives_the_same_bits(on_cluster, make, classes):
    X, y = whole_numbers(600, classes)
    model = make().fit(X[:90], np.array(NAMES)[y[:90]])
    for method in ("predict", "decision_function", "predict_proba"):
        lazy, expected = (
            hanbetsu.dask.predict(model, da.from_array(X, ((599, 0, 1), 2)), method),
            getattr(model, method)(X),
        )
        assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
        assert_array_equal(lazy.compute(), expected)


def test_columns_of_one_frame_are_computed_together():
    X, y = whole_numbers(600)
    table, reads = pd.DataFrame(X, columns=NAMES).assign(label=y), []

    def read(part, columns=None):
        reads.append(part)
        return table[part::4].sample(frac=1)[columns or table.columns]

    frame = dd.from_map(read, range(4), meta=table[:0])
    model = hanbetsu.dask.fit(LDA(), frame[NAMES], frame["label"])
    assert_allclose(model.means_, LDA().fit(X, y).means_)
    assert sorted(reads) == [0, 1, 2, 3]


def test_a_class_without_weight_is_as_if_absent():
    X, y = sorted_by_class()
    model = hanbetsu.dask.fit(LDA(), da.from_array(X, (CHUNKS, 3)), y, sample_weight=y != "ok")
    assert_allclose(model.means_, LDA().fit(X[y != "ok"], y[y != "ok"]).means_, rtol=1e-13)


def test_blocks_of_unknown_or_unlike_sizes_are_matched():
    X, y = whole_numbers(600)
    keep = X[:, 0] > 35
    blocks = da.from_array(X, (100, 3))
    expected = LDA().fit(X[keep], y[keep]).means_
    series = dd.from_pandas(pd.Series(y[keep]), npartitions=4)
    for labels in (
        da.from_array(y, 100)[blocks[:, 0] > 35],
        da.from_array(y[keep], 77),
        series,
        y[keep].tolist(),
    ):
        assert_allclose(hanbetsu.dask.fit(LDA(), blocks[blocks[:, 0] > 35], labels).means_, expected)


SCORES = {
    "continuous": lambda noise: noise,
    "sorted": np.sort,
    "few values": lambda noise: noise.round(),
    "one value": np.zeros_like,
    "mostly zero": lambda noise: np.where(noise > 1, noise, np.copysign(0.0, noise)),
    "infinite": lambda noise: np.where(abs(noise) > 1, noise * np.inf, noise).astype("f4"),
    "large integers": lambda noise: 2**62 + (noise * 50).astype(int),
}


@pytest.mark.parametrize("kind", SCORES)
@pytest.mark.parametrize("chunks", [CHUNKS, (600,)])
def test_the_auc_is_exact(kind, chunks):
    y = np.arange(600) >= 420
    random = np.random.default_rng(0)
    scores, weights = (
        SCORES[kind](random.normal(size=600) + y),
        random.random(600) * (random.random(600) > 0.2),
    )
    above, level = (compare(scores[y, None], scores[~y]) for compare in (np.greater, np.equal))
    blocks = da.from_array(scores, (chunks,))
    assert hanbetsu.dask.roc_auc_score(y, blocks) == (2 * above.sum() + level.sum()) / (2 * above.size)
    expected = np.average(above + level / 2, weights=np.outer(weights[y], weights[~y]))
    assert hanbetsu.dask.roc_auc_score(y, blocks, sample_weight=weights) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize("kind", SCORES)
def test_no_task_gathers_a_large_share_of_the_scores(kind, monkeypatch):
    sizes, share_won = [], hanbetsu.dask._auc._share_won

    def measured(pieces):
        sizes.append(sum(len(scores) for piece in pieces for scores, _ in piece))
        return share_won(pieces)

    monkeypatch.setattr(hanbetsu.dask._auc, "_share_won", measured)
    y, scores = np.arange(160_000) % 2, SCORES[kind](np.random.default_rng(0).normal(size=160_000))
    assert hanbetsu.dask.roc_auc_score(y, da.from_array(scores, 10_000)) == metrics.roc_auc_score(y, scores)
    assert max(sizes) < 20_000


@pytest.mark.parametrize(
    "options",
    [{}, {"labels": ["傷", "none", "ok"]}, {"normalize": "true"}, {"sample_weight": np.arange(600) / 4}],
)
def test_the_confusion_matrix_is_merged(on_cluster, options):
    _, y = sorted_by_class()
    predicted = np.roll(np.where(np.arange(600) % 50, y, "other"), 30)
    merged = hanbetsu.dask.confusion_matrix(
        da.from_array(y, (CHUNKS,)), da.from_array(predicted, 250), **options
    )
    expected = metrics.confusion_matrix(y, predicted, **options)
    assert merged.dtype == expected.dtype
    assert_array_equal(merged, expected)


def test_bad_input_is_refused_and_the_model_stays(on_cluster):
    X, y = whole_numbers(600)
    model = LDA().fit(X, y)
    before = model.to_bytes()
    X[205, 1] = np.nan
    blocks = da.from_array(X, (100, 3))
    for call, message in [
        (lambda: hanbetsu.dask.fit(model, blocks, y), "block 2: X contains NaN at row 5"),
        (lambda: hanbetsu.dask.fit(model, blocks, y[1:]), "599 values for 600 rows"),
        (lambda: hanbetsu.dask.fit(model, blocks[:100], np.zeros(100)), "one class"),
        (lambda: hanbetsu.dask.fit(model, X, y), "must be a Dask"),
        (lambda: hanbetsu.dask.fit(SVC(), blocks, y), "one machine"),
        (lambda: hanbetsu.dask.roc_auc_score(y > 0, blocks[:, 1]), "block 2: y_score contains NaN at row 5"),
        (lambda: hanbetsu.dask.roc_auc_score(y, blocks[:, 0]), "pos_label"),
        (lambda: hanbetsu.dask.roc_auc_score(y > 0, blocks[:, 0], sample_weight=y - 1), "sample_weight"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    assert model.to_bytes() == before
    with pytest.warns(UserWarning, match="undefined"):
        assert np.isnan(hanbetsu.dask.roc_auc_score(np.ones(600), blocks[:, 0]))


def test_a_fit_on_several_times_the_workers_memory(on_cluster):
    rows, features, n_blocks = 50_000, 50, 160
    assert rows * features * n_blocks * 8 > 3 * 2 * WORKER_BYTES

    def block(block_id=None):
        return np.resize(whole_numbers(1000, 2, features)[0] + block_id[0], (rows, features))

    X = da.map_blocks(block, chunks=((rows,) * n_blocks, features), meta=np.empty((0, 0)))
    workers = set(on_cluster.nthreads())
    model = hanbetsu.dask.fit(LDA(), X, da.arange(len(X), chunks=rows) % 2)
    one_block = LDA().fit(*whole_numbers(1000, 2, features))
    assert_allclose(model.means_, one_block.means_ + np.arange(n_blocks).mean())
    assert_allclose(model.covariance_, one_block.covariance_ + np.arange(n_blocks).var())
    assert set(on_cluster.nthreads()) == workers  # None was restarted for want of memory.


def test_a_search_spreads_through_joblib(on_cluster):
    X, y = whole_numbers()
    search = GridSearchCV(SVC(), {"C": [0.01, 1]}, n_jobs=-1, error_score="raise")
    with joblib.parallel_config(backend="dask"):
        spread = search.fit(X, y).cv_results_["mean_test_score"]
    assert_array_equal(spread, search.set_params(n_jobs=1).fit(X, y).cv_results_["mean_test_score"])


@pytest.mark.parametrize("job", ["fit", "auc"])
def test_a_worker_lost_mid_run_changes_nothing(on_cluster, tmp_path, job):
    X, y = whole_numbers(600, 2)
    marker = tmp_path / "lost"

    def lose_worker_once(block, block_id=None):
        if block_id[0] == 7 and not marker.exists():
            marker.touch()
            os._exit(1)
        return block

    def run(blocks):
        if job == "fit":
            return hanbetsu.dask.fit(QDA(), blocks, y).covariance_.tobytes()
        return hanbetsu.dask.roc_auc_score(y, blocks[:, 1])

    blocks = da.from_array(X, (40, 3))
    on_cluster.wait_for_workers(2)
    assert run(blocks.map_blocks(lose_worker_once, meta=X[:0])) == run(blocks)
    assert marker.exists()


def test_a_fit_keeps_the_threshold():
    X, y = whole_numbers(classes=2)
    with dask.config.set(scheduler="synchronous"):
        model = hanbetsu.dask.fit(LDA().fit(X, y).with_rule(min_score=3), da.from_array(X, (30, 3)), y)
    assert_array_equal(model.predict(X), model.decision_function(X) >= 3)


def test_a_model_checks_the_column_names_of_a_dask_frame():
    X, y = whole_numbers()
    frame = dd.from_pandas(pd.DataFrame(X, columns=NAMES), npartitions=2)
    with dask.config.set(scheduler="synchronous"):
        model = LDA().fit(frame, y)
        assert_array_equal(model.predict(frame), model.predict(X))
        with pytest.raises(ValueError, match="same order"):
            model.predict(frame[NAMES[::-1]])


def test_a_label_without_weight_needs_no_pos_label():
    y, scores, weights = (da.from_array(np.array(v), 2) for v in ([0, 1, 2], [0.1, 0.5, 0.9], [1, 1, 0]))
    with dask.config.set(scheduler="synchronous"):
        assert hanbetsu.dask.roc_auc_score(y, scores, sample_weight=weights) == 1
