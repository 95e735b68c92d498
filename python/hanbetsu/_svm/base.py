"""What SVC and SVCCV share: the frame of a fit, and the fitted attributes."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from .. import _core
from .._base import Classifier
from .._errors import ConvergenceWarning, warn
from .._input import Training
from .._types import Array, Data, Reals, Table
from .parameters import KERNELS, is_pairwise, read_class_weights
from .progress import Progress

_STOPS = (
    None,
    "it ran out of steps. Raise max_iter{standardize} or lower C.",
    "float64 rounding hides any further progress. Raise tol{standardize} or lower C.",
)


def _as_matrix(table: Table) -> Any:
    """What a kernel function is given: a float64 array, or a CSR matrix."""
    matrix = table.astype(np.float64) if hasattr(table, "tocsr") else np.asarray(table, np.float64)
    _core.svm.check_finite(matrix)
    return matrix


def dense_rows(table: _core.svm.Rows) -> Reals:
    """Rows that a model owns, as an array."""
    if len(table.row_starts) == 0:
        return table.values.reshape(table.rows, table.features)
    dense = np.zeros((table.rows, table.features))
    rows = np.repeat(np.arange(table.rows), np.diff(table.row_starts))
    np.add.at(dense, (rows, table.entry_features), table.values)
    return dense


def _warn_of_trouble(solution: _core.svm.Solution, tol: float, could_standardize: bool) -> None:
    if reason := _STOPS[solution.stop]:
        reason = reason.format(standardize=", pass standardize=True," if could_standardize else "")
        message = f"The solver stopped at a KKT gap of {solution.kkt_gap:.3g}, above tol={tol}: {reason}"
        warn(message, ConvergenceWarning)
    if len(solution.slopes) and not solution.slopes.any():
        warn(
            "On held-out rows the scores did no better than chance, so the probabilities are the same for "
            f"every row. Add rows, or try {'standardize=True or ' if could_standardize else ''}another C."
        )


def _kernel_values(kernel: Callable[[Any, Any], Any], rows: Any, others: Any) -> Reals:
    values = kernel(rows, others)
    values = np.asarray(values.toarray() if hasattr(values, "toarray") else values, np.float64)
    if values.shape != (rows.shape[0], others.shape[0]):
        raise ValueError(
            f"The kernel function gave shape {values.shape} for {rows.shape[0]} and {others.shape[0]} rows. "
            "It must give one value for each pair of rows."
        )
    return values


class _IfProbabilities:
    """A method that exists only where the fit has probabilities or, before one, ``probability`` is set."""

    def __init__(self, method: Callable[[Any, Data], Reals]) -> None:
        self._method = method

    def __get__(self, estimator: Any, owner: type) -> Callable[[Data], Reals]:
        if estimator is not None:
            fitted = estimator.__sklearn_is_fitted__()
            if not (estimator._model.has_probabilities if fitted else estimator.probability):
                raise AttributeError(f"{self._method.__name__} needs a model fitted with probability=True.")
        return self._method.__get__(estimator, owner)  # type: ignore[no-any-return]


class SupportVectorMachine(Classifier):
    kernel: str | Callable[[Any, Any], Any]
    degree: int
    coef0: float
    tol: float
    class_weight: Any
    standardize: bool
    probability: bool
    cache_size: float
    max_iter: int
    decision_function_shape: str
    random_state: Any
    verbose: bool

    _saved_attributes = ("class_weight_", "shape_fit_")
    class_weight_: Reals
    shape_fit_: tuple[int, int]

    #: After a fit with a kernel function: that function, and the support vectors to call it with.
    _custom_kernel: tuple[Callable[[Any, Any], Any], Any] | None = None

    predict_proba = _IfProbabilities(Classifier.predict_proba)  # type: ignore[assignment]
    predict_log_proba = _IfProbabilities(Classifier.predict_log_proba)  # type: ignore[assignment]

    def _fit(self, data: Training, solve: Callable[[Training, Progress | None], _core.Model]) -> Self:
        solved = data
        if callable(self.kernel):
            rows = _as_matrix(data.table)
            solved = data._replace(table=_kernel_values(self.kernel, rows, rows), feature_names=None)
        model = solve(solved, Progress(data.classes) if self.verbose else None)
        solution = _core.svm.solution(model)
        has_features = isinstance(self.kernel, str) and self.kernel != "precomputed"
        _warn_of_trouble(solution, self.tol, has_features and not len(solution.scale))
        rule = (self.priors, self.costs, self.min_probability, self.min_score)
        if self.probability and self.class_weight is not None and all(part is None for part in rule):
            warn(
                "With probability=True, predict follows the calibrated probabilities, so class_weight does "
                'not make it favour a class. For that, also pass priors="equal", or costs.'
            )
        return self._adopt(
            model,
            data.classes,
            data.feature_names,
            n_features_in_=data.table.shape[1],
            shape_fit_=data.table.shape,
            class_weight_=self._class_factors(data.classes, solution.class_shares),
            _custom_kernel=(self.kernel, rows[solution.support]) if callable(self.kernel) else None,
        )

    def _class_factors(self, classes: Array, shares: Reals) -> Reals:
        if isinstance(self.class_weight, str):
            return 1 / (len(classes) * shares)
        return np.array(read_class_weights(self.class_weight, classes) or [1.0] * len(classes))

    def _table(self, X: Data) -> Table:
        table = super()._table(X)
        if self._custom_kernel is None:
            return table
        kernel, support_vectors = self._custom_kernel
        values = np.zeros((table.shape[0], self._model.n_features))
        values[:, self.support_] = _kernel_values(kernel, _as_matrix(table), support_vectors)
        return values

    def __setattr__(self, name: str, value: Any) -> None:
        """As in scikit-learn, ``decision_function_shape`` takes effect without a refit."""
        if name == "decision_function_shape" and self.__sklearn_is_fitted__():
            self._model = _core.svm.with_pairwise_scores(self._model, is_pairwise(value))
        super().__setattr__(name, value)

    @property
    def _solution(self) -> _core.svm.Solution:
        return _core.svm.solution(self._model)

    @property
    def support_(self) -> Array:
        """The training rows that are support vectors, grouped by class."""
        return self._solution.support.astype(np.int32)

    @property
    def n_support_(self) -> Array:
        """The number of support vectors of each class."""
        return self._solution.support_counts.astype(np.int32)

    @property
    def support_vectors_(self) -> Any:
        """Those rows as they were given: sparse after a sparse fit, and empty for a precomputed kernel."""
        if self._custom_kernel is not None:
            return self._custom_kernel[1]
        rows = self._solution.support_vectors
        if len(rows.row_starts) == 0:
            return dense_rows(rows)
        from scipy.sparse import csr_matrix

        return csr_matrix(
            (rows.values, rows.entry_features, rows.row_starts), (rows.rows, rows.features), copy=True
        )

    @property
    def dual_coef_(self) -> Reals:
        """The signed multipliers, of shape (n_classes - 1, n_support), laid out as in scikit-learn."""
        return self._solution.coefficients.reshape(len(self.classes_) - 1, -1)

    @property
    def coef_(self) -> Reals:
        """For the linear kernel, each pair's weights in the units of ``X``, even with ``standardize``."""
        solution = self._solution
        if KERNELS[solution.kernel] != "linear":
            raise AttributeError("coef_ is only available when using a linear kernel.")
        dense = dense_rows(solution.weights)
        return dense * solution.scale if len(solution.scale) else dense

    @property
    def intercept_(self) -> Reals:
        """The constant in each pair's decision function."""
        solution = self._solution
        if KERNELS[solution.kernel] != "linear":
            return solution.intercepts
        weights = solution.weights  # Sparse, where coef_ could take gigabytes.
        shifts = solution.centre * solution.scale if len(solution.scale) else solution.centre
        pairs = np.repeat(np.arange(weights.rows), np.diff(weights.row_starts))
        return solution.intercepts - np.bincount(
            pairs, weights.values * shifts[weights.entry_features], weights.rows
        )

    @property
    def n_iter_(self) -> Array:
        """The solver's steps for each pair of classes."""
        return self._solution.steps

    @property
    def fit_status_(self) -> int:
        """0 if the solver reached ``tol``, otherwise 1."""
        return int(self._solution.stop != 0)

    @property
    def margin_(self) -> Reals:
        """The width of each pair's margin in feature space, 2 / |w|."""
        with np.errstate(divide="ignore"):
            return 2 / self._solution.weight_norms

    @property
    def kkt_gap_(self) -> float:
        """The largest violation of the optimality conditions, over all rows and pairs, in float64."""
        return self._solution.kkt_gap

    @property
    def gamma_(self) -> float:
        """The value of gamma that was used."""
        return self._solution.gamma
