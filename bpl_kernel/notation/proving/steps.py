"""Whether a step follows from the rules that it cites: from those, the givens that they read, and algebra."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, permutations, product

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.comparing.probe import MAX_ATOMS, TRIAL_STEPS
from bpl_kernel.notation.comparing.seen import Match, Seen, see
from bpl_kernel.notation.errors import (
    MAX_STEPS,
    Budget,
    Misshapen,
    NotationError,
    NotComputable,
    TooLarge,
    Undefined,
)
from bpl_kernel.notation.models.plan import SMOOTH, Plan
from bpl_kernel.notation.models.trial import NewAtom, Rejected, Trial
from bpl_kernel.notation.proving.model import Keeping, Model
from bpl_kernel.notation.proving.rule import Reading, Rewrite, Rule
from bpl_kernel.notation.proving.rules.algebra import PLAIN, works_out_series
from bpl_kernel.notation.proving.rules.chance import MEASURE
from bpl_kernel.notation.proving.rules.loose import GIVEN
from bpl_kernel.notation.proving.rules.moments import BILINEAR, LINEAR, SUMMED
from bpl_kernel.notation.proving.space import Space
from bpl_kernel.notation.proving.truth import UNEQUAL_TRIALS, Bench, stands
from bpl_kernel.notation.tree import Node
from bpl_kernel.notation.values.constant import guarded

MAX_WORK = 6 * MAX_STEPS  # for the reasons of all the steps of one proof
MAX_REWRITES = 60  # of one line by one rule
Readings = tuple[Reading, ...]
_TRUE_MEAN = Reading(moment=lambda m, node: m.truly(node) if node.kind == "E" else None)


@dataclass(frozen=True)
class Step:
    before: Node
    sign: str
    after: Node

    @property
    def nodes(self) -> tuple[Node, ...]:
        return self.before.nodes + self.after.nodes


@dataclass(frozen=True)
class _Way:
    """How a formula is worked out. If `informed`, a quantity whose value is given has that value."""

    readings: Readings
    informed: bool = False
    home: tuple[str, ...] = ()
    signed: bool = False


class Steps:
    """The steps of one proof of `claim`. `unmet` says which condition of a rule the last one failed."""

    def __init__(self, claim: Step, bench: Bench) -> None:
        self.claim, self.bench, self.setting = claim, bench, bench.setting
        self._left = MAX_WORK
        self.unmet = ""
        self._keeping = Keeping(self.setting.symbols, bench.lowering.only, self.setting.defined)
        self._kept: dict[Node, Node] = {}
        self._spaces: dict[tuple[int, Trial], Space] = {}
        self._atoms: dict[tuple[int, int], tuple[tuple[str, str], ...]] = {}
        self._values: dict[tuple[int, int, _Way], Seen] = {}

    def kept(self, formula: Node) -> Node:
        if formula not in self._kept:
            self._kept[formula] = self._keeping(self.bench.abbreviations.before_lowering(formula))
        return self._kept[formula]

    def _seen(self, formula: Node, space: Space, way: _Way) -> Seen:
        key = id(formula), id(space), way
        if key not in self._values:
            budget = Budget(allowed := min(self._left, TRIAL_STEPS))
            model = Model(space, budget, self._keeping, way.readings, way.home, way.signed)

            def work() -> Seen:
                if way.informed:
                    model.inform()
                return see(formula, model)

            try:
                self._values[key] = guarded(work)
            finally:
                self._left -= allowed - max(budget.left, 0)
        return self._values[key]

    def _in_trial(self, plan: Plan, number: int, work: Sequence[tuple[Node, _Way]]) -> list[Seen] | None:
        """Each formula's value in one space, which grows to hold their random names. None if one has none."""
        while True:
            atoms = self._atoms.setdefault((id(plan), number), tuple(sorted(plan.atoms)))
            key = id(plan), Trial("generic", number, atoms=atoms)
            try:
                if key not in self._spaces:
                    self._spaces[key] = Space(self.setting, plan, key[1])
                return [self._seen(self.kept(formula), self._spaces[key], way) for formula, way in work]
            except (Rejected, Undefined):
                return None
            except NewAtom as new:
                if len(atoms) >= MAX_ATOMS or (new.key, new.kind) in atoms:
                    raise TooLarge("This has too many events and random variables to test.") from None
                self._atoms[id(plan), number] = tuple(sorted([*atoms, (new.key, new.kind)]))

    def holds(self, step: Step, readings: Readings, plan: Plan | None = None) -> bool:
        """Whether the step holds where P, E and H obey `readings`. A given value may go into either line."""
        if works_out_series(step.before, step.after) and not any(r.closes for r in readings):
            return False
        plan = plan or self.bench.plan(step.before, step.after)
        way = _Way(readings, False, _home(step) if any(r.fills for r in readings) else (), step.sign != "=")
        informed = replace(way, informed=True)
        pairs = [
            (way, way),
            *([(informed, informed), (informed, way), (way, informed)] * bool(self.setting.values)),
        ]
        return any(self._agree(step, plan, *pair) for pair in pairs)

    def _agree(self, step: Step, plan: Plan, first: _Way, second: _Way) -> bool:
        wanted, agreed = UNEQUAL_TRIALS if step.sign != "=" else 2 if plan.trials == SMOOTH else 6, 0
        for number in range(2 * wanted + 16):
            if values := self._in_trial(plan, number, [(step.before, first), (step.after, second)]):
                match = stands(values[0], {"<": "≤", ">": "≥"}.get(step.sign, step.sign), values[1])
                if match is Match.DIFFERENT:
                    return False
                agreed += match is Match.SAME
                if agreed == wanted:
                    break
        return agreed > 0

    def follows(self, step: Step, rules: Sequence[Rule]) -> bool:
        """Raises `NotComputable` or `TooLarge` where that cannot be told."""
        self.unmet, problem = "", None
        if all(rule.relation == "=" for rule in rules):
            step = replace(step, sign="=")
        for attempt in self._attempts(step, rules):
            try:
                if attempt():
                    return True
            except Misshapen:
                continue
            except NotComputable as error:
                problem = problem or error
        if problem:
            raise problem
        return False

    def _attempts(self, step: Step, rules: Sequence[Rule]) -> Iterator[Callable[[], bool]]:
        read = [rule for rule in rules if rule.readings]
        ways = list(self._combined(step, read))
        yield from (partial(self._earned, step, way) for way in ways)
        if (PLAIN,) not in ways:
            yield lambda: self.holds(step, (PLAIN,))
        rewriting = [rule for rule in rules if rule.rewrites and (rule.relation == "=" or step.sign != "=")]
        if any(rule.relation != "=" for rule in rewriting):
            ways += [(*way, extra) for way in ways for extra in (LINEAR, SUMMED, BILINEAR)]
        plan = self.bench.plan(step.before, step.after)
        for start, end in ((step.before, step.after), (step.after, step.before)) if rewriting else ():
            for new, used in self._rewritten(self.kept(start), self.kept(end), rewriting):
                yield partial(self._reaches, Step(new, "=", end), ways, plan, used)

    def _combined(self, step: Step, rules: Sequence[Rule]) -> Iterator[Readings]:
        """A reading of each rule, in each order."""
        choices = [[r for r in rule.readings if _fits(r, step)] or [PLAIN] for rule in rules]
        for chosen in product(*choices):
            useful = tuple(reading for reading in chosen if reading is not PLAIN) or (PLAIN,)
            yield from permutations(useful)
            if sum(reading.additive for reading in useful) > 1:
                rest = [replace(reading, chance=None) if reading.additive else reading for reading in useful]
                yield from ((*order, MEASURE) for order in permutations(rest))
            if GIVEN in rules and LINEAR in useful and self.setting.values:
                yield (_TRUE_MEAN, *useful)

    def _earned(self, step: Step, readings: Readings) -> bool:
        """Whether the step holds, needs what it cites, and does not assume the claim."""
        if not self.holds(step, readings):
            return False
        unless = readings[0].unless if len(readings) == 1 else None
        if unless and (step.sign != "=" or self.holds(step, (unless,))):
            return False
        return not (any(reading.derived for reading in readings) and self._is_claim(step))

    def _is_claim(self, step: Step) -> bool:
        """Whether the step says what the claim does, up to algebra. A claim about eˣ or f(X) is no rule."""
        is_particular = any(
            isinstance(node, t.Call | t.Apply) or getattr(node, "kind", "") == "Corr"
            for node in self.claim.nodes
        )
        if self.claim.sign != "=" or step.sign != "=" or is_particular:
            return False
        gap, sides = t.minus(step.before, step.after), (self.claim.before, self.claim.after)
        if works_out_series(gap, t.minus(*sides)):
            return False
        plan, way = self.bench.plan(step.before, step.after), _Way((PLAIN,))
        return any(
            self._agree(Step(gap, "=", t.minus(*pair)), plan, way, way) for pair in (sides, sides[::-1])
        )

    def _rewritten(
        self, start: Node, end: Node, rules: Sequence[Rule]
    ) -> Iterator[tuple[Node, list[Rewrite]]]:
        """`start` with the first rule used in one place or throughout, and then perhaps the others."""
        for rule in rules:
            others = [other for other in rules if other is not rule]
            for new, used in islice(_uses(rule, start, end), MAX_REWRITES):
                yield new, used
                for further, more in islice(self._rewritten(new, end, others), MAX_REWRITES // 6):
                    yield further, used + more

    def _reaches(self, step: Step, ways: Sequence[Readings], plan: Plan, used: Sequence[Rewrite]) -> bool:
        """Whether a rewritten line is the other line, and the conditions of its rewriting are met."""
        if not any(self.holds(step, way, plan) for way in ways):
            return False
        for rewrite in used:
            if (
                rewrite.needs
                and not self.bench.truth(
                    rewrite.needs.sides[0], rewrite.needs.operators[0], rewrite.needs.sides[1]
                ).holds
            ):
                self.unmet = self.unmet or rewrite.why
                return False
        return True

    def fingerprint(self, formula: Node) -> str:
        """Text that is the same for two formulas that are equal by algebra alone. Empty if there is none."""
        plan = self.bench.plan()
        try:
            found = (self._alone(formula, plan, number) for number in range(12))
            return " ".join(islice(filter(None, found), 2))
        except NotationError:
            return ""

    def _alone(self, formula: Node, plan: Plan, number: int) -> str:
        """In a space that holds what the claim needs, whatever other lines have needed."""
        grown, self._atoms = self._atoms, {}
        try:
            work = [(side, _Way((PLAIN,))) for side in (self.claim.before, self.claim.after, formula)]
            values = self._in_trial(plan, number, work)
        finally:
            self._atoms = grown
        return values[-1].rounded(9) if values else ""


def _fits(reading: Reading, step: Step) -> bool:
    return (step.sign != "=" or not reading.signs) and (not reading.applies or reading.applies(step.nodes))


def _uses(rule: Rule, start: Node, end: Node) -> Iterator[tuple[Node, list[Rewrite]]]:
    assert rule.rewrites
    # The p of P(A) is no quantity, though it is spelled as the number p is.
    nodes = (
        n for n in dict.fromkeys(start.nodes) if not (isinstance(n, t.Name) and n.kind == "distribution")
    )
    places = {node: found for node in nodes if (found := list(rule.rewrites(node, end)))}
    for node, rewrites in places.items():
        yield from ((t.rewrite(start, {node: rewrite.new}.get), [rewrite]) for rewrite in rewrites)
    for chosen in product(*places.values()) if len(places) > 1 else ():
        new = {node: rewrite.new for node, rewrite in zip(places, chosen, strict=True)}
        yield t.rewrite(start, new.get), list(chosen)


def _home(step: Step) -> tuple[str, ...]:
    """The variables of the step's largest mass function."""
    masses = (node.events for node in step.nodes if isinstance(node, t.Probability))
    found = ({n.key for event in events for n in event.names if n.kind in t.RANDOM} for events in masses)
    return tuple(sorted(max(found, key=len, default=())))
