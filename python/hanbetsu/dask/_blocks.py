"""Dask collections as lists of delayed blocks of rows that match one another."""

import math
from collections.abc import Callable
from typing import Any

import dask.array
from dask.base import compute, is_dask_collection
from dask.delayed import delayed

from .._input.arrays import to_array
from .._types import Data

_FAN_IN = 8  # Summaries that one task merges: a shallow tree that holds few of them at once.


def is_array(collection: Data) -> bool:
    return isinstance(collection, dask.array.Array)


def whole_rows(array: Any) -> Any:
    """The Dask array with no cuts between columns."""
    return (
        array.rechunk(dict.fromkeys(range(1, array.ndim), -1))
        if math.prod(array.numblocks[1:]) > 1
        else array
    )


def _blocks(collection: Data) -> list[Any]:
    # Optimised one by one, X and y would each repeat the work that they share, and after two separate
    # shuffles their rows could differ in order.
    if is_array(collection):
        return list(whole_rows(collection).to_delayed(optimize_graph=False).ravel())
    return list(collection.to_delayed(optimize_graph=False))


def _known_lengths(collection: Data) -> tuple[int, ...] | None:
    return collection.chunks[0] if is_array(collection) and not math.isnan(collection.shape[0]) else None


def _length(block: Data) -> int:
    return int(block.shape[0])


def _lengths(collection: Data) -> tuple[int, ...]:
    return _known_lengths(collection) or compute(*map(delayed(_length), _blocks(collection)))


def _cut_like(leader: Data, other: Data, name: str) -> Any:
    if not is_dask_collection(other):
        other = dask.array.from_array(to_array(other, name), chunks=-1, name=False)
    elif not _known_lengths(other):
        if not _known_lengths(leader) and len(_blocks(other)) == len(_blocks(leader)):
            return other
        other = other.compute_chunk_sizes() if is_array(other) else other.to_dask_array(lengths=True)
    lengths = _lengths(leader)
    if sum(lengths) != other.shape[0]:
        raise ValueError(f"{name} has {other.shape[0]} values for {sum(lengths)} rows. Give one per row.")
    return other.rechunk({0: lengths})


def _in_block(function: Callable[..., Any], number: int, *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except ValueError as error:
        raise ValueError(f"In block {number}: {error}") from None


def map_blocks(function: Callable[..., Any], **collections: Data) -> list[Any]:
    """Delayed ``function(*blocks)`` for each block of the first collection and the same rows of the others.

    The others may also be in memory, or None.
    """
    (leader_name, leader), *others = collections.items()
    if not is_dask_collection(leader):
        raise ValueError(f"{leader_name} must be a Dask array or data frame, not {type(leader).__name__}.")
    columns = [_blocks(leader)]
    for name, other in others:
        columns.append([None] * len(columns[0]) if other is None else _blocks(_cut_like(leader, other, name)))
    task = delayed(_in_block)
    return [task(function, number, *blocks) for number, blocks in enumerate(zip(*columns, strict=True))]


def merge_all(merge: Callable[..., Any], parts: list[Any]) -> Any:
    """Compute ``merge(*parts)`` as a tree, whose shape does not depend on the cluster."""
    while len(parts) > 1:
        parts = [delayed(merge)(*parts[first : first + _FAN_IN]) for first in range(0, len(parts), _FAN_IN)]
    return parts[0].compute()
