"""Find the forms of index notation in a token tree, and hand each to a helper in `helpers.bpl`.

Whether a name holds an array or a function, and whether an index is whole, is known only when the code
runs. So a rule decides only what syntax can decide, and its helper decides the rest.
"""

from collections.abc import Iterator

from . import marks
from .tree import Edit, Node, Row, after, apply, bare, before, parse, swap

MAX_SELECTORS = 8  # `helpers.bpl` has a case for each count up to this


def rewrite_forms(source: str) -> str:
    """`source`, which has no separators, with calls to helpers in place of the dialect's other forms."""
    root = parse(source)
    if root is None:
        return source
    edits: list[Edit] = []
    pending = [(root, False, False)]
    while pending:
        parent, in_target, is_item = pending.pop()
        row = Row(parent)
        edits += _spaced_folds(row)
        last_assign = max((at for at in range(len(row)) if row.kind(at) == "Assign"), default=-1)
        for at, node in enumerate(row.nodes):
            is_target = in_target or at < last_assign
            # A value that is stored or listed, and not called here.
            is_value = (len(row) == 1 and is_item) or (
                last_assign >= 0 and at == last_assign + 1 == len(row) - 1
            )
            glyph = row.glyph(at).lower()
            if node.children:
                holds_item = node.kind in ("Cell", "Statement") or (node.kind == "Group" and is_value)
                pending.append((node, is_target and node.kind != "Dfn", holds_item))
            elif glyph == "." and not is_target:
                edits += _selection(row, at)
            elif glyph == "⍠":
                edits += _fold_of_product(row, at) or _inner_product(row, at)
            elif glyph == ":" and not is_value:
                edits += _unkey(row, at)
            elif glyph in ("•nl", "•src"):
                edits += _introspection(node)
    return apply(source, edits)


def _helper(glyph: str, body: str) -> str:
    return f"({marks.marked(glyph, body.replace('@', marks.PREFIX))})"


def _selection(row: Row, dot: int) -> list[Edit]:
    """`x.[n i]` becomes `(x select [n i]⊢0)`, where every selector is a name or `:`."""
    if row.kind(dot + 1) != "ArrayLiteral" or not (row.touches(dot) and row.touches(dot + 1)):
        return []
    brackets = row.nodes[dot + 1]
    selectors = [cell.text for cell in brackets.children]
    is_name = [[node.kind for node in cell.children] == ["Name"] for cell in brackets.children]
    start = row.path_start(dot - 1)
    if (
        not any(is_name)
        or len(selectors) > MAX_SELECTORS
        or not all(name or text == ":" for name, text in zip(is_name, selectors, strict=True))
        or any(text in ("⍺", "⍵") for text in selectors)  # positions in a loop, which a helper would slow
        or brackets.text[1:-1].replace(";", " ").split() != selectors
        or "\n" in brackets.text
        or row.kind(start) not in ("Name", "Group", "ArrayLiteral")
        or row.is_operand(start)
    ):
        return []
    return [
        before(row.nodes[start], marks.OPEN),
        swap(row.nodes[dot], _helper(".", "@select")),
        after(brackets, marks.CLOSE_CALL),
    ]


def _may_name_axes(row: Row, at: int) -> bool:
    if row.kind(at) == "Literal":
        return '"' in row.nodes[at].text
    return row.kind(at) in ("Name", "Group", "ArrayLiteral")


def _inner_product(row: Row, axis: int) -> list[Edit]:
    """In `f.g⍠k`, and in `F⍠k` where `F` may be an inner product, a helper takes the place of `⍠`."""
    if not _may_name_axes(row, axis + 1):
        return []
    operand = axis - 1
    start = row.path_start(operand)
    path = [bare(node) for node in row.nodes[max(0, start) : axis]]
    if path and all(node.kind == "Name" or node.text == "." for node in path) and not row.is_operand(start):
        # Names can be read twice, so anything that is no inner product keeps the real ⍠ and its inverse.
        names = "".join(node.text for node in path)
        if row.kind(operand) == "Name" or len(path) == 1:
            return [swap(row.nodes[axis], _helper("⍠", f"↑@axisFor[{names}]"))]
    if row.kind(operand) == "Group" and row.glyph(operand - 1) != "." and not row.is_operand(operand):
        inside = Row(bare(row.nodes[operand]))
        is_product = inside.glyph(len(inside) - 2) == "."
    else:
        is_product = row.glyph(operand - 1) == "." and row.kind(operand) != "ArrayLiteral"
    if not is_product:
        return []
    left = row.path_start(operand - 3)
    return [swap(row.nodes[axis], _helper("⍠", "@along" + _layout(row, left, axis + 2, left - 1)))]


def _layout(row: Row, left: int, right: int, function: int) -> str:
    """The suffix of the helper that suits what reads a contraction, which changes its speed and nothing else.

    The factors start at `left` and `right`. In `b.[h]+x.[n i]+.×⍠i⁝w.[i h]` the sum has `h` first, so that
    `function` reads the product fastest where it lies in memory with `h` first too.
    """
    if row.kind(function) != "Function":
        return ""
    reader = _selectors(row, function - 1)[:1]
    first, second = (_selectors(row, (row.term_end(at) or 0) - 1) for at in (left, right))
    return "Turned" if reader and reader[0] in second and reader[0] not in first else ""


def _selectors(row: Row, at: int) -> list[str]:
    is_selection = row.kind(at) == "ArrayLiteral" and row.glyph(at - 1) == "."
    return [cell.text for cell in row.nodes[at].children] if is_selection else []


def _fold_of_product(row: Row, axis: int) -> list[Edit]:
    """In `+/⍠k⁝a×b`, each `×` collects its factors and `⍠` contracts them."""
    if row.glyph(axis - 2) != "+" or row.glyph(axis - 1) not in ("/", "⌿") or row.is_operand(axis - 2):
        return []
    end = row.term_end(axis + 1)
    if end is None or not _may_name_axes(row, axis + 1):
        return []
    layout = _layout(row, end, (row.term_end(end) or 0) + 1, axis - 3)
    return _contraction(row.nodes[axis], row, end, [], layout)


def _spaced_folds(row: Row) -> Iterator[Edit]:
    """The same where the fold ends its run, as in `b++/⍠k a×b`, and the product is in the next."""
    for at, run in enumerate(row.nodes[:-1]):
        if run.kind != "Run" or row.is_operand(at):
            continue
        inside = Row(run)
        # The run is a train. Its argument must reach the fold alone, so only arrays and primitives lead.
        start, terms = 0, []
        while inside.glyph(start + 2) != "⍠" or inside.glyph(start) != "+":
            end = inside.term_end(start)
            if inside.kind(start if end is None else end) != "Function" or (end is None and start > 0):
                break
            terms += [] if end is None else [inside.nodes[start]]
            start = (start if end is None else end) + 1
        else:
            axis = start + 2
            if (
                inside.glyph(start + 1) in ("/", "⌿")
                and _may_name_axes(inside, axis + 1)
                and inside.term_end(axis + 1) == len(inside)
            ):
                yield from _contraction(inside.nodes[axis], row, at + 1, terms)


def _contraction(axis: Node, row: Row, at: int, terms: list[Node], layout: str = "") -> list[Edit]:
    """The edits for a fold whose argument is everything in `row` from `at` on, if that is a product."""
    while row.glyph(at) == "⊢" or (at == len(row) - 1 and row.kind(at) in ("Group", "Run")):
        row, at = (row, at + 1) if row.glyph(at) == "⊢" else (Row(row.nodes[at]), 0)
    if any(row.kind(later) == "Assign" for later in range(at, len(row))):
        return []
    signs = []
    while (end := row.term_end(at)) is not None and row.glyph(end) == "×":
        if row.kind(end + 1) in ("", "Operator", "Subscript", "Joiner"):
            break
        terms += [row.nodes[at], row.nodes[end + 1]]
        signs.append(row.nodes[end])
        at = end + 1
    if not signs:
        return []
    # Factors must go straight from × to the fold. A name between them that held a function or an operator
    # could receive them instead, so the helper checks the class of each.
    names = dict.fromkeys(name for term in terms for name in _leading_name(term))
    quoted = " ".join(f'"{name}"' for name in names)
    times = _helper("×", f"@timesIf•nc[{quoted}]" if names else "@times")
    return [swap(axis, _helper("⍠", "@sum" + layout)), *(swap(sign, times) for sign in signs)]


def _leading_name(term: Node) -> list[str]:
    term = bare(term)
    if term.kind == "Run" and Row(term).term_end(0) == len(term.children):
        term = bare(term.children[0])
    return [term.text] if term.kind == "Name" else []


def _unkey(row: Row, colon: int) -> list[Edit]:
    """`:` gets a new meaning for one argument, unless it makes a record's item or has a literal's keys."""
    if row.glyph(colon + 1) in ("⍠", "⁻¹", "ᵘ"):
        return []
    if row.kind(colon - 1) == "Literal" and not row.is_operand(colon - 1):
        return []
    is_key = colon > 0 and not any(row.kind(at) in ("Function", "Dfn") for at in range(colon))
    if is_key and row.parent.kind == "Cell":
        return []
    return [swap(row.nodes[colon], _helper(":", "@unname⊘:"))]


def _introspection(node: Node) -> list[Edit]:
    """`•nl` leaves the helpers out, and `•src` gives what was typed."""
    helper = _helper("", "@visible" if node.text.lower() == "•nl" else "@typed")
    return [before(node, marks.OPEN + helper + "∘"), after(node, marks.CLOSE)]
