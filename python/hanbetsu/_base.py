"""What every classifier shares once it is fitted: scoring, the decision rule and the model file."""

import functools
from collections.abc import Callable
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from . import _core
from ._errors import NotFittedError, shared
from ._estimator import Estimator
from ._input import check_feature_names, class_numbers, encode_labels, read_table, read_weights
from ._rule import read_rule, rule_parameters
from ._types import Array, Costs, Data, Priors, Reals, Table

if TYPE_CHECKING:
    from onnx import ModelProto


class _Fitted:
    """Stands in for an attribute until a fit sets it."""

    def __get__(self, estimator: object, owner: type) -> Any:
        if estimator is None:
            return self
        raise shared(NotFittedError)(f"This {owner.__name__} instance is not fitted yet. Call fit first.")


def _read_only(compute: Callable[[Any], Any]) -> property:
    """An attribute that is computed at each use. Writing into it would change nothing, so that raises."""

    @functools.wraps(compute)
    def get(estimator: Any) -> Any:
        value = compute(estimator)
        if isinstance(value, np.ndarray):
            value = value.view()
            value.flags.writeable = False
        return value

    return property(get)


class Classifier(Estimator):
    """A subclass's ``fit`` starts with ``read_training``, calls the core, and ends with ``_adopt``."""

    #: Fitted attributes that the core's model does not hold, and which a model file must keep.
    _saved_attributes: ClassVar[tuple[str, ...]] = ()

    _model: _core.Model = _Fitted()  # type: ignore[assignment]
    _feature_names: list[Any] | None = _Fitted()  # type: ignore[assignment]
    priors: Priors = None
    costs: Costs = None
    min_probability: float | None = None
    min_score: float | None = None
    classes_: Array
    n_features_in_: int

    def __init_subclass__(cls, **options: Any) -> None:
        """Make the fitted arrays of this package's estimators read-only."""
        super().__init_subclass__(**options)
        for name, member in list(vars(cls).items()) if cls.__module__.startswith("hanbetsu.") else ():
            if name.endswith("_") and isinstance(member, property) and member.fget:
                setattr(cls, name, _read_only(member.fget))

    def _rule(self, classes: Array) -> _core.DecisionRule:
        return read_rule(classes, self.priors, self.costs, self.min_probability, self.min_score)

    def _adopt(
        self, model: _core.Model, classes: Array, feature_names: list[Any] | None, **attributes: Any
    ) -> Self:
        """Take on a finished fit in one step, so that a fit that fails or is interrupted changes nothing."""
        fitted = {"classes_": classes, "n_features_in_": model.n_features, **attributes}
        vars(self).update(fitted, _model=model, _feature_names=feature_names)
        return self

    def _copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    @property
    def feature_names_in_(self) -> Array:
        """The names of the columns, if the fit had names and all were strings."""
        names = self._feature_names
        if not names or not all(isinstance(name, str) for name in names):
            raise AttributeError("feature_names_in_ needs a fit on columns whose names are strings.")
        return np.array(names, object)

    def _check_features(self, n_features: int, names: list[Any] | None) -> None:
        check_feature_names(names, self._feature_names)
        if n_features != self.n_features_in_:
            raise ValueError(
                f"X has {n_features} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )

    def _table(self, X: Data) -> Table:
        """What the core's model scores for ``X``, which must have the columns of the fit."""
        if _core.is_table(X, self.n_features_in_):
            return X
        table, names = read_table(X)
        self._check_features(table.shape[1], names)
        return table

    def predict(self, X: Data) -> Array:
        """Return the label that the decision rule gives each row of ``X``."""
        return self._model.predict(self._table(X), self.classes_)

    def decision_function(self, X: Data) -> Reals:
        """Return scores per row and class; for two classes one per row, positive for ``classes_[1]``."""
        return self._model.decision_function(self._table(X))

    def predict_proba(self, X: Data) -> Reals:
        """Return the probability of each class, in the order of ``classes_``, for each row of ``X``."""
        return self._model.predict_proba(self._table(X))

    def predict_log_proba(self, X: Data) -> Reals:
        """Return the logarithms of the probabilities, which stay finite where those round to 0."""
        return self._model.predict_log_proba(self._table(X))

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """Return the accuracy of ``predict(X)`` against the labels ``y``."""
        predicted = self._model.predict_codes(self._table(X))
        labels, codes = encode_labels(y)
        if len(codes) != len(predicted) or len(codes) == 0:
            raise ValueError(
                f"X has {len(predicted)} rows and y {len(codes)} labels. Give one label per row."
            )
        if isinstance(labels[0], str) != isinstance(self.classes_[0], str):
            raise ValueError(f"y holds labels such as {labels[0]}, of another type than {self.classes_}.")
        _core.renumber_classes(codes, class_numbers(labels, self.classes_))
        right = np.equal(codes, predicted, out=codes)
        tally = _core.metrics.confusion_matrix(right, right, 2, read_weights(sample_weight, len(right)))
        if not tally.any():
            raise ValueError("Every sample_weight is zero. Give some rows a weight above zero.")
        return float(tally[1, 1] / tally.sum())

    def with_rule(
        self,
        *,
        priors: Priors = None,
        costs: Costs = None,
        min_probability: float | None = None,
        min_score: float | None = None,
    ) -> Self:
        """Return a new model with the same fit and another decision rule. Nothing is refitted.

        The present priors stay unless ``priors`` is given. The present costs or threshold stay unless one of
        the other three is given; give at most one.

        All four are also the constructor's parameters, and are set on the new model. So the rule stays
        through saving, a refit and scikit-learn's ``clone``.

        Parameters
        ----------
        priors : sequence, dict by label, or "equal", optional
            How common each class is where the model will be used. They move the probabilities.
        costs : array of shape (K, K), or dict ``{(true, predicted): cost}``, optional
            ``predict`` picks the least expected cost. Errors that a dict does not name cost 1.
        min_probability, min_score : float, optional
            For two classes: predict ``classes_[1]`` from this probability, or decision value, upwards.
        """
        decision = {"costs": costs, "min_probability": min_probability, "min_score": min_score}
        changed: dict[str, Any] = decision if any(value is not None for value in decision.values()) else {}
        if priors is not None:
            changed["priors"] = priors
        twin = self._copy()
        twin._model = self._model.with_rule(
            read_rule(self.classes_, **rule_parameters(self._model) | changed)
        )
        vars(twin).update(changed)
        return twin

    def to_bytes(self) -> bytes:
        """Return the contents of the model file, which ``hanbetsu.load`` and the C library read."""
        from ._file import described_model

        return described_model(self).to_bytes()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file. If that fails, an older file at ``path`` stays whole."""
        from ._file import described_model

        described_model(self).save(path)

    def to_onnx(self) -> "ModelProto":
        """Return the model and its decision rule as an ONNX graph in float64. Needs the package onnx.

        The input is ``X``. The outputs are ``label``, ``scores`` and, if the model has them,
        ``probabilities``. A row that holds NaN or infinity gets NaN, and a label that no class has.
        """
        from ._onnx import export

        return export(self)

    def __getstate__(self) -> dict[str, Any]:
        from ._file import pickled_model

        return {**vars(self), "_model": pickled_model(self)} if self.__sklearn_is_fitted__() else vars(self)
