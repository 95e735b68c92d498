"""Why a discriminant gave each row its class."""

import numpy as np

from .._types import Data
from .base import Discriminant
from .report import Report, Section

_PRINTED_ROWS = 5
_PRINTED_TERMS = 10
_NAMES_PER_GROUP = 4
# Correlations are looked for among this many features, those with the largest terms.
_COMPARED_FEATURES = 1000


class Explanation(Report):
    """Each row's log-odds of one class against another, as a baseline plus one term per feature.

    Attributes
    ----------
    contributions : array of shape (n_rows, n_features)
        Positive terms speak for ``favoured``.
    baseline : array of shape (n_rows,)
        The log ratio of the priors; for QDA, also that of the classes' spreads.
    log_odds : array of shape (n_rows,)
        ``baseline + contributions.sum(axis=1)``.
    favoured, rival : labels of shape (n_rows,)
        The predicted class and the likeliest other; with two classes, ``classes_[1]`` and ``classes_[0]``.
    feature_names : list of str
    """

    def __init__(self, model: Discriminant, X: Data) -> None:
        self._model = model
        self.contributions, self.baseline, favoured, rival = model._view.explain(model._table(X))
        self.log_odds = self.baseline + self.contributions.sum(axis=1)
        self.favoured, self.rival = model.classes_[favoured], model.classes_[rival]

    @property
    def feature_names(self) -> list[str]:
        return self._model._names()

    def groups(self, row: int = 0) -> list[tuple[list[str], float]]:
        """Return one row's terms, largest first, with strongly correlated features added up.

        Features that stand in for each other get large terms of opposite sign, of which only the sum means
        anything. A group is linked by within-class correlations above 0.9 in size.
        """
        return self._largest_groups(row, None)[0]

    def _largest_groups(self, row: int, most: int | None) -> tuple[list[tuple[list[str], float]], float]:
        """Those groups, and the sum of all the others."""
        terms, names = self.contributions[row], self.feature_names
        by_size = np.argsort(-abs(terms), kind="stable")
        compared, leaders = np.sort(by_size[:_COMPARED_FEATURES]), np.arange(len(terms))
        leaders[compared] = self._model._view.correlated_groups(compared.tolist())
        members: dict[int, list[int]] = {}
        for j in by_size[:_COMPARED_FEATURES]:
            members.setdefault(leaders[j], []).append(j)
        sums, heads = (
            np.bincount(leaders, terms),
            np.concatenate([list(members), by_size[_COMPARED_FEATURES:]]),
        )
        heads = heads[np.argsort(-abs(sums[heads]), kind="stable")]
        groups = [([names[j] for j in members.get(head, [head])], float(sums[head])) for head in heads[:most]]
        return groups, float(sums[heads[len(groups) :]].sum())

    def terms(self, row: int = 0, most: int = _PRINTED_TERMS) -> list[tuple[str, float]]:
        """Return one row's ``most`` largest groups by name, then the rest as one term, then the baseline."""
        groups, rest = self._largest_groups(row, most)
        shown = [(_group_name(names), value) for names, value in groups]
        if count := self.contributions.shape[1] - sum(len(names) for names, _ in groups):
            shown.append((f"({count} more)", rest))
        return [*shown, ("(baseline)", float(self.baseline[row]))]

    def _sections(self) -> list[Section]:
        count = len(self.log_odds)
        sections = [
            Section(
                f"Row {row}: log-odds {self.log_odds[row]:+.4g} for {self.favoured[row]} "
                f"against {self.rival[row]}",
                [["feature", "contribution"], *([name, f"{value:+.3f}"] for name, value in self.terms(row))],
            )
            for row in range(min(count, _PRINTED_ROWS))
        ]
        if count > _PRINTED_ROWS:
            sections.append(Section(f"{count - _PRINTED_ROWS} more rows: see terms(row)."))
        return sections


def _group_name(names: list[str]) -> str:
    hidden = len(names) - _NAMES_PER_GROUP
    return " + ".join(names if hidden <= 1 else [*names[:_NAMES_PER_GROUP], f"{hidden} more"])
