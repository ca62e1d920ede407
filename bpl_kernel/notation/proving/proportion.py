"""Whether one formula is proportional to another, in the variable on the left of the bar."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Value
from bpl_kernel.notation.arithmetic.scalars import Scalar, divide, show, sign
from bpl_kernel.notation.comparing.seen import Match, agree, tell
from bpl_kernel.notation.errors import NotationError, Undefined
from bpl_kernel.notation.models.trial import NewAtom, Rejected
from bpl_kernel.notation.models.world import TrialWorld
from bpl_kernel.notation.proving.truth import Bench, Truth
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values import domains
from bpl_kernel.notation.values.constant import guarded
from bpl_kernel.notation.values.evaluator import Evaluator

_TRIALS = 5


def _varying(first: Node) -> list[tuple[Name, Node]]:
    """The names that vary, each with the variable that it is a value of."""
    for node in first.nodes:
        match node:
            case t.Probability(events):
                pairs = [
                    e.children
                    for e in events
                    if isinstance(e, t.Slot) or getattr(e, "operators", ()) == ("=",)
                ]
                return [(value, variable) for variable, value in pairs if isinstance(value, Name)]
            case t.Apply(_, (Name() as value, *_)) | t.Density(_, Name() as value):
                return [(value, value)]
    return []


def _values(world: TrialWorld, name: Name, variable: Node) -> list[Value]:
    ev = Evaluator(world)
    if not variable.loose:
        return list(world.candidates(name) or ())[:3]
    found = {}
    for world.row in range(24):
        value = ev.value(variable)
        found[tell(value, 12)] = value
    world.row = 0
    return list(found.values())[:3]


def _ratios(world: TrialWorld, name: Name, variable: Node, a: Node, b: Node) -> list[tuple[Value, Scalar]]:
    ev = Evaluator(world)
    for other in (*a.loose, *b.loose):  # the rest are drawn before this one is moved
        if not other.addressed:
            ev.value(other)
    found = []
    for value in _values(world, name, variable):
        top, bottom = (domains.at(ev, name, value, partial(ev.scalar, side)) for side in (a, b))
        if sign(top) or sign(bottom):
            found.append((value, divide(top, bottom)))
    return found


def proportional(bench: Bench, a: Node, b: Node, first: Node) -> Truth:
    """`first` is the formula at the start of the chain."""
    if not (varying := _varying(first)):
        return Truth(None, "Nothing says which variable the ∝ is in.")
    agreed = 0
    try:
        key = bench.key(a, b)
        for trial, _ in islice(key.generic(), _TRIALS):
            for name, variable in varying:
                try:
                    work = partial(
                        _ratios, key.probe.world(trial), name, variable, bench.lowered(a), bench.lowered(b)
                    )
                    ratios = guarded(work)
                except (Undefined, Rejected, NewAtom):
                    continue
                matches = {agree(ratios[0][1], ratio, True) for _, ratio in ratios[1:]}
                if Match.DIFFERENT in matches:
                    return bench.honestly(Truth(False, _told(name, ratios)), a, b)
                agreed += matches == {Match.SAME}
    except NotationError as problem:
        return Truth(None, problem.problem)
    why = key.problem.problem if key.problem else "No test case gives it a value."
    return Truth(True) if agreed >= 2 else Truth(None, why)


def _told(name: Name, ratios: Sequence[tuple[Value, Scalar]]) -> str:
    cases = ", and ".join(f"{show(ratio, 4)} at {name.key} = {tell(value, 4)}" for value, ratio in ratios)
    return f"The ratio of its two sides must not change with {name.key}. In one case it is {cases}."
