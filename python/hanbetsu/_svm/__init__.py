"""Support vector machines."""

from .search import SVCCV
from .svc import SVC

__all__ = ["SVC", "SVCCV"]
