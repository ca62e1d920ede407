"""Find the forms of index notation in a token tree, and hand each to a helper in `helpers.bpl`.

Whether a name holds an array or a function, and whether an index is whole, is known only when the code
runs. So a rule decides only what syntax can decide, and its helper decides the rest.
"""

from . import marks
from .contractions import arithmetic, fold_of_product, inner_product, spaced_folds
from .marks import stand_in
from .tree import Edit, Node, Row, after, apply, before, parse, swap

MAX_SELECTORS = 8  # `helpers.bpl` has a case for each count up to this


def rewrite_forms(source: str) -> str:
    """`source`, which has no separators, with calls to helpers in place of the dialect's other forms."""
    root = parse(source)
    if root is None:
        return source
    edits: list[Edit] = []
    fusible: list[Node] = []
    pending = [(root, False, False)]
    while pending:
        parent, in_target, is_item = pending.pop()
        row = Row(parent)
        edits += spaced_folds(row)
        fusible += arithmetic(row, row.last_assign + 1)
        for at, node in enumerate(row.nodes):
            is_target = in_target or at < row.last_assign
            # A value that is stored or listed, and not called here.
            is_value = (len(row) == 1 and is_item) or (
                row.last_assign >= 0 and at == row.last_assign + 1 == len(row) - 1
            )
            glyph = row.glyph(at).lower()
            if node.children:
                holds_item = node.kind in ("Cell", "Statement") or (node.kind == "Group" and is_value)
                pending.append((node, is_target and node.kind != "Dfn", holds_item))
            elif glyph == "." and not is_target:
                edits += _selection(row, at)
            elif glyph == "⍠":
                edits += fold_of_product(row, at) or inner_product(row, at)
            elif glyph == ":" and not is_value:
                edits += _unkey(row, at)
            elif glyph == "•index":
                edits += _named_indices(row, at)
            elif glyph in ("•nl", "•src"):
                edits += _introspection(node)
    replaced = {(start, end) for start, end, _ in edits}
    fused = [after(node, stand_in("", "@fused")) for node in fusible if node.span not in replaced]
    return apply(source, fused + edits)


def _selection(row: Row, dot: int) -> list[Edit]:
    """`x.[n i]` becomes `(x select [n i]⊢0)`, where the last selector is a name and so may be an index."""
    if row.kind(dot + 1) != "ArrayLiteral" or not (row.touches(dot) and row.touches(dot + 1)):
        return []
    brackets = row.nodes[dot + 1]
    selectors = [cell for cell in brackets.children if cell.text != ":"]
    start = row.path_start(dot - 1)
    if (
        not selectors
        or len(brackets.children) > MAX_SELECTORS
        or [node.kind for node in selectors[-1].children] != ["Name"]
        or selectors[-1].text in ("⍺", "⍵")  # a position in a loop, which a helper would only slow
        or any(":" in cell.text for cell in selectors)
        or any(divider in brackets.text for divider in "⋄\n")
        or row.kind(start) not in ("Name", "Group", "ArrayLiteral")
        or row.is_operand(start)
    ):
        return []
    return [
        before(row.nodes[start], marks.OPEN),
        swap(row.nodes[dot], stand_in(".", "@select")),
        after(brackets, marks.CLOSE_CALL),
    ]


def _unkey(row: Row, colon: int) -> list[Edit]:
    """`:` gets a new meaning for one argument, unless it makes a record's item or has a literal's keys."""
    if row.glyph(colon + 1) in ("⍠", "⁻¹", "ᵘ"):
        return []
    if row.kind(colon - 1) == "Literal" and not row.is_operand(colon - 1):
        return []
    is_key = colon > 0 and not any(row.kind(at) in ("Function", "Dfn") for at in reversed(range(colon)))
    if is_key and row.parent.kind == "Cell":
        return []
    return [swap(row.nodes[colon], stand_in(":", "@unname⊘:"))]


def _named_indices(row: Row, at: int) -> list[Edit]:
    """In `[t u]←•index…`, each index starts its axis's hidden name with the name that it is given."""
    is_called = at + 1 < len(row) and row.kind(at + 1) != "Operator"
    if row.kind(at - 1) != "Assign" or not is_called or row.kind(len(row) - 1) in ("Function", "Operator"):
        return []
    stems = _stems(row.nodes[at - 2]) if at >= 2 else None
    return [swap(row.nodes[at], stand_in("•index", f"{stems}@indices"))] if stems else []


def _stems(target: Node) -> str | None:
    """BPL for the names in the target of an assignment, nested as they are."""
    if target.kind == "Name":
        return f'"{target.text}"'
    if target.kind == "Cell" and len(target.children) == 1:
        return _stems(target.children[0])
    items = [_stems(cell) for cell in target.children] if target.kind == "ArrayLiteral" else [None]
    return None if None in items else f"[{' '.join(map(str, items))}]"


def _introspection(node: Node) -> list[Edit]:
    """`•nl` leaves the helpers out, and `•src` gives what was typed."""
    helper = stand_in("•", "@visible" if node.text.lower() == "•nl" else "@typed")
    return [before(node, marks.OPEN + helper + "∘"), after(node, marks.CLOSE)]
