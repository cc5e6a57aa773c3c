"""An adapter for tests. It knows a few ops by name, and returns the arguments of any other program.

For a program that has the op `abs`, the option `fault` says how it misbehaves.
"""

import atexit
import ctypes
import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

VERSION = "Toy 1"
OPS: dict[str, Any] = {"abs": np.abs, "negate": np.negative, "add": np.add}


def hang(holding: bytes = b"") -> None:
    subprocess.Popen(["sleep", "600"])
    print("hanging")
    time.sleep(600)


def refuse() -> None:
    raise NotImplementedError("no abs yet")


EVENTS: dict[str, Callable[[], object]] = {
    "raises": lambda: int("<seven>"),
    "shells_out": lambda: subprocess.run(["ls", "/<none>"], check=True, capture_output=True),
    "dies_at_exit": lambda: atexit.register(os._exit, 7),
    "refuses": refuse,
    "exits": lambda: sys.exit(0),
    "vanishes": lambda: os._exit(3),
    "crashes": lambda: ctypes.string_at(0),
    "hangs": hang,
    "swells": lambda: hang(b"x" * 2**29),
    "prints": lambda: os.write(1, b"\x02\x00 <chatter> \xff\n"),
    "imports": lambda: __import__("acme_runtime"),
    "scribbles": lambda: os.write(3, b"this is no reply"),
}
WRONG_RESULTS: dict[str, Callable[[Any], object]] = {
    "wrong_shape": lambda result: [result[None]],
    "wrong_type": lambda result: [result.astype(np.float64)],
    "wrong_count": lambda result: [result, result],
    "no_list": lambda result: result,
}


def compile(program: Any) -> Callable[..., object]:
    op = next((name for name in OPS if f"stablehlo.{name}" in program.text), None)
    if op is None:
        return lambda *arrays: arrays
    fault = program.options.get("fault", "") if op == "abs" else ""
    event = EVENTS.get(fault, lambda: None)
    if program.options.get("when") == "compile":
        event()

    def run(*arrays: Any) -> object:
        event()
        result = OPS[op](*arrays, out=arrays[0])  # An adapter may write to its arguments.
        return WRONG_RESULTS[fault](result) if fault in WRONG_RESULTS else [result]

    return run
