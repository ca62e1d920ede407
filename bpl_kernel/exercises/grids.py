"""Splits a list, matrix or interval, however it is typed, into rows of cells."""

import math
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from bpl_kernel.notation import NotationError, evaluate

Grid: TypeAlias = list[list[str]]
MAX_WRAPPINGS = 4
MAX_LABEL = 200
_WRAPPING = re.compile(
    r"\$|(?<!\\)\\[\[\]()]|\\(left|right|[bB]igg?[lr]?)\b|\\hline|(?<!\\)\\[,; ]|\\q?quad"
    r"|^```\w*$|^(?=.*---)[-|: ]+$",
    re.MULTILINE,
)
_LABEL = re.compile(r"[^=\n]{1,40}[=∈]\s*(?=\S)|(np\.)?(array|matrix)(?=\()|c(?=\()")
_INTERVAL = re.compile(
    r"(?:from |between )?([^,;\n]+?)\s*(±|\\pm\b|\+/-|\+- | to | and )\s*([^,;\n]+)", re.IGNORECASE
)
_LESS, _MORE = r"(≤|<=|\\leq?\b|<)", r"(≥|>=|\\geq?\b|>)"
_VARIABLE = r"\s*\\?[^\W\d]+\s*"
_ROWS = r"\n|;|\\\\|⋄"
_RULED = r"&|\t"
# In order: the first that gives the wanted shape is what was meant. The third lets `0,5` be one cell.
_BETWEEN_CELLS = (",", r",\s", r"(?!)", r"(?<![-+*/^=,\s])\s+(?![-+]\s|[*/^=%\s])")


def _outside_brackets(text: str) -> str:
    """`text` at the same length, with whatever is inside brackets blanked."""
    depth, kept = 0, []
    for character in text:
        depth -= character in ")]}"
        kept.append(character if depth <= 0 else "_")
        depth += character in "([{"
    return "".join(kept)


def split(text: str, separator: str) -> list[str]:
    edges = [0, *(at for found in re.finditer(separator, _outside_brackets(text)) for at in found.span())]
    return [text[a:b].strip() for a, b in zip(edges[::2], [*edges[1::2], len(text)], strict=True)]


def _is_bracketed(text: str) -> bool:
    return bool(re.fullmatch(r"[(\[{]_*[)\]}]", _outside_brackets(text)))


def _bare(text: str) -> str:
    """Without LaTeX's trimmings, a closing full stop, or a name before its brackets."""
    text = re.sub(r"\\begin\{(array\}\{[^}]*|\w+)\}", "[", _WRAPPING.sub("", text))
    text = re.sub(r"\\end\{\w+\}", "]", text).replace(r"\{", "{").replace(r"\}", "}")
    text = re.sub(" +", " ", text).strip().removesuffix(".").replace("，", ",")
    while (label := _LABEL.match(text)) and _is_bracketed(rest := text[label.end() :]):
        text = rest
    return _as_interval(text) or re.sub(r"\]\s*\[", "],[", text)


def _as_interval(text: str) -> str:
    """`0 ≤ p < 1` as `[0, 1)`, and `y > 0` as `(0, ∞)`; or else ""."""
    if found := re.fullmatch(rf"([^,;<≤]+){_LESS}{_VARIABLE}{_LESS}([^,;]+)", text):
        low, above, below, high = found.groups()
    elif found := re.fullmatch(rf"{_VARIABLE}{_MORE}([^,;]+)", text):
        (above, low), below, high = found.groups(), "<", "∞"
    else:
        return ""
    return f"{'(' if above in '<>' else '['}{low}, {high}{')' if below == '<' else ']'}"


@lru_cache(maxsize=256)
def computed(text: str) -> Grid | None:
    """The entries of one expression with a matrix in it, such as a multiple or a power."""
    lines = _lines(text, (), ())
    if (
        len(lines) != 1
        or len(_cells(lines[0], ",")) != 1
        or not re.search(r"[(\[].*[,&]", lines[0], re.DOTALL)
    ):
        return None
    try:
        value = evaluate(text, {})
    except NotationError:
        return None
    if not isinstance(value, list) or not value:
        return None
    rows = value if isinstance(value[0], list) else [value]
    is_plain = all(isinstance(entry, float) and math.isfinite(entry) for row in rows for entry in row)
    return [list(map(_entry, row)) for row in rows] if is_plain else None


def _entry(number: float) -> str:
    """A fraction if it is surely one, and otherwise a decimal."""
    near = Fraction(number).limit_denominator(10**6)
    return str(near) if abs(near - Fraction(number)) <= abs(number) * 1e-15 else f"{number:.20f}"


def ends_of(text: str) -> str:
    """The brackets round the whole of `text`, if it has them."""
    text = _bare(text)
    return text[0] + text[-1] if _is_bracketed(text) else ""


def plain_label(label: str) -> str:
    return label.replace("$", "").strip()


def _same(text: str, label: str) -> bool:
    return "".join(text.casefold().split()) == "".join(_WRAPPING.sub("", label).casefold().split())


def _unlabelled(lines: list[str], labels: Sequence[str]) -> list[str]:
    """What follows each of `labels`, which is blank for one left out; nothing if a line has no label."""
    found: dict[str, str] = {}
    for line in lines:
        marks = re.finditer(r"[:=|&\t,]", line[:MAX_LABEL])
        pairs = [
            (label, line[m.end() :]) for m in marks for label in labels if _same(line[: m.start()], label)
        ]
        if not pairs or pairs[-1][0] in found:
            return []
        found[pairs[-1][0]] = pairs[-1][1].strip()
    return [found.get(label, "") for label in labels] if found else []


def _lines(text: str, rows: Sequence[str], columns: Sequence[str]) -> list[str]:
    text = _bare(text)
    for _ in range(MAX_WRAPPINGS):
        text = text[1:-1].strip() if _is_bracketed(text) else text
    lines = [line.removesuffix(",").strip() for line in split(text, _ROWS)]
    lines = ["&".join(split(line.strip("|"), r"\|")) if line[0] == "|" else line for line in lines if line]
    if columns and lines:
        first = split(lines[0], rf"{_RULED}|,")[-len(columns) :]
        lines = lines[len(first) == len(columns) and all(map(_same, first, columns)) :]
    pieces = [piece for line in lines for piece in split(line, ",")]
    if len(pieces) > 1 and all(_is_bracketed(piece) and _has_cells(piece) for piece in pieces):
        lines = pieces
    if len(rows) == 1:
        lines = _unlabelled(lines, rows) or lines
    if len(rows) > 1:
        return _unlabelled(lines, rows) or _unlabelled(pieces, rows) or lines
    return _unlabelled(pieces, columns) or lines


def _has_cells(bracketed: str) -> bool:
    return bracketed[0] == "[" or len(split(bracketed[1:-1], ",")) > 1


def _cells(line: str, separator: str) -> list[str]:
    inner = line[1:-1].strip() if _is_bracketed(line) and _has_cells(line) else line
    return ruled if len(ruled := split(inner, _RULED)) > 1 else split(inner, separator)


def readings(text: str, rows: Sequence[str] = (), columns: Sequence[str] = ()) -> Iterator[Grid]:
    """The ways of splitting `text`, with the plainest first."""
    if grid := computed(text):
        yield grid
    lines = _lines(text, rows, columns)
    yield from ([_cells(line, separator) for line in lines] for separator in _BETWEEN_CELLS[:3])
    if len(lines) == 1 and (interval := _INTERVAL.fullmatch(lines[0])):
        a, word, b = interval.groups()
        yield [[a, b]] if word[0] == " " else [[f"({a}) - ({b})", f"({a}) + ({b})"]]
    yield [_cells(line, _BETWEEN_CELLS[3]) for line in lines]


def _headings(text: str, columns: Sequence[str]) -> Iterator[list[str]]:
    """`columns` in the order of the first line, if that is a line of them."""
    first = split("".join(_lines(text, (), ())[:1]), rf"{_RULED}|,")[-len(columns) :]
    order = [label for cell in first for label in columns if _same(cell, label)]
    if columns and sorted(order) == sorted(set(columns)):
        yield order


def fitted(
    text: str, shape: tuple[int, int], rows: Sequence[str], columns: Sequence[str]
) -> list[str] | None:
    """The cells in row order, or None if `text` has not that shape. A list may run across or down."""
    height, width = shape
    for order in _headings(text, columns):
        if order != list(columns) and (cells := fitted(text, shape, rows, order)):
            return [cells[row * width + order.index(label)] for row in range(height) for label in columns]
    grids = list(readings(text, rows, columns))
    for grid in grids:
        grid = [[""] * width if row == [""] and min(shape) > 1 else row for row in grid]
        widths = list(map(len, grid))
        if widths in ([width] * height, [height * width]) or (1 in shape and widths == [1] * max(shape)):
            return [cell for row in grid for cell in row]
    wrapped = [cell for row in grids[0] for cell in row]
    return wrapped if 1 in shape and len(wrapped) == max(shape) else None
