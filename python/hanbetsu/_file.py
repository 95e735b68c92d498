"""What Python keeps in a model file beside the fit: the estimator's class, parameters and label type.

They are one JSON document in the file's metadata. A list or an object in it is always ``{tag: contents}``,
with one of the few tags below, so loading builds plain data and never runs code.
"""

import json
from os import PathLike
from typing import Any

import numpy as np

import hanbetsu

from . import _core
from ._base import Classifier
from ._input.labels import plain_labels
from ._rule import by_label, rule_parameters
from ._types import Array

#: The estimators for each kind of model in the core. The first serves files written from C++.
_ESTIMATORS = (("LinearDiscriminantAnalysis",), ("QuadraticDiscriminantAnalysis",), ("SVC", "SVCCV"))
_WIDEST_PADDING = 4096  # Bytes of a fixed-width string that a file may ask for beyond what it holds.


class _NotDataError(ValueError):
    """A value that only pickle could keep."""


def _encode_array(array: Array) -> dict[str, Any]:
    if array.dtype.kind not in "biufUSOmM":
        raise _NotDataError(f"an array of {array.dtype}")
    values = array.astype(np.int64) if array.dtype.kind in "mM" else array
    return {"array": [array.dtype.str, array.shape, [_encode(value) for value in values.ravel().tolist()]]}


def _encode(value: Any) -> Any:
    if isinstance(value, (np.datetime64, np.timedelta64)):
        raise _NotDataError(repr(value))
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, bytes):
        return {"bytes": value.hex()}
    if isinstance(value, (list, tuple, range)):
        return {"tuple" if isinstance(value, tuple) else "list": [_encode(item) for item in value]}
    if hasattr(value, "__array__") and not isinstance(value, np.generic):
        return _encode_array(np.asarray(value))
    if hasattr(value, "items"):
        return {"dict": [[_encode(key), _encode(item)] for key, item in value.items()]}
    raise _NotDataError(repr(value))


def _decode_array(type_name: str, shape: list[int], encoded: list[Any]) -> Array:
    dtype, values = np.dtype(type_name), [_decode(value) for value in encoded]
    if dtype.kind not in "biufUSOmM":
        raise ValueError(f"an array of {dtype}")
    if dtype.kind in "US" and dtype.itemsize > _WIDEST_PADDING:
        return np.array(values, dtype.kind).reshape(shape)
    stored = np.dtype(np.int64) if dtype.kind in "mM" else dtype
    return np.fromiter(values, stored, len(values)).astype(dtype).reshape(shape)


def _decode(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    ((tag, contents),) = value.items()
    if tag == "bytes":
        return bytes.fromhex(contents)
    if tag == "array":
        return _decode_array(*contents)
    if tag == "dict":
        return {_decode(key): _decode(item) for key, item in contents}
    return {"list": list, "tuple": tuple}[tag](map(_decode, contents))


def _encode_parameter(name: str, value: Any) -> Any:
    """A series or frame keeps its labels only where they count."""
    labelled = name in ("priors", "costs", "class_weight") and hasattr(value, "items")
    return _encode(by_label(value) if labelled else value)


def _data_parameters(estimator: Classifier, known: dict[str, Any]) -> dict[str, Any]:
    """A splitter or a random generator is left out: scoring does not need it."""
    kept = {}
    for name in known:
        try:
            kept[name] = _encode_parameter(name, getattr(estimator, name))
        except _NotDataError:
            if name == "kernel":
                raise
    return kept


def described_model(estimator: Classifier) -> _core.Model:
    """The estimator's model, with all that ``load`` needs to build the estimator again."""
    model, fitted = estimator._model, vars(estimator)
    owner: type[Classifier] = next(
        cls for cls in type(estimator).__mro__ if cls.__name__ in _ESTIMATORS[model.kind] and _is_ours(cls)
    )
    try:
        description = {
            "estimator": owner.__name__,
            "parameters": _data_parameters(estimator, owner().get_params(deep=False)),
            "classes": _encode(estimator.classes_),
            "names_are_strings": hasattr(estimator, "feature_names_in_"),
            "attributes": {name: _encode(fitted[name]) for name in owner._saved_attributes if name in fitted},
        }
    except _NotDataError as error:
        raise _NotDataError(f"A model file holds data only, so it cannot keep {error}. Use pickle.") from None
    return model.with_schema(
        plain_labels(estimator.classes_), estimator._feature_names, json.dumps(description)
    )


def _is_ours(cls: type) -> bool:
    return getattr(hanbetsu, cls.__name__) is cls


def pickled_model(estimator: Classifier) -> _core.Model:
    """The same, or the bare model where pickle itself has to carry a kernel function or unusual labels."""
    try:
        return described_model(estimator)
    except _NotDataError:
        return estimator._model


class _NameAsText:
    """A column name that was not a string, of which the file keeps the text."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return self._text


def _restore(model: _core.Model, description: dict[str, Any]) -> Classifier:
    if description["estimator"] not in _ESTIMATORS[model.kind]:
        raise ValueError("it names another kind of estimator")
    cls: type[Classifier] = getattr(hanbetsu, description["estimator"])
    classes = _decode(description["classes"])
    if classes.shape != (model.n_classes,):
        raise ValueError("it has not one label per class")
    names = [name if description["names_are_strings"] else _NameAsText(name) for name in model.feature_names]
    saved = description["attributes"]
    attributes = {name: _decode(saved[name]) for name in cls._saved_attributes if name in saved}
    parameters = {name: _decode(value) for name, value in description["parameters"].items()}
    # They are for the next fit, and need not suit this one.
    return (
        cls(**rule_parameters(model))
        ._adopt(model, classes, names or None, **attributes)
        .set_params(**parameters)
    )


def _estimator_of(model: _core.Model) -> Classifier:
    """The estimator that a loaded model describes."""
    if not model.metadata.startswith('{"estimator":'):
        estimator: Classifier = getattr(hanbetsu, _ESTIMATORS[model.kind][0])(**rule_parameters(model))
        classes = np.array(model.class_labels or range(model.n_classes))
        return estimator._adopt(model, classes, model.feature_names or None)
    try:
        return _restore(model, json.loads(model.metadata))
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        OverflowError,
        RecursionError,
        SyntaxError,
    ) as error:
        raise ValueError(f"The model file's description of its estimator is damaged: {error!r}.") from None


def load(source: str | PathLike[str] | bytes | bytearray | memoryview) -> Any:
    """Read a model that ``save`` or ``to_bytes`` wrote. The file is data only: loading it runs no code.

    Parameters
    ----------
    source : path or bytes
        The file's path, or its contents.

    Returns
    -------
    estimator
        A fitted estimator of the class that was saved, with its labels, feature names and decision rule.

    Raises
    ------
    ValueError
        If the file is damaged, or is of a newer format.
    """
    if isinstance(source, (bytes, bytearray, memoryview)):
        return _estimator_of(_core.Model.from_bytes(bytes(source)))
    return _estimator_of(_core.Model.load(source))
