"""Puts pieces of BPL together, with the spaces and brackets that right-to-left evaluation needs."""

import re
from dataclasses import dataclass
from fractions import Fraction

from bpl_kernel.notation.format1.tree import FONTS, Name


@dataclass(frozen=True)
class Code:
    text: str
    kind: str = "atom"  # atom; run, which has no spaces; or spaced, which has
    additive: bool = False

    @property
    def atom(self) -> str:
        return self.text if self.kind == "atom" else f"({self.text})"

    @property
    def run(self) -> str:
        return f"({self.text})" if self.kind == "spaced" else self.text


def dyad(left: Code, glyph: str, right: Code) -> Code:
    """Spaces group, so P(A∧B) ÷ P(B) reads like the formula. A sum on the right is bracketed to be clear."""
    if right.additive and glyph != "+":
        right = Code(right.atom)
    if left.kind == "atom" and right.kind != "spaced":
        return Code(f"{left.text}{glyph}{right.text}", "run", glyph in ("+", "-"))
    return Code(f"{left.run} {glyph} {right.run}", "spaced", glyph in ("+", "-"))


def power(base: Code, exponent: Code) -> Code:
    if raised := {"2ₓ": "²", "3ₓ": "³"}.get(exponent.text):
        return Code((f"({base.text})" if base.text[-1] in "²³" else base.atom) + raised)
    return dyad(base, "*", exponent)


def monad(glyph: str, operand: Code) -> Code:
    return Code(glyph + (operand.atom if operand.additive else operand.run), "run")


def call(function: str, argument: Code) -> Code:
    return Code(f"{function}({argument.text})", "run")


def fold(glyph: str, parts: list[Code]) -> Code:
    """Parts joined by an associative function."""
    result = parts[-1]
    for part in reversed(parts[:-1]):
        chained = result.kind == "spaced" and result is not parts[-1]
        result = Code(f"{part.run} {glyph} {result.text}", "spaced") if chained else dyad(part, glyph, result)
    return result


def vector(items: list[Code]) -> Code:
    if all(item.kind == "atom" for item in items):
        return Code(f"[{' '.join(item.text for item in items)}]")
    return Code(f"[{' ; '.join(item.text for item in items)}]") if items[1:] else Code(f"[{items[0].atom}]")


def each(name: str, body: str, values: Code) -> Code:
    return Code(f"{{{name}←⍵ ⋄ {body}}}¨{values.atom if values.additive else values.run}", "run")


def exact(value: Fraction) -> Code:
    return Code(f"{value.numerator}ₓ" if value.denominator == 1 else f"{value.numerator}r{value.denominator}")


def identifier(name: Name) -> str:
    """A BPL name for a mathematical one: ỹ is y_tilde, and r_j^(l) is r_j_l."""
    parts = [name.text, *(mark for mark in name.marks if mark not in FONTS)]
    address = name.key[len(name.stem) :].replace(",", "").replace("+", "_plus_").replace("-", "_minus_")
    return re.sub(r"[\W_]+", "_", "_".join(parts) + address).rstrip("_")
