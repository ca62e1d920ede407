"""Checks a chain as a textbook writes it, with no reasons: each step has only to be true."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.comparing.answers import rounds
from bpl_kernel.notation.errors import NotationError
from bpl_kernel.notation.giving.facts import with_fact
from bpl_kernel.notation.proving.lines import Line, Mark, formula_in, knowing, with_lets
from bpl_kernel.notation.proving.proportion import proportional
from bpl_kernel.notation.proving.text import Row, rows_of
from bpl_kernel.notation.proving.truth import FLIPPED, Bench, Truth
from bpl_kernel.notation.reading.reader import read
from bpl_kernel.notation.setting import Setting, defining
from bpl_kernel.notation.symbols import DECLARED
from bpl_kernel.notation.tree import Name, Node

Side = Node | NotationError
_CONDITION = re.compile(r"(?:for all|for|if|where|with|when|provided|assuming)\b", re.IGNORECASE)
_EXPLAINED = 3


@dataclass(frozen=True)
class _Link:
    row: Row
    first: Side  # of its chain
    before: Side
    sign: str
    after: Side
    is_solving: bool  # whether it is one of several equations joined by ⇒, which hold only at a solution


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
        self._truths = [Truth(True) if link in labels else _truth(bench, link) for link in self._links]
        self.step = next((at for at, truth in enumerate(self._truths, 1) if truth.holds is False), None)
        self.valid = all(truth.holds for truth in self._truths)
        self.decided = self.valid or self.step is not None

    def __repr__(self) -> str:
        return f"StepsCheck(valid={self.valid}, decided={self.decided}, step={self.step})"

    def _linked(self, rows: Sequence[Row]) -> Iterator[_Link]:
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
                    yield _Link(row, first, previous, sign, side, is_solving)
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


def _with_labels(setting: Setting, links: Sequence[_Link]) -> tuple[Setting, list[_Link]]:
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


def _truth(bench: Bench, link: _Link) -> Truth:
    a, b, sign = link.before, link.after, "=" if link.sign in "≔≈" else link.sign
    if not isinstance(a, Node) or not isinstance(b, Node):
        return Truth(None, str(b if isinstance(b, NotationError) else a))
    if sign == "∝":
        return proportional(bench, a, b, link.first if isinstance(link.first, Node) else a)
    if sign not in FLIPPED:
        return Truth(None, f"A step with {sign} is not checked.")
    truth = bench.truth(a, sign, b)
    if truth.holds is not False:
        return truth
    for first, second in product(dict.fromkeys([a, _narrowed(a)]), dict.fromkeys([b, _narrowed(b)])):
        if bench.truth(first, sign, second).holds:
            return Truth(True)
    if sign == "=" and _is_rounded(truth, b):
        return Truth(True)
    if link.sign == "≈":
        return Truth(None, "The two sides are not equal, and nothing says how close they should be.")
    if link.is_solving:
        return Truth(
            None, "It is not true for all values, and an equation that is being solved is not checked."
        )
    if stranger := _undefined(bench.setting, link, a, b):
        return Truth(None, f"Nothing says what {stranger.key} is.")
    return truth


def _narrowed(formula: Node) -> Node:
    """Read the other way: in Π_i (1/y_i!) e^{−nλ}, the product may end at the last factor that has an i."""

    def change(node: Node) -> Node | None:
        if not (isinstance(node, t.Big) and node.operator == "product" and isinstance(node.body, t.Multiply)):
            return None
        factors, index = node.body.factors, {name.key for name in node.binds}
        end = max((at for at, part in enumerate(factors, 1) if index & {n.key for n in part.free}), default=0)
        inside = replace(node, body=t.product(factors[:end])) if 0 < end < len(factors) else None
        return inside and t.Multiply((inside, *map(_narrowed, factors[end:])))

    return t.rewrite(formula, change)


def _is_rounded(truth: Truth, side: Node) -> bool:
    """Whether `side` is a decimal, and the other side a plain number that rounds to it."""
    decimal = side.operand if isinstance(side, t.Negate) else side
    if not (truth.witness and isinstance(decimal, t.Number) and decimal.step):
        return False
    values = [seen.values for _, (_, seen) in zip(range(4), truth.witness[0].generic(), strict=False)]
    return bool(values) and all(len(found) == 1 and rounds(side, found[0]) for found in values)


def _undefined(setting: Setting, link: _Link, a: Node, b: Node) -> Name | None:
    """A function or a Greek letter that comes from nowhere on one side: the text may define it elsewhere."""
    known = {name.stem for fact in setting.givens for name in fact.names}
    declared = (*setting.symbols.called.items(), *setting.symbols.plain.items())
    known |= {key.partition("_")[0] for key, found in declared if found.why == DECLARED}
    known |= {name.stem for name in a.names} & {name.stem for name in b.names}
    earlier = {name.stem for side in (link.first, a) if isinstance(side, Node) for name in side.names}
    functions = [node.function for node in a.nodes + b.nodes if isinstance(node, t.Apply)]
    letters = [name for name in b.free if not name.stem.isascii() and name.stem not in earlier]
    return next((name for name in functions + letters if name.stem not in known), None)


def check_steps(text: str, given: Iterable[str] = (), symbols: Mapping[str, str] | None = None) -> StepsCheck:
    """Finds the first false step of a chain such as a = b ≤ c. This is randomised testing, not formal proof.

    A side that cannot be read makes its steps undecided. Text with no step in it, or a given that cannot be
    read, raises `NotationError`.
    """
    return StepsCheck(text, given, symbols)
