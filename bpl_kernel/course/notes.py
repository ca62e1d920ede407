"""What a student or a marker must be told about a mark. Code looks at a note's kind, never at its words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from bpl_kernel.exercises.feedback import points
from bpl_kernel.exercises.markup import code

NoteKind = Literal[
    "no score",  # the work is missing or unreadable
    "left out",  # a file, cell or picture that marking does not read
    "several",  # one exercise has more than one answer
    "misplaced",  # an answer is not in its own cell
    "no cell",
    "other copy",  # the work was built for someone else
    "changed",  # the question is not the one that the student saw
    "failed",  # marking failed, through no fault of the work
    "to mark",
    "manual",
    "late",
    "after answers",  # an attempt came after the model answers were shown, and does not count
    "shared",  # the work is a teammate's
    "group",  # a group has more than one piece of work
    "roster",
    "draft",
    "rules",  # an instructor's file has a mistake
    "stale",  # the marks are about to be replaced
    "other",
]


@dataclass(frozen=True)
class Note:
    kind: NoteKind
    text: str
    exercise: str = ""

    @property
    def is_for_student(self) -> bool:
        """The rest are the instructor's business, and may name other students."""
        return self.kind not in ("roster", "rules", "manual")

    def __str__(self) -> str:
        return self.text


def in_markdown(text: str) -> str:
    """A note for a student to read. A file's name in it must not become markup."""
    return "**Note:** " + (code(text) if re.search(r"[`*<>\[$\\&~\n]|\b_|_\b", text) else f"{text}.")


def counted(count: float, noun: str, many: str = "") -> str:
    return f"{points(count)} {noun if count == 1 else many or noun + 's'}"


def some(names: Iterable[str], most: int = 5) -> str:
    """A list that stays short, however many `names` there are."""
    listed = [name[:120] for name in names]
    return ", ".join(listed[:most]) + f" and {len(listed) - most} more" * (len(listed) > most)
