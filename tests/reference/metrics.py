"""The metrics by their definitions. Labels are booleans; nothing here shares code with the core."""

from fractions import Fraction

import numpy as np


def pair_results(y, scores):
    """A row per positive and a column per negative: 2 for a win, 1 for a tie, 0 for a loss."""
    positives, negatives = scores[y][:, None], scores[~y][None, :]
    return (positives > negatives).astype(np.int8) + (positives >= negatives)


def auc_by_all_pairs(y, scores, weights=None):
    results = pair_results(y, scores)
    if weights is None:
        return Fraction(int(results.sum(dtype=np.int64)), 2 * results.size)
    return weights[y] @ results @ weights[~y] / (2 * weights[y].sum() * weights[~y].sum())


def twice_rank(among, scores):
    ordered = np.sort(among)
    return np.searchsorted(ordered, scores, "left") + np.searchsorted(ordered, scores, "right")


def auc_by_ranks(y, scores):
    return Fraction(int(twice_rank(scores[~y], scores[y]).sum()), 2 * int(y.sum()) * int((~y).sum()))


def steps(y, scores, weights=None):
    """Each distinct score from the highest down, and the weight of negatives and positives that reach it."""
    weights = np.ones(len(y)) if weights is None else weights
    y, scores, weights = y[weights > 0], scores[weights > 0], weights[weights > 0]
    distinct, group = np.unique(scores, return_inverse=True)
    fp, tp = (np.bincount(group, weights * side)[::-1].cumsum() for side in (~y, y))
    return distinct[::-1], fp, tp


def roc_curve(y, scores, weights=None):
    thresholds, fp, tp = steps(y, scores, weights)
    return np.r_[0, fp / fp[-1]], np.r_[0, tp / tp[-1]], thresholds


def area(x, y):
    return np.diff(x) @ (y[1:] + y[:-1]) / 2


def partial_area(x, y, low, high):
    """Under the line through the points, from x = low to x = high."""
    total = 0.0
    for x0, x1, y0, y1 in zip(x[:-1], x[1:], y[:-1], y[1:], strict=True):
        left, right = max(x0, low), min(x1, high)
        if left < right:
            total += (right - left) * np.interp((left + right) / 2, [x0, x1], [y0, y1])
    return total


def average_precision(y, scores, weights=None):
    _, fp, tp = steps(y, scores, weights)
    return np.diff(np.r_[0, tp]) @ (tp / (tp + fp)) / tp[-1]


def placements(y, scores):
    """The share of negatives that each positive beats, and of positives that beat each negative."""
    positives, negatives = scores[y], scores[~y]
    return (
        twice_rank(negatives, positives) / (2 * len(negatives)),
        1 - twice_rank(positives, negatives) / (2 * len(positives)),
    )


def delong_variance(y, scores, other=None):
    """Of the AUC, or of its difference from that of ``other``."""
    own = placements(y, scores)
    if other is not None:
        own = [a - b for a, b in zip(own, placements(y, other), strict=True)]
    return sum(side.var(ddof=1) / len(side) for side in own)


def confusion_matrix(y_true, y_pred, labels, weights=None):
    weights = np.ones(len(y_true), int) if weights is None else weights
    return np.array([[weights[(y_true == a) & (y_pred == b)].sum() for b in labels] for a in labels])
