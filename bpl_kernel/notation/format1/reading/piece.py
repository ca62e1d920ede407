"""A token or a phrase of the grammar: a formula's shape, before its names are given types."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from bpl_kernel.notation.errors import NotationError


class Piece:
    """A token (`type` in capitals) or a phrase (a rule's name). `at` is its place in the text as typed."""

    __slots__ = ("at", "children", "font", "spaced", "text", "type")

    def __init__(self, type: str, text: str, at: int, spaced: bool = False, font: str = "") -> None:
        self.type = type
        self.text = text
        self.at = at
        self.spaced = spaced  # whether a space comes before it
        self.font = font
        self.children: list[Piece] = []

    def is_(self, type: str, *texts: str) -> bool:
        return self.type == type and (not texts or self.text in texts)

    def error(self, problem: str, suggestion: str = "") -> NotationError:
        return NotationError(problem, suggestion, self.at)

    def tokens(self) -> Iterator[Piece]:
        waiting = [self]
        while waiting:
            piece = waiting.pop()
            waiting += reversed(piece.children)
            if not piece.children:
                yield piece

    def parts(self, type: str) -> list[Piece]:
        """The children of a phrase of this type; anything else is such a phrase with one child."""
        return self.children if self.type == type else [self]

    @property
    def inside(self) -> Piece:
        """What a group holds; anything else is itself."""
        return self.children[1] if self.type == "group" else self

    @property
    def listed(self) -> list[Piece]:
        """The items between commas."""
        return self.parts("items")[::2]

    @property
    def head(self) -> Piece:
        """A factor without its scripts."""
        return self.children[0] if self.type == "factor" else self

    @property
    def scripts(self) -> list[Piece]:
        return self.children[1:] if self.type == "factor" else []


def phrase(type: str, children: list[Piece]) -> Piece:
    """A phrase that takes its text and place from its first child."""
    first = children[0]
    piece = Piece(str(type), first.text, first.at, first.spaced)
    piece.children = children
    return piece


def joined(type: str, children: Sequence[Piece]) -> Piece:
    return children[0] if len(children) == 1 else phrase(type, list(children))
