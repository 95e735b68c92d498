"""Print the peak memory that large calls add, each in its own process: python -m bench.memory (Linux)."""

import multiprocessing
import re
from pathlib import Path

import numpy as np
from hanbetsu import SVC, LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis, metrics

# Name, rows, features, classes, the distance between classes, and the call.
CALLS = [
    ("SVM fit", 500_000, 10, 2, 6.5, lambda X, y: SVC().fit(X, y)),
    ("SVM fit", 20_000, 200, 2, 3, lambda X, y: SVC().fit(X, y)),
    ("SVM fit, cache_size=20", 20_000, 200, 2, 3, lambda X, y: SVC(cache_size=20).fit(X, y)),
    ("SVM fit, cache_size=20", 20_000, 200, 10, 3, lambda X, y: SVC(cache_size=20).fit(X, y)),
    ("SVM linear fit", 500_000, 20, 2, 2, lambda X, y: SVC(kernel="linear").fit(X, y)),
    ("LDA fit", 2_000_000, 20, 2, 2, lambda X, y: LinearDiscriminantAnalysis().fit(X, y)),
    ("QDA fit", 20_000, 500, 2, 2, lambda X, y: QuadraticDiscriminantAnalysis().fit(X, y)),
    ("LDA wide fit", 200, 50_000, 2, 2, lambda X, y: LinearDiscriminantAnalysis(shrinkage="auto").fit(X, y)),
    ("AUC", 20_000_000, 1, 2, 2, lambda X, y: metrics.roc_auc_score(y, X[:, 0])),
]


def _megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def _measure(number: int) -> str:
    name, rows, features, classes, distance, call = CALLS[number]
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((rows, features)), rng.integers(classes, size=rows)
    X[np.arange(rows), y % features] += distance / 2**0.5
    Path("/proc/self/clear_refs").write_text("5")  # Resets the high-water mark.
    before = _megabytes("VmRSS")
    call(X, y)
    added = _megabytes("VmHWM") - before
    return f"| {name} | {rows:,} x {features:,}, {classes} classes | {X.nbytes / 2**20:.0f} | {added:.0f} |"


if __name__ == "__main__":
    print("| Call | Data | X, MB | Peak added, MB |\n|---|---|--:|--:|")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        print(*pool.imap(_measure, range(len(CALLS))), sep="\n")
