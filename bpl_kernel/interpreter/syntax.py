"""What can be learned from BPL source without running it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from bpl_kernel.interpreter.dialect.tree import parse_only
from bpl_kernel.interpreter.errors import BplError, Place

MAX_NESTING = 100
MAX_ENCLOSURES = 2000

STRINGS_AND_COMMENTS = re.compile(r"\"[^\"\n]*\"?|'.'|⍝[^\n]*")
_STRUCTURE = re.compile(STRINGS_AND_COMMENTS.pattern + r"|[(\[{}\])⊂]")
_SEPARATOR = "⁝"
_OWN_NAMES = frozenset("⍺⍵⍶⍹∇⍢")


@dataclass(frozen=True)
class Statement:
    """One top-level statement, and the names that it sets and reads."""

    start: int
    end: int
    defines: frozenset[str]
    reads: frozenset[str]
    reads_when_called: frozenset[str]
    glyphs: frozenset[str]
    broken: bool = False
    updates_when_called: frozenset[str] = frozenset()


def check_nesting(source: str, name: str) -> None:
    """Refuse source so deeply nested that the interpreter could overflow its stack."""
    if len(source) <= MAX_NESTING:
        return
    depth = enclosures = 0
    for match in _STRUCTURE.finditer(source):
        token = match.group()
        depth = depth + 1 if token in "([{" else max(0, depth - 1) if token in ")]}" else depth
        enclosures += token == "⊂"
        if depth > MAX_NESTING or enclosures > MAX_ENCLOSURES:
            problem = (
                f"brackets are nested more than {MAX_NESTING} deep"
                if depth > MAX_NESTING
                else f"⊂ is written more than {MAX_ENCLOSURES} times"
            )
            place = Place(name, source, *match.span())
            raise BplError("LIMIT", f"{problem}; name the inner parts and build up in steps", [place])


def is_open(source: str) -> bool:
    """Whether `source` stops inside a bracket, so that more lines should follow."""
    closers = []
    for match in _STRUCTURE.finditer(source):
        token = match.group()
        if token in "([{":
            closers.append(")]}"["([{".index(token)])
        elif token in ")]}" and (not closers or closers.pop() != token):
            return False
    return bool(closers)


def without_text(source: str) -> str:
    """`source` with its strings, characters and comments blanked, at the same length."""
    return STRINGS_AND_COMMENTS.sub(lambda match: " " * len(match.group()), source)


@lru_cache(maxsize=2048)
def statements(source: str) -> tuple[Statement, ...]:
    """The statements of `source`, which `check_nesting` must have passed. Unparsed lines are `broken`."""
    found = []
    # The interpreter takes the separator for a letter. `⊢` keeps the names on either side apart.
    for node in parse_only(source.replace(_SEPARATOR, "⊢")).children:
        start, end = node.span
        if node.kind == "Statement":
            names = _Names()
            names.visit(node, None)
            reads = frozenset(names.reads), frozenset(names.reads_when_called)
            defines, glyphs, updates = map(frozenset, (names.defines, names.glyphs, names.updates))
            found.append(Statement(start, end, defines, *reads, glyphs, updates_when_called=updates))
        elif node.kind == "Error":
            found.extend(_recover(source, start, end))
    return tuple(found)


def _recover(source: str, start: int, end: int) -> Iterator[Statement]:
    """Unparsed text, with the names that it looks meant to define, so that a user of them sees its error."""
    meant = re.findall(r"(?:^|⋄)\s*([^\W\d]\w*)\s*←", without_text(source[start:end]), re.MULTILINE)
    nothing: frozenset[str] = frozenset()
    yield Statement(start, end, frozenset(meant[:1]), nothing, nothing, nothing, broken=True)


class _Names:
    """Collects the global names of a statement. `local` holds a dfn's own names, and is None outside one."""

    def __init__(self) -> None:
        self.defines: set[str] = set()
        self.reads: set[str] = set()
        self.reads_when_called: set[str] = set()
        self.glyphs: set[str] = set()
        self.updates: set[str] = set()

    def visit(self, node: Any, local: set[str] | None) -> None:
        if node.kind == "Name":
            if local is None:
                self.reads.add(node.text)
            elif node.text not in local and node.text not in _OWN_NAMES:
                self.reads_when_called.add(node.text)
        elif node.kind in ("Function", "Operator"):
            self.glyphs.add(node.text.lower())
        elif node.kind == "Dfn":
            inner = set(local or ())
            for child in node.children:
                self.visit(child, inner)
        else:
            self._sequence(node.children, local)

    def _sequence(self, nodes: Any, local: set[str] | None) -> None:
        """Read from right to left, as evaluation does, so that `x←x+1` reads the outer `x`."""
        if not any(node.kind == "Assign" for node in nodes):
            for node in nodes:
                self.visit(node, local)
            return
        index = len(nodes) - 1
        while index >= 0:
            if nodes[index].kind != "Assign" or index == 0:
                self.visit(nodes[index], local)
                index -= 1
                continue
            first = index - 1
            while first > 0 and _joined(nodes[first - 1], nodes[first]):
                first -= 1
            self._assign(nodes[first:index], local)
            index = first - 1

    def _assign(self, target: Any, local: set[str] | None) -> None:
        """Note the run before an arrow: a name, a pattern, or an update such as `x+←` or `t.a←`."""
        last = target[-1]
        after_dot = len(target) > 1 and target[-2].text == "."
        plain = last.kind in ("Name", "ArrayLiteral") and not after_dot
        names = [
            node.text for part in ([last] if plain else target) for node in part.walk() if node.kind == "Name"
        ]
        for node in target[:-1] if plain else target:
            self.visit(node, local)
        if local is None:
            self.defines.update(names if plain or target[0].kind != "Name" else names[:1])
        elif plain:
            local.update(names)
        else:
            self.updates.update(set(names[:1] if target[0].kind == "Name" else names) - local - _OWN_NAMES)


def _joined(left: Any, right: Any) -> bool:
    return bool(left.kind != "Assign" and left.span[1] == right.span[0])
