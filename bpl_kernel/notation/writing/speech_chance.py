"""The words for probabilities, distributions, draws, moments and information."""

from collections.abc import Sequence
from dataclasses import replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.constructs.catalogue import FAMILIES
from bpl_kernel.notation.tree import Node
from bpl_kernel.notation.writing.speech import closed, joined, listed, operand, paused, say, script

_MOMENTS = {
    "E": "expectation",
    "Var": "variance",
    "Cov": "covariance",
    "SD": "standard deviation",
    "Corr": "correlation",
}
_DIVERGENCES = {
    "H": "the cross-entropy of {1} relative to {0}",
    "KL": "the KL divergence of {0} from {1}",
    "JSD": "the Jensen–Shannon divergence between {0} and {1}",
}


def _events(events: Sequence[Node]) -> str:
    return say(events[0] if len(events) == 1 else t.Join("and", tuple(events)))


def _is_clause(event: Node) -> bool:
    if isinstance(event, t.Join | t.Not):
        return _is_clause(event.children[0])
    return isinstance(event, t.Relation)


def _given(events: Sequence[Node], parameters: Sequence[Node] = ()) -> str:
    given = f" given {'that ' if _is_clause(events[0]) else ''}{_events(events)}" if events else ""
    plural = "s" * (len(parameters) > 1)
    return given + (f", with parameter{plural} {listed(parameters)}" if parameters else "")


@say.register
def _slot(node: t.Slot) -> str:
    return operand(node.value)


@say.register
def _probability(node: t.Probability) -> str:
    first, rest = node.events[0], _events(node.events) + _given(node.given, node.parameters)
    if node.letter == "_" and isinstance(first, t.Slot):
        return f"{say(node.law)} sub {script(first.value.children)}"
    if node.letter == "f":
        variables = [event.variable for event in node.events if isinstance(event, t.Slot)]
        return f"the density of {listed(variables)} at {rest}"
    if isinstance(first, t.Slot):
        return f"{say(node.law)} of {rest}"
    under = "" if node.law == t.P else f"under {say(node.law)} "
    return f"the probability {under}{'that' if _is_clause(first) else 'of'} {rest}"


@say.register
def _law(node: t.Law) -> str:
    slots = [slot for slot in node.slots if slot.children[1:] != (t.OPEN,)]
    return say(node.name) + (f" of {listed(slots)}" if slots else "") + _given(node.given, node.parameters)


def _family(node: t.Distribution, noun: str) -> str:
    name = node.family
    if name == "Normal" and node.parameters in ((t.ZERO, t.ONE), (t.ZERO, t.IDENTITY)):
        return f"the standard normal {noun}"
    if name == "Normal" and any(_is_matrix(part) for part in node.parameters[1].nodes):
        name = "MultivariateNormal"
    return "the " + FAMILIES[name].words.format(*map(paused, node.parameters), noun=noun).rstrip(",")


def _is_matrix(node: Node) -> bool:
    is_named = isinstance(node, t.Name) and (node.kind in ("matrix", "covariance") or node.text == "Σ")
    return is_named or node == t.IDENTITY or isinstance(node, t.Matrix)


@say.register
def _distribution(node: t.Distribution) -> str:
    return _family(node, "distribution")


@say.register
def _density(node: t.Density) -> str:
    noun = "probability" if FAMILIES[node.distribution.family].discrete else "density"
    return f"{_family(node.distribution, noun)}, at {operand(node.at)}"


def _drawn(node: t.Draw, verb: str = "") -> str:
    targets = listed(node.targets) + (f"{_given(node.given)}," if node.given else "")
    if node.source == t.OPEN:
        return f"{targets} are independent and identically distributed"
    source = node.source
    if isinstance(source, t.Law) and not source.given and len(source.slots) == len(node.targets):
        source = replace(source, slots=())  # x ∼ p(x) names x once
    manner = "independently " * (node.manner in ("iid", "independent"))
    return f"{targets}{verb} drawn {manner}from {say(source)}"


@say.register
def _draw(node: t.Draw) -> str:
    return _drawn(node, " is" if len(node.targets) == 1 else " are")


@say.register
def _moment(node: t.Moment) -> str:
    noun, draws = _MOMENTS[node.kind], " and ".join(map(_drawn, node.draws))
    body = joined(map(closed, node.arguments)) + _given(node.given)
    if first := [part for part in node.under if isinstance(part, t.Draw)]:
        others = [part for part in node.under if part not in first]
        noun += f"{f' over {listed(others)}' if others else ''}, with {' and '.join(map(_drawn, first))},"
    elif node.under:
        is_law = any(isinstance(part, t.Law | t.Distribution) for part in node.under)
        is_parameter = all(getattr(part, "text", "") in ("θ", "φ", "π", "μ") for part in node.under)
        noun += f" {'under' if is_law or is_parameter else 'over'} {listed(node.under)}"
    return f"the {noun} of {body}" + (f", with {draws}" if draws else "")


@say.register
def _information(node: t.Information) -> str:
    if len(node.laws) == 1:
        return f"the entropy of {say(node.laws[0])}"
    return _DIVERGENCES[node.kind].format(*map(paused, node.laws)).rstrip(",")


@say.register
def _entropy(node: t.Entropy) -> str:
    variables, given = listed(node.variables), _given(node.given)
    if node.against:
        return f"the mutual information between {variables} and {listed(node.against)}{given}"
    return f"the {'joint ' * (len(node.variables) > 1)}entropy of {variables}{given}"


@say.register
def _independent(node: t.Independent) -> str:
    return f"{listed(node.sides)} are {'pairwise ' * node.pairwise}independent{_given(node.given)}"
