"""Quadratic discriminant analysis."""

from .._parameters import read_real
from .._types import Costs, Priors, Reals
from .base import Discriminant


class QuadraticDiscriminantAnalysis(Discriminant):
    """Normal classes, each with its own covariance: curved boundaries.

    Parameters
    ----------
    priors : sequence, dict by label, or "equal", optional
        How common each class is in use; by default, as in training.
    costs : array of shape (K, K), or dict ``{(true, predicted): cost}``, optional
        ``predict`` picks the least expected cost. Errors that a dict does not name cost 1.
    min_probability, min_score : float, optional
        For two classes, instead of ``costs``: predict ``classes_[1]`` from this probability, or decision
        value, upwards.
    shrinkage : float from 0 to 1, or "auto", optional
        How far each covariance is pulled to a multiple of the pooled variances. A class that is singular
        gets "auto" and a warning.
    pooling : float from 0 to 1, default 0
        Friedman's lambda: how much the other classes' rows count in a class's covariance. 1 gives LDA.
    reg_param : float from 0 to 1, default 0
        Each covariance S becomes (1 - r) S + r I, as in scikit-learn. This depends on the units.
    ddof : {0, 1}, default 0
        A class's scatter is divided by its rows, as in scikit-learn, or by one fewer, as in R.
    """

    _quadratic = True

    def __init__(
        self,
        *,
        priors: Priors = None,
        costs: Costs = None,
        min_probability: float | None = None,
        min_score: float | None = None,
        shrinkage: float | str | None = None,
        pooling: float = 0.0,
        reg_param: float = 0.0,
        ddof: int = 0,
    ) -> None:
        self.priors = priors
        self.costs = costs
        self.min_probability = min_probability
        self.min_score = min_score
        self.shrinkage = shrinkage
        self.pooling = pooling
        self.reg_param = reg_param
        self.ddof = ddof

    def _quadratic_options(self) -> tuple[float, float]:
        return read_real(self.pooling, "pooling"), read_real(self.reg_param, "reg_param")

    @property
    def covariance_(self) -> Reals:
        """Each class's covariance after any regularisation, of shape (n_classes, n_features, n_features)."""
        return self._view.covariances().reshape(len(self.classes_), self.n_features_in_, -1)

    @property
    def shrinkage_(self) -> Reals:
        """The amount of shrinkage that was used for each class."""
        return self._view.regularisation()[0]
