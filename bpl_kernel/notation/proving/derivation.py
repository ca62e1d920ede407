"""Checks a chain as a textbook writes it, with no reasons: each step has only to be true."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.errors import NotationError
from bpl_kernel.notation.giving.facts import with_fact
from bpl_kernel.notation.proving.lines import Line, Mark, formula_in, knowing, with_lets
from bpl_kernel.notation.proving.links import Judge, Link, Side
from bpl_kernel.notation.proving.text import Row, rows_of
from bpl_kernel.notation.proving.truth import Bench
from bpl_kernel.notation.reading.reader import read
from bpl_kernel.notation.setting import Setting, defining
from bpl_kernel.notation.tree import Name, Node

_CONDITION = re.compile(r"(?:for all|for|if|where|with|when|provided|assuming)\b", re.IGNORECASE)
_EXPLAINED = 3


class StepsCheck:
    """`valid`; and `step`, the first false one, counting signs from 1, or None.

    `decided` is False where no step is known to be false, and some step could not be checked.
    """

    def __init__(self, text: str, given: Iterable[str], symbols: Mapping[str, str] | None) -> None:
        self._rows = rows_of(text)
        setting, self._errors = with_lets(self._rows, given, symbols)
        chain = [row for row in self._rows if not row.is_let]
        if not any(row.links for row in chain):
            raise NotationError("There is no step here.", "Write a chain such as  a = b = c.")
        texts = [part for row in chain for part in (row.lead, *(side for _, side in row.links)) if part]
        setting = _with_conditions(knowing(setting, texts or [""]), chain)
        self._sides = {part: _side(part, setting) for part in texts}
        self._links = list(self._linked(chain))
        self.setting, labels = _with_labels(_with_positions(setting, self._sides.values()), self._links)
        bench = Bench(self.setting, [side for side in self._sides.values() if isinstance(side, Node)])
        judge = Judge(bench, labels)
        self._truths = [judge.truth(link) for link in self._links]
        self.step = next((at for at, truth in enumerate(self._truths, 1) if truth.holds is False), None)
        self.valid = all(truth.holds for truth in self._truths)
        self.decided = self.valid or self.step is not None

    def __repr__(self) -> str:
        return f"StepsCheck(valid={self.valid}, decided={self.decided}, step={self.step})"

    def _linked(self, rows: Sequence[Row]) -> Iterator[Link]:
        missing = NotationError("A formula is missing beside this sign.")
        is_solving = any(sign == "⇒" for row in rows for sign, _ in row.links)
        first: Side = missing
        previous: Side = missing
        for row in rows:
            if row.lead:
                first = previous = self._sides[row.lead]
            for sign, text in row.links:
                side = self._sides.get(text, missing)
                if sign == "⇒":
                    first = side
                else:
                    yield Link(row, first, previous, sign, side, is_solving)
                previous = side

    @cached_property
    def marks(self) -> tuple[Mark, ...]:
        marks, explained = [], 0
        for row in self._rows:
            own = [truth for link, truth in zip(self._links, self._truths, strict=True) if link.row is row]
            false, doubt = (next((x for x in own if x.holds is verdict), None) for verdict in (False, None))
            fault, message = "", ""
            if false:
                explained += 1
                told = false.told("the step starts from", "the step gives") if explained <= _EXPLAINED else ""
                which = "This step" if len(own) == 1 else f"Step {own.index(false) + 1} on this line"
                fault, message = "false", f"{which} is false. {told}".strip()
            elif doubt:
                fault, message = "undecided", f"This step cannot be checked. {doubt.why}"
            elif row.number in self._errors and row.is_let:
                fault, message = "undecided", str(self._errors[row.number])
            marks.append(self._line(row).mark(fault, message))
        return tuple(marks)

    def _line(self, row: Row) -> Line:
        lead = self._sides.get(row.lead) or (_side(row.lead, self.setting) if row.lead else None)
        links = [(sign, self._sides.get(text)) for sign, text in row.links]
        readable = tuple((sign, side) for sign, side in links if isinstance(side, Node))
        if isinstance(lead, NotationError) or len(readable) < len(links):
            return Line(row, error=NotationError("This cannot be read."))
        return Line(row, lead, readable)


def _side(text: str, setting: Setting) -> Side:
    with suppress(NotationError):
        return formula_in(text, setting)
    try:
        return formula_in(text, setting, lenient=True)
    except NotationError as error:
        return error


def _with_conditions(setting: Setting, rows: Sequence[Row]) -> Setting:
    """A remark such as “for x > 0” or “where q = 1 − p” is a given."""
    for row in rows:
        if word := _CONDITION.match(row.reason):
            wider = None
            with suppress(NotationError):
                wider = with_fact(setting, read(row.reason[word.end() :], setting.symbols).tree)
            setting = wider or replace(setting, unused=(*setting.unused, row.reason))
    return setting


def _with_positions(setting: Setting, sides: Iterable[Side]) -> Setting:
    """A derivative by z_k of a sum over the z_j is by one of them: k is within the sum's limits."""
    for node in (node for side in sides if isinstance(side, Node) for node in side.nodes):
        match node:
            case t.Derivative(_, (Name(index=(Name() as position,)) as by,), body):
                for part in body.nodes:
                    match part:
                        case t.Big(_, counter, t.Span(low, high)) if (
                            replace(by, index=(counter,)) in part.names
                            and t.OPEN not in (low, high)
                            and position not in (*low.names, *high.names)
                        ):
                            within = t.Relation(("≤", "≤"), (low, position, high))
                            setting = with_fact(setting, within) or setting
    return setting


def _with_labels(setting: Setting, links: Sequence[Link]) -> tuple[Setting, list[Link]]:
    """A name that is new at the start of a chain, or after :=, is defined by that step."""
    seen = {name.stem for fact in setting.givens for name in fact.names}
    sides = {side for link in links for side in (link.before, link.after) if isinstance(side, Node)}
    labels = []
    for link in links:
        if not (isinstance(link.before, Node) and isinstance(link.after, Node)) or link.is_solving:
            continue
        pairs = [(link.before, link.after)] * (link.before is link.first and link.sign in "=≔")
        for label, meaning in pairs + [(link.after, link.before)] * (link.sign == "≔"):
            fact = t.Relation(("=",), (label, meaning))
            uses = sum(label.stem in side.stems for side in sides) if isinstance(label, Name) else 2
            if _is_new(label, meaning, seen) and (
                wider := setting if uses == 1 else with_fact(setting, fact)
            ):
                setting = replace(wider, givens=(*setting.givens, fact))
                labels.append(link)
                break
        seen |= {name.stem for side in (link.before, link.after) for name in side.names}
    return setting, labels


def _is_new(label: Node, meaning: Node, seen: set[str]) -> bool:
    """Whether `label` is σ², L(θ) or the like, with a name that nothing has used."""
    is_squared = isinstance(label, t.Power) and label.exponent == t.TWO
    found = defining(t.Relation(("=",), (label.children[0] if is_squared else label, meaning)))
    return bool(found and found.name.stem not in seen | {name.stem for name in meaning.names})


def check_steps(text: str, given: Iterable[str] = (), symbols: Mapping[str, str] | None = None) -> StepsCheck:
    """Finds the first false step of a chain such as a = b ≤ c. This is randomised testing, not formal proof.

    A side that cannot be read makes its steps undecided. Text with no step in it, or a given that cannot be
    read, raises `NotationError`.
    """
    return StepsCheck(text, given, symbols)
