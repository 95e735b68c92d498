"""The rates of a confusion matrix, by name and in print."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._core import metrics as _native
from .._parameters import read_choice, read_real
from .._text import text_table
from .._types import Array
from ._averages import weighted_mean

_COUNTS = ("tp", "fn", "fp", "tn")
_CLASS_RATES = ("sensitivity", "specificity", "precision", "npv", "f1")
_WITH_INTERVALS = ("accuracy", "baseline_accuracy", "sensitivity", "specificity", "precision", "npv")
_FREE_OF_PREVALENCE = ("sensitivity", "specificity")
_TITLES = {"npv": "NPV", "f1": "F1", "mcc": "MCC", "balanced_accuracy": "balanced accuracy"}
# A matrix with more classes is too wide to read, so only its rates are printed.
_CLASSES_PRINTED = 30


class Interval(NamedTuple):
    """The ends of a confidence interval: numbers, or arrays with one value per class."""

    low: Any
    high: Any


def format_rate(rate: float) -> str:
    """Three decimals, or as many more as it takes not to pass for 0 or 1."""
    if rate != rate:
        return "undefined"
    decimals = next((n for n in range(3, 12) if round(rate, n) not in (0, 1)), 3)
    return f"{rate:.{decimals}f}"


def format_count(count: float) -> str:
    """A whole count in full, and a weight to six figures."""
    return f"{count:,.0f}" if count == round(count) and count < 1e15 else f"{count:,.6g}"


class ConfusionReport:
    """A confusion matrix and its rates. :func:`confusion_report` makes one; print it to see them all.

    A rate whose denominator is 0 is NaN, and prints as "undefined".

    Attributes
    ----------
    matrix : array of shape (K, K)
        Row = true class, column = predicted class.
    labels : list
        The classes, in the order of the matrix.
    pos_label : label or None
        The positive class, if there is one.
    tp, fn, fp, tn, sensitivity, specificity, precision, npv, f1
        Of the positive class. Without one, arrays that grade each class against the rest.
    accuracy, balanced_accuracy, mcc : float
        Of the whole matrix.
    baseline_accuracy : float
        The accuracy of always guessing the largest class.
    """

    tp: Any
    fn: Any
    fp: Any
    tn: Any
    sensitivity: Any
    specificity: Any
    precision: Any
    npv: Any
    f1: Any
    accuracy: float
    baseline_accuracy: float
    balanced_accuracy: float
    mcc: float

    def __init__(self, matrix: Array, labels: Sequence[Any], pos_label: Any = None) -> None:
        self.matrix, self.labels, self.pos_label = matrix, list(labels), pos_label
        self._positive = None if pos_label is None else self.labels.index(pos_label)
        self._sample: ConfusionReport | None = None  # The observed rows behind another prevalence.
        classes, overall = _native.confusion_rates(matrix)
        for name, rate in overall.items():
            setattr(self, name, float(rate))
        self._by_class = {
            name: np.array([float(one[name]) for one in classes], matrix.dtype if name in _COUNTS else float)
            for name in classes[0]
        }
        for name, values in self._by_class.items():
            setattr(self, name, values if self._positive is None else values[self._positive].item())

    def interval(self, name: str, level: float = 0.95) -> Interval:
        """Wilson's confidence interval for a rate.

        Parameters
        ----------
        name : {"accuracy", "baseline_accuracy", "sensitivity", "specificity", "precision", "npv"}
        level : float

        Returns
        -------
        Interval
        """
        level = read_real(level, "level")
        if self._sample is not None:
            read_choice(name, _FREE_OF_PREVALENCE, "At another prevalence, name")
            return self._sample.interval(name, level)
        read_choice(name, _WITH_INTERVALS, "name")
        classes, overall = _native.confusion_rates(self.matrix)
        if name in overall:
            return Interval(*overall[name].wilson_interval(level))
        if self._positive is not None:
            return Interval(*classes[self._positive][name].wilson_interval(level))
        return Interval(*np.transpose([one[name].wilson_interval(level) for one in classes]))

    def average(self, name: str, *, weighted: bool = False) -> float:
        """The mean of a rate over the classes, each against the rest. It is NaN if one of them is.

        Parameters
        ----------
        name : {"sensitivity", "specificity", "precision", "npv", "f1"}
        weighted : bool
            Weigh each class by its true rows.

        Returns
        -------
        float
        """
        read_choice(name, _CLASS_RATES, "name")
        return weighted_mean(
            self._by_class[name], self.matrix.sum(axis=1) if weighted else np.ones(len(self.labels))
        )

    def at_prevalence(self, prevalence: float) -> ConfusionReport:
        """The report to expect where positives are rarer or more common, at this sensitivity and specificity.

        Parameters
        ----------
        prevalence : float
            The share of rows that are positive.

        Returns
        -------
        ConfusionReport
            Its matrix holds shares of all rows. Only sensitivity and specificity keep their intervals.
        """
        if self._positive is None:
            raise ValueError("at_prevalence needs a positive class. Pass pos_label to confusion_report.")
        sample, prevalence = self._sample or self, read_real(prevalence, "prevalence")
        matrix = _native.at_prevalence(sample.tp, sample.fn, sample.fp, sample.tn, prevalence)
        positive = self.labels[self._positive]
        negative = self.labels[1 - self._positive] if len(self.labels) == 2 else f"not {positive}"
        report = ConfusionReport(matrix, [negative, positive], positive)
        report._sample = sample
        return report

    def _matrix_rows(self) -> list[list[str]]:
        body = zip(self.labels, self.matrix.tolist(), strict=True)
        return [
            ["true \\ predicted", *map(str, self.labels)],
            *([str(label), *map(format_count, row)] for label, row in body),
        ]

    def _class_rows(self) -> list[list[str]]:
        sizes = self.matrix.sum(axis=1).tolist()
        rows = [["class", "rows", *(_TITLES.get(name, name) for name in _CLASS_RATES)]]
        for k, label in enumerate(self.labels):
            rows.append(
                [
                    str(label),
                    format_count(sizes[k]),
                    *(format_rate(self._by_class[name][k]) for name in _CLASS_RATES),
                ]
            )
        for title, weighted in (("mean", False), ("weighted mean", True)):
            rows.append(
                [title, "", *(format_rate(self.average(name, weighted=weighted)) for name in _CLASS_RATES)]
            )
        return rows

    def _rate_rows(self) -> list[list[str]]:
        positive = self._positive is not None
        rows = [
            [
                f"positive: {self.labels[self._positive]}" if self._positive is not None else "",
                "value",
                "95% interval",
            ]
        ]
        for name in (*_CLASS_RATES * positive, "balanced_accuracy", "mcc", "accuracy"):
            rate = getattr(self, name)
            known = (
                name in (_WITH_INTERVALS if self._sample is None else _FREE_OF_PREVALENCE) and rate == rate
            )
            interval = " to ".join(map(format_rate, self.interval(name))) if known else ""
            rows.append([_TITLES.get(name, name), format_rate(rate), interval])
        majority = self.labels[self.matrix.sum(axis=1).argmax()]
        return [*rows, [f"  of always guessing {majority}", format_rate(self.baseline_accuracy), ""]]

    def _tables(self) -> list[list[list[str]]]:
        tables = [self._matrix_rows()] if len(self.labels) <= _CLASSES_PRINTED else []
        return [*tables, *([self._class_rows()] if len(self.labels) > 2 else []), self._rate_rows()]

    def __repr__(self) -> str:
        return "\n\n".join(map(text_table, self._tables()))
