"""Fit three classifiers to the Wisconsin breast cancer data, and grade each on rows that it has not seen.

The data is the Breast Cancer Wisconsin (Diagnostic) set of W. H. Wolberg, W. N. Street and O. L. Mangasarian,
from the UCI Machine Learning Repository by way of scikit-learn: 30 measurements of the cell nuclei in each of
569 fine needle aspirates, with the diagnosis.
"""

from pathlib import Path

import numpy as np
from hanbetsu import SVC, LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis, metrics


def main() -> None:
    table = np.loadtxt(Path(__file__).with_name("breast_cancer.csv"), dtype=str, delimiter=",", skiprows=1)
    X, y = table[:, 1:].astype(float), table[:, 0]
    held_out = np.random.default_rng(0).permutation(len(y)) < len(y) // 3

    for model in (LinearDiscriminantAnalysis(), QuadraticDiscriminantAnalysis(), SVC(standardize=True)):
        model.fit(X[~held_out], y[~held_out])
        report = metrics.confusion_report(y[held_out], model.predict(X[held_out]), pos_label="malignant")
        # The classes are sorted, so a positive score favours "malignant".
        area = metrics.auc_interval(y[held_out], model.decision_function(X[held_out]), pos_label="malignant")
        print(f"== {model!r} ==\n\n{report}\n")
        print(f"AUC {area.auc:.4f} (95% interval {area.low:.4f} to {area.high:.4f})\n")


if __name__ == "__main__":
    main()
