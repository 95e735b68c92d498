import os
from pathlib import Path

import hanbetsu
import numpy as np
import pytest


@pytest.fixture(autouse=True)
def restore_threads():
    before = hanbetsu.get_num_threads()
    yield
    hanbetsu.set_num_threads(before)


@pytest.fixture(scope="session")
def test_data():
    """The folder that HANBETSU_TEST_DATA names. Tests that need it are skipped without it."""
    folder = os.environ.get("HANBETSU_TEST_DATA")
    if not folder:
        pytest.skip("HANBETSU_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def data_set(test_data):
    """data_set("spam") gives that public set's X, as float64, and y."""

    def read(name):
        with np.load(test_data / "data" / f"{name}.npz") as arrays:
            return arrays["X"].astype(np.float64), arrays["y"]

    return read
