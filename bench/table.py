"""Join three runs into the manual's table: python -m bench.table MAIN.json AVX2.json ONE_THREAD.json"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .report import duration, figure
from .rows import OURS

Rows = dict[str, dict[str, Any]]

HEAD = """# Benchmark table

Every row of the benchmark, as `python -m bench.table` prints it. [Benchmarks](benchmarks.md) gives the method
and explains the misses, which are in bold. Each ratio is a peer's time over ours, with its target in
brackets. The AVX2 and one-thread ratios are against the fastest of the peers that have a target."""
COLUMNS = "| Input | hanbetsu | Against | AVX2 | One thread | Note |\n|---|--:|---|--:|--:|---|"


def read(file: str) -> Rows:
    return {row["name"]: row for row in json.loads(Path(file).read_text())["rows"]}


def against(comparison: dict[str, Any]) -> str:
    text, target = f"{figure(comparison['ratio'])}x {comparison['peer']}", comparison["target"]
    if target is None:
        return text
    return f"{text} ({target:,g})" if comparison["ratio"] >= target else f"**{text} ({target:,g})**"


def lead(ours: dict[str, Any] | None, peers: dict[str, Any] | None) -> str:
    """Our time in one run against the fastest peer's in the same run or another."""
    if ours is None or peers is None:
        return ""
    times = [peers["seconds"][each["peer"]] for each in peers["comparisons"] if each["target"]]
    return f"{figure(min(times) / ours['seconds'][OURS])}x" if times else ""


def lines(main: Rows, avx2: Rows, alone: Rows) -> Iterator[str]:
    families = defaultdict(list)
    for name in main:
        families[name.split(",")[0]].append(name)
    for family, names in families.items():
        yield f"\n## {family}\n"
        yield COLUMNS
        for name in names:
            row = main[name]
            cells = [
                name.partition(", ")[2],
                duration(row["seconds"][OURS]),
                "; ".join(map(against, row["comparisons"])),
                lead(avx2.get(name), row),
                lead(alone.get(name), alone.get(name)),
                row["note"].replace("|", r"\|"),
            ]
            yield f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    print(HEAD, *lines(*map(read, sys.argv[1:])), sep="\n")
