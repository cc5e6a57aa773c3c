"""Compares Assay's bytecode reader and writer with jaxlib's, on self-checking files.

Usage: bytecode.py BUILD FOLDER [EVERY]    where EVERY takes only each nth file
Each file that jaxlib can serialize must give the same result on `cpu` that way as it does as text.
jaxlib must read what Assay writes, at each version, and see what it sees in its own.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from jax.interpreters import mlir
from jaxlib.mlir.dialects import stablehlo

VERSION = "1.10.0"  # The one that the plugins announce.
OLDEST = "1.0.0"


def by_jaxlib(text: str, version: str) -> bytes | None:
    """Nothing if jaxlib cannot, as for a file that has CHLO's ops."""
    try:
        code: bytes = stablehlo.serialize_portable_artifact_str(text, version)
    except ValueError:
        return None
    return code


def as_jaxlib_reads(code: bytes) -> str:
    with mlir.make_ir_context() as context:
        module = stablehlo.deserialize_portable_artifact(context, code)
        module.operation.verify()
        return str(module)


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
    for version in (OLDEST, VERSION):
        theirs = {file: code for file in files if (code := by_jaxlib(file.read_text(), version))}
        written = files if version == VERSION else list(theirs)
        ours = scratch / version
        subprocess.run([build / "tests/convert_programs", version, ours, *written], check=True)
        for file in written:
            seen = as_jaxlib_reads((ours / f"{file.stem}.mlirbc").read_bytes())
            if file in theirs and seen != as_jaxlib_reads(theirs[file]):
                complaints.append(f"{file}: jaxlib reads another program at {version}")
        print(f"At {version}, jaxlib read {len(written)} of ours, and wrote {len(theirs)} itself.")

    for file, code in theirs.items():
        (scratch / f"{file.stem}.mlirbc").write_bytes(code)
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
