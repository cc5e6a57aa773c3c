"""What each status of a case becomes in pytest."""

# mypy: allow-untyped-defs, allow-untyped-calls
import shlex
import subprocess
from pathlib import Path

import assay
import pytest

SQUARE = """
func.func @{name}() {{
  %x = stablehlo.constant dense<3> : tensor<i32>
  %y = stablehlo.multiply %x, %x : tensor<i32>
  check.expect_eq_const %y, dense<{expected}> : tensor<i32>
  return
}}
"""


def with_fault(fault, filters, *flags):
    flags = ("--env", f"ASSAY_FAULT={fault}", *flags)
    return f"certify(level='quick', plugins='libassay_faults.so', {filters=}, {flags=})"


def after(label, result):
    return next(line for line in result.outlines if label in line).partition(label)[2]


@pytest.fixture
def files(pytester):
    tests = SQUARE.format(name="right", expected=9) + SQUARE.format(name="wrong", expected=8)
    pytester.makefile(".mlir", **{"my tests/two": tests})


def test_a_failure_gives_a_shrunk_program_and_a_command_that_repeats_it(run):
    result = run(with_fault("tanh_of_50_is_nan", "numerics/tanh/f32"))
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["FAIL numerics/tanh/f32 on assay_faults (NUM-*)"])
    assert "stablehlo.tanh" in Path(after("shrunk program: ", result)).read_text()
    _, *words = shlex.split(after("repeat: ", result))
    assert subprocess.run([assay.command_path(), *words]).returncode == 1


def test_a_crash_costs_one_test(run):
    result = run(with_fault("abort_in_tanh", ["numerics/tanh/f32", "abi/smoke"]))
    result.assert_outcomes(passed=3, failed=1)
    result.stdout.fnmatch_lines(["CRASH numerics/tanh/f32 *"])


def test_a_crash_at_the_start_fails_every_test(run):
    result = run(with_fault("crash_with_no_device", "abi/smoke"))
    result.assert_outcomes(failed=3, errors=1)
    result.stdout.fnmatch_lines(["*CRASH abi/start*"])


@pytest.mark.parametrize("options", [["-k", "smoke"], ["-n", "2"]], ids=["narrowed", "xdist"])
def test_a_crash_at_exit_is_one_error(run, options):
    result = run(with_fault("abort_at_exit", "abi/smoke"), *options)
    result.assert_outcomes(passed=3, errors=1)
    result.stdout.fnmatch_lines(["*abi/exit*"])


def test_an_advisory_is_a_warning(run):
    result = run(with_fault("unknown_option_ignored", "abi/*unknown_option*"))
    assert result.ret == pytest.ExitCode.OK
    result.stdout.fnmatch_lines(["*AdvisoryWarning: *(ABI-18)*"])


def test_each_function_of_a_file_is_a_test_whose_id_has_no_root(run, files, pytester, ids_run):
    call = f"check({str(pytester.path / 'my tests')!r}, configs='cpu')"
    run(call).assert_outcomes(passed=1, failed=1)
    run(call, "test_it.py::test_it[cpu-my tests/two.mlir#right]").assert_outcomes(passed=1)
    assert len(ids_run("cpu")) == 1


def test_an_invalid_file_fails_alone(run, files, pytester):
    pytester.makefile(".mlir", **{"my tests/bad": "func.func"})
    run("check('my tests', configs='cpu')", "-k", "not wrong").assert_outcomes(passed=1, failed=1)


def test_a_waived_failure_is_expected_and_a_waived_pass_fails(run, files, pytester):
    pytester.makefile(".toml", known='[[waivers]]\ncases = ["*.mlir"]\nreason = "Until 2.1"')
    result = run("check('my tests', configs='cpu', flags=['--waivers', 'known.toml'])")
    result.assert_outcomes(xfailed=1, failed=1)
    result.stdout.fnmatch_lines(["UNEXPECTED_PASS *#right*", "XFAIL *#wrong*Until 2.1"])


def test_unsupported_is_a_skip_only_where_the_command_would_pass_it(run, files, pytester):
    pytester.makepyfile(acme="def compile(program): raise NotImplementedError('no multiply')")
    run("check('my tests', adapters='acme.py')").assert_outcomes(failed=2)
    result = run("check('my tests', adapters='acme.py', flags=['--allow-unsupported'])")
    result.assert_outcomes(skipped=2)
    result.stdout.fnmatch_lines(["SKIPPED*unsupported: *no multiply*"])
