"""The three files that an instructor edits: rules.toml, dates.csv and manual.csv."""

import math
import tomllib
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, tzinfo
from difflib import get_close_matches
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import Assignment
from bpl_kernel.course.formats.dates import moment
from bpl_kernel.course.formats.files import read_text, write
from bpl_kernel.course.formats.sheets import Row, read_sheet
from bpl_kernel.course.roster import Person, Roster, plain

RULES, DATES, MANUAL = "rules.toml", "dates.csv", "manual.csv"
_STUDENT = ("student", "student id", "id")
_TEMPLATES = {
    RULES: """# Remove a # to use a rule. Chambers never changes this file.
# due = "2027-01-31 23:59"
# timezone = "Europe/London"     # for dates with no offset; this machine's by default
# grace_minutes = 0
# late_percent_per_day = 10      # of the score, for each day or part of one
# late_percent_limit = 100
# personal = true                # everyone had their own copy, so mark each on their own variants

# For the hand-in service:
# attempts = 5                   # no cap by default
# counts = "last"                # or "best"
# hidden_results = "after_due"   # or "always", or "never"
""",
    DATES: "student,submitted,extension\n",
    MANUAL: "student,exercise,score,comment\n",
}


class Rules(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    due: datetime | None = None
    timezone: str = ""
    grace_minutes: float = Field(0, ge=0, le=1e6)
    late_percent_per_day: float = Field(0, ge=0, le=100)
    late_percent_limit: float = Field(100, ge=0, le=100)
    personal: bool = False
    attempts: int = Field(0, ge=0)
    counts: Literal["last", "best"] = "last"
    hidden_results: Literal["after_due", "always", "never"] = "after_due"

    @property
    def zone(self) -> tzinfo | None:
        return ZoneInfo(self.timezone) if self.timezone else None


@dataclass(frozen=True)
class Manual:
    score: float | None = None
    comment: str = ""


@dataclass(frozen=True)
class Terms:
    """What applies to one student. In `manual`, the key "" holds a comment on the whole work."""

    rules: Rules
    submitted: datetime | None = None
    extension: datetime | None = None
    manual: dict[str, Manual] = field(default_factory=dict)

    @property
    def deadline(self) -> datetime | None:
        due = self.extension or self.rules.due
        return due and due + timedelta(minutes=self.rules.grace_minutes)

    def days_late(self) -> int:
        if self.submitted is None or self.deadline is None:
            return 0
        return max(0, math.ceil((self.submitted - self.deadline) / timedelta(days=1)))


@dataclass(frozen=True)
class Policy:
    rules: Rules
    students: dict[str, Terms]
    warnings: list[str]

    def terms(self, student: str) -> Terms:
        return self.students.get(student) or Terms(self.rules)


def leave_templates(folder: Path, names: tuple[str, ...] = (RULES, DATES, MANUAL)) -> None:
    for name in names:
        if not (folder / name).exists():
            write(folder / name, _TEMPLATES[name])


def read_rules(file: Path) -> Rules:
    try:
        settings = tomllib.loads(read_text(file)) if file.exists() else {}
        due = settings.pop("due", None)
        rules = Rules.model_validate(settings)
        zone = rules.zone
        return rules.model_copy(update={"due": due and moment(str(due), zone)})
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        near = get_close_matches(name, Rules.model_fields, 1)
        unknown = "there is no such rule." + "".join(f" Did you mean {other}?" for other in near)
        raise CourseError(
            f"{file}: {name}: {first['msg'] if name in Rules.model_fields else unknown}"
        ) from None
    except (ValueError, KeyError) as error:
        raise CourseError(f"{file}: {error}") from None


def read_policy(folder: Path, checks: Assignment, students: Roster | None) -> Policy:
    """The files in `folder`. With no `students` to match, an ID is taken as it is written."""
    policy = Policy(read_rules(folder / RULES), {}, [])
    for name, apply in ((DATES, _with_dates), (MANUAL, _with_manual)):
        if not (folder / name).exists() or not read_text(folder / name).strip():
            continue
        for row in read_sheet(folder / name, (*_STUDENT, "exercise", "score", "submitted", "extension")).rows:
            written = row.get(*_STUDENT)
            if not written:
                raise CourseError(f"{row.where}: name the student, in a column called student")
            person = students.find(written, name=written) if students else Person(plain(written))
            if person is None:
                policy.warnings.append(
                    f"{row.where}: no student is called {written}, so this row was not used"
                )
            else:
                policy.students[person.id] = apply(policy.terms(person.id), row, checks)
    return policy


def _with_dates(terms: Terms, row: Row, checks: Assignment) -> Terms:
    if row.sheet.column("submitted", "extension") is None:
        raise CourseError(f"{row.sheet.file} needs a column called submitted or extension")
    dates = {}
    for column in ("submitted", "extension"):
        if (text := row.get(column)) not in ("", "-"):
            try:
                dates[column] = moment(text, terms.rules.zone)
            except ValueError as error:
                raise CourseError(f"{row.where}: {error}") from None
            if column == "extension" and terms.rules.due and dates[column] < terms.rules.due:
                raise CourseError(f"{row.where}: the extension, {text}, is before the due date")
            if getattr(terms, column) not in (None, dates[column]):
                raise CourseError(f"{row.where}: this student has another {column} date above; keep one")
    return replace(
        terms,
        submitted=dates.get("submitted", terms.submitted),
        extension=dates.get("extension", terms.extension),
    )


def _with_manual(terms: Terms, row: Row, checks: Assignment) -> Terms:
    if row.sheet.column("score", "mark", "points", "comment", "comments") is None:
        raise CourseError(f"{row.sheet.file} needs a column called score or comment")
    manual = Manual(row.number("score", "mark", "points"), row.get("comment", "comments"))
    try:
        exercise = check_manual(checks, row.get("exercise", "exercise id"), manual)
    except ValueError as error:
        raise CourseError(f"{row.where}: {error}") from None
    if terms.manual.get(exercise, manual) != manual:
        raise CourseError(
            f"{row.where}: this student has another row for {exercise or 'a comment'}; keep one"
        )
    return replace(terms, manual=terms.manual | {exercise: manual})


def check_manual(checks: Assignment, exercise: str, manual: Manual) -> str:
    """The ID of the exercise that a manual mark is for, if the mark makes sense."""
    if not exercise:
        if manual.score is not None:
            raise ValueError("name the exercise that this score is for")
        return ""
    entries = {entry.id.lower(): entry for entry in checks.entries}
    if (entry := entries.get(plain(exercise))) is None:
        near = "".join(f"; did you mean {name}?" for name in get_close_matches(exercise.lower(), entries, 1))
        raise ValueError(f"there is no exercise {exercise}{near}")
    if manual.score is not None and not 0 <= manual.score <= entry.points:
        raise ValueError(
            f"the score for {entry.id} should be from 0 to {entry.points:g}, not {manual.score:g}"
        )
    return entry.id
