"""Runs programs on jaxlib's CPU client: XLA as JAX's users have it.

Install: pip install -r jaxlib.txt
"""

from collections.abc import Callable
from importlib import metadata
from typing import Any

import jax
import numpy as np
from jax.extend import backend
from jaxlib.mlir.dialects import stablehlo

VERSION = f"jaxlib {metadata.version('jaxlib')}"
STABLEHLO_VERSION = stablehlo.get_current_version()

jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_enable_x64", True)


def compile(program: Any) -> Callable[..., list[Any]]:
    if "@lapack_" in program.text:
        # jaxlib loads LAPACK only as JAX lowers a call to it. Without that, the call crashes.
        jax.jit(jax.numpy.linalg.qr).lower(np.eye(2))
    device = jax.devices()[0]
    options = backend.get_compile_options(num_replicas=1, num_partitions=1)
    executable = call(device.client.compile_and_load, program.text, [device], options)

    def run(*arrays: Any) -> list[Any]:
        # Copies, since the client would go on pointing into arrays that are only lent.
        inputs = [jax.device_put(array.copy(), device) for array in arrays]
        return [np.asarray(output) for output in executable.execute(inputs)]

    return lambda *arrays: call(run, *arrays)


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except jax.errors.JaxRuntimeError as error:
        # The second is what it says of the 6-bit floats.
        if str(error).startswith(("UNIMPLEMENTED", "INVALID_ARGUMENT: Invalid XLA PrimitiveType")):
            raise NotImplementedError(str(error)) from None
        raise
