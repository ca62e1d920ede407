"""A course: the chambers that a course.toml lists, each with its opening time, rules and weight."""

import math
import re
import tomllib
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from bpl_kernel.course.chamber.manifest import MANIFEST, SHIPPED, Chamber, open_chamber, shipped
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.dates import start_from
from bpl_kernel.course.formats.files import check_format, read_text
from bpl_kernel.course.formats.sheets import heading
from bpl_kernel.course.gradebook.rules import Rules, rules_from

COURSE = "course.toml"
FORMAT = 1
MAX_CHAMBERS = 100
_COURSE_KEYS, _CHAMBER_KEYS = ("format", "title", "chambers"), ("path", "opens", "weight")
# The other columns of a course's grades.csv.
_KEPT_NAMES = ("student", "name", "total", "notes", "maxscore")


@dataclass(frozen=True)
class Listing:
    """A chamber's place in a course. One that is served alone has no `rules` here, but in rules.toml."""

    chamber: Chamber
    rules: Rules | None = None
    opens: datetime | None = None
    weight: float = 1

    def is_open(self, now: float) -> bool:
        return self.opens is None or self.opens.timestamp() <= now


@dataclass(frozen=True)
class Course:
    title: str
    listings: tuple[Listing, ...]


def course_file(name: str | Path) -> Path | None:
    """The course.toml that `name` is, or holds."""
    file = Path(name) if Path(name).name == COURSE else Path(name, COURSE)
    return file if file.is_file() else None


def read_course(file: Path, text: str | None = None) -> Course:
    """`text` stands in for what the file now holds."""
    try:
        settings = tomllib.loads(read_text(file) if text is None else text)
    except (ValueError, RecursionError) as error:
        raise CourseError(f'{file}: {error}; write each setting like due = "2027-01-31"') from None
    check_format(settings.get("format"), FORMAT, str(file))
    rules_from(settings, lambda key, problem: CourseError(f"{file}: {key}: {problem}"), _COURSE_KEYS)
    tables = settings.get("chambers")
    if not (isinstance(tables, list) and tables and all(isinstance(table, dict) for table in tables)):
        raise CourseError(f'{file} lists no chambers; add a line [[chambers]], then one like path = "week1"')
    if len(tables) > MAX_CHAMBERS:
        raise CourseError(f"{file} lists {len(tables)} chambers, and the limit is {MAX_CHAMBERS}")
    shared = {key: value for key, value in settings.items() if key not in _COURSE_KEYS}
    listings: dict[str, Listing] = {}
    for number, table in enumerate(tables, start=1):
        where = f"{file}, chamber {number}" + (f" ({table['path']})" if "path" in table else "")
        listing = _listing(file.parent, shared | table, where)
        name = listing.chamber.name
        if (
            name.casefold() in listings
            or heading(name) in _KEPT_NAMES
            or not re.fullmatch(r"\w[^/\\]*", name)
        ):
            why = "is listed above" if name.casefold() in listings else "cannot be a chamber's ID"
            raise CourseError(f'{where}: {name} {why}; give it another, as id = "…" in its {MANIFEST}')
        listings[name.casefold()] = listing
    return Course(str(settings.get("title") or file.resolve().parent.name), tuple(listings.values()))


def _listing(folder: Path, settings: dict[str, Any], where: str) -> Listing:
    def refuse(key: str, problem: object) -> CourseError:
        return CourseError(f"{where}: {key}: {problem}")

    rules = rules_from(settings, refuse, _CHAMBER_KEYS)
    path, weight = settings.get("path"), settings.get("weight", 1)
    if not isinstance(path, str) or not path.strip():
        raise refuse("path", 'name a folder beside this file, or a shipped chamber, like path = "week1"')
    if type(weight) not in (int, float) or not 0 <= weight < math.inf:
        raise refuse("weight", f"{weight!r} should be a number, 0 or more, with no quotation marks")
    try:
        opens = start_from(str(settings["opens"]), rules.zone) if "opens" in settings else None
    except ValueError as error:
        raise refuse("opens", error) from None
    if opens and rules.due and rules.due < opens:
        raise refuse("due", f"{rules.local(rules.due)} is before it opens, on {rules.local(opens)}")
    is_shipped = path in shipped() and not (folder / path / MANIFEST).is_file()
    try:
        chamber = open_chamber((SHIPPED if is_shipped else folder.resolve()) / path)
    except CourseError as error:
        raise refuse("path", error) from None
    return Listing(chamber, rules, opens, weight)


def timetable(course: Course) -> list[str]:
    """How the dates and weights were read."""
    lines, whole = [], sum(listing.weight for listing in course.listings) or 1
    for listing in course.listings:
        rules = listing.rules or Rules()
        opens = f"opens {rules.local(listing.opens)}" if listing.opens else "open from the start"
        due = f"due {rules.local(rules.due)}" if rules.due else "no due date"
        lines.append(
            f"{listing.chamber.name}: {opens}; {due}; {100 * listing.weight / whole:.3g}% of the total"
        )
    return lines
