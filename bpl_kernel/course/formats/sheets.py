"""CSV as people and spreadsheets save it, and CSV that a spreadsheet will not run."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.files import read_text

MAX_BYTES = 20 << 20
MAX_TITLE_ROWS = 30
_DELIMITERS = ",;\t|"
csv.field_size_limit(MAX_BYTES)


def heading(text: str) -> str:
    """A heading as it is compared: `Student_ID`, `studentId` and ` student id ` are the same."""
    return re.sub(r"[\W_]+", "", text.casefold())


@dataclass(frozen=True)
class Sheet:
    """`grid` is the whole file, so that it can be written back with only some cells changed."""

    file: Path
    delimiter: str
    grid: list[list[str]]
    top: int
    rows: list["Row"] = field(default_factory=list)

    @property
    def where(self) -> str:
        """The place of the headings."""
        return f"{self.file}, line {self.top + 1}"

    @property
    def headings(self) -> list[str]:
        return self.grid[self.top]

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {heading(text): index for index, text in reversed(list(enumerate(self.headings)))}

    def column(self, *names: str) -> int | None:
        """The column of the first of `names` that the sheet has."""
        return next((self._columns[key] for name in names if (key := heading(name)) in self._columns), None)


@dataclass(frozen=True)
class Row:
    sheet: Sheet = field(repr=False)
    line: int
    cells: list[str]

    @property
    def where(self) -> str:
        return f"{self.sheet.file}, line {self.line}"

    def get(self, *names: str) -> str:
        index = self.sheet.column(*names)
        text = "" if index is None else self.cells[index].replace("\xa0", " ").strip()
        # Undo the ways of keeping a cell as text: ours, and Excel's ="007".
        return re.sub(r"^'(?=[=+@\d-])|^=\"(.*)\"$", lambda match: match[1] or "", text)

    def number(self, *names: str) -> float | None:
        text = self.get(*names)
        try:
            return number(text) if text else None
        except ValueError as error:
            raise CourseError(f"{self.where}: {error}") from None


def number(text: str) -> float:
    """A mark, with a decimal point or comma. Marks are small, so a comma never separates thousands."""
    cleaned = "".join(unicodedata.normalize("NFKC", text).replace(",", ".").replace("−", "-").split())
    if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", cleaned) and math.isfinite(float(cleaned)):
        return float(cleaned)
    raise ValueError(f"{text!r} is not a number; write it like 2.5")


def read_limited(file: Path) -> str:
    if file.is_file() and file.stat().st_size > MAX_BYTES:
        raise CourseError(f"{file} is larger than the limit of {MAX_BYTES >> 20} MB")
    return read_text(file)


def read_sheet(file: Path, wanted: Sequence[str]) -> Sheet:
    return parse_sheet(file, read_limited(file), wanted)


def parse_sheet(file: Path, text: str, wanted: Sequence[str]) -> Sheet:
    """The table whose heading row has one of `wanted`; with none wanted, the first wide row."""
    if text.startswith(("PK\x03", "ÐÏ")):
        raise CourseError(f"{file} is a workbook; save it as CSV")
    text = re.sub(r"\Asep=.$|^```\w*$", "", text, flags=re.MULTILINE).replace("\0", "")
    keys = {heading(name) for name in wanted}
    best: tuple[tuple[int, int, int], Sheet, list[int]] | None = None
    for delimiter in _DELIMITERS:
        grid, lines = _parse(text, delimiter)
        for top, cells in enumerate(grid[:MAX_TITLE_ROWS]):
            known = len(keys & set(map(heading, cells)))
            rank = (known, sum(bool(cell.strip()) for cell in cells), -top)
            if (known or not wanted) and (best is None or rank > best[0]):
                best = (rank, Sheet(file, delimiter, grid, top), lines)
    if best is None:
        names = ", ".join(wanted[:4])
        raise CourseError(
            f"{file} has no heading row; its first row should name the columns, such as {names}"
        )
    _, sheet, lines = best
    _check_quotes(file, text, sheet, lines)
    width = len(sheet.headings)
    for cells, line in zip(sheet.grid[sheet.top + 1 :], lines[sheet.top + 1 :], strict=True):
        if any(cell.strip() for cell in cells[width:]):
            raise CourseError(
                f"{file}, line {line}: there are more cells than headings; put quotes round any cell that "
                f"holds {sheet.delimiter!r}"
            )
        cells.extend([""] * (width - len(cells)))
        repeated = list(map(heading, cells)) == list(map(heading, sheet.headings))
        if any(cell.strip() for cell in cells) and not cells[0].startswith("# ") and not repeated:
            sheet.rows.append(Row(sheet, line, cells))
    return sheet


def _check_quotes(file: Path, text: str, sheet: Sheet, lines: list[int]) -> None:
    """A cell that runs over several lines must be quoted rightly, or it has taken in the rows below."""
    source = text.split("\n")
    for cells, start, end in zip(sheet.grid, lines, [*lines[1:], len(source) + 1], strict=True):
        if any("\n" in cell for cell in cells):
            row = io.StringIO("\n".join(source[start - 1 : end - 1]))
            try:
                list(csv.reader(row, delimiter=sheet.delimiter, skipinitialspace=True, strict=True))
            except csv.Error:
                raise CourseError(
                    f"{file}, line {start}: a quotation mark is never closed; close it, or remove it"
                ) from None


def _parse(text: str, delimiter: str) -> tuple[list[list[str]], list[int]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter)
    grid, lines, line = [], [], 1
    try:
        for cells in reader:
            grid.append(cells)
            lines.append(line)
            line = reader.line_num + 1
    except csv.Error:
        return [], []
    if re.search(f'{re.escape(delimiter)} +"', text):
        # Typed by hand, with a space before a quoted cell.
        again = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))
        grid = again if len(again) == len(grid) else grid
    return grid, lines


def as_text(cell: str) -> str:
    """`cell` such that no spreadsheet takes it for a formula."""
    return "'" + cell if re.match(r"\s*[=+@-]|[\t\r]", cell) else cell


def dumps(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(rows)
    return buffer.getvalue()
