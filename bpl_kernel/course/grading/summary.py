"""What a class's grades add up to. It keeps little for each student, so that any class fits in memory."""

import statistics
from dataclasses import dataclass, field

from bpl_kernel.course.formats.checks import Assignment, Entry
from bpl_kernel.course.grading.record import Grade
from bpl_kernel.exercises.checker import Mark

BINS = 10
GROUPS_SHOWN = 4
MAX_GROUPS = 300
MAX_EXAMPLE = 400


@dataclass
class Group:
    """Wrong answers that mean the same, with the shortest as their example."""

    example: str
    message: str
    count: int = 0


@dataclass
class Item:
    entry: Entry
    scores: list[float] = field(default_factory=list)
    blank: int = 0
    groups: dict[tuple[int, str], Group] = field(default_factory=dict)
    unmarked: list[tuple[str, str]] = field(default_factory=list)

    def add(self, mark: Mark, variant: int, student: str) -> None:
        if mark.state == "unmarked":
            self.unmarked.append((student, mark.answer))
        self.scores.append(mark.score)
        self.blank += mark.state == "blank"
        key = (variant, mark.meaning or " ".join(mark.answer.split())[:MAX_EXAMPLE])
        if mark.state not in ("wrong", "partly") or self.entry.variants[0].check.kind.by_person:
            return
        if key not in self.groups and len(self.groups) >= MAX_GROUPS:
            self.groups = {known: group for known, group in self.groups.items() if group.count > 1}
        group = self.groups.setdefault(key, Group(mark.answer[:MAX_EXAMPLE], mark.message))
        group.count += 1
        if len(mark.answer) < len(group.example):
            group.example, group.message = mark.answer, mark.message

    @property
    def commonest(self) -> list[Group]:
        return sorted(self.groups.values(), key=lambda group: -group.count)[:GROUPS_SHOWN]

    @property
    def facility(self) -> float | None:
        """The share of the points that the class earned, once all is marked: low is difficult."""
        if self.unmarked:
            return None
        return (
            statistics.fmean(self.scores) / self.entry.points if self.scores and self.entry.points else None
        )

    def discrimination(self, totals: list[float]) -> float | None:
        """The correlation of this exercise's score with the total of the others."""
        rest = [round(total - score, 6) for total, score in zip(totals, self.scores, strict=True)]
        if self.unmarked or len(set(rest)) < 2 or len(set(self.scores)) < 2:
            return None
        return statistics.correlation(self.scores, rest)


@dataclass(frozen=True)
class Line:
    student: str
    name: str
    status: str
    score: float | None
    notes: str
    link: str


class Summary:
    def __init__(self, checks: Assignment) -> None:
        self.checks = checks
        self.items = [Item(entry) for entry in checks.entries]
        self.lines: list[Line] = []
        self.totals: list[float] = []

    def add(self, grade: Grade, link: str) -> None:
        student = grade.student
        self.lines.append(
            Line(student.id, student.name, grade.status, grade.score, "; ".join(grade.notes), link)
        )
        if grade.status == "graded":
            self.totals.append(sum(mark.score for mark in grade.marks))
            for item, mark, variant in zip(self.items, grade.marks, grade.variants, strict=True):
                item.add(mark, variant, student.id)

    @property
    def scores(self) -> list[float]:
        return [line.score for line in self.lines if line.score is not None]

    @property
    def averages(self) -> tuple[float, float]:
        """The mean and the median."""
        return statistics.fmean(self.scores), statistics.median(self.scores)

    @property
    def histogram(self) -> list[int]:
        counts, most = [0] * BINS, self.checks.points or 1
        for score in self.scores:
            counts[min(BINS - 1, int(round(BINS * score / most, 9)))] += 1
        return counts
