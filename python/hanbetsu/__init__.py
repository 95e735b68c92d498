"""Fast, exact classification: discriminant analysis, kernel SVMs, and the metrics that grade them."""

from ._base import load
from ._core import build_info, get_num_threads, set_num_threads
from ._threadpoolctl import announce_threads as _announce_threads

__all__ = ["build_info", "get_num_threads", "load", "set_num_threads"]

_announce_threads()
