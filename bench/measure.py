"""Timing one row: check the answers, then take turns."""

import gc
import statistics
import time
from dataclasses import dataclass, field
from typing import Any

from .rows import BARE, OURS, Call, Row, Timed

PAUSE_SECONDS = 0.15  # OpenBLAS's idle threads spin for a tenth of a second after a call.
SAMPLE_SECONDS = 0.03  # A quick call is repeated for this long.
SLOW_SECONDS = 1.0  # A peer that takes longer runs only once.


@dataclass
class Comparison:
    """The fastest of one group of peers."""

    group: int
    peer: str
    ratio: float
    target: float | None


@dataclass
class Result:
    """A measured row. ``seconds`` holds the median time of a call for every contestant that counted."""

    name: str
    seconds: dict[str, float]
    comparisons: list[Comparison]
    note: str
    missing: list[str] = field(default_factory=list)
    disagreed: bool = False
    limit: str = ""  # What the bare loop did, if there was one.


def _once(call: Call) -> Timed:
    time.sleep(PAUSE_SECONDS)
    start = time.perf_counter()
    answer = call()
    return answer if isinstance(answer, Timed) else Timed(time.perf_counter() - start, answer)


def _sample(call: Call) -> float:
    first = _once(call)
    if first.seconds >= SAMPLE_SECONDS:
        return first.seconds
    calls, batch = 0, 1
    start = time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SAMPLE_SECONDS:
        for _ in range(batch):
            answer = call()
        if isinstance(answer, Timed):
            return answer.seconds
        calls += batch
        batch = max(1, calls // 4)
    return elapsed / calls


def _medians(calls: dict[str, Call], firsts: dict[str, Timed], rounds: int) -> dict[str, float]:
    samples: dict[str, list[float]] = {
        name: [] for name, first in firsts.items() if name == OURS or first.seconds < SLOW_SECONDS
    }
    gc.collect()
    for _ in range(rounds):
        for name, taken in samples.items():
            taken.append(_sample(calls[name]))
    return {name: statistics.median(samples.get(name, [first.seconds])) for name, first in firsts.items()}


def _first_line(error: Exception) -> str:
    return f"{type(error).__name__} {str(error).strip()}".splitlines()[0][:100]


def _compare(row: Row, seconds: dict[str, float]) -> list[Comparison]:
    comparisons = []
    for number, group in enumerate(row.peers):
        if counted := [name for name in group.calls if name in seconds]:
            fastest = min(counted, key=seconds.__getitem__)
            comparisons.append(Comparison(number, fastest, seconds[fastest] / seconds[OURS], group.target))
    return comparisons


def measure(name: str, row: Row, rounds: int, with_peers: bool = True) -> Result:
    """Time a row. A peer that fails, or whose answer differs from ours, gets a note and no time."""
    listed = {peer: call for group in row.peers for peer, call in group.calls.items() if with_peers}
    peers = {peer: call for peer, call in listed.items() if call is not None}
    firsts = {OURS: _once(row.ours)}
    remarks, disagreed = [], False
    for peer, call in peers.items():
        try:
            first = _once(call)
        except Exception as error:
            remarks.append(f"{peer} fails: {_first_line(error)}")
            continue
        try:
            row.check(firsts[OURS].answer, first.answer)
        except AssertionError as error:
            remarks.append(f"**{peer} disagrees**: {_first_line(error)}")
            disagreed = True
        else:
            firsts[peer] = first

    answers: dict[str, Any] = {contestant: first.answer for contestant, first in firsts.items()}
    calls = {OURS: row.ours, **peers}
    if row.limit:
        calls[BARE], firsts[BARE] = row.limit.call, _once(row.limit.call)
    seconds = _medians(calls, firsts, rounds)
    note = row.note if isinstance(row.note, str) else row.note(answers)
    missing = [peer for peer in listed if peer not in peers]
    remark, limit = "; ".join(filter(None, [note, *remarks])), row.limit.amount if row.limit else ""
    return Result(name, seconds, _compare(row, seconds), remark, missing, disagreed, limit)
