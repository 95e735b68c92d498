"""Offsets past 32 bits, and the stated limits."""

import mmap
import sys

import numpy as np
import pytest
from hanbetsu import SVC, SVCCV, out_of_fold
from hanbetsu import LinearDiscriminantAnalysis as LDA
from hanbetsu import QuadraticDiscriminantAnalysis as QDA
from numpy.testing import assert_allclose
from problems import blobs
from scipy.sparse import csr_array


def far_apart(values, dtype, axis):
    """A copy whose lines along `axis` span 2^32 values, in memory that is touched only where they lie."""
    lines = np.moveaxis(values, axis, 0)
    step, size = 2**32 // (len(lines) - 1) + 1, np.dtype(dtype).itemsize
    no_reserve = 0x4000  # Linux's MAP_NORESERVE.
    memory = mmap.mmap(-1, len(lines) * step * size, mmap.MAP_PRIVATE | no_reserve)
    memory.madvise(mmap.MADV_NOHUGEPAGE)
    copy = np.ndarray(lines.shape, dtype, memory, strides=(step * size, size))
    copy[:] = lines
    return np.moveaxis(copy, 0, axis)


@pytest.mark.skipif(sys.platform != "linux", reason="needs memory that is reserved and never used")
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int8])
@pytest.mark.parametrize("axis", [0, 1])
def test_values_more_than_32_bits_apart(dtype, axis):
    X, y = blobs(40, 2, 12)
    wide = np.tile(X, 15) + np.random.default_rng(0).integers(8, size=(80, 180)) / 8
    for model, values in [
        *((model, X * 8) for model in (LDA(), QDA(), SVC(), SVC(kernel="linear"))),
        (LDA(shrinkage=0.5), wide * 8),
        (SVC(kernel="precomputed"), np.round(X @ X.T)),
    ]:
        held = far_apart(values, dtype, axis)
        expected = model.fit(values, y).decision_function(values)
        assert_allclose(model.fit(held, y).decision_function(held), expected, atol=1e-9)
        assert_allclose(out_of_fold(model, held, y, cv=2).scores, out_of_fold(model, values, y, cv=2).scores)


@pytest.mark.parametrize(
    ("model", "shape", "classes"),
    [
        (LDA(), (50_000, 23_200), 2),
        (QDA(), (50_000, 2400), 100),
        (LDA(), (23_200, 10**7), 2),
        (SVC(), (4, 2**26 + 1), 2),
        (SVCCV(), (2002, 2), 1001),
        (SVC(), (201, 2), 101),
    ],
    ids=repr,
)
def test_a_fit_past_a_limit_is_refused(model, shape, classes):
    with pytest.raises(ValueError, match=r"limit|at most"):
        model.fit(np.broadcast_to(np.float32(1), shape), np.arange(shape[0]) % classes)


@pytest.mark.parametrize("shape", [(20_000, 1_000_000), (100_000, 30_000)])
def test_sparse_data_too_large_to_fill_in_is_refused(shape):
    with pytest.raises(ValueError, match="limit"):
        LDA().fit(csr_array(shape), np.arange(shape[0]) % 2)


@pytest.mark.parametrize(
    ("shape", "attribute"),
    [
        ((3, 2, 30_000), "covariance_"),
        ((3, 2, 30_000), "between_covariance_"),
        ((2, 30_000, 1), "separation_"),
    ],
)
def test_a_square_that_is_too_large_is_refused(shape, attribute):
    model = LDA(shrinkage=0.5).fit(*blobs(*shape))
    with pytest.raises(ValueError, match="limit"):
        getattr(model, attribute)
