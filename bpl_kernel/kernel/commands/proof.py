"""]proof checks a derivation line by line. Change a line and run it again to see what breaks.

    ]proof
    claim: P(A | B) = P(B | A) P(A) / P(B)
    P(A | B)
    = P(A ∩ B) / P(B)          by definition of conditional probability
    = P(B | A) P(A) / P(B)     by definition of conditional probability

`given:`, `rules:` and `symbols:` lines may follow the claim, each with `;` between its items.
Alone, ]proof lists the rules.
"""

import html
import re

from bpl_kernel.exercises.kinds.proof import Proof, sign, typeset
from bpl_kernel.exercises.markup import AMBER, GREEN, RED
from bpl_kernel.kernel.call import Call, CommandError
from bpl_kernel.notation import NotationError
from bpl_kernel.notation.format1.fields import as_markdown, items
from bpl_kernel.notation.format1.proving.proof import ProofCheck
from bpl_kernel.notation.format1.proving.rules import RULES
from bpl_kernel.notation.format1.writing.latex import to_latex

_FIELD = re.compile(r"\s*(claim|given|rules|symbols)\s*:(.*)\n?", re.IGNORECASE)


def run(call: Call) -> None:
    if call.arguments:
        raise CommandError("Nothing goes beside ]proof. On the next line, write claim: LEFT = RIGHT.")
    if not call.body.strip():
        call.markdown("\n".join(f"- **{rule.name}**: {as_markdown(rule.says)}" for rule in RULES))
        return
    fields, proof = dict.fromkeys(("claim", "given", "rules", "symbols"), ""), call.body
    while found := _FIELD.match(proof):
        fields[found[1].lower()] += found[2] + "\n"
        proof = proof[found.end() :]
    claim = fields["claim"].strip()
    if not claim:
        raise CommandError("Say what is to be proved on the line under ]proof: claim: LEFT = RIGHT.")
    kind = Proof(**fields | {"claim": claim})
    try:
        setting, result = kind.setting, kind.check(proof.lstrip("\n"))
    except NotationError as error:
        raise CommandError(str(error)) from None
    facts = " and ".join(_inline(to_latex(setting.read(fact))) for fact in items(fields["given"]))
    verdict, colour = _verdict(result)
    lines = [
        f"{mark.line:2} {sign(mark)} {mark.text}"
        + "".join(f"\n       {line}" for line in mark.message.splitlines())
        for mark in result.marks
    ]
    call.display(
        {
            "text/html": f'<div style="border-left:4px solid {colour};padding:.3em .9em">'
            f'<p style="margin:0 0 .4em">Claim: {_inline(to_latex(setting.read(claim)))}'
            f"{facts and ', given ' + facts}</p>{typeset(result.marks, _inline)}"
            f'<p role="status" style="margin:0"><strong>{verdict}</strong></p></div>',
            "text/plain": "\n".join([f"Claim: {claim}", *lines, verdict]),
        }
    )


def _inline(latex: str) -> str:
    return f"\\(\\displaystyle {html.escape(latex)}\\)"


def _verdict(result: ProofCheck) -> tuple[str, str]:
    if result.valid:
        return "Every step holds, and the claim follows.", GREEN
    if next(mark.fault for mark in result.marks if mark.fault) == "short":
        return "Every step holds so far, but the proof is not finished.", AMBER
    return f"Line {result.line} is the first to fail.", RED
