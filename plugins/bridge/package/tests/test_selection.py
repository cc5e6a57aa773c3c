"""Which tests there are, and what becomes of those whose config does not start."""

# mypy: allow-untyped-defs, allow-untyped-calls
import pytest

ONE = "filters='abi/smoke/1_transfer'"


@pytest.fixture(autouse=True)
def catalogue(pytester, monkeypatch, plain_environment):
    path = pytester.makefile(
        ".toml",
        """
        backends.cpu.plugin = "libassay_cpu.so"
        backends.acme.plugin = "./libacme.so"
        configs.cpu.backend = "cpu"
        configs.acme.backend = "acme"
        configs.huge = { backend = "cpu", requires = { device_count = 99 } }
        """,
    )
    monkeypatch.setenv("ASSAY_CONFIG_FILE", str(path))


def test_each_case_is_a_test_on_each_config(run):
    plugins = "plugins=['libassay_cpu.so', 'libassay_cpu.so']"
    result = run(f"certify({ONE}, configs='cpu', {plugins})", "--collect-only", "-q")
    names = ["cpu", "assay_cpu", "assay_cpu_2"]
    assert result.outlines[:3] == [f"test_it.py::test_it[{n}-abi/smoke/1_transfer]" for n in names]


def test_an_absent_config_is_skipped_with_its_cause(run):
    result = run(f"certify({ONE})")
    result.assert_outcomes(passed=1, skipped=2)
    result.stdout.fnmatch_lines(["SKIPPED*acme is unavailable*libacme.so*"])


@pytest.mark.parametrize(
    ("variable", "value", "outcomes"),
    [
        ("ASSAY_ENABLE_BACKENDS", "cpu", {"passed": 1, "skipped": 1}),
        ("ASSAY_ENABLE_BACKENDS", "cpu,acme", {"passed": 1, "skipped": 1, "failed": 1}),
        ("ASSAY_ENABLE_BACKENDS", "", {"errors": 1}),
        ("ASSAY_ENABLE_CONFIGS", "huge", {"passed": 1, "skipped": 1, "failed": 1}),
        ("ASSAY_DISABLE_CONFIGS", "cpu", {"failed": 2}),
        ("ASSAY_REQUIRE_CONFIGS", "acme", {"passed": 1, "skipped": 1, "failed": 1}),
        ("ASSAY_REQUIRE_CONFIGS", "acne", {"errors": 1}),
    ],
)
def test_the_environment_selects_as_for_the_command(run, monkeypatch, variable, value, outcomes):
    monkeypatch.setenv(variable, value)
    run(f"certify({ONE})").assert_outcomes(**outcomes)


def test_a_named_config_that_is_absent_fails(run):
    run(f"certify({ONE}, configs=['cpu', 'acme'])").assert_outcomes(passed=1, failed=1)


def test_selecting_only_tests_that_cannot_run_fails(run):
    result = run(f"certify({ONE})", "-k", "acme")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*nothing ran"])


def test_a_broken_config_fails_although_it_was_not_named(run, pytester):
    pytester.makefile(".so", libacme="no library")
    result = run(f"certify({ONE})")
    result.assert_outcomes(passed=1, skipped=1, failed=1, errors=1)
    result.stdout.fnmatch_lines(["*config acme is broken*"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("certify(adapters=[])", "the selection is empty"),
        ("certify(configs='cpuu')", "unknown config 'cpuu'"),
        ("certify(config_file='none.toml')", "none.toml"),
        ("certify(filters='abi/smok')", "matches none"),
        ("certify(level='fast')", "unknown level"),
        ("certify(flags=['--timeot', '3'])", "unknown flag"),
        ("certify(flags=['--config=cpu'])", "give configs="),
        ("check([])", "required"),
        ("check('.')", "has no .mlir file"),
    ],
)
def test_a_mistake_is_an_error_in_collection(run, call, message):
    result = run(call)
    assert result.ret == pytest.ExitCode.INTERRUPTED
    result.stdout.fnmatch_lines([f"*{message}*"])
