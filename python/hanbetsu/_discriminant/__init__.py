"""Linear and quadratic discriminant analysis. The reports are imported when they are asked for."""

from .base import Discriminant
from .linear import LinearDiscriminantAnalysis
from .part import Part
from .quadratic import QuadraticDiscriminantAnalysis

__all__ = ["Discriminant", "LinearDiscriminantAnalysis", "Part", "QuadraticDiscriminantAnalysis"]
