"""The selected tests of a config, and no others, run in one batch."""

# mypy: allow-untyped-defs, allow-untyped-calls
import subprocess

import pytest
from assay._plan import fewest_filters

SMOKE = "certify(configs='cpu', filters='abi/smoke')"


def test_keywords_narrow_the_batch(run, ids_run):
    run(SMOKE, "-k", "not 1_transfer").assert_outcomes(passed=2, deselected=1)
    assert len(ids_run("cpu")) == 2


def test_node_ids_narrow_the_batch(run, ids_run):
    run(SMOKE, "test_it.py::test_it[cpu-abi/smoke/1_transfer]").assert_outcomes(passed=1)
    assert ids_run("cpu") == ["abi/smoke/1_transfer"]


def test_a_test_that_is_marked_to_skip_stays_out(run, ids_run, pytester):
    pytester.makeconftest("def pytest_collection_modifyitems(items): items[0].add_marker('skip')")
    run(SMOKE).assert_outcomes(passed=2, skipped=1)
    assert "abi/smoke/1_transfer" not in ids_run("cpu")


def test_a_shard_in_the_environment_drops_nothing(run, monkeypatch):
    monkeypatch.setenv("TEST_TOTAL_SHARDS", "2")
    monkeypatch.setenv("TEST_SHARD_INDEX", "1")
    run(SMOKE).assert_outcomes(passed=3)


@pytest.mark.parametrize("options", [[], ["-n", "2"]], ids=["alone", "xdist"])
def test_the_command_runs_once_for_each_config(run, pytester, options):
    pytester.makeconftest(
        """
        import subprocess

        class Popen(subprocess.Popen):
            def __init__(self, words, **rest):
                if "--out" in words:
                    with open("runs", "a") as file:
                        print(words[-1], file=file)
                super().__init__(words, **rest)

        subprocess.Popen = Popen
        """
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess, "Popen", subprocess.Popen)  # To undo the above.
        result = run("certify(configs=['cpu', 'cpu_x8'], filters='abi/smoke')", *options)
    result.assert_outcomes(passed=6)
    assert len((pytester.path / "runs").read_text().splitlines()) == 2


def test_an_earlier_report_does_not_answer_for_a_run_that_is_refused(run):
    run(SMOKE).assert_outcomes(passed=3)
    result = run("certify(configs='cpu', filters='abi/smoke', flags=['--waivers', 'none.toml'])")
    result.assert_outcomes(failed=3, errors=1)
    result.stdout.fnmatch_lines(["*did not run*none.toml*"])


def test_filters_name_the_largest_folders_that_are_wanted_whole():
    all_ids = ["a/b/1", "a/b/2", "a/c/1", "a/c/2", "d/e/1", "f.mlir"]
    wanted = ["a/b/1", "a/b/2", "a/c/2", "d/e/1", "f.mlir"]
    assert fewest_filters(wanted, all_ids) == ["a/b/", "a/c/2", "d/", "f.mlir"]
