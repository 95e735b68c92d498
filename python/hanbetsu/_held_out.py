"""Honest scores for the rows that a model is fitted on."""

import itertools
from typing import Any, NamedTuple

import numpy as np

from ._base import Classifier
from ._core import discriminant as native
from ._discriminant import Discriminant, Part
from ._folds import Folds, read_folds, read_groups
from ._input import Training, read_training
from ._svm import SVCCV
from ._types import Array, Data, Reals, Table


class OutOfFold(NamedTuple):
    """What ``predict``, ``decision_function`` and ``predict_proba`` give; None without probabilities."""

    predictions: Array
    scores: Reals
    probabilities: Reals | None


def _training(model: Classifier, X: Data, y: Data, sample_weight: Data) -> Training:
    if not isinstance(model, Classifier):
        raise TypeError(
            f"model is {model!r}. Pass one of hanbetsu's estimators, fitted or not. "
            "For a pipeline or any other estimator, use sklearn.model_selection.cross_val_predict."
        )
    return read_training(X, y, sample_weight)


class _Refitter:
    """Fits copies of any model on chosen rows."""

    def __init__(self, model: Classifier, data: Training, groups: Array | None = None) -> None:
        self._model = model._copy()
        self._data = data if hasattr(data.table, "indptr") else data._replace(table=np.asarray(data.table))
        self._groups = groups if isinstance(model, SVCCV) else None
        if isinstance(model, Discriminant) and model.priors is None:
            totals = np.bincount(data.codes, data.weights)
            self._model.priors = totals / totals.sum()
        self._precomputed = getattr(model, "kernel", None) == "precomputed"
        if self._precomputed and data.table.shape[0] != data.table.shape[1]:
            raise ValueError(f"A precomputed kernel must be square, not of shape {data.table.shape}.")

    def rows(self, rows: Array, train: Array) -> Table:
        table = self._data.table[rows]
        return table[:, train] if self._precomputed else table

    def fit(self, train: Array) -> Classifier:
        data, model = self._data, self._model._copy()
        table, codes = self.rows(train, train), data.codes[train]
        weights = None if data.weights is None else data.weights[train]
        if isinstance(model, Discriminant):
            model._fit_part(
                Part.of(data._replace(table=table, codes=codes, weights=weights), model._quadratic)
            )
        elif (totals := np.bincount(codes, weights, len(data.classes))).all():
            groups = {} if self._groups is None else {"groups": self._groups[train]}
            model.fit(table, data.classes[codes], weights, **groups)  # type: ignore[attr-defined]
        else:
            raise ValueError(
                f"One fit would have no rows of class {data.classes[totals == 0][0]}. "
                "Add rows, or leave the class out."
            )
        return model


def _by_refits(refitter: _Refitter, folds: Folds) -> OutOfFold:
    parts = []
    for fold in range(folds.count):
        train, test = folds.split(fold)
        fitted, table = refitter.fit(train), refitter.rows(test, train)
        probabilities = fitted.predict_proba(table) if fitted._model.has_probabilities else None
        parts.append((fitted.predict(table), fitted.decision_function(table), probabilities))
    places = np.argsort(np.argsort(folds.numbers, kind="stable"))
    labels, scores, chances = zip(*parts, strict=True)
    return OutOfFold(
        np.concatenate(labels)[places],
        np.concatenate(scores)[places],
        None if chances[0] is None else np.concatenate(chances)[places],
    )


def out_of_fold(
    model: Classifier,
    X: Data,
    y: Data,
    *,
    cv: Any = 10,
    sample_weight: Data = None,
    groups: Data = None,
    random_state: Any = None,
) -> OutOfFold:
    """Score each row by a copy of ``model`` that was fitted without it.

    Parameters
    ----------
    model : estimator
        Fitted or not; it is not changed. Its decision rule is used. The priors of LDA and QDA keep their
        values for all rows.
    X, y, sample_weight
        As for ``fit``.
    cv : int, "loo", splitter or iterable of (train, test) indices, default 10
        A number gives stratified folds, and "loo" leaves one row out. Every row must be scored once.
    groups : labels of shape (n_rows,), optional
        Each row's patient or batch. The rows of a group are held out together, also inside an ``SVCCV``,
        and "loo" leaves one group out.
    random_state : int or NumPy generator, optional
        Shuffles the rows before a number of folds is cut. By default they are cut in order.

    Returns
    -------
    OutOfFold
        ``predictions``, ``scores`` and ``probabilities``, in the order of the rows.
    """
    data = _training(model, X, y, sample_weight)
    groups = read_groups(groups, data)
    folds = read_folds(cv, data, random_state, groups)
    if not isinstance(model, Discriminant) or folds.training:
        return _by_refits(_Refitter(model, data, groups), folds)
    rows = len(data.codes)
    numbers = folds.numbers[:0] if folds.count == rows else folds.numbers
    codes, scores, probabilities = native.out_of_fold(
        data.dataset(), numbers, model._options(), model._rule(data.classes)
    )
    return OutOfFold(
        data.classes[codes],
        scores if len(scores) == rows else scores.reshape(rows, -1),
        probabilities.reshape(rows, -1),
    )


def leave_pair_out_auc(model: Classifier, X: Data, y: Data, *, sample_weight: Data = None) -> float:
    """Estimate the AUC from every pair of rows of different classes, each scored by a fit without both.

    Leave-one-out scores come from different fits, each tilted against its row, so their pooled AUC is too
    low on small data. Here the two scores of a pair come from the same fit. Ties count one half;
    for LDA and QDA, so do scores that differ by rounding alone.

    Parameters
    ----------
    model : estimator
        Fitted or not; it is not changed.
    X, y, sample_weight
        As for ``fit``, with two classes of at least two rows. A pair counts as the product of its weights.
    """
    data = _training(model, X, y, sample_weight)
    if len(data.classes) != 2:
        raise ValueError(f"leave_pair_out_auc is for two classes, and y has {len(data.classes)}.")
    if isinstance(model, Discriminant):
        return native.leave_pair_out_auc(data.dataset(), model._options())
    refitter, everyone = _Refitter(model, data), np.arange(len(data.codes))
    weights = np.ones(len(everyone)) if data.weights is None else data.weights
    members = [np.flatnonzero((data.codes == code) & (weights != 0)) for code in (0, 1)]
    credit = 0.0
    for pair in map(np.array, itertools.product(*members)):
        train = np.delete(everyone, pair)
        low, high = refitter.fit(train).decision_function(refitter.rows(pair, train))
        credit += weights[pair].prod() * (1 + np.sign(high - low)) / 2
    return float(credit / weights[members[0]].sum() / weights[members[1]].sum())
