"""Assay's cases as pytest tests: one for each case, on each selected config.

    import assay.pytest

    test_suite = assay.pytest.certify(adapters="acme.py", level="quick")
    test_files = assay.pytest.check("my_tests", adapters="acme.py")

This is no pytest plugin, so it has no effect on a run that does not import it.
"""

import os
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

import pytest

from assay._batches import Batches, Case, function_id
from assay._command import Command, CommandError
from assay._plan import Plan
from assay._results import Outcome
from assay._selection import Config, select_by_lists, select_exactly

__all__ = ["AdvisoryWarning", "certify", "check"]

_Word = str | os.PathLike[str]
_Words = _Word | Iterable[_Word]
_Test = Callable[..., None]

# Each would change which cases a batch has, or where its results are, behind the tests' back.
_RESERVED_FLAGS = {
    "--adapter": "give adapters=",
    "--config": "give configs=",
    "--config-file": "give config_file=",
    "--disable-configs": "set ASSAY_DISABLE_CONFIGS",
    "--enable-backends": "set ASSAY_ENABLE_BACKENDS",
    "--enable-configs": "set ASSAY_ENABLE_CONFIGS",
    "--filter": "give filters=",
    "--help": "run 'assay --help'",
    "--list": "run pytest with --collect-only",
    "--out": "give out=",
    "--plugin": "give plugins=",
    "--resume": "run pytest with --last-failed",
    "--shard": "share out the tests with pytest",
}

_BATCHES = pytest.StashKey[dict[str, Batches]]()


class AdvisoryWarning(UserWarning):
    """A case missed a requirement that is a "should"."""


def certify(
    *,
    level: Literal["quick", "standard", "full"] = "standard",
    filters: _Words = (),
    configs: _Words | None = None,
    plugins: _Words | None = None,
    adapters: _Words | None = None,
    config_file: _Word | None = None,
    flags: Iterable[_Word] = (),
    out: _Word = "assay-reports",
) -> _Test:
    """Returns a test function for the cases of `assay certify`. Name it `test_...`.

    Each argument is the command's flag of that name, and those in the plural take one value or
    several. With no configs, plugins or adapters, the environment and the catalogue select.
    `flags` has any other words for the command, such as `["--timeout", "300"]`. The reports go
    into folders under `out`, which is relative to pytest's root folder. Other paths are relative to
    the current folder.
    """
    words = ["certify", "--level", level]
    return _make_test(words, filters, configs, plugins, adapters, config_file, flags, out)


def check(
    paths: _Words,
    *,
    filters: _Words = (),
    configs: _Words | None = None,
    plugins: _Words | None = None,
    adapters: _Words | None = None,
    config_file: _Word | None = None,
    flags: Iterable[_Word] = (),
    out: _Word = "assay-reports",
) -> _Test:
    """Returns a test function for self-checking .mlir files, or folders of them.

    It runs them as `assay check` does. The other arguments are those of `certify`.
    """
    words = ["check", *_as_list(paths)]
    return _make_test(words, filters, configs, plugins, adapters, config_file, flags, out)


def _make_test(
    words: list[str],
    filters: _Words,
    configs: _Words | None,
    plugins: _Words | None,
    adapters: _Words | None,
    config_file: _Word | None,
    flags: Iterable[_Word],
    out: _Word,
) -> _Test:
    command = Command()
    catalogue = [] if config_file is None else ["--config-file", os.fspath(config_file)]
    try:
        plan = Plan(command, [*words, *_allowed(_as_list(flags))], _as_list(filters))
        if configs is None and plugins is None and adapters is None:
            chosen = select_by_lists(command, catalogue)
        else:
            chosen = select_exactly(
                command, catalogue, _as_list(configs), _as_list(plugins), _as_list(adapters)
            )
        if not chosen:
            raise CommandError("the selection is empty, so there is nothing to run")
        cases = [case for config in chosen for case in _cases_on(config, plan)]
    except CommandError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None

    @pytest.mark.parametrize("case", cases, ids=lambda case: _test_id(case, command.folder))
    def test(case: Case, request: pytest.FixtureRequest) -> None:
        known = request.session.stash.setdefault(_BATCHES, {})
        name = function_id(request.node)
        if name not in known:
            known[name] = Batches(plan, Path(out), request)
        # No test stands for such a fault, because -k could then deselect it.
        if fault := known[name].take_fault(case.config):
            request.addfinalizer(lambda: pytest.fail(fault, pytrace=False))
        _conclude(known[name].outcome_of(case), request.node)

    return test


def _as_list(words: _Words | None) -> list[str]:
    if words is None:
        return []
    if isinstance(words, str | os.PathLike):
        return [os.fspath(words)]
    return [os.fspath(word) for word in words]


def _allowed(flags: list[str]) -> list[str]:
    for word in flags:
        flag = word.partition("=")[0]
        if flag in _RESERVED_FLAGS:
            raise CommandError(f"flags= cannot have {flag}; {_RESERVED_FLAGS[flag]}")
    return flags


def _cases_on(config: Config, plan: Plan) -> list[Case]:
    ids = plan.ids(config)
    if not ids:  # pytest would skip a function that has no parameters.
        raise CommandError(f"there is no case to run on {config.name}")
    return [Case(config, each) for each in ids]


def _test_id(case: Case, folder: str) -> str:
    """A file's id leaves out where the project is, so that it is the same on every machine."""
    return f"{case.config.name}-{case.id.removeprefix(folder + os.sep)}"


def _conclude(outcome: Outcome, item: pytest.Item) -> None:
    if outcome.output:
        item.add_report_section("call", "plugin output", outcome.output)
    if outcome.advisory:
        warnings.warn_explicit(outcome.advisory, AdvisoryWarning, item.nodeid, lineno=0)
    match outcome.kind:
        case "fail":
            pytest.fail(outcome.reason, pytrace=False)
        case "skip":
            pytest.skip(outcome.reason)
        case "xfail":
            pytest.xfail(outcome.reason)
