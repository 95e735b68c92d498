"""Linear discriminant analysis."""

from numbers import Integral
from typing import Any, Self

from .. import _core
from .._input import check_feature_names
from .._input.tables import row_names
from .._transformer import Transformer
from .._types import Array, Costs, Data, Priors, Reals
from .base import Discriminant, real_array


class LinearDiscriminantAnalysis(Discriminant, Transformer):
    """Normal classes that share one covariance: linear boundaries, and Fisher's canonical axes.

    Parameters
    ----------
    priors : sequence, dict by label, or "equal", optional
        How common each class is in use; by default, as in training. They never affect the covariance.
    costs : array of shape (K, K), or dict ``{(true, predicted): cost}``, optional
        ``predict`` picks the least expected cost. Errors that a dict does not name cost 1.
    min_probability, min_score : float, optional
        For two classes, instead of ``costs``: predict ``classes_[1]`` from this probability, or decision
        value, upwards.
    shrinkage : float from 0 to 1, or "auto", optional
        How far the within-class correlations are pulled to 0. Singular data gets "auto" and a warning.
    n_components : int, optional
        How many canonical axes ``transform`` and ``scalings_`` give. All by default.
    ddof : {0, 1}, default 0
        The scatter is divided by n, as in scikit-learn, or by n - K, as in R.
    """

    _quadratic = False

    def __init__(
        self,
        *,
        priors: Priors = None,
        costs: Costs = None,
        min_probability: float | None = None,
        min_score: float | None = None,
        shrinkage: float | str | None = None,
        n_components: int | None = None,
        ddof: int = 0,
    ) -> None:
        self.priors = priors
        self.costs = costs
        self.min_probability = min_probability
        self.min_score = min_score
        self.shrinkage = shrinkage
        self.n_components = n_components
        self.ddof = ddof

    def _adopt(
        self, model: _core.Model, classes: Array, feature_names: list[Any] | None, **attributes: Any
    ) -> Self:
        wanted = self.n_components
        if wanted is not None:
            most = min(model.n_features, model.n_classes - 1)
            if not isinstance(wanted, Integral) or not 1 <= wanted <= most:
                raise ValueError(
                    f"n_components is {wanted!r}. Use a whole number from 1 to "
                    f"min(n_features, n_classes - 1) = {most}."
                )
        return super()._adopt(model, classes, feature_names, **attributes)

    @property
    def covariance_(self) -> Reals:
        """The pooled within-class covariance, after any shrinkage."""
        return self._view.covariances().reshape(self.n_features_in_, -1)

    @property
    def shrinkage_(self) -> float:
        """The amount of shrinkage that was used."""
        return float(self._view.regularisation()[0][0])

    @property
    def coef_(self) -> Reals:
        """The weights of the decision function, ``X @ coef_.T + intercept_``. One row for two classes."""
        return self._view.linear_form()[0].reshape(-1, self.n_features_in_)

    @property
    def intercept_(self) -> Reals:
        """The constant terms of the decision function."""
        return self._view.linear_form()[1]

    @property
    def _n_features_out(self) -> int:
        return len(self._view.canonical_axes()[1][: self.n_components])

    def transform(self, X: Data) -> Any:
        """Return the canonical variates, ``(X - xbar_) @ scalings_``, of unit within-class variance."""
        return self._as_output(self._view.transform(self._table(X), self._n_features_out), X)

    @property
    def xbar_(self) -> Reals:
        """The prior-weighted mean of the class means."""
        priors = self.priors_
        centre: Reals = priors[priors > 0] @ self.means_[priors > 0]
        return centre

    @property
    def scalings_(self) -> Reals:
        """The canonical axes as columns. Each one's largest standardised coefficient is positive."""
        return self._view.canonical_axes()[0].reshape(-1, self.n_features_in_)[: self.n_components].T

    @property
    def eigenvalues_(self) -> Reals:
        """Between-class over within-class variance along each canonical axis."""
        return self._view.canonical_axes()[1]

    @property
    def explained_variance_ratio_(self) -> Reals:
        """Each eigenvalue's share of their sum; zeros if the class means coincide."""
        return self._view.canonical_axes()[2]

    @property
    def canonical_correlations_(self) -> Reals:
        """The correlation of each classical axis with the classes, whatever the priors and ``ddof``."""
        return self._view.canonical_correlations()

    @property
    def between_covariance_(self) -> Reals:
        """The prior-weighted covariance of the class means."""
        return self._view.between_covariance().reshape(self.n_features_in_, -1)

    @property
    def separation_(self) -> Reals:
        """The squared Mahalanobis distance between each pair of class means."""
        return self._view.separation().reshape(len(self.classes_), -1)

    def fisher_criterion(self, a: Data) -> float:
        """Return between-class over within-class variance along the direction ``a``."""
        check_feature_names(row_names(a), self._feature_names)
        return self._view.fisher_criterion(real_array(a, "a"))

    def expected_error(self) -> float:
        """Return the error rate of the present rule, if the two classes are normal and as estimated.

        Estimates flatter themselves: on few rows, use ``out_of_fold``.
        """
        return self._view.expected_error()
