"""An exercise's rubric: its author's, until a marker uses or edits it. Each version is kept."""

import json
import sqlite3
from collections.abc import Collection, Iterable
from dataclasses import astuple, dataclass, replace

from bpl_kernel.course.formats.checks import Entry
from bpl_kernel.course.gradebook.grades import RubricItem
from bpl_kernel.course.gradebook.store import Store
from bpl_kernel.exercises.kind import short_hash

MAX_ITEMS = 30
MAX_TEXT = 500


@dataclass(frozen=True)
class Rubric:
    """`most` is the exercise's points. There is no `marker` while it is only in the chamber."""

    items: tuple[RubricItem, ...]
    most: float
    marker: str = ""

    @property
    def version(self) -> str:
        return short_hash(self.items, self.most)[:12]

    @property
    def start(self) -> float:
        """Deductions alone are taken from full marks."""
        changes = [item.points for item in self.items if item.points]
        return self.most if changes and max(changes) < 0 else 0

    def score(self, ticks: Iterable[RubricItem]) -> float:
        return round(min(self.most, max(0, self.start + sum(item.points for item in ticks))), 4)

    def ticked(self, ids: Collection[int]) -> tuple[RubricItem, ...]:
        return tuple(item for item in self.items if item.id in ids)

    def worded_for(self, entry: Entry, variant: int | None) -> "Rubric":
        """With that variant's numbers in the lines that are still the author's."""
        pairs = zip(entry.variants[0].rubric, entry.variants[variant or 0].rubric, strict=False)
        texts = {first.text: own.text for first, own in pairs}
        return replace(self, items=tuple(replace(i, text=texts.get(i.text, i.text)) for i in self.items))


def authored(entry: Entry) -> Rubric:
    criteria = enumerate(entry.variants[0].rubric, start=1)
    return Rubric(tuple(RubricItem(n, float(c.points), c.text) for n, c in criteria), entry.points)


def _versions(store: Store, entry: Entry) -> list[tuple[str, str]]:
    query = "SELECT items, marker FROM rubrics WHERE chamber = ? AND exercise = ? ORDER BY id DESC"
    return store.rows(query, entry.id.lower())


def rubric_of(store: Store, entry: Entry) -> Rubric:
    for items, marker in _versions(store, entry):
        return Rubric(tuple(RubricItem(*item) for item in json.loads(items)), entry.points, marker)
    return authored(entry)


def unused_id(store: Store, entry: Entry) -> int:
    """So that a new item never takes over the ticks of one that was removed."""
    used = [item[0] for items, _ in _versions(store, entry) for item in json.loads(items)]
    return max([len(entry.variants[0].rubric), *used]) + 1


def keep_rubric(db: sqlite3.Connection, store: Store, entry: Entry, rubric: Rubric, now: float) -> None:
    row = (store.key, entry.id.lower(), json.dumps(list(map(astuple, rubric.items))), rubric.marker, now)
    db.execute("INSERT INTO rubrics VALUES (NULL, ?, ?, ?, ?, ?)", row)
