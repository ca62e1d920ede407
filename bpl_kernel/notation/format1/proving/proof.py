"""Checks a proof line by line, and says of each bad line why it is bad."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import groupby, pairwise

from bpl_kernel.notation.errors import NotationError, TooLarge
from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.comparing.cast import cast_of
from bpl_kernel.notation.format1.comparing.seal import digest
from bpl_kernel.notation.format1.proving.proof_text import Line, read_proof
from bpl_kernel.notation.format1.proving.rules import ALGEBRA, RULES, Rule, rules_named
from bpl_kernel.notation.format1.proving.steps import Steps
from bpl_kernel.notation.format1.setting import Setting, setting_of
from bpl_kernel.notation.format1.shape import shape
from bpl_kernel.notation.format1.tree import Node
from bpl_kernel.notation.format1.writing.latex import to_latex

_EXPLAINED = 3  # how many bad steps get a counterexample or a search for the right rule


@dataclass(frozen=True)
class Mark:
    """The verdict on one line. `fault` is empty for a good line, and otherwise one of:

    unreadable, start, reason (none given, or not known), withheld, false, wrong reason, too large,
    unproved (where a given fixes a value, and it is not known whether the step is true), short.
    """

    line: int
    latex: str  # empty if the line could not be read
    text: str
    reason: str
    fault: str = ""
    message: str = ""


@dataclass(frozen=True)
class _Fault:
    kind: str
    message: str = ""
    step: tuple[Node, Node, Rule] | None = None  # a step that does not follow, still to be explained


class ProofCheck:
    """`valid`, and `line`: the first bad line, from 1, or None. `marks` are worked out on demand."""

    def __init__(self, claim: tuple[Node, Node], proof: str, setting: Setting, rules: Sequence[Rule]) -> None:
        self._claim, self._rules, self._steps = claim, rules, Steps(claim, setting)
        try:
            self._lines = read_proof(proof, setting)
        except TooLarge as error:
            self._lines = [Line(1, proof[:60] + "…", (), False, "", (), error)]
        self._lines = self._lines or [
            Line(1, "", (), False, "", (), NotationError("There is no proof here."))
        ]
        first = self._lines[0].formulas[:1]
        sides = [shape(side) for side in claim]
        self._start = sides.index(shape(first[0])) if first and shape(first[0]) in sides else None
        self._checking = self._check()
        self._faults: list[_Fault | None] = []
        self.line: int | None = None
        for line, fault in zip(self._lines, self._checking, strict=True):
            self._faults.append(fault)
            if fault:
                self.line = line.number
                break
        self.valid = self.line is None

    def __repr__(self) -> str:
        return f"ProofCheck(valid={self.valid}, line={self.line})"

    def _check(self) -> Iterator[_Fault | None]:
        previous: tuple[Node, ...] = ()
        for line in self._lines:
            try:
                fault = self._fault(line, previous)
            except NotationError as error:
                fault = _Fault("unreadable", str(error))
            if not fault and line is self._lines[-1] and self._start is not None:
                fault = self._ending(line.formulas[-1], self._claim[1 - self._start])
            previous = line.formulas[-1:]
            yield fault

    def _fault(self, line: Line, previous: tuple[Node, ...]) -> _Fault | None:
        if line.error:
            raise line.error
        chain = previous + line.formulas
        if line is self._lines[0]:
            if self._start is None:
                return _Fault("start", "A proof starts with one side of the claim, as the claim writes it.")
            if len(chain) == 1:
                return None
        elif not line.continues and not (
            chain[2:] and shape(chain[1]) in map(shape, (*previous, *self._claim))
        ):
            return _Fault("unreadable", "Each line after the first is written  = FORMULA  by RULE.")
        elif not line.continues:  # the left side is written again
            if shape(chain[1]) not in map(shape, (*previous, *self._lines[0].formulas[:1])):
                return _Fault("unreadable", "Each line after the first is written  = FORMULA  by RULE.")
            chain = previous + line.formulas[1:]
        if fault := self._citation(line):
            return fault
        rule = next((rule for rule in line.rules if rule is not ALGEBRA), ALGEBRA)
        for a, b in pairwise(chain):
            if not self._steps.follows(a, b, rule):
                return _Fault("step", step=(a, b, rule))
        return None

    def _citation(self, line: Line) -> _Fault | None:
        allowed = f"You may cite: {'; '.join(rule.name for rule in self._rules)}."
        if not line.reason:
            return _Fault("reason", f"This line gives no reason. End it with “by” and a rule. {allowed}")
        if not line.rules:
            return _Fault("reason", f"“{line.reason[:60]}” is not a rule that is known here. {allowed}")
        for rule in line.rules:
            if rule not in self._rules:
                return _Fault("withheld", f"This proof may not use “{rule.name}”. {allowed}")
        if len(set(line.rules) - {ALGEBRA}) > 1:
            return _Fault("too large", "This line cites two rules. Give each a line of its own.")
        return None

    def _ending(self, last: Node, goal: Node) -> _Fault | None:
        if shape(last) == shape(goal):
            return None
        close = (found := self._steps.fingerprint(last)) and found == self._steps.fingerprint(goal)
        advice = " One more line, by algebra, would reach it." if close else ""
        return _Fault(
            "short", f"Nothing is wrong with this line, but it is not yet the claim's other side.{advice}"
        )

    @cached_property
    def marks(self) -> tuple[Mark, ...]:
        marks, explained = [], 0
        self._faults += self._checking
        for line, fault in zip(self._lines, self._faults, strict=True):
            if fault and fault.step:
                explained += 1
                try:
                    fault = self._explain(*fault.step, fully=explained <= _EXPLAINED)
                except NotationError as error:
                    fault = _Fault("unreadable", f"This step cannot be checked. {error}")
            latex = "= " * line.continues + " = ".join(map(to_latex, line.formulas)) if line.formulas else ""
            reason = " and ".join(rule.name for rule in line.rules) or line.reason
            verdict = (fault.kind, fault.message) if fault else ()
            marks.append(Mark(line.number, latex, line.text, reason, *verdict))
        return tuple(marks)

    def _explain(self, a: Node, b: Node, rule: Rule, fully: bool) -> _Fault:
        comparison = self._steps.comparison(a, b)
        # A counterexample would not have the given values, so with those no step is called false.
        if not comparison.equivalent and not self._steps.setting.values:
            if stranger := self._stranger(b):
                return _Fault("false", stranger)
            message = "This step is false."
            if fully and (example := comparison.counterexample):
                message += " " + example.tell("the line before gives", "this line gives")
            if fully and (mistake := comparison.mistake):
                message += " " + mistake.advice
            return _Fault("false", message)
        limit = f"That rule gives only: {rule.says}."
        if rule is ALGEBRA:
            limit = "Algebra knows nothing about P, p, E or Var."
        others = [
            other for other in RULES if fully and other is not rule and self._steps.follows(a, b, other)
        ]
        if any(other in self._rules for other in others):
            return _Fault(
                "wrong reason", f"This step is true, but not by {rule.name}. {limit} Another rule gives it."
            )
        if others:
            message = f"This step is true, but it needs “{others[0].name}”, which this proof may not use."
            return _Fault("too large", f"{message} Get there in smaller steps.")
        if not comparison.equivalent:
            advice = "Check it; and to use a given value, first reach a line that has that quantity in it."
            return _Fault("unproved", f"This step does not follow by {rule.name} and what is given. {advice}")
        message = f"This step is true, but it does not follow by {rule.name} alone. {limit}"
        return _Fault("too large", f"{message} Break it into smaller steps, with one rule on each line.")

    def _stranger(self, formula: Node) -> str:
        """Says so if a line has the mass function of a variable that is no part of the claim."""
        setting = self._steps.setting
        own = cast_of(map(setting.expand, self._claim), setting).variables
        for slot in formula.nodes if len(own) == 1 else ():
            if isinstance(slot, t.Slot) and slot.variable.key not in own:
                value, other, wanted = slot.value.key, slot.variable.key, own[0].lower()
                return (
                    f"p({value}) is about a variable {other}, and this claim has none. Here the variable is "
                    f"{own[0]}: sum over {wanted}, and write p({wanted})."
                )
        return ""

    def first_bad_step(self) -> str:
        """Text that is equal for proofs whose first bad steps are the same up to algebra; else empty."""
        for mark, fault in zip(self.marks, self._faults, strict=True):
            if fault and fault.step:
                before, after, rule = fault.step
                prints = sorted(self._steps.fingerprint(side) or shape(side) for side in (before, after))
                return " ".join([*prints, "" if mark.fault == "false" else rule.name])
        return ""

    def _sound(self) -> list[Node]:
        """The formulas up to the first bad step."""
        found: list[Node] = []
        for line, fault in zip(self._lines, self._faults, strict=False):
            if fault and fault.kind != "short":
                break
            found += line.formulas
        return found

    def milestones(self) -> tuple[str, ...]:
        """Digests of a valid proof's lines, from the claim's left. Lines equal by algebra count once."""
        found = [
            digest(text) for text, _ in groupby(filter(None, map(self._steps.fingerprint, self._sound())))
        ]
        return tuple(found[::-1] if self._start else found)

    def credit(self, milestones: Sequence[str]) -> Fraction:
        """1 if valid; else j/(k + 1), for getting past j of a model proof's k steps that are not algebra.

        It gets past a step when a sound line equals, by algebra, the model's line after that step.
        A sound line from which one allowed rule reaches the goal gets past all but the last.
        Only the furthest line counts, so more lines cannot add to it.
        """
        sound = self._sound()
        if self.valid or not sound or self._start is None or not milestones:
            return Fraction(self.valid)
        route = list(milestones[::-1] if self._start else milestones)
        prints = {digest(self._steps.fingerprint(formula)) for formula in sound}
        passed = max((route.index(found) for found in prints if found in route), default=0)
        if (
            passed < len(route) - 2
            and len(prints) > 1
            and self._one_away(sound[-1])
            and not self._one_away(sound[0])
        ):
            passed = len(route) - 2
        return Fraction(passed, len(route))

    def _one_away(self, formula: Node) -> bool:
        assert self._start is not None
        try:
            return any(
                self._steps.holds(formula, self._claim[1 - self._start], r.readings[0]) for r in self._rules
            )
        except NotationError:
            return False


def allowed_rules(names: Iterable[str] | None) -> tuple[Rule, ...]:
    if names is None:
        return RULES
    found: list[Rule] = []
    for name in [names] if isinstance(names, str) else names:
        if not rules_named(name):
            raise NotationError(
                f"“{name}” is not a rule.", f"The rules are: {'; '.join(r.name for r in RULES)}."
            )
        found += rules_named(name)
    return tuple(dict.fromkeys(found))


def read_claim(claim: str, setting: Setting) -> tuple[Node, Node]:
    tree = setting.read(claim)
    if not isinstance(tree, t.Relation) or tree.operators != ("=",):
        raise NotationError("A claim is one equation.", "Write it as LEFT = RIGHT.")
    return tree.sides[0], tree.sides[1]


def left_side(claim: str, setting: Setting) -> str:
    """The left side of a claim, as its author spelled it."""
    left, _ = read_claim(claim, setting)
    for at in (found.start() for found in re.finditer("=", claim)):
        with suppress(NotationError):
            if setting.read(claim[:at].strip()) == left:
                return claim[:at].strip()
    return to_latex(left)


def check_proof(
    claim: str,
    proof: str,
    given: Iterable[str] = (),
    rules: Iterable[str] | None = None,
    symbols: Mapping[str, str] | None = None,
) -> ProofCheck:
    """Checks that each line of `proof` follows from the line before by the rule that it cites.

    This is randomised testing, not formal proof. A line that cannot be read is a bad line; a claim, given or
    rule name that cannot be read raises `NotationError`.
    """
    setting = setting_of(given or (), symbols, for_proof=True)
    return ProofCheck(read_claim(claim, setting), proof, setting, allowed_rules(rules))
