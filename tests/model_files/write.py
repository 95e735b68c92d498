"""Writes one small model file of each kind, with the answers that it gave on the day.

    cd tests && python -m model_files.write v2

Run it once, when the format version changes. Files of earlier versions are never written again: every release
must open them and give their answers. v1/svm_undefined_margin is not from this script: it holds a NaN among
the figures that are only reported, as a fit could leave there.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from hanbetsu import SVC, SVCCV
from hanbetsu import LinearDiscriminantAnalysis as LDA
from hanbetsu import QuadraticDiscriminantAnalysis as QDA
from problems import clusters
from scipy import sparse

METHODS = ("predict", "decision_function", "predict_proba")


def labelled(labels, rows=24, features=3):
    codes = np.arange(rows) % len(labels)
    return clusters(codes, features, 1.5, seed=1).round(3), np.array(labels)[codes]


def models():
    """Yields a name, a fitted model and rows to score."""
    X, y = labelled(["良品", "défaut"])
    frame = pd.DataFrame(X + np.array([1.7e9, 0, 0]), columns=["時刻", "width", "Ø"])
    yield "lda_named", LDA().fit(frame, y).with_rule(priors=[0.1, 0.9], min_probability=0.7), frame.to_numpy()
    yield "lda_from_moments", LDA.from_moments([[0, 0, 0], [1, 2, 0]], np.eye(3) + 0.5), X
    yield "svm_linear", SVC(kernel="linear").fit(X, y).with_rule(min_score=0.25), X
    yield "svm_sigmoid", SVC(kernel="sigmoid", gamma=0.1, probability=True).fit(X, y), X
    yield "svm_precomputed", SVC(kernel="precomputed").fit(X @ X.T, y), X @ X.T
    yield "svm_search", SVCCV(Cs=[0.5, 5], gammas=[0.1, 1], cv=3).fit(X, y), X

    X, y = labelled([-7, 3, 2**40])
    costs = [[0, 1, 1], [5, 0, 2], [9, 1, 0]]
    yield "qda_costs", QDA(costs=costs, pooling=0.2, reg_param=0.1, ddof=1).fit(X, y), X
    yield "svm_rbf_calibrated", SVC(standardize=True, probability=True, costs=costs).fit(X, y), X
    yield "svm_poly_pairs", SVC(kernel="poly", coef0=1, decision_function_shape="ovo").fit(X, y), X
    thinned = np.where(abs(X) > 0.7, X, 0)
    yield "svm_sparse", SVC().fit(sparse.csr_array(thinned), y), thinned
    padded = np.column_stack([X, np.ones(len(X))])
    yield "lda_dropped_column", LDA(n_components=1).fit(padded, y), padded

    X, y = labelled([False, True], rows=6, features=130)
    yield "lda_wide", LDA(shrinkage=0.3).fit(X, y), X
    yield "qda_wide", QDA(shrinkage=0.3).fit(X, y), X


def main(version):
    folder = Path(__file__).parent / version
    folder.mkdir()
    for name, model, X in models():
        rows = X[:6]
        answers = {
            method: getattr(model, method)(rows).tolist() for method in METHODS if hasattr(model, method)
        }
        record = {"estimator": type(model).__name__, "X": rows.tolist(), "answers": answers}
        (folder / f"{name}.json").write_text(json.dumps(record) + "\n")
        model.save(folder / f"{name}.hbt")


if __name__ == "__main__":
    main(sys.argv[1])
