"""BPL's token tree, and the questions that the rewriting rules ask of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Protocol, cast

# The parser recurses without a limit of its own, and deep nesting kills the process.
MAX_DEPTH = 200
_MAX_PATH = 40  # tokens; keeps rewriting linear in the length of the source

_TEXT = re.compile(r""""[^"]*"|'.'|⍝.*""")
_PREFS = re.compile(r"•prefs\b", re.IGNORECASE)
_BRACKET = re.compile(r"[][(){}]")
_DYADIC_OPERATORS = frozenset("↣⍤∘⍠⍥↢.⍣⊘@⍚⌺")

Edit = tuple[int, int, str]


class Node(Protocol):
    """A node of `basedpl.parse`."""

    @property
    def kind(self) -> str: ...
    @property
    def span(self) -> tuple[int, int]: ...
    @property
    def text(self) -> str: ...
    @property
    def children(self) -> Sequence["Node"]: ...


def parse(text: str) -> Node | None:
    """The tree of `text`, or None where it is nested too deeply or is not valid Unicode."""
    depth = 0
    for bracket in _BRACKET.findall(_TEXT.sub("", text)):
        depth = depth + 1 if bracket in "[({" else max(0, depth - 1)
        if depth > MAX_DEPTH:
            return None
    try:
        return parse_only(text)
    except (RecursionError, UnicodeError):
        return None


def parse_only(text: str) -> Node:
    """As `basedpl.parse`, which would also apply a leading `•prefs` to this whole process."""
    # Imported late: most text never needs it, and marking otherwise runs without it.
    import basedpl

    def restored(node: Any) -> Any:
        return replace(node, text=text[slice(*node.span)], children=tuple(map(restored, node.children)))

    inert, count = _PREFS.subn("•index", text)
    root = basedpl.parse(inert)
    return cast(Node, restored(root) if count else root)


def walk(root: Node) -> Iterator[Node]:
    """Every node that has children."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.children:
            yield node
            pending.extend(node.children)


def apply(text: str, edits: list[Edit]) -> str:
    """`text` with each span replaced. Insertions at one position keep their order."""
    parts, position = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        parts += [text[position:start], new]
        position = end
    return "".join(parts) + text[position:]


class Row:
    """The children of one node. A position past either end holds nothing, so rules need no bounds checks."""

    def __init__(self, parent: Node) -> None:
        self.parent = parent
        self.nodes = [node for node in parent.children if node.kind != "Comment"]
        self.last_assign = max(
            (at for at, node in enumerate(self.nodes) if node.kind == "Assign"), default=-1
        )

    def __len__(self) -> int:
        return len(self.nodes)

    def kind(self, at: int) -> str:
        return self.nodes[at].kind if 0 <= at < len(self) else ""

    def glyph(self, at: int) -> str:
        """The text of a primitive function or operator, and otherwise nothing."""
        return self.nodes[at].text if self.kind(at) in ("Function", "Operator") else ""

    def touches(self, at: int) -> bool:
        """Whether the node at `at` follows the one before it with no space between."""
        return 0 < at < len(self) and self.nodes[at - 1].span[1] == self.nodes[at].span[0]

    def is_operand(self, at: int) -> bool:
        """Whether the node at `at` is bound to the operator or joiner before it."""
        return self.glyph(at - 1) in _DYADIC_OPERATORS or self.kind(at - 1) == "Joiner"

    def path_start(self, at: int) -> int:
        """Where the path that ends at `at` starts, as `T` starts `T.a₁.[i]`. -1 for a very long path."""
        end = at
        while self.touches(at):
            if end - at > _MAX_PATH:
                return -1
            if self.kind(at) == "Subscript":
                at -= 1
            elif self.glyph(at - 1) == "." and self.touches(at - 1):
                at -= 2
            else:
                break
        return at

    def term_end(self, at: int) -> int | None:
        """The position after a term that may be an array, such as `2`, `(a+b)` or `T.a.[i]²`."""
        if self.kind(at) not in ("Name", "Literal", "Group", "ArrayLiteral", "Run"):
            return None
        at += 1
        while self.touches(at):
            if self.kind(at) == "Subscript" or self.glyph(at) in ("²", "³", "ₓ"):
                at += 1
            elif self.glyph(at) == "." and self.kind(at + 1) in ("Name", "ArrayLiteral"):
                at += 2
            else:
                break
        return at


def bare(node: Node) -> Node:
    """`node` without any parentheses around it alone."""
    while node.kind == "Group" and len(node.children) == 1:
        node = node.children[0]
    return node


def swap(node: Node, text: str) -> Edit:
    return (*node.span, text)


def before(node: Node, text: str) -> Edit:
    return node.span[0], node.span[0], text


def after(node: Node, text: str) -> Edit:
    return node.span[1], node.span[1], text
