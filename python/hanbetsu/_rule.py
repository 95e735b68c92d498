"""The decision rule, from the forms that users give it in to class order. The core checks its values."""

from typing import Any, NoReturn

import numpy as np

from . import _core
from ._input.arrays import is_a, to_array, to_readable
from ._input.labels import class_numbers
from ._parameters import read_optional_real, read_real
from ._text import listed
from ._types import Array, Costs, Data, Priors


def key_numbers(keys: list[Any], classes: Array) -> list[int]:
    """The place of each key of a dict among the classes, or -1."""
    kind = classes.dtype.kind
    return class_numbers(np.array(keys, f"{kind}8") if kind in "mM" else np.fromiter(keys, object), classes)


def refuse_key(key: Any, classes: Array, name: str) -> NoReturn:
    raise ValueError(f"{name} names {key!r}, which is not among the classes: {listed(classes.tolist())}.")


def _places(keys: list[Any], classes: Array, name: str) -> list[int]:
    places = key_numbers(keys, classes)
    if -1 in places:
        refuse_key(keys[places.index(-1)], classes, name)
    return places


def _numbers(values: Data, shape: tuple[int, ...], name: str) -> list[float]:
    array = to_readable(to_array(values, name), name)
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}, but {shape[0]} classes need shape {shape}.")
    return list(map(float, array.flat))


def by_label(values: Any) -> dict[Any, Any]:
    """A dict or a pandas series by label, or a pandas frame by pair of labels."""
    return dict((values.stack() if is_a(values, "pandas.DataFrame") else values).items())


def read_priors(priors: Priors, classes: Array) -> list[float]:
    """One prior per class, or none."""
    if priors is None:
        return []
    if isinstance(priors, str):
        if priors != "equal":
            raise ValueError(f'priors is {priors!r}. Use "equal", a sequence, or a dict by label.')
        return [1 / len(classes) for _ in classes]
    if hasattr(priors, "items"):  # A dict, or a pandas series such as value_counts gives.
        given = by_label(priors)
        by_place = dict(zip(_places(list(given), classes, "priors"), given.values(), strict=True))
        if absent := [label for place, label in enumerate(classes.tolist()) if place not in by_place]:
            raise ValueError(f"priors has no entry for the class {absent[0]!r}. Give one for every class.")
        priors = [by_place[place] for place in range(len(classes))]
    return _numbers(priors, classes.shape, "priors")


def _read_costs(costs: Costs, classes: Array) -> list[float]:
    """The cost matrix row by row, or none."""
    if costs is None:
        return []
    if hasattr(costs, "items"):
        given = by_label(costs)
        for pair in given:
            if not isinstance(pair, tuple) or len(pair) != 2:
                raise ValueError(f"costs has the key {pair!r}. Each key must be a pair (true, predicted).")
        rows, columns = (_places([pair[side] for pair in given], classes, "costs") for side in (0, 1))
        costs = 1 - np.eye(len(classes))
        costs[rows, columns] = [read_real(cost, "A value in costs") for cost in given.values()]
    return _numbers(costs, classes.shape * 2, "costs")


def read_rule(
    classes: Array,
    priors: Priors = None,
    costs: Costs = None,
    min_probability: float | None = None,
    min_score: float | None = None,
) -> _core.DecisionRule:
    """The rule that an estimator's parameters ask for."""
    return _core.DecisionRule(
        read_priors(priors, classes),
        _read_costs(costs, classes),
        read_optional_real(min_probability, "min_probability"),
        read_optional_real(min_score, "min_score"),
    )


def rule_parameters(model: _core.Model) -> dict[str, Any]:
    """The parameters that would give a model's rule."""
    rule = model.rule
    return {
        "priors": rule.priors or None,
        "costs": np.reshape(rule.costs, (model.n_classes, -1)) if rule.costs else None,
        "min_probability": rule.min_probability,
        "min_score": rule.min_score,
    }
