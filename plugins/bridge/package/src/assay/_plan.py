"""The cases that a test function stands for, and the words that run some of them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from assay._command import Command
from assay._selection import Config


@dataclass(frozen=True)
class Plan:
    command: Command
    words: Sequence[str]  # Such as `certify --level quick`, with no selection and no filter.
    filters: Sequence[str]

    def ids(self, config: Config) -> list[str]:
        return self._list(config, self.filters)

    def words_to_run(self, config: Config, ids: Collection[str]) -> list[str]:
        if set(ids) == set(self.ids(config)):
            # With no filter of the user's, such a run can earn a certificate.
            return self._words(config, self.filters)
        return self._words(config, fewest_filters(ids, self._list(config, [])))

    def _list(self, config: Config, filters: Sequence[str]) -> list[str]:
        return self.command.ask([*self._words(config, filters), "--list"]).split("\n")[:-1]

    def _words(self, config: Config, filters: Sequence[str]) -> list[str]:
        # The command would take a shard from Bazel's or Slurm's variables, and drop some tests.
        whole = ["--shard", "0/1"]
        return [*self.words, *config.flags, *whole, *(f"--filter={each}" for each in filters)]


def fewest_filters(wanted: Collection[str], all_ids: Collection[str]) -> list[str]:
    """Names whole folders where it can, as the command tries every filter on every case."""
    mixed = {folder for each in set(all_ids) - set(wanted) for folder in _folders_of(each)}
    filters = set()
    for each in wanted:
        filters.add(next((folder for folder in _folders_of(each) if folder not in mixed), each))
    return sorted(filters)


def _folders_of(case_id: str) -> Iterator[str]:
    """Yields "a/" and "a/b/" for "a/b/c"."""
    return (case_id[: at + 1] for at, letter in enumerate(case_id) if letter == "/")
