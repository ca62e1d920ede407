"""Writes some steps of a text as a program that runs on its own, with the earlier steps that they need."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import shape_of
from bpl_kernel.notation.computing.results import dependence
from bpl_kernel.notation.computing.sheet import Line, Sheet
from bpl_kernel.notation.computing.steps import Step, used
from bpl_kernel.notation.errors import NotationError, NotComputable
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.writing.code import conditions, loops  # noqa: F401 - they register their code
from bpl_kernel.notation.writing.code.bpl import Bpl
from bpl_kernel.notation.writing.code.coder import Coder
from bpl_kernel.notation.writing.code.distributions import sample, with_one_vector
from bpl_kernel.notation.writing.code.functions import define
from bpl_kernel.notation.writing.code.language import Code, Language, identifier
from bpl_kernel.notation.writing.code.python import Python

LONG_TERM = 10  # nodes


@dataclass(frozen=True)
class Programs:
    """Both are empty where there is no code, and then `notes` says why."""

    bpl: str
    numpy: str
    notes: tuple[str, ...]


def programs(sheet: Sheet, lines: Sequence[Line]) -> Programs:
    """The code for `lines`, which are some of the sheet's in a row."""
    every = [step for line in sheet.lines for step in line.steps]
    own = [step for line in lines for step in line.steps]
    earlier = every[: next(at for at, step in enumerate(every) if step is own[0])]
    try:
        bpl, notes = _program(earlier, own, sheet, Bpl(exact=bool(sheet.space.name)))
        return Programs(bpl, _program(earlier, own, sheet, Python())[0], notes)
    except NotationError as error:
        return Programs("", "", (error.problem,))
    except RecursionError:
        return Programs("", "", ("Written out as code, this nests too deeply to show.",))


def _needed(earlier: Sequence[Step], own: Sequence[Step]) -> list[Step]:
    """A draw is needed only by what uses its sample, and not by what averages over it."""
    found: list[Step] = []
    wanted: set[str] = set()
    for step in reversed([*earlier, *own]):
        is_draw = isinstance(step.body, t.Draw)
        gives = (
            {name.key for name in step.body.loose[:1]} if is_draw else {step.name.key if step.name else ""}
        )
        if len(found) < len(own) or gives & wanted:
            found.append(step)
            parameters = {name.key for name in step.parameters or ()}
            names = [name for name in used(step.body).values() if name.key not in parameters]
            wanted = (wanted - gives) | {
                n.key for n in names if n.kind not in t.RANDOM or n in step.body.loose
            }
        elif isinstance(step.body, t.Draw) and gives & _random(found):
            wanted |= used(step.body.source).keys()
    return found[::-1]


def _random(steps: Sequence[Step]) -> set[str]:
    return {name.key for step in steps for name in step.body.names if name.kind in t.RANDOM}


def _names(sheet: Sheet, c: Coder) -> dict[str, Code]:
    """In BPL a value is found where the student keeps it. In NumPy it has its plain name."""
    is_bpl, space, supplies = c.language.has_indices, sheet.space, sheet.supplies
    sources = {key: space.field(key) for key in (*space.fields, *space.code)} | dict(supplies.sources)
    values = {**space.constants, **supplies.values}
    ranks = dict.fromkeys(sources, 0) | {key: len(shape_of(value)) for key, value in values.items()}
    return {
        key: Code(sources[key] if is_bpl and key in sources else c.identifier(Name(key)), rank=rank)
        for key, rank in ranks.items()
    }


def _program(
    earlier: Sequence[Step], own: Sequence[Step], sheet: Sheet, language: Language
) -> tuple[str, tuple[str, ...]]:
    steps = _needed(earlier, own)
    c = Coder(language, sheet.space, sheet.reading.symbols, {}, bool(sheet.supplies.values), sheet.entrywise)
    c.names = c.variables = _names(sheet, c)
    names = [name for step in steps for name in (*used(step.body).values(), *filter(None, [step.name]))]
    names += [name for step in steps if step.shown for name in step.shown.names]
    c.taken = {identifier(name.key) for name in names}
    c.defined = {step.name.key for step in steps if step.name}
    for step in earlier:
        _keep_draw(step.body, c)
    written = [_lines(step, c, step is steps[-1], len(own) == 1) for step in steps]
    lines: list[str] = []
    for step, text in zip(steps, written, strict=True):
        if step.name and step.parameters is not None:
            if step.name.key not in c.called:
                define(step, [c.name(name) for name in step.parameters], c)
            lines.append(c.called[step.name.key][0])
        lines += text
    return language.program([*c.helpers.values(), *lines]), tuple(c.notes)


def _keep_draw(body: Node, c: Coder) -> None:
    if isinstance(body, t.Draw) and isinstance(body.source, t.Distribution):
        c.draws |= {target.key: body.source for target in body.targets if isinstance(target, Name)}


def _lines(step: Step, c: Coder, is_last: bool, is_alone: bool) -> list[str]:
    if step.problem:
        raise step.problem
    c.indices = {}
    if step.name and step.parameters is not None:
        if step.name.key in c.functions:
            raise NotComputable(f"{step.name.key} is defined twice, so no code is written.")
        c.functions[step.name.key] = step
        is_given = all(name.key in c.names for name in step.parameters)
        return [c.code(step.shown).text] if step.shown and is_last and is_given else []
    if isinstance(step.body, t.Draw):
        _keep_draw(step.body, c)
        return [sample(target, step.body, c) for target in step.body.targets]
    if parts := _long_terms(step, c):
        lines = [line for term, name in parts.items() for line in _lines(Step(term, name), c, False, False)]
        whole = replace(step, body=t.rewrite(step.body, parts.get))
        return lines + _lines(whole, c, is_last, is_alone)
    body = _computed(step.body)
    for case in reversed(step.cases):
        body = t.Big("list", case, None, body)
    code = c.code(with_one_vector(body, c) if is_alone and is_last else body)
    lines = [line for index, line in c.indices.items() if c.made.get(index) != line]
    c.made |= c.indices
    if code.last == "table":
        code = replace(code, text=code.text[1:-1])
    if not step.name:
        return [*lines, code.text]
    name = c.identifier(step.name)
    c.made = {index: line for index, line in c.made.items() if name not in re.findall(r"\w+", line)}
    c.names = {**c.names, step.name.key: Code(name, rank=code.rank, is_row=code.is_row)}
    return [
        *lines,
        c.language.assign(name, code),
        *([c.code(step.shown).text] if step.shown and is_last else []),
    ]


def _long_terms(step: Step, c: Coder) -> dict[Node, Name]:
    """A name for each long sum or average that a formula adds up, as a loss does, to give it a line."""
    if not isinstance(step.body, t.Add) or step.cases or c.space.name:
        return {}
    terms = (term.operand if isinstance(term, t.Negate) else term for term in step.body.terms)
    long = [
        term
        for term in terms
        if len(term.nodes) > LONG_TERM and not term.loose and t.IDENTITY not in term.nodes
        if any(isinstance(node, t.Big | t.Moment) for node in term.nodes)
    ]
    names = (Name(f"term_{k}") for k in count(1) if f"term_{k}" not in {*c.taken, *c.names})
    return dict(zip(long, names, strict=False)) if len(long) > 1 else {}


def _computed(body: Node) -> Node:
    """A claim is coded as its sides, to compare by eye, since floats are seldom exactly equal."""
    match body:
        case t.Independent():
            return t.Relation(("<",), (dependence(body), t.Power(t.number(10), t.number(-12))))
        case t.Relation(("=" | "⊆" as sign,), sides) if t.is_event(sides[0]):
            differ = t.Call("indicator", (t.Relation((">" if sign == "⊆" else "≠",), sides),))
            return t.Relation(("=",), (t.Call("total", (differ,)), t.ZERO))
        case t.Relation(signs, sides) if set(signs) <= set("=≈≔") and not body.loose:
            return t.Collection("()", sides)
    return body
