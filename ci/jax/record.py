"""Records a JAX training loop with `assay record`, and replays its step with `assay run`.

Usage: record.py BUILD CONFIG...
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

# The step donates its weights, so they can be saved only before it runs.
TRAINING = """
import functools, sys
import jax, jax.numpy as jnp, numpy as np

@functools.partial(jax.jit, donate_argnums=0)
def train_step(weights, x):
    loss = lambda w: jnp.tanh(x.astype(w.dtype) @ w).sum()
    return weights - 0.1 * jax.grad(loss)(weights)

weights = jax.device_put(np.linspace(-1, 1, 12, dtype=np.float32).reshape(3, 4))
x = jax.device_put(np.arange(6).reshape(2, 3).astype(jnp.bfloat16) / 8)
history = [np.array(weights + 0)]
for _ in range(3):
    before, weights = weights, train_step(weights, x)
    history.append(np.array(weights + 0))
    assert before.is_deleted()
np.save(sys.argv[1], history)
"""


def check(assay: Path, config: str, folder: Path, last_run: bool) -> None:
    script, history_file, out = folder / "train.py", folder / "history.npy", folder / "out"
    script.write_text(TRAINING)
    flags = ["--config", config, "--out", str(out), *(["--last-run"] if last_run else [])]
    command = [sys.executable, str(script), str(history_file)]
    subprocess.run([assay, "record", *flags, "--", *command], check=True)

    programs = json.loads((out / "recording.json").read_text())["programs"]
    (step,) = [out / each["name"] for each in programs if each["name"].endswith("train_step")]
    if b"train.py" not in (step / "program.mlirbc").read_bytes():
        raise AssertionError("the program has lost its debug locations")
    inputs = [step / "inputs/0.npy", step / "inputs/1.npy"]
    replay = ["--input", *inputs, "--config", config, "--out", folder / "replay"]
    subprocess.run([assay, "run", step / "program.mlirbc", *map(str, replay)], check=True)

    history = np.load(history_file)
    run = len(history) - 2 if last_run else 0
    np.testing.assert_array_equal(np.load(inputs[0]), history[run])
    np.testing.assert_allclose(np.load(folder / "replay/0.npy"), history[run + 1], atol=1e-6)


def main(build: Path, configs: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for config in configs:
            for last_run in (False, True):
                check(build / "bin/assay", config, Path(folder), last_run)
    print(f"ci/jax/record.py: the recordings on {', '.join(configs)} replay")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
