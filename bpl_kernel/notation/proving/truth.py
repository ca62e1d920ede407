"""Whether one step is true, wherever the givens hold and both of its sides have a value."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, islice

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.scalars import sign as sign_of
from bpl_kernel.notation.comparing import explaining
from bpl_kernel.notation.comparing.points import OpenKey, Point
from bpl_kernel.notation.comparing.probe import TOTAL_STEPS, Probe, Uncovered
from bpl_kernel.notation.comparing.seen import Match, Seen, agree, matching
from bpl_kernel.notation.comparing.verdict import Difference
from bpl_kernel.notation.errors import Misshapen, NotationError, TooLarge, Undefined
from bpl_kernel.notation.lowering.core import Lowering
from bpl_kernel.notation.models.dependence import keeps_positive, unhonoured
from bpl_kernel.notation.models.plan import SMOOTH, Plan, plan_for
from bpl_kernel.notation.models.trial import Rejected, Trial
from bpl_kernel.notation.proving.abbreviations import Abbreviations
from bpl_kernel.notation.proving.results import is_elementary
from bpl_kernel.notation.setting import Setting
from bpl_kernel.notation.symbols import is_model
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.writing.latex import to_latex

FLIPPED = {"=": "=", "≤": "≥", "≥": "≤", "<": ">", ">": "<"}
_GAPS = {"≤": (-1, 0), "<": (-1,), "≥": (0, 1), ">": (1,)}  # the signs that left − right may have
MAX_WORK = 6 * TOTAL_STEPS  # for the truth of all the steps of one chain
UNEQUAL_TRIALS = 32  # a false inequality may hold in most worlds, as a false equation does not


@dataclass(frozen=True)
class Truth:
    """`holds` is None where it cannot be told, and `why` then says why not."""

    holds: bool | None
    why: str = ""
    witness: tuple[OpenKey, Probe, Difference] | None = None
    sign: str = "="

    def told(self, first: str, second: str) -> str:
        """The counterexample to a false step, and the usual mistake if it is one."""
        if not self.witness:
            return self.why
        key, probe, difference = self.witness
        if isinstance(difference.problem, Misshapen):
            return explaining.wrong_kind(difference)
        if self.sign != "=":
            return explaining.case_of(key, probe, difference).tell(first, second)
        message = explaining.counterexample(key, probe, difference).tell(first, second)
        with suppress(Rejected, Uncovered):
            if mistake := explaining.mistake(key, probe, difference):
                return f"{message} {mistake.advice}"
        return message


def stands(first: Seen, sign: str, second: Seen) -> Match:
    """`SAME` if the relation holds between two values, at every outcome."""
    if sign == "=":
        return matching(first, second)
    if first.kind != "number" or second.kind != "number" or not (first.values and second.values):
        return Match.UNCLEAR
    found = Match.SAME
    for a, b in zip(first.values * second.outcomes, second.values * first.outcomes, strict=True):
        match = agree(a, b, first.rough or second.rough)
        if match is Match.UNCLEAR:
            found = match
        elif (0 if match is Match.SAME else sign_of(a - b)) not in _GAPS[sign]:
            return Match.DIFFERENT
    return found


class Bench:
    """Tries steps in a setting. `context` are formulas that show what the names of every step are."""

    def __init__(self, setting: Setting, context: Sequence[Node]) -> None:
        self.abbreviations = Abbreviations(setting, context)
        self.setting = setting = _fittable(self.abbreviations.setting)
        self.lowering = Lowering(setting.symbols, _only_variable(setting, context), setting.defined)
        self._lowered: dict[Node, Node] = {}
        self._truths: dict[tuple[Node, str, Node, bool], Truth] = {}
        self._keys: list[OpenKey] = []
        self._plans: dict[tuple[Node, ...], Plan] = {}
        self.context = []
        for formula in context:
            with suppress(NotationError):
                self.context.append(self.lowered(formula))

    def lowered(self, formula: Node) -> Node:
        if formula not in self._lowered:
            written_out = self.lowering(self.abbreviations.before_lowering(formula))
            self._lowered[formula] = self.abbreviations.after_lowering(written_out)
        return self._lowered[formula]

    def plan(self, *formulas: Node) -> Plan:
        """Equal plans are one object, so that steps can share their worlds."""
        if formulas not in self._plans:
            plan = plan_for(self.setting, [*self.context, *map(self.lowered, formulas)])
            self._plans[formulas] = next((known for known in self._plans.values() if known == plan), plan)
        return self._plans[formulas]

    def key(self, formula: Node, other: Node, far: bool = False) -> OpenKey:
        """If `far`, its trials go to extremes, even where neither formula has a breakpoint."""
        if sum(2 * TOTAL_STEPS - key.probe.left - key.guests[0].left for key in self._keys) > MAX_WORK:
            raise TooLarge("The steps before it have taken all the work that one chain may.")
        plan = self.plan(formula, other)
        plan = replace(plan, far=Fraction(2)) if far and not plan.far else plan
        key = OpenKey(self.lowered(formula), formula, self.setting, plan, [self.lowered(other)])
        key.probe.worlds = next((k.probe.worlds for k in self._keys if k.plan == plan), key.probe.worlds)
        key.guests[0].worlds = key.probe.worlds
        if self._keys:  # a line ends one step and starts the next
            key.probe.seen = self._keys[0].probe.seen
        key.guests[0].seen = key.probe.seen
        self._keys.append(key)
        return key

    def truth(self, a: Node, sign: str, b: Node, briefly: bool = False) -> Truth:
        """`briefly` is for a second opinion on a step that is already known to follow from a rule."""
        if (a, sign, b, briefly) not in self._truths:
            self._truths[a, sign, b, briefly] = self._truth(a, sign, b, briefly)
        return self._truths[a, sign, b, briefly]

    def _truth(self, a: Node, sign: str, b: Node, briefly: bool) -> Truth:
        try:
            found = self._tried(self.key(a, b, far=sign != "="), sign, briefly)
        except NotationError as problem:
            return Truth(None, f"{problem.problem} {problem.suggestion}".strip())
        except Uncovered:
            return Truth(None, "It has more random names than can be tested.")
        return self.honestly(found, a, b)

    def honestly(self, found: Truth, a: Node, b: Node) -> Truth:
        """A counterexample to a step from `a` to `b` proves nothing if it may break a given."""
        if found.holds is False and (word := self._stray_word(a, b)):
            return Truth(
                None, f"Nothing says what “{word}” is. If it is part of a reason, start that with “by”."
            )
        given = next(self._unobeyed(a, b), None) if found.holds is False else None
        return found if given is None else _disobeyed(given)

    def _stray_word(self, a: Node, b: Node) -> str:
        """A word on one side of a step alone, of which no given speaks."""
        first, second, known = (
            {name.text for node in nodes for name in node.names} for nodes in ([a], [b], self.setting.givens)
        )
        return min(
            (word for word in (first ^ second) - known if re.fullmatch("[A-Za-z]{4,}", word)), default=""
        )

    def _unobeyed(self, a: Node, b: Node) -> Iterator[object]:
        yield from self.setting.unused
        yield from unhonoured(self.setting)
        dense = self.plan(a, b).dense
        for fact in (*self.setting.always, *self.setting.values):
            if any(name.stem in dense and not keeps_positive(fact, name.stem) for name in fact.names):
                yield fact
        yield from filter(None, (self.abbreviations.left_out(self.lowered(side)) for side in (a, b)))
        for mass in self.abbreviations.masses:
            total = self.abbreviations.after_lowering(mass.summed({}))
            with suppress(NotationError, Uncovered):
                if self._tried(self.key(total, t.ONE), "=", True).holds:
                    continue
            yield t.Relation(("=",), (mass.summed({}), t.ONE))

    def _tried(self, key: OpenKey, sign: str, briefly: bool) -> Truth:
        probe = key.guests[0]
        agreed, problems = 0, list[NotationError]()
        for trial, first in _points(key, sign, briefly):
            try:
                match, second = _compared(key, trial, first, sign)
            except (Rejected, Undefined):
                continue
            except NotationError as problem:
                if isinstance(problem, Misshapen) and any(n.kind in t.ARRAYS for n in probe.formula.names):
                    return Truth(False, witness=(key, probe, Difference(trial, first, None, problem)))
                problems.append(problem)
                if len(problems) > agreed + (0 if isinstance(problem, TooLarge) else 3):
                    break
                continue
            if match is Match.DIFFERENT:
                return Truth(False, witness=(key, probe, Difference(trial, first, second)), sign=sign)
            agreed += match is Match.SAME
            if match is Match.UNCLEAR:
                problems.append(NotationError("It could not be worked out accurately enough."))
        lacking = len(problems) + key.attempts
        if agreed and (not lacking or agreed >= max(3, lacking // 2)):
            return Truth(True)
        if problem_ := next(iter(problems), key.problem):
            raise problem_
        return _disobeyed(key.rejected) if key.rejected else Truth(None, "No test case gives it a value.")


def _fittable(setting: Setting) -> Setting:
    """A given such as Var(X) = E[X²] − E[X]² holds in every world, and no weights can be fitted to it."""

    def is_truism(fact: t.Relation) -> bool:
        if fact.operators != ("=",) or any(map(is_elementary, fact.sides)):
            return False
        bench = Bench(replace(setting, givens=(), values=()), fact.sides)
        return bool(bench.truth(fact.sides[0], "=", fact.sides[1]).holds)

    kept = tuple(_squared(fact) for fact in setting.values if not is_truism(fact))
    return replace(setting, values=kept) if kept != setting.values else setting


def _squared(fact: t.Relation) -> t.Relation:
    """σ = √Var(X) as Var(X) = σ², to which weights can be fitted."""
    match fact:
        case t.Relation(("=",), (Name(kind="positive") as spread, t.Call("sqrt", (quantity,)))):
            return t.Relation(("=",), (quantity, t.Power(spread, t.TWO)))
    return fact


def _points(key: OpenKey, sign: str, briefly: bool) -> Iterator[Point]:
    if sign == "=":
        return key.deciding(1 if briefly and key.plan.trials == SMOOTH else max(key.plan.trials, 6))
    plain = chain(key.on_paper(), key.styled("constant", 4), key.styled("independent", 2))
    extreme = chain(key.styled("far", 8), key.styled("nice", 12), key.special())
    return chain(plain, islice(key.generic(), UNEQUAL_TRIALS), extreme)


def _compared(key: OpenKey, trial: Trial, first: Seen, sign: str) -> tuple[Match, Seen]:
    second = key.guests[0].guest(trial)
    match = stands(first, sign, second)
    if match is Match.UNCLEAR and not (first.rough or second.rough) and (finer := key.precisely(trial)):
        return stands(finer, sign, key.guests[0].guest(trial, True)), second
    return match, second


def _disobeyed(given: object) -> Truth:
    shown = to_latex(given) if isinstance(given, Node) else given
    return Truth(None, f"No test case could be made to obey “{shown}”.")


def _only_variable(setting: Setting, formulas: Sequence[Node]) -> Name | None:
    """The one random variable, if there is just one: a bare p is about that."""
    names = {
        replace(name, kind="variable")
        for formula in (*formulas, *setting.facts)
        for name in formula.names
        if name.kind == "variable" and is_model(setting.symbols, name) and "…" not in name.text
    }
    return names.pop() if len(names) == 1 and len(next(iter(names)).key) == 1 else None
