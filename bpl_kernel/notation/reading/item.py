"""The syntax tree. It names what is on the page, and decides nothing about what that means."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bpl_kernel.notation.errors import Ambiguous, NotationError

OPERANDS = frozenset(["NUMBER", "NAME", "CONSTANT", "TEXT", "GROUP", "TABLE", "PAIR", "ACCENT"])


class Script(NamedTuple):
    """`mark` is _ or ^ with a body; or a postfix such as ! or a prime, with none."""

    mark: str
    body: "Item"
    sign: "Item"


@dataclass(slots=True, eq=False)
class Item:
    """A token; or, with `parts`, a GROUP in the brackets `text`, a PAIR, an ACCENT or a TABLE of rows."""

    type: str
    text: str
    at: int
    spaced: bool = False
    marks: tuple[str, ...] = ()  # fonts and accents; "word" if spelled in letters, "command" if with \
    parts: Sequence[Any] = ()
    scripts: list[Script] = field(default_factory=list)

    def is_(self, type: str, *texts: str) -> bool:
        return self.type == type and (not texts or self.text in texts)

    @property
    def inside(self) -> list["Item"]:
        """What a group holds; or the item alone, so that x^2 and x^{2} are alike."""
        return list(self.parts) if self.is_("GROUP", "{}") and not self.scripts else [self]

    def script(self, mark: str) -> list["Item"]:
        for script in self.scripts:
            if script.mark == mark:
                return script.body.inside
        return []

    def bare(self, *marks: str) -> "Item":
        """A copy without the scripts that have these marks; or without any."""
        kept = [script for script in self.scripts if marks and script.mark not in marks]
        return Item(self.type, self.text, self.at, self.spaced, self.marks, self.parts, kept)

    def error(self, problem: str, suggestion: str) -> NotationError:
        return NotationError(problem, suggestion, self.at)

    def ambiguous(self, problem: str, suggestion: str) -> NotationError:
        return Ambiguous(problem, suggestion, self.at)


Items = list[Item]
END = Item("END", "", 0)


def rows_in(items: Sequence[Item], scripts: bool = True) -> Iterator[Sequence[Item]]:
    """`items`, and every row of items within them."""
    yield items
    for item in items:
        if item.type == "TABLE":
            for cell in (cell for row in item.parts for cell in row):
                yield from rows_in(cell, scripts)
        elif item.parts:
            yield from rows_in(item.parts, scripts)
        for script in item.scripts if scripts else ():
            if script.mark in "_^":
                yield from rows_in([script.body], scripts)


def split(items: Sequence[Item], at: Callable[[Item], bool]) -> tuple[list[Items], Items]:
    """The runs between the items for which `at` holds, and those items."""
    runs: list[Items] = [[]]
    signs = []
    for item in items:
        if at(item):
            runs.append([])
            signs.append(item)
        else:
            runs[-1].append(item)
    return runs, signs


def has(items: Sequence[Item], *types: str) -> bool:
    return any(item.type in types for item in items)


def spelling(items: Sequence[Item]) -> str:
    """The letters, digits and signs of a script, run together."""
    return "".join(
        (spelling(item.parts) if item.type == "GROUP" else item.text) + spelling(item.script("_"))
        for item in items
    )


class Row:
    """Items to be read from left to right."""

    def __init__(self, items: Sequence[Item]) -> None:
        self.items, self.at = list(items), 0

    def __bool__(self) -> bool:
        return self.at < len(self.items)

    def peek(self, ahead: int = 0) -> Item:
        return self.items[self.at + ahead] if 0 <= self.at + ahead < len(self.items) else END

    def take(self) -> Item:
        if not self:
            raise self.items[-1].error("The formula stops short here.", "Finish the formula, or remove this.")
        self.at += 1
        return self.items[self.at - 1]

    @property
    def rest(self) -> Items:
        return self.items[self.at :]

    def opens(self, *brackets: str) -> bool:
        return self.peek().is_("GROUP", *brackets)
