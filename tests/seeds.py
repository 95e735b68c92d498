"""The seeds of the random tests. HANBETSU_SEEDS=1000:6000 runs each of them on those 5,000 problems."""

import os

import pytest


def each_seed(usual_count):
    bounds = os.environ.get("HANBETSU_SEEDS", str(usual_count))
    return pytest.mark.parametrize("seed", range(*map(int, bounds.split(":"))))
