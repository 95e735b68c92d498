"""The support vector classifier."""

from collections.abc import Callable
from typing import Any, Self

from .. import _core
from .._errors import warn
from .._input import Training, read_training
from .._parameters import read_real
from .._types import Costs, Data, Priors
from .base import SupportVectorMachine
from .parameters import read_gamma, read_options
from .progress import Progress

#: Below this mean of gamma |x - z|^2 / 2, every RBF value is within a fraction of a percent of 1.
_FLAT_KERNEL = 1e-3


class SVC(SupportVectorMachine):
    """Support vector classifier, with one machine for each pair of classes.

    The fit does not depend on the order of the rows or on the number of threads.

    Parameters
    ----------
    C : float, default 1.0
        The penalty on margin violations. ``np.inf`` is the hard margin, for classes that can be separated.
    kernel : {"rbf", "linear", "poly", "sigmoid", "precomputed"} or callable, default "rbf"
        A callable takes two matrices of rows and returns the kernel's value for each pair.
    degree : int, default 3
        Of the polynomial kernel.
    gamma : float, "scale" or "auto", default "scale"
        "scale" is 1 / (n_features * X.var()), with the rows weighted; "auto" is 1 / n_features.
    coef0 : float, default 0.0
        The constant in the polynomial and sigmoid kernels.
    tol : float, default 1e-3
        The KKT gap to reach.
    class_weight : dict by label or "balanced", optional
        A factor on C for each class. "balanced" gives every class the same total weight.
    priors : sequence, dict by label, or "equal", optional
        How common each class is in use; by default, as in training. Needs ``probability=True``.
    costs : array of shape (K, K), or dict ``{(true, predicted): cost}``, optional
        ``predict`` picks the least expected cost. Needs ``probability=True``.
    min_probability, min_score : float, optional
        For two classes, instead of ``costs``: predict ``classes_[1]`` from this probability, or decision
        value, upwards. The first needs ``probability=True``.
    standardize : bool, default False
        Scale each column to mean 0 and variance 1, inside the model. A precomputed kernel is left alone,
        and a kernel function refuses it.
    probability : bool, default False
        Calibrate probabilities on out-of-fold scores, at the cost of five more fits. ``predict`` then
        follows ``predict_proba``.
    cache_size : float, default 200
        Megabytes for kernel values, shared by all threads and pairs.
    max_iter : int, default -1
        The most solver steps for one pair; -1 leaves only the built-in limit.
    decision_function_shape : {"ovr", "ovo"}, default "ovr"
        With more than two classes: per class, its votes plus under a third for its margins; or per pair, a
        value that is positive for the first of the two.
    random_state : int or NumPy generator, optional
        Picks the calibration folds. None is deterministic too.
    verbose : bool, default False
        Print the gap as it closes.
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str | Callable[[Any, Any], Any] = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        class_weight: Any = None,
        priors: Priors = None,
        costs: Costs = None,
        min_probability: float | None = None,
        min_score: float | None = None,
        standardize: bool = False,
        probability: bool = False,
        cache_size: float = 200,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.class_weight = class_weight
        self.priors = priors
        self.costs = costs
        self.min_probability = min_probability
        self.min_score = min_score
        self.standardize = standardize
        self.probability = probability
        self.cache_size = cache_size
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit one machine for each pair of classes.

        Parameters
        ----------
        X : array, data frame or SciPy sparse matrix of shape (n_rows, n_features)
            With ``kernel="precomputed"``, the kernel's value for each pair of rows.
        y : array of shape (n_rows,)
        sample_weight : array of shape (n_rows,), optional
            Weight k equals k copies of the row, and weight 0 equals leaving it out.
        """
        if callable(self.kernel) and self.standardize:
            raise ValueError("A kernel function gets X as it is. Scale X first, and pass standardize=False.")
        return self._fit(read_training(X, y, sample_weight), self._solve)

    def _solve(self, data: Training, progress: Progress | None) -> _core.Model:
        gamma = read_gamma(self.gamma, data.table.shape[1])
        options = read_options(self, data, read_real(self.C, "C"), gamma)
        model = _core.svm.fit(data.dataset(), options, progress.pair if progress else None)
        if (
            gamma is None
            and self.kernel == "rbf"
            and 0 < _core.svm.solution(model).kernel_spread < _FLAT_KERNEL
        ):
            warn(
                "The means of the columns differ far more than their values vary, so the default gamma "
                "gives a kernel that can hardly tell rows apart. Pass standardize=True, or choose gamma."
            )
        return model
