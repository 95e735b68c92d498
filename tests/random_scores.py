"""Seeded scores of every type and distribution that the ranking code treats differently."""

import numpy as np


def _extremes(dtype):
    def draw(z, rng):
        info = np.iinfo(dtype)
        ends = np.array([info.min, info.min + 1, 0, 1, info.max - 1, info.max], dtype)
        anywhere = rng.integers(info.min, info.max, len(z), dtype, endpoint=True)
        return np.where(rng.random(len(z)) < rng.choice([0.01, 0.5]), rng.choice(ends, len(z)), anywhere)

    return draw


def _special(z, rng):
    special = [0.0, -0.0, np.inf, -np.inf, 5e-324, -5e-324, 1.7e308, -1.7e308]
    return np.where(rng.random(len(z)) < rng.choice([0.02, 0.6]), rng.choice(special, len(z)), z)


def _nested(z, rng):
    """Clusters within clusters, so that a grid over them is crowded at every level."""
    return (1 << rng.integers(0, 62, len(z))) + rng.integers(0, 3, len(z))


SHAPES = {
    "smooth": lambda z, rng: z,
    "float32": lambda z, rng: z.astype(np.float32),
    "dense float32": lambda z, rng: (1000 + z / 10).astype(np.float32),
    "saturated": lambda z, rng: 1 / (1 + np.exp(-15 * z)),
    "tied": lambda z, rng: np.round(z, rng.integers(0, 4)),
    "half zeros": lambda z, rng: np.maximum(z, 0),
    "constant": lambda z, rng: np.full(len(z), 0.25),
    "outlier": lambda z, rng: np.r_[1e300, z[1:]],
    "offset": lambda z, rng: z + 10.0 ** rng.integers(3, 17),
    "subnormal": lambda z, rng: z * 10.0 ** rng.integers(-323, -305),
    "every magnitude": lambda z, rng: z * 10.0 ** rng.integers(-300, 300, len(z)),
    "special": _special,
    "boolean": lambda z, rng: z > 0.5,
    "integer": lambda z, rng: (z * 10.0 ** rng.integers(0, 8)).astype(np.int32),
    "away from zero": lambda z, rng: (np.sign(z) * 1e6 + z * 5).astype(np.int64),
    "nested": _nested,
    **{
        dtype: _extremes(dtype) for dtype in ("int8", "uint8", "int16", "uint16", "uint32", "int64", "uint64")
    },
}


def draw(rng, n, shape):
    """Boolean labels with two rows or more of each class, and scores; sometimes sorted or strided."""
    y = rng.permutation(n) < np.clip(round(n * rng.choice([0.5, 0.5, 0.2, 0.01, 0.001, 0.98])), 2, n - 2)
    scores = SHAPES[shape](rng.standard_normal(n) + y * rng.choice([0, 1, 4]), rng)
    layout = rng.integers(8)
    if layout < 3:
        order = np.argsort(scores)[:: -1 if layout == 1 else 1]
        if layout == 2:  # In order but for one row.
            order = (
                np.roll(order, 1) if rng.random() < 0.5 else np.r_[np.delete(order, n // 3), order[n // 3]]
            )
        y, scores = y[order], scores[order]
    elif layout == 3:
        y, scores = np.repeat(y, 2)[::2], scores[::-1].copy()[::-1]
    return y, scores


def draw_weights(rng, y):
    """Whole or fractional, some of them 0, and with weight in both classes."""
    weights = rng.integers(0, 4, len(y)) * (1.0 if rng.random() < 0.5 else rng.lognormal(0, 2, len(y)))
    weights[[y.argmax(), y.argmin()]] = 1
    return weights
