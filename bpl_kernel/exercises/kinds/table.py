"""A list, matrix or interval in ordinary notation. Each cell, a number or a formula, earns its share."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar, Self

from bpl_kernel.exercises import grids
from bpl_kernel.exercises.kind import AnswerKey, Context, ExerciseError, Kind, Language, Verdict, short_hash
from bpl_kernel.exercises.kinds.formula import Formula
from bpl_kernel.exercises.kinds.number import Number
from bpl_kernel.exercises.markup import code
from bpl_kernel.exercises.tolerance import Margin, Tolerance
from bpl_kernel.notation import NotationError, read_number

MAX_CELLS = 200
MAX_NAMED = 6
_EMPTY = ("", "?")
_INFINITE = re.compile(r"\+?(-?)\s*(?:∞|\\infty|inf(?:inity)?|oo)", re.IGNORECASE)


class Table(Kind):
    language: ClassVar[Language] = "notation"
    follows: ClassVar[bool] = True
    derived: ClassVar[frozenset[str]] = Kind.derived | {"shape", "is_symbolic", "has_ends"}

    rows: str = ""
    columns: str = ""
    tolerance: Tolerance = Margin()
    given: str = ""
    symbols: str = ""
    shape: tuple[int, int] = (0, 0)
    is_symbolic: bool = False
    has_ends: bool = False
    """Whether it is an interval that includes just one of its ends, so that its brackets matter."""

    @property
    def _labels(self) -> tuple[list[str], list[str]]:
        rows, columns = (
            list(filter(None, grids.split(text, r"[;\n]" if re.search(r"[;\n]", text) else ",")))
            for text in (self.rows, self.columns)
        )
        return rows, columns

    def _shaped(self, answer: str) -> Self:
        rows, columns = self._labels
        grid = next(grids.readings(answer, rows, columns))
        count = sum(map(len, grid))
        if not 2 <= count <= MAX_CELLS or len(set(map(len, grid))) > 1:
            raise ExerciseError(
                f"`answer:` should have 2 to {MAX_CELLS} cells, with commas between cells, and a line or ; "
                f"for each row; it has {_described(grid)}"
            )
        shape = len(grid), len(grid[0])
        if 1 in shape and (rows or columns):
            height = len(rows) or count // len(columns)
            shape = height, count // max(height, 1)
        if (
            shape[0] * shape[1] != count
            or len(rows) not in (0, shape[0])
            or len(columns) not in (0, shape[1])
        ):
            raise ExerciseError(
                f"`rows:` has {len(rows)} labels and `columns:` {len(columns)}, but `answer:` has "
                f"{_described(grid)}; put commas between the labels, or ; if they hold commas"
            )
        return self.model_copy(update={"shape": shape})

    def prepare(self, answer: str, context: Context) -> Self:
        shaped = self._shaped(answer)
        if shaped._is_too_rough(answer):
            raise ExerciseError(
                "the entries of that matrix cannot be worked out exactly; give a `tolerance:`"
            )
        cells = shaped._cells(answer) or []
        has_ends = len(cells) == 2 and grids.ends_of(answer) in ("[)", "(]")
        is_symbolic = not all(map(_is_number, cells))
        return shaped.model_copy(update={"is_symbolic": is_symbolic, "has_ends": has_ends})

    def _cells(self, answer: str) -> list[str] | None:
        return grids.fitted(answer, self.shape, *self._labels)

    def _is_too_rough(self, answer: str) -> bool:
        computed = grids.computed(answer) or []
        return not self.tolerance and any("." in cell for row in computed for cell in row)

    def _kind(self, is_number: bool) -> Kind:
        if is_number:
            return Number(tolerance=self.tolerance)
        return Formula(given=self.given, symbols=self.symbols, form="any")

    def _places(self) -> list[str]:
        (height, width), (rows, columns) = self.shape, self._labels
        if 1 in self.shape:
            return (rows if height > 1 else columns) or [f"item {n + 1}" for n in range(height * width)]
        return [
            f"row {row}, column {column}"
            for row in rows or range(1, height + 1)
            for column in columns or range(1, width + 1)
        ]

    def instructions(self) -> str:
        (height, width), (rows, columns) = self.shape, self._labels
        what = "numbers or formulas" if self.is_symbolic else "numbers"
        if self.starter():
            layout = f"Put {what} in place of the `?` marks"
        elif 1 in self.shape:
            layout = f"Type {height * width} {what} in order, with commas between them"
        else:
            layout = f"Type {height} lines of {width} {what}, with commas between them"
        within = (
            f"to within {self.tolerance}" if self.tolerance else "exactly, as a fraction or some arithmetic"
        )
        ends = " Use a square bracket at an end that is included, and a round one at an end that is not."
        grid = f"{self._drawn(['?'] * (height * width))}\n\n" if rows or columns else ""
        return f"{grid}{layout}. Give each number {within}.{ends * self.has_ends}"

    def starter(self) -> str:
        (height, width), (rows, columns) = self.shape, self._labels
        if self.has_ends:
            return ""
        if height == 1:
            return "\n".join(f"{grids.plain_label(label)}: ?" for label in columns)
        return "\n".join(f"{grids.plain_label(label)}: {', '.join('?' * width)}" for label in rows)

    def _drawn(self, cells: list[str]) -> str:
        (height, width), (rows, columns) = self.shape, self._labels
        lines = [[*[""] * bool(rows), *(columns or [" "] * width)], [":-:"] * (width + bool(rows))]
        lines += [
            [*(f"**{r}**" for r in rows[n : n + 1]), *cells[n * width :][:width]] for n in range(height)
        ]
        return "\n".join("| " + " | ".join(map(_in_cell, line)) + " |" for line in lines)

    def faults(self, answer: str, context: Context) -> Iterator[str]:
        for place, cell in zip(self._places(), self._cells(answer) or [], strict=True):
            if not _is_number(cell):
                yield from (f"{place}: {fault}" for fault in self._kind(False).faults(cell, context))

    def make_key(self, answer: str, context: Context) -> AnswerKey:
        if (cells := self._cells(answer)) is None:
            raise ExerciseError(f"it should have {self._wanted()}, as `answer:` has")
        keys = []
        for index, (place, cell) in enumerate(zip(self._places(), cells, strict=True)):
            own, is_number = replace(context, salt=f"{context.salt}:{index}"), _is_number(cell)
            try:
                if infinite := _INFINITE.fullmatch(cell):
                    keys.append({"infinite": short_hash(own.salt, infinite[1])})
                else:
                    keys.append(
                        {"number" if is_number else "formula": self._kind(is_number).make_key(cell, own)}
                    )
            except ExerciseError as error:
                raise ExerciseError(f"{place}: {error}") from None
        ends = grids.ends_of(answer) if self.has_ends else ""
        return {"cells": keys, "ends": [short_hash(context.salt, end) for end in ends]}

    def _wanted(self) -> str:
        height, width = self.shape
        return f"{height * width} cells" if 1 in self.shape else f"{height} rows of {width} cells"

    def _verdicts(self, key: AnswerKey, cells: list[str], context: Context) -> Iterator[Verdict]:
        models = (context.model and self._cells(context.model)) or [""] * len(cells)
        for index, (cell, model) in enumerate(zip(cells, models, strict=True)):
            yield self._verdict(key, index, cell, model, context)

    def _verdict(self, key: AnswerKey, index: int, cell: str, model: str, context: Context) -> Verdict:
        own = replace(context, salt=f"{context.salt}:{index}", model=model)
        ((sort, inner),) = key["cells"][index].items()
        if cell in _EMPTY:
            return Verdict(0, "It is not filled in.")
        if (infinite := _INFINITE.fullmatch(cell)) or sort == "infinite":
            return Verdict(float(bool(infinite and inner == short_hash(own.salt, infinite[1]))), meaning=cell)
        return self._kind(sort == "number").mark(inner, cell, own)

    def mark(self, key: AnswerKey, answer: str, context: Context) -> Verdict:
        if (cells := self._cells(answer)) is None:
            if self._holds_all(key, answer, context):
                message = f"It holds the right entries, among others. Give just the {self._wanted()}."
                return Verdict(0, message, undecided=True)
            found = _described(next(grids.readings(answer, *self._labels)))
            message = f"It has {found}, and should have {self._wanted()}. Put commas between cells"
            lines = ", and each row on its own line" * (1 not in self.shape)
            return Verdict(0, f"{message}{lines}. Type `?` for one that you do not know.", meaning=found)
        verdicts = list(self._verdicts(key, cells, context))
        for index, (wanted, end) in enumerate(zip(key["ends"], grids.ends_of(answer) or "  ", strict=False)):
            if verdicts[index].credit and wanted != short_hash(context.salt, end):
                verdicts[index] = Verdict(0, "The number is right. Is that end included?", meaning="end")
        whole = self._summed(cells, verdicts)
        if whole.credit == 1:
            return whole
        advice = "The rows and the columns are swapped." * self._is_transposed(key, cells, context)
        return replace(whole, advice=advice, undecided=whole.undecided or self._is_too_rough(answer))

    def keeping(self, first: Verdict, second: Verdict) -> Verdict:
        pairs = [(old, new) for (_, old), (_, new) in zip(first.cells, second.cells, strict=False)]
        if all(old.credit <= new.credit for old, new in pairs):
            return second
        best = [old if old.credit > new.credit else new for old, new in pairs]
        return self._summed([cell for cell, _ in second.cells], best)

    def _summed(self, cells: list[str], verdicts: list[Verdict]) -> Verdict:
        credit = sum(verdict.credit for verdict in verdicts) / len(verdicts)
        meaning = short_hash(*(verdict.meaning for verdict in verdicts))
        each = tuple(zip(cells, verdicts, strict=True))
        if credit == 1:
            provisos = dict.fromkeys(verdict.message for verdict in verdicts if verdict.message)
            return Verdict(
                1,
                "\n\n".join([f"All {len(cells)} cells are right.", *provisos]),
                meaning=meaning,
                provisional=any(v.provisional for v in verdicts),
                cells=each,
            )
        undecided = any(verdict.undecided for verdict in verdicts)
        return Verdict(credit, self._report(cells, verdicts), "", meaning, undecided=undecided, cells=each)

    def _holds_all(self, key: AnswerKey, answer: str, context: Context) -> bool:
        """Whether they come in order, as in a table with headings or totals of the student's own."""
        cells = iter([cell for row in next(grids.readings(answer)) for cell in row][: 3 * MAX_CELLS])
        models = (context.model and self._cells(context.model)) or [""] * len(key["cells"])
        return all(
            any(self._verdict(key, index, cell, model, context).credit for cell in cells)
            for index, model in enumerate(models)
        )

    def _is_transposed(self, key: AnswerKey, cells: list[str], context: Context) -> bool:
        height, width = self.shape
        turned = [cell for column in range(width) for cell in cells[column::width]]
        return height == width and all(verdict.credit for verdict in self._verdicts(key, turned, context))

    def _report(self, cells: list[str], verdicts: list[Verdict]) -> str:
        signs = ["✓" if verdict.credit else "✎" if verdict.undecided else "✗" for verdict in verdicts]
        shown = [f"{sign} {code(cell[:30] or '?')}" for sign, cell in zip(signs, cells, strict=True)]
        places: dict[str, list[str]] = {}
        for place, verdict in zip(self._places(), verdicts, strict=True):
            if not verdict.credit:
                why = verdict.advice or verdict.message.strip().partition("\n")[0] or "Not right."
                places.setdefault(why, []).append(place)
        lines = [
            f"- In {'; '.join(named[:MAX_NAMED])}{' and more' * (len(named) > MAX_NAMED)}: {why}"
            for why, named in list(places.items())[:MAX_NAMED]
        ]
        right = f"{signs.count('✓')} of {len(cells)} cells {'is' if signs.count('✓') == 1 else 'are'} right."
        return "\n\n".join([right, self._drawn(shown), "\n".join(lines)])

    def matches(self, key: AnswerKey, answer: str, context: Context) -> bool:
        return super().matches(key, answer, replace(context, model=""))

    def worked_out(self, answer: str) -> str:
        cells, width = self._cells(answer) or [], self.shape[1]
        if self.is_symbolic or self.has_ends or any(map(_INFINITE.fullmatch, cells)):
            return answer
        cells = list(map(self._kind(True).worked_out, cells))
        return "\n".join(", ".join(cells[at : at + width]) for at in range(0, len(cells), width))

    def quoted(self, answer: str, cell: str, context: Context) -> str:
        if (cells := self._cells(answer)) is None:
            raise ExerciseError("it has another shape")

        def one(text: str) -> str:
            return self._kind(_is_number(text)).quoted(text, "", context)

        height, width = self.shape
        if not cell:
            rows = (" & ".join(map(one, cells[at : at + width])) for at in range(0, len(cells), width))
            return r"\begin{pmatrix}" + r" \\ ".join(rows) + r"\end{pmatrix}"
        numbers = [int(text) if text.strip().isdecimal() else 0 for text in cell.split(",")]
        if len(numbers) == 1 and 1 in self.shape:
            numbers = [1, *numbers] if height == 1 else [*numbers, 1]
        if len(numbers) != 2 or not (0 < numbers[0] <= height and 0 < numbers[1] <= width):
            example = "[2]" if 1 in self.shape else "[1,2]"
            raise ExerciseError(
                f"name one of its {self._wanted()}, counting from 1, as in <<part-id{example}>>"
            )
        return one(cells[(numbers[0] - 1) * width + numbers[1] - 1])


def _is_number(text: str) -> bool:
    try:
        return bool(_INFINITE.fullmatch(text)) or read_number(text) is not None
    except NotationError:
        return False


def _in_cell(markdown: str) -> str:
    """A bar would end a Markdown table's cell."""
    return re.sub(r"\$[^$]+\$", lambda maths: maths[0].replace("|", r"\vert "), markdown).replace("|", r"\|")


def _described(grid: grids.Grid) -> str:
    widths = list(map(len, grid))
    if len(widths) < 2:
        return f"{sum(widths)} cell{'s' * (sum(widths) != 1)}"
    each = widths[0] if len(set(widths)) == 1 else ", ".join(map(str, widths[:12]))
    return f"{len(widths)} rows of {each} cell{'s' * (each != 1)}"
