"""The checks of checks.py that need 8 devices."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from checking import Devices, floats, require
from jax import lax
from jax.sharding import Mesh, NamedSharding, PartitionSpec


def eight(devices: Devices) -> Devices:
    require(len(devices) >= 8, f"this needs 8 devices, and the plugin has {len(devices)}")
    return devices[:8]


def pmap(devices: Devices) -> Any:
    def layer(x: Any, weights: Any, key: Any) -> Any:
        noise = jax.random.uniform(key, (3,))
        return jnp.tanh(x @ weights) + noise + lax.axis_index("i"), x.sum(axis=0)

    mapped = jax.pmap(layer, "i", in_axes=(0, None, 0), out_axes=(0, 1), devices=eight(devices))
    y, sums = mapped(floats(8, 4, 5), floats(5, 3), jax.random.split(jax.random.key(1), 8))
    require(len(y.devices()) == 8, f"the result is on {y.devices()}")
    again = jax.pmap(jnp.square, devices=eight(devices))(y)
    return y, sums, again, [shard.data for shard in y.addressable_shards], y[3], y + 1, y.mean()


def shardings(devices: Devices) -> Any:
    mesh = Mesh(np.array(eight(devices))[::-1].reshape(2, 4), ("a", "b"))

    def put(x: Any, *axes: Any) -> Any:
        return jax.device_put(x, NamedSharding(mesh, PartitionSpec(*axes)))

    x, y = put(floats(8, 4), "b", "a"), put(floats(4, 8, seed=1), "a", "b")
    rows = NamedSharding(mesh, PartitionSpec("b"))
    tiles = PartitionSpec("b", "a")
    centred: Callable[[Any], Any] = jax.shard_map(
        lambda tile: tile - tile.mean() + lax.axis_index("a"),
        mesh=mesh,
        in_specs=tiles,
        out_specs=tiles,
    )
    return [
        jax.jit(jnp.matmul, out_shardings=rows)(x, y),
        jax.jit(centred)(x),
        put(floats(16), ("b", "a")) * floats(16, seed=1),
        jax.jit(lambda x, y: centred(x + y.T).T)(x, y),
        jax.device_put(jax.device_put(floats(5), devices[1]), devices[6]) * 2,
    ]


def collectives(devices: Devices) -> Any:
    def exchange(tile: Any) -> Any:
        return [
            lax.psum(tile, "a"),
            lax.pmax(tile, ("a", "b")),
            lax.all_gather(tile, "b", tiled=True),
            lax.psum_scatter(tile, "b", tiled=True),
            lax.all_to_all(tile, "b", 0, 1, tiled=True),
            lax.ppermute(tile, "b", [(0, 2), (2, 1), (1, 3)]),
        ]

    mesh = Mesh(np.array(eight(devices)).reshape(2, 4), ("a", "b"))
    tiles = PartitionSpec(("a", "b"))
    mapped: Callable[[Any], Any] = jax.shard_map(
        exchange, mesh=mesh, in_specs=tiles, out_specs=tiles, check_vma=False
    )
    return jax.jit(mapped)(floats(32, 3))


def data_parallel(devices: Devices) -> Any:
    """Each device has its own rows, and psum makes one gradient of theirs."""

    def loss(weights: Any, x: Any, y: Any) -> Any:
        return jnp.sum((jnp.tanh(x @ weights[0]) @ weights[1] - y) ** 2) / 64

    def step(weights: Any, x: Any, y: Any) -> Any:
        value, gradients = lax.psum(jax.value_and_grad(loss)(weights, x, y), "rows")
        return jax.tree.map(lambda w, g: w - 0.1 * g, weights, gradients), value

    mesh = Mesh(np.array(eight(devices)), ("rows",))
    whole, rows = PartitionSpec(), PartitionSpec("rows")
    mapped: Callable[..., Any] = jax.shard_map(
        step, mesh=mesh, in_specs=(whole, rows, rows), out_specs=whole, check_vma=False
    )
    train = jax.jit(mapped)
    x = floats(64, 10)
    y = np.sin(x[:, :2])
    weights = (floats(10, 16, seed=1) / 4, floats(16, 2, seed=2) / 4)
    losses = []
    for _ in range(30):
        weights, value = train(weights, x, y)
        losses.append(value)
    require(losses[-1] < losses[0] / 2, f"the loss went from {losses[0]} to {losses[-1]}")
    return weights, jnp.stack(losses)
