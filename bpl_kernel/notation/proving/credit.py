"""How far an unfinished proof has got, and whether a derivation shows its working."""

from collections.abc import Sequence
from fractions import Fraction
from hashlib import sha256
from itertools import groupby

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.proving.proof import ProofCheck
from bpl_kernel.notation.proving.steps import Step
from bpl_kernel.notation.shape import shape
from bpl_kernel.notation.tree import Node


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


def _sound(check: ProofCheck) -> list[Node]:
    """The formulas up to the first bad step."""
    found: list[Node] = []
    for line, fault in zip(check.lines, check.faults, strict=False):
        if fault and fault.kind != "short":
            break
        found += [] if line.row.is_let else line.formulas
    return found


def milestones(check: ProofCheck) -> list[str]:
    """Digests of a valid proof's lines, from the claim's left. Lines equal by algebra count once."""
    prints = filter(None, map(check.steps.fingerprint, _sound(check)))
    found = [_digest(text) for text, _ in groupby(prints)]
    return found[::-1] if check.start else found


def credit(check: ProofCheck, route: Sequence[str]) -> Fraction:
    """1 if valid; else j/(k + 1), for getting past j of a model proof's k steps that are not algebra.

    It gets past a step when a sound line equals, by algebra, the model's line after that step.
    A sound line from which one allowed rule reaches the goal gets past all but the last.
    Only the furthest line counts, so more lines cannot add to it.
    """
    sound = _sound(check)
    if check.valid or not sound or check.start is None or not route:
        return Fraction(check.valid)
    route, goal = list(route[::-1] if check.start else route), check.relation.sides[1 - check.start]
    prints = {_digest(check.steps.fingerprint(formula)) for formula in sound}
    passed = max((route.index(found) for found in prints if found in route), default=0)

    def is_one_away(formula: Node) -> bool:
        return bool(check.gives(Step(formula, check.direction, goal)))

    if passed < len(route) - 2 and len(prints) > 1 and is_one_away(sound[-1]) and not is_one_away(sound[0]):
        passed = len(route) - 2
    return Fraction(passed, len(route))


def first_bad_step(check: ProofCheck) -> str:
    """Text that is equal for proofs whose first bad steps are the same up to algebra; else empty."""
    for mark, fault in zip(check.marks, check.faults, strict=True):
        if fault and fault.step:
            sides = fault.step.before, fault.step.after
            prints = sorted(check.steps.fingerprint(side) or shape(side) for side in sides)
            return " ".join([*prints, *(rule.name for rule in fault.rules if mark.fault != "false")])
    return ""


def working(check: ProofCheck) -> int:
    """What stands between the claim's sides: 0 for nothing, 1 for algebra, and 2 for anything more."""
    sides = check.relation.sides
    shapes, prints = set(map(shape, sides)), set(map(check.steps.fingerprint, sides))
    between = [formula for formula in _sound(check) if not _is_padded(formula, shapes)]
    return bool(between) + any(check.steps.fingerprint(formula) not in prints for formula in between)


def _is_padded(formula: Node, shapes: set[str]) -> bool:
    """Whether it is a side of the claim, or has one whole among its terms or factors, as in E[X] + 0."""
    parts = formula.children if isinstance(formula, t.Add | t.Multiply | t.Divide) else ()
    return any(shape(part) in shapes for part in (formula, *parts))
