"""Runs findings through JAX, with no Assay, and says which it has too.

Usage: jax_client.py FOLDER...    each is one of those under a report's upstream/
They run on jaxlib's own CPU backend, or on the plugin at the path in UPSTREAM_PLUGIN.
"""

import os
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jax
import ml_dtypes
import numpy as np
import numpy.typing as npt
from jax._src import xla_bridge
from jax.extend import backend

SECONDS_ALLOWED = 60
LONGEST_MESSAGE = 120
KINDS = {"i": "int", "u": "uint", "f": "float"}


def load_one(path: Path) -> Any:
    array = np.load(path)
    if array.dtype.kind != "V":
        return array
    # A comment after the header names a narrow type, such as i4 or f8e5m2.
    named = re.search(rb"\} # ([iuf])(\d)(\w*)", path.read_bytes().split(b"\n")[0])
    if not named:
        return array.view(ml_dtypes.bfloat16)
    kind, bits, rest = (part.decode() for part in named.groups())
    return array.view(getattr(ml_dtypes, f"{KINDS[kind]}{bits}_{rest}".rstrip("_")))


def load(folder: Path, name: str) -> list[npt.NDArray[np.generic]]:
    count = len(list(folder.glob(f"{name}_*.npy")))
    return [load_one(folder / f"{name}_{i}.npy") for i in range(count)]


def verdict_on(folder: Path) -> str:
    jax.config.update("jax_enable_x64", True)
    if plugin := os.environ.get("UPSTREAM_PLUGIN"):
        xla_bridge.register_plugin("upstream", library_path=plugin)
    client = backend.get_backend("upstream" if plugin else "cpu")
    device = client.local_devices()[0]
    inputs = [jax.device_put(array, device) for array in load(folder, "input")]
    try:
        executable = client.compile_and_load((folder / "program.mlir").read_text(), [device])
        results = [np.asarray(result) for result in executable.execute(inputs)]
    except (RuntimeError, ValueError) as error:
        return "error: " + str(error).splitlines()[0][:LONGEST_MESSAGE]
    for actual, expected in zip(results, load(folder, "expected"), strict=True):
        if actual.dtype != expected.dtype or actual.shape != expected.shape:
            return f"wrong: a result of type {actual.dtype}{list(actual.shape)}"
        if not np.array_equal(actual, expected, equal_nan=True):
            return f"wrong: {actual.tolist()}"[:LONGEST_MESSAGE]
    return "right"


def verdict_in_a_process(folder: str) -> str:
    command = [sys.executable, __file__, "--here", folder]
    try:
        run = subprocess.run(
            command, capture_output=True, text=True, timeout=SECONDS_ALLOWED, check=False
        )
    except subprocess.TimeoutExpired:
        return "timeout"
    if run.returncode > 0:
        sys.exit(f"cannot run {folder}:\n{run.stderr}")
    return run.stdout.strip() if run.returncode == 0 else "crash"


def main(arguments: list[str]) -> None:
    if not arguments:
        sys.exit(__doc__)
    if arguments[0] == "--here":
        print(verdict_on(Path(arguments[1])))
        return
    print(f"jaxlib {version('jaxlib')}")
    for folder in arguments:
        print(f"{Path(folder).name}: {verdict_in_a_process(folder)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
