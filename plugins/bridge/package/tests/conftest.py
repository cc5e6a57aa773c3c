# mypy: allow-untyped-defs, allow-untyped-calls
import json
import os

import pytest

pytest_plugins = ["pytester"]


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith("ASSAY_"):
            monkeypatch.delenv(name)


@pytest.fixture
def run(pytester):
    """Runs pytest on a file whose one test function is `assay.pytest.CALL`."""

    def run(call, *options):
        pytester.makepyfile(test_it=f"import assay.pytest\ntest_it = assay.pytest.{call}")
        return pytester.runpytest("-ra", *options)

    return run


@pytest.fixture
def ids_run(pytester):
    """The cases of the latest run of the command on a config."""

    def ids_run(config):
        path = pytester.path / "assay-reports" / "test_it.py-test_it" / config / "report.json"
        return [case["id"] for case in json.loads(path.read_text())["configs"][0]["cases"]]

    return ids_run
