"""A small recurrent classifier, as anyone might write it in JAX. It knows nothing of Assay."""

import jax
import jax.numpy as jnp
import numpy as np

Weights = dict[str, np.ndarray]


def classify(weights: Weights, tokens: jax.Array) -> jax.Array:
    def step(state: jax.Array, word: jax.Array) -> tuple[jax.Array, None]:
        mixed = word @ weights["input"] + state @ weights["recurrent"]
        return jnp.tanh(mixed), None

    words = jnp.asarray(weights["embedding"])[tokens]
    state, _ = jax.lax.scan(step, jnp.zeros((tokens.shape[1], 48)), words)
    hidden = jnp.tanh(state @ weights["hidden"]) * weights["scale"] + weights["bias"]
    return jax.nn.softmax(hidden @ weights["head"])


def main() -> None:
    random = np.random.default_rng(0)
    shapes = {
        "embedding": (500, 32),
        "input": (32, 48),
        "recurrent": (48, 48),
        "hidden": (48, 64),
        "scale": (64,),
        "bias": (64,),
        "head": (64, 10),
    }
    weights = {
        name: random.normal(0, 0.2, shape).astype(np.float32) for name, shape in shapes.items()
    }
    tokens = random.integers(500, size=(12, 8), dtype=np.int32)
    print(np.asarray(jax.jit(classify)(weights, tokens)).argmax(-1))


if __name__ == "__main__":
    main()
