"""Tests one step of a proof: whether it is true, and whether it follows from a rule."""

from collections.abc import Iterator

from bpl_kernel.notation.errors import MAX_STEPS, NoJoint, NotationError, Undefined
from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.comparing.cast import SMOOTH, Cast, cast_of
from bpl_kernel.notation.format1.comparing.choices import Trial
from bpl_kernel.notation.format1.comparing.comparison import NOTHING, Comparison, OpenKey
from bpl_kernel.notation.format1.comparing.observe import Seen, see
from bpl_kernel.notation.format1.comparing.worlds import world_for
from bpl_kernel.notation.format1.proving.informed import Informed
from bpl_kernel.notation.format1.proving.relaxed import Relaxed
from bpl_kernel.notation.format1.proving.relaxed_world import relaxed_world
from bpl_kernel.notation.format1.proving.rules import Rule
from bpl_kernel.notation.format1.setting import Setting
from bpl_kernel.notation.format1.tree import Node
from bpl_kernel.notation.format1.values.arithmetic import Budget

# Readings that are consequences of a rule. They may be used, except to prove themselves.
_DERIVED = ("independence ", "total ", "bayes ")
# The model in which each of a step's two lines is worked out. A given value may be put into either, or both.
Models = tuple[type[Relaxed], type[Relaxed]]
_PLAIN: Models = (Relaxed, Relaxed)
_INFORMED: tuple[Models, ...] = ((Informed, Informed), (Informed, Relaxed), (Relaxed, Informed))


class Steps:
    """Formulas are those of one proof of `claim`. All the work done on it comes out of one budget."""

    def __init__(self, claim: tuple[Node, Node], setting: Setting) -> None:
        self.claim, self.setting = claim, setting
        self.budget = Budget(2 * MAX_STEPS)
        self._values: dict[tuple[object, ...], Seen | None] = {}
        self._expanded: dict[int, tuple[Node, Node]] = {}
        self._casts: dict[tuple[int, int], Cast] = {}

    def expanded(self, formula: Node) -> Node:
        if id(formula) not in self._expanded:
            self._expanded[id(formula)] = formula, self.setting.expand(formula)
        return self._expanded[id(formula)][1]

    def cast(self, a: Node, b: Node) -> Cast:
        if (id(a), id(b)) not in self._casts:
            self._casts[id(a), id(b)] = cast_of([self.expanded(a), self.expanded(b)], self.setting)
        return self._casts[id(a), id(b)]

    def value(
        self,
        formula: Node,
        cast: Cast,
        number: int,
        reading: str,
        home: tuple[str, ...] = (),
        model: type[Relaxed] = Relaxed,
    ) -> Seen | None:
        """The formula's value in one model: a true one if `reading` is empty."""
        formula = self.expanded(formula)
        key = id(formula), cast, number, reading, home, model
        if key not in self._values:
            self._values[key] = None
            try:
                if reading and (relaxed := relaxed_world(self.setting, cast, number)):
                    self._values[key] = see(
                        formula, relaxed, self.budget, model(relaxed, self.budget, reading, home)
                    )
                elif not reading and (
                    true := world_for(self.setting, cast, NOTHING, Trial("generic", number))
                ):
                    self._values[key] = see(formula, true, self.budget)
            except Undefined:
                pass
            except NotationError:
                del self._values[key]
                raise
        return self._values[key]

    def agree(
        self, a: Node, b: Node, reading: str, wanted: int, home: tuple[str, ...] = (), models: Models = _PLAIN
    ) -> bool:
        """Whether the two are equal in the first `wanted` models where both have a value, if any."""
        cast, agreed = self.cast(a, b), 0
        # True worlds start from another trial, so that their constants are a second try.
        for number in range(0 if reading else 2, 4 * wanted + 17):
            first = self.value(a, cast, number, reading, home, models[0])
            if first and (second := self.value(b, cast, number, reading, home, models[1])):
                if not first.matches(second):
                    return False
                agreed += 1
                if agreed == wanted:
                    break
        return agreed > 0

    def holds(self, a: Node, b: Node, reading: str, models: Models = _PLAIN) -> bool:
        home = max(_summed(a, b), key=len, default=()) if reading.startswith("expectation") else ()
        return self.agree(a, b, reading, 2 if self.cast(a, b).trials == SMOOTH else 6, home, models)

    def follows(self, a: Node, b: Node, rule: Rule) -> bool:
        if self._by_rule(a, b, rule, _PLAIN):
            return self._is_true(a, b)
        return bool(self.setting.values) and any(self._by_rule(a, b, rule, models) for models in _INFORMED)

    def _by_rule(self, a: Node, b: Node, rule: Rule, models: Models) -> bool:
        plain, *others = rule.readings
        if self.holds(a, b, plain, models):
            return True
        for reading in others:
            if _applies(reading, a, b) and self.holds(a, b, reading, models):
                circular = reading.startswith(_DERIVED) and _applies(reading, *self.claim)
                if not (circular and self.holds(*self.claim, reading) and not self.holds(*self.claim, plain)):
                    return True
        return False

    def _is_true(self, a: Node, b: Node) -> bool:
        """A second opinion on a step that followed from its rule, from worlds where every rule holds."""
        try:
            if self.cast(a, b).trials == SMOOTH:
                return self.agree(a, b, "", 1)
            return self.comparison(a, b).equivalent
        except NoJoint:
            return True

    def comparison(self, a: Node, b: Node) -> Comparison:
        key = OpenKey(self.expanded(a), self.setting, self.cast(a, b), self.budget)
        return Comparison(key, b, budget=self.budget, where_defined=True)

    def fingerprint(self, formula: Node) -> str:
        """Text that is the same for two formulas that are equal by algebra alone. Empty if there is none."""
        try:
            values = [self.value(formula, self.cast(*self.claim), number, "algebra") for number in (0, 4)]
        except NotationError:
            return ""
        return " ".join(value.rounded(15) for value in values if value)


def _summed(*formulas: Node) -> Iterator[tuple[str, ...]]:
    """The variables of each mass function in the formulas."""
    for node in (node for formula in formulas for node in formula.nodes):
        if isinstance(node, t.Probability):
            yield tuple(
                sorted({name.key for event in node.events for name in event.names if name.role == "random"})
            )


def _applies(reading: str, *formulas: Node) -> bool:
    """Whether a step has the look of a rule's wider form. Without this, those would justify too much."""
    nodes = [node for formula in formulas for node in formula.nodes]
    if reading == "expectation joint":
        return any(len(variables) > 1 for variables in _summed(*formulas))
    if reading == "total joint":
        unions = any(
            isinstance(n, t.Constant) or (isinstance(n, t.Join) and n.operator != "and") for n in nodes
        )
        return not unions and any(isinstance(n, t.Probability) and _several(n.events) for n in nodes)
    if reading.endswith("background"):
        return any(isinstance(node, t.Probability) and _several(node.given) for node in nodes)
    return True


def _several(events: tuple[Node, ...]) -> bool:
    return len(events) > 1 or any(isinstance(event, t.Join) for event in events)
