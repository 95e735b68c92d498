"""Names for annotations."""

from collections.abc import Mapping
from typing import Any

import numpy as np

type Array = np.typing.NDArray[Any]
type Reals = np.typing.NDArray[np.float64]
type Codes = np.typing.NDArray[np.int32]

#: What users pass: an array, a list, a data frame or series of any library, a sparse matrix.
type Data = Any
#: What the core reads: a 2-D array, ``Columns`` or a SciPy CSR matrix. Each has a ``shape``.
type Table = Any

type Priors = np.typing.ArrayLike | Mapping[Any, float] | None
type Costs = np.typing.ArrayLike | Mapping[tuple[Any, Any], float] | None
