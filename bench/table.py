"""Join runs into the manual's table: python -m bench.table MAIN.json ONE_THREAD.json [AVX2.json]"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .report import duration, figure, share_of_limit
from .rows import BARE, OURS

type Rows = dict[str, dict[str, Any]]

HEAD = """# Benchmark table

Every row of the benchmark, as `python -m bench.table` prints it. [Benchmarks](benchmarks.md) gives the method
and explains the misses, which are in bold. Each ratio is a peer's time over ours, with its target in
brackets. "Of the limit" is the time of a bare loop over ours; a ratio under its target is in italics, and no
miss, if that is 80% or more. The other runs' ratios are against the fastest of the peers that have a
target, with the share of that run's limit where the peer is ahead."""
NEAR_LIMIT = 0.8


def read(file: str) -> Rows:
    return {row["name"]: row for row in json.loads(Path(file).read_text())["rows"]}


def share(row: dict[str, Any]) -> float:
    return float(row["seconds"].get(BARE, 0) / row["seconds"][OURS])


def against(comparison: dict[str, Any], row: dict[str, Any]) -> str:
    text, target = f"{figure(comparison['ratio'])}x {comparison['peer']}", comparison["target"]
    if target is None:
        return text
    mark = "" if comparison["ratio"] >= target else "*" if share(row) >= NEAR_LIMIT else "**"
    return f"{mark}{text} ({target:,g}){mark}"


def lead(ours: dict[str, Any] | None, peers: dict[str, Any] | None) -> str:
    """Our time in one run against the fastest peer's in the same run or another."""
    if ours is None or peers is None:
        return ""
    times = [peers["seconds"][each["peer"]] for each in peers["comparisons"] if each["target"]]
    if not times:
        return ""
    ratio = min(times) / ours["seconds"][OURS]
    return f"{figure(ratio)}x" + (f" ({share(ours):.0%})" if ratio < 1 and ours["limit"] else "")


def lines(main: Rows, alone: Rows, avx2: Rows | None = None) -> Iterator[str]:
    others = {"One thread": (alone, alone)} | ({"AVX2": (avx2, main)} if avx2 else {})
    families = defaultdict(list)
    for name in main:
        families[name.split(",")[0]].append(name)
    for family, names in families.items():
        yield f"\n## {family}\n"
        yield f"| Input | hanbetsu | Against | Of the limit | {' | '.join(others)} | Note |"
        yield f"|---|--:|---|---|{'--:|' * len(others)}---|"
        for name in names:
            row = main[name]
            cells = [
                name.partition(", ")[2],
                duration(row["seconds"][OURS]),
                "; ".join(against(comparison, row) for comparison in row["comparisons"]),
                share_of_limit(row["seconds"], row["limit"]),
                *(lead(ours.get(name), peers.get(name)) for ours, peers in others.values()),
                row["note"].replace("|", r"\|"),
            ]
            yield f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    print(HEAD, *lines(*map(read, sys.argv[1:])), sep="\n")
