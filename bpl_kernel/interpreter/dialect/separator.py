"""Rewrite `a⁝b`, which separates two tokens without ending their run, as `a(b)`."""

from . import marks
from .tree import Edit, Row, after, apply, before, parse, swap, walk

_WHOLE = ("Name", "Literal", "Function", "Group", "ArrayLiteral", "Dfn", "Output")


def rewrite_separators(source: str) -> str:
    """`source` with parentheses for each separator. One that separates nothing stays, and is an error."""
    # The interpreter reads ⁝ as part of a name. A one-character function in its place splits the same
    # tokens and keeps the same runs and spans, and strings and comments stay what they are.
    root = parse(source.replace("⁝", "⊢"))
    if root is None:
        return source
    edits: list[Edit] = []
    for parent in walk(root):
        row = Row(parent)
        found = {
            at for at, node in enumerate(row.nodes) if node.kind == "Function" and source[node.span[0]] == "⁝"
        }
        for at in sorted(found):
            if not (row.touches(at) and row.touches(at + 1)):
                continue
            left, separator, right = row.nodes[at - 1 : at + 2]
            # Parentheses would change what a pattern or ⎕ means as the target of an assignment.
            is_target = row.kind(at + 2) == "Assign" and right.kind != "Name"
            if right.kind in _WHOLE and at + 1 not in found and not is_target:
                edits += [swap(separator, marks.OPEN_SEPARATED), after(right, marks.CLOSE)]
            elif (left.kind in _WHOLE or row.glyph(at - 1) in tuple("/⌿\\⍀¨⍨⊗⌸∂")) and at - 1 not in found:
                edits += [before(left, marks.OPEN), swap(separator, marks.CLOSE_SEPARATED)]
    return apply(source, edits)
