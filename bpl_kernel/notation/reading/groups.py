"""Reads what stands in brackets, and LaTeX's matrices and cases."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile, pairwise

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.reading import calculus, chance, operators
from bpl_kernel.notation.reading.calls import argument, listed
from bpl_kernel.notation.reading.context import Reader
from bpl_kernel.notation.reading.item import END, Item, Items, Row, has, rows_in, spelling, split
from bpl_kernel.notation.reading.scripts import has_array, scripted
from bpl_kernel.notation.reading.terms import evaluated, numeric
from bpl_kernel.notation.tree import Name, Node

_FUNCTIONS = {"⌊⌋": "floor", "⌈⌉": "ceiling", "⟦⟧": "indicator"}


def group(r: Reader, item: Item, row: Row) -> Node:
    if item.type == "TABLE":
        return scripted(r, _table(r, item, False), item.scripts)
    parts: Sequence[Item] = item.parts
    if not parts:
        raise item.error("These brackets hold nothing.", "Finish the formula, or remove them.")
    if len(parts) == 1 and parts[0].type == "TABLE" and item.text != "‖‖" and not parts[0].scripts:
        table = _table(r, parts[0], item.text == "⦃⦄")
        return scripted(r, t.Call("det", (table,)) if item.text == "||" else table, item.scripts)
    if item.text == "‖‖":
        order = item.script("_")
        how = [_order(r, order, item)] if order else []
        return scripted(r, t.Call("norm", (r.expression(parts, item), *how)), item.bare("_").scripts)
    if item.text == "||":
        return scripted(r, _bars(r, item), item.scripts)
    if item.text in _FUNCTIONS:
        return scripted(r, t.Call(_FUNCTIONS[item.text], (r.clause(parts, item),)), item.scripts)
    if item.text == "⟨⟩" and item.script("_") and not has(parts, "COMMA", "MID"):  # a physicist's expectation
        return chance.moment(r, item, "E", Row([replace(item, text="[]", scripts=[])]))
    if item.text == "⟨⟩":
        sides = tuple(
            r.expression(side, item) for side in split(parts, lambda part: part.type in ("COMMA", "MID"))[0]
        )
        return scripted(r, t.Call("inner", sides) if len(sides) == 2 else _angled(sides), item.scripts)
    if r.lenient and (joined := _concatenated(r, item)):
        return scripted(r, joined, item.scripts)
    is_set = item.text == "⦃⦄" and item.script("_") and (has(item.script("_"), "LINK") or r.lenient)
    if is_set or (r.lenient and _is_sequence(item)):
        found = operators.bindings(r, item, True)
        with r.within({name.key: name.kind for binding in found for name in binding.name.names}):
            body = _inside(r, replace(item, text="{}"))
        for binding in reversed(found):
            body = t.Big("set" if is_set else "list", binding.name, binding.domain, body, binding.such_that)
        return body
    below = item.script("_")
    is_point = r.lenient and len(below) > 2 and below[1].is_("LINK", "=") and not has(parts, "COMMA")
    if item.text == "[]" and below and (item.script("^") or is_point) and below[0].text not in "+ijk":
        return evaluated(r, r.expression(parts, item), item)
    if item.text == "()" and (found_ := _derivative_operator(r, item, row)):
        return found_
    return scripted(r, _inside(r, item), item.scripts)


def _is_sequence(item: Item) -> bool:
    """Whether a subscript runs over the index of what is in the brackets, as in (x_i)_{i=1}^n."""
    below = item.script("_")
    indices = {spelling([part]) for row in rows_in(item.parts) for name in row for part in name.script("_")}
    return item.text in ("()", "[]") and has(below, "LINK") and below[0].text in indices


def _order(r: Reader, order: Sequence[Item], item: Item) -> Node:
    """Which norm a subscript names."""
    word = spelling(order)
    if word in ("F", "∞", "*") or word.lower() in ("fro", "frob"):
        return t.Text(word[0].upper())
    if r.lenient and (has(order, "COMMA") or [part.type for part in order] == ["NUMBER"] * 2):
        return t.Text(" ".join(spelling([part]) for part in order if part.type != "COMMA"))
    return r.expression(order, item)


def _angled(sides: tuple[Node, ...]) -> Node:
    return t.Moment("E", sides) if len(sides) == 1 else t.Collection("()", sides)


def _concatenated(r: Reader, item: Item) -> Node | None:
    """Vectors put end to end: [h; x], [h ‖ x], or [h, x] where they are known to be vectors."""
    parts, signs = split(item.parts, lambda part: part.type in ("COMMA", "SEMI") or part.is_("MID", "‖"))
    kinds = {sign.type for sign in signs}
    if len(kinds) != 1 or not all(parts) or (item.text != "[]" and (item.text, kinds) != ("()", {"MID"})):
        return None
    if item.scripts or any(has(part, "LINK", "KEYWORD", "MID", "COLON") for part in parts):
        return None
    sides = tuple(r.expression(part, item) for part in parts)
    are_vectors = any(getattr(side, "kind", "") == "vector" for side in sides)
    is_state = parts[0][0].text == "h" and bool(parts[0][0].script("_")) and t.DOTS not in sides
    return t.Call("concat", sides) if are_vectors or is_state or kinds == {"MID"} else None


def _derivative_operator(r: Reader, item: Item, row: Row) -> Node | None:
    """(d/dx) f(x)."""
    parts = item.parts
    if len(parts) == 4 and parts[1].is_("TIMES", "/") and not item.scripts:
        return calculus.derivative(r, parts[:1], parts[2:], row)
    return None


def _is_set(parts: Sequence[Item]) -> bool:
    """Whether this is a set in braces, or the neighbours 𝒩(i)."""
    is_neighbours = len(parts) == 2 and parts[0].text == "N" and parts[1].type == "GROUP"
    return is_neighbours or (len(parts) == 1 and parts[0].is_("GROUP", "⦃⦄"))


def _is_counted(r: Reader, bars: Item) -> bool:
    """Whether the letter in |C| is a set: a sum runs over it or up to its size, or it meets another."""
    letter = bars.parts[0].text
    for row in rows_in(r.items):
        for item, after in pairwise([*row, END]):
            if item.is_("LINK", "∈", "⊆") and after.text == letter:
                return True
            if "JOIN" in (item.type, after.type) and letter in (item.text, after.text):
                return True
            if item.is_("OPERATOR", "sum", "product") and spelling(item.script("^"))[:1] == letter:
                return True
    return False


def _is_matrix_valued(function: Name) -> bool:
    return function.text in ("K", "Σ", "J") or ("bold" in function.marks and function.text.isupper())


def _bars(r: Reader, item: Item) -> Node:
    if r.lenient and (has(item.parts, "JOIN") or _is_set(item.parts)):
        return t.Call("size", (r.clause(item.parts, item),))
    inside = numeric(r.expression(item.parts, item), item)
    if isinstance(inside, t.SetOf):
        return t.Call("size", (inside,))
    if r.lenient and isinstance(inside, t.Apply) and _is_matrix_valued(inside.function):
        return t.Call("det", (inside,))
    names = [inside] if isinstance(inside, Name) else []
    if (
        names
        and r.lenient
        and names[0].text.isupper()
        and names[0].kind not in t.ARRAYS
        and ("cal" in names[0].marks or names[0].text in "DSVB" or _is_counted(r, item))
    ):
        return t.Call("size", (replace(names[0], kind="set"),))
    matrices = any(name.kind in ("matrix", "covariance") or name.text == "Σ" for name in inside.free)
    matrices = matrices or t.IDENTITY in inside.nodes
    is_determinant = matrices and not any(name.kind in ("vector", "random vector") for name in inside.free)
    return t.Call("det" if is_determinant and (has_array(inside) or names) else "abs", (inside,))


def _inside(r: Reader, item: Item) -> Node:
    parts: Sequence[Item] = item.parts
    if has(parts, "KEYWORD") and (item.text != "⦃⦄" or not has(parts, "COLON", "MID")):
        return r.statement(parts, item)
    sides, bars = split(parts, lambda part: part.type in ("COLON", "MID") or part.is_("KEYWORD", "such that"))
    if item.text in ("⦃⦄", "{}") and bars and all(sides) and not bars[0].scripts:
        rest = parts[parts.index(bars[0]) + 1 :]
        return t.SetOf(r.clause(sides[0], item), r.statement(rest, item))
    rows, semicolons = split(parts, lambda part: part.type == "SEMI")
    if semicolons and item.text in ("[]", "()") and not has(parts, "LINK"):
        is_spaced = all(part.type in ("NUMBER", "SEMI") for part in parts)  # [1 2; 3 4]
        return _matrix(r, item, [[[part] for part in line] if is_spaced else listed(line) for line in rows])
    if not has(parts, "COMMA", "SEMI"):
        inside = r.clause(parts, item)
        if item.text == "⦃⦄" and (
            isinstance(inside, Name | t.Number)
            or (isinstance(inside, t.Negate) and isinstance(inside.operand, t.Number))
        ):
            return t.Collection("{}", (inside,))
        return replace(inside, closed=True) if isinstance(inside, t.Big) else inside
    if (has(parts, "LINK") and item.text in ("{}", "⦃⦄")) or semicolons:
        return r.statement(parts, item)
    items = tuple(argument(r, part, item) for part in listed(parts))
    if item.text in ("[]", "()") and all(
        isinstance(part, t.Collection) and part.brackets == "[]" for part in items
    ):
        return _matrix(r, item, [listed(line[0].parts) for line in listed(parts)])
    return t.Collection("{}" if item.text == "⦃⦄" else item.text, items)


def _matrix(r: Reader, item: Item, rows: Sequence[Sequence[Items]]) -> Node:
    if len({len(line) for line in rows}) != 1 and not r.lenient:
        raise item.error(
            "The rows of this matrix differ in length.", "Give each row the same number of entries."
        )
    columns = max(map(len, rows), default=0)
    if not columns:
        raise item.error("This matrix has no entries.", "Fill it in, or remove it.")
    cells = (cell for line in rows for cell in [*line, *[[]] * (columns - len(line))])
    return t.Matrix(
        columns, tuple(r.expression(cell, item) if cell or not r.lenient else t.ZERO for cell in cells)
    )


def _table(r: Reader, item: Item, braced: bool) -> Node:
    if not (braced or item.text.endswith("cases")):
        matrix = _matrix(r, item, item.parts)
        return t.Call("det", (matrix,)) if item.text == "vmatrix" else matrix
    found: Items = []
    for line in item.parts:
        value, *rest = line
        condition = [part for cell in rest for part in cell]
        condition = list(dropwhile(lambda part: part.type in ("GAP", "COMMA"), condition))
        condition = condition[0].inside if len(condition) == 1 else condition
        keyword = (
            []
            if not condition or condition[0].type == "KEYWORD"
            else [Item("KEYWORD", "if", condition[0].at)]
        )
        while value and value[-1].type in ("COMMA", "GAP", "COLON"):
            value = value[:-1]
        found += [*value, *keyword, *condition, Item("BREAK", "", item.at)]
    return r.statement(found, item)
