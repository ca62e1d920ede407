"""Decides whether two formulas mean the same, by working both out in seeded worlds."""

import contextlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import islice

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.comparing import explaining
from bpl_kernel.notation.comparing.answers import Answer, answer_in, rounds
from bpl_kernel.notation.comparing.explaining import Counterexample
from bpl_kernel.notation.comparing.meaning import as_asked, doubt_about, has_strangers, is_remark
from bpl_kernel.notation.comparing.mistakes import Mistake
from bpl_kernel.notation.comparing.points import OpenKey
from bpl_kernel.notation.comparing.probe import Probe, Uncovered, fingerprint
from bpl_kernel.notation.comparing.question import Question, question_for
from bpl_kernel.notation.comparing.readings import other_readings
from bpl_kernel.notation.comparing.verdict import EQUAL, Finding, decide, undecided
from bpl_kernel.notation.errors import CommaInNumber, NotationError, NotComputable
from bpl_kernel.notation.models import breakpoints
from bpl_kernel.notation.models.plan import joined, plan_for
from bpl_kernel.notation.models.trial import Rejected
from bpl_kernel.notation.reading.numerals import comma_readings
from bpl_kernel.notation.shape import has_array, shape
from bpl_kernel.notation.tree import Node
from bpl_kernel.notation.values.constant import constant_value
from bpl_kernel.notation.writing.latex import to_latex


class Comparison:
    """Whether an answer means the same as a key; and if not, why not, worked out when first asked for.

    `decided` is False where it cannot be told, and `reason` then says why. `provisional` says that stored
    points agree with the answer and do not cover its breakpoints. `false_side` is an earlier side of an
    equation that is not equal to its last.
    """

    def __init__(self, question: Question, text: str) -> None:
        self._question = question
        self.answer = answer = as_asked(question, answer_to(question, text))
        self.formula = answer.formula
        self.provisional = False
        self.false_side: Node | None = None
        self.same_shape = question.key.has_shape(shape(answer.formula))
        self._probe: Probe | None = None
        self._key = question.key
        finding = self._in_range(answer) if answer.within else self._against(answer.formula)
        if finding.verdict == "different":
            others = other_readings(answer.formula, question.setting.symbols)
            finding = EQUAL if any(self._tried(other) is EQUAL for other in others) else finding
        if finding.verdict == "different" and self._is_bound(answer.formula):
            finding = undecided("It states the right value as a bound.", "Give the value alone.")
        if finding is EQUAL:
            finding = self._claims(answer)
        elif finding.verdict == "different" and answer.decimals and self._tried(answer.decimals[0]) is EQUAL:
            finding = _contradiction(answer)
        if finding.verdict == "different" and (doubt := doubt_about(question, answer)):
            finding = undecided(doubt, "Give the formula alone, in the question's own letters.")
        self._finding = finding
        self.equivalent = finding is EQUAL
        self.decided = finding.verdict != "undecided"

    def _against(self, written: Node) -> Finding:
        question, key = self._question, self._question.key
        hides_arrays = any(
            has_array(d.body) for d in question.setting.definitions if d.name.stem in written.stems
        )
        if key.has_shape(shape(written)) and not hides_arrays:  # whose products may not be reordered
            return EQUAL
        try:
            formula = question.lowered(written, self.answer.symbols)
        except NotComputable as problem:
            return Finding("undecided", problem=problem)
        plan = plan_for(question.setting, [formula], key.plan)
        self._key, self._probe = key, Probe(formula, question.setting, plan)
        if isinstance(key, OpenKey) and replace(
            plan, trials=0, far=key.plan.far, laws=key.plan.laws, atoms=key.plan.atoms
        ) == replace(key.plan, trials=0):
            self._probe.worlds = key.probe.worlds
        else:
            self._probe.plan = replace(
                plan,
                trials=key.plan.trials,
                far=key.plan.far,
                short=key.plan.short,
                lists_values=key.plan.lists_values,
                ranges={**plan.ranges, **key.plan.ranges},
            )
        finding = None
        if not key.plan.differs_in_kind(plan):
            with contextlib.suppress(Uncovered):
                finding = decide(key, self._probe, plan.trials)
        bends = (
            plan.far > key.plan.far
            or not key.has_gaps(breakpoints.gaps(question.setting, formula))
            or (_has_tower(formula) and isinstance(key, OpenKey))
        )
        if finding is None or (finding is EQUAL and bends):
            if not isinstance(key, OpenKey):
                self.provisional = finding is EQUAL
                return finding or undecided(
                    "Your copy lacks the cases that this answer needs. It will be compared at marking."
                )
            plan = joined(question.setting, formula, key.plan)
            self._key = OpenKey(key.formula, key.written, question.setting, plan, [formula])
            self._probe = Probe(formula, question.setting, plan)
            self._probe.worlds = self._key.probe.worlds
            try:
                finding = decide(self._key, self._probe, plan.trials if finding is None else 2)
            except Uncovered:
                finding = undecided("It has more random names than can be tested.")
        return self._honestly(finding)

    def _is_bound(self, formula: Node) -> bool:
        """P(X ≥ a) ≤ 1/4 for 1/4 is right if a bound was asked for, which the key does not say."""
        match formula:
            case t.Relation(("≤" | "≥",), (t.Probability(), bound)):
                return self._question.sort == "value" and self._tried(bound) is EQUAL
        return False

    def _honestly(self, finding: Finding) -> Finding:
        """A counterexample proves nothing if it may break a given. Agreement without that still holds."""
        doubtful = finding.verdict == "different" and self._question.unused
        untried = finding.verdict == "undecided" and not finding.problem
        return undecided(self._question.why_not_obeyed()) if doubtful or untried else finding

    def _tried(self, written: Node) -> Finding:
        """The finding on another part of the answer, leaving what is known of its main formula."""
        kept = self._key, self._probe
        try:
            return self._against(written)
        finally:
            self._key, self._probe = kept

    def _in_range(self, answer: Answer) -> Finding:
        """A range after a formula is a remark, or says that the formula is 0 elsewhere."""
        assert answer.within
        zero_elsewhere = t.Cases((answer.formula, t.ZERO), (answer.within, t.OTHERWISE))
        finding = self._against(answer.formula)
        if finding is not EQUAL:
            return (
                EQUAL if self._question.sort == "value" and self._tried(zero_elsewhere) is EQUAL else finding
            )
        conditions = self._question.setting.conditions
        bounded = {name.key for fact in conditions if fact != answer.within for name in fact.free}
        if (
            self._question.sort == "value"
            and bounded & {name.key for name in answer.within.free if not name.addressed}
            and self._tried(zero_elsewhere).verdict == "different"
        ):
            return undecided(
                "The formula is right, but its range leaves out values that the question allows.",
                "Check the range, or leave it out.",
            )
        return EQUAL

    def _claims(self, answer: Answer) -> Finding:
        """The formula is right. So must be every other side of its equation, and any decimal beside it."""
        label = answer.label
        checked = [label] if label and not is_remark(self._question, label, answer.formula) else []
        for side in (*checked, *answer.sides):
            if label and side is not label and has_strangers(self._question, side, answer.formula):
                continue
            finding = self._tried(side)
            if finding.verdict == "different" and not (
                answer.decimals
                and not side.free
                and any(n.step for n in side.nodes if isinstance(n, t.Number))
            ):
                self.false_side = side
                return replace(finding, difference=None)
        try:
            value = (
                constant_value(self._question.lowered(answer.formula, answer.symbols))
                if answer.decimals
                else None
            )
        except NotationError:
            return EQUAL
        return EQUAL if all(rounds(decimal, value) for decimal in answer.decimals) else _contradiction(answer)

    @property
    def reason(self) -> str:
        """Why it is undecided."""
        problem = self._finding.problem
        return f"{problem.problem} {problem.suggestion}".strip() if problem else ""

    @property
    def latex(self) -> str:
        """How the answer was read."""
        return to_latex(self.answer.whole)

    @property
    def meaning(self) -> str:
        """Text that is equal for answers to one key that mean the same as each other."""
        trials = [trial for trial, _ in islice(self._key.generic(), 2)]
        return (self._probe and trials and fingerprint(self._probe, trials)) or shape(self.formula)

    @cached_property
    def wrong_kind(self) -> str:
        """Says so if the answer is, for instance, an inequality where a number is wanted."""
        return explaining.wrong_kind(difference) if (difference := self._finding.difference) else ""

    @cached_property
    def stranger(self) -> str:
        """Says so if the answer has a name that means nothing here, or p where p(x) may be meant."""
        return explaining.stranger(self._question, self.formula) if self._finding.difference else ""

    @cached_property
    def counterexample(self) -> Counterexample | None:
        """A case, as small as could be found, in which the two differ."""
        difference = self._finding.difference
        if not difference or not self._probe or self.wrong_kind or difference.expected.kind == "statement":
            return None
        return explaining.counterexample(self._key, self._probe, difference)

    @cached_property
    def mistake(self) -> Mistake | None:
        """The usual mistake that would give this answer, if there is one."""
        difference = self._finding.difference
        if (
            not difference
            or not self._probe
            or (self.wrong_kind and difference.actual and difference.actual.kind != "array")
        ):
            return None
        try:
            return explaining.mistake(self._key, self._probe, difference)
        except (Rejected, Uncovered):
            return None

    def __repr__(self) -> str:
        return f"Comparison(equivalent={self.equivalent}, decided={self.decided})"


def answer_to(question: Question, text: str) -> Answer:
    """The comma of 34,650 marks thousands, unless the answer would be right with a decimal there."""
    try:
        return answer_in(text, question.setting)
    except CommaInNumber:
        thousands, decimal = comma_readings(text)
        if thousands == text or not _is_wrong(question, decimal):
            raise
        return answer_in(thousands, question.setting)


def _is_wrong(question: Question, text: str) -> bool:
    with contextlib.suppress(NotationError):
        found = Comparison(question, text)
        return found.decided and not found.equivalent
    return False


def _has_tower(formula: Node) -> bool:
    return any(
        isinstance(node, t.Power) and isinstance(node.base, t.Power) and node.exponent.free
        for node in formula.nodes
    )


def _contradiction(answer: Answer) -> Finding:
    decimal = to_latex(answer.decimals[0]).replace("\\", "")
    return undecided(
        f"It gives two values that do not agree: {decimal} is not the number beside it.",
        "Keep the one that you mean.",
    )


def compare(
    key: str, answer: str, given: Iterable[str] = (), symbols: Mapping[str, str] | None = None
) -> Comparison:
    """Compares two formulas on their meaning. Raises `NotationError` where a text cannot be read.

    `given` are facts such as "X ⊥ Y". `symbols` says what kind of thing a name is, as in {"r": "variable"}.
    """
    return Comparison(question_for(key, given, symbols), answer)
