"""Runs programs that jax.export made with a symbolic batch, at three sizes, through `assay run`.

Usage: shapes.py BUILD [--benchmark]
The benchmark puts Assay's pass beside jaxlib's, and fails if ours is slower, or is not linear.
"""

import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import export, lax
from jax.extend.mlir import refine_polymorphic_shapes
from jax.interpreters import mlir

CONFIGS = ("cpu", "xla_cpu")
SIZES = (2, 7, 64)
WIDTH = 8
MOST_GROWTH = 4  # Of the time for each layer, over 32 times as many.

RANDOM = np.random.default_rng(0)
WEIGHTS = RANDOM.standard_normal((WIDTH, WIDTH), np.float32) / 3


def layer(x: Any) -> Any:
    return jax.nn.softmax(jax.nn.gelu(x @ WEIGHTS - x.mean(axis=0))) + x


def network(x: Any, y: Any) -> Any:
    return layer(x), jax.grad(lambda x: jnp.sum(layer(x) * y))(x)


def movement(x: Any, y: Any) -> Any:
    b = x.shape[0]
    order = jnp.argsort(x[:, 0])
    return (
        jnp.concatenate([x, y[::-1]]).reshape(-1, 4).T,
        jnp.pad(x[1::2], ((1, b), (0, 2))),
        x[order].at[order // 2].add(y),
        lax.dynamic_slice_in_dim(x, order[0], b - 1),
        jnp.tril(x @ y.T) + jnp.eye(b),
        x.argmax(axis=0),
    )


def loops(x: Any, y: Any) -> Any:
    _, states = lax.scan(lambda state, row: (jnp.tanh(state + row),) * 2, y[0], x)
    repeated = lax.fori_loop(0, x.shape[0], lambda i, y: y.at[i].multiply(2), y)
    return states, repeated, lax.cond(x.sum() > 0, jnp.sin, jnp.cos, x), jnp.cumsum(x, axis=0)


def libraries(x: Any, y: Any) -> Any:
    images = x.reshape(-1, 1, 2, 4)
    return (
        *lax.top_k(x, 3),
        *lax.top_k(y.T, x.shape[0] - 1),
        jnp.fft.rfft(x),
        jax.random.uniform(jax.random.key(1), x.shape),
        lax.conv(images, jnp.reshape(WEIGHTS[:3, :4], (3, 1, 2, 2)), (1, 1), "SAME"),
        lax.reduce_window(x, -np.inf, lax.max, (2, 2), (1, 2), "VALID"),
        jax.scipy.special.erf(x),
    )


def exported(function: Callable[..., Any]) -> Any:
    shape = export.symbolic_shape(f"b, {WIDTH}", constraints=["b >= 2"])
    rows = jax.ShapeDtypeStruct(shape, np.float32)
    return export.export(jax.jit(function))(rows, rows)


def run(build: Path, program: Path, arguments: list[Any]) -> subprocess.CompletedProcess[str]:
    inputs = [program.with_name(f"{i}.npy") for i in range(len(arguments))]
    for path, argument in zip(inputs, arguments, strict=True):
        np.save(path, argument)
    flags = [word for config in CONFIGS for word in ("--config", config)]
    command: list[str | Path] = [build / "bin/assay", "run", program, "--input", *inputs, *flags]
    return subprocess.run([*command, "--out", program.parent], capture_output=True, text=True)


def floats(rows: int) -> Any:
    return RANDOM.standard_normal((rows, WIDTH), np.float32)


def check(build: Path, function: Callable[..., Any], folder: Path) -> None:
    made = exported(function)
    forms = (made.serialize(), made.mlir_module_serialized, made.mlir_module().encode())
    program = folder / function.__name__
    for size, form in zip(SIZES, forms, strict=True):
        program.write_bytes(form)
        arguments = [floats(size), floats(size)]
        outcome = run(build, program, arguments)
        if outcome.returncode != 0:
            sys.exit(f"{program.name} at {size}:\n{outcome.stdout}{outcome.stderr}")
        for index, expected in enumerate(jax.jit(function)(*arguments)):
            for config in CONFIGS:
                np.testing.assert_allclose(
                    np.load(folder / config / f"{index}.npy"),
                    np.asarray(expected),
                    rtol=0,
                    atol=1e-5 * np.abs(expected).max(),
                    err_msg=f"result {index} of {program.name} at {size} on {config}",
                    strict=True,
                )
    for rows, complaint in (((1, 1), "b >= 2"), ((3, 4), "args[1].shape[0] (= 4)")):
        outcome = run(build, program, [floats(count) for count in rows])
        if outcome.returncode != 2 or complaint not in outcome.stderr:
            sys.exit(f"{program.name} at {rows} should say '{complaint}':\n{outcome.stderr}")
    print(f"pass {program.name} at {SIZES} on {CONFIGS}")


def check_platforms(build: Path, folder: Path) -> None:
    """The branch for the other platform has a call that no plugin here knows."""

    def choose(x: Any) -> Any:
        foreign = jax.ffi.ffi_call("acme_kernel", x)
        return lax.platform_dependent(x, cpu=jnp.negative, default=foreign)

    x, program = floats(2), folder / "platforms"
    unchecked = [export.DisabledSafetyCheck.custom_call("acme_kernel")]
    made = export.export(jax.jit(choose), platforms=("tpu", "cpu"), disabled_checks=unchecked)(x)
    program.write_bytes(made.serialize())
    outcome = run(build, program, [np.int32(1), x])
    if outcome.returncode != 0:
        sys.exit(outcome.stderr)
    for config in CONFIGS:
        np.testing.assert_array_equal(np.load(folder / config / "0.npy"), -x)


def time_pass(build: Path, depth: int, folder: Path) -> tuple[float, float]:
    """From bytecode to static bytecode: Assay's seconds, and jaxlib's."""

    def deep(x: Any, y: Any) -> Any:
        for _ in range(depth):
            x = layer(x) * y
        return x

    made = exported(deep)
    program = folder / "deep.mlirbc"
    program.write_bytes(made.mlir_module_serialized)
    output = subprocess.check_output([build / "tests/specialize_benchmark", program, "16"])
    ours, alone = map(float, output.split())
    # jaxlib's pass takes the program inside a function of static types.
    wrapped = export.export(jax.jit(made.call))(floats(16), floats(16))
    with mlir.make_ir_context():
        code = mlir.module_to_bytecode(mlir.ir.Module.parse(wrapped.mlir_module()))
    if b"shape_assertion" not in code:
        sys.exit("jaxlib's program is already static")
    theirs = min(timeit.repeat(lambda: refine_polymorphic_shapes(code), number=1, repeat=3))
    print(
        f"{depth:4} layers: {ours * 1e3:.1f} ms, of which the pass takes {alone * 1e3:.1f}; "
        f"{ours / theirs:.3f} of jaxlib's time"
    )
    return ours, theirs


def benchmark(build: Path, folder: Path) -> None:
    small, large = time_pass(build, 8, folder), time_pass(build, 256, folder)
    if any(ours > theirs for ours, theirs in (small, large)):
        sys.exit("the pass is slower than jaxlib's")
    if large[0] / small[0] > 32 * MOST_GROWTH:
        sys.exit("the pass is not linear")


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["--benchmark"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        if sys.argv[2:]:
            benchmark(Path(sys.argv[1]), Path(temporary))
        else:
            for each in (network, movement, loops, libraries):
                check(Path(sys.argv[1]), each, Path(temporary))
            check_platforms(Path(sys.argv[1]), Path(temporary))
