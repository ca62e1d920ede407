"""What `]math` shows of each formula in a cell: typeset, in words, in code, and as a value."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate, pairwise

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Value, flat, shape_of, tell_shape
from bpl_kernel.notation.arithmetic.elementary import LogOfZero
from bpl_kernel.notation.arithmetic.scalars import EXACT, Approx, show, to_float
from bpl_kernel.notation.computing.labels import label, label_of_text
from bpl_kernel.notation.computing.naming import as_name
from bpl_kernel.notation.computing.planning import needs_space
from bpl_kernel.notation.computing.results import MAX_ROWS, Result
from bpl_kernel.notation.computing.sheet import Line, Sheet, read_beside, work_out
from bpl_kernel.notation.computing.space import Space
from bpl_kernel.notation.computing.supplies import Supplies
from bpl_kernel.notation.describing import Symbol, lack, shown_as, spoken, symbols_of
from bpl_kernel.notation.errors import NotationError
from bpl_kernel.notation.fields import kinds_in
from bpl_kernel.notation.reading.reader import declare, read
from bpl_kernel.notation.reading.spellings import word_spelled
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.writing.code.language import identifier
from bpl_kernel.notation.writing.code.program import Programs, programs
from bpl_kernel.notation.writing.latex import to_display

MAX_SHOWN = 8  # rows, and items in a row, of an array
_ASIDES = re.compile(r"(?m)^[ \t]*(?:⍝.*|symbols:(?P<symbols>.*))$")


@dataclass(frozen=True)
class Explanation:
    latex: str
    words: str
    code: Programs
    values: tuple[tuple[str, str], ...]  # ("", "1/2"); or a row for each case or name, as ("x = 1", "1/6")
    no_value: str = ""  # why there is none


@dataclass(frozen=True)
class Page:
    formulas: tuple[Explanation, ...]
    symbols: tuple[Symbol, ...]


@dataclass(frozen=True)
class Names:
    """Where the student's values are. `value` gives numbers, words or nested lists of them, or else None."""

    names: Sequence[str] = ()
    value: Callable[[str], object] = field(default=lambda name: None)
    record: str = ""  # the record whose fields these are, if they are not the workspace's own


def explain(cell: str, source: Names | None = None) -> Page:
    """A formula that defines a name, or says how it is drawn, holds for those after it."""
    source = source or Names()
    kinds = kinds_in(";".join(found["symbols"] or "" for found in _ASIDES.finditer(cell)))
    text = _ASIDES.sub("", cell)
    space, supplies = Space(), Supplies()
    unusable: dict[str, NotationError] = {}
    if source.record and _is_about_outcomes(text, kinds, source):
        space = Space(source.record, {name: source.value(name) for name in source.names})
    else:
        supplies, unusable = _supplies(text, kinds, source)
    sheet = work_out(read_beside(text, kinds, supplies, space), supplies, space)
    ends = pairwise([0, *accumulate(sheet.reading.displays)])
    formulas = (_explained(sheet, sheet.lines[start:end], unusable) for start, end in ends)
    return Page(tuple(formulas), tuple(symbols_of(sheet)))


def _drawn(tree: Node) -> set[str]:
    draws = [part for part in t.statements(tree) if isinstance(part, t.Draw)]
    return {name.key for draw in draws for target in draw.targets for name in target.names[:1]}


def _is_about_outcomes(text: str, kinds: Mapping[str, str], source: Names) -> bool:
    """Whether a record is to be a probability space, and not just somewhere to find values."""
    tree = read(text, declare(kinds), lenient=True).tree
    if needs_space(tree, _drawn(tree)):
        return True
    values = [source.value(name) for name in source.names]
    if any(isinstance(value, list) and value and isinstance(value[0], list) for value in values):
        return False
    with suppress(NotationError):
        return any(name.key in source.names for name in read(text, declare(kinds)).tree.loose)
    return False


def _supplies(
    text: str, kinds: Mapping[str, str], source: Names
) -> tuple[Supplies, dict[str, NotationError]]:
    """The student's values for the names in `text`; and for each that cannot be used, why."""
    tree = read(text, declare(kinds), lenient=True).tree
    is_chance = any(
        isinstance(node, t.Probability | t.Moment | t.Entropy | t.Independent) for node in tree.nodes
    )
    skipped = {
        label(name) for name in tree.names if name.kind in t.RANDOM and (is_chance or name.kind == "event")
    }
    skipped |= {label(name) for node in tree.nodes for name in node.binds} & set("ijkl")
    words = {word for word in re.findall(r"(?<![\\\w])[A-Za-z]{2,}\b", text) if not word_spelled(word)}
    words |= {
        letter for word in words if set(word) <= set(source.names) for letter in word
    }  # U, S and V of USV
    wanted = {identifier(key): key for key in sorted((set(_labels(tree)) | words) - skipped)}
    indices = _indices(tree)
    given, sources, unusable = {}, {}, {}
    for name in source.names:
        own = label_of_text(name)
        stem, _, member = own.partition("_")
        if not (key := wanted.get(identifier(own)) or (own if member.isdigit() and stem in wanted else "")):
            continue
        try:
            value = source.value(name)
            if value is not None and not (key in indices and isinstance(value, list)):
                Supplies.of({name: value})
                given[key], sources[key] = value, f"{source.record}.{name}".removeprefix(".")
        except NotationError as error:
            unusable[key] = error
    return Supplies.of(given, sources), unusable


def _indices(tree: Node) -> set[str]:
    """The letters that are only subscripts. A workspace may hold an index of that name, which is no value."""
    scripts = [part for name in tree.nodes if isinstance(name, Name) for part in name.index]
    operands = {label(part) for node in tree.nodes if isinstance(node, t.Multiply) for part in node.factors}
    letters = {label(name) for part in scripts for name in part.names if not name.children}
    return letters - operands | letters & set("ijkl")


def _labels(tree: Node) -> Iterator[str]:
    for node in tree.nodes:
        if isinstance(node, Name):
            yield from (label(node), node.stem, node.text, label(as_name(node, t.TWO)))
        elif isinstance(node, t.Power) and isinstance(node.base, Name):
            yield label(as_name(node.base, node.exponent))


def _explained(sheet: Sheet, lines: Sequence[Line], unusable: Mapping[str, NotationError]) -> Explanation:
    tree, code = t.Statements(tuple(line.statement for line in lines)), programs(sheet, lines)
    values = []
    for line in lines:
        name = line.steps[-1].name
        heading = shown_as(name.key) if name and len(lines) > 1 else ""
        values += [(case or heading, text) for case, text in _told(line)]
    needs = tuple({name.key: name for line in lines if lack(line) for name in line.needs}.values())
    failed = next((line for line in lines if line.result.problem and not _is_infinite(line)), None)
    if not failed or not _is_worth_saying(sheet, failed):
        return Explanation(to_display(tree), spoken(tree), code, tuple(values))
    problem = next((unusable[name.key] for name in needs if name.key in unusable), None)
    problem = (
        problem or lack(Line(failed.statement, failed.steps, failed.result, needs)) or failed.result.problem
    )
    assert problem
    why = f"{problem.problem} {problem.suggestion}".strip()
    if not sheet.space.name and needs_space(failed.statement, sheet.planner.drawn):
        why = "To be worked out, this needs its distributions. A finite space can be named after ]math."
    return Explanation(to_display(tree), spoken(tree), code, tuple(values), why)


def _is_worth_saying(sheet: Sheet, line: Line) -> bool:
    """A function that has just been defined lacks only its arguments, and a random name has no one value."""
    step = line.steps[-1]
    lacks_only_arguments = step.parameters is not None and {*line.needs} <= {*step.parameters}
    is_used_later = line is not sheet.lines[-1] and (lacks_only_arguments or bool(step.body.loose))
    return not (step.name and is_used_later)


def _is_infinite(line: Line) -> bool:
    is_divergence = isinstance(line.statement, t.Information) and len(line.statement.laws) == 2
    return is_divergence and isinstance(line.result.problem, LogOfZero)


def _told(line: Line) -> Iterator[tuple[str, str]]:
    if _is_infinite(line):
        yield "", "∞"
    for case, result in line.result.cases[:MAX_ROWS]:
        yield ", ".join(f"{key} = {_item(x)}" for key, x in case.items()), _result(result) or "undefined"
    if len(line.result.cases) > MAX_ROWS:
        yield "…", ""
    if text := _result(line.result):
        yield "", text


def _result(result: Result) -> str:
    outcomes = ", ".join([*map(_item, result.outcomes[:MAX_ROWS]), *"…"[: len(result.outcomes) > MAX_ROWS]])
    sides = " and ".join(map(_value, result.sides))
    if result.is_event or result.outcomes:
        return f"{{{outcomes}}}" if result.is_event else f"{outcomes} (outcome by outcome)"
    if result.truth is not None:
        return ("true" if result.truth else "false") + f": the sides are {sides}" * bool(sides)
    return sides or ("" if result.value is None else _value(result.value))


def _item(value: Value) -> str:
    return value if isinstance(value, str) else _value(value) if shape_of(value) else show(value)


def _value(value: Value) -> str:
    """2/3 ≈ 0.666667, or 1/2 = 0.5, or ≈ 0.143841; or an array, a row to a line."""
    if isinstance(value, str):
        return value
    if shape_of(value):
        return _array(value)
    text = show(value)
    if type(value) in EXACT and "/" in text:
        decimal = show(Approx(to_float(value), 0.0))
        return f"{text} {'=' if 'e' not in decimal and Fraction(decimal) == value else '≈'} {decimal}"
    is_exact = (
        abs(Fraction(text) - Fraction(str(value.v))) <= value.e < 1e-12
        if type(value) is Approx
        else Fraction(text) == value
    )
    return text if is_exact else f"≈ {text}"


def _array(value: Value) -> str:
    items, width = flat(value), value.shape[-1]
    rows = [
        [show(item) for item in items[at : at + width][:MAX_SHOWN]] + ["…"] * (width > MAX_SHOWN)
        for at in range(0, len(items), width)[:MAX_SHOWN]
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
    is_cut = len(value.shape) > 2 or max(value.shape) > MAX_SHOWN
    return "\n".join(lines + [f"… of {tell_shape(value)}"] * is_cut)
