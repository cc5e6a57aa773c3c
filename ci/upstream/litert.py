"""Runs findings through LiteRT's converter and interpreter, with neither Assay nor its bridge.

Usage: litert.py FOLDER...    each is one of those under a report's upstream/
Each runs with the default delegate, which is XNNPACK, and then with none.
"""

import re
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import numpy.typing as npt

SECONDS_ALLOWED = 60
LONGEST_MESSAGE = 160
LOG_LINE = re.compile(r"I\d{4} |INFO: |WARNING: ")

Array = npt.NDArray[Any]


def load(folder: Path, name: str) -> list[Array]:
    count = len(list(folder.glob(f"{name}_*.npy")))
    arrays = [np.load(folder / f"{name}_{i}.npy") for i in range(count)]
    return [
        array.view(ml_dtypes.bfloat16) if array.dtype.kind == "V" else array for array in arrays
    ]


def say(label: str, text: str) -> None:
    print(f"  {label}: {' '.join(text.split())[:LONGEST_MESSAGE]}", flush=True)


def shown(arrays: list[Array]) -> str:
    return "; ".join(f"{a.dtype}{list(a.shape)} {a.ravel().tolist()}" for a in arrays)


def convert(text: str, inputs: int, outputs: int) -> Any:
    from litert_converter import converter_api_ext as converter
    from litert_converter.mlir import ir, passmanager

    config = converter.ConvertToTFLConfig()
    config.canonicalizing_inf_as_min_max_float = False  # Or infinite constants become finite.
    with ir.Context() as context:
        converter.prepare_mlir_context(context)
        module = ir.Module.parse(text)
        (entry,) = (op for op in module.body.operations if op.sym_name.value == "main")
        names = [f"x{i}" for i in range(inputs)], [f"y{i}" for i in range(outputs)]
        converter.set_signature(entry.operation, "main", *names)
        converter.run_convert_to_tfl_passes(module, passmanager.PassManager(), config)
        return converter.export_flatbuffer_to_bytes(module.operation)


def interpret(model: Any, inputs: list[Array], delegate: bool) -> list[Array]:
    """Goes by position, so it does not share the adapter's use of names and signatures."""
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    kind = OpResolverType.AUTO if delegate else OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = Interpreter(model_content=model, experimental_op_resolver_type=kind)
    interpreter.allocate_tensors()
    for details, array in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(details["index"], array)
    interpreter.invoke()
    return [
        np.asarray(interpreter.get_tensor(d["index"])) for d in interpreter.get_output_details()
    ]


def run_here(folder: Path) -> None:
    inputs, expected = load(folder, "input"), load(folder, "expected")
    say("inputs", shown(inputs) or "none")
    say("expected", shown(expected))
    try:
        model = convert((folder / "program.mlir").read_text(), len(inputs), len(expected))
    except Exception as error:
        say("converter", f"error: {error}")
        return
    say("converter", "done")
    for label, delegate in ("XNNPACK", True), ("no delegate", False):
        try:
            results = shown(interpret(model, inputs, delegate))
        except (RuntimeError, ValueError) as error:
            say(label, f"error: {error}")
        else:
            # As text, NaN equals NaN and 0 differs from -0. The reader judges rounding.
            say(label, "same" if results == shown(expected) else f"differs: {results}")


def run_in_a_process(folder: str) -> None:
    # -I keeps this file's neighbours, which are named after packages, off the path.
    command = [sys.executable, "-I", __file__, "--here", folder]
    try:
        run = subprocess.run(
            command, stderr=subprocess.PIPE, text=True, timeout=SECONDS_ALLOWED, check=False
        )
    except subprocess.TimeoutExpired:
        say("timeout", f"still running after {SECONDS_ALLOWED} s")
        return
    if run.returncode > 0:
        sys.exit(f"cannot run {folder}:\n{run.stderr}")
    if run.returncode < 0:
        lines = [line for line in run.stderr.splitlines() if not LOG_LINE.match(line)]
        say("crash", " ".join([signal.Signals(-run.returncode).name, *lines[-2:]]))


def main(arguments: list[str]) -> None:
    if not arguments:
        sys.exit(__doc__)
    if arguments[0] == "--here":
        run_here(Path(arguments[1]))
        return
    print(f"LiteRT {version('ai-edge-litert')}, converter {version('litert-converter')}")
    for folder in arguments:
        print(Path(folder).name, flush=True)
        run_in_a_process(folder)


if __name__ == "__main__":
    main(sys.argv[1:])
