"""The usual mistakes, each as a small change to a formula that makes the mistake or undoes it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.tree import Name, Node

MAX_VARIANTS = 40


@dataclass(frozen=True)
class Mistake:
    name: str
    advice: str  # says what to think about, and not what the answer is


_ADVICE = {
    "swapped conditional": "What is known goes after the bar: P(A | B) is not P(B | A).",
    "KL reversed": "The order of the two distributions matters. The first one weights the sum.",
    "keep for drop": "You have p where 1 − p belongs, or the reverse. Check which outcome has probability p.",
    "σ for σ²": "σ is the standard deviation and σ² the variance. N(μ, σ²) takes the variance.",
    "unsquared scale": "Variance is in squared units, so a constant factor comes out of it squared.",
    "square of the mean": "Check what is squared: E[X²] squares first, and E[X]² averages first.",
    "and for or": "∩ is “and”: both happen. ∪ is “or”: at least one does.",
    "joint for conditional": "Check “and” against “given”: a comma or ∩ is “and”, and a bar is “given”.",
    "boundary": "Check whether the boundary is included. A discrete variable can land exactly on it.",
    "complement": "Check each “not”: one event is complemented that should not be, or the reverse.",
    "sign": "Check your signs: one is the wrong way round.",
    "upside down": "A fraction is upside down.",
    "base of logarithm": "Here log is the natural logarithm, unless a base is written.",
    "value for variable": "Small x is one fixed value, so E[x] is just x. The random variable is capital X.",
    "missing weights": "An average weights each value by its probability. A plain sum does not.",
    "extra weights": "Check the weights: E[ ] already multiplies each value by its probability, once.",
    "order of a product": "Matrices do not commute. Check the order of the factors.",
    "transpose": "Check each transpose: one is missing, or is there and should not be.",
    "assumed independence": "That would be right if they were independent, and nothing says that they are.",
    "assumed disjoint": "That would be right if the events could not happen together. Here they can.",
}
MISTAKES = {name: Mistake(name, advice) for name, advice in _ADVICE.items()}
# Mistakes that are recognised in worlds where the assumption is true.
ASSUMPTIONS = {"independent": "assumed independence", "disjoint": "assumed disjoint"}

_TWO = t.number(2)
_STRICT = {"<": "≤", "≤": "<", ">": "≥", "≥": ">"}


def variants(formula: Node, undo: bool = False) -> list[tuple[str, Node]]:
    """`formula` with one mistake made or undone, in each way that fits it. Likelier names come first."""
    if len(formula.nodes) > 150:
        return []
    order = list(_ADVICE)
    found = [*_throughout(formula), *islice(_anywhere(formula, _here), 200)]
    # These mistakes have a direction: the change that makes one is not the change that undoes it.
    found += islice(_anywhere(formula, _squared if undo else _unsquared), 20)
    found += islice(_anywhere(formula, _weighted_once if undo else _unweighted), 20)
    return sorted(found, key=lambda variant: order.index(variant[0]))[:MAX_VARIANTS]


def _throughout(formula: Node) -> Iterator[tuple[str, Node]]:
    laws = {name for name in formula.nodes if isinstance(name, Name) and name.kind == "distribution"}
    if len(laws) == 2 and any(isinstance(node, t.Call) for node in formula.nodes):
        first, second = laws
        yield "KL reversed", t.rewrite(formula, {first: second, second: first}.get)  # type: ignore[arg-type]
    p = Name("p", "probability")
    if p in formula.free:
        yield (
            "keep for drop",
            t.rewrite(formula, lambda node: t.Add((t.number(1), t.Negate(p))) if node == p else None),
        )
    if not isinstance(formula, t.Distribution | t.Draw | t.Relation | t.Independent) and not t.is_event(
        formula
    ):
        yield "sign", t.Negate(formula)
        if not isinstance(formula, t.Divide):
            yield "upside down", t.Divide(t.number(1), formula)
    capitals: dict[Node, Node] = {Name(letter): Name(letter.upper(), "variable") for letter in "xyz"}
    constant = [node for node in formula.nodes if isinstance(node, t.Moment) and not node.arguments[0].loose]
    summed = any(isinstance(node, t.Big | t.Slot) for node in formula.nodes)
    if not summed and any(name in capitals for node in constant for name in node.names):
        yield "value for variable", t.rewrite(formula, capitals.get)


def _anywhere(node: Node, change: Callable[[Node], Iterator[tuple[str, Node]]]) -> Iterator[tuple[str, Node]]:
    yield from change(node)
    if isinstance(node, Name | t.Slot | t.Law | t.Span):
        return
    for position, child in enumerate(node.children):
        if isinstance(child, Name) and (
            isinstance(node, t.Big | t.Draw) or child.kind in ("function", "distribution")
        ):
            continue
        for name, changed in _anywhere(child, change):
            children = iter((*node.children[:position], changed, *node.children[position + 1 :]))
            yield name, node.map(lambda _: next(children))  # noqa: B023


def _here(node: Node) -> Iterator[tuple[str, Node]]:
    match node:
        case t.Probability(events, given) if given:
            yield "swapped conditional", replace(node, events=given, given=events)
            yield "joint for conditional", replace(node, events=events + given, given=())
        case t.Probability((first, second)) | t.Probability((t.Join("and", (first, second)),)):
            yield "joint for conditional", replace(node, events=(first,), given=(second,))
            yield "joint for conditional", replace(node, events=(second,), given=(first,))
        case t.Distribution("Normal", (mean, spread)):
            yield "σ for σ²", replace(node, parameters=(mean, t.Power(spread, _TWO)))
            yield "σ for σ²", replace(node, parameters=(mean, t.Call("sqrt", (spread,))))
        case Name("σ", "positive" | "real"):
            yield "σ for σ²", t.Power(node, _TWO)
        case t.Power(Name("σ") as base, exponent) if exponent == _TWO:
            yield "σ for σ²", base
        case t.Power(t.Moment("E", (inside,)) as mean, exponent) if exponent == _TWO:
            yield "square of the mean", replace(mean, arguments=(t.Power(inside, _TWO),))
            yield "square of the mean", mean
        case t.Moment("E", (t.Power(base, exponent),)) if exponent == _TWO:
            yield "square of the mean", t.Power(replace(node, arguments=(base,)), _TWO)
        case t.Join("and" | "or" as operator):
            yield "and for or", replace(node, operator="or" if operator == "and" else "and")
        case t.Relation((sign,)) if sign in _STRICT:
            yield "boundary", replace(node, operators=(_STRICT[sign],))
        case t.Not(event):
            yield "complement", event
        case t.Add(terms):
            for at, term in enumerate(terms):
                yield "sign", t.Add((*terms[:at], t.Negate(term), *terms[at + 1 :]))
        case t.Call("transpose", (inner,)):
            yield "transpose", inner
        case Name(kind="matrix"):
            yield "transpose", t.Call("transpose", (node,))
        case t.Multiply(factors) if sum(name.kind in t.ARRAYS for name in node.names) > 1:
            yield "order of a product", replace(node, factors=factors[::-1])
        case t.Divide(top, bottom):
            yield "upside down", t.Divide(bottom, top)
        case t.Call("log", (argument, _)):
            yield "base of logarithm", t.Call("log", (argument,))


def _unweighted(node: Node) -> Iterator[tuple[str, Node]]:
    factors = node.factors if isinstance(node, t.Multiply) else ()
    for at, factor in enumerate(factors):
        if isinstance(factor, t.Probability) and isinstance(factor.events[0], t.Slot):
            yield "missing weights", t.product([*factors[:at], *factors[at + 1 :]])


def _weighted_once(node: Node) -> Iterator[tuple[str, Node]]:
    if isinstance(node, t.Moment) and node.kind == "E":
        for _, inside in _anywhere(node.arguments[0], _unweighted):
            yield "extra weights", replace(node, arguments=(inside,))


def _is_scale(node: Node) -> bool:
    return isinstance(node, t.Number) or (
        isinstance(node, Name) and node.kind not in (*t.RANDOM, *t.ARRAYS) and node.text in "abcwk"
    )


def _squared(node: Node) -> Iterator[tuple[str, Node]]:
    if isinstance(node, t.Multiply) and any(getattr(factor, "kind", "") == "Var" for factor in node.factors):
        yield from (("unsquared scale", t.Multiply((f, *node.factors))) for f in node.factors if _is_scale(f))


def _unsquared(node: Node) -> Iterator[tuple[str, Node]]:
    match node:
        case t.Power(base, exponent) if (
            exponent == _TWO and _is_scale(base) and getattr(base, "text", "") != "n"
        ):
            yield "unsquared scale", base
        case t.Moment("Var", (argument,)):
            for term in argument.terms if isinstance(argument, t.Add) else (argument,):
                if isinstance(term, t.Multiply) and (scales := [f for f in term.factors if _is_scale(f)]):
                    yield "unsquared scale", t.Divide(node, t.product(scales))
                elif isinstance(term, t.Divide) and not term.bottom.loose:
                    yield "unsquared scale", t.Multiply((node, term.bottom))
