"""A proof, checked line by line. Any valid route earns full marks."""

import html
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Self

from bpl_kernel.exercises.kind import AnswerKey, Context, ExerciseError, Kind, Verdict, short_hash
from bpl_kernel.exercises.markup import AMBER, GREEN, RED, mathml
from bpl_kernel.notation import NotationError
from bpl_kernel.notation.format1.fields import items, setting_from
from bpl_kernel.notation.format1.proving.proof import Mark, ProofCheck, allowed_rules, left_side, read_claim
from bpl_kernel.notation.format1.proving.rules import RULES
from bpl_kernel.notation.format1.setting import Setting
from bpl_kernel.notation.format1.writing.latex import to_latex


class Proof(Kind):
    claim: str
    given: str = ""
    symbols: str = ""
    rules: str = ""

    @property
    def setting(self) -> Setting:
        return setting_from(self.given, self.symbols, for_proof=True)

    def check(self, proof: str) -> ProofCheck:
        return _check(self, proof)

    def prepare(self, answer: str, context: Context) -> Self:
        try:
            self.check(answer)
        except NotationError as error:
            raise ExerciseError(str(error)) from None
        return self

    def instructions(self) -> str:
        setting = self.setting
        facts = [f"${to_latex(setting.read(fact))}$" for fact in items(self.given)]
        rules = allowed_rules(items(self.rules) or None)
        return "\n\n".join(
            [
                f"{'Given ' + ' and '.join(facts) + ', prove' if facts else 'Prove'} that",
                f"$${to_latex(setting.read(self.claim))}$$",
                "Start from either side and end at the other. Write each later line as `= FORMULA  by RULE`, "
                "with one rule to a line; algebra is free within any step.",
                f"You may cite{' any rule' * (rules == RULES)}: {'; '.join(rule.name for rule in rules)}.",
            ]
        )

    def starter(self) -> str:
        return left_side(self.claim, self.setting) + "\n"

    def make_key(self, answer: str, context: Context) -> AnswerKey:
        model = self.check(answer)
        if bad := next((mark for mark in model.marks if mark.fault), None):
            raise ExerciseError(f"line {bad.line} of the proof fails. {bad.message}")
        return list(model.milestones())

    def make_wrong_key(self, answer: str, context: Context) -> AnswerKey:
        if not (step := self.check(answer).first_bad_step()):
            raise ExerciseError("it has no bad step; write a formula, then a line `= FORMULA  by RULE`")
        return short_hash(context.salt, step)

    def matches(self, key: AnswerKey, answer: str, context: Context) -> bool:
        return bool(short_hash(context.salt, self.check(answer).first_bad_step()) == key)

    def mark(self, key: AnswerKey, answer: str, context: Context) -> Verdict:
        result = self.check(answer)
        table = typeset(result.marks, _as_mathml)
        if result.valid:
            return Verdict(1, meaning="valid", html=table)
        bad = next(mark for mark in result.marks if mark.fault)
        message = (
            "The proof is not finished." if bad.fault == "short" else f"Line {bad.line} is the first to fail."
        )
        return Verdict(float(result.credit(key)), message, meaning=f"{bad.fault}: {bad.reason}", html=table)


@lru_cache(maxsize=64)
def _check(kind: Proof, proof: str) -> ProofCheck:
    setting, rules = kind.setting, allowed_rules(items(kind.rules) or None)
    return ProofCheck(read_claim(kind.claim, setting), proof, setting, rules)


def _as_mathml(latex: str) -> str:
    # MathML, unlike LaTeX, puts no space after log.
    return mathml(r"\displaystyle " + latex.replace(r"\log ", r"\log\,"))


def sign(mark: Mark) -> str:
    return "…" if mark.fault == "short" else "✗" if mark.fault else "✓"


def typeset(marks: Sequence[Mark], formula: Callable[[str], str]) -> str:
    """A proof as an HTML table, with a mark on each line and under each bad line what is wrong with it."""
    cell = "text-align:left;padding:.3em .6em;border:0;vertical-align:baseline;max-width:none"
    rows = []
    for mark in marks:
        colour, said = {"✓": (GREEN, "holds"), "✗": (RED, "fails"), "…": (AMBER, "unfinished")}[sign(mark)]
        written = formula(mark.latex) if mark.latex else f"<code>{html.escape(mark.text[:200])}</code>"
        reason = f"by {html.escape(mark.reason[:80])}" if mark.reason else ""
        rows.append(
            f'<tr style="background:none"><th scope="row" style="{cell};font-weight:normal">{mark.line}</th>'
            f'<td style="{cell};color:{colour}"><span role="img" aria-label="{said}">{sign(mark)}</span></td>'
            f'<td style="{cell}">{written}</td><td style="{cell}">{reason}</td></tr>'
        )
        if mark.message:
            # An error's second and third lines are the text and the caret under it.
            tag = "pre" if "\n" in mark.message else "div"
            rows.append(
                f'<tr style="background:none"><td colspan="2" style="{cell}"></td>'
                f'<td colspan="2" style="{cell};padding-top:0"><{tag} class="tex2jax_ignore mathjax_ignore" '
                f'style="margin:0;max-width:44em;border-left:3px solid {colour};padding-left:.6em">'
                f"{html.escape(mark.message)}</{tag}></td></tr>"
            )
    style = "margin:0 0 .4em;font-size:inherit;border-collapse:collapse;table-layout:auto"
    return f'<table class="chambers-proof" style="{style}">{"".join(rows)}</table>'
