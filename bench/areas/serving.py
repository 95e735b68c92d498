"""Scoring in a service: one row at a time from Python and from C, and several threads on one model."""

import os
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import hanbetsu
import numpy as np
from sklearn import discriminant_analysis, svm

from ..report import duration
from ..rows import OURS, Cases, Peers, Row, Settings, Timed, Unavailable, optional

MODELS = {
    "LDA": (discriminant_analysis, "LinearDiscriminantAnalysis", {}, 4),
    "QDA": (discriminant_analysis, "QuadraticDiscriminantAnalysis", {"reg_param": 0.01}, 4),
    "SVM": (svm, "SVC", {}, 3),
}
SAMPLE_ROWS = 100
LIBRARY = Path(os.environ.get("HANBETSU_PREFIX", "build/static/installed"))

type Scorer = Callable[[Any], Any]


class Contest:
    """One kind of model, fitted by us and by scikit-learn to a standardised data set."""

    def __init__(self, settings: Settings, kind: str, data: str) -> None:
        X, labels = settings.dataset(data)
        self.X = (X - X.mean(axis=0)) / np.where(X.std(axis=0) > 0, X.std(axis=0), 1)
        y = np.unique(labels, return_inverse=True)[1]
        module, name, options, self.target = MODELS[kind]
        self.ours = getattr(hanbetsu, name)(**options).fit(self.X, y)
        self.theirs = getattr(module, name)(**options).fit(self.X, y)

    def onnxruntime(self, output: int) -> Scorer | None:
        """scikit-learn's model as skl2onnx exports it. It takes float32 rows, for which it is fastest."""
        runtime, converter = optional("onnxruntime"), optional("skl2onnx")
        if runtime is None or converter is None:
            return None
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FutureWarning)
            graph = converter.to_onnx(self.theirs, self.X[:1].astype(np.float32), options={"zipmap": False})
        tuning = runtime.SessionOptions()
        tuning.intra_op_num_threads = 1
        tuning.log_severity_level = 3
        session = runtime.InferenceSession(graph.SerializeToString(), tuning)
        outputs = [session.get_outputs()[output].name]
        return lambda rows: session.run(outputs, {"X": rows})[0]

    def batches(self, size: int, count: int, dtype: type) -> list[Any]:
        picks = np.random.default_rng(0).integers(len(self.X), size=(count, size))
        return list(self.X[picks].astype(dtype))


def _agree(ours: Any, theirs: Any) -> None:
    """The peer works in float32, so a row on a boundary may differ."""
    assert np.isclose(np.ravel(ours[-1]), np.ravel(theirs[-1]), atol=1e-3).mean() >= 0.99


def _latency(score: Scorer, rows: Sequence[Any], passes: int = 30) -> Timed:
    """The median call. The answer is the 99th percentile and the results."""
    results = np.concatenate([score(row) for row in rows])
    clock, taken = time.perf_counter_ns, []
    for row in list(rows) * passes:
        start = clock()
        score(row)
        taken.append(clock() - start)
    median, tail = np.percentile(taken, [50, 99]) / 1e9
    return Timed(median, (tail, results))


def _tails(answers: Any) -> str:
    return "99th percentile: " + ", ".join(f"{name} {duration(tail)}" for name, (tail, _) in answers.items())


def one_row(settings: Settings, kind: str, data: str, method: str) -> Row:
    contest = Contest(settings, kind, data)
    rows = contest.batches(1, SAMPLE_ROWS, np.float64)
    runtime = contest.onnxruntime(output=int(method == "predict_proba"))
    rival = runtime and partial(_latency, runtime, contest.batches(1, SAMPLE_ROWS, np.float32))
    peers = [Peers({"onnxruntime": rival}, contest.target)]
    if method == "predict":
        peers.append(Peers({"scikit-learn": partial(_latency, contest.theirs.predict, rows, passes=3)}))
    elif kind == "LDA" and len(contest.ours.classes_) == 2:
        # skl2onnx gets these probabilities wrong, so only the likelier class can be compared.
        return Row(partial(_latency, contest.ours.predict_proba, rows), peers, _same_order, _tails)
    return Row(partial(_latency, getattr(contest.ours, method), rows), peers, _agree, _tails)


def _same_order(ours: Any, theirs: Any) -> None:
    _agree([ours[-1].argmax(axis=1)], [theirs[-1].argmax(axis=1)])


def one_row_from_c(settings: Settings, kind: str, data: str) -> Row:
    packages = list(LIBRARY.resolve().glob("**/hanbetsu.pc"))
    if not packages:
        raise Unavailable("the C library (run `.ci/native static`, or set HANBETSU_PREFIX)")
    contest = Contest(settings, kind, data)
    rows = contest.batches(1, SAMPLE_ROWS, np.float64)
    folder = tempfile.TemporaryDirectory()
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", packages[0]], text=True).split()
    source, run_path = Path(__file__).with_name("latency.c"), f"-Wl,-rpath,{packages[0].parents[1]}"
    subprocess.run(["cc", "-O2", source, "-o", "latency", *flags, run_path], cwd=folder.name, check=True)
    contest.ours.save(Path(folder.name, "model"))
    np.concatenate(rows).tofile(Path(folder.name, "rows"))

    def run() -> Timed:
        output = subprocess.check_output(["./latency", "model", "rows"], cwd=folder.name)
        mean, median, tail, *classes = map(float, output.split())
        return Timed(mean, (median, tail, classes))

    def note(answers: Any) -> str:
        median, tail, _ = answers[OURS]
        return f"with the clock's own time: median {duration(median)}, 99th percentile {duration(tail)}"

    return Row(
        run, [Peers({"hanbetsu from Python": partial(_latency, contest.ours.predict, rows)})], _agree, note
    )


def _serve(score: Scorer, batches: Sequence[Any], threads: int) -> Timed:
    """The time per row, with every thread scoring every batch."""
    with ThreadPoolExecutor(threads) as pool:
        start = time.perf_counter()
        results = list(pool.map(lambda _: [score(batch) for batch in batches], range(threads)))
        seconds = (time.perf_counter() - start) / (threads * len(batches) * len(batches[0]))
    return Timed(seconds, (seconds, np.concatenate(results[-1])))


def throughput(settings: Settings, kind: str, size: int) -> Row:
    contest = Contest(settings, kind, "breast_cancer")
    count = 10_000 if size == 1 else 100
    runtime = contest.onnxruntime(output=0)
    rival = runtime and partial(_serve, runtime, contest.batches(size, count, np.float32), settings.threads)
    return Row(
        partial(_serve, contest.ours.predict, contest.batches(size, count, np.float64), settings.threads),
        [Peers({"onnxruntime": rival})],
        _agree,
        lambda answers: f"time per row; {1e-6 / answers[OURS][0]:.2g} million rows a second",
    )


def cases(settings: Settings) -> Cases:
    data_sets = ["iris", "breast_cancer", *(["digits", "spam"] if settings.full else [])]
    for kind in MODELS:
        methods = ["predict"] if kind == "SVM" else ["predict", "predict_proba"]
        for data in data_sets:
            for method in methods:
                yield f"{kind} one row, {method}, {data}", partial(one_row, settings, kind, data, method)
    for kind in MODELS:
        for data in data_sets:
            yield f"One row from C, {kind}, {data}", partial(one_row_from_c, settings, kind, data)
    for kind in MODELS:
        for size in (1, 500):
            name = f"{settings.threads} Python threads, {kind}, breast_cancer in batches of {size}"
            yield name, partial(throughput, settings, kind, size)
