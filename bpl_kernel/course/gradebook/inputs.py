"""The three files that an instructor edits: rules.toml, dates.csv and manual.csv."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import Assignment, Entry
from bpl_kernel.course.formats.dates import deadline_from, moment
from bpl_kernel.course.formats.files import write
from bpl_kernel.course.formats.sheets import Row, heading, parse_sheet
from bpl_kernel.course.gradebook.grades import Manual
from bpl_kernel.course.gradebook.people import Match, Person, plain
from bpl_kernel.course.gradebook.rules import Rules, Terms, read_rules

RULES, DATES, MANUAL = "rules.toml", "dates.csv", "manual.csv"
_STUDENT, _EXERCISE = ("student", "student id", "id"), ("exercise", "exercise id")
_SCORE, _COMMENT = ("score", "mark", "points"), ("comment", "comments")
_YES, _NO = ("yes", "y", "true", "x", "1"), ("", "no", "n", "false", "-", "0")
_COLUMNS = {
    DATES: (_STUDENT, ("submitted",), ("extension",)),
    MANUAL: (_STUDENT, _EXERCISE, _SCORE, _COMMENT, ("answer",), ("on_paper",)),
}
# Columns that an instructor keeps for their own use.
_ASIDES = ("name", "fullname", "studentname", "email", "note", "notes", "reason")
_TEMPLATES = {
    RULES: """# Remove a # to use a rule. Chambers never changes this file.
# due = "2027-01-31 23:59"
# timezone = "Europe/London"     # for dates with no offset; this machine's by default
# grace_minutes = 0
# late_percent_per_day = 10      # of the score, for each day or part of one
# late_percent_limit = 100
# personal = true                # everyone had their own copy, so mark each on their own variants
# group_work = false             # the roster's group column does not mean shared work

# For the hand-in service:
# attempts = 5                   # no cap by default
# counts = "last"                # or "best"
# hidden_results = "after_due"   # or "always", or "never"
""",
    DATES: "student,submitted,extension\n",
    MANUAL: "student,exercise,score,comment\n",
}


def leave_templates(folder: Path, names: tuple[str, ...] = (RULES, DATES, MANUAL)) -> None:
    for name in names:
        if not (folder / name).exists():
            write(folder / name, _TEMPLATES[name])


@dataclass(frozen=True)
class Policy:
    """What the files say, by each student's `plain` ID. `problems` are files that could not be used.

    `granted` are the extensions given on a page, which a row of dates.csv overrides.
    """

    rules: Rules = field(default_factory=Rules)
    dates: dict[str, dict[str, datetime]] = field(default_factory=dict)
    manual: dict[str, list[Manual]] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    granted: dict[str, datetime] = field(default_factory=dict)

    def terms(self, person: Person) -> Terms:
        student = plain(person.id)
        dates = self.dates.get(student, {})
        return Terms(self.rules, dates.get("extension", self.granted.get(student)), dates.get("submitted"))


@dataclass(frozen=True)
class Reader:
    """`whom` finds a row's student. `stood` says if a manual mark was accepted before the chamber changed.

    Where work is `timed` as it arrives, dates.csv cannot say when it was submitted.
    """

    folder: Path
    assignment: Assignment
    whom: Callable[[str], Match]
    stood: Callable[[Person, Manual], bool]
    timed: bool

    def read(self, policy: Policy, name: str, text: str) -> Policy:
        """`policy` with what one file adds to it. The rules come first."""
        if name == RULES:
            return replace(policy, rules=read_rules(text, str(self.folder / name)))
        warnings = list(policy.warnings)
        rows = self._rows(name, text, warnings)
        if name == DATES:
            policy = replace(policy, dates=self._dates(rows, policy.rules, warnings))
        else:
            policy = replace(policy, manual=self._manual(rows, warnings))
        return replace(policy, warnings=tuple(dict.fromkeys(warnings)))

    def _rows(self, name: str, text: str, warnings: list[str]) -> Iterator[tuple[Row, Person]]:
        if not text.strip():
            return
        columns = _COLUMNS[name]
        sheet = parse_sheet(self.folder / name, text, [text for names in columns for text in names])
        used, known = {sheet.column(*names) for names in columns}, [names[0] for names in columns]
        for index, title in enumerate(sheet.headings):
            if (
                index not in used
                and heading(title) not in _ASIDES
                and any(r.cells[index].strip() for r in sheet.rows)
            ):
                warnings.append(
                    f"{sheet.where}: the column {title.strip() or index + 1!r} is not used; if it should be, "
                    f"head it with one of {', '.join(known)}, each used once"
                )
        needed = (*_SCORE, *_COMMENT) if name == MANUAL else ("submitted", "extension")
        if sheet.rows and sheet.column(*needed) is None:
            raise CourseError(f"{sheet.where}: add a column called {needed[0]} or {needed[-1].rstrip('s')}")
        for row in sheet.rows:
            if not (written := row.get(*_STUDENT)):
                raise CourseError(f"{row.where}: name the student, in a column called student")
            match = self.whom(written)
            if not match.people:
                why = (
                    f"{written} is unclear, as {match.doubt}"
                    if match.doubt
                    else f"no student is called {written}"
                )
                warnings.append(
                    f"{row.where}: {why}, so this row was not used; give their ID from grades.csv"
                )
            yield from ((row, person) for person in match.people)

    def _dates(
        self, rows: Iterator[tuple[Row, Person]], rules: Rules, warnings: list[str]
    ) -> dict[str, dict[str, datetime]]:
        dates: dict[str, dict[str, datetime]] = {}
        for row, person in rows:
            for column, read in (("submitted", moment), ("extension", deadline_from)):
                if (text := row.get(column)) in ("", "-"):
                    continue
                if column == "submitted" and self.timed:
                    warnings.append(
                        f"{row.where}: submitted is not used, as the service records the time itself; "
                        "to excuse lateness, give an extension"
                    )
                    continue
                try:
                    date = read(text, rules.zone)
                except ValueError as error:
                    raise CourseError(f"{row.where}: {error}") from None
                if dates.setdefault(plain(person.id), {}).setdefault(column, date) != date:
                    raise CourseError(f"{row.where}: {person.id} has another {column} date above; keep one")
                if column == "extension" and rules.due and date < rules.due:
                    warnings.append(
                        f"{row.where}: the extension, {text}, is before the due date, which holds"
                    )
        return dates

    def _manual(self, rows: Iterator[tuple[Row, Person]], warnings: list[str]) -> dict[str, list[Manual]]:
        given: dict[str, dict[tuple[str, str | None], Manual]] = {}
        for row, person in rows:
            self._check_comment(row)
            exercise, code = plain(row.get(*_EXERCISE)), plain(row.get("answer"))
            code = code if re.fullmatch(r"a[0-9a-f]{6}", code) else ""
            if code != plain(row.get("answer")):
                warnings.append(f"{row.where}: answer should be a code from the report, such as a1b2c3d")
            manual = Manual(exercise, row.number(*_SCORE), row.get(*_COMMENT), code or None, origin="file")
            if (paper := plain(row.get("on_paper"))) not in (*_YES, *_NO):
                raise CourseError(f"{row.where}: on_paper should be yes or no, not {paper!r}")
            manual = replace(manual, on_paper=paper in _YES)
            if manual.score is None and not manual.comment:
                continue
            try:
                check_manual(self.assignment, manual)
            except ValueError as error:
                if not self.stood(person, manual):
                    raise CourseError(f"{row.where}: {error}") from None
                warnings.append(f"{row.where}: since the chamber was corrected, {error}")
            if given.setdefault(plain(person.id), {}).setdefault((exercise, manual.answer), manual) != manual:
                raise CourseError(
                    f"{row.where}: {person.id} has another row for {exercise or 'a comment'}; keep one"
                )
        return {student: list(marks.values()) for student, marks in given.items()}

    def _check_comment(self, row: Row) -> None:
        score, comment, sheet = row.get(*_SCORE), row.get(*_COMMENT), row.sheet
        follows = sheet.column(*_COMMENT) == (sheet.column(*_SCORE) or 0) + 1
        if sheet.delimiter == "," and follows and score.isdecimal() and re.fullmatch(r"\d+( \D.*)?", comment):
            raise CourseError(
                f"{row.where}: is that a score of {score}.{comment.split()[0]}? Write it with a point; "
                "or, if the comment does start with that number, reword it"
            )
        for line in comment.split("\n")[1:]:
            cells = line.split(sheet.delimiter)
            if len(cells) > 2 and plain(cells[1]) in self.assignment.by_id:
                raise CourseError(
                    f"{row.where}: the comment takes in the rows below; close its quotation mark"
                )


def check_manual(assignment: Assignment, manual: Manual) -> Entry | None:
    """The exercise that a manual mark is for, if the mark makes sense; None for the whole work."""
    if not manual.exercise:
        if manual.score is not None:
            raise ValueError("name the exercise that this score is for")
        return None
    if (entry := assignment.by_id.get(plain(manual.exercise))) is None:
        near = get_close_matches(manual.exercise.lower(), assignment.by_id, 1)
        raise ValueError(
            f"there is no exercise {manual.exercise}" + "".join(f"; did you mean {n}?" for n in near)
        )
    if manual.score is not None and not 0 <= manual.score <= entry.points:
        raise ValueError(
            f"the score for {entry.id} should be from 0 to {entry.points:g}, not {manual.score:g}"
        )
    return entry
