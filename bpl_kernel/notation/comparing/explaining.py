"""Why an answer differs from its key: a case to check on paper, and the usual mistake that would give it."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.scalars import divide, show
from bpl_kernel.notation.comparing.mistakes import MISTAKES, Mistake, variants
from bpl_kernel.notation.comparing.points import Key, Point
from bpl_kernel.notation.comparing.probe import Probe, Uncovered, fingerprint
from bpl_kernel.notation.comparing.question import Question
from bpl_kernel.notation.comparing.seen import Match, tell
from bpl_kernel.notation.comparing.verdict import Difference
from bpl_kernel.notation.errors import MAX_STEPS, Misshapen, NotationError, Undefined
from bpl_kernel.notation.models.dependence import together
from bpl_kernel.notation.models.die import DieWorld
from bpl_kernel.notation.models.trial import Rejected, Trial
from bpl_kernel.notation.models.world import TrialWorld
from bpl_kernel.notation.setting import entry_of, member
from bpl_kernel.notation.tree import Node
from bpl_kernel.notation.values.table import LawKey

_KINDS = {
    "number": "a number or a formula for one",
    "array": "a vector or a matrix",
    "event": "an event",
    "distribution": "a distribution",
    "draw": "a statement with ∼",
    "relation": "an equation or inequality",
    "statement": "a statement",
    "set": "a set",
}
MAX_FACTS = 14


@dataclass(frozen=True)
class Counterexample:
    situation: str  # roll a die; A is “even”; a = 2. Empty if the formulas are plain numbers.
    first: str | None  # the key's value: None if it is hidden
    second: str

    def tell(self, first: str = "the answer is", second: str = "yours gives") -> str:
        values = f"{second} {self.second}" + (f", {first} {self.first}" if self.first else "")
        text = f"{self.situation}: {values}." if self.situation else f"{values}."
        return text[0].upper() + text[1:]

    def __str__(self) -> str:
        return self.tell()


def _array(label: str) -> str:
    sizes = label.split("×")
    return (
        "the identity"
        if label == "I"
        else f"a vector of length {label}"
        if len(sizes) == 1
        else f"a row of length {sizes[1]}"
        if sizes[0] == "1"
        else f"a {label} matrix"
    )


def wrong_kind(difference: Difference) -> str:
    expected, actual = difference.expected, difference.actual
    if isinstance(difference.problem, Misshapen):
        sizes = ", ".join(
            f"{fact.partition(' = ')[0]} is {_size(fact)}" for fact in expected.facts if " = [" in fact
        )
        return f"{difference.problem.problem} {difference.problem.suggestion}".strip() + (
            f" That is where {sizes}." if sizes else ""
        )
    if not actual or (
        expected.kind == actual.kind
        and (
            expected.kind != "array"
            or expected.label == actual.label
            or "I" in (expected.label, actual.label)
        )
    ):
        return ""
    mine, theirs = (
        _array(seen.label) if seen.kind == "array" else _KINDS[seen.kind] for seen in (actual, expected)
    )
    advice = " Give only one side of it." if actual.kind == "relation" else ""
    link = "where" if "array" in (actual.kind, expected.kind) else "and"
    return f"Yours is {mine}, {link} the answer is {theirs}.{advice}"


def _size(fact: str) -> str:
    rows = fact.count("[") - 1
    entries = fact.count(",") + 1
    return f"{rows}×{entries // rows}" if rows else f"of length {entries}"


def stranger(question: Question, formula: Node) -> str:
    plan, symbols = question.key.plan, question.setting.symbols
    variables = [key for key, kind in plan.atoms if kind == "variable"]
    for name in formula.free:
        if (
            name.kind in ("function", "distribution", *t.RANDOM)
            or name.key in plan.names - plan.laws
            or name.stem in question.setting.defined
        ):
            continue
        if variables and name.key in {"p", *plan.laws}:
            value, advice = variables[0].lower(), f"On its own, {name.key} is one fixed number."
            if not plan.laws and any(
                isinstance(node, t.Moment) and name in node.nodes for node in formula.nodes
            ):
                return f"{advice} E[ ] already weights each value by its probability."
            return f"{advice} For the probability of each value {value}, write {name.key}({value})."
        if (
            not {name.key, entry_of(name), name.stem, f"{name.text}_"} & symbols.keys
            and not name.children
            and name.text.upper() not in variables
        ):
            return f"The question has no {name.key}, so that could be any number."
    return ""


def _story(world: TrialWorld) -> list[str]:
    """The outcomes and their probabilities, in words."""
    if isinstance(world, DieWorld):
        return world.story()
    drawn = [member(draw.targets[0]) for draw in world.setting.draws]
    keys = [
        key
        for name in drawn
        for key in ([name.spell([at], []) for at in (1, 2)] if name.addressed else [name.key])
    ]
    roots = [
        key
        for key in keys
        if not any(
            draw.source.loose
            for draw in world.setting.draws
            if member(draw.targets[0]).stem == key.partition("_")[0]
        )
    ]
    told = [
        f"{', '.join(group[:-1])} and {group[-1]} depend on each other"
        for group in islice(together(world.setting, roots), 1)
    ]
    told += [
        f"{key} takes {', '.join(map(tell, column.masses))} "
        f"with probabilities {', '.join(map(show, column.masses.values()))}"
        for key, column in islice(world.columns.items(), 4)
    ]
    table = world.table
    if not table.names:
        return told
    if len(table.rows) > 18:
        return [f"{', '.join(table.names)} vary together in a way that the givens allow", *told]

    def outcome(row: tuple[object, ...]) -> str:
        parts = [
            ("" if x else "not ") + key if type(x) is bool else f"{key} = {tell(x)}"
            for key, x in zip(table.names, row, strict=True)
        ]
        return f"({', '.join(parts)})" if len(parts) > 1 else parts[0]

    laws = sorted(law for law in world.plan.laws if law.isascii()) or ["p"]
    lists = []
    for law in laws:
        weights = table.weigh(LawKey(law))
        lists.append(
            ", ".join(show(divide(weight, sum(weights)), 4) for weight in weights)
            + f" under {law}" * (laws != ["p"])
        )
    return [
        f"the outcomes {', '.join(map(outcome, table.rows))} have probabilities {' and '.join(lists)}",
        *told,
    ]


def _on_paper(key: Key, probe: Probe, difference: Difference) -> Difference | None:
    with suppress(NotationError, Uncovered):
        for trial, expected in key.on_paper():
            with suppress(Undefined, Rejected):
                actual = probe.guest(trial)
                differs = key.matches(expected, actual) is Match.DIFFERENT
                if differs and (
                    expected.kind != "relation"
                    or not difference.actual
                    or (expected.values[0] != actual.values[0])
                    >= (difference.expected.values[0] != difference.actual.values[0])
                ):
                    return Difference(trial, expected, actual)
    return None


def counterexample(key: Key, probe: Probe, difference: Difference) -> Counterexample:
    small = Probe(probe.formula, probe.setting, probe.plan, MAX_STEPS // 4)
    return case_of(key, probe, _on_paper(key, small, difference) or difference)


def case_of(key: Key, probe: Probe, found: Difference) -> Counterexample:
    """The case in which this very difference was found."""
    small = Probe(probe.formula, probe.setting, probe.plan)
    with suppress(NotationError, Uncovered, Rejected):
        small.guest(found.trial)
    expected, actual = found.expected, found.actual
    facts = sorted({*expected.facts, *(actual.facts if actual else ())})
    is_random = bool(key.plan.atoms or key.plan.short or probe.plan.atoms) and expected.kind != "draw"
    told = _story(small.last) if small.last and is_random else []
    listed = ", ".join(facts[:MAX_FACTS]) + ", and so on" * (len(facts) > MAX_FACTS)
    situation = "; ".join([*told, *filter(None, [listed])])
    second = (
        actual.shown()
        if actual
        else f"no value ({found.problem.problem[0].lower()}{found.problem.problem[1:-1]})"
        if found.problem
        else "no value"
    )
    first = key.shown(expected)
    for digits in (12, 32):
        if first == second and actual:
            first, second = key.shown(expected, digits), actual.shown(digits)
    on_die = told and found.trial.style == "die"
    return Counterexample(
        situation if on_die or not situation else f"suppose that {situation}", first, second
    )


def mistake(key: Key, probe: Probe, difference: Difference) -> Mistake | None:
    found = None
    prints: dict[Trial, str] = {}
    mine = Probe(probe.formula, probe.setting, probe.plan, MAX_STEPS // 4)
    for name, first, second, expected in key.slips():
        if first not in prints:
            prints[first] = fingerprint(mine, [first, second] if first != second else [first])
        vanishes = (
            not any(digit in prints[first] for digit in "123456789") and probe.formula.names
        )  # then agreeing shows nothing
        if (
            prints[first]
            and key.disguise(prints[first]) == expected
            and not vanishes
            and (probe.formula.names or name in _PLAIN)
        ):
            found = name
            break
    checks: list[Point] = [(difference.trial, difference.expected), *islice(key.generic(), 3)]
    steps = MAX_STEPS // 4
    for name, variant in variants(probe.formula, undo=True):
        if found and list(MISTAKES).index(name) >= list(MISTAKES).index(found):
            break
        mended = Probe(variant, probe.setting, probe.plan, steps)
        mended.worlds = mine.worlds
        with suppress(NotationError):
            if all(key.matches(expected, mended.guest(trial)) is Match.SAME for trial, expected in checks):
                return MISTAKES[name]
        steps = mended.left
    return MISTAKES[found] if found else None


# What can truly be said of an answer that is a plain number, which could have come from anywhere.
_PLAIN = ("sign", "assumed independence", "σ for σ²")
