"""Decides whether each column holds numbers or text, and reads its cells."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from bpl_kernel.tabular.request import Options, TableError
from bpl_kernel.tabular.rows import Rows

_MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "<na>"})
_NO_NUMBER = frozenset({"-", "--", "–", "—", "?", ".", "none", "missing"})
_TRUTH = {"true": "1.0", "false": "0.0"}
_FORM = (
    r"(?P<sign>[-+]?)[$£€¥]? ?(?P<inner>-?)"
    r"(?P<whole>[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}}|\d*)"
    r"(?:[{mark}](?P<fraction>\d*))?"
    r"(?P<power>e[-+]?\d{{1,3}})? ?(?P<unit>[%$£€¥]?)"
)
_FORMS = {
    "point": re.compile(_FORM.format(group=",", mark="."), re.IGNORECASE),
    "comma": re.compile(_FORM.format(group=".", mark=","), re.IGNORECASE),
}
# Leading zeros, or more digits than a float keeps.
_CODE = re.compile(r"0\d+|\d{16,}")


@dataclass(frozen=True)
class Column:
    """A missing cell is empty."""

    name: str
    cells: list[str]
    is_numeric: bool


def _number(cell: str, decimal: str) -> str | None:
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("¯", "-")
    found = _FORMS[decimal].fullmatch(re.sub(r"^\((.*)\)$", r"-\1", text))
    if not found or not (found["whole"] or found["fraction"]) or (found["sign"] and found["inner"]):
        return None
    whole = re.sub(r"\D", "", found["whole"])
    number = Decimal(
        f"{found['sign']}{found['inner']}{whole}.{found['fraction'] or ''}{found['power'] or ''}"
    )
    value = float(number / 100 if found["unit"] == "%" else number)
    return repr(value) if abs(value) < float("inf") else None


class _Reading:
    """One column's distinct cells, as numbers with each decimal mark."""

    def __init__(self, rows: Rows, at: int, options: Options) -> None:
        self.name, self._rows, self._at = rows.headings[at], rows, at
        self._cells = [row.cells[at] for row in rows.rows]
        distinct = dict.fromkeys(self._cells)
        self._present = [c for c in distinct if c.casefold() not in _MISSING and c not in options.missing]
        if "NA" in distinct and self._present and all(re.fullmatch("[A-Z]{2}", c) for c in self._present):
            self._present.append("NA")  # Among such codes it is a place.
        values = [cell for cell in self._present if cell.casefold() not in _NO_NUMBER]
        is_text = self.name in options.text or any(map(_CODE.fullmatch, values))
        is_truth = all(cell.casefold() in _TRUTH for cell in values)
        self.numbers = {
            decimal: {c: _TRUTH[c.casefold()] if is_truth else _number(c, decimal) for c in values}
            for decimal in (() if is_text else _FORMS)
        }
        self._words = {cell for cell in values if all(read[cell] is None for read in self.numbers.values())}
        count = sum(cell in self._words for cell in self._cells)
        self.is_numeric = not is_text and 2 * count <= sum(
            map(self.numbers["point"].__contains__, self._cells)
        )

    def fault(self, cell: str, problem: str) -> TableError:
        line = self._rows.rows[self._cells.index(cell)].line
        return TableError(f"line {line}: {cell[:40]!r} in the column {self.name} {problem}")

    def only_with(self, decimal: str) -> bool:
        """Whether some cell is a number with this decimal mark, and is none with the other."""
        other = self.numbers["comma" if decimal == "point" else "point"]
        return any(value is not None and other[cell] is None for cell, value in self.numbers[decimal].items())

    def as_text(self) -> Column:
        present = set(self._present)
        return Column(self.name, [cell if cell in present else "" for cell in self._cells], False)

    def as_numbers(self, decimal: str) -> Column:
        """With no `decimal`, every cell must read the same with either."""
        numbers = self.numbers[decimal or "point"]
        heading = f'"{self.name}"' if " " in self.name else self.name
        for cell, value in numbers.items():
            if cell in self._words:
                mend = f"correct it, or add missing={cell[:40]} or text={heading} to the line that loads it"
                raise self.fault(cell, f"is not a number, though most are; {mend}")
            if value is None:
                raise self.fault(cell, f"is not written with a decimal {decimal}, as others are; correct it")
            if not decimal and value != self.numbers["comma"][cell]:
                mend = "add decimal=point or decimal=comma to the line that loads it"
                raise self.fault(cell, f"may have a decimal mark or a thousands separator; {mend}")
        bare = [cell for cell, value in numbers.items() if "%" not in cell and value != "0.0"]
        if bare and any("%" in cell for cell in numbers):
            raise self.fault(bare[0], "has no %, though others do; write them all alike")
        return Column(self.name, [numbers.get(cell) or "" for cell in self._cells], True)


def read_columns(rows: Rows, options: Options) -> list[Column]:
    for name in options.text:
        if name not in rows.headings:
            raise TableError(f"it has no column {name}; its columns are {', '.join(rows.headings)[:200]}")
    readings = [_Reading(rows, at, options) for at in range(len(rows.headings))]
    shown = {id(r): [mark for mark in _FORMS if r.only_with(mark)] for r in readings if r.is_numeric}
    in_file = {mark for marks in shown.values() for mark in marks}

    def decimal(reading: _Reading) -> str:
        if options.decimal or shown[id(reading)]:
            return options.decimal or shown[id(reading)][0]
        if len(in_file) == 1:
            return next(iter(in_file))
        # Only where semicolons part the cells is `1.234` likely to be a thousand.
        is_plain = rows.delimiter != ";" and not any("," in cell for cell in reading.numbers["point"])
        return "point" if is_plain and not in_file else ""

    return [r.as_numbers(decimal(r)) if r.is_numeric else r.as_text() for r in readings]
