"""Names for annotations. Import them under ``TYPE_CHECKING``: they have no use at run time."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
Reals: TypeAlias = NDArray[np.float64]
Codes: TypeAlias = NDArray[np.int32]

#: What users pass: an array, a list, a data frame or series of any library, a sparse matrix.
Data: TypeAlias = Any
#: What the core reads: a 2-D array, ``Columns`` or a SciPy CSR matrix. Each has a ``shape``.
Table: TypeAlias = Any

Priors: TypeAlias = ArrayLike | Mapping[Any, float] | None
Costs: TypeAlias = ArrayLike | Mapping[tuple[Any, Any], float] | None
