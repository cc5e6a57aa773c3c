"""Runs the selected tests of one test function, in one batch for each config."""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from assay._command import CommandError
from assay._plan import Plan
from assay._results import Outcome, Results
from assay._selection import Config
from assay._shared import Shared


@dataclass(frozen=True)
class Case:
    """The parameter of one test."""

    config: Config
    id: str


class Batches:
    def __init__(self, plan: Plan, out: Path, request: pytest.FixtureRequest) -> None:
        self._plan = plan
        self._name = function_id(request.node)
        self._out = request.config.rootpath / out / _file_name(self._name)
        self._show_output = request.config.getoption("capture") == "no"
        self._shared = Shared(request.config, request.getfixturevalue("tmp_path_factory"))
        self._results: dict[Config, Results] = {}
        # This is what -k and node ids have left. Each of xdist's workers has all of it.
        self._ids: dict[Config, list[str]] = {}
        for item in request.session.items:
            is_ours = isinstance(item, pytest.Function) and function_id(item) == self._name
            if is_ours and not item.get_closest_marker("skip"):
                case = _case_of(item)
                self._ids.setdefault(case.config, []).append(case.id)

    def outcome_of(self, case: Case) -> Outcome:
        results = self._results_of(case.config)
        if not results.absence:
            return results.outcome_of(case.id)
        if objection := self._objection_to_absence(case.config):
            return Outcome("fail", f"{results.absence}\n  {objection}")
        return Outcome("skip", results.absence)

    def take_fault(self, config: Config) -> str:
        """Returns, once only, what failed on the config outside any case."""
        fault = self._results_of(config).fault
        return fault if fault and self._shared.claim(self._key(config)) else ""

    def _key(self, config: Config) -> str:
        return f"{self._name}[{config.name}]"

    def _results_of(self, config: Config) -> Results:
        if config not in self._results:
            key = self._key(config)
            with self._shared.lock(config.resource):
                results = self._shared.load(key)
                if results is None:
                    # If a time limit ends this test, each later one must not start the batch anew.
                    self._shared.save(key, Results(fault="the run was interrupted"))
                    results = self._run(config)
                    self._shared.save(key, results)
            self._results[config] = results
        return self._results[config]

    def _run(self, config: Config) -> Results:
        folder = self._out / _file_name(config.name)
        try:
            # If the command refuses to run, an earlier run's report must not answer for it.
            (folder / "report.json").unlink(missing_ok=True)
            words = [*self._plan.words_to_run(config, self._ids[config]), "--out", str(folder)]
            ending = self._plan.command.run(words, show_output=self._show_output)
        except (CommandError, OSError) as error:
            return Results(fault=str(error))
        return Results.read(folder, ending)

    def _objection_to_absence(self, config: Config) -> str:
        """The command's rules, which it cannot apply itself when it is given one config."""
        if config.required:
            return "it was asked for by name"
        siblings = [other for other in self._ids if other.backend == config.backend]
        if config.backend_required and self._are_absent(siblings):
            return f"no config of the backend {config.backend} is available"
        if self._are_absent(list(self._ids)):
            return "no selected config is available, so nothing ran"
        return ""

    def _are_absent(self, configs: list[Config]) -> bool:
        return all(self._results_of(config).absence for config in configs)


def function_id(item: pytest.Function) -> str:
    """The node id without the parameters."""
    assert item.parent is not None
    return f"{item.parent.nodeid}::{item.originalname}"


def _case_of(item: pytest.Item) -> Case:
    assert isinstance(item, pytest.Function)
    case = item.callspec.params["case"]
    assert isinstance(case, Case)
    return case


def _file_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name).strip(".-")
