"""Export to ONNX: a model's scores, then the probabilities, the decision rule and the labels."""

import itertools

import numpy as np

try:
    from onnx import ModelProto, TensorProto
except ImportError as error:
    raise ImportError("to_onnx needs the package onnx: pip install onnx") from error

from .. import _core
from .._base import Classifier
from .._input.labels import plain_labels
from .._types import Array
from . import discriminant, svm
from .graph import Graph, Scores, Tensor

_SVM_KIND = 2


def _probabilities(class_scores: Tensor, n_classes: int) -> Tensor:
    if n_classes == 2:  # Unlike a softmax, this takes the infinite lead that a prior of 0 gives.
        return ((class_scores * [1.0, -1.0]).apply("Exp") + 1.0).apply("Reciprocal")
    return class_scores.apply("Softmax", axis=1)


def _chosen_class(model: _core.Model, scores: Scores, probabilities: Tensor | None) -> Tensor:
    """One column of class indices."""
    rule, n_classes = model.rule, model.n_classes
    if probabilities is not None and rule.costs:
        return (probabilities @ np.reshape(rule.costs, (n_classes, n_classes))).apply("ArgMin", axis=1)
    if n_classes > 2:
        return scores.class_scores.apply("ArgMax", axis=1)
    if probabilities is not None and rule.min_probability is not None:
        flagged = probabilities.columns([1]).apply("GreaterOrEqual", rule.min_probability)
    elif rule.min_score is not None:
        flagged = scores.decision_values.apply("GreaterOrEqual", rule.min_score)
    else:
        flagged = scores.class_scores.apply("Greater", 0.0)
    return flagged.apply("Cast", to=TensorProto.INT64)


def _labels(classes: Array) -> Array:
    """The classes in a type that ONNX has, and then a label that no class has, for faulty rows."""
    values = plain_labels(classes)
    if classes.dtype.kind == "f":
        return np.array([*values, np.nan])
    if classes.dtype.kind in "biuO" and all(isinstance(v, int) and -(2**63) <= v < 2**63 for v in values):
        return np.array([*values, next(v for v in itertools.count(-(2**63)) if v not in values)], np.int64)
    texts = list(map(str, values))
    return np.array([*texts, next("?" * n for n in itertools.count() if "?" * n not in texts)], object)


def _scores(X: Tensor, estimator: Classifier) -> Scores:
    if callable(getattr(estimator, "kernel", None)):
        raise ValueError('ONNX cannot hold a kernel function. Fit with kernel="precomputed" instead.')
    model = estimator._model
    if model.kind == _SVM_KIND:
        return svm.scores(X, model, _core.svm.has_pairwise_scores(model))
    return discriminant.scores(X, model)


def export(estimator: Classifier) -> ModelProto:
    model, graph, labels = estimator._model, Graph(), _labels(estimator.classes_)
    X = graph.add_input("X", model.n_features)
    scores = _scores(X, estimator)
    probabilities = _probabilities(scores.class_scores, model.n_classes) if model.has_probabilities else None
    chosen = _chosen_class(model, scores, probabilities)

    fault = X.fault() + scores.evidence.fault()
    chosen = fault.apply("IsNaN").apply("Where", np.int64(model.n_classes), chosen)
    graph.add_output("label", graph.apply("Gather", labels, chosen), 1, labels.dtype)
    graph.add_output("scores", scores.decision_values + fault, model.n_scores)
    if probabilities is not None:
        graph.add_output("probabilities", probabilities + fault, model.n_classes)
    return graph.to_model(type(estimator).__name__)
