"""Fast, exact classification: discriminant analysis, kernel SVMs, and the metrics that grade them."""

import importlib

from ._base import load
from ._core import build_info, get_num_threads, set_num_threads
from ._discriminant import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from ._held_out import leave_pair_out_auc, out_of_fold
from ._svm import SVC, SVCCV
from ._threadpoolctl import announce_threads as _announce_threads

__all__ = [
    "SVC",
    "SVCCV",
    "LinearDiscriminantAnalysis",
    "QuadraticDiscriminantAnalysis",
    "build_info",
    "get_num_threads",
    "leave_pair_out_auc",
    "load",
    "out_of_fold",
    "set_num_threads",
]

_announce_threads()


def __getattr__(name: str) -> object:
    """Load ``metrics`` and ``plot`` on first use, so that importing the package stays quick."""
    if name in ("metrics", "plot"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
