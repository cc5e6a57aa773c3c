"""Compares the codec and the oracle with ml_dtypes, on each narrow type.

Usage: formats_vs_ml_dtypes.py BUILD [BITS]    for 2^BITS values of f32; the default is 24
It decodes every value of each type, and converts to each from every f16 and bf16, and from f32.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

WIDE: dict[str, Any] = {
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f32": np.float32,
    "f64": np.float64,
}
INTEGERS: dict[str, Any] = {
    "i2": ml_dtypes.int2,
    "i4": ml_dtypes.int4,
    "u2": ml_dtypes.uint2,
    "u4": ml_dtypes.uint4,
}
# From float8_e4m3fn to f8e4m3fn. A type that ml_dtypes gains is thus compared too.
FLOATS: dict[str, Any] = {
    name.replace("float", "f").replace("_", ""): getattr(ml_dtypes, name)
    for name in dir(ml_dtypes)
    if name.startswith("float")
}
TYPES = WIDE | INTEGERS | FLOATS


def every_value(name: str) -> Any:
    dtype = np.dtype(TYPES[name])
    bits = (ml_dtypes.iinfo if name in INTEGERS else ml_dtypes.finfo)(dtype).bits
    return np.arange(2**bits).astype(f"u{dtype.itemsize}").view(dtype)


def singles(bits: int) -> Any:
    """Each pattern of leading bits, followed by: zeros, the least step, ones, and random bits."""
    spare = 34 - bits
    heads = np.arange(2 ** (bits - 2), dtype=np.uint32) << spare
    random = np.random.default_rng(0).integers(0, 2**spare, heads.size, np.uint32)
    tails: list[Any] = [0, 1, 2**spare - 1, random]
    return np.concatenate([heads | tail for tail in tails]).view(np.float32)


def differences(tool: Path, scratch: Path, source: str, target: str, values: Any) -> list[str]:
    if target in INTEGERS:
        # The specification leaves open what a float gives whose whole part does not fit.
        whole = np.trunc(values.astype(np.float32))
        values = values[np.isin(whole, every_value(target).astype(np.float32))]
    files = [scratch / name for name in ("input", "codec.npy", "oracle.npy")]
    values.tofile(files[0])
    subprocess.run([tool, source, target, *files], check=True)
    expected = values.astype(TYPES[target]).astype(np.float64)
    ours = {
        "codec": np.load(files[1]).view(TYPES[target]).astype(np.float64),
        "oracle": np.load(files[2]),
    }
    complaints = []
    for whose, actual in ours.items():
        same = actual.view(np.uint64) == expected.view(np.uint64)
        wrong = np.flatnonzero(~same & ~(np.isnan(actual) & np.isnan(expected)))
        if wrong.size > 0:
            at = wrong[0]
            complaints.append(
                f"{source} to {target}: the {whose} differs for {wrong.size} values. "
                f"For {float(values[at])!r} it gives {actual[at]}, and ml_dtypes {expected[at]}"
            )
    return complaints


def main(build: Path, bits: int, scratch: Path) -> int:
    tool = build / "tests/convert_numbers"
    sources = {"f16": every_value("f16"), "bf16": every_value("bf16"), "f32": singles(bits)}
    complaints = []
    for name in INTEGERS | FLOATS:
        complaints += differences(tool, scratch, name, "f64", every_value(name))
        for source, values in sources.items():
            complaints += differences(tool, scratch, source, name, values)
    agreed = f"{len(INTEGERS | FLOATS)} types agree with ml_dtypes {ml_dtypes.__version__}"
    print("\n".join(complaints) or f"{agreed}, from every f16 and bf16 and 2^{bits} f32 values.")
    return 1 if complaints else 0


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    f32_bits = int(sys.argv[2]) if len(sys.argv) == 3 else 24
    with tempfile.TemporaryDirectory() as temporary, np.errstate(all="ignore"):
        sys.exit(main(Path(sys.argv[1]), f32_bits, Path(temporary)))
