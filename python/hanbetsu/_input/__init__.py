"""From data as people hold it to what the core reads. Every entry point goes through here.

Nothing is copied that the core can read in place. NaN and infinities are left for the core to find.
"""

from .arrays import read_numbers, read_weights
from .labels import class_numbers, encode_labels, read_labels
from .tables import check_feature_names, read_table
from .training import Training, read_training

__all__ = [
    "Training",
    "check_feature_names",
    "class_numbers",
    "encode_labels",
    "read_labels",
    "read_numbers",
    "read_table",
    "read_training",
    "read_weights",
]
