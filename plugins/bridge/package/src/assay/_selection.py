"""Turns a selection into its configs, each of which can then be run alone."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from assay._command import Command, CommandError


@dataclass(frozen=True)
class Config:
    name: str
    backend: str
    resource: str  # Configs that share one must not run at the same time.
    flags: tuple[str, ...]  # They select this config and no other.
    required: bool = True  # Whether it is an error for it to be absent.
    backend_required: bool = False  # Whether it is one for every config of its backend to be.


def select_by_lists(command: Command, catalogue: Sequence[str]) -> list[Config]:
    """What the environment and the catalogue select. `catalogue` is the flag that names it."""
    description = _describe(command, catalogue)
    lists = description["selection"]
    named_backends = _list_in("ASSAY_ENABLE_BACKENDS", lists["enable_backends"])
    named = _list_in("ASSAY_ENABLE_CONFIGS", lists["enable_configs"])
    required = _list_in("ASSAY_REQUIRE_CONFIGS", None)
    if unknown := required - {entry["name"] for entry in description["configs"]}:
        raise CommandError(f"ASSAY_REQUIRE_CONFIGS: unknown config '{min(unknown)}'")
    return [
        replace(
            _config_of(entry, (*catalogue, "--config", entry["name"])),
            required=entry["name"] in named | required,
            backend_required=entry["backend"] in named_backends,
        )
        for entry in _selected(description)
    ]


def select_exactly(
    command: Command,
    catalogue: Sequence[str],
    names: Sequence[str],
    plugins: Sequence[str],
    adapters: Sequence[str],
) -> list[Config]:
    configs = []
    if names:
        description = _describe(command, [*catalogue, *(f"--config={name}" for name in names)])
        for entry in _selected(description):
            configs.append(_config_of(entry, (*catalogue, "--config", entry["name"])))
    files = [("--plugin", path) for path in plugins] + [("--adapter", path) for path in adapters]
    for flags in files:
        (entry,) = _selected(_describe(command, flags))
        configs.append(_named_apart(_config_of(entry, flags), configs))
    return configs


def _describe(command: Command, flags: Sequence[str]) -> Any:
    return json.loads(command.ask(["configs", "--json", *flags]))


def _selected(description: Any) -> list[Any]:
    return [entry for entry in description["configs"] if entry["selected"]]


def _config_of(entry: Any, flags: tuple[str, ...]) -> Config:
    return Config(entry["name"], entry["backend"], entry["resource"], flags)


def _list_in(variable: str, otherwise: list[str] | None) -> set[str]:
    if variable not in os.environ:
        return set(otherwise or [])
    return {name.strip() for name in os.environ[variable].split(",")} - {""}


def _named_apart(config: Config, others: list[Config]) -> Config:
    """As the command does, calls a second `acme` `acme_2`."""
    taken = {other.name for other in others}
    name, number = config.name, 1
    while name in taken:
        number += 1
        name = f"{config.name}_{number}"
    return replace(config, name=name)
