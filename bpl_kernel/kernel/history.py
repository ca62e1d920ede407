"""The cells that this kernel has run."""

import time
from dataclasses import dataclass, field
from fnmatch import fnmatchcase


@dataclass
class Entry:
    number: int
    source: str
    cell_id: str | None = None
    output: str | None = None
    when: float = field(default_factory=time.time)


class History:
    def __init__(self) -> None:
        self.entries: list[Entry] = []

    def tail(self, count: int | None) -> list[Entry]:
        return _last(self.entries, count)

    def between(self, start: int | None, stop: int | None) -> list[Entry]:
        return [e for e in self.entries if e.number >= (start or 0) and (stop is None or e.number < stop)]

    def search(self, pattern: str, count: int | None, unique: bool) -> list[Entry]:
        found = [entry for entry in self.entries if fnmatchcase(entry.source, pattern)]
        if unique:
            found = sorted({entry.source: entry for entry in found}.values(), key=lambda entry: entry.number)
        return _last(found, count)


def _last(entries: list[Entry], count: int | None) -> list[Entry]:
    return entries if count is None else entries[max(0, len(entries) - count) :]
