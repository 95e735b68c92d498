"""Single values that users pass as options. Their types are checked here, and their ranges by the core."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np


def read_choice(value: Any, choices: Sequence[str | None], name: str) -> int:
    """The place of ``value`` among ``choices``."""
    if not (value is None or isinstance(value, str)) or value not in choices:
        raise ValueError(f"{name} is {value!r}. Choose from {', '.join(map(repr, choices))}.")
    return choices.index(value)


def read_real(value: Any, name: str) -> float:
    number = value[()] if isinstance(value, np.ndarray) else value
    if not isinstance(number, (float, int, Real)):  # The abstract class is slow to ask, so it comes last.
        raise ValueError(f"{name} is {value!r}. It must be a single number.")
    return float(number)


def read_optional_real(value: Any, name: str) -> float | None:
    return None if value is None else read_real(value, name)


def read_whole(value: Any, name: str, least: int, most: int) -> int:
    if not isinstance(value, (int, Integral)) or not least <= int(value) <= most:
        raise ValueError(f"{name} is {value!r}. It must be a whole number from {least} to {most}.")
    return int(value)


def read_flag(value: Any, name: str) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise ValueError(f"{name} is {value!r}. It must be True or False.")
    return bool(value)


def read_seed(random_state: Any) -> int:
    """The core's seed for None, a whole number or a NumPy generator of either kind."""
    if hasattr(random_state, "bytes"):
        return int.from_bytes(random_state.bytes(8), "little")
    return 0 if random_state is None else read_whole(random_state, "random_state", 0, 2**64 - 1)
