"""Importing the package, beside importing NumPy."""

import os
import subprocess
import sys

from bench.rows import Cases, Peers, Row, Settings, Timed


def import_time(statement, after="pass"):
    code = (
        f"import time; {after}; start = time.perf_counter(); {statement}; print(time.perf_counter() - start)"
    )
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # An installed package has its bytecode.
    return lambda: Timed(float(subprocess.check_output([sys.executable, "-c", code], env=environment)))


def import_row(statement):
    peers = Peers({"import numpy": import_time("import numpy")}, target=10)
    return Row(import_time(statement, after="import numpy"), [peers], check=lambda ours, theirs: None)


def cases(settings: Settings) -> Cases:
    yield "Import, hanbetsu", lambda: import_row("import hanbetsu")
    yield "Import, its estimators", lambda: import_row("from hanbetsu import SVC, LinearDiscriminantAnalysis")
