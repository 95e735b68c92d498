"""The classical statistics of a discriminant's training data."""

import math
from typing import NamedTuple

import numpy as np

from .._types import Reals
from .base import Discriminant
from .report import Report, Section

_PRINTED_FEATURES = 60
_PRINTED_AXES = 4
# Box's test rejects at the slightest excuse, so custom sets its level this low.
_BOX_LEVEL = 0.001
_WEIGHTS_COUNT_ROWS = "Weights count rows: scale any to sum to the size of the sample."


class BoxM(NamedTuple):
    """Box's test that the classes share one covariance. NaN where it is not available."""

    chi2: float
    df: float
    p_value: float


class CanonicalTable(NamedTuple):
    """One value per axis. Wilks' lambda and its F test are of that axis and all after it."""

    eigenvalue: Reals
    proportion: Reals
    correlation: Reals
    wilks_lambda: Reals
    f: Reals
    df1: Reals
    df2: Reals
    p_value: Reals


def _number(value: float) -> str:
    if math.isnan(value):
        return "-"
    return f"{value:.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"


class Summary(Report):
    """Tests and canonical statistics of the training data, whatever the model's priors and regularisation.

    If the pooled covariance is singular, the axes are those after automatic shrinkage, and the multivariate
    tests are NaN. Weights count rows, so a test is also NaN if they sum to too few.

    Attributes
    ----------
    wilks_lambda, wilks_p_value : float
        The test that all class means are equal, by Rao's F.
    univariate_f, univariate_p_value : array of shape (n_features,)
        One-way analysis of variance of each feature alone.
    box_m : BoxM
        ``chi2``, ``df`` and ``p_value``.
    canonical : CanonicalTable
    standardized_coefficients : array of shape (n_features, n_axes)
        The axes, for columns of unit within-class variance.
    structure_matrix : array of shape (n_features, n_axes)
        The correlation of each feature with each canonical variate, over all rows.
    feature_names : list of str
    """

    def __init__(self, model: Discriminant) -> None:
        found = model._view.summary()
        self._model = model._copy()
        self.feature_names = model._names()
        self.canonical = CanonicalTable(
            found["eigenvalues"],
            found["ratios"],
            found["correlations"],
            found["wilks_lambdas"],
            *found["wilks_tests"].T,
        )
        self.wilks_lambda = float(next(iter(self.canonical.wilks_lambda), 1.0))
        self.wilks_p_value = float(next(iter(self.canonical.p_value), 1.0))
        self.univariate_f, _, _, self.univariate_p_value = found["univariate"].T
        chi2, df, _, p_value = next(iter(found["box_m"].tolist()), [math.nan] * 4)
        self.box_m = BoxM(chi2, df, p_value)
        self.standardized_coefficients = found["standardised"].reshape(-1, model.n_features_in_).T
        self.structure_matrix = found["structure"].reshape(-1, model.n_features_in_).T

    def _classes(self) -> Section:
        model = self._model
        columns = {"rows": model._view.class_weights(), "prior": model.priors_}
        if np.any(shrinkage := model._view.regularisation()[0]):
            columns["shrinkage"] = np.broadcast_to(shrinkage, model.classes_.shape)
        kind = "Quadratic" if model._quadratic else "Linear"
        title = f"{kind} discriminant analysis of {model.n_features_in_} features"
        return Section(title, _table("class", [str(label) for label in model.classes_], columns))

    def _wilks(self) -> Section:
        if math.isnan(self.wilks_lambda):
            return Section("Equal means: no test, as the pooled covariance is singular.")
        if math.isnan(self.wilks_p_value):
            return Section(f"Equal means: no test, as there are too few rows. {_WEIGHTS_COUNT_ROWS}")
        return Section(
            f"Equal means: Wilks' lambda {_number(self.wilks_lambda)}, p = {_number(self.wilks_p_value)}"
        )

    def _box(self) -> Section:
        chi2, df, p_value = self.box_m
        if math.isnan(p_value):
            model, rows = self._model, self._model._view.class_weights()
            if rows[rows > 0].min() < model.n_features_in_ - len(model.dropped_features_) + 1:
                return Section(
                    "Equal covariances: no Box's M, as a class has too few rows for its features. "
                    + _WEIGHTS_COUNT_ROWS
                )
            return Section(
                "Equal covariances: no Box's M, as a class's covariance is singular or too large to keep."
            )
        verdict = (
            "They differ, or the data are not normal: compare LDA with QDA"
            if p_value < _BOX_LEVEL
            else "No strong evidence against LDA"
        )
        return Section(
            f"Equal covariances: Box's M chi-square {_number(chi2)} on {df:.0f} df, "
            f"p = {_number(p_value)}. {verdict}."
        )

    def _axes(self) -> Section:
        heads = ["eigenvalue", "proportion", "correlation", "Wilks", "F", "df1", "df2", "p"]
        names = [str(axis + 1) for axis in range(len(self.canonical.eigenvalue))]
        return Section(
            "Canonical axes, each tested with all after it",
            _table("axis", names, dict(zip(heads, self.canonical, strict=True))),
        )

    def _features(self) -> Section:
        columns = {"F": self.univariate_f, "p": self.univariate_p_value}
        title = "Each feature alone"
        if not self._model._quadratic:
            title += ", its standardised coefficients, and its correlations with the axes (structure)"
            for name, matrix in (
                ("coef", self.standardized_coefficients),
                ("structure", self.structure_matrix),
            ):
                columns |= {
                    f"{name} {axis + 1}": values for axis, values in enumerate(matrix.T[:_PRINTED_AXES])
                }
        shown = np.arange(len(self.feature_names))
        if len(shown) > _PRINTED_FEATURES:
            shown = np.argsort(-self.univariate_f)[:_PRINTED_FEATURES]
            title += f": the {_PRINTED_FEATURES} with the largest F"
        names = [self.feature_names[j] for j in shown]
        return Section(
            title, _table("feature", names, {head: values[shown] for head, values in columns.items()})
        )

    def _sections(self) -> list[Section]:
        axes = [] if self._model._quadratic else [self._axes()]
        sections = [self._classes(), self._wilks(), self._box(), *axes, self._features()]
        if dropped := [self.feature_names[j] for j in self._model.dropped_features_]:
            names = ", ".join(dropped[:_PRINTED_FEATURES]) + (", ..." if dropped[_PRINTED_FEATURES:] else "")
            sections.append(Section(f"Left out as constant or redundant: {names}"))
        return sections


def _table(corner: str, names: list[str], columns: dict[str, Reals]) -> list[list[str]]:
    rows = zip(names, *columns.values(), strict=True)
    return [[corner, *columns], *([name, *map(_number, values)] for name, *values in rows)]
