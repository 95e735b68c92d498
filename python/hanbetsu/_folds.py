"""From the ways of asking for cross-validation to each row's fold."""

from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any

import numpy as np

from ._input import Training, encode_labels
from ._types import Array, Codes, Data


class Folds:
    """Each row's fold, numbered from 0. A fit takes all other rows, unless ``training`` names them."""

    def __init__(self, numbers: Array, training: dict[int, Array] | None = None) -> None:
        self.numbers = numbers
        self.training = training or {}
        self.count = int(numbers.max(initial=-1)) + 1

    def split(self, fold: int) -> tuple[Array, Array]:
        held = self.numbers == fold
        return self.training[fold] if fold in self.training else np.flatnonzero(~held), np.flatnonzero(held)


def read_groups(groups: Data, data: Training) -> Array | None:
    """Each row's group, as its label: a splitter may know the groups by name."""
    if groups is None:
        return None
    names, codes = encode_labels(groups, "groups")
    if len(codes) != len(data.codes):
        raise ValueError(f"groups has {len(codes)} values for {len(data.codes)} rows. Give one per row.")
    return names[codes]


def _units(data: Training, groups: Array | None) -> Array:
    """A number for each row, which rows share if they must be held out together."""
    return np.arange(len(data.codes)) if groups is None else encode_labels(groups)[1]


def _shuffler(random_state: Any) -> Any:
    if isinstance(random_state, Integral):
        return np.random.RandomState(int(random_state))
    if random_state is not None and not hasattr(random_state, "shuffle"):
        raise ValueError(f"random_state is {random_state!r}. Use None, a whole number or a NumPy generator.")
    return random_state


def _stratified(codes: Codes, count: int, random_state: Any) -> Array:
    """The folds of scikit-learn's StratifiedKFold, shuffled only if there is a ``random_state``."""
    if not 2 <= count <= len(codes):
        raise ValueError(f"cv is {count}. Use from 2 folds to one per row; here n_samples={len(codes)}.")
    by_class = np.argsort(codes.astype(np.min_scalar_type(codes.max())), kind="stable")
    members = np.split(by_class, np.cumsum(np.bincount(codes))[:-1])
    numbers, dealt = np.empty(len(codes), np.int64), 0
    for rows in sorted(filter(len, members), key=lambda rows: rows[0]):
        whole_rounds, extra = divmod(len(rows), count)
        folds = np.repeat(np.arange(count), whole_rounds + ((np.arange(count) - dealt) % count < extra))
        if random_state is not None:
            random_state.shuffle(folds)
        numbers[rows] = folds
        dealt += len(rows)
    return numbers


def _stratified_groups(codes: Codes, groups: Codes, count: int, random_state: Any) -> Array:
    """Each group, the weightiest first, joins the fold that has least of its classes, or else of any."""
    shares = np.zeros((groups.max(initial=-1) + 1, codes.max(initial=-1) + 1))
    if not 2 <= count <= len(shares):
        raise ValueError(f"cv is {count}. Use from 2 folds to one per group; there are {len(shares)} groups.")
    np.add.at(shares, (groups, codes), 1 / np.bincount(codes)[codes])
    order = np.arange(len(shares)) if random_state is None else random_state.permutation(len(shares))
    held, numbers = np.zeros((count, shares.shape[1])), np.empty(len(shares), np.int64)
    for group in order[np.argsort(-shares.max(axis=1)[order], kind="stable")]:
        numbers[group] = fold = np.lexsort((held.sum(axis=1), held @ shares[group]))[0]
        held[fold] += shares[group]
    return numbers[groups]


def _indices(rows: Any, count: int) -> Array:
    array = np.asarray(rows)
    if array.dtype == bool and array.shape == (count,):
        return np.flatnonzero(array)
    if (
        array.ndim != 1
        or array.dtype.kind not in "iu"
        or not len(array)
        or not 0 <= array.min() <= array.max() < count
    ):
        raise ValueError(f"Each side of a split in cv must list some rows, by indices from 0 to {count - 1}.")
    return array


def _read_pairs(cv: Any, data: Training, groups: Array | None) -> Iterator[tuple[Array, Array]]:
    count = len(data.codes)
    if isinstance(cv, str) or not (hasattr(cv, "split") or hasattr(cv, "__iter__")):
        raise ValueError(f'cv is {cv!r}. Use a number of folds, "loo", a splitter, or pairs of row indices.')
    if hasattr(cv, "split"):
        cv = cv.split(np.empty((count, 0)), data.codes, *() if groups is None else (groups,))
    units, what = _units(data, groups), "rows" if groups is None else "groups"
    for fold, pair in enumerate(cv):
        if not hasattr(pair, "__len__") or len(pair) != 2:
            raise ValueError("Each item of cv must be a pair: the rows to fit on, and the rows to score.")
        train, test = (_indices(rows, count) for rows in pair)
        if np.bincount(units[train], minlength=count)[units[test]].any():
            raise ValueError(f"Split {fold} of cv fits on {what} that it scores. Keep its two sides apart.")
        yield train, test


def _from_pairs(pairs: Iterable[tuple[Array, Array]], count: int) -> Folds:
    numbers, times_tested, training = np.zeros(count, np.int64), np.zeros(count, np.int64), {}
    for fold, (train, test) in enumerate(pairs):
        if np.bincount(train).max() > 1 or len(train) + len(test) != count:
            training[fold] = train
        numbers[test] = fold
        np.add.at(times_tested, test, 1)
    if (times_tested != 1).any():
        row = int(np.argmax(times_tested != 1))
        raise ValueError(
            f"cv scores row {row} {times_tested[row]} times. It must score every row exactly once."
        )
    return Folds(numbers, training)


def _dealt(cv: Any, data: Training, random_state: Any, groups: Array | None) -> Folds | None:
    if isinstance(cv, str) and cv == "loo":
        return Folds(_units(data, groups))
    if not isinstance(cv, Integral):
        return None
    if groups is None:
        return Folds(_stratified(data.codes, int(cv), _shuffler(random_state)))
    return Folds(_stratified_groups(data.codes, _units(data, groups), int(cv), _shuffler(random_state)))


def read_folds(cv: Any, data: Training, random_state: Any, groups: Array | None) -> Folds:
    """Folds that score every row exactly once."""
    dealt = _dealt(cv, data, random_state, groups)
    return dealt or _from_pairs(_read_pairs(cv, data, groups), len(data.codes))


def read_splits(
    cv: Any, data: Training, random_state: Any, groups: Array | None
) -> list[tuple[Array, Array]]:
    """The rows to fit on and the rows to score, for splits that may overlap or leave rows out."""
    if folds := _dealt(cv, data, random_state, groups):
        return [folds.split(fold) for fold in range(folds.count)]
    return list(_read_pairs(cv, data, groups))
