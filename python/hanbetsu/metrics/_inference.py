"""Intervals and tests for the AUC."""

from typing import Any, NamedTuple

import numpy as np

from .._core import metrics as _native
from .._parameters import read_choice, read_real, read_seed, read_whole
from .._types import Data
from ._scored import evaluate, read_positives, read_scores, warn_if_undefined

#: In the order of the core's enumeration.
_METHODS = ("logit", "wald", "bootstrap")
_TOO_FEW = "each class needs two rows or more"


class AucInterval(NamedTuple):
    """An AUC, its variance, and the ends of its confidence interval."""

    auc: float
    variance: float
    low: float
    high: float


class AucComparison(NamedTuple):
    """A test of ``auc_a - auc_b``. It has a two-sided p-value, an interval and a variance."""

    difference: float
    z: float
    p_value: float
    low: float
    high: float
    auc_a: float
    auc_b: float
    variance: float


def _comparison(fields: tuple[float, ...]) -> AucComparison:
    test = AucComparison(*fields)
    warn_if_undefined(
        test.z, "The test", "the difference shows no variance" if test.variance == 0 else _TOO_FEW
    )
    return test


def auc_interval(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Any = None,
    level: float = 0.95,
    method: str = "logit",
    n_resamples: int = 2000,
    random_state: int | np.random.Generator | np.random.RandomState | None = None,
) -> AucInterval:
    """The AUC with a confidence interval.

    Parameters
    ----------
    y_true, y_score, pos_label
        As for :func:`roc_auc_score` with two classes.
    level : float
        The share of such intervals that should hold the true AUC.
    method : {"logit", "wald", "bootstrap"}
        DeLong's variance on the logit scale; the same on the plain scale, as pROC does, which covers too
        rarely near 1; or percentiles of a bootstrap that keeps the class sizes. If the sample shows no
        variance, as with an AUC of 1, all but "wald" take it from Hanley and McNeil's model. That model also
        widens "logit" where a rare class has too few misranked rows to show its variance.
    n_resamples : int
        For the bootstrap.
    random_state : int or generator, optional
        For the bootstrap. None is a fixed seed. The number of threads makes no difference.

    Returns
    -------
    AucInterval
    """
    options = (
        read_real(level, "level"),
        read_choice(method, _METHODS, "method"),
        read_whole(n_resamples, "n_resamples", 2, 10**7),
        read_seed(random_state),
    )
    result = AucInterval(
        *evaluate(_native.auc_interval, y_true, read_scores(y_score)[0], pos_label, None, *options)
    )
    warn_if_undefined(result.low, "The interval", _TOO_FEW)
    return result


def compare_auc(
    y_true: Data, score_a: Data, score_b: Data, *, pos_label: Any = None, level: float = 0.95
) -> AucComparison:
    """DeLong's paired test of whether two scores of the same rows differ in AUC.

    Parameters
    ----------
    y_true, pos_label
        As for :func:`roc_auc_score` with two classes.
    score_a, score_b : arrays of shape (n,)
        In both, a higher score favours the positive class.
    level : float
        Of the interval for the difference.

    Returns
    -------
    AucComparison
    """
    a, b = read_scores(score_a, "score_a")[0], read_scores(score_b, "score_b")[0]
    return _comparison(
        evaluate(_native.compare_auc, y_true, a, pos_label, None, b, read_real(level, "level"))
    )


def compare_independent_auc(
    y_a: Data, score_a: Data, y_b: Data, score_b: Data, *, pos_label: Any = None, level: float = 0.95
) -> AucComparison:
    """DeLong's test of whether the AUC differs between two separate samples, such as two hospitals.

    As in pROC, ``z`` is read against Student's distribution with Satterthwaite's degrees of freedom.

    Parameters
    ----------
    y_a, score_a, y_b, score_b : arrays
        Each sample's true classes and scores.
    pos_label, level
        As for :func:`compare_auc`.

    Returns
    -------
    AucComparison
    """
    a, b = read_scores(score_a, "score_a")[0], read_scores(score_b, "score_b")[0]
    other = read_positives(y_b, pos_label), b, read_real(level, "level")
    return _comparison(evaluate(_native.compare_independent_auc, y_a, a, pos_label, None, *other))
