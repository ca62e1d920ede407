"""The words for events, relations, sets, cases and whole statements."""

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.tree import Node
from bpl_kernel.notation.writing.latex import is_tested
from bpl_kernel.notation.writing.speech import closed, joined, listed, paused, say

_RELATIONS = {
    **{"=": "equals", "≠": "is not", "<": "is less than", ">": "is greater than", "≤": "is at most"},
    **{"≥": "is at least", "≈": "is about", "∝": "is proportional to", "∈": "is in", "∉": "is not in"},
    **{"⊆": "is contained in", "⊇": "contains", "≔": "is defined as", "←": "becomes", "→": "goes to"},
    **{"↦": "maps to", "≪": "is much less than", "≫": "is much greater than", "|": "given"},
    **{"~": "is drawn from", "iid": "is drawn independently from", "⊥": "is independent of"},
    "independent": "is drawn independently from",
    **{"→d": "converges in distribution to", "→p": "converges in probability to"},
    "→s": "converges almost surely to",
}
_LINKS = {"without": "but not", "xor": "or else", "implies": "implies that", "iff": "if and only if"}
_OF_SETS = {"and": "intersect", "or": "union", "without": "without"}
_OPENINGS = {"and": "both ", "or": "either ", "without": "just ", "xor": "either "}
_ENDS = {"[]": "inclusive", "[)": "without its upper end", "(]": "without its lower end"}


def _grouped(event: Node) -> str:
    return f"{_OPENINGS.get(event.operator, '')}{say(event)}," if isinstance(event, t.Join) else say(event)


@say.register
def _not(node: t.Not) -> str:
    match node.event:
        case t.Join("or", (first, second)):
            return f"neither {paused(first)} nor {say(second)}"
        case t.Relation() as relation:
            return f"it is not so that {say(relation)}"
    return f"not {_grouped(node.event).rstrip(',')}"


def _is_set(node: Node) -> bool:
    name = node.function if isinstance(node, t.Apply) else node
    is_script = isinstance(name, t.Name) and "cal" in name.marks
    return is_script or isinstance(node, t.SetOf) or getattr(node, "brackets", "") == "{}"


@say.register
def _join(node: t.Join) -> str:
    link = _LINKS.get(node.operator, node.operator)
    if node.operator in _OF_SETS and any(map(_is_set, node.events)):
        link = _OF_SETS[node.operator]
    if node.operator in ("implies", "iff"):
        parts = [say(part) for part in node.events]
        return f", {'which ' * (node.operator == 'implies')}{link} ".join(parts)
    return joined(map(_grouped, node.events), f" {link} ")


def _side(node: Node) -> str:
    if node in (t.OPEN, t.DOTS):
        return "this" if node == t.OPEN else "and so on"
    if isinstance(node, t.Collection) and not node.brackets:
        return listed(node.items)
    return say(node.children[1] if isinstance(node, t.Relation) and t.OUTCOME in node.children else node)


def links(node: t.Relation) -> list[str]:
    """A chain, in one piece for each of its signs."""
    sides = [_side(side) for side in node.sides]
    said = [f"{_RELATIONS[sign]} {side}" for sign, side in zip(node.operators, sides[1:], strict=True)]
    return [f"{sides[0]} {said[0]}", *(f"which {link}" for link in said[1:])]


@say.register
def _relation(node: t.Relation) -> str:
    match node:
        case t.Relation(("∈",), (t.OUTCOME, t.Collection(_, items))):
            return f"the outcome is {' or '.join(map(say, items))}"
        case t.Relation(("≤", "≤"), (low, middle, high)):
            return f"{paused(middle)} is between {say(low)} and {say(high)} inclusive"
        case t.Relation(("<" | "≤" as below, "<" | "≤" as above), (low, middle, high)):
            floor = "at least" if below == "≤" else "greater than"
            return f"{paused(middle)} is {floor} {say(low)} and {_RELATIONS[above][3:]} {say(high)}"
        case t.Relation(("=",), (t.Name() as name, t.Collection("", items))) if t.DOTS in items:
            return f"{say(name)} equals {joined(map(say, items), ', ')}"
    return ", ".join(links(node))


@say.register
def _collection(node: t.Collection) -> str:
    items = node.items
    match node.brackets:
        case "":
            return (
                _in_turn(items)
                if any(isinstance(part, t.Relation | t.Draw) for part in items)
                else listed(items)
            )
        case "{}":
            return f"the set of {joined(map(say, items), ', ')}"
        case brackets if brackets in _ENDS and len(items) == 2 and not _has_array(node):
            return f"the interval from {' to '.join(map(say, items))} {_ENDS[brackets]}"
    return f"the {'pair' if len(items) == 2 and t.DOTS not in items else 'list'} {listed(items)}"


def _has_array(node: Node) -> bool:
    return any(name.kind in t.ARRAYS for name in node.free)


def _in_turn(items: tuple[Node, ...]) -> str:
    return joined(map(say, items), "; and ")


@say.register
def _statements(node: t.Statements) -> str:
    return _in_turn(node.items)


@say.register
def _phrase(node: t.Phrase) -> str:
    if len(node.parts) == 2 and getattr(node.parts[1], "words", "") in t.MARKS:
        return f"{closed(node.parts[0])} {say(node.parts[1])}"
    return " ".join(map(paused, node.parts)).rstrip(",")


def _condition(word: str, clause: Node) -> str:
    """After “for all” a relation names a thing, “x in S”; after “if” it is a sentence, “x is in S”."""
    text = say(clause)
    if word in ("for all", "for", "there exists", "with") and isinstance(clause, t.Relation | t.Draw):
        text = text.replace(" is ", " ", 1).replace(" equals ", " equal to ", 1)
    return f"{word} {text}".strip()


@say.register
def _qualified(node: t.Qualified) -> str:
    if node.word == "unit":
        return f"{say(node.body)} {say(node.clause)}"
    return f"{say(node.body)}, {_condition(node.word, node.clause)}"


@say.register
def _set_of(node: t.SetOf) -> str:
    return f"the set of {_condition('for all', node.member)[4:]} such that {say(node.condition)}"


@say.register
def _cases(node: t.Cases) -> str:
    said = (
        f"{paused(value)} {'if ' * is_tested(when)}{say(when)}"
        for value, when in zip(node.values, node.conditions, strict=True)
    )
    return "; and ".join(said)
