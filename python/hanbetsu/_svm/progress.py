"""What ``verbose=True`` prints."""

import time

from .._types import Array


class Progress:
    """Prints a line when a pair's gap has fallen tenfold, when it finishes, and at least once a second."""

    def __init__(self, classes: Array) -> None:
        self._labels = classes.tolist()
        self._start = self._last_line = time.monotonic()
        self._printed_gaps: dict[tuple[int, int], float] = {}

    def _print(self, text: str) -> None:
        self._last_line = time.monotonic()
        print(f"[{self._last_line - self._start:7.2f} s] {text}", flush=True)

    def pair(self, first: int, second: int, steps: int, active: int, gap: float, finished: bool) -> None:
        closer = gap <= self._printed_gaps.get((first, second), float("inf")) / 10
        if finished or closer or time.monotonic() > self._last_line + 1:
            self._printed_gaps[first, second] = gap
            state = "finished" if finished else f"{active:,} rows active"
            names = f"{self._labels[first]!r} against {self._labels[second]!r}"
            self._print(f"{names}: gap {gap:.2e} after {steps:,} steps, {state}")

    def search(self, finished: int, parts: int) -> None:
        self._print(f"search: {finished} of {parts} parts finished")
