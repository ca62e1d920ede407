"""Checks a proof line by line, and says of each bad line why it is bad."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.errors import NotationError, TooLarge
from bpl_kernel.notation.proving.lines import Line, Mark, line_from, with_lets
from bpl_kernel.notation.proving.naming import is_plain_name
from bpl_kernel.notation.proving.reasons import Reasons, Refused, Result, allowed_rules, relation_in
from bpl_kernel.notation.proving.rule import Rule
from bpl_kernel.notation.proving.rules.algebra import ALGEBRA
from bpl_kernel.notation.proving.rules.catalogue import RULES
from bpl_kernel.notation.proving.rules.loose import DEFINITION, GIVEN
from bpl_kernel.notation.proving.steps import Step, Steps
from bpl_kernel.notation.proving.text import Row, rows_of
from bpl_kernel.notation.proving.truth import FLIPPED, Bench
from bpl_kernel.notation.shape import shape
from bpl_kernel.notation.tree import Node

_EXPLAINED = 3  # how many bad steps get a counterexample or a search for the right rule
_LAYOUT = "Each line after the first is written  = FORMULA  by RULE,  with ≤ or ≥ in place of = for a bound."


@dataclass(frozen=True)
class Fault:
    kind: str
    message: str = ""
    step: Step | None = None  # one that does not follow from `rules`, still to be explained
    rules: tuple[Rule, ...] = ()


class ProofCheck:
    """`valid`, and `line`: the first bad line, from 1, or None. `marks` are worked out on demand.

    `decided` is False where no line is known to be bad, and some line could not be checked.
    Without `reasons`, a step has only to be true.
    """

    def __init__(
        self,
        claim: str,
        proof: str,
        given: Iterable[str] = (),
        rules: Iterable[str] | None = None,
        symbols: Mapping[str, str] | None = None,
        results: Sequence[Result] = (),
        reasons: bool = True,
    ) -> None:
        try:
            rows, error = rows_of(proof), NotationError("There is no proof here.")
        except TooLarge as too_large:
            rows, error = [], too_large
        self.setting, errors = with_lets(rows, given or (), symbols, claim)
        self.relation = relation_in(claim, self.setting)
        self.claim = Step(self.relation.sides[0], self.relation.operators[0], self.relation.sides[1])
        self.steps = Steps(self.claim, Bench(self.setting, self.relation.sides))
        self._reasons = Reasons(self.claim, self.setting, allowed_rules(rules), results)
        self._wants_reasons = reasons
        self.lines = [
            Line(row, error=errors[row.number]) if row.number in errors else line_from(row, self.setting)
            for row in rows
        ]
        if all(row.is_let for row in rows):
            self.lines.append(Line(Row(rows[-1].number if rows else 1, proof[:60].strip(), ""), error=error))
        self._chain = [line for line in self.lines if not line.row.is_let]
        first, sides = self._chain[0].lead, [shape(side) for side in self.relation.sides]
        self.start = sides.index(shape(first)) if first and shape(first) in sides else None
        self._cited: dict[int, str] = {}
        self._checking = self._check()
        self.faults: list[Fault | None] = []
        for fault in self._checking:
            self.faults.append(fault)
            if fault and fault.kind != "undecided":
                break
        bad = [(line, fault) for line, fault in zip(self.lines, self.faults, strict=False) if fault]
        self.valid, self.decided = not bad, not bad or bad[-1][1].kind != "undecided"
        self.line = bad[-1 if self.decided else 0][0].row.number if bad else None

    def __repr__(self) -> str:
        return f"ProofCheck(valid={self.valid}, line={self.line})"

    @property
    def direction(self) -> str:
        """The claim's sign, read from the side at which the proof starts."""
        return FLIPPED[self.claim.sign] if self.start else self.claim.sign

    def _check(self) -> Iterator[Fault | None]:
        previous: Node | None = None
        for line in self.lines:
            if line.error:
                fault: Fault | None = Fault("unreadable", str(line.error))
            elif line.row.is_let:
                yield None
                continue
            else:
                fault = self._fault(line, previous)
            if line is self._chain[-1] and not line.error and (not fault or fault.kind == "undecided"):
                fault = self._ending(line.formulas[-1], fault)
            previous = previous if line.row.is_let else next(reversed(line.formulas), None)
            yield fault

    def _fault(self, line: Line, previous: Node | None) -> Fault | None:
        if line is self._chain[0]:
            if self.start is None:
                return Fault("start", "A proof starts with one side of the claim, as the claim writes it.")
            previous = line.lead
        elif line.lead:  # the left side is written again
            again = [shape(formula) for formula in (previous, self._chain[0].lead) if formula]
            if not line.links or shape(line.lead) not in again:
                return Fault("unreadable", _LAYOUT)
        doubt = None
        for written, formula in line.links:
            sign = "=" if written == "≔" else written
            if sign not in FLIPPED:
                return Fault("unreadable", _LAYOUT)
            fault = self._step(line, Step(previous, sign, formula)) if previous else None
            if fault and fault.kind != "undecided":
                return fault
            if (sign != "=" and (sign in "≤<") != (self.direction in "≤<")) or (
                sign != "=" and self.direction == "="
            ):
                needed = "equalities" if self.direction == "=" else f"{self.direction} or = at every step"
                return Fault("direction", f"A {sign} here cannot lead to the claim, which needs {needed}.")
            previous, doubt = formula, doubt or fault
        return doubt

    def _step(self, line: Line, step: Step) -> Fault | None:
        rules: tuple[Rule, ...] = ()
        try:
            if self._wants_reasons:
                rules = self._rules(line, step)
                if not self._follows(step, rules):
                    return self._misunderstood(line, step) or Fault("step", self.steps.unmet, step, rules)
        except Refused as refused:
            return Fault(refused.fault, refused.message)
        except NotationError as problem:
            if self.steps.bench.truth(step.before, step.sign, step.after).holds is False:
                return Fault("step", step=step, rules=rules)
            return Fault("undecided", f"This step cannot be checked. {problem.problem}")
        truth = self.steps.bench.truth(step.before, step.sign, step.after, briefly=self._wants_reasons)
        if truth.holds is None and not self._is_given(step, rules):
            return Fault("undecided", f"This step cannot be checked. {truth.why}")
        return Fault("step", step=step, rules=rules) if truth.holds is False else None

    def _misunderstood(self, line: Line, step: Step) -> Fault | None:
        """A sentence may mean more than the rules found in it, so a person judges a step that is sound."""
        reason = line.row.reason
        if is_plain_name(reason) or self.steps.unmet or len(reason.split()) < 5 or not self.gives(step):
            return None
        if not self.steps.bench.truth(step.before, step.sign, step.after).holds:
            return None
        taken = self._cited[id(line)]
        return Fault(
            "undecided",
            f"This step is true. Its reason was taken as {taken}, which does not give it. Name the rule.",
        )

    def _is_given(self, step: Step, rules: Sequence[Rule]) -> bool:
        """Whether the step just puts in a given equation, which needs no world that obeys it."""
        if GIVEN not in rules or step.sign != "=" or not self.setting.unused:
            return False
        with suppress(NotationError):
            return self.steps.follows(step, self._reasons.facts) and not self.steps.follows(step, [ALGEBRA])
        return False

    def _rules(self, line: Line, step: Step) -> tuple[Rule, ...]:
        if line.row.reason:
            rules = self._reasons.cited(line.row.reason, step, lambda: self.steps.follows(step, [ALGEBRA]))
            self._cited[id(line)] = " and ".join(rule.name for rule in rules)
            return rules
        is_first = line is next(other for other in self._chain if other.links or other.error)
        if (
            is_first
            and self._reasons.allows(GIVEN)
            and self.steps.follows(step, [GIVEN, *self._reasons.facts])
        ):
            return (GIVEN,)
        raise Refused(
            "reason", f"This line gives no reason. End it with “by” and a rule. {self._reasons.offer}"
        )

    def _follows(self, step: Step, rules: Sequence[Rule]) -> bool:
        return any(self.steps.follows(step, meant) for meant in self._reasons.meanings(rules))

    def _ending(self, last: Node, doubt: Fault | None) -> Fault | None:
        """What is wrong with where the proof ends; or else any `doubt` about its last line."""
        if self.start is None:
            return doubt
        goal = self.relation.sides[1 - self.start]
        if shape(last) != shape(goal):
            if doubt:
                return Fault("short", f"{doubt.message} Nor is this line the claim's other side.")
            close = (found := self.steps.fingerprint(last)) and found == self.steps.fingerprint(goal)
            advice = " One more line, by algebra, would reach it." if close else ""
            message = "Nothing is wrong with this line, but it is not yet the claim's other side."
            return Fault("short", message + advice)
        if self.direction in "<>" and all(sign not in "<>" for line in self._chain for sign, _ in line.links):
            return Fault("direction", f"The claim is strict, so some step must be a {self.direction}.")
        return doubt

    @cached_property
    def marks(self) -> tuple[Mark, ...]:
        marks, explained = [], 0
        self.faults += self._checking
        for line, fault in zip(self.lines, self.faults, strict=True):
            if fault and fault.step:
                explained += 1
                fault = self._explain(fault, fault.step, fully=explained <= _EXPLAINED)
            verdict = (fault.kind, fault.message) if fault else ("", "")
            marks.append(line.mark(*verdict, self._cited.get(id(line), line.row.reason)))
        return tuple(marks)

    def _explain(self, fault: Fault, step: Step, fully: bool) -> Fault:
        truth = self.steps.bench.truth(step.before, step.sign, step.after)
        if truth.holds is False:
            told = truth.told("the line before gives", "this line gives") if fully else ""
            parts = [
                "This step is false.",
                fault.message or self._backwards(step, fault.rules),
                self._stranger(step.after) or told,
            ]
            return Fault("false", " ".join(filter(None, parts)))
        if fault.message:
            return Fault("condition", fault.message)
        if fault.rules == (DEFINITION,):
            return Fault("reason", f"No definition gives this step. {self._reasons.offer}")
        name = " and ".join(rule.name for rule in fault.rules)
        limit = f"That gives only: {'; and '.join(rule.says for rule in fault.rules)}."
        if fault.rules == (ALGEBRA,):
            limit = "Algebra knows nothing about P, p, E or Var, and sums no series."
        true = "This step is true, but" if truth.holds else "This step may be true, but"
        if fully and self.gives(step, self._reasons.rules):
            return Fault("wrong reason", f"{true} not by {name}. {limit} Another rule gives it.")
        if fully and (other := self.gives(step, [rule for rule in RULES if rule not in self._reasons.rules])):
            return Fault(
                "too large",
                f"{true} it needs “{other.name}”, which this proof may not use. Get there in smaller steps.",
            )
        if self.setting.values:
            advice = "To use a given value, first reach a line that has that quantity in it."
            return Fault("unproved", f"{true} it does not follow by {name} and what is given. {advice}")
        return Fault(
            "too large", f"{true} it does not follow by {name} alone. {limit} Break it into smaller steps."
        )

    def _backwards(self, step: Step, rules: Sequence[Rule]) -> str:
        """Says so if a false bound is the one that its rule gives, with the sign turned round."""
        bound = next((rule for rule in rules if rule.rewrites and rule.relation != "="), None)
        turned = FLIPPED[step.sign]
        if not bound or turned == "=" or not self.steps.bench.truth(step.before, turned, step.after).holds:
            return ""
        return f"Its sign points the wrong way: here {bound.name} gives {turned}. It says: {bound.says}."

    def gives(self, step: Step, rules: Sequence[Rule] | None = None) -> Rule | None:
        """A rule from which the step follows: one of `rules`, or else of those that are allowed."""
        for rule in self._reasons.rules if rules is None else rules:
            with suppress(NotationError):
                if self.steps.follows(step, [rule]):
                    return rule
        return None

    def _stranger(self, formula: Node) -> str:
        """Says so if a line has the mass function of a variable that is no part of the claim."""
        own = self.steps.bench.lowering.only
        for slot in formula.nodes if own else ():
            if own and isinstance(slot, t.Slot) and slot.variable != own:
                value, other, wanted = t.address(slot.value), t.address(slot.variable), own.key.lower()
                return (
                    f"p({value}) is about a variable {other}, and this claim has none. Here the variable is "
                    f"{own.key}: sum over {wanted}, and write p({wanted})."
                )
        return ""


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
    return ProofCheck(claim, proof, given, rules, symbols)
