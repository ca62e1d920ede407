"""The rules for folds and inner products along named axes, and for the arithmetic around them."""

from collections.abc import Iterator

from .marks import stand_in
from .tree import Edit, Node, Row, bare, swap

MAX_FACTORS = 12
_ARITHMETIC = frozenset("+-×÷*⍟○√|⌈⌊⊼")


def _may_name_axes(row: Row, at: int) -> bool:
    if row.kind(at) == "Literal":
        return '"' in row.nodes[at].text
    return row.kind(at) in ("Name", "Group", "ArrayLiteral")


def inner_product(row: Row, axis: int) -> list[Edit]:
    """In `f.g⍠k`, and in `F⍠k` where `F` may be an inner product, a helper takes the place of `⍠`."""
    if not _may_name_axes(row, axis + 1):
        return []
    operand = axis - 1
    start = row.path_start(operand)
    path = [bare(node) for node in row.nodes[start:axis]] if start >= 0 else []
    if path and all(node.kind == "Name" or node.text == "." for node in path) and not row.is_operand(start):
        # Names can be read twice, so anything that is no inner product keeps the real ⍠ and its inverse.
        names = "".join(node.text for node in path)
        if row.kind(operand) == "Name" or len(path) == 1:
            return [swap(row.nodes[axis], stand_in("⍠", f"↑@axisFor[{names}]"))]
    if row.kind(operand) == "Group" and row.glyph(operand - 1) != "." and not row.is_operand(operand):
        inside = Row(bare(row.nodes[operand]))
        is_product = inside.glyph(len(inside) - 2) == "."
    else:
        is_product = row.glyph(operand - 1) == "." and row.kind(operand) != "ArrayLiteral"
    return [swap(row.nodes[axis], stand_in("⍠", "@along"))] if is_product else []


def fold_of_product(row: Row, axis: int) -> list[Edit]:
    """In `+/⍠k⁝a×b`, each `×` collects its factors and `⍠` contracts them."""
    if row.glyph(axis - 2) != "+" or row.glyph(axis - 1) not in ("/", "⌿") or row.is_operand(axis - 2):
        return []
    end = row.term_end(axis + 1)
    if end is None or not _may_name_axes(row, axis + 1):
        return []
    return _contraction(row.nodes[axis], row, end, [])


def spaced_folds(row: Row) -> Iterator[Edit]:
    """The same where the fold ends its run, as in `b++/⍠k a×b`, and the product is in the next."""
    for at, run in enumerate(row.nodes[:-1]):
        if run.kind != "Run" or row.is_operand(at):
            continue
        inside = Row(run)
        # The run is a train. Its argument must reach the fold alone, so only arrays and primitives lead.
        start = 0
        arrays: list[str] = []
        while inside.glyph(start + 2) != "⍠" or inside.glyph(start) != "+":
            end = inside.term_end(start)
            if inside.kind(start if end is None else end) != "Function" or (end is None and start > 0):
                break
            names = [] if end is None else _array_if(inside, end - 1)
            if names is None:
                break
            arrays += names
            start = (start if end is None else end) + 1
        else:
            axis = start + 2
            if (
                inside.glyph(start + 1) in ("/", "⌿")
                and _may_name_axes(inside, axis + 1)
                and inside.term_end(axis + 1) == len(inside)
            ):
                yield from _contraction(inside.nodes[axis], row, at + 1, arrays)


def _contraction(axis: Node, row: Row, at: int, arrays: list[str]) -> list[Edit]:
    """The edits for a fold whose argument is everything in `row` from `at` on, if that is a product.

    Factors must go straight from × to the fold. They could go elsewhere in a train, or if an operator took
    × as its operand. So the helper checks that the names `arrays` hold arrays, and that no name beside a ×
    holds an operator.
    """
    while row.glyph(at) == "⊢" or (at == len(row) - 1 and row.kind(at) in ("Group", "Run")):
        row, at = (row, at + 1) if row.glyph(at) == "⊢" else (Row(row.nodes[at]), 0)
    if row.last_assign >= at:
        return []
    signs, beside = [], []
    while (end := row.term_end(at)) is not None and row.glyph(end) == "×":
        if row.kind(end + 1) in ("", "Operator", "Subscript", "Joiner"):
            break
        beside += [*_first_name(row.nodes[at]), *_first_name(row.nodes[end + 1])]
        signs.append(row.nodes[end])
        at = end + 1
    last = _array_if(row, len(row) - 1)
    if last is None and len(signs) == 1 and row.term_end(at) == len(row):
        last = []  # as a train, two factors are a fork, which is still their product
    if not 0 < len(signs) < MAX_FACTORS or last is None:
        return []
    classes = ["•nc[" + " ".join(f'"{name}"' for name in names) + "]" for names in (arrays + last, beside)]
    times = stand_in("×", f"@timesIf[{' '.join(classes)}]")
    return [swap(axis, stand_in("⍠", "@sum")), *(swap(sign, times) for sign in signs)]


def _first_name(node: Node) -> list[str]:
    node = bare(node)
    if node.kind == "Run":
        return _first_name(node.children[0])
    return [node.text] if node.kind == "Name" else []


def _array_if(row: Row, end: int) -> list[str] | None:
    """The name, if any, on which it depends that the term ending at `end` is an array. None if more does."""
    while row.glyph(end) in ("²", "³", "ₓ"):
        end -= 1
    start = row.path_start(end)
    if row.is_operand(start) or (start < end and row.kind(end) in ("Name", "Group")):
        return None
    if row.kind(start) in ("Group", "Run"):
        inside = Row(row.nodes[start])
        return _array_if(inside, len(inside) - 1)
    if row.kind(start) == "Name":
        return [row.nodes[start].text]
    return [] if row.kind(start) in ("Literal", "ArrayLiteral") else None


def arithmetic(row: Row, start: int) -> list[Node]:
    """The primitives from `start` on that are applied to the result of a fold along a named axis."""
    if row.kind(len(row) - 1) in ("Function", "Operator"):
        return []  # a train, which may be asked for its inverse
    end = start
    for at in range(start, len(row)):
        if _folds_by_name(row, at):
            end = at
        elif row.kind(at) in ("Run", "Group"):
            inside = Row(row.nodes[at])
            end = at + 2 if any(_folds_by_name(inside, inner) for inner in range(len(inside))) else end
    return [
        row.nodes[at]
        for at in range(start, end)
        if row.glyph(at) in _ARITHMETIC and row.kind(at + 1) != "Operator" and not row.is_operand(at)
    ]


def _folds_by_name(row: Row, at: int) -> bool:
    is_fold = row.glyph(at - 1) in ("/", "⌿") or row.glyph(at - 2) == "."
    return row.glyph(at) == "⍠" and is_fold and _may_name_axes(row, at + 1)
