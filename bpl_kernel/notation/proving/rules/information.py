"""Rules about entropies and divergences."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Value
from bpl_kernel.notation.proving.model import Model
from bpl_kernel.notation.proving.rule import Reading, Rewrite, Rule
from bpl_kernel.notation.tree import Name, Node

Measured = t.Entropy | t.Information


def _kind(node: Measured) -> str:
    if isinstance(node, t.Entropy):
        return "I" if node.against else "H"
    return "H" if node.kind == "H" else "KL"


def _slots(variables: tuple[Node, ...]) -> tuple[Node, ...]:
    return tuple(t.Slot(part, part) if isinstance(part, Name) else part for part in variables)


def _as_mean(m: Model, node: Measured) -> Node:
    if isinstance(node, t.Entropy) and node.against:
        x, y, z = map(_slots, (node.variables, node.against, node.given))
        apart = t.Multiply((t.Probability(x, z), t.Probability(y, z)))
        return t.Moment("E", (t.Call("log", (t.Divide(t.Probability(x + y, z), apart),)),))
    return m.lowering(m.lowering.definition(node))


def _summed(node: Node) -> Node | None:
    """An expectation as a sum over every variable that it has."""
    if not isinstance(node, t.Moment):
        return None
    source = node.draws[0].source if node.draws else t.Law(t.P, _slots(node.arguments[0].loose), node.given)
    if not isinstance(source, t.Law):
        return node
    body: Node = t.Multiply(
        (t.Probability(source.slots, source.given, source.name, source.parameters), *node.arguments)
    )
    for slot in source.slots:
        body = t.Big("sum", slot.children[1], None, body)
    return body


def _sign_outside(node: Node) -> Node | None:
    match node:
        case t.Moment("E", (t.Negate(inside),)):
            return t.Negate(replace(node, arguments=(inside,)))
    return None


def _upside_down(node: Node) -> Node | None:
    match node:
        case t.Moment("E", (inside,)):
            return t.Negate(replace(node, arguments=(t.Negate(inside),)))
    return None


def _defined(kind: str) -> tuple[Reading, ...]:
    """As a sum, as an expectation, and with given distributions filled in."""

    def reading(value: Callable[[Model, Measured], Value]) -> Reading:
        return Reading(information=lambda m, node: value(m, node) if _kind(node) == kind else None)

    named = reading(lambda m, node: m.truly(node))
    return (
        reading(lambda m, node: m.value(t.rewrite(_as_mean(m, node), _summed))),
        reading(lambda m, node: m.value(_as_mean(m, node))),
        reading(lambda m, node: m.value(t.rewrite(_as_mean(m, node), _sign_outside))),
        reading(lambda m, node: m.value(t.rewrite(_as_mean(m, node), _upside_down))),
        replace(named, applies=lambda nodes: any(isinstance(n, t.Distribution) for n in nodes), closes=True),
    )


def _chained(m: Model, node: Measured) -> Value | None:
    if not isinstance(node, t.Entropy) or not (node.given or node.against):
        return None
    if node.against:
        return m.value(m.lowering.definition(node))
    return m.value(t.minus(t.Entropy(node.variables + node.given), t.Entropy(node.given)))


def _difference(m: Model, node: Measured, swapped: bool = False) -> Value | None:
    if not isinstance(node, t.Entropy) or not node.against:
        return None
    return m.value(
        m.lowering.definition(t.Entropy(node.against, node.given, node.variables) if swapped else node)
    )


def _symmetric(m: Model, node: Measured) -> Value | None:
    if not isinstance(node, t.Entropy) or not node.against:
        return None
    first, second = (sorted(map(m.label, group)) for group in (node.variables, node.against))
    return m.value(t.Entropy(node.against, node.given, node.variables)) if first > second else None


def _is_divergence_from_product(nodes: Sequence[Node]) -> bool:
    measured = [node for node in nodes if isinstance(node, t.Entropy | t.Information)]
    is_from_product = any(isinstance(node.children[-1], t.Multiply) for node in measured)
    return is_from_product and sorted(map(_kind, measured)) == ["I", "KL"]


def _processed(node: Node, other: Node) -> Iterator[Rewrite]:
    """The other line's entropy or information, where one variable takes the place of another."""
    for new in other.nodes:
        if isinstance(new, t.Entropy) and isinstance(node, t.Entropy) and new.given == node.given:
            is_alike = (len(new.variables), len(new.against)) == (len(node.variables), len(node.against))
            if is_alike and len(set(new.children) - set(node.children)) == 1:
                yield Rewrite(new)


def _unconditioned(node: Node, other: Node) -> Iterator[Rewrite]:
    if isinstance(node, t.Entropy) and not node.against:
        for size in range(len(node.given)):
            yield from (Rewrite(replace(node, given=kept)) for kept in combinations(node.given, size))


def _no_divergence(node: Node, other: Node) -> Iterator[Rewrite]:
    match node:
        case t.Information("KL" | "JSD") | t.Entropy(against=(_, *_)):
            yield Rewrite(t.ZERO)
        case t.Information("H", (first, _)):
            yield Rewrite(t.Information("H", (first,)))
        case t.Big("sum" | "integral") | t.Moment("E"):
            laws = list(dict.fromkeys(part.law for part in node.nodes if isinstance(part, t.Probability)))
            for one, another in (laws, laws[::-1]) if len(laws) == 2 else ():
                yield Rewrite(t.rewrite(node, {one: another}.get))  # type: ignore[arg-type]


CHAIN = Rule(
    "chain rule for entropy",
    "H(X, Y) = H(X) + H(Y | X)",
    "chain entropies; chain mutual information; chain information",
    (Reading(information=_chained),),
)
RULES = (
    Rule(
        "definition of KL",
        "KL(p ‖ q) = Σₓ p(x) log(p(x) / q(x))",
        "kl divergence; divergence; kullback leibler; relative entropy; dkl; jsd",
        _defined("KL"),
    ),
    Rule(
        "definition of entropy",
        "H(p) = −Σₓ p(x) log p(x), and H(p, q) = −Σₓ p(x) log q(x)",
        "cross entropy; crossentropy; conditional entropy; joint entropy; entropies",
        _defined("H"),
    ),
    Rule(
        "definition of mutual information",
        "I(X; Y) = H(X) − H(X | Y), or Σ p(x, y) log(p(x, y) / (p(x) p(y)))",
        "mi; symmetry mutual information",
        (
            Reading(information=_difference),
            Reading(information=lambda m, node: _difference(m, node, swapped=True)),
            *_defined("I")[:2],
            Reading(information=_symmetric, derived=True),
            Reading(information=lambda m, node: m.truly(node), applies=_is_divergence_from_product),
            Reading(
                information=_chained,
                applies=lambda nodes: any(getattr(n, "against", ()) for n in nodes),
                derived=True,
            ),
        ),
    ),
    CHAIN,
    Rule(
        "conditioning reduces entropy",
        "H(X | Y) ≤ H(X)",
        "conditioning cannot increase entropy; conditioning increase entropy; conditioning increases "
        "entropy; conditioning decreases entropy; information cant hurt; information never hurts",
        rewrites=_unconditioned,
        relation="≤",
    ),
    Rule(
        "data processing inequality",
        "H(f(X)) ≤ H(X), and I(X; Z) ≤ I(X; Y) where X ⊥ Z | Y",
        "dpi",
        rewrites=_processed,
        relation="≤",
    ),
    Rule(
        "Gibbs' inequality",
        "KL(p ‖ q) ≥ 0, and I(X; Y) ≥ 0",
        "gibbs; gibbss; information inequality; kl nonnegative; divergence nonnegative; "
        "kl divergence nonnegative; mutual information nonnegative; relative entropy nonnegative",
        rewrites=_no_divergence,
        relation="≤",
    ),
)
