"""Takes each PJRT call away from a plugin in turn, and runs both JAX and the suite's abi/jax group.

Usage: calls.py BUILD PLUGIN
Where JAX breaks, the group must fail and name the call. Where JAX works, the group must pass.
"""

import gc
import multiprocessing
import os
import re
import subprocess
import sys
from pathlib import Path

import jax
import numpy as np
from jax._src import xla_bridge
from jax.extend.backend import clear_backends

PATIENCE_SECONDS = 60
# The first two calls return nothing, so they cannot refuse.
CANNOT_REFUSE = ("PJRT_Error_Destroy", "PJRT_Error_Message")
# The fifth case is about ops, and makes the calls that any other case does.
GROUP = [f"--filter=abi/jax/{number}_*" for number in range(1, 5)]


def use_jax(faults: Path) -> None:
    """What the group does: start, move an array, run jit(f), and exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    xla_bridge.register_plugin("assay", library_path=str(faults))
    jax.config.update("jax_platforms", "assay")
    for device in jax.devices():
        print(device, repr(device), device.device_kind, device.local_hardware_id, file=sys.stderr)
    values = np.arange(6, dtype=np.float32).reshape(2, 3)
    x = jax.device_put(values)
    y = jax.jit(lambda x: x * x + 1)(x)
    for array, expected in ((x, values), (y, values * values + 1)):
        np.testing.assert_array_equal(np.array(array.block_until_ready()), expected)
        array.delete()
    del x, y, array, device
    clear_backends()
    gc.collect()


def jax_works(faults: Path) -> bool:
    process = multiprocessing.get_context("fork").Process(target=use_jax, args=(faults,))
    process.start()
    process.join(PATIENCE_SECONDS)
    process.kill()
    return process.exitcode == 0


def main(build: Path, plugin: Path) -> int:
    faults = (build / "lib/assay/libassay_faults.so").resolve()
    calls = re.findall(r"PJRT_\w+", (build / "conformance/faults/pjrt_calls.inc").read_text())
    os.environ["ASSAY_FAULT_PLUGIN"] = str(plugin.resolve())
    if not jax_works(faults):
        sys.exit("JAX does not work even with every call")
    complaints = []
    for how in ("null", "unimplemented"):
        needed = []
        for call in calls:
            if how == "unimplemented" and call in CANNOT_REFUSE:
                continue
            os.environ["ASSAY_FAULT"] = fault = f"{how}:{call}"
            group = subprocess.Popen(
                [build / "bin/assay", "certify", "--plugin", faults, *GROUP],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            works = jax_works(faults)
            said = group.communicate()[0].replace(fault, "")
            if not works:
                needed.append(call)
            if works and group.returncode != 0:
                complaints.append(f"{fault}: JAX works, and the group fails:\n{said}")
            elif not works and (group.returncode == 0 or not re.search(rf"{call}\b", said)):
                complaints.append(f"{fault}: JAX breaks, and the group does not say why:\n{said}")
        print(f"JAX {jax.__version__} breaks if any of these {len(needed)} is {how}:", *needed)
    print("\n".join(complaints) or "The group agrees with JAX on every call.")
    return 1 if complaints else 0


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
