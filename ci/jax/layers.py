"""Times `assay compare` on an encoder of MiniLM's size, beside `assay bench` on the same model.

It fails if the time does not grow in proportion to the layers, or if the memory is over three times
that of running.

Usage: layers.py BUILD
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import jax
import jax.numpy as jnp

WIDTH, HEADS, BATCH, LENGTH = 384, 12, 8, 128
Layer = dict[str, jax.Array]


def normalise(x: jax.Array) -> jax.Array:
    return (x - x.mean(-1, keepdims=True)) * jax.lax.rsqrt(x.var(-1, keepdims=True) + 1e-6)


def encode(layers: list[Layer], x: jax.Array) -> jax.Array:
    for layer in layers:
        q, k, v = ((x @ layer[name]).reshape(BATCH, LENGTH, HEADS, -1) for name in "qkv")
        x = normalise(x + jax.nn.dot_product_attention(q, k, v).reshape(x.shape) @ layer["o"])
        x = normalise(x + jax.nn.gelu(x @ layer["up"]) @ layer["down"])
    return x


def export(count: int, path: Path) -> None:
    shapes = {name: (WIDTH, WIDTH) for name in "qkvo"} | {
        "up": (WIDTH, 4 * WIDTH),
        "down": (4 * WIDTH, WIDTH),
    }
    layer = {name: jax.ShapeDtypeStruct(shape, jnp.float32) for name, shape in shapes.items()}
    x = jax.ShapeDtypeStruct((BATCH, LENGTH, WIDTH), jnp.float32)
    path.write_text(jax.jit(encode).lower([layer] * count, x).as_text(debug_info=True))


def resident_bytes(pid: int) -> int:
    """Of a process and all that it has started. What they share counts for each."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = [
            int(c)
            for task in Path(f"/proc/{pid}/task").iterdir()
            for c in (task / "children").read_text().split()
        ]
    except OSError:
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") + sum(map(resident_bytes, children))


def measure(*command: str | Path) -> tuple[float, int]:
    start, peak = time.monotonic(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, resident_bytes(process.pid))
            time.sleep(0.02)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.monotonic() - start, peak


def main() -> None:
    assay = Path(sys.argv[1]) / "bin/assay"
    seconds_a_layer = []
    with tempfile.TemporaryDirectory() as folder:
        for count in 3, 6, 12, 24:
            model = Path(folder) / f"{count}.mlir"
            export(count, model)
            _, running = measure(assay, "bench", model, "--rounds", "1", "--config", "cpu")
            seconds, memory = measure(assay, "compare", model, "--config", "cpu")
            print(
                f"{count:2} layers: {seconds:.1f} s, and {memory >> 20} MiB, "
                f"{memory / running:.1f} times that of running"
            )
            seconds_a_layer.append(seconds / count)
            if memory > 3 * running:
                sys.exit("layers.py: compare takes over three times the memory")
    if seconds_a_layer[-1] > 1.25 * seconds_a_layer[0]:
        sys.exit("layers.py: the time grows faster than the layers")


if __name__ == "__main__":
    main()
