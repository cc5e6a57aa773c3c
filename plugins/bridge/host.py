"""The bridge's child process, which loads an adapter and serves the plugin's requests.

The plugin has this file built in, and gives it to the interpreter on stdin. It must run on Python
3.9 with only NumPy and ml_dtypes. A request is the name of a method of Host, and its arguments. A
reply is "ok" or a kind of failure, and a text. child.h has the framing.
"""

from __future__ import annotations

import sys

if "" in sys.path:
    sys.path.remove("")  # The current folder's files must not shadow any module.

import faulthandler
import importlib.machinery
import json
import mmap
import os
import platform
import re
import shlex
import signal
import struct
import traceback
import types
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np

CHANNEL, ARENA, LIFELINE = 3, 4, 5
LONGEST_TEXT = 4000

DTYPES: dict[str, Any] = {
    "bool": np.bool_,
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"c{bits}": f"complex{bits}" for bits in (64, 128)},
    "bf16": ml_dtypes.bfloat16,
}
PLAIN_STABLEHLO = "1.10.0"
OPTION_READERS: dict[bytes, Callable[[bytes], Any]] = {
    b"text": os.fsdecode,
    b"integer": int,
    b"float": float,
    b"bool": json.loads,
    b"list": json.loads,
}


class Failure(Exception):
    """Its arguments are the reply."""


class ArrayType(NamedTuple):
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def __str__(self) -> str:
        return f"{self.dtype}{list(self.shape)}"


def scalar_type_of(name: str) -> Any:
    if name in DTYPES:
        return DTYPES[name]
    # The rest are narrow: i4 is int4 there, and f8e4m3fn is float8_e4m3fn.
    kind = {"i": "int", "u": "uint", "f": "float"}[name[0]]
    theirs = f"{kind}{name[1]}_{name[2:]}".rstrip("_")
    if not hasattr(ml_dtypes, theirs):
        raise NotImplementedError(f"ml_dtypes {ml_dtypes.__version__} has no {theirs}")
    return getattr(ml_dtypes, theirs)


def read_types(field: bytes) -> list[ArrayType]:
    rows = [each.split() for each in field.decode().split(",") if each]
    return [
        ArrayType(tuple(map(int, dims)), np.dtype(scalar_type_of(name))) for name, *dims in rows
    ]


class Program:
    """What an adapter's compile() is given."""

    def __init__(self, options: dict[str, Any], inputs: bytes, outputs: bytes, *forms: bytes):
        self.options = dict(options)
        self.inputs = read_types(inputs)
        self.outputs = read_types(outputs)
        self._forms = {"text": forms[:2], "bytecode": forms[2:]}

    def _form(self, name: str) -> bytes:
        code, obstacle = self._forms[name]
        if obstacle:
            why = obstacle.decode(errors="replace")
            raise NotImplementedError(f"Assay cannot turn this program into {name}: {why}")
        return code

    @property
    def text(self) -> str:
        return self._form("text").decode()

    @property
    def bytecode(self) -> bytes:
        return self._form("bytecode")


def why_too_new(program: Program, known: str) -> str:
    """Its bytecode is of the oldest StableHLO that holds it. Gives "" if that is not too new."""
    found = re.search(rb"StableHLO_v([\d.]+)", program._forms["bytecode"][0][:40])
    needed = found[1].decode() if found else known
    if list(map(int, needed.split("."))) <= list(map(int, known.split("."))):
        return ""
    return f"the program needs StableHLO {needed}, and the adapter's STABLEHLO_VERSION is {known}"


class NeighbourFinder:
    """Finds the modules beside the adapter. It is asked last, so that iree.py can import iree."""

    def __init__(self, adapter: Path):
        self.folder = str(adapter.resolve().parent)
        self.adapter = str(adapter.resolve())

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> importlib.machinery.ModuleSpec | None:
        spec = None if path else importlib.machinery.PathFinder.find_spec(name, [self.folder])
        return None if spec and spec.origin == self.adapter else spec


def checked_results(given: object, wanted: Sequence[ArrayType]) -> list[np.ndarray[Any, Any]]:
    def refuse(what: str) -> Failure:
        return Failure("error", f"the adapter returned {what}")

    if not isinstance(given, (list, tuple)):
        raise refuse(f"a value of type {type(given).__name__}, and not a list of arrays")
    if len(given) != len(wanted):
        raise refuse(f"the wrong number of results: {len(given)}, and not {len(wanted)}")
    results = [np.asarray(each) for each in given]
    for i, result in enumerate(results):
        actual = ArrayType(result.shape, result.dtype)
        if actual != wanted[i]:
            what = "shape" if actual.dtype == wanted[i].dtype else "type"
            raise refuse(f"the wrong {what} for a result: {i} is {actual}, and not {wanted[i]}")
    return results


class Host:
    def __init__(self) -> None:
        self.arena = mmap.mmap(ARENA, 0)
        self.path = Path()
        self.adapter = types.ModuleType("assay_adapter")
        self.options: dict[str, Any] = {}
        self.programs: dict[bytes, tuple[Callable[..., object], list[ArrayType], int]] = {}

    def load(self, path: bytes, *options: bytes) -> str:
        self.path = Path(os.fsdecode(path))
        for i in range(0, len(options), 3):
            name, kind, value = options[i : i + 3]
            self.options[os.fsdecode(name)] = OPTION_READERS[kind](value)
        sys.argv = [str(self.path)]
        sys.meta_path.append(NeighbourFinder(self.path))
        sys.modules[self.adapter.__name__] = self.adapter
        self.adapter.__file__ = str(self.path)
        try:
            code = compile(self.path.read_bytes(), self.path, "exec", dont_inherit=True)
            exec(code, vars(self.adapter))
        except ModuleNotFoundError as error:
            raise Failure("absent", self.advice(error)) from None
        except Exception as error:
            raise Failure("broken", f"{self.path} does not load: {describe(error)}") from None
        if not callable(getattr(self.adapter, "compile", None)):
            raise Failure("broken", f"{self.path} must define a function compile(program)")
        version = getattr(self.adapter, "VERSION", self.path.name)
        return f"{version!s:.200}, Python {platform.python_version()}"

    def compile(self, key: bytes, *fields: bytes) -> str:
        program = Program(self.options, *fields)
        arrays, input_count = program.inputs + program.outputs, len(program.inputs)
        try:
            function = self.adapter.compile(program)
        except Exception as error:
            known = getattr(self.adapter, "STABLEHLO_VERSION", PLAIN_STABLEHLO)
            if why := why_too_new(program, known):
                raise NotImplementedError(f"{why}. The adapter said: {error}") from None
            raise
        if not callable(function):
            kind = type(function).__name__
            raise Failure("error", f"compile() returned a value of type {kind}, and not a function")
        self.programs[key] = function, arrays, input_count
        return ""

    def run(self, key: bytes, offsets: bytes) -> str:
        function, arrays, input_count = self.programs[key]
        views: list[np.ndarray[Any, Any]] = [
            np.ndarray(*arrays[i], buffer=self.arena, offset=int(offset))
            for i, offset in enumerate(offsets.split())
        ]
        results = checked_results(function(*views[:input_count]), arrays[input_count:])
        for i, result in enumerate(results):
            np.copyto(views[input_count + i], result)
        return ""

    def drop(self, *keys: bytes) -> str:
        for key in keys:
            self.programs.pop(key, None)  # It may have been an earlier process's.
        return ""

    def advice(self, error: ModuleNotFoundError) -> str:
        pinned = self.path.with_suffix(".txt")
        words = ["-r", str(pinned)] if pinned.is_file() else [str(error.name).partition(".")[0]]
        command = shlex.join([sys.executable, "-m", "pip", "install", *words])
        return (
            f"{self.path.name} needs a module that {sys.executable} lacks: {error}. Name another "
            f"interpreter with --python, or install its package, as by: {command}"
        )

    def serve(self, method: bytes, *arguments: bytes) -> Sequence[str]:
        try:
            return "ok", getattr(self, method.decode())(*arguments)
        except Failure as failure:
            return failure.args
        except NotImplementedError as error:
            return "unsupported", str(error)[:LONGEST_TEXT] or "the adapter does not support it"
        except ModuleNotFoundError as error:
            return "error", self.advice(error)
        except MemoryError as error:
            return "exhausted", describe(error)
        except SystemExit as error:
            print(describe(error), file=sys.stderr)
            raise
        except BaseException as error:
            return "error", describe(error)


def describe(error: BaseException) -> str:
    """The exception comes before its frames, since reports group failures by their first line."""
    parts = [summary(error)]
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    if cause:
        parts.append(f"It came from: {summary(cause)}")
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename != "<stdin>"]
    if frames:
        stack = "".join(traceback.format_list(frames)).rstrip()[-LONGEST_TEXT:]
        parts += ["Traceback (most recent call last):", stack]
    return "\n".join(parts)


def summary(error: BaseException) -> str:
    text = "".join(traceback.format_exception_only(type(error), error))
    captured = getattr(error, "stderr", None)  # As by subprocess.run.
    if captured:
        text += captured.decode(errors="replace") if isinstance(captured, bytes) else str(captured)
    return text.strip()[:LONGEST_TEXT]


def main() -> None:
    for descriptor in (CHANNEL, ARENA, LIFELINE):
        os.set_inheritable(descriptor, False)
    del globals()["__file__"]  # multiprocessing would try to import it.
    faulthandler.enable(all_threads=False)
    # So that a hang can be asked where it is. Other processes ignore this one, and LLVM leaves it.
    faulthandler.register(signal.SIGURG)
    host = Host()
    with open(CHANNEL, "rb", closefd=False) as requests, open(CHANNEL, "wb") as replies:
        reply: Sequence[str] = ["ready"]
        while True:
            fields = [each.encode(errors="backslashreplace") for each in reply]
            sizes = struct.pack(f"{1 + len(fields)}Q", len(fields), *map(len, fields))
            replies.write(b"".join([sizes, *fields]))
            replies.flush()
            heading = requests.read(8)
            if not heading:
                return
            (count,) = struct.unpack("Q", heading)
            lengths = struct.unpack(f"{count}Q", requests.read(8 * count))
            reply = host.serve(*[requests.read(length) for length in lengths])


if __name__ == "__main__":
    main()
