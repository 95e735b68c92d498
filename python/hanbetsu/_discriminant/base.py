"""What linear and quadratic discriminant analysis share."""

from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from .. import _core
from .._base import Classifier
from .._core import discriminant as native
from .._errors import warn
from .._input import check_feature_names, encode_labels, read_table, read_training
from .._input.arrays import to_array, to_readable
from .._input.tables import row_names
from .._parameters import read_real
from .._rule import read_priors, read_rule
from .._text import listed
from .._types import Array, Data, Priors, Reals
from .part import Part

if TYPE_CHECKING:
    from .explanation import Explanation
    from .summary import Summary


def real_array(values: Data, name: str) -> Reals:
    return np.asarray(to_readable(to_array(values, name), name), np.float64)


def _check_covariance_names(covariances: Data, names: list[Any] | None) -> None:
    """Refuse frames whose columns or rows are not named as the means' columns are, or else as each other."""
    for covariance in covariances:
        for found in (read_table(covariance, "covariance")[1], row_names(covariance)):
            names = names or found
            try:
                check_feature_names(found, names)
            except ValueError:
                raise ValueError(
                    f"covariance has the names {listed(found or [])}, but needs {listed(names or [])}. "
                    "Give means and both axes of each covariance the same names in the same order."
                ) from None


class Discriminant(Classifier):
    """A subclass has the constructor, ``_quadratic``, and the attributes whose shape depends on it."""

    _quadratic: ClassVar[bool]
    shrinkage: float | str | None
    ddof: int

    def _quadratic_options(self) -> tuple[float, float]:
        return 0.0, 0.0

    def _options(self) -> native.Options:
        pooling, reg_param = self._quadratic_options()
        automatic = isinstance(self.shrinkage, str)
        if automatic and self.shrinkage != "auto":
            raise ValueError(f'shrinkage is {self.shrinkage!r}. Use None, "auto" or a number from 0 to 1.')
        amount = 0.0 if automatic or self.shrinkage is None else read_real(self.shrinkage, "shrinkage")
        return native.Options(
            self._quadratic, amount, automatic, pooling, reg_param, read_real(self.ddof, "ddof")
        )

    @property
    def _view(self) -> native.View:
        return native.View(self._model)

    def _warn_of_singularity(self, model: _core.Model, classes: Array, names: list[Any] | None) -> None:
        amounts, singular, _, separating = native.View(model).regularisation()
        whose = (
            f"covariance of class {listed(classes[singular].tolist())}"
            if self._quadratic
            else "pooled covariance"
        )
        cause = "too few rows, or a column or combination of columns that is constant within a class"
        if separating:
            columns = listed([names[j] for j in separating] if names else separating)
            cause = f"column {columns} is constant within every class, so it decides; check for leaked labels"
        warn(
            f"The {whose} is singular ({cause}). It was shrunk, by up to {amounts[singular].max():.3g}. "
            'Set shrinkage="auto", or an amount, to choose this yourself.'
        )

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit the model in one pass over the rows.

        Parameters
        ----------
        X : array, data frame or sparse matrix of shape (n_rows, n_features)
        y : labels of shape (n_rows,)
        sample_weight : array of shape (n_rows,), optional
            Weight k equals k copies of the row.
        """
        data = read_training(X, y, sample_weight)
        model, singular = native.fit(data.dataset(), self._options(), self._rule(data.classes))
        if singular:
            self._warn_of_singularity(model, data.classes, data.feature_names)
        return self._adopt(model, data.classes, data.feature_names)

    def _part(self) -> Part:
        return Part(self._view.moments(), self.classes_, self._feature_names)

    def _fit_part(self, part: Part, *, more_to_come: bool = False) -> Self:
        model, singular = native.fit_moments(part.moments, self._options(), self._rule(part.classes))
        # Early in a stream, too few rows are no cause for alarm.
        if singular and not (more_to_come and native.View(model).class_weights().min() <= model.n_features):
            self._warn_of_singularity(model, part.classes, part.feature_names)
        return self._adopt(model, part.classes, part.feature_names)

    def partial_fit(self, X: Data, y: Data, classes: Data = None, sample_weight: Data = None) -> Self:
        """Add rows. The result is that of one ``fit`` on all rows so far, however they were cut up.

        Parameters
        ----------
        X, y, sample_weight
            As for ``fit``. A chunk may lack classes; one that has had no rows yet has probability 0.
        classes : labels, optional
            Every class, in the first call if its ``y`` lacks any.
        """
        named = None if classes is None else encode_labels(classes, "classes")[0]
        if not self.__sklearn_is_fitted__():
            data = read_training(X, y, sample_weight, named)
            if len(data.classes) == 1:
                raise ValueError("y holds only one class. Name every class in the first call, with classes=.")
            return self._fit_part(Part.of(data, self._quadratic), more_to_come=True)
        if named is not None and named.tolist() != self.classes_.tolist():
            raise ValueError(
                f"classes is {named}, but was {self.classes_} before. To add a class, use merge."
            )
        data = read_training(X, y, sample_weight, self.classes_)
        self._check_features(data.table.shape[1], data.feature_names)
        return self._fit_part(self._part().merged(Part.of(data, self._quadratic)), more_to_come=True)

    def merge(self, other: Self) -> Self:
        """Return a new model, as if fitted on the rows of both, with this one's parameters and rule.

        The two must have the same columns. Their classes may differ.
        """
        if not isinstance(other, Discriminant) or other._quadratic != self._quadratic:
            raise ValueError(f"Only a {type(self).__name__} can be merged with this one, not {other!r}.")
        return self._copy()._fit_part(self._part().merged(other._part()))

    @classmethod
    def from_moments(
        cls, means: Data, covariance: Data, *, priors: Priors = None, classes: Data = None
    ) -> Self:
        """Make a model from published summary statistics.

        Parameters
        ----------
        means : array or data frame of shape (n_classes, n_features)
        covariance : array of shape (n_features, n_features); for QDA, one per class
            A data frame must name the columns of ``means``, in their order.
        priors : sequence, dict by label, or "equal", optional
            Equal by default. A sequence follows the rows of ``means``.
        classes : labels of shape (n_classes,), optional
            One for each row of ``means``: 0, 1, ... by default. ``classes_`` holds them sorted.
        """
        table, names = read_table(means, "means")
        centres, spreads = real_array(table, "means"), real_array(covariance, "covariance")
        count, features = centres.shape
        shape = (count, features, features) if cls._quadratic else (features, features)
        if spreads.shape != shape:
            raise ValueError(f"covariance has shape {spreads.shape}, but these means need shape {shape}.")
        _check_covariance_names(covariance if cls._quadratic else [covariance], names)
        labels, codes = encode_labels(np.arange(count) if classes is None else classes, "classes")
        if not len(labels) == len(codes) == count:
            raise ValueError(f"classes must hold {count} different labels, one for each row of means.")
        order = np.argsort(codes)
        if priors is not None and (order != np.arange(count)).any():
            priors = np.array(read_priors(priors, labels[codes]))[order].tolist()
        model = native.from_statistics(
            centres[order],
            count,
            spreads[order] if cls._quadratic else spreads,
            cls._quadratic,
            read_rule(labels, priors),
        )
        return (
            cls()
            .set_params(priors=priors)
            ._adopt(model.with_schema(labels.tolist(), names, ""), labels, names)
        )

    @property
    def means_(self) -> Reals:
        """The class means, of shape (n_classes, n_features)."""
        return self._view.means().reshape(len(self.classes_), -1)

    @property
    def priors_(self) -> Reals:
        """The priors in use."""
        return self._view.priors()

    @property
    def dropped_features_(self) -> Array:
        """The indices of the columns left out: constant, or exact combinations of earlier ones."""
        return np.array(self._view.regularisation()[2], np.intp)

    def mahalanobis(self, X: Data) -> Reals:
        """Return each row's squared Mahalanobis distance to each class mean."""
        return self._view.distances(self._table(X), False)

    def typicality(self, X: Data) -> Reals:
        """Return, for each row and class, the chance that a member lies at least this far from its mean.

        A row whose largest value is tiny is unlike every class, however sure ``predict_proba`` is.
        """
        return self._view.distances(self._table(X), True)

    def explain(self, X: Data) -> "Explanation":
        """Split each row's log-odds into a baseline and one term per feature.

        The odds are those of the predicted class against the likeliest other one; with two classes, of
        ``classes_[1]`` against ``classes_[0]``. Print the result to see it.
        """
        from .explanation import Explanation

        return Explanation(self._copy(), X)

    def summary(self) -> "Summary":
        """Return the classical tests and canonical statistics of the training data. Print it to see them."""
        from .summary import Summary

        return Summary(self)

    def _names(self) -> list[str]:
        return [str(name) for name in self._feature_names or (f"x{j}" for j in range(self.n_features_in_))]
