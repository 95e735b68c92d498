"""Fast, exact classification: discriminant analysis, kernel SVMs, and the metrics that grade them."""

from ._base import load
from ._core import build_info, get_num_threads, set_num_threads

__all__ = ["build_info", "get_num_threads", "load", "set_num_threads"]
