"""]proof checks a proof or a derivation line by line. Change a line and run it again to see what breaks.

    ]proof
    claim: P(A | B) = P(B | A) P(A) / P(B)
    P(A | B)
    = P(A ∩ B) / P(B)          by definition of conditional probability
    = P(B | A) P(A) / P(B)     by definition of conditional probability

`given:`, `rules:`, `results:` and `symbols:` lines may follow the claim, each with `;` between its items.
With a `name:` line, later proofs can cite this one by that name.
With no reasons, or no claim, each step has only to be true: paste a derivation to find its slip.
Alone, ]proof lists the rules.
"""

import html
import re
from collections.abc import Sequence

from bpl_kernel.exercises.kinds.proof import Proof
from bpl_kernel.exercises.markup import AMBER, GREEN, RED
from bpl_kernel.exercises.proof_table import sign, typeset
from bpl_kernel.kernel.call import Call, CommandError
from bpl_kernel.notation import NotationError, check_steps
from bpl_kernel.notation.fields import as_markdown, items, kinds_in
from bpl_kernel.notation.proving.lines import Mark
from bpl_kernel.notation.proving.reasons import Result
from bpl_kernel.notation.proving.rules.catalogue import RULES
from bpl_kernel.notation.proving.text import rows_of
from bpl_kernel.notation.tree import Node
from bpl_kernel.notation.writing.latex import to_latex

_NAMES = ("claim", "given", "rules", "symbols", "results", "name")
_FIELD = re.compile(rf"\s*({'|'.join(_NAMES)})\s*:(?!=)(.*)\n?", re.IGNORECASE)
_proved: dict[str, Result] = {}  # in this kernel, by name


def run(call: Call) -> None:
    if call.arguments:
        raise CommandError("Nothing goes beside ]proof. On the next line, write claim: LEFT = RIGHT.")
    if not call.body.strip():
        call.markdown("\n".join(f"- **{rule.name}**: {as_markdown(rule.says)}" for rule in RULES))
        return
    fields, text = dict.fromkeys(_NAMES, ""), call.body
    while found := _FIELD.match(text):
        fields[found[1].lower()] = f"{fields[found[1].lower()]}\n{found[2]}".strip()
        text = text[found.end() :]
    try:
        (_proof if fields["claim"] else _derivation)(call, fields, text.lstrip("\n"))
    except NotationError as error:
        raise CommandError(str(error)) from None


def _proof(call: Call, fields: dict[str, str], text: str) -> None:
    name = fields.pop("name")
    _proved.pop(name, None)
    has_reasons = bool(fields["rules"]) or any(row.reason for row in rows_of(text))
    result = Proof(**fields, reasons=has_reasons).check(text, tuple(_proved.values()))
    success = f"Every step {'holds' if has_reasons else 'is true'}, and the claim follows."
    if name and result.valid:
        kinds = tuple(kinds_in(fields["symbols"]).items())
        _proved[name] = Result(name, fields["claim"], items(fields["given"]), kinds)
        success += f" Later proofs can cite it: by {name}."
    facts = _facts(result.setting.givens[: len(items(fields["given"]))])
    heading = f"Claim: {_inline(to_latex(result.relation))}{facts and ', given ' + facts}"
    _show(call, heading, [f"Claim: {fields['claim']}"], result.marks, success)


def _derivation(call: Call, fields: dict[str, str], text: str) -> None:
    if fields["rules"] or fields["results"] or fields["name"] or not any(row.links for row in rows_of(text)):
        raise CommandError("Say what is to be proved on the line under ]proof: claim: LEFT = RIGHT.")
    result = check_steps(text, items(fields["given"]), kinds_in(fields["symbols"]))
    facts = _facts(result.setting.givens[: len(items(fields["given"]))])
    success = "Every step is true."
    if any(row.reason for row in rows_of(text)):
        success += " Reasons are checked only under a claim: line."
    _show(call, facts and f"Given {facts}", [], result.marks, success)


def _show(call: Call, heading: str, plain: list[str], marks: Sequence[Mark], success: str) -> None:
    verdict, colour = _verdict(marks, success)
    lines = [
        f"{mark.line:2} {sign(mark)} {mark.text}"
        + "".join(f"\n       {line}" for line in mark.message.splitlines())
        for mark in marks
    ]
    call.display(
        {
            "text/html": f'<div style="border-left:4px solid {colour};padding:.3em .9em">'
            f'<p style="margin:0 0 .4em">{heading}</p>{typeset(marks, _inline)}'
            f'<p role="status" style="margin:0"><strong>{html.escape(verdict)}</strong></p></div>',
            "text/plain": "\n".join([*plain, *lines, verdict]),
        }
    )


def _facts(givens: Sequence[Node]) -> str:
    return " and ".join(_inline(to_latex(fact)) for fact in givens)


def _inline(latex: str) -> str:
    return f"\\(\\displaystyle {html.escape(latex)}\\)"


def _verdict(marks: Sequence[Mark], success: str) -> tuple[str, str]:
    if bad := next((mark for mark in marks if sign(mark) == "✗"), None):
        return f"Line {bad.line} is the first to fail.", RED
    if doubt := next((mark for mark in marks if sign(mark) == "?"), None):
        return f"No step was found to fail, but line {doubt.line} cannot be checked.", AMBER
    if any(mark.fault for mark in marks):
        return "No step has failed so far, but the proof is not finished.", AMBER
    return success, GREEN
