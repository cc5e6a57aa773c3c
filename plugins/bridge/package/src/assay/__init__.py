"""Assay, a conformance suite for StableHLO compilers and PJRT plugins.

This package holds the `assay` command and its plugins. `assay.pytest` runs its cases as tests.
"""

from assay._installed import command_path, plugin_path

__all__ = ["command_path", "plugin_path"]
