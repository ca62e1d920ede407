"""The first layer of the reader: names, with their accents, subscripts and roles."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise

from bpl_kernel.notation.format1.reading.piece import Piece
from bpl_kernel.notation.format1.symbols import ROLES, Symbols
from bpl_kernel.notation.format1.tree import Name, Node, Role, rewrite

_MARKS = ("bold", "cal", "bar", "hat", "tilde", "vec", "prime", "star")


class Row:
    """The factors of one term, taken from the left."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = list(reversed(pieces))

    def __bool__(self) -> bool:
        return bool(self.pieces)

    @property
    def next(self) -> Piece:
        return self.pieces[-1] if self.pieces else Piece("END", "", 0)

    def take(self) -> Piece:
        return self.pieces.pop()

    def opens(self, *brackets: str) -> bool:
        return self.next.head.is_("group", *brackets)


class NameReader(ABC):
    def __init__(self, symbols: Symbols, tokens: list[Piece]) -> None:
        self.symbols = symbols
        self.scope: dict[str, Role] = {}  # names that a sum or a draw has bound
        # A p that stands alone somewhere is a number, so p(1) beside it is a product.
        self.bare = {
            token.text
            for token, following in pairwise([*tokens, Piece("END", "", 0)])
            if token.is_("NAME", "p", "q") and following.type != "SUB" and not following.is_("OPEN", "(")
        }

    @abstractmethod
    def number(self, piece: Piece) -> Node: ...

    @contextmanager
    def binding(self, roles: dict[str, Role]) -> Iterator[None]:
        outer, self.scope = self.scope, {**self.scope, **roles}
        yield
        self.scope = outer

    def name(self, factor: Piece) -> tuple[Name, list[Piece]] | None:
        """The name that `factor` starts with, if it does, and the scripts that are no part of that name."""
        head, marks = factor.head, set()
        if head.type == "NAME":
            name = Name(head.text)
            marks = {head.font} & set(_MARKS)
        elif (head.is_("prefixed", *_MARKS) or head.is_("group", "{")) and (
            inner := self.name(head.children[1])
        ):
            if inner[1]:
                return None
            name = inner[0]
            marks = {head.text, *name.marks}
        else:
            return None
        rest = []
        for script in factor.scripts:
            if script.is_("POSTFIX", *_MARKS) and script.text not in marks:
                marks.add(script.text)
            elif script.is_("script", "_") and not name.index:
                name = replace(name, index=self.index(script.children[1]))
            elif script.is_("script", "^") and name.text != "e" and not name.layer and _is_layer(script):
                name = replace(name, layer=self.label(script.children[1].inside.inside))
            else:
                rest.append(script)
        if marks:
            name = replace(name, marks=tuple(mark for mark in _MARKS if mark in marks))
        role = self.role(name)
        return (name if role == name.role else replace(name, role=role)), rest

    def bare_name(self, piece: Piece) -> Name | None:
        found = self.name(piece)
        return found[0] if found and not found[1] else None

    def role(self, name: Name) -> Role:
        if bound := self.scope.get(name.key):
            return bound
        kind = self.symbols.kind(name)
        if (
            kind == "real"
            and len(name.text) == 1
            and "A" <= name.text <= "Z"
            and not self.symbols.stated(name)
        ):
            return "random"
        return ROLES[kind]

    def index(self, atom: Piece) -> tuple[Node, ...]:
        found: list[Node] = []
        for part in atom.inside.parts("body"):
            for item in [] if part.type == "SPLIT" else part.listed:
                run = item.parts("term")
                letters = "".join(piece.text for piece in run)
                if not all(piece.type in ("NAME", "OPERATOR") for piece in run):
                    found.append(self.label(item))
                elif letters in ("ij", "ji", "jk", "ik", "kl", "XY", "ijk") or len(run) == len(letters) == 2:
                    found += map(Name, letters)
                else:
                    found.append(Name(letters))
        return tuple(found)

    def label(self, piece: Piece) -> Node:
        """An index, in which no name is random or a function."""
        if name := self.bare_name(piece):
            return replace(name, role="number")
        plain = self.number(piece)
        return rewrite(plain, lambda node: replace(node, role="number") if isinstance(node, Name) else None)


def _is_layer(script: Piece) -> bool:
    """Whether a superscript is an address, as in y^{(l+1)}. In plain text, x^(n) is a power."""
    raised = script.children[1]
    braced = raised.is_("group", "{")
    group = raised.inside if braced else raised
    if not group.is_("group", "("):
        return False
    parts = group.inside.parts("sum")
    shape = [part.type for part in parts]
    if parts[0].is_("NAME", "l", "ℓ") or (braced and parts[0].is_("NAME", "i", "j", "t", "L")):
        return shape in (["NAME"], ["NAME", "SIGN", "NUMBER"])
    return braced and (shape == ["NAME"] or (shape == ["NUMBER"] and parts[0].text.isdigit()))
