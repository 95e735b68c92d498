"""From an estimator's parameters to the core's options. The core checks their ranges."""

from __future__ import annotations

from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _core
from .._rule import key_labels, read_rule

if TYPE_CHECKING:
    from collections.abc import Sequence

    from .._input import Training
    from .._types import Array
    from .base import SupportVectorMachine

#: In the order of the core's enumeration.
KERNELS = ("linear", "rbf", "poly", "sigmoid", "precomputed")


def read_choice(value: Any, choices: Sequence[str], name: str) -> int:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} is {value!r}. Use one of {', '.join(map(repr, choices))}.")
    return choices.index(value)


def read_real(value: Any, name: str) -> float:
    if not isinstance(value, (float, Real)):
        raise ValueError(f"{name} is {value!r}. It must be a number.")
    return float(value)


def _read_whole(value: Any, name: str, least: int, most: int) -> int:
    if not isinstance(value, (int, Integral)) or not least <= int(value) <= most:
        raise ValueError(f"{name} is {value!r}. It must be a whole number from {least} to {most}.")
    return int(value)


def _read_flag(value: Any, name: str) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise ValueError(f"{name} is {value!r}. It must be True or False.")
    return bool(value)


def read_gamma(gamma: Any, n_features: int) -> float | None:
    """None leaves "scale" to the core."""
    if isinstance(gamma, str):
        return (None, 1 / max(n_features, 1))[read_choice(gamma, ("scale", "auto"), "gamma")]
    return read_real(gamma, "gamma")


def _read_class_weights(class_weight: Any, classes: Array) -> list[float]:
    if class_weight is None or (isinstance(class_weight, str) and class_weight == "balanced"):
        return []
    if not hasattr(class_weight, "items"):
        raise ValueError(f'class_weight is {class_weight!r}. Use None, "balanced", or a dict by label.')
    given, labels = dict(class_weight.items()), key_labels(classes)
    # A fold may lack a class that the dict names. If a class is unnamed too, the label is misspelt.
    if (unknown := given.keys() - labels) and not given.keys() >= set(labels):
        raise ValueError(f"class_weight names {unknown.pop()!r}, which is not among the classes {labels}.")
    return [read_real(given.get(label, 1.0), f"class_weight[{label!r}]") for label in labels]


def _read_seed(random_state: Any) -> int:
    if hasattr(random_state, "bytes"):  # A NumPy generator of either kind.
        return int.from_bytes(random_state.bytes(8), "little")
    return 0 if random_state is None else _read_whole(random_state, "random_state", 0, 2**64 - 1)


def is_pairwise(decision_function_shape: Any) -> bool:
    return read_choice(decision_function_shape, ("ovr", "ovo"), "decision_function_shape") == 1


def read_options(
    svm: SupportVectorMachine, data: Training, c: float, gamma: float | None
) -> _core.svm.Options:
    max_iter = _read_whole(svm.max_iter, "max_iter", -1, 2**62)
    return _core.svm.Options(
        c,
        read_choice("precomputed" if callable(svm.kernel) else svm.kernel, KERNELS, "kernel"),
        gamma,
        _read_whole(svm.degree, "degree", 0, 100),
        read_real(svm.coef0, "coef0"),
        read_real(svm.tol, "tol"),
        _read_class_weights(svm.class_weight, data.classes),
        isinstance(svm.class_weight, str),
        _read_flag(svm.standardize, "standardize"),
        _read_flag(svm.probability, "probability"),
        is_pairwise(svm.decision_function_shape),
        read_real(svm.cache_size, "cache_size"),
        None if max_iter == -1 else max_iter,
        _read_seed(svm.random_state),
        read_rule(data.classes, costs=svm.costs),
    )
