"""Fast, exact classification: discriminant analysis, kernel SVMs, and the metrics that grade them."""

import importlib

from ._base import load
from ._core import build_info, get_num_threads, set_num_threads
from ._svm import SVC, SVCCV
from ._threadpoolctl import announce_threads as _announce_threads

__all__ = ["SVC", "SVCCV", "build_info", "get_num_threads", "load", "set_num_threads"]

_announce_threads()


def __getattr__(name: str) -> object:
    """Load ``metrics`` and ``plot`` on first use, so that importing the package stays quick."""
    if name in ("metrics", "plot"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
