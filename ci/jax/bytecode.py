"""Compares Assay's bytecode reader and writer with jaxlib's, on self-checking files.

Usage: bytecode.py BUILD FOLDER [EVERY]    where EVERY takes only each nth file
Each file must give the same result on `cpu` in the bytecode of either as it does as text.
jaxlib must read what Assay writes, at each version, and see what it sees in its own.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from jax.interpreters import mlir
from jaxlib import _jax
from jaxlib.mlir.dialects import stablehlo

VERSION = "1.27.0"  # The one that the plugins announce.
OLDEST = "1.0.0"
BETWEEN = ("1.10.0", "1.13.0", "1.20.0")


def has_chlo(file: Path) -> bool:
    return re.search(r'= "?chlo\.', file.read_text()) is not None


def by_jaxlib(file: Path, version: str) -> bytes:
    """StableHLO's own serializer lacks CHLO. XLA's has it, mostly by expanding it."""
    text = file.read_text()
    code: bytes = (
        _jax.mlir.serialize_portable_artifact(text, version, False)
        if has_chlo(file)
        else stablehlo.serialize_portable_artifact_str(text, version)
    )
    return code


def as_jaxlib_reads(code: bytes) -> str:
    with mlir.make_ir_context() as context:
        module = stablehlo.deserialize_portable_artifact(context, code)
        module.operation.verify()
        # An empty array has no elements, whatever value it is written with.
        return re.sub(r"dense<[^>]*>(?= : tensor<(\d+x)*0x)", "dense<>", str(module))


def results(assay: Path, files: list[Path], program_format: str, out: Path) -> dict[str, str]:
    flags = ["--config", "cpu", "--program-format", program_format, "--out", str(out)]
    run = subprocess.run([assay, "check", *files, *flags], capture_output=True, text=True)
    if run.returncode > 1:
        sys.exit(run.stderr)
    cases = json.loads((out / "report.json").read_text())["configs"][0]["cases"]
    # A message gives the file, and a line if it is text.
    place = re.compile(r"\S*\.mlir(bc)?[:\d]*")
    return {Path(c["id"]).stem: c["status"] + place.sub("", c["message"]) for c in cases}


def main(build: Path, files: list[Path], scratch: Path) -> int:
    complaints = []
    plain = [file for file in files if not has_chlo(file)]
    for version in (OLDEST, *BETWEEN, VERSION):
        written = plain if version == OLDEST else files
        ours = scratch / version
        subprocess.run([build / "tests/convert_programs", version, ours, *written], check=True)
        for file in written:
            seen = as_jaxlib_reads((ours / f"{file.stem}.mlirbc").read_bytes())
            if not has_chlo(file) and seen != as_jaxlib_reads(by_jaxlib(file, version)):
                complaints.append(f"{file}: jaxlib reads another program at {version}")
        print(
            f"At {version}, jaxlib read {len(written)} of ours; compared {len(plain)} with its own."
        )

    for file in files:
        (scratch / f"{file.stem}.mlirbc").write_bytes(by_jaxlib(file, VERSION))
    assay = build / "bin/assay"
    as_text = results(assay, files, "text", scratch / "text")
    for whose, folder in (("jaxlib", scratch), ("Assay", ours)):
        as_bytecode = results(assay, sorted(folder.glob("*.mlirbc")), "bytecode", scratch / whose)
        for name, result in as_bytecode.items():
            if result != as_text[name]:
                complaints.append(f"{name}: {as_text[name]}, but in {whose}'s bytecode {result}")
        print(f"Compared the results of {len(as_bytecode)} files in {whose}'s bytecode with text.")
    print("\n".join(complaints) or "Nothing differs.")
    return 1 if complaints else 0


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    every = int(sys.argv[3]) if len(sys.argv) == 4 else 1
    with tempfile.TemporaryDirectory() as temporary:
        chosen = sorted(Path(sys.argv[2]).glob("*.mlir"))[::every]
        sys.exit(main(Path(sys.argv[1]), chosen, Path(temporary)))
