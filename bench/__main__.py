"""Time hanbetsu beside its peers, and print one table of ratios (the peer's time over ours)."""

import argparse
import os
from pathlib import Path

THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "RAYON_NUM_THREADS",
)
# These pin OpenBLAS to kernels that may be slower than the CPU's own.
HANDICAPS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument(
        "filter", nargs="?", default="", help='a regular expression to find in "area: row name"'
    )
    parser.add_argument(
        "--data", type=Path, metavar="FOLDER", help="real data sets: NAME.npz with arrays X and y"
    )
    parser.add_argument("--full", action="store_true", help="add the large rows, on which peers take minutes")
    parser.add_argument("--threads", type=int, help="for every contestant (default: all CPUs)")
    parser.add_argument("--rounds", type=int, default=3, help="turns that each contestant takes (default: 3)")
    parser.add_argument("--no-peers", action="store_true", help="time only hanbetsu, and check no answers")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every contestant's time here")
    parser.add_argument("--list", action="store_true", help="name the rows without running them")
    options = parser.parse_args()
    if options.data and not any(options.data.glob("*.npz")):
        parser.error(f"{options.data} holds no .npz files")
    return options


def main() -> int:
    """Set the environment, which the libraries read when they are imported, and then run."""
    options = _options()
    for variable in HANDICAPS:
        os.environ.pop(variable, None)
    if options.threads:
        os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(options.threads)))
        if hasattr(os, "sched_setaffinity"):  # oneTBB heeds no variable.
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.threads])

    from .run import run

    return run(options)


if __name__ == "__main__":
    raise SystemExit(main())
