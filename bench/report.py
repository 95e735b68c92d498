"""The Markdown table, and what stands above and below it."""

import platform
import re
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

import hanbetsu

from .measure import Comparison, Result
from .rows import BARE, OURS

PACKAGES = (
    "numpy",
    "scipy",
    "scikit-learn",
    "scikit-learn-intelex",
    "onnxruntime",
    "scors",
    "rapidstats",
    "polars-ds",
)
TABLE_HEAD = (
    "| Work | hanbetsu | Fastest peer | Its time | Ratio | Target | Of the limit | Note |\n"
    "|---|--:|---|--:|--:|---|---|---|"
)


def _cpu() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return found[1] if found else platform.processor() or platform.machine()


def _versions() -> Iterator[str]:
    for package in PACKAGES:
        for installed in metadata.distributions(name=package):
            yield f"{package} {installed.version}"
            break


def machine() -> str:
    """Describe the CPU, the threads and the versions in one paragraph."""
    build = hanbetsu.build_info()
    return (
        f"{_cpu()}, {build['simd']}, threads: {build['threads']}. hanbetsu {build['version']}, "
        f"Python {platform.python_version()}, {', '.join(_versions())}."
    )


def figure(value: float) -> str:
    """Format a ratio to three digits, or to the unit."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def duration(seconds: float) -> str:
    """Format a time to three digits."""
    for unit, scale in (("s", 1), ("ms", 1e3), ("us", 1e6)):
        if seconds * scale >= 1:
            return f"{figure(seconds * scale)} {unit}"
    return f"{figure(seconds * 1e9)} ns"


def share_of_limit(seconds: dict[str, float], amount: str) -> str:
    """Give the bare loop's time as a share of ours, with its arithmetic."""
    return f"{seconds[BARE] / seconds[OURS]:.0%} ({amount} in {duration(seconds[BARE])})" if amount else ""


def _peer_cells(result: Result, comparison: Comparison) -> list[str]:
    target = comparison.target
    verdict = "" if target is None else f"{target:g}x {'met' if comparison.ratio >= target else '**missed**'}"
    return [
        comparison.peer,
        duration(result.seconds[comparison.peer]),
        f"{figure(comparison.ratio)}x",
        verdict,
    ]


def lines(result: Result) -> str:
    """Format a row: one line for each of its groups of peers."""
    first, *rest = [_peer_cells(result, comparison) for comparison in result.comparisons] or [[""] * 4]
    limit, note = share_of_limit(result.seconds, result.limit), result.note.replace("|", r"\|")
    table = [[result.name, duration(result.seconds[OURS]), *first, limit, note]]
    table += [["", "", *cells, "", ""] for cells in rest]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in table)


def summary(results: Iterable[Result]) -> Iterator[str]:
    """Give each family's ratios against its first group of peers, and name the peers that were missing."""
    families: dict[str, list[float]] = defaultdict(list)
    missing: set[str] = set()
    for result in results:
        families[result.name.split(",")[0]] += [each.ratio for each in result.comparisons if each.group == 0]
        missing.update(result.missing)
    for family, ratios in families.items():
        if len(ratios) > 1:
            mean, lowest = figure(statistics.geometric_mean(ratios)), figure(min(ratios))
            yield f"- {family}: geometric mean {mean}x over {len(ratios)} rows, lowest {lowest}x."
    if missing:
        yield f"- Not installed: {', '.join(sorted(missing))}."
