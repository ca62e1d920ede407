"""Makes a rule of a stated result, such as log t ≤ t − 1, or of a claim that has been proved."""

from collections.abc import Container, Iterator

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.proving.patterns import filled, matches
from bpl_kernel.notation.proving.rule import Rewrite, Rule
from bpl_kernel.notation.shape import shape
from bpl_kernel.notation.tree import Name, Node


def rule_from(name: str, says: str, result: t.Relation, fixed: Container[str] = ()) -> Rule:
    """Any formula of the right kind may stand for a letter of `result`, unless the letter is `fixed`."""
    letters = {
        letter.key
        for letter in result.free
        if letter.key not in fixed and letter.kind != "function" and letter != t.P and not letter.addressed
    }
    elementary = is_elementary(result)

    def rewrites(node: Node, other: Node) -> Iterator[Rewrite]:
        for old, new in (result.sides, result.sides[::-1]):
            if isinstance(old, t.Number) or (isinstance(old, Name) and old.key in letters):
                continue
            if shape(old) == shape(node):
                yield Rewrite(new)
            for found in matches(old, node, letters, {}, elementary):
                yield Rewrite(filled(new, found))
            if elementary and len(letters) == 1:
                yield from _solved(old, new, node, next(iter(letters)))

    return Rule(name, says, "", rewrites=rewrites, relation="=" if result.operators == ("=",) else "≤")


def is_elementary(formula: Node) -> bool:
    return not any(isinstance(n, t.Probability | t.Moment | t.Entropy | t.Information) for n in formula.nodes)


def _solved(old: Node, new: Node, node: Node, letter: str) -> Iterator[Rewrite]:
    """log t ≤ t − 1 bounds log(1 + x) and −log(1/x) too, and 1 + t ≤ eᵗ bounds e⁻ˣ."""
    if not (isinstance(old, t.Call) and isinstance(node, t.Call) and old.function == node.function):
        return
    inside = node.arguments[0]
    forms = [(inside, False), *[(t.Divide(t.ONE, inside), True)] * (node.function == "log")]
    for argument, negated in forms:
        for value in (argument, t.Negate(argument), t.minus(argument, t.ONE), t.minus(t.ONE, argument)):
            bound = filled(new, {letter: value})
            same = t.Relation(("=",), (filled(old.arguments[0], {letter: value}), argument))
            yield Rewrite(t.Negate(bound) if negated else bound, same)
