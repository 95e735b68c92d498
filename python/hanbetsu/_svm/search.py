"""The support vector classifier that tunes itself."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np

from .. import _core
from .._folds import read_groups, read_splits
from .._input import Training, read_training
from .._parameters import read_choice, read_real
from .._types import Array, Costs, Data, Priors, Reals
from .base import SupportVectorMachine
from .parameters import read_options
from .progress import Progress

#: In the order of the core's enumeration.
_SCORINGS = ("accuracy", "balanced_accuracy", "f1", "roc_auc")


def _read_grid(values: np.typing.ArrayLike | None, name: str) -> list[float]:
    if values is None:
        return []
    array = np.asarray(values, object)
    if array.ndim != 1 or len(array) == 0:
        raise ValueError(
            f"{name} is {values!r}. Give a sequence of numbers, or None for a grid that suits X."
        )
    return [read_real(value, f"A value in {name}") for value in array]


class SVCCV(SupportVectorMachine):
    """Support vector classifier that picks C and gamma by cross-validation, then refits on all rows.

    Parameters
    ----------
    Cs : sequence of float, optional
        By default 0.1, 1, 10, 100 and 1000; for the linear kernel, those over the sum of the columns'
        variances.
    gammas : sequence of float, optional
        By default 1/32, 1/8, 1/2, 2 and 8, over the sum of the columns' variances. The linear and
        precomputed kernels have no gamma, and their grid has one column.
    cv : int, scikit-learn splitter or pairs of row indices, default 5
        A number gives stratified folds, shuffled only if there is a ``random_state``.
    scoring : {"accuracy", "balanced_accuracy", "f1", "roc_auc"}, default "accuracy"
        Of the uncalibrated machines. F1 is that of ``classes_[1]``; with more classes, F1 and AUC are means
        over the classes. Among equal mean scores, the earliest C and then the earliest gamma wins.
    standardize : bool, default True
        Scale each column to mean 0 and variance 1. The scaling is learnt inside each fold. A precomputed
        kernel is left alone, and a kernel function gets X as it is.
    kernel, degree, coef0, tol, class_weight, priors, costs, min_probability, min_score
        As for ``SVC``.
    probability, cache_size, max_iter, decision_function_shape, random_state, verbose
        As for ``SVC``.
    """

    def __init__(
        self,
        *,
        Cs: np.typing.ArrayLike | None = None,
        gammas: np.typing.ArrayLike | None = None,
        cv: Any = 5,
        scoring: str = "accuracy",
        standardize: bool = True,
        kernel: str | Callable[[Any, Any], Any] = "rbf",
        degree: int = 3,
        coef0: float = 0.0,
        tol: float = 1e-3,
        class_weight: Any = None,
        priors: Priors = None,
        costs: Costs = None,
        min_probability: float | None = None,
        min_score: float | None = None,
        probability: bool = False,
        cache_size: float = 200,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self.Cs = Cs
        self.gammas = gammas
        self.cv = cv
        self.scoring = scoring
        self.standardize = standardize
        self.kernel = kernel
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
        self.class_weight = class_weight
        self.priors = priors
        self.costs = costs
        self.min_probability = min_probability
        self.min_score = min_score
        self.probability = probability
        self.cache_size = cache_size
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Data, y: Data, sample_weight: Data = None, *, groups: Data = None) -> Self:
        """Score each C and gamma on held-out rows, then fit all rows with the best.

        Parameters
        ----------
        X, y, sample_weight
            As for ``SVC``.
        groups : labels of shape (n_rows,), optional
            Each row's patient or batch. The rows of a group are held out together.
        """
        data = read_training(X, y, sample_weight)
        splits = read_splits(self.cv, data, self.random_state, read_groups(groups, data))
        return self._fit(data, partial(self._search, splits))

    def _search(
        self, splits: list[tuple[Array, Array]], data: Training, progress: Progress | None
    ) -> _core.Model:
        return _core.svm.search(
            data.dataset(),
            read_options(self, data, 1.0, None),
            splits,
            _read_grid(self.Cs, "Cs"),
            _read_grid(self.gammas, "gammas"),
            read_choice(self.scoring, _SCORINGS, "scoring"),
            progress.pair if progress else None,
            progress.search if progress else None,
        )

    @property
    def C_(self) -> float:
        """The chosen C."""
        return self._solution.c

    @property
    def Cs_(self) -> Reals:
        """The values of C that were tried."""
        return self._solution.grid.cs

    @property
    def gammas_(self) -> Reals:
        """The values of gamma that were tried."""
        return self._solution.grid.gammas

    @property
    def cv_scores_(self) -> Reals:
        """The held-out scores, of shape (Cs, gammas, folds); NaN where a fold leaves one undefined."""
        return self._solution.grid.scores.reshape(len(self.Cs_), len(self.gammas_), -1)
