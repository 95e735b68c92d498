"""From an estimator's parameters to the core's options. The core checks their ranges."""

from typing import TYPE_CHECKING, Any

from .. import _core
from .._input import Training
from .._parameters import read_choice, read_flag, read_real, read_seed, read_whole
from .._rule import by_label, key_numbers, refuse_key
from .._types import Array

if TYPE_CHECKING:
    from .base import SupportVectorMachine

#: In the order of the core's enumeration.
KERNELS = ("linear", "rbf", "poly", "sigmoid", "precomputed")


def read_gamma(gamma: Any, n_features: int) -> float | None:
    """None leaves "scale" to the core."""
    if isinstance(gamma, str):
        return (None, 1 / max(n_features, 1))[read_choice(gamma, ("scale", "auto"), "gamma")]
    return read_real(gamma, "gamma")


def read_class_weights(class_weight: Any, classes: Array) -> list[float]:
    if class_weight is None or (isinstance(class_weight, str) and class_weight == "balanced"):
        return []
    if not hasattr(class_weight, "items"):
        raise ValueError(f'class_weight is {class_weight!r}. Use None, "balanced", or a dict by label.')
    given = by_label(class_weight)
    places = key_numbers(list(given), classes)
    by_place = dict(zip(places, given.values(), strict=True))
    # A fold may lack a class that the dict names. If a class is unnamed too, the label is misspelt.
    if -1 in by_place and len(by_place) <= len(classes):
        refuse_key(list(given)[places.index(-1)], classes, "class_weight")
    return [read_real(by_place.get(place, 1.0), "A value in class_weight") for place in range(len(classes))]


def is_pairwise(decision_function_shape: Any) -> bool:
    return read_choice(decision_function_shape, ("ovr", "ovo"), "decision_function_shape") == 1


def read_options(
    svm: SupportVectorMachine, data: Training, c: float, gamma: float | None
) -> _core.svm.Options:
    max_iter = read_whole(svm.max_iter, "max_iter", -1, 2**62)
    return _core.svm.Options(
        c,
        read_choice("precomputed" if callable(svm.kernel) else svm.kernel, KERNELS, "kernel"),
        gamma,
        read_whole(svm.degree, "degree", 0, 100),
        read_real(svm.coef0, "coef0"),
        read_real(svm.tol, "tol"),
        read_class_weights(svm.class_weight, data.classes),
        isinstance(svm.class_weight, str),
        read_flag(svm.standardize, "standardize"),
        read_flag(svm.probability, "probability"),
        is_pairwise(svm.decision_function_shape),
        read_real(svm.cache_size, "cache_size"),
        None if max_iter == -1 else max_iter,
        read_seed(svm.random_state),
        svm._rule(data.classes),
    )
