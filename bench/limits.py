"""The hardware's limit for a row, as one more contestant: a bare loop from limits.c."""

import ctypes
import subprocess
import tempfile
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import hanbetsu
import numpy as np

from .rows import Limit

VECTOR_BYTES = {"avx512": 64, "avx2": 32}
LINE_BYTES = 64
OPERATIONS_PER_BYTE = 4  # Roughly where arithmetic takes over from memory.
LEAST_BYTES = 1e6  # With less, a call's own costs count for more than either.


@cache
def _loops() -> ctypes.CDLL | None:
    """The loops, on vectors as wide as ours, or None without a C compiler that has OpenMP."""
    width = VECTOR_BYTES.get(hanbetsu.build_info()["simd"], 16)
    command = ["cc", "-O3", "-march=native", "-fopenmp", "-shared", "-fPIC", f"-DVECTOR_BYTES={width}"]
    with tempfile.TemporaryDirectory() as folder, suppress(OSError, subprocess.CalledProcessError):
        library = str(Path(folder, "limits.so"))
        subprocess.run([*command, Path(__file__).with_suffix(".c"), "-o", library], check=True)
        loops = ctypes.CDLL(library)
        loops.move.argtypes = [ctypes.c_void_p, ctypes.c_size_t] * 2
        loops.compute.argtypes = [ctypes.c_double]
        return loops
    return None


def limit_of(data: Any, operations: float, written_bytes: int = 0) -> Limit | None:
    """For work that must read ``data`` once, do so many operations and write so many bytes."""
    source, loops = np.asarray(data), _loops()
    if loops is None or source.nbytes < LEAST_BYTES:
        return None
    if operations > OPERATIONS_PER_BYTE * (source.nbytes + written_bytes):
        return Limit(f"{operations / 1e6:,.0f} MFLOP", partial(loops.compute, operations))
    target = np.ones(written_bytes + LINE_BYTES, np.uint8)
    return Limit(
        f"{(source.nbytes + written_bytes) / 1e6:,.0f} MB",
        lambda: loops.move(source.ctypes.data, source.nbytes, target.ctypes.data, written_bytes),
    )
