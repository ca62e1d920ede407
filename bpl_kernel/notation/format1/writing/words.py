"""Says a formula in words, as a lecturer would. A comma marks the pause where a phrase ends."""

import re
from collections.abc import Iterable

from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.reading.spellings import GREEK
from bpl_kernel.notation.format1.tree import Node
from bpl_kernel.notation.format1.writing.latex import decimal_text

_LETTERS = {letter: name if name.islower() else f"capital {name.lower()}" for name, letter in GREEK.items()}
_CONSTANTS = {
    "e": "e",
    "π": "pi",
    "∞": "infinity",
    "Ω": "the whole sample space",
    "∅": "the empty event",
    "ℝ": "the real numbers",
    "…": "and so on up to",
}
_RELATIONS = {
    "=": "equals",
    "≠": "is not",
    "<": "is less than",
    ">": "is greater than",
    "≤": "is at most",
    "≥": "is at least",
    "≈": "is about",
    "∝": "is proportional to",
    "∈": "is in",
    "∉": "is not in",
    "⊆": "is contained in",
}
_FUNCTIONS = {
    "log": "the log of",
    "exp": "e to the power of",
    "sqrt": "the square root of",
    "abs": "the absolute value of",
    "norm": "the norm of",
    "factorial": "the factorial of",
    "sin": "the sine of",
    "cos": "the cosine of",
    "tanh": "tanh of",
    "min": "the least of",
    "max": "the greatest of",
}
_MOMENTS = {
    "E": "expectation",
    "Var": "variance",
    "Cov": "covariance",
    "SD": "standard deviation",
    "Corr": "correlation",
}
_FAMILIES = {
    "Bernoulli": "Bernoulli {} with probability {}",
    "Binomial": "binomial {} with {} trials and probability {}",
    "Poisson": "Poisson {} with mean {}",
    "Normal": "normal {} with mean {} and variance {}",
    "Uniform": "uniform {} between {} and {}",
    "Exponential": "exponential {} with rate {}",
}
_FRACTIONS: dict[tuple[object, object], str] = {
    (1, 2): "one half",
    (1, 3): "one third",
    (2, 3): "two thirds",
    (1, 4): "one quarter",
}


def to_words(node: Node) -> str:
    return re.sub(r",(?=[,;])", "", _say(node)).rstrip(",")


def _is_short(node: Node) -> bool:
    """Whether a listener can tell where it ends without a pause."""
    match node:
        case t.Number() | t.Constant() | t.Name() | t.Slot() | t.Law():
            return True
        case t.Not(part) | t.Power(part, t.Number()):
            return isinstance(part, t.Name | t.Number)
        case t.Divide(t.Number(), t.Number()):
            return True
        case t.Multiply(factors):
            return _side_by_side(factors)
    return False


def _side_by_side(factors: tuple[Node, ...]) -> bool:
    """2 pi sigma squared needs no “times”."""
    plain = [
        factor.base if isinstance(factor, t.Power) and _is_short(factor) else factor for factor in factors
    ]
    letters = all(isinstance(part, t.Name | t.Constant) and not part.children for part in plain[1:])
    return isinstance(factors[0], t.Number) and letters


def _paused(node: Node) -> str:
    return _say(node) + ("" if _is_short(node) else ",")


def _operand(node: Node) -> str:
    """A part of something larger. A sum is announced, so that it is heard as one thing."""
    return f"the quantity {_say(node)}" if isinstance(node, t.Add) else _say(node)


def _closed(node: Node) -> str:
    return _operand(node) + ("" if _is_short(node) else ",")


def _and(nodes: Iterable[Node]) -> str:
    return " and ".join(map(_paused, nodes)).rstrip(",")


def _say(node: Node) -> str:
    match node:
        case t.Number(value):
            return decimal_text(value)
        case t.Constant(name):
            return _CONSTANTS[name]
        case t.Name():
            return _name(node)
        case t.Add(terms):
            text = _closed(terms[0])
            for term in terms[1:]:
                text += (
                    f" minus {_closed(term.operand)}"
                    if isinstance(term, t.Negate)
                    else f" plus {_closed(term)}"
                )
            return text.rstrip(",")
        case t.Negate(operand):
            return f"minus {_operand(operand)}"
        case t.Multiply(factors, entrywise):
            text = (" " if _side_by_side(factors) else " times ").join(map(_closed, factors))
            return text.rstrip(",") + (", entry by entry" if entrywise else "")
        case t.Divide(t.Number(top), t.Number(bottom)) if (top, bottom) in _FRACTIONS:
            return _FRACTIONS[int(top), int(bottom)]
        case t.Divide(top, bottom):
            if _is_short(top) and _is_short(bottom):
                return f"{_say(top)} over {_say(bottom)}"
            return (
                f"{_closed(top)} {'all ' * isinstance(top, t.Add | t.Multiply)}divided by {_operand(bottom)}"
            )
        case t.Power(base, t.Number(power)) if power in (2, 3):
            if isinstance(base, t.Name | t.Number | t.Constant):
                return f"{_say(base)} {'squared' if power == 2 else 'cubed'}"
            return f"the {'square' if power == 2 else 'cube'} of {_operand(base)}"
        case t.Power(base, exponent):
            return f"{_closed(base)} to the power {_operand(exponent)}"
        case t.Call():
            return _call(node)
        case t.Apply(function, arguments):
            return f"{_name(function)} of {' and '.join(map(_closed, arguments)).rstrip(',')}"
        case t.Big():
            return _big(node)
    return _logic(node)


def _name(name: t.Name) -> str:
    words = [{"bold": "bold", "cal": "script"}[mark] for mark in name.marks if mark in t.FONTS]
    words.append(_LETTERS.get(name.text, name.text))
    words += [mark.replace("vec", "vector") for mark in name.marks if mark not in t.FONTS]
    if name.index:
        words += [*(() if name.role in ("law", "function") else ("sub",)), *map(_say, name.index)]
    if name.layer:
        in_layer = any(part.text in ("l", "ℓ", "L") for part in name.layer.names)
        words += ["in layer" if in_layer else "number", _say(name.layer)]
    return " ".join(words)


def _argument(node: Node) -> str:
    """What a function applies to. A ratio or product is announced, so that all of it is heard as inside."""
    if isinstance(node, t.Divide) and not _is_short(node):
        return f"the ratio of {_operand(node.top)} to {_operand(node.bottom)}"
    return (
        f"the product {_say(node)}"
        if isinstance(node, t.Multiply) and not _is_short(node)
        else _operand(node)
    )


def _call(node: t.Call) -> str:
    first, last = node.arguments[0], node.arguments[-1]
    match node.function:
        case "log" if len(node.arguments) == 2:
            return f"the log to base {_say(last)} of {_argument(first)}"
        case "root":
            return f"the root of degree {_say(last)} of {_argument(first)}"
        case "choose":
            return f"{_closed(first)} choose {_operand(last)}"
        case "factorial" if _is_short(first):
            return f"{_say(first)} factorial"
        case "indicator":
            return f"the indicator of {_say(first)}"
    if len(node.arguments) == 1:
        return f"{_FUNCTIONS[node.function]} {_argument(first)}"
    return f"{_FUNCTIONS[node.function]} {' and '.join(map(_closed, node.arguments)).rstrip(',')}"


def _big(node: t.Big) -> str:
    name, body = _name(node.name), _operand(node.body)
    match node.domain:
        case t.Span(low, high):
            where = f" from {_say(low)} to {_say(high)}"
        case t.Collection():
            where = f" in {_say(node.domain)}"
        case t.Relation():
            where = f" such that {_say(node.domain)}"
        case _:
            where = ""
    match node.operator:
        case "integral":
            return f"the integral{where} of {body}, with respect to {name}"
        case "argmin" | "argmax":
            return f"the {name}{where} that {node.operator[3:]}imises {body}"
        case "set":
            return f"the set of {body}, for {name}{where}"
    operator = {"min": "minimum", "max": "maximum"}.get(node.operator, node.operator)
    return f"the {operator} over {name}{where} of {body}"


def _logic(node: Node) -> str:
    match node:
        case t.Not(t.Join("or", (first, second))):
            return f"neither {_paused(first)} nor {_say(second)}"
        case t.Not(t.Relation() as relation):
            return f"it is not so that {_say(relation)}"
        case t.Not(event):
            return f"not {_grouped(event).rstrip(',')}"
        case t.Join(operator, events):
            return f" {'but not' if operator == 'without' else operator} ".join(map(_grouped, events)).rstrip(
                ","
            )
        case t.Relation(("∈",), (t.OUTCOME, t.Collection(_, items))):
            return f"the outcome is {' or '.join(map(_say, items))}"
        case t.Relation(("≤", "≤"), (low, middle, high)):
            return f"{_paused(middle)} is between {_say(low)} and {_say(high)} inclusive"
        case t.Relation(("<" | "≤" as below, "<" | "≤" as above), (low, middle, high)):
            floor = "at least" if below == "≤" else "greater than"
            return f"{_paused(middle)} is {floor} {_say(low)} and {_RELATIONS[above][3:]} {_say(high)}"
        case t.Relation(operators, sides):
            said = [_say(side.sides[1] if t.OUTCOME in side.children else side) for side in sides]  # type: ignore[attr-defined]
            links = (f"{_RELATIONS[sign]} {side}" for sign, side in zip(operators, said[1:], strict=True))
            return f"{said[0]} {', which '.join(links)}"
        case t.Collection("", items):
            return "; and ".join(map(_say, items))
        case t.Collection("{}", items):
            return f"the set of {', '.join(map(_say, items))}"
        case t.Collection("()", items):
            return f"the {'pair' if len(items) == 2 else 'list'} {_and(items)}"
        case t.Collection(brackets, items):
            ends = {"[]": "inclusive", "[)": "without its upper end", "(]": "without its lower end"}[brackets]
            return f"the interval from {' to '.join(map(_say, items))} {ends}"
    return _chance(node)


def _grouped(event: Node) -> str:
    if isinstance(event, t.Join):
        return f"{ {'and': 'both', 'or': 'either', 'without': 'just'}[event.operator] } {_say(event)},"
    return _say(event)


def _events(events: tuple[Node, ...]) -> str:
    return _say(events[0] if len(events) == 1 else t.Join("and", events))


def _given(events: tuple[Node, ...]) -> str:
    if not events:
        return ""
    return f" given {'that ' if _is_clause(events[0]) else ''}{_events(events)}"


def _is_clause(event: Node) -> bool:
    return isinstance(event, t.Relation) or (
        isinstance(event, t.Join | t.Not) and _is_clause(event.children[0])
    )


def _distribution(node: t.Distribution, noun: str) -> str:
    if node.family == "Normal" and node.parameters == (t.number(0), t.number(1)):
        return f"the standard normal {noun}"
    return "the " + _FAMILIES[node.family].format(noun, *map(_paused, node.parameters)).rstrip(",")


def _chance(node: Node) -> str:
    match node:
        case t.Slot(_, value):
            return _name(value)
        case t.Probability(events, given, law):
            if isinstance(events[0], t.Slot):
                return f"{_name(law)} of {_events(events)}{_given(given)}"
            under = "" if law == t.P else f"under {_name(law)} "
            link = "that" if _is_clause(events[0]) else "of"
            return f"the probability {under}{link} {_events(events)}{_given(given)}"
        case t.Law(name, variables, given):
            return (
                _name(name) + (f" of {_and(map(t.value_of, variables))}" if variables else "") + _given(given)
            )
        case t.Distribution():
            return _distribution(node, "distribution")
        case t.Density(distribution, at):
            noun = "density" if distribution.family in ("Normal", "Uniform", "Exponential") else "probability"
            return f"{_distribution(distribution, noun)}, at {_operand(at)}"
        case t.Draw():
            return _draw(node, " is" if len(node.targets) == 1 else " are")
        case t.Moment(kind, arguments, draws, given):
            text = (
                f"the {_MOMENTS[kind]} of {' and '.join(map(_closed, arguments)).rstrip(',')}{_given(given)}"
            )
            return text + (", with " + " and ".join(_draw(draw, "") for draw in draws) if draws else "")
        case t.Information("H", (only,)):
            return f"the entropy of {_say(only)}"
        case t.Information(kind, (first, second)):
            return {
                "H": "the cross-entropy of {1} relative to {0}",
                "KL": "the KL divergence of {0} from {1}",
                "JSD": "the Jensen–Shannon divergence between {0} and {1}",
            }[kind].format(_paused(first), _paused(second))
        case t.Entropy(variables, given):
            return f"the {'joint ' * (len(variables) > 1)}entropy of {_and(variables)}{_given(given)}"
        case t.Independent(sides, given):
            return f"{_and(sides)} are independent{_given(given)}"
    raise TypeError(f"no words for {type(node).__name__}")


def _draw(draw: t.Draw, verb: str) -> str:
    targets = _and(draw.targets)
    if t.DOTS in draw.targets:
        targets = f"{_say(draw.targets[0])} up to {_say(draw.targets[-1])}"
    return f"{targets}{verb} drawn {'independently ' * draw.iid}from {_say(draw.source)}"
