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
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jaxlib import xla_client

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


def grid_of(program: str) -> tuple[int, int]:
    def count(name: str) -> int:
        found = re.search(rf"mhlo\.num_{name} = (\d+)", program)
        return int(found[1]) if found else 1

    return count("replicas"), count("partitions")


def run(client: Any, program: str, inputs: list[Any]) -> list[list[Any]]:
    """Gives each device's results. Every device gets the whole of each input."""
    replicas, partitions = grid_of(program)
    devices = client.local_devices()[: replicas * partitions]
    options = xla_client.CompileOptions()
    options.num_replicas, options.num_partitions = replicas, partitions
    ids = np.array([device.id for device in devices]).reshape(replicas, partitions)
    options.device_assignment = xla_client.DeviceAssignment.create(ids)
    options.executable_build_options.use_spmd_partitioning = partitions > 1
    options.executable_build_options.use_shardy_partitioner = "sdy.mesh" in program
    executable = client.compile_and_load(program, devices, options)
    everywhere = NamedSharding(Mesh(np.array(devices), ("all",)), PartitionSpec())
    outputs = executable.execute_sharded([jax.device_put(array, everywhere) for array in inputs])
    copies = outputs.disassemble_into_single_device_arrays()
    return [[np.asarray(each[i]) for each in copies] for i in range(len(devices))]


def verdict_on(folder: Path) -> str:
    jax.config.update("jax_enable_x64", True)
    replicas, partitions = grid_of((folder / "program.mlir").read_text())
    jax.config.update("jax_num_cpu_devices", replicas * partitions)
    if plugin := os.environ.get("UPSTREAM_PLUGIN"):
        # That option is of XLA's CPU plugin, and only a program for several devices needs it.
        options = {"cpu_device_count": replicas * partitions} if replicas * partitions > 1 else None
        xla_bridge.register_plugin("upstream", library_path=plugin, options=options)
    client = backend.get_backend("upstream" if plugin else "cpu")
    try:
        versions = run(client, (folder / "program.mlir").read_text(), load(folder, "input"))
    except (RuntimeError, ValueError) as error:
        return "error: " + str(error).splitlines()[0][:LONGEST_MESSAGE]
    right = load(folder, "expected")
    pairs = [pair for results in versions for pair in zip(results, right, strict=True)]
    for actual, expected in pairs:
        if actual.dtype != expected.dtype or actual.shape != expected.shape:
            return f"wrong: a result of type {actual.dtype}{list(actual.shape)}"
        if not np.array_equal(actual, expected, equal_nan=True):
            return f"wrong: {actual.tolist()}"[:LONGEST_MESSAGE]
    return "right"


def verdict_in_a_process(folder: str) -> str:
    command = [sys.executable, __file__, "--here", folder]
    try:
        child = subprocess.run(
            command, capture_output=True, text=True, timeout=SECONDS_ALLOWED, check=False
        )
    except subprocess.TimeoutExpired:
        return "timeout"
    if child.returncode > 0:
        sys.exit(f"cannot run {folder}:\n{child.stderr}")
    return child.stdout.strip() if child.returncode == 0 else "crash"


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
