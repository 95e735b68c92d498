"""Finding the rows, running them, and keeping the results."""

import argparse
import importlib
import json
import pkgutil
import re
from collections.abc import Iterator
from dataclasses import asdict

import hanbetsu

from . import areas, report
from .measure import Result, measure
from .rows import Cases, Settings, Unavailable


def _cases(settings: Settings, pattern: str) -> Cases:
    for area in pkgutil.iter_modules(areas.__path__):
        if area.name.startswith("_"):
            continue
        for name, build in importlib.import_module(f"{areas.__name__}.{area.name}").cases(settings):
            if re.search(pattern, f"{area.name}: {name}", re.IGNORECASE):
                yield name, build


def _results(cases: Cases, options: argparse.Namespace, wanted: set[str]) -> Iterator[Result]:
    for name, build in cases:
        try:
            row = build()
        except Unavailable as lack:
            wanted.add(str(lack))
        else:
            yield measure(name, row, options.rounds, with_peers=not options.no_peers)


def run(options: argparse.Namespace) -> int:
    """Print the table as it is measured. Return 1 if an answer differed from a peer's."""
    cases = _cases(Settings(options.full, hanbetsu.get_num_threads(), options.data), options.filter)
    if options.list:
        print("\n".join(name for name, _ in cases))
        return 0

    machine = report.machine()
    print(machine, report.TABLE_HEAD, sep="\n\n", flush=True)
    results: list[Result] = []
    wanted: set[str] = set()
    for result in _results(cases, options, wanted):
        results.append(result)
        print(report.lines(result), flush=True)
        if options.json:
            options.json.write_text(
                json.dumps({"machine": machine, "rows": list(map(asdict, results))}, indent=1)
            )
    print("", *report.summary(results), sep="\n")
    if wanted:
        print(f"- Rows skipped for want of: {', '.join(sorted(wanted))}.")
    return int(any(result.disagreed for result in results))
