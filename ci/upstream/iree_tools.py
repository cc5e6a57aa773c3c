"""Runs findings through iree-compile and iree-run-module, with no Assay, and says what comes back.

Each FOLDER is one of those under a report's upstream/. The two programs are those beside this
Python, or else on the PATH. "differs" is by exact comparison, so it includes a rounding error.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import ml_dtypes
import numpy as np
import numpy.typing as npt

Array = npt.NDArray[np.generic]

SECONDS_ALLOWED = 60
LONGEST_MESSAGE = 200

FLAGS = [
    "--iree-input-type=stablehlo",
    "--iree-input-demote-f64-to-f32=false",
    "--iree-input-demote-i64-to-i32=false",
]
LOCAL = ["--iree-hal-target-device=local", "--iree-hal-local-target-device-backends"]

# Each target's driver and flags.
TARGETS = {
    "llvm-cpu": ("local-task", [*LOCAL, "llvm-cpu", "--iree-llvmcpu-target-cpu=host"]),
    "vmvx": ("local-task", [*LOCAL, "vmvx"]),
    "vulkan": ("vulkan", ["--iree-hal-target-device=vulkan"]),
}


class ToolError(Exception):
    """One of IREE's programs gave an error, was killed, or did not end."""


def call(tool: str, *arguments: str | Path) -> str:
    path = shutil.which(tool, path=os.path.dirname(sys.executable)) or shutil.which(tool)
    if not path:
        sys.exit(f"cannot find {tool}: pip install iree-base-compiler iree-base-runtime")
    try:
        run = subprocess.run(
            [path, *arguments],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=SECONDS_ALLOWED,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise ToolError(f"timeout: {tool}") from None
    if run.returncode == 0:
        return run.stdout
    # The wheels' wrappers exit with the negated number of the signal that killed the program.
    if (number := -run.returncode % 256) in signal.valid_signals():
        raise ToolError(f"crash: {tool}: {signal.Signals(number).name}")
    errors = [line.partition("error: ")[2] for line in run.stderr.splitlines() if "error: " in line]
    message = errors[0] if errors else " ".join(run.stderr.split())
    raise ToolError(f"error: {tool}: {message[:LONGEST_MESSAGE]}")


def files(folder: Path, name: str) -> list[Path]:
    return [folder / f"{name}_{i}.npy" for i in range(len(list(folder.glob(f"{name}_*.npy"))))]


def load(path: Path) -> Array:
    array: Array = np.load(path)
    return array.view(ml_dtypes.bfloat16) if array.dtype.kind == "V" else array


def input_flag(path: Path, scratch: Path) -> str:
    array = load(path)
    if array.dtype == ml_dtypes.bfloat16:  # IREE reads no bf16 from a .npy file.
        raw = scratch / f"{path.stem}.bin"
        raw.write_bytes(array.tobytes())
        return f"--input={''.join(f'{size}x' for size in array.shape)}bf16=@{raw}"
    return f"--input=@{path}"


def shown(array: Array) -> list[str]:
    """Tells the zeros apart but not the NaNs, and shows a boolean that is neither 0 nor 1."""
    return [str(x) for x in (array.view(np.uint8) if array.dtype == bool else array).flat]


def verdict_on(folder: Path, target: str, scratch: Path) -> str:
    driver, target_flags = TARGETS[target]
    module = scratch / "program.vmfb"
    call("iree-compile", folder / "program.mlir", *FLAGS, *target_flags, "-o", module)

    expected = [load(path) for path in files(folder, "expected")]
    outputs = [scratch / f"output_{i}.bin" for i in range(len(expected))]
    call(
        "iree-run-module",
        f"--module={module}",
        f"--device={driver}",
        "--function=main",
        *(input_flag(path, scratch) for path in files(folder, "input")),
        *(f"--output=@{path}" for path in outputs),
    )

    verdict, lines = "right", []
    for i, (path, array) in enumerate(zip(outputs, expected, strict=True)):
        actual, right = shown(np.frombuffer(path.read_bytes(), array.dtype)), shown(array)
        if actual != right:
            verdict = "differs"
        lines.append(f"  result {i}: [{', '.join(actual)[:LONGEST_MESSAGE]}]")
        lines.append(f"  expected: [{', '.join(right)[:LONGEST_MESSAGE]}]")
    return "\n".join([verdict, *lines])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", choices=TARGETS, default="llvm-cpu")
    parser.add_argument("folders", metavar="FOLDER", nargs="+", type=Path)
    arguments = parser.parse_args()
    for folder in arguments.folders:
        if not (folder / "program.mlir").is_file():
            parser.error(f"{folder} has no program.mlir")

    print(*(line.strip() for line in call("iree-compile", "--version").splitlines()[1:2]))
    for folder in arguments.folders:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                verdict = verdict_on(folder, arguments.target, Path(scratch))
            except ToolError as error:
                verdict = str(error)
        print(f"{folder.name}: {verdict}", flush=True)


if __name__ == "__main__":
    main()
