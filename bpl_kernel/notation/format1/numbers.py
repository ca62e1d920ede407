"""Reads an answer that is a plain number, however it is written."""

from fractions import Fraction

from bpl_kernel.notation.errors import NotationError, Undefined
from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.reading.reader import DEFAULT, parse
from bpl_kernel.notation.format1.values.arithmetic import Budget
from bpl_kernel.notation.format1.values.expect import Evaluator
from bpl_kernel.notation.format1.values.world import World

_ADVICE = "Give a number, such as 0.25, 1/4, 25% or -log 4."


def read_number(text: str) -> Fraction | float:
    """The number that `text` spells: a Fraction if it is rational by its form, and otherwise a float.

    Raises `NotationError` if the text cannot be read, has no value, or has a symbol in it.
    """
    tree = parse(text.strip())
    bound = {node.name.key for node in tree.nodes if isinstance(node, t.Big)}
    if isinstance(tree, t.Relation):
        raise NotationError("This is an equation, and a number is wanted.", "Give only the value.")
    for name in tree.names:
        if name.key not in bound:
            at = text.strip().find(name.text)
            problem = f"A number is wanted, and this has the symbol {'P' if name == t.P else name.key} in it."
            raise NotationError(problem, _ADVICE, at if at >= 0 and name != t.P else None, text.strip())
    if t.is_event(tree) or isinstance(tree, t.Collection | t.Distribution):
        raise NotationError("This is not a number.", _ADVICE)
    evaluator = Evaluator(World(), DEFAULT, Budget())
    value = evaluator.guarded(tree)
    assert not isinstance(value, str)
    if not isinstance(value, float) and not evaluator.calculator.scale:
        return Fraction(value)
    if not -(10**300) < value < 10**300:
        raise Undefined("This is infinite, or too large to be an answer.", _ADVICE)
    return float(value)
