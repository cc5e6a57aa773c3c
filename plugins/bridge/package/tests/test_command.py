"""The console script, and the paths that the package gives."""

# mypy: allow-untyped-defs, allow-untyped-calls
import os
import signal
import subprocess
import sys

import assay
import pytest

ASSAY = [sys.executable, "-m", "assay"]


def test_the_status_and_the_errors_are_the_commands():
    result = subprocess.run([*ASSAY, "configs", "--config", "cpuu"], capture_output=True, text=True)
    assert result.returncode == 2
    assert "unknown config 'cpuu'" in result.stderr


def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*ASSAY, "certify", "--list"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (-signal.SIGPIPE, b"")


def test_adapters_run_in_this_interpreter_unless_another_is_named(tmp_path, monkeypatch):
    adapter = tmp_path / "acme.py"
    adapter.write_text(f"import sys\nassert sys.prefix == {sys.prefix!r}\ncompile = print")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert subprocess.run([*ASSAY, "devices", "--adapter", adapter]).returncode == 0

    monkeypatch.setenv("ASSAY_PYTHON", str(tmp_path / "no_python"))
    assert subprocess.run([*ASSAY, "devices", "--adapter", adapter]).returncode == 2


def test_the_paths_are_of_a_command_and_a_plugin_that_work():
    plugin = assay.plugin_path("cpu")
    subprocess.run([assay.command_path(), "devices", "--plugin", plugin], check=True)


def test_an_unknown_plugin_is_an_error_that_lists_the_others():
    with pytest.raises(ValueError, match=r"unknown plugin 'gpu'.*cpu"):
        assay.plugin_path("gpu")


def test_importing_the_package_needs_no_pytest():
    code = "import sys, assay.__main__; assert 'pytest' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
