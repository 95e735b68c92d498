"""The exact AUC of scores that no one worker could hold.

Sampled splitters s1 < s2 < ... cut the scores into bins: below s1, equal to s1, between s1 and s2, and so on.
Pairs that lie in different bins, or tie at a splitter, follow from each bin's total per class. Only the pairs
inside an open range need their scores, and each range is gathered and counted by a task of its own. A score
that many rows share is likely to be a splitter, so ties do not pile up in one range.
"""

import math
import uuid
from fractions import Fraction
from functools import partial
from itertools import pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph

from .. import _core
from .._input import encode_labels, read_numbers, read_weights
from .._types import Array, Data, Reals
from ..metrics._scored import positive_label, warn_if_undefined, weighty_labels
from ._blocks import map_blocks

type Side = tuple[Array, Reals | None]  # The scores and weights of the negatives, or of the positives.

_SAMPLES_PER_BLOCK = 256


class _Block(NamedTuple):
    labels: list[Any]
    codes: Array
    scores: Array
    weights: Reals | None


def _read(y_score: Data, y_true: Data, sample_weight: Data) -> _Block:
    classes, codes = encode_labels(y_true, "y_true")
    scores = read_numbers(y_score, "y_score")
    if len(scores) != len(codes):
        raise ValueError(f"y_true has {len(codes)} values and y_score {len(scores)}. Cut them alike.")
    if np.isnan(scores).any():
        raise ValueError(f"y_score contains NaN at row {np.isnan(scores).argmax()}. Remove that row.")
    weights = read_weights(sample_weight, len(codes))
    if weights is not None and len(weights):
        _core.metrics.confusion_matrix(codes, codes, len(classes), weights)  # Refuses bad weights by row.
    return _Block(classes.tolist(), codes.astype(np.min_scalar_type(len(classes))), scores, weights)


def _survey(block: _Block, pos_label: Any) -> tuple[list[Any], Array, int]:
    size = len(block.scores)
    rows = np.random.default_rng(0).choice(size, min(size, _SAMPLES_PER_BLOCK), replace=False)
    labels = weighty_labels(block.labels, block.codes, block.weights) if pos_label is None else block.labels
    return labels, block.scores[rows], size


def _plan(surveys: list[tuple[list[Any], Array, int]], pos_label: Any, n_ranges: int) -> tuple[Any, Array]:
    """The positive label, and the splitters."""
    surveys = [survey for survey in surveys if survey[2] > 0]
    if not surveys:
        raise ValueError("y_true and y_score are empty. The AUC needs rows of both classes.")
    labels = sorted({label for found, _, _ in surveys for label in found})
    sample = np.concatenate([scores for _, scores, _ in surveys])
    stands_for = np.concatenate([np.full(len(scores), size / len(scores)) for _, scores, size in surveys])
    order = np.argsort(sample)
    reached = np.cumsum(stands_for[order])
    picks = np.searchsorted(reached, reached[-1] * np.arange(1, n_ranges) / n_ranges)
    return positive_label(labels, pos_label), np.unique(sample[order[picks]])


def _sorted_side(block: _Block, chosen: Array) -> Side:
    scores = block.scores.compress(chosen)  # Several times faster than indexing by a shuffled mask.
    if block.weights is None:
        scores.sort()
        return scores, None
    order = np.argsort(scores)
    return scores[order], block.weights.compress(chosen)[order]


def _cut_side(side: Side, splitters: Array, n_ranges: int) -> tuple[list[Side], Array]:
    """Each open range's rows, and each bin's total."""
    scores, weights = side
    edges = np.full(2 * n_ranges, len(scores))
    edges[0] = 0
    edges[1 : 2 * len(splitters) : 2] = np.searchsorted(scores, splitters, "left")
    edges[2 : 2 * len(splitters) + 1 : 2] = np.searchsorted(scores, splitters, "right")
    bins = [slice(begin, end) for begin, end in pairwise(edges)]
    if weights is None:
        return [(scores[rows].copy(), None) for rows in bins[::2]], np.diff(edges)
    totals = np.array([weights[rows].sum() for rows in bins])
    return [(scores[rows].copy(), weights[rows].copy()) for rows in bins[::2]], totals


def _cut(block: _Block, plan: tuple[Any, Array], n_ranges: int) -> tuple[Any, ...]:
    """The block's totals by class and bin, then its (negatives, positives) in each range."""
    label, splitters = plan
    positive = np.array([found == label for found in block.labels], bool).take(block.codes)
    sides = [_cut_side(_sorted_side(block, chosen), splitters, n_ranges) for chosen in (~positive, positive)]
    ranges, totals = zip(*sides, strict=True)
    return np.array(totals), *zip(*ranges, strict=True)


def _share_won(pieces: list[tuple[Side, Side]]) -> Fraction:
    """The AUC inside one range, or 0 if it lacks a class."""
    sides = [side for piece in pieces for side in piece]
    labels = np.repeat(np.resize([False, True], len(sides)), [len(scores) for scores, _ in sides])
    if labels.all() or not labels.any():
        return Fraction(0)
    scores = np.concatenate([scores for scores, _ in sides if len(scores)])
    if weights := [weights for _, weights in sides if weights is not None]:
        return Fraction(np.nan_to_num(_core.metrics.roc_auc(labels, scores, np.concatenate(weights))))
    twice_wins, positives, negatives = _core.metrics.count_pairs(labels, scores, None)
    return Fraction(twice_wins, 2 * positives * negatives)


def _combine(block_totals: list[Array], range_shares: list[Fraction]) -> float:
    wins = negatives_below = positives = Fraction(0)
    for number, (negative, positive) in enumerate(np.sum(block_totals, axis=0).T.tolist()):
        share = Fraction(1, 2) if number % 2 else range_shares[number // 2]
        wins += Fraction(positive) * (negatives_below + share * Fraction(negative))
        negatives_below += Fraction(negative)
        positives += Fraction(positive)
    return float(wins / (positives * negatives_below)) if positives and negatives_below else math.nan


def _exchange(blocks: list[Any], pos_label: Any) -> Delayed:
    """The tasks as one layer of a graph: ``delayed`` would copy the graph so far for each of them."""
    # More ranges make each smaller, but the exchange has a task for each block and range.
    n_ranges = min(len(blocks), math.ceil(3 * math.sqrt(len(blocks))))
    token = uuid.uuid4().hex
    survey, plan, cut, part, share, auc = (
        f"auc-{step}-{token}" for step in ("survey", "plan", "cut", "part", "share", "total")
    )
    numbers, ranges = range(len(blocks)), range(1, 1 + n_ranges)
    tasks: dict[Any, Any] = {
        plan: (partial(_plan, pos_label=pos_label, n_ranges=n_ranges), [(survey, b) for b in numbers]),
        auc: (_combine, [(part, b, 0) for b in numbers], [(share, r) for r in ranges]),
    }
    for b, block in enumerate(blocks):
        tasks[survey, b] = (partial(_survey, pos_label=pos_label), block.key)
        tasks[cut, b] = (_cut, block.key, plan, n_ranges)
        tasks |= {(part, b, r): (itemgetter(r), (cut, b)) for r in (0, *ranges)}
    tasks |= {(share, r): (_share_won, [(part, b, r) for b in numbers]) for r in ranges}
    return Delayed(auc, HighLevelGraph.from_collections(auc, tasks, blocks))


def roc_auc_score(y_true: Data, y_score: Data, *, pos_label: Any = None, sample_weight: Data = None) -> float:
    """Compute ``hanbetsu.metrics.roc_auc_score`` for one column of scores, exactly, on Dask arrays or series.

    The scores are computed once and exchanged between the workers by range; none gathers them all.
    """
    blocks = map_blocks(_read, y_score=y_score, y_true=y_true, sample_weight=sample_weight)
    return warn_if_undefined(_exchange(blocks, pos_label).compute(), "The AUC")
