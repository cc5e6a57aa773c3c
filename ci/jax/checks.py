"""What on-plugin runs. Each check is ordinary JAX code, run on the plugin and on JAX's own CPU."""

import sys
import time
import traceback
import warnings
from collections.abc import Callable
from typing import Any
from unittest import mock

import jax
import jax.numpy as jnp
import numpy as np
import several_devices
from checking import Devices, floats, require
from jax import lax
from jax._src.interpreters import mlir
from jax.experimental import sparse

PLUGIN = "assay"
# Floats may differ by this share of their array's largest, which is about 80 ULP in f32.
TOLERANCE = 1e-5


class Skipped(Exception):
    """The check's docstring says why it does not apply."""


def eager(devices: Devices) -> Any:
    x = jnp.asarray(floats(6, 5))
    return [
        jnp.tanh(x) * 2 + 1,
        x @ x.T,
        x.sum(axis=0),
        x.argmax(axis=1),
        x[1:4, ::2].T,
        x.at[jnp.array([0, 0, 3])].add(1.0),
        jnp.sort(x, axis=0),
        jnp.cumsum(jnp.arange(7) // 2),
        x > 0,
        x.astype(jnp.bfloat16),
        jnp.zeros((3, 0)) + 1,
    ]


def jit(devices: Devices) -> Any:
    def attend(q: Any, k: Any) -> Any:
        return jax.nn.softmax(q @ k.T / 4) @ jax.nn.gelu(k, approximate=False)

    def collatz(n: Any) -> Any:
        def step(state: Any) -> Any:
            value, steps = state
            odd = value % 2 == 1
            return lax.cond(odd, lambda: 3 * value + 1, lambda: value // 2), steps + 1

        return lax.while_loop(lambda state: state[0] > 1, step, (n, 0))

    return jax.jit(attend)(floats(9, 16), floats(7, 16, seed=1)), jax.jit(collatz)(27)


def grad(devices: Devices) -> Any:
    def energy(image: Any, kernel: Any) -> Any:
        features = jnp.sin(lax.conv(image, kernel, (1, 1), "SAME"))
        window = (1, 1, 2, 2)
        pooled = lax.reduce_window(features, -np.inf, lax.max, window, window, "VALID")
        return jnp.sum(pooled**2)

    gradient = jax.jit(jax.grad(energy, argnums=(0, 1)))
    second = jax.grad(jax.grad(lambda x: jnp.exp(x) * x))
    return gradient(floats(2, 3, 8, 8), floats(4, 3, 3, 3, seed=1) / 4), second(0.5)


def scatter_gradient(devices: Devices) -> Any:
    """JAX's gradients take it that a window which is partly out of range is dropped whole."""
    axes = lax.ScatterDimensionNumbers((1, 2), (), (0, 1))

    def add(x: Any, starts: Any, updates: Any) -> Any:
        return lax.scatter_add(x, starts, updates, axes, mode="drop")

    def energy(x: Any, starts: Any, updates: Any) -> Any:
        return jnp.sum(add(x, starts, updates) ** 2)

    results = []
    # A plugin may apply a few updates in one way, and many in another.
    for count in (12, 4000):
        starts = np.random.default_rng(0).integers(-2, 7, (count, 2), np.int32)
        x, updates = floats(6, 7), floats(count, 2, 3, seed=1)
        whole_numbers = (x * 9).astype(np.int32), starts, (updates * 9).astype(np.int32)
        batches = np.stack([x, -x]), np.stack([starts, starts + 1]), np.stack([updates, updates])
        results += [
            jax.jit(jax.value_and_grad(energy, argnums=(0, 2)))(x, starts, updates),
            jax.jit(add)(*whole_numbers),
            jax.jit(jax.vmap(add))(*batches),
        ]
    return results


def vmap(devices: Devices) -> Any:
    def window(row: Any, start: Any) -> Any:
        return lax.dynamic_slice(row, (start,), (3,)) * jnp.linalg.norm(row)

    return jax.vmap(window)(floats(5, 8), np.array([0, 5, 2, 7, 1], np.int32))


def scan(devices: Devices) -> Any:
    def run(weights: Any, inputs: Any) -> Any:
        def step(state: Any, x: Any) -> Any:
            state = jnp.tanh(weights @ state + x)
            return state, state.sum()

        last, sums = lax.scan(step, jnp.zeros(4), inputs)
        return sums.sum(), (last, sums)

    return jax.grad(run, has_aux=True)(floats(4, 4) / 3, floats(20, 4, seed=1))


def fft(devices: Devices) -> Any:
    x = floats(6, 64)
    spectrum = jnp.fft.rfft(x)
    return spectrum, jnp.fft.irfft(spectrum), jnp.fft.fft(x[0, :37]), jnp.fft.ifft2(x)


def top_k(devices: Devices) -> Any:
    ties = np.array([3, 1, 3, 2, 3], np.int32)
    return lax.top_k(floats(4, 1000), 7), lax.top_k(ties, 4)


def random(devices: Devices) -> Any:
    first, second = jax.random.split(jax.random.key(7))
    return [
        jax.random.key_data(second),
        jax.random.bits(first, (33,)),
        jax.random.uniform(first, (5, 7)),
        jax.random.normal(second, (100,)),
        jax.random.permutation(first, 20),
    ]


def special_functions(devices: Devices) -> Any:
    """The newest JAX sends these as custom calls, or as ops of StableHLO 1.23."""
    x = np.abs(floats(50)) * 4 + 0.1
    return lax.lgamma(x), lax.digamma(x), jnp.exp2(x), jnp.log2(x), lax.erf_inv(x / 20)


def narrow_types(devices: Devices) -> Any:
    def use(x: Any, wide: Any) -> Any:
        # JAX's own backend refuses this product of a type of under 8 bits.
        factor = x if "float8" in x.dtype.name else x.astype(wide.dtype)
        product = lax.dot(factor, factor.T, preferred_element_type=wide.dtype)
        return x.T[1:], x.astype(wide.dtype), product, wide.astype(x.dtype)

    whole = np.random.default_rng(0).integers(0, 2, (5, 7), np.int32)
    positive = np.abs(floats(5, 7)) + 0.1
    names = ["float4_e2m1fn", "float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e8m0fnu"]
    names += ["float8_e5m3fnu"] if hasattr(jnp, "float8_e5m3fnu") else []
    pairs = [(-whole, jnp.int2), (-8 * whole, jnp.int4), (15 * whole, jnp.uint4)]
    pairs += [(positive, getattr(jnp, name)) for name in names]
    return [jax.jit(use)(wide.astype(narrow), wide) for wide, narrow in pairs]


def sparse_products(devices: Devices) -> Any:
    dense = floats(12, 10) * (floats(12, 10, seed=1) > 0.5)
    count = int(np.count_nonzero(dense))

    def products(dense: Any, vector: Any, matrix: Any) -> Any:
        coo = sparse.BCOO.fromdense(dense, nse=count)
        csr = sparse.BCSR.fromdense(dense, nse=count + 3)
        square = (coo @ coo.T).todense()
        return coo @ vector, coo @ matrix, csr @ vector, csr @ matrix, square

    return jax.jit(products)(dense, floats(10), floats(10, 3))


def linear_algebra(devices: Devices) -> Any:
    def factorize(a: Any, b: Any) -> Any:
        square = a[:, :4] + 4 * jnp.eye(4)
        definite = square @ square.mT.conj()
        return [
            jnp.linalg.solve(square, b),
            jnp.linalg.cholesky(definite),
            jnp.linalg.cholesky(-definite),
            jnp.linalg.slogdet(jnp.zeros((4, 4))),
            lax.linalg.triangular_solve(square, a, conjugate_a=True, transpose_a=True),
            lax.linalg.lu(a),
            lax.linalg.lu(a.mT),
            jnp.linalg.qr(a, mode="complete"),
            jnp.linalg.qr(jnp.triu(a.mT) * 1e25),
        ]

    a, b = floats(2, 6, 4), floats(2, 4, 3, seed=1)
    return [jax.jit(factorize)(x, b) for x in (a, a + 1j * floats(2, 6, 4, seed=2))]


def donation(devices: Devices) -> Any:
    def donate() -> tuple[Any, bool]:
        kept, given = jnp.asarray(floats(1000)), jnp.asarray(floats(1000, seed=1)) * 2
        result = jax.jit(lambda a, b: a * b + 1, donate_argnums=1)(kept, given)
        return (result, kept), given.is_deleted()

    # JAX donates only to the platforms in a list of its own, which a vendor's package adds to.
    platform, donating = devices[0].client.platform, mlir._platforms_with_donation
    with warnings.catch_warnings(action="ignore"):
        unlisted, is_taken = donate()
    is_listed = platform in donating or platform == "gpu"  # As a client called cuda shows.
    require(is_taken == is_listed, f"whether the array is gone is {is_taken}")
    with mock.patch.object(mlir, "_platforms_with_donation", [*donating, platform]):
        listed, is_taken = donate()
    require(is_taken, "the donated array is still there")
    return unlisted, listed


def donated_twice(devices: Devices) -> Any:
    x = jnp.asarray(floats(1000)) * 2
    donating = [*mlir._platforms_with_donation, devices[0].client.platform]
    with mock.patch.object(mlir, "_platforms_with_donation", donating):
        for donated in ((0,), (1,), (0, 1)):
            try:
                jax.jit(lambda a, b: (a + b, a * b), donate_argnums=donated)(x, x)
            except (RuntimeError, ValueError) as error:
                require("donat" in str(error), f"the refusal is: {error}")
            else:
                require(False, f"f(x, x) ran with {donated} donated")
            require(not x.is_deleted(), "a refused call took the array")
    return x + 1


def aligned(values: Any) -> Any:
    """A copy that a backend may borrow, which takes an aligned address."""
    room = np.empty(values.nbytes + 64, np.uint8)
    start = -room.ctypes.data % 64
    copy = room[start : start + values.nbytes].view(values.dtype)
    copy[:] = values
    return copy


def aliasing(devices: Devices) -> Any:
    """A result keeps its values when the NumPy array that it came from changes."""
    makers: list[Callable[[Any], Any]] = [
        jnp.array,
        jax.jit(lambda x: x),
        jax.jit(lambda x: (x, x)),
        jax.jit(lambda x: x.reshape(4, -1)),
        jax.jit(lambda x: lax.bitcast_convert_type(x, jnp.int32)),
        jax.jit(lambda x: lax.cond(x[0] < 100, lambda: x, lambda: -x)),
        jax.jit(lambda x: lax.while_loop(lambda y: y[0] > 100, jnp.negative, x)),
    ]
    results = []
    for size in (16, 100_000):
        for make in makers:
            source = aligned(floats(size))
            results.append(jax.block_until_ready(make(source)))
            source[:] = 0
    return results


def training(devices: Devices) -> Any:
    inputs = floats(64, 8)
    labels = (inputs[:, 0] * inputs[:, 1] > 0).astype(np.int32)
    layers = [
        (floats(8, 32, seed=1) / 3, np.zeros(32, np.float32)),
        (floats(32, 2, seed=2) / 6, np.zeros(2, np.float32)),
    ]

    def loss(layers: Any) -> Any:
        (w1, b1), (w2, b2) = layers
        logits = jax.nn.log_softmax(jnp.tanh(inputs @ w1 + b1) @ w2 + b2)
        return -jnp.take_along_axis(logits, labels[:, None], axis=1).mean()

    def descend(layers: Any) -> Any:
        value, gradients = jax.value_and_grad(loss)(layers)
        return jax.tree.map(lambda p, g: p - 0.3 * g, layers, gradients), value

    step = jax.jit(descend)
    losses = []
    for _ in range(100):
        layers, value = step(layers)
        losses.append(value)
    require(losses[-1] < losses[0] / 2, f"the loss went from {losses[0]} to {losses[-1]}")
    return layers, losses


def spectra(devices: Devices) -> Any:
    """Only the cpu backend has LAPACK. Vectors are compared by what they rebuild."""
    if devices[0].device_kind != "cpu":
        raise Skipped

    def decompose(a: Any) -> Any:
        square = a[:, :4]
        u, s, vt = jnp.linalg.svd(a, full_matrices=False)
        levels, basis = jnp.linalg.eigh(square + square.mT.conj())
        values, vectors = jnp.linalg.eig(square)
        return [
            s,
            u * s[:, None] @ vt,
            levels,
            basis * levels[:, None] @ basis.mT.conj(),
            jnp.sort(jnp.abs(values)),
            vectors * values[:, None] @ jnp.linalg.inv(vectors),
            jnp.linalg.lstsq(a[0], a[1])[0],
        ]

    a = floats(2, 6, 4)
    return [jax.jit(decompose)(x) for x in (a, a + 1j * floats(2, 6, 4, seed=2))]


def callbacks(devices: Devices) -> Any:
    """JAX has callbacks only on a platform whose name it knows."""
    if devices[0].platform not in ("cpu", "gpu"):
        raise Skipped
    seen: list[Any] = []

    def step(total: Any, x: Any) -> Any:
        jax.debug.callback(lambda value: seen.append(np.asarray(value)), total, ordered=True)
        return total + jax.pure_callback(np.sin, jax.ShapeDtypeStruct((3,), jnp.float32), x), None

    total, _ = jax.jit(lambda xs: lax.scan(step, jnp.zeros(3), xs))(floats(4, 3))
    jax.effects_barrier()
    require(len(seen) == 4, f"the callback ran {len(seen)} times")
    return total, jnp.stack(seen)


CHECKS: dict[str, Callable[[Devices], Any]] = {
    check.__name__: check
    for check in (
        eager,
        jit,
        grad,
        scatter_gradient,
        vmap,
        scan,
        fft,
        top_k,
        random,
        special_functions,
        narrow_types,
        sparse_products,
        linear_algebra,
        donation,
        donated_twice,
        aliasing,
        training,
        spectra,
        callbacks,
        several_devices.pmap,
        several_devices.shardings,
        several_devices.collectives,
        several_devices.data_parallel,
    )
}


def results_on(backend: str, check: Callable[[Devices], Any]) -> list[Any]:
    devices = jax.devices(backend)
    with jax.default_device(devices[0]):
        results: list[Any] = jax.tree.leaves(check(devices))
    for result in results:
        require(result.devices() <= set(devices), f"a result is not on the backend '{backend}'")
    return [np.array(result) for result in results]


def compare(check: Callable[[Devices], Any]) -> None:
    pairs = zip(results_on(PLUGIN, check), results_on("cpu", check), strict=True)
    for index, (actual, expected) in enumerate(pairs):
        where = f"in result {index}"
        if np.issubdtype(expected.dtype, np.inexact):
            bound = TOLERANCE * np.abs(expected[np.isfinite(expected)]).max(initial=0)
            np.testing.assert_allclose(actual, expected, 0, bound, err_msg=where, strict=True)
        else:
            np.testing.assert_array_equal(actual, expected, where, strict=True)


def main(names: list[str]) -> int:
    if unknown := set(names) - set(CHECKS):
        print(f"unknown checks {sorted(unknown)}; there are {list(CHECKS)}")
        return 2
    client = jax.devices(PLUGIN)[0].client
    require(client is not jax.devices("cpu")[0].client, "the plugin is JAX's own backend")
    print(f"JAX {jax.__version__} on {client.platform}: {client.platform_version}")
    failures = 0
    for name in names or CHECKS:
        start = time.monotonic()
        try:
            compare(CHECKS[name])
            print(f"pass {name} ({time.monotonic() - start:.1f} s)", flush=True)
        except Skipped:
            print(f"skip {name}: {CHECKS[name].__doc__}", flush=True)
        except (AssertionError, RuntimeError):
            failures += 1
            print(f"FAIL {name}\n{traceback.format_exc(limit=-1)}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
