"""What the processes of one pytest run share, so that pytest-xdist does each piece of work once."""

import fcntl
import hashlib
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from assay._results import Results


class Shared:
    def __init__(self, config: pytest.Config, temporary: pytest.TempPathFactory) -> None:
        self._folder = temporary.getbasetemp() / "assay"
        if worker := getattr(config, "workerinput", None):
            self._folder = temporary.getbasetemp().parent / f"assay-{worker['testrunuid']}"
        self._folder.mkdir(mode=0o700, exist_ok=True)

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        with self._path(name, "lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def claim(self, name: str) -> bool:
        """Returns true the first time, in whichever process that is."""
        try:
            self._path(name, "claim").touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    def load(self, name: str) -> Results | None:
        path = self._path(name, "results")
        return pickle.loads(path.read_bytes()) if path.exists() else None

    def save(self, name: str, results: Results) -> None:
        self._path(name, "results").write_bytes(pickle.dumps(results))

    def _path(self, name: str, kind: str) -> Path:
        return self._folder / f"{hashlib.sha256(name.encode()).hexdigest()}.{kind}"
