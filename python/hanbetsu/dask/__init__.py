"""Fitting, scoring and metrics on Dask arrays and data frames, with the results of one process.

Each call runs on Dask's current scheduler. It needs the extra ``dask``.
"""

from ._auc import roc_auc_score
from ._confusion import confusion_matrix
from ._fit import fit
from ._predict import predict

__all__ = ["confusion_matrix", "fit", "predict", "roc_auc_score"]
