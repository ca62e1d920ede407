"""What the worlds for a comparison must contain, worked out from its formulas."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.models.sizes import Shape, Sizes
from bpl_kernel.notation.setting import Setting, entry_of
from bpl_kernel.notation.symbols import CONVENTION, is_model, variable_for
from bpl_kernel.notation.tree import Name, Node

SMOOTH, SIGNED, STEPPED = 4, 12, 16  # how many generic trials each sort of formula gets
_STEPS = ("floor", "ceiling", "mod", "indicator", "sign")
_BENDS = ("abs", "max", "min", "positive part", "ReLU", "clip", "order statistic", "norm")
_PARTIAL = ("sqrt", "root", "log", "arcsin", "arccos", "arctan")


@dataclass(frozen=True)
class Plan:
    """It holds names and sizes only, so that a student's copy can keep it without holding the key."""

    names: frozenset[str] = frozenset()  # the constants that the key or a given mentions
    atoms: tuple[tuple[str, str], ...] = ()  # random names with no index, each with its kind
    values: dict[str, str] = field(default_factory=dict)  # for a name such as the x of p(x), its variable
    shapes: dict[str, Shape] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)  # counts that are the size of an array
    ranges: dict[str, tuple[int, str]] = field(
        default_factory=dict
    )  # where each family's index starts and ends
    dense: frozenset[str] = frozenset()  # variables that must have a density, though none is given
    laws: frozenset[str] = frozenset()
    rows: bool = False  # whether vectors are multiplied as rows
    lists_values: bool = False  # whether x_1, …, x_n are the values of X
    short: bool = False  # whether there are as many random names as n
    fading: bool = False  # whether unknown functions must die away, to be integrated
    trials: int = SMOOTH
    far: Fraction = Fraction(
        0
    )  # the largest number in a comparison, a maximum or the like; 0 if there is none

    def differs_in_kind(self, other: "Plan") -> bool:
        """Whether `other`, a plan for more formulas, needs worlds of another kind."""
        tied = any(name in self.names and self.links.get(name) != size for name, size in other.links.items())
        listing = other.lists_values and not self.lists_values and "n" in self.names
        return tied or listing or other.dense != self.dense or (other.fading and not self.fading)


def plan_for(setting: Setting, formulas: Sequence[Node], earlier: Plan | None = None) -> Plan:
    """With `earlier`, the key's plan, this adds what an answer needs and changes nothing of the key's."""
    base = earlier or Plan()
    nodes = [node for formula in (*formulas, *(() if earlier else setting.facts)) for node in formula.nodes]
    labels = {
        id(part)
        for node in nodes
        if isinstance(node, Name) and node.kind in ("distribution", "function")
        for part in node.nodes[1:]
    }
    names = [node for node in nodes if isinstance(node, Name) and id(node) not in labels]
    drawn = {
        name.key
        for node in nodes
        if isinstance(node, t.Moment)
        for name in node.binds
        if not is_model(setting.symbols, name)
    }
    random = [
        name
        for name in names
        if name.kind in t.RANDOM
        and name.key not in drawn
        and "…" not in name.text
        and name.stem not in setting.defined
    ]
    values = {**dict(_values(setting, nodes, base.names)), **base.values}
    sizes = Sizes(setting, base.shapes)
    if {part.kind for part in names}.union(known.kind for known in setting.symbols.plain.values()) & {
        *t.ARRAYS
    }:
        for formula in (*(() if earlier else setting.facts), *formulas):
            sizes.of(formula)
    shapes = sizes.found()
    free = {name.key for formula in (*formulas, *setting.facts) for name in formula.free}
    has_infinite = any(
        isinstance(node, t.Big)
        and node.operator == "integral"
        and (node.domain is None or t.INFINITY in node.domain.nodes)
        for node in nodes
    )
    calls = {node.function for node in nodes if isinstance(node, t.Call)}
    steps = any(
        isinstance(node, t.Cases)
        or (isinstance(node, t.Relation) and not _is_equation(node, formulas, setting))
        for formula in formulas
        for node in formula.nodes
    )
    steps = (
        steps
        or bool(calls.intersection(_STEPS + _BENDS) - {"norm"})
        or any(isinstance(node, t.Big) and node.operator in ("min", "max") for node in nodes)
    )
    roots = any(isinstance(node, t.Power) and not isinstance(node.exponent, t.Number) for node in nodes)
    signed = (
        roots
        or calls.intersection(_PARTIAL)
        or any(isinstance(node, t.Moment) and node.kind in ("SD", "Corr") for node in nodes)
    ) and any(name.kind in ("real", "integer", "variable") for name in names if name.key in free)
    counts = any(name.kind in t.WHOLE for name in names if name.key in free)
    return Plan(
        base.names if earlier else frozenset(free),
        tuple(
            dict.fromkeys(
                [*base.atoms, *sorted({(name.key, name.kind) for name in random if not name.addressed})]
            )
        ),
        values,
        shapes,
        {**{name: sizes.root(size) for name, size in sizes.links.items()}, **base.links},
        {**dict(_ranges(nodes)), **base.ranges},
        base.dense | frozenset(_dense(setting, nodes)),
        base.laws | {name.key for name in names if name.kind == "distribution"},
        base.rows if earlier else sizes.rows,
        base.lists_values
        or any(entry.endswith("_") and "_" not in variable for entry, variable in values.items()),
        base.short or any(name.addressed for name in random),
        base.fading
        or (
            has_infinite
            and any(isinstance(node, t.Apply) and node.function.stem not in setting.defined for node in nodes)
        ),
        max(base.trials, STEPPED if steps else SIGNED if signed else SMOOTH + 3 * counts),
        max(
            [
                base.far,
                *(max(n.value, 1 / n.value) for n in nodes if steps and isinstance(n, t.Number) and n.value),
                Fraction(steps),
            ]
        ),
    )


def _is_equation(node: t.Relation, formulas: Sequence[Node], setting: Setting) -> bool:
    """Whether it only says that a variable takes a value that is summed over, or is the whole formula."""
    if node.operators != ("=",):
        return False
    left, right = node.sides
    return any(node is formula for formula in formulas) or (
        isinstance(left, Name) and isinstance(right, Name) and left.text == right.text.upper() != right.text
    )


def _values(setting: Setting, nodes: Sequence[Node], settled: frozenset[str]) -> Iterator[tuple[str, str]]:
    for node in nodes:
        match node:
            case t.Slot(Name() as variable, Name() as value) | t.Relation(
                ("=",), (Name(kind="variable") as variable, Name() as value)
            ):
                known = setting.symbols.plain.get(entry_of(value))
                usual = variable_for(setting.symbols, value)
                is_own = usual is not None and usual.stem == variable.stem
                chosen = not known or known.why == CONVENTION or (is_own and not setting.draws)
                if (
                    value.kind not in t.RANDOM
                    and chosen
                    and value.key not in settled
                    and (is_own or isinstance(node, t.Slot))
                ):
                    yield (f"{value.stem}_" if value.addressed else value.key), entry_of(variable)


def _ranges(nodes: Sequence[Node]) -> Iterator[tuple[str, tuple[int, str]]]:
    for node in reversed(nodes):
        match node:
            case t.Big(_, Name() as index, t.Span(t.Number(low), high), body):
                last = [name for name in high.free if name.kind in t.WHOLE]
                counted = (
                    high
                    if isinstance(high, t.Number | Name)
                    else last[0]
                    if len(last) == 1 and "…" in index.text
                    else None
                )
                for name in body.names if counted else ():
                    if any(index.key == other.key for part in name.children for other in part.free):
                        yield name.stem, (1 if "…" in index.text else int(low), t.address(counted or t.ONE))


def _dense(setting: Setting, nodes: Sequence[Node]) -> Iterator[str]:
    """A variable has a density if it is written f_X, integrated over a range, or has a cdf with a slope."""
    for node in nodes:
        inside: Sequence[Node] = ()
        match node:
            case t.Probability(letter="f"):
                inside = [slot.variable for slot in node.events + node.given if isinstance(slot, t.Slot)]
            case t.Big("integral", _, t.Span(low, high)) if node.over and (low, high) != (
                t.Negate(t.INFINITY),
                t.INFINITY,
            ):
                inside = [node.over]
            case t.Derivative(_, by, body):
                events = [
                    e
                    for p in body.nodes
                    if isinstance(p, t.Probability)
                    for e in p.events
                    if isinstance(e, t.Relation)
                ]
                inside = [event for event in events if any(name in event.free for name in by)]
        for name in (name for part in inside for name in _sources(setting, part)):
            is_stated = any(stated.variable.stem == name.stem for stated in setting.stated)
            if not (is_stated or setting.draw_of(name, name.key) or setting.joint_of(name.key)):
                yield name.stem


def _sources(setting: Setting, node: Node) -> Iterator[Name]:
    for name in node.loose:
        definitions = [d for d in setting.defined.get(name.stem, ()) if d.name.key == name.key]
        yield from _sources(setting, definitions[0].body) if definitions else [name]


def joined(setting: Setting, answer: Node, plan: Plan) -> Plan:
    """A plan in which the answer's names count as the key's do."""
    both = plan_for(setting, [answer], plan)
    return replace(both, names=both.names | {name.key for name in answer.free})
