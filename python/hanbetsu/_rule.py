"""Priors and costs, from the forms that users give them in to class order. The core checks their values."""

from __future__ import annotations

from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._input.arrays import is_a, to_array, to_readable

if TYPE_CHECKING:
    from ._types import Array, Costs, Data, Priors


def key_labels(classes: Array) -> list[Any]:
    """Times stay NumPy's, since ``tolist`` makes integers of the finest."""
    return list(classes) if classes.dtype.kind in "mM" else classes.tolist()


def _place(label: Any, labels: list[Any], name: str) -> int:
    if label not in labels:
        raise ValueError(f"{name} names the label {label!r}, which is not among the classes {labels}.")
    return labels.index(label)


def _numbers(values: Data, shape: tuple[int, ...], name: str) -> list[float]:
    array = to_readable(to_array(values, name), name)
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}, but {shape[0]} classes need shape {shape}.")
    return list(map(float, array.flat))


def by_label(values: Any) -> dict[Any, Any]:
    """A dict or a pandas series by label, or a pandas frame by pair of labels."""
    return dict((values.stack() if is_a(values, "pandas.DataFrame") else values).items())


def read_threshold(value: Any, name: str) -> float | None:
    """One number, or none."""
    if value is None:
        return None
    number = value[()] if isinstance(value, np.ndarray) else value
    if not isinstance(number, Real):
        raise ValueError(f"{name} is {value!r}. It must be a single number.")
    return float(number)


def read_priors(priors: Priors, classes: Array) -> list[float]:
    """One prior per class, or none."""
    if priors is None:
        return []
    if isinstance(priors, str):
        if priors != "equal":
            raise ValueError(f'priors is {priors!r}. Use "equal", a sequence, or a dict by label.')
        return [1 / len(classes) for _ in classes]
    if hasattr(priors, "items"):  # A dict, or a pandas series such as value_counts gives.
        labels = key_labels(classes)
        by_place = {_place(label, labels, "priors"): prior for label, prior in priors.items()}
        if absent := [label for place, label in enumerate(labels) if place not in by_place]:
            raise ValueError(f"priors has no entry for the class {absent[0]!r}. Give one for every class.")
        priors = [by_place[place] for place in range(len(labels))]
    return _numbers(priors, classes.shape, "priors")


def read_costs(costs: Costs, classes: Array) -> list[float]:
    """The cost matrix row by row, or none."""
    if costs is None:
        return []
    if hasattr(costs, "items"):
        labels = key_labels(classes)
        matrix = (1 - np.eye(len(labels))).tolist()
        for pair, cost in by_label(costs).items():
            if not isinstance(pair, tuple) or len(pair) != 2:
                raise ValueError(f"costs has the key {pair!r}. Each key must be a pair (true, predicted).")
            matrix[_place(pair[0], labels, "costs")][_place(pair[1], labels, "costs")] = cost
        costs = matrix
    return _numbers(costs, classes.shape * 2, "costs")


def read_rule(classes: Array, priors: Priors = None, costs: Costs = None) -> _core.DecisionRule:
    """The rule that an estimator's parameters ask for."""
    return _core.DecisionRule(read_priors(priors, classes), read_costs(costs, classes))
