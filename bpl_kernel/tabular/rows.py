"""Finds the headings and the rows of data in a CSV file's text."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from bpl_kernel.tabular.request import Options, TableError

MAX_ROWS = 200_000
MAX_COLUMNS = 500
MAX_CELLS = 2_000_000
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 1 << 18
# Commas come last, since the other separators are chosen when cells hold commas.
_DELIMITERS = "\t;|,"
_NUMBER = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?", re.IGNORECASE)
_YEAR = re.compile(r"(1[89]|2[01])\d\d")
_TOTAL = re.compile(r"(grand )?(totals?|sum|mean|average)\W*", re.IGNORECASE)
_NOT_A_ROW = re.compile(r"^(sep=.|```\w*|(?=.*\|)(?=.*---)[-|: ]+| +)$", re.MULTILINE)


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


@dataclass(frozen=True)
class Rows:
    """Every row is as wide as `headings`. `skipped` are the lines with text that is not data."""

    delimiter: str
    headings: list[str]
    rows: list[Row]
    skipped: list[int]


def read_rows(text: str, options: Options) -> Rows:
    if text.startswith(("PK\x03", "ÐÏ")):
        raise TableError("it is a workbook; save it as CSV")
    text = unicodedata.normalize("NFC", re.sub(r"\r*\n|\r", "\n", text)).strip("\0\x1a")
    text = _NOT_A_ROW.sub("", re.sub("[\ufeff\u200b]", "", text).replace("\xa0", " "))
    if "\0" in text:
        raise TableError("it is not text; save it as CSV")
    delimiter = max(_DELIMITERS, key=lambda each: _fit(text, each))
    try:
        return _split(text, delimiter, options)
    except TableError:
        if delimiter != "," or not (line := _comma_in_one_column(text)):
            raise
    if not options.decimal:
        raise TableError(
            f"line {line}: it has a comma, and the heading has none; name every column, or if this is one "
            "column of numbers add decimal=comma or decimal=point to the line that loads it"
        )
    return _split(text, ";", options)


def _comma_in_one_column(text: str) -> int | None:
    """The first line with a comma, if each such line is one number and the heading has none."""
    lines = [line.strip() for line in text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]]
    found = [at for at, line in enumerate(lines) if "," in line]
    if found and any(lines[: found[0]]) and all(_NUMBER.fullmatch(lines[at].rstrip("% ")) for at in found):
        return found[0] + 1
    return None


def _split(text: str, delimiter: str, options: Options) -> Rows:
    rows = list(islice(_parsed(text, delimiter), 2 * MAX_ROWS))
    if sum(any(row.cells) for row in rows) > MAX_ROWS + 1 or len(rows) == 2 * MAX_ROWS:
        raise TableError(f"it has more than the limit of {MAX_ROWS:,} rows; take a sample of it")
    top = _top(rows)
    if top is None:
        raise TableError("it is empty")
    head = rows[top]
    if len(head.cells) > MAX_COLUMNS or len(head.cells) * (len(rows) - top - 1) > MAX_CELLS:
        raise TableError(f"it is past the limit of {MAX_COLUMNS} columns or {MAX_CELLS:,} cells; keep fewer")
    body, skipped = _body(rows[top + 1 :], head, delimiter)
    if not body:
        raise TableError(f"line {head.line}: there are no rows below the headings")
    if (gap := next((row for row in body if not row.cells), None)) and "" not in options.missing:
        raise TableError(
            f'line {gap.line} is empty; remove it, or if it is a missing value add missing="" to the line '
            "that loads it"
        )
    body = [Row(row.line, (row.cells + [""] * len(head.cells))[: len(head.cells)]) for row in body]
    if body[0].filled and not any(cell.strip("-–—") for cell in body[0].cells):
        raise TableError(f"line {body[0].line} looks like part of the headings, not data; remove it")
    kept = [at for at, name in enumerate(head.cells) if name or any(row.cells[at] for row in body)]
    if len(kept) < len(head.cells):
        body = [Row(row.line, [row.cells[at] for at in kept]) for row in body]
    return Rows(delimiter, _headings(head, kept), body, [r.line for r in rows[:top] if r.filled] + skipped)


def _parsed(text: str, delimiter: str) -> Iterator[Row]:
    # A space between a closing quote and the separator is only padding.
    text = re.sub(rf'(?<!")" +(?={re.escape(delimiter)}|$)', '"', text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield Row(line, [cell.strip() for cell in cells])
            line = reader.line_num + 1
    except csv.Error:
        raise TableError(
            f"line {line}: a quotation mark is not closed at the end of its cell; close it, or remove it"
        ) from None


def _is_comment(row: Row) -> bool:
    return bool(row.cells) and row.cells[0].startswith("# ")


def _top(rows: list[Row]) -> int | None:
    """The index of the headings. A title above them is one cell, or is set off by an empty row."""
    used = [at for at, row in enumerate(rows[:_SAMPLE_LINES]) if row.filled and not _is_comment(row)]
    width = sorted(rows[at].filled for at in used)[len(used) * 3 // 4] if used else 0
    for at in used:
        is_set_off = any(not row.filled for row in rows[at + 1 : at + 6]) and rows[at].filled < width - 1
        is_unnamed_first = len(rows[at].cells) == width and not rows[at].cells[0]
        if width == 1 or is_unnamed_first or (rows[at].filled > 1 and not is_set_off):
            return at
    return None


def _fit(text: str, delimiter: str) -> tuple[float, ...]:
    """Whether `delimiter` splits the first rows into columns, how evenly, and how soon."""
    rows: list[Row] = []
    try:
        for row in islice(_parsed(text[:_SAMPLE_CHARACTERS], delimiter), _SAMPLE_LINES):
            rows.append(row)
    except TableError:
        rows.append(Row(0, []))
    top = _top(rows)
    widths = [len(r.cells) for r in rows[top or 0 :] if (r.filled and not _is_comment(r)) or not r.line]
    if top is None or widths[0] == 1:
        return 0, max(widths, default=0) == 1, delimiter == ","
    return 1, round(sum(width >= widths[0] for width in widths) / len(widths), 1), -top


def _body(rows: list[Row], head: Row, delimiter: str) -> tuple[list[Row], list[int]]:
    width = len(head.cells)
    named = max(at for at, name in enumerate(head.cells, start=1) if name)
    end = max((at for at, row in enumerate(rows, start=1) if row.filled), default=0)
    # Below the last empty row, lines of one cell are notes.
    gap = max((at for at, row in enumerate(rows[:end]) if not row.filled), default=end)
    has_notes = named > 1 and all(row.filled == 1 and _is_words(row.cells[0]) for row in rows[gap + 1 : end])
    body, skipped = [], []
    for at, row in enumerate(rows[:end]):
        if not row.filled and named > 1:
            continue
        if _is_comment(row) or row.cells == head.cells or (has_notes and at > gap):
            skipped.append(row.line)
        elif any(row.cells[width:]):
            raise TableError(
                f"line {row.line}: there are more cells than headings; name every column, "
                f"and put quotes round any cell that holds {delimiter!r}"
            )
        elif len(row.cells) < named and row.filled:
            raise TableError(
                f"line {row.line}: there are fewer cells than the {named} headings; "
                f"keep a {delimiter!r} for each missing value, or remove the line"
            )
        else:
            body.append(row)
    label = next(filter(None, body[-1].cells), "") if len(body) > 2 else ""
    if _TOTAL.fullmatch(label) and not any(label in row.cells for row in body[:-1]):
        raise TableError(f"line {body[-1].line}: {label!r} looks like a summary, not data; remove the line")
    return body, skipped


def _is_words(cell: str) -> bool:
    return bool(cell) and not _NUMBER.fullmatch(cell)


def _headings(head: Row, kept: list[int]) -> list[str]:
    names = [" ".join(head.cells[at].split()) or f"column_{at + 1}" for at in kept]
    years = sum(bool(_YEAR.fullmatch(name)) for name in names)
    for name in names:
        if _NUMBER.fullmatch(name) and not (_YEAR.fullmatch(name) and years > 1):
            raise TableError(
                f"line {head.line}: {name} looks like data, not a heading; the first row should name each "
                "column in words"
            )
        if names.count(name) > 1:
            raise TableError(f"line {head.line}: two columns are headed {name!r}; rename one")
    return names
