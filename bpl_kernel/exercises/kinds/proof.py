"""A proof, checked line by line. Any valid route earns full marks."""

from functools import lru_cache
from typing import ClassVar, Self

from bpl_kernel.exercises.kind import AnswerKey, Context, ExerciseError, Kind, Language, Verdict, short_hash
from bpl_kernel.exercises.proof_table import as_mathml, typeset
from bpl_kernel.notation import NotationError, ProofCheck
from bpl_kernel.notation.fields import items, kinds_in
from bpl_kernel.notation.proving.credit import credit, first_bad_step, milestones, working
from bpl_kernel.notation.proving.reasons import Result, allowed_rules, listed, relation_in, result_in
from bpl_kernel.notation.proving.rules.catalogue import RULES
from bpl_kernel.notation.proving.text import sides_of
from bpl_kernel.notation.proving.truth import Bench
from bpl_kernel.notation.writing.latex import to_latex

_OLD_COPY = (
    "This copy was made by an earlier release, so it cannot give part of the credit or name a usual mistake. "
    "A fresh copy will, and so will marking."
)
_LEAP = "Every step is true, but this goes straight from the question to the answer. Show the steps between."


class Proof(Kind):
    language: ClassVar[Language] = "notation"

    claim: str
    given: str = ""
    symbols: str = ""
    rules: str = ""
    results: str = ""
    reasons: bool = True

    @property
    def cited(self) -> tuple[Result, ...]:
        kinds = tuple(kinds_in(self.symbols).items())
        return tuple(result_in(item, items(self.given), kinds) for item in items(self.results))

    def check(self, proof: str, known: tuple[Result, ...] = ()) -> ProofCheck:
        """`known` are results that may be cited besides those that the author names."""
        return _check(self, proof, known)

    def prepare(self, answer: str, context: Context) -> Self:
        try:
            setting = self.check(answer).setting
            for result in self.cited:
                stated = relation_in(result.claim, setting)
                truth = Bench(setting, stated.sides).truth(
                    stated.sides[0], stated.operators[0], stated.sides[1]
                )
                if not truth.holds:
                    told = truth.told("its left is", "its right is")
                    raise ExerciseError(f"the result “{result.name}” could not be shown to be true. {told}")
        except NotationError as error:
            raise ExerciseError(str(error)) from None
        return self

    def instructions(self) -> str:
        blank = self.check("")
        facts = [f"${to_latex(fact)}$" for fact in blank.setting.givens]
        bounds = "" if blank.claim.sign == "=" else " A step that is a bound starts with `<=` or `>=`."
        start = "Start from either side and end at the other. Write each later line as"
        parts = [
            f"{'Given ' + ' and '.join(facts) + ', prove' if facts else 'Prove'} that",
            f"$${to_latex(blank.relation)}$$",
        ]
        if not self.reasons:
            return "\n\n".join(
                [*parts, f"{start} `= FORMULA`.{bounds} Show your working; no reasons are needed."]
            )
        rules = allowed_rules(items(self.rules) or None)
        parts += [
            f"{start} `= FORMULA  by RULE`, with one or two rules to a line; "
            f"algebra is free within any step.{bounds}",
            "You may cite any rule that `]proof` lists."
            if rules == RULES
            else f"You may cite: {listed(rules)}.",
        ]
        results = [f"{r.name}, ${to_latex(relation_in(r.claim, blank.setting))}$" for r in self.cited]
        return "\n\n".join(
            parts + [f"You may also cite these results by name: {'; '.join(results)}."] * bool(results)
        )

    def starter(self) -> str:
        return sides_of(self.claim)[0] + "\n"

    def make_key(self, answer: str, context: Context) -> AnswerKey:
        model = self.check(answer)
        if bad := next((mark for mark in model.marks if mark.fault), None):
            raise ExerciseError(f"line {bad.line} of the proof fails. {bad.message}")
        return {"route": milestones(model), "working": 0 if self.reasons else working(model)}

    def make_wrong_key(self, answer: str, context: Context) -> AnswerKey:
        if not (step := first_bad_step(self.check(answer))):
            raise ExerciseError("it has no bad step; write a formula, then a line `= FORMULA  by RULE`")
        return short_hash(context.salt, step)

    def matches(self, key: AnswerKey, answer: str, context: Context) -> bool:
        return bool(short_hash(context.salt, first_bad_step(self.check(answer))) == key)

    def mark(self, key: AnswerKey, answer: str, context: Context) -> Verdict:
        """A format 1 key is a list of digests that today's lines cannot be compared with."""
        result, is_old = self.check(answer), isinstance(key, list)
        table = typeset(result.marks, as_mathml)
        if result.valid and not is_old and key["working"] and working(result) < key["working"]:
            return Verdict(0, _LEAP, meaning="leap", html=table)
        if result.valid:
            return Verdict(1, meaning="valid", html=table)
        if not result.decided:
            message = f"Line {result.line} cannot be checked here, so a person will mark this proof."
            return Verdict(0, message, meaning="undecided", html=table, undecided=True)
        bad = next(mark for mark in result.marks if mark.fault not in ("", "undecided"))
        message = (
            "The proof is not finished." if bad.fault == "short" else f"Line {bad.line} is the first to fail."
        )
        share = 0 if is_old else float(credit(result, key["route"]))
        return Verdict(
            share, f"{message} {_OLD_COPY * is_old}".strip(), meaning=f"{bad.fault}: {bad.reason}", html=table
        )


@lru_cache(maxsize=16)
def _check(kind: Proof, proof: str, known: tuple[Result, ...]) -> ProofCheck:
    rules, results = items(kind.rules) or None, (*known, *kind.cited)
    return ProofCheck(
        kind.claim, proof, items(kind.given), rules, kinds_in(kind.symbols), results, kind.reasons
    )
