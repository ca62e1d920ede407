"""Honours the givens that no generated world obeys by itself, by writing them into the formulas.

These define a notation, as MSE(θ̂) = E[(θ̂ − θ)²] does, or a mass function, as p(x) = p̃(x)/Z does.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.giving.facts import with_fact
from bpl_kernel.notation.lowering.core import Lowering
from bpl_kernel.notation.proving.factorisation import implied
from bpl_kernel.notation.proving.patterns import filled, matches
from bpl_kernel.notation.setting import Setting
from bpl_kernel.notation.tree import Name, Node

_DEPTH = 6  # of abbreviations inside one another


@dataclass(frozen=True)
class Notation:
    """Any formula may stand for one of `letters` in `short`."""

    short: Node
    long: Node
    letters: frozenset[str]

    def applied(self, node: Node) -> Node | None:
        found = next(matches(self.short, node, self.letters, {}, any_kind=True), None)
        return None if found is None else filled(self.long, found)


@dataclass(frozen=True)
class Mass:
    """The joint mass function of `variables` under `law`. `body` has them in place of their values."""

    law: Name
    variables: tuple[Name, ...]
    body: Node

    def summed(self, values: dict[str, Node], times: Node = t.ONE) -> Node:
        """Over the variables that have no value."""
        rest = [variable for variable in self.variables if variable.key not in values]
        body: Node = t.Multiply((_at(self.body, values), times))
        for variable in rest:
            body = t.Big("sum", variable, None, body)
        return body

    def applied(self, node: Node) -> Node | None:
        """A probability or a moment under this law, as a sum. It takes lowered formulas."""
        if isinstance(node, t.Probability) and node.law == self.law:
            joint, given = self._values(node.events + node.given), self._values(node.given)
            if joint is not None and given is not None:
                return t.Divide(self.summed(joint), self.summed(given) if given else t.ONE)
        if isinstance(node, t.Moment) and not node.given and (drawn := self._drawn(node)) is not None:
            return self._moment(node.kind, [t.substitute(part, drawn) for part in node.arguments])
        return None

    def _values(self, events: Sequence[Node]) -> dict[str, Node] | None:
        slots = [event for event in events if isinstance(event, t.Slot) and event.variable in self.variables]
        return {t.address(slot.variable): slot.value for slot in slots} if len(slots) == len(events) else None

    def _drawn(self, node: t.Moment) -> dict[str, Node] | None:
        """The variable for each letter that a moment draws; or None if it is not under this law."""
        laws = [*node.under, *(draw.source for draw in node.draws)] or [t.Law(t.P)]
        if len(laws) > 1 or not isinstance(law := laws[0], t.Law) or law.name != self.law or law.given:
            return None
        drawn = {t.address(slot.value): slot.variable for slot in law.slots if isinstance(slot, t.Slot)}
        varying = list(drawn.values()) or [name for part in node.arguments for name in part.loose]
        return drawn if all(variable in self.variables for variable in varying) else None

    def _moment(self, kind: str, arguments: Sequence[Node]) -> Node | None:
        first, last = arguments[0], t.Call("transpose", (arguments[-1],))
        if kind == "E":
            return self.summed({}, first)
        product = t.Multiply((self.summed({}, first), self.summed({}, last)))
        return (
            t.minus(self.summed({}, t.Multiply((first, last))), product) if kind in ("Var", "Cov") else None
        )


def _at(body: Node, values: dict[str, Node]) -> Node:
    """`body` with values in place of variables, apart from the X of P(X = x)."""

    def change(node: Node) -> Node | None:
        if isinstance(node, t.Slot):
            return replace(node, value=_at(node.value, values))
        if node.binds:
            inner = {key: x for key, x in values.items() if key not in {name.key for name in node.binds}}
            return node.map(lambda child: _at(child, inner))
        return values.get(node.key) if isinstance(node, Name) and node.kind != "function" else None

    return t.rewrite(body, change)


class Abbreviations:
    """`setting` has the other givens, with these written into them."""

    def __init__(self, setting: Setting, context: Sequence[Node]) -> None:
        self.about: dict[str, set[tuple[Node, ...]]] = {}  # the variables that each law is applied to
        for node in (node for formula in (*setting.givens, *context) for node in formula.nodes):
            if isinstance(node, t.Probability) and all(isinstance(event, t.Slot) for event in node.events):
                variables = tuple(event.children[0] for event in node.events)
                self.about.setdefault(node.law.key.lower(), set()).add(variables)
        self.notations: list[Notation] = []
        self.likelihoods: list[t.Probability] = []
        self.independent: list[t.Independent] = []
        self.masses: list[Mass] = []
        self.members: dict[str, Node] = {}  # each index that is only said to be in some set
        facts = [fact for given in setting.givens for fact in t.statements(given)]
        rest = [fact for fact in facts if not self._take(fact, setting)]
        self.setting = setting
        if len(rest) < len(facts):
            self.setting = self._rebuilt(setting, [fact for fact in facts if fact not in rest], rest)

    def _rebuilt(self, setting: Setting, taken: Sequence[Node], rest: Sequence[Node]) -> Setting:
        """`setting` without what it made of the `taken` facts, which are written into its definitions."""
        made = Setting(setting.symbols)
        for fact in taken:
            made = with_fact(made, fact) or made
        lower, gone = Lowering(setting.symbols, defined=setting.defined), [d.name for d in made.definitions]
        return replace(
            setting,
            definitions=tuple(
                replace(d, body=self.after_lowering(lower(self.before_lowering(d.body))))
                for d in setting.definitions
                if d.name not in gone
            ),
            stated=tuple(fact for fact in setting.stated if fact not in made.stated),
            always=tuple(fact for fact in setting.always if fact not in made.always),
            conditions=tuple(fact for fact in setting.conditions if fact not in made.conditions),
            values=tuple(fact for fact in setting.values if fact not in made.values),
            independent=(*setting.independent, *self.independent),
            unused=setting.unused if any(with_fact(made, fact) is None for fact in rest) else (),
        )

    def _take(self, fact: Node, setting: Setting) -> bool:
        if (stated := implied(fact)) is not None:
            self.independent += [statement for statement in stated if statement not in setting.independent]
            return True
        match fact:
            case t.Relation(("∈",), (Name() as name, Name(index=()) as whole)) if "cal" in whole.marks:
                if name.kind not in t.RANDOM and name.text not in "xyz":
                    self.members[name.key] = t.number(len(self.members) + 1)
                return True
            case t.Relation(("=" | "≔",), (t.Probability() as left, right)):
                return self._take_probability(left, right, setting)
            case t.Relation(("=" | "≔",), (left, right)) if _is_notation(left, right):
                inside = left.arguments if isinstance(left, t.Apply) else left.children
                letters = frozenset(name.key for part in inside for name in part.free if name != t.P)
                self.notations.append(Notation(left, right, letters))
                return True
        return False

    def _take_probability(self, left: t.Probability, right: Node, setting: Setting) -> bool:
        slots = [part for part in left.events if isinstance(part, t.Slot) and isinstance(part.value, Name)]
        laws = {node.law for node in right.nodes if isinstance(node, t.Probability)}
        is_known = any(stated.variable == slot.variable for stated in setting.stated for slot in slots)
        is_abstract = bool(laws) or any(isinstance(node, t.Apply) for node in right.nodes)
        if left.law in laws or (is_known and not is_abstract) or not right.free:
            return False
        if isinstance(right, t.Probability):  # two names for one law
            self.notations.append(Notation(right, left, _values_in(left)))
        elif (
            len(slots) == len(left.events)
            and not left.given
            and all(isinstance(s.variable, Name) for s in slots)
        ):
            body = _at(right, {t.address(slot.value): slot.variable for slot in slots})
            self.masses.append(Mass(left.law, tuple(slot.variable for slot in slots), body))  # type: ignore[misc]
        elif any(isinstance(part, t.Slot) for part in left.events + left.given):
            self.notations += [Notation(left, right, _values_in(left)), *_by_bayes(left, right)]
            self.likelihoods.append(left)
        else:
            return False
        return True

    def before_lowering(self, formula: Node) -> Node:
        for _ in range(_DEPTH if self.notations else 0):
            formula = t.rewrite(
                formula, lambda node: next(filter(None, (n.applied(node) for n in self.notations)), None)
            )
        return t.substitute(t.rewrite(formula, self._with_variables), self.members)

    def _with_variables(self, node: Node) -> Node | None:
        """KL(p ‖ q) is about the variables that p is applied to elsewhere."""
        if not isinstance(node, t.Information) or any(getattr(law, "slots", True) for law in node.laws):
            return None
        first = node.laws[0]
        assert isinstance(first, t.Law)
        found = self.about.get(first.name.key.lower(), set())
        if len(found) != 1 or found == {(t.X,)}:
            return None
        slots = tuple(t.Slot(variable, variable) for variable in next(iter(found)))
        return replace(node, laws=(replace(first, slots=slots), *node.laws[1:]))

    def after_lowering(self, formula: Node) -> Node:
        for _ in range(_DEPTH if self.masses else 0):
            formula = t.rewrite(
                formula, lambda node: next(filter(None, (m.applied(node) for m in self.masses)), None)
            )
        return formula

    def left_out(self, formula: Node) -> Node | None:
        """A given mass function that `formula`, though written out, still depends on in some other way."""
        about = [(mass.law, {x.stem for x in mass.variables}, mass.body) for mass in self.masses]
        for given in self.likelihoods:
            about.append((given.law, {name.stem for event in given.events for name in event.names}, given))
        for node in formula.nodes:
            laws = {name for name in node.names if name.kind == "distribution"} or {t.P}
            stems = {name.stem for name in node.names}
            for law, variables, fact in about if isinstance(node, t.Probability | t.Moment) else ():
                if law in laws and variables & stems:
                    return fact
        return None


def _values_in(node: t.Probability) -> frozenset[str]:
    """The letters that stand for any value, as x does in p(x), and j in p(w_j)."""
    slots = [part for part in node.events + node.given if isinstance(part, t.Slot)]
    letters = {name.key for slot in slots for name in slot.value.names if not name.addressed}
    return frozenset(letters - {t.address(slot.variable) for slot in slots})


def _by_bayes(likelihood: t.Probability, formula: Node) -> list[Notation]:
    """p(x, θ) and p(θ | x), where p(x | θ) is given."""
    seen, hidden = likelihood.events, likelihood.given

    def chance(events: tuple[Node, ...], given: tuple[Node, ...] = ()) -> Node:
        return replace(likelihood, events=events, given=given)

    joint = t.Multiply((formula, chance(hidden)))
    pairs: list[tuple[Node, Node]] = [(chance(hidden, seen), t.Divide(joint, chance(seen)))]
    pairs += [(chance(seen + hidden), joint), (chance(hidden + seen), joint)]
    return [Notation(short, long, frozenset()) for short, long in pairs if hidden]


def _is_notation(left: Node, right: Node) -> bool:
    """Whether the left side is a name for something done to a whole variable or distribution."""
    if isinstance(left, t.Apply):
        laws = {name.key for name in right.names if name.kind == "distribution"}
        has_variable = any(part.loose for part in left.arguments)
        return has_variable or any(name.key in laws for part in left.arguments for name in part.names)
    if isinstance(left, t.Moment):
        return left.kind == "Corr" and any(getattr(node, "kind", "") == "Cov" for node in right.nodes)
    is_entry = isinstance(left, t.Entry) and isinstance(left.array, t.Call | t.Apply)
    return is_entry or (isinstance(left, t.Entropy | t.Information) and bool(right.free))
