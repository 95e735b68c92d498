from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from .._types import Array, Reals, Table
from . import Dataset, DecisionRule, Model

type _Progress = Callable[[int, int, int, int, float, bool], None] | None

class Options:
    def __init__(
        self,
        c: float,
        kernel: int,
        gamma: float | None,
        degree: int,
        coef0: float,
        tolerance: float,
        class_weights: Sequence[float],
        balance_classes: bool,
        standardize: bool,
        probability: bool,
        pairwise_scores: bool,
        cache_megabytes: float,
        max_steps: int | None,
        seed: int,
        rule: DecisionRule,
        /,
    ) -> None: ...

class Rows:
    rows: int
    features: int
    values: Reals
    row_starts: NDArray[np.int64]
    entry_features: NDArray[np.int32]

class Grid:
    cs: Reals
    gammas: Reals
    scores: Reals

class Solution:
    kernel: int
    c: float
    gamma: float
    degree: int
    coef0: float
    centre: Reals
    scale: Reals
    support: NDArray[np.int64]
    support_counts: NDArray[np.int64]
    support_vectors: Rows
    coefficients: Reals
    intercepts: Reals
    weights: Rows
    slopes: Reals
    offsets: Reals
    class_shares: Reals
    weight_norms: Reals
    steps: NDArray[np.int64]
    kkt_gap: float
    stop: int
    kernel_spread: float
    grid: Grid

def fit(data: Dataset, options: Options, progress: _Progress, /) -> Model: ...
def search(
    data: Dataset,
    options: Options,
    splits: Sequence[tuple[Array, Array]],
    cs: Sequence[float],
    gammas: Sequence[float],
    scoring: int,
    progress: _Progress,
    search_progress: Callable[[int, int], None] | None,
    /,
) -> Model: ...
def check_finite(table: Table, /) -> None: ...
def solution(model: Model, /) -> Solution: ...
def has_pairwise_scores(model: Model, /) -> bool: ...
def with_pairwise_scores(model: Model, pairwise: bool, /) -> Model: ...
