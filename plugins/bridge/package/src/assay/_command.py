"""Runs the native command as a child process."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field

from assay._installed import command_environment, command_path


class CommandError(Exception):
    """What was asked for cannot be run. The message says why."""


@dataclass(frozen=True)
class Ending:
    status: int
    output: str
    errors: str

    def explanation(self) -> str:
        return self.errors.strip() or f"assay ended with status {self.status}"


@dataclass(frozen=True)
class Command:
    # Relative paths keep their meaning, even if a test changes the current folder.
    folder: str = field(default_factory=os.getcwd)

    def run(self, words: Sequence[str], *, show_output: bool = False) -> Ending:
        with subprocess.Popen(
            [command_path(), *words],
            cwd=self.folder,
            env=command_environment(),
            stdin=subprocess.DEVNULL,
            stdout=None if show_output else subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="backslashreplace",
        ) as process:
            try:
                output, errors = process.communicate()
            except BaseException:
                process.terminate()  # It then ends its workers and writes its reports.
                process.communicate()
                raise
        return Ending(process.returncode, output or "", errors)

    def ask(self, words: Sequence[str]) -> str:
        """Returns what a command prints that loads no plugin."""
        ending = self.run(words)
        if ending.status != 0:
            raise CommandError(ending.explanation())
        return ending.output
