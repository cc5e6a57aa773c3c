"""Compares the failures in some reports with a list of those that are known to be real.

Usage: compare.py LIST REPORT...    a report's folder is named after its plugin in the list
"""

import json
import sys
import tomllib
from pathlib import Path

FAILING = ("fail", "crash", "timeout", "flaky")


def failures_in(report: Path) -> dict[str, str]:
    """By case, or by signature for generated programs, but for those that a smoke case explains."""
    found = {}
    for case in json.loads((report / "report.json").read_text())["configs"][0]["cases"]:
        if case["status"] in FAILING and "blocked_by" not in case:
            for name in case.get("signatures", [""]):
                found[name or case["id"]] = f"{case['id']}: {case['message'].splitlines()[0]}"
    return found


def main(known: Path, reports: list[Path]) -> int:
    entries = tomllib.loads(known.read_text())["failures"]
    complaints = [f"{entry['names']} has no evidence" for entry in entries if not entry["evidence"]]
    for report in reports:
        plugin = report.name
        own = [entry for entry in entries if plugin in entry["plugins"]]
        listed = {name for entry in own for name in entry["names"]}
        flaky = {name for entry in own if entry.get("flaky") for name in entry["names"]}
        found = failures_in(report)
        for name in sorted(found.keys() - listed):
            complaints.append(f"{plugin}: {name} is not listed; {found[name]}")
        for name in sorted(listed - flaky - found.keys()):
            complaints.append(f"{plugin}: {name} is listed, and was not found")
        print(f"{plugin}: {len(found.keys() & listed)} of {len(listed)} known failures were found")
    print(*complaints, sep="\n", file=sys.stderr)
    return 1 if complaints else 0


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]), [Path(report) for report in sys.argv[2:]]))
