"""Fast, exact classification: discriminant analysis, kernel SVMs, and the metrics that grade them."""

import importlib
from typing import TYPE_CHECKING

from ._core import build_info, get_num_threads, set_num_threads
from ._threadpoolctl import announce_threads as _announce_threads

if TYPE_CHECKING:
    from ._discriminant import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
    from ._file import load
    from ._held_out import leave_pair_out_auc, out_of_fold
    from ._svm import SVC, SVCCV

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

_HOMES = {
    "SVC": "._svm",
    "SVCCV": "._svm",
    "LinearDiscriminantAnalysis": "._discriminant",
    "QuadraticDiscriminantAnalysis": "._discriminant",
    "leave_pair_out_auc": "._held_out",
    "out_of_fold": "._held_out",
    "load": "._file",
}

_announce_threads()


def __getattr__(name: str) -> object:
    """Load each area on first use, so that a program pays only for what it needs."""
    if name in ("metrics", "plot"):
        return importlib.import_module(f".{name}", __name__)
    if name == "__version__":
        return build_info()["version"]
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals().setdefault(name, getattr(importlib.import_module(_HOMES[name], __name__), name))


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, "metrics"})
