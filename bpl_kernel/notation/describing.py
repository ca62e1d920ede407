"""`describe` and `evaluate`: a paper's formula in words and in code, and its value."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Value, shape_of
from bpl_kernel.notation.arithmetic.scalars import to_float
from bpl_kernel.notation.computing.sheet import Line, Sheet, read_beside, work_out
from bpl_kernel.notation.computing.space import Space
from bpl_kernel.notation.computing.supplies import Supplies
from bpl_kernel.notation.errors import Missing, NotationError, NotComputable
from bpl_kernel.notation.reading.habits import RATES
from bpl_kernel.notation.symbols import KINDS
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values.constant import guarded
from bpl_kernel.notation.writing.code.program import programs
from bpl_kernel.notation.writing.latex import to_display
from bpl_kernel.notation.writing.words import to_lines

SHORT = 8  # nodes
_ARRAYS = ("a vector", "a matrix", "an array")
_SETS: dict[Node, Node] = {t.Constant("Ω"): Name("Ω"), t.Constant("∅"): t.Text("the empty set")}
_TAKEN = KINDS | {"index": "an index", "untold": "not known", "set": "a set"}


@dataclass(frozen=True)
class Description:
    """`words` has a line for each statement. `bpl` and `numpy` are empty where there is no code."""

    latex: str
    words: str
    assumptions: tuple[str, ...]
    bpl: str
    numpy: str


class Symbol(NamedTuple):
    name: str
    taken_for: str
    evidence: str


def describe(text: str, symbols: Mapping[str, str] | None = None) -> Description:
    """`symbols` gives a kind to any name that would be taken wrongly."""
    sheet = _sheet(text, symbols, Supplies())
    tree, code = sheet.reading.tree, programs(sheet, sheet.lines)
    assumptions = [f"{name} is {kind} ({why})" for name, kind, why in symbols_of(sheet)]
    assumptions += [str(guess.problem) for guess in sheet.reading.guesses]
    return Description(to_display(tree), spoken(tree), tuple(assumptions), code.bpl, code.numpy)


def evaluate(text: str, values: Mapping[str, Any], symbols: Mapping[str, str] | None = None) -> Any:
    """The value of the last statement: a float, nested lists of them, or a bool for an inequality."""
    supplies = Supplies.of(values)
    line = _sheet(text, symbols, supplies).lines[-1]
    result = line.result
    if result.problem:
        raise lack(line) or result.problem
    if result.value is not None:
        has_rows = any(shape_of(value)[:-1] == (1,) for value in supplies.values.values())
        return guarded(lambda: _plain(result.value, has_rows))
    if result.truth is None:
        raise NotComputable("The last statement has no one value.", "End with the formula that you want.")
    if "=" in getattr(line.steps[-1].body, "operators", ()):
        raise NotComputable(
            "The sides of this equation have different values.", "Give just the one that you want."
        )
    return result.truth


def _sheet(text: str, symbols: Mapping[str, str] | None, supplies: Supplies) -> Sheet:
    space = Space()
    return work_out(read_beside(text, symbols, supplies, space), supplies, space)


def _plain(value: Value, has_rows: bool) -> Any:
    """A row is a plain list, unless the caller's own rows were matrices."""
    shape = shape_of(value)
    if shape[:-1] == (1,) and not has_rows:
        return _plain(value.pick(0), has_rows)
    return [_plain(row, True) for row in value.rows] if shape else to_float(value)


def lack(line: Line) -> NotationError | None:
    """The error that names everything that a line lacks, if that is why it has no value."""
    if not isinstance(line.result.problem, Missing) or not line.needs:
        return None
    values = [shown_as(name.key) for name in line.needs if name.kind not in ("function", "untold")]
    functions = [name.key for name in line.needs if name.kind in ("function", "untold")]
    wanted = [f"a value for {_listed(values)}"] if values else []
    wanted += [f"a definition of {_listed(functions)} on a line above"] if functions else []
    return NotComputable(f"To be worked out, this needs {', and '.join(wanted)}.")


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def spoken(tree: Node) -> str:
    """A lecturer does not say “bold”, and says what a long expectation draws before what it averages."""

    is_about_chance = any(
        isinstance(n, t.Probability) or getattr(n, "brackets", "") == "{}" for n in tree.nodes
    )
    ranges = {n.domain for n in tree.nodes if isinstance(n, t.Big)}
    ranges |= {
        part for n in tree.nodes if {"∈", "∉", "⊆"} & {*getattr(n, "operators", ())} for part in n.nodes
    }

    def eased(node: Node) -> Node:
        if isinstance(node, t.Collection) and node.brackets == "[]" and node not in ranges:
            is_interval = any(isinstance(part, t.Number | t.Constant) for part in node.nodes)
            node = node if is_interval else replace(node, brackets="()")
        elif node in _SETS and not is_about_chance:
            node = _SETS[node]
        elif (
            isinstance(node, t.Power)
            and isinstance(node.base, Name)
            and _may_be_label(node.base, node.exponent)
        ):
            node = eased(replace(node.base, upper=(node.exponent,), bracketed=False))
        elif isinstance(node, Name):
            node = replace(
                node, marks=tuple(mark for mark in node.marks if mark not in ("bold", "blackboard"))
            )
        elif isinstance(node, t.Moment) and len(node.arguments[0].nodes) > SHORT:
            node = replace(node, draws=(), under=(*node.draws, *node.under))
        elif (
            isinstance(node, t.Probability)
            and not node.given
            and (variable := _unlike_its_value(node.events))
        ):
            node = replace(node, law=replace(node.law, index=(*node.law.index, variable)))
        return node.map(eased)

    return "\n".join(to_lines(eased(tree)))


def _may_be_label(base: Name, raised: Node) -> bool:
    """Whether nothing shows that the k of x_i^k or of ĥ^k is a power, so that it is said as written."""
    is_decorated = bool(base.index or set(base.marks) - {"bold"} or base.kind == "vector")
    is_rate = base.text in RATES and not (base.text in "αηre" and any(part.names for part in base.index))
    is_rate = is_rate and base.kind != "vector"
    is_counter = re.fullmatch(r"[a-oA-Zr-w](?:[-+]\d|_[a-z]{3,})?", t.address(raised)) is not None
    return is_decorated and is_counter and not base.upper and not is_rate


def _unlike_its_value(events: Sequence[Node]) -> Name | None:
    """The Z of p_Z(f(x)), which a listener could not tell from what is in the brackets."""
    match events:
        case (t.Slot(Name("U" | "V" | "W" | "Y" | "Z" as letter) as variable, value),):
            return None if any(name.text.upper() == letter for name in value.names) else variable
    return None


def symbols_of(sheet: Sheet) -> list[Symbol]:
    """Each name once: first as the reader took it, unless the steps show it to be an array or an index."""
    steps = [step for line in sheet.lines for step in line.steps]
    scripts = {
        name.key for whole in sheet.reading.tree.names for part in whole.children for name in part.names
    }
    parts_of_names = scripts - {name.key for step in steps for name in step.body.names}
    found = {symbol.name: symbol for symbol in _shown_by_steps(sheet)}
    symbols = []
    for name, known in sheet.reading.names:
        if name in parts_of_names:
            continue
        stem = name.partition("_")[0]
        better = found.get(name) or (found.get(stem) if known.kind not in t.ARRAYS else None)
        is_guess = known.why == "by convention" or known.why.startswith(("an entry", "a row"))
        symbols.append(better if better and is_guess else Symbol(name, _TAKEN[known.kind], known.why))
    firsts = {symbol.name: symbol for symbol in reversed(symbols) if symbol.taken_for == _TAKEN["index"]}
    return list(dict.fromkeys(firsts.get(s.name, s)._replace(name=shown_as(s.name)) for s in symbols))


def shown_as(key: str) -> str:
    """m_t-1 as m_{t-1}, and σ^2_B as σ²_B."""
    return re.sub(r"_(\w*[-+,][-+,\w]*)", r"_{\1}", key).replace("^2", "²")


def _shown_by_steps(sheet: Sheet) -> Iterator[Symbol]:
    steps = [step for line in sheet.lines for step in line.steps if not step.problem]
    for node in (node for step in steps for node in step.body.nodes):
        if isinstance(node, t.Entry) and isinstance(node.array, Name):
            count = len(node.index)
            rank = len(shape_of(sheet.supplies.values.get(node.array.key)))
            kind = _ARRAYS[min(rank or count, 3) - 1]
            yield Symbol(
                node.array.key,
                kind,
                "from its value" if rank else f"has {count} running subscript{'s' * (count > 1)}",
            )
        elif isinstance(node, t.Big) and node.operator == "list" and isinstance(node.name, Name):
            yield Symbol(node.name.key, "an index", "stands for every position")
    for step in steps:
        rank = len(shape_of(sheet.world.values.get(step.name.key))) if step.name else 0
        if step.name and rank:
            yield Symbol(step.name.key, _ARRAYS[min(rank, 3) - 1], "worked out here")
        elif step.name and isinstance(step.body, t.Big) and step.body.operator == "list":
            yield Symbol(
                step.name.key,
                KINDS[step.name.kind] if step.name.kind in t.ARRAYS else "an array",
                "defined entry by entry",
            )
