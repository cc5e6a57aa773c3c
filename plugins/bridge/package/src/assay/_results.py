"""What one run of the command says about its config and about each case."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from assay._command import Ending

_OUTSIDE_ANY_CASE = ("abi/start", "abi/exit", "abi/health")


@dataclass(frozen=True)
class Outcome:
    kind: Literal["pass", "fail", "skip", "xfail"]
    reason: str = ""
    advisory: str = ""
    output: str = ""  # The plugin's.


@dataclass
class Results:
    cases: dict[str, Outcome] = field(default_factory=dict)
    absence: str = ""  # Why the config is absent, if it is.
    fault: str = ""  # What failed that belongs to no case.

    @staticmethod
    def read(folder: Path, ending: Ending) -> "Results":
        try:
            report = json.loads((folder / "report.json").read_bytes())
        except (OSError, ValueError):
            return Results(fault=ending.explanation())
        (config,) = report["configs"]
        if config.get("state") == "absent":
            return Results(absence=f"{config['name']} is unavailable: {config['message']}")

        cases = {case["id"]: _outcome(case, config, report, folder) for case in config["cases"]}
        failed = [case_id for case_id, outcome in cases.items() if outcome.kind == "fail"]
        faults = [cases[case_id].reason for case_id in failed if case_id in _OUTSIDE_ANY_CASE]
        is_finished = config["verdict"] in ("pass", "fail")
        is_explained = ending.status == 0 or (failed and ending.status == 1)
        if not is_finished or not (is_explained or report.get("has_bad_files")):
            faults.append(ending.explanation())
        if config.get("state") == "crashed":
            cases = {}  # The report calls them skipped, which here would read as harmless.
        return Results(cases, fault="\n".join(faults))

    def outcome_of(self, case_id: str) -> Outcome:
        return self.cases.get(case_id) or Outcome("fail", f"{case_id} did not run: {self.fault}")


def _outcome(case: Any, config: Any, report: Any, folder: Path) -> Outcome:
    status = case["status"]
    place = f"{case['id']} on {config['name']}"
    if config["emulated"]:
        place += " (emulated)"
    if "requirement" in case:
        place += f" ({case['requirement']})"
    advisory = f"{place}: {case['advisory']}" if case.get("advisory") else ""

    if case.get("interrupted"):
        return Outcome("fail", f"{place} was interrupted")
    if status == "pass":
        return Outcome("pass", advisory=advisory)
    if status == "waived":
        return Outcome("xfail", f"waived: {case['waiver']}", advisory)
    if status == "skipped" or (status == "unsupported" and not report["unsupported_fails"]):
        return Outcome("skip", f"{status}: {case['message']}", advisory)
    lines = [f"{status.upper()} {place}", *_details(case, folder)]
    return Outcome("fail", "\n  ".join(lines), output=case.get("output", ""))


def _details(case: Any, folder: Path) -> list[str]:
    lines: list[str] = case["message"].splitlines()
    if "blocked_by" in case:
        lines.append(f"likely cause: {case['blocked_by']}")
    if "repro" in case:
        lines.append(f"shrunk program: {folder / case['repro']}")
    if "repeat" in case:
        lines.append(f"repeat: {case['repeat']}")
    return [*lines, f"report: {folder / 'index.html'}"]
