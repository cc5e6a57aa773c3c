"""The installed tree that the package holds, and the environment that its command needs."""

import os
import sys
from pathlib import Path

_TREE = Path(__file__).absolute().parent / "_tree"


def command_path() -> Path:
    """Returns the path of the native `assay` program.

    Unlike the console script, it runs adapters in this interpreter only if it is told to, by
    `--python` or `ASSAY_PYTHON`.
    """
    return _TREE / "bin" / "assay"


def plugin_path(backend: str) -> Path:
    """Returns the path of a shipped PJRT plugin, such as "cpu" or "opencl".

    Raises ValueError if the package has no such plugin.
    """
    files = (_TREE / "lib" / "assay").glob("libassay_*.so")
    plugins = {file.stem.removeprefix("libassay_"): file for file in files}
    if backend not in plugins:
        raise ValueError(f"unknown plugin {backend!r}; there are: {', '.join(sorted(plugins))}")
    return plugins[backend]


def command_environment() -> dict[str, str]:
    """Adapters run in this interpreter by default, whether or not its environment is activated."""
    return {**os.environ, "ASSAY_PYTHON": os.environ.get("ASSAY_PYTHON") or sys.executable}
