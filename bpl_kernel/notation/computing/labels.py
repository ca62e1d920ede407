"""One plain spelling for each name, by which a supplied value and its name in a formula find each other."""

import re

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.reading.source import normalised
from bpl_kernel.notation.reading.spellings import GREEK
from bpl_kernel.notation.tree import MARKS, Name, Node

_WORDS = GREEK | {"varepsilon": "ε", "eps": "ε", "varphi": "φ", "lam": "λ"}
_WORD = re.compile(r"\\?([A-Za-z]+)")
_MARK = re.compile(rf"_({'|'.join(MARKS)})(?![A-Za-z])")
_SCRIPTS = re.compile(r"([^_^]+)(?:\^([^_]*))?(?:_([^^]*))?(?:\^(.*))?")
_RAISED = {"*": MARKS["star"], "+": MARKS["plus"], "-": MARKS["minus"], "′": MARKS["prime"]}


def _spell(stem: str, upper: str, index: str) -> str:
    return stem + "^" * bool(upper) + upper + "_" * bool(index) + index


def _bare(text: str) -> str:
    return re.sub(r"[{}(), \\]", "", text).replace("'", "′")


def label_of_text(text: str) -> str:
    """`beta_1`, `β₁` and `β_{1}` are β_1; `x_hat` is x̂; and `σ_B²` is σ^2_B."""
    text = normalised(text).text.replace("_sq", "^2").replace("_minus_", "-").replace("_plus_", "+")
    text = _MARK.sub(lambda found: MARKS[found[1]], text.replace("\\mathbf", ""))
    if "(" in re.sub(r"[_^]\{?\(", "", text):
        return _bare(text)
    text = _bare(_WORD.sub(lambda found: _WORDS.get(found[1], found[1]), text))
    text = re.sub(r"^([^\W\d_])(\d+)$", r"\1_\2", text)
    if not (found := _SCRIPTS.fullmatch(text)):
        return text
    stem, upper, index = found[1], found[2] or found[4] or "", found[3] or ""
    if index.endswith("′"):
        stem, index = stem + "′", index[:-1]
    return _spell(stem + _RAISED[upper], "", index) if upper in _RAISED else _spell(stem, upper, index)


def label(node: Node) -> str:
    """The spelling of a name; or of something that is given a value as a whole, as V(s) or ∂L/∂W may be."""
    match node:
        case Name():
            upper, index = (_bare("".join(map(label, parts))) for parts in (node.upper, node.index))
            return _spell(node.stem, upper, index)
        case t.Slot(_, value):
            return label(value)
        case t.Apply(function, arguments, _, order):
            return label(function) + "′" * order + "".join(map(label, arguments))
        case t.Probability(events, given, law, parameters):
            after = "|" * bool(given) + "".join(map(label, given + parameters))
            return label(law) + "".join(map(label, events)) + after
        case t.Derivative(sign, by, body):
            below = "".join(map(label, by))
            return f"∇_{below}{label(body)}" if sign == "∇" else f"{sign}{label(body)}/{sign}{below}"
        case t.Moment(kind, arguments):
            return kind + "".join(map(label, arguments))
    return _bare(t.address(node))


def atom(name: Name) -> Name:
    """`name` with its scripts and marks made part of its text, so that nothing in it is worked out."""
    return Name(label(name), "real" if name.kind == "label" else name.kind)
