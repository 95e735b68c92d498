"""Pictures of curves, errors and models, on matplotlib (the extra "plot").

Each function draws on ``ax``, or on a new figure, and returns the Axes. Labels and names are drawn as typed.
"""

from ._curves import precision_recall, roc
from ._spaces import canonical, decision_regions
from ._tables import confusion, cv_scores, explanation

__all__ = [
    "canonical",
    "confusion",
    "cv_scores",
    "decision_regions",
    "explanation",
    "precision_recall",
    "roc",
]
