"""What the checks of checks.py and several_devices.py share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

Devices = Sequence[Any]


def floats(*shape: int, seed: int = 0) -> Any:
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise AssertionError(complaint)
