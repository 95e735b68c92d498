"""What an area module tells the harness."""

import importlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

OURS = "hanbetsu"
BARE = "bare loop"
BUNDLED = ("iris", "wine", "breast_cancer", "digits")

type Call = Callable[[], Any]


class Unavailable(Exception):
    """A row cannot be built here, for want of a data set or a tool. The harness skips it."""


@dataclass(frozen=True)
class Timed:
    """What a call returns if it holds its own clock, as another process does."""

    seconds: float
    answer: Any = None


@dataclass(frozen=True)
class Peers:
    """Rivals by name. The fastest of them sets the ratio; one that is None is not installed."""

    calls: Mapping[str, Call | None]
    target: float | None = None


@dataclass(frozen=True)
class Limit:
    """A bare loop that does only what no method could leave out, and how much that is."""

    amount: str
    call: Call


@dataclass(frozen=True)
class Row:
    """One piece of work, done by us and by groups of peers.

    ``check(ours, theirs)`` gets two answers and raises AssertionError unless they agree; until it has passed,
    no time counts. ``note`` is text, or makes text from the answers by name, ours under ``OURS``.
    """

    ours: Call
    peers: Sequence[Peers]
    check: Callable[[Any, Any], object]
    note: str | Callable[[Mapping[str, Any]], str] = ""
    limit: Limit | None = None


type Cases = Iterator[tuple[str, Callable[[], Row]]]


@dataclass(frozen=True)
class Settings:
    """What the command line asked for."""

    full: bool
    threads: int
    folder: Path | None

    def dataset(self, name: str) -> tuple[NDArray[np.float64], NDArray[Any]]:
        """Return X (float64, C order) and y from the folder, or from the sets that scikit-learn ships."""
        if self.folder is not None and (path := self.folder / f"{name}.npz").exists():
            with np.load(path) as arrays:
                X, y = arrays["X"], arrays["y"]
        elif name in BUNDLED:
            X, y = getattr(importlib.import_module("sklearn.datasets"), f"load_{name}")(return_X_y=True)
        else:
            raise Unavailable(f"{name}.npz")
        return np.ascontiguousarray(X, dtype=np.float64), y


def optional(module: str) -> ModuleType | None:
    """Import a peer, or return None if it is not installed."""
    try:
        return importlib.import_module(module)
    except ImportError:
        return None
