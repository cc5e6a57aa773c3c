"""Times whole JAX models, and functions built on scans, on `cpu` and on JAX's own CPU backend.

The backend was not tuned on these models, so they show what to expect of a user's. The two backends
take turns, and each time is the least of its runs. It fails if their answers differ.

Usage: models.py BUILD
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

RUNS = 12
RANDOM = np.random.default_rng(0)
Weights = dict[str, Any]
Workload = tuple[Callable[..., Any], tuple[Any, ...]]


def normal(*shape: int) -> Any:
    return RANDOM.standard_normal(shape, np.float32)


def weight(*shape: int) -> Any:
    return normal(*shape) * np.float32(shape[-2] ** -0.5)


def below(limit: int, *shape: int) -> Any:
    return RANDOM.integers(limit, size=shape, dtype=np.int32)


def rms_norm(x: jax.Array) -> jax.Array:
    return x * lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-6)


def graph_attention() -> Workload:
    """The gradients of a graph attention network, on 20,000 nodes and 200,000 edges."""
    nodes, edges, width, heads, classes = 20_000, 200_000, 64, 4, 16

    def loss(layers: list[Weights], x: Any, source: Any, target: Any, labels: Any) -> jax.Array:
        for layer in layers:
            h = (x @ layer["project"]).reshape(nodes, heads, -1)
            scores = (h * layer["from"]).sum(-1)[source] + (h * layer["to"]).sum(-1)[target]
            scores = jax.nn.leaky_relu(scores, 0.2)
            largest = lax.stop_gradient(jax.ops.segment_max(scores, target, nodes))
            powers = jnp.exp(scores - largest[target])
            shares = powers / jax.ops.segment_sum(powers, target, nodes)[target]
            mixed = jax.ops.segment_sum(shares[..., None] * h[source], target, nodes)
            x = x + jax.nn.elu(mixed.reshape(nodes, width))
        return -(jax.nn.log_softmax(x[:, :classes]) * jax.nn.one_hot(labels, classes)).mean()

    each = (heads, width // heads)
    layers = [
        {"project": weight(width, width), "from": weight(*each), "to": weight(*each)}
        for _ in range(2)
    ]
    graph = (normal(nodes, width), below(nodes, edges), below(nodes, edges), below(classes, nodes))
    return jax.grad(loss), (layers, *graph)


def state_space() -> Workload:
    """Four selective state-space layers, as in Mamba, over 1,024 tokens."""
    width, inner, states, rank = 256, 512, 16, 16

    def combine(first: Any, second: Any) -> Any:
        return first[0] * second[0], first[1] * second[0] + second[1]

    def forward(layers: list[Weights], x: Any) -> Any:
        for layer in layers:
            u, gate = jnp.split(rms_norm(x) @ layer["in"], 2, -1)
            layout = ("NWC", "WIO", "NWC")
            u = lax.conv_general_dilated(
                u[None], layer["taps"], (1,), [(3, 0)], None, None, layout, inner
            )[0]
            u = jax.nn.silu(u)
            low, b, c = jnp.split(u @ layer["select"], [rank, rank + states], -1)
            step = jax.nn.softplus(low @ layer["step"] - 2)[..., None]
            decay = jnp.exp(-step * jnp.exp(layer["rates"]))
            _, h = lax.associative_scan(combine, (decay, step * u[..., None] * b[:, None]))
            y = jnp.einsum("tdn,tn->td", h, c) + u
            x = x + (y * jax.nn.silu(gate)) @ layer["out"]
        return x

    layers = [
        {
            "in": weight(width, 2 * inner),
            "taps": normal(4, 1, inner) / 2,
            "select": weight(inner, rank + 2 * states),
            "step": weight(rank, inner),
            "rates": normal(inner, states),
            "out": weight(inner, width),
        }
        for _ in range(4)
    ]
    return forward, (layers, normal(1024, width))


def mixture_of_experts() -> Workload:
    """Each of 2,048 tokens goes to 2 of 16 experts, which have room for only so many."""
    tokens, width, hidden, experts, chosen = 2048, 256, 512, 16, 2
    room = 5 * tokens * chosen // experts // 4

    def forward(layer: Weights, x: Any) -> Any:
        scores, expert = lax.top_k(x @ layer["router"], chosen)
        expert = expert.reshape(-1)
        queued = jnp.cumsum(jax.nn.one_hot(expert, experts, dtype=jnp.int32), 0)
        place = jnp.take_along_axis(queued, expert[:, None], 1)[:, 0] - 1
        copies = jnp.repeat(rms_norm(x), chosen, 0)
        batches = jnp.zeros((experts, room, width)).at[expert, place].set(copies, mode="drop")
        h = jax.nn.silu(batches @ layer["gate"]) * (batches @ layer["up"])
        answers = (h @ layer["down"]).at[expert, place].get(mode="fill", fill_value=0)
        shares = jax.nn.softmax(scores)[..., None]
        return x + (answers.reshape(tokens, chosen, width) * shares).sum(1)

    # Routing is exact in whole numbers, so both backends choose the same experts.
    layer = {
        "router": np.round(normal(width, experts)) / 64,
        "gate": weight(experts, width, hidden),
        "up": weight(experts, width, hidden),
        "down": weight(experts, hidden, width),
    }
    return forward, (layer, np.round(normal(tokens, width) * 4))


def workloads() -> dict[str, Workload]:
    size = 1_000_000
    return {
        "graph attention": graph_attention(),
        "state space": state_space(),
        "mixture of experts": mixture_of_experts(),
        "cumsum": (jnp.cumsum, (normal(size),)),
        "cummax": (lax.cummax, (normal(size),)),
        "unique": (lambda x: jnp.unique(x, size=size), (below(size, size),)),
        "nonzero": (lambda x: jnp.nonzero(x, size=size), (below(2, size),)),
    }


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    result = jax.block_until_ready(function(*arguments))
    return result, time.perf_counter() - start


def compare(name: str, workload: Workload) -> None:
    function, on_host = workload
    inputs = [jax.device_put(on_host, jax.devices(each)[0]) for each in ("assay", "cpu")]
    compiled = [timed(jax.jit(function).lower(*each).compile) for each in inputs]
    programs, compiles = zip(*compiled, strict=True)
    turns = list(zip(programs, inputs, strict=True))
    ours, theirs = (jax.tree.leaves(program(*arguments)) for program, arguments in turns)
    for actual, expected in zip(ours, theirs, strict=True):
        largest = float(np.abs(np.asarray(expected)).max())
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-4 * largest, err_msg=name)
    runs = np.min([[timed(p, *arguments)[1] for p, arguments in turns] for _ in range(RUNS)], 0)
    print(
        f"{name:20} {runs[0] * 1e3:8.1f} {runs[1] * 1e3:8.1f}"
        f" {runs[0] / runs[1]:6.2f} {compiles[0] / compiles[1]:8.2f}"
    )


def main() -> None:
    plugin = Path(sys.argv[1]).resolve() / "lib/assay/libassay_cpu.so"
    os.environ.update(PJRT_NAMES_AND_LIBRARY_PATHS=f"assay:{plugin}", ASSAY_CACHE_DIR="")
    jax.config.update("jax_platforms", "assay,cpu")
    print(f"{'':20} {'ours, ms':>8} {'XLA, ms':>8} {'run':>6} {'compile':>8}")
    for name, workload in workloads().items():
        compare(name, workload)


if __name__ == "__main__":
    main()
