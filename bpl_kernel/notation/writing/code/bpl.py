"""BPL, with the spaces and brackets that evaluation from right to left needs."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import ClassVar

from bpl_kernel.notation.errors import NotComputable
from bpl_kernel.notation.writing.code.language import Code, Language
from bpl_kernel.notation.writing.latex import decimal_text

RUN, SPACED = 1, 2  # a run has no spaces in it
FOLDS = {"sum": "+", "product": "×", "min": "⌊", "max": "⌈"}
_GLYPHS = {"^": "*", "@": "+.×", "⊗": "×⊗", "max": "⌈", "min": "⌊"}
_CHAINS = ("+", "×", "+.×", "∧", "∨")  # a + b + c needs no brackets
_NAME = re.compile(r"\w+")
_FAMILIES = {"Normal", "Uniform", "Bernoulli", "Binomial", "Poisson", "Beta", "Exponential", "Laplace"}


def run(code: Code) -> str:
    """Text that can follow a function. A sum is bracketed, to be clear."""
    return code.atom if code.level == SPACED or code.last in ("+", "-") else code.text


class Bpl(Language):
    has_indices = True
    reserved = frozenset()
    constants: ClassVar[Mapping[str, Code]] = {
        "e": Code("*1", RUN),
        "π": Code("π1", RUN),
        "∞": Code("∞"),
        "Ω": Code("$t"),
        "∅": Code("$f"),
    }
    functions: ClassVar[Mapping[str, str]] = {
        **{"-": "-{0}", "not": "~{0}", "log": "⍟{0}", "exp": "*{0}", "sqrt": "√{0}", "abs": "|{0}"},
        **{"sign": "×{0}", "floor": "⌊{0}", "ceiling": "⌈{0}", "factorial": "!{0}", "indicator": "{0}"},
        **{"sin": "1○{0}", "cos": "2○{0}", "tan": "3○{0}", "sinh": "5○{0}", "cosh": "6○{0}", "tanh": "7○{0}"},
        **{
            "arcsin": "¯1○{0}",
            "arccos": "¯2○{0}",
            "arctan": "¯3○{0}",
            "choose": "{a1}!{0}",
            "mod": "{a1}|{0}",
        },
        **{"transpose": "⍉{0}", "inverse": "⌹{0}", "det": "(-.×{0})", "trace": "+/[0 0]⍉{0}", "flat": ",{0}"},
        **{"diagonal": "[0 0]⍉{0}", "diag": "{a0}×=⊗⍨⍳≢{0}", "identity": "=⊗⍨⍳{0}", "unique": "∪{0}"},
        **{
            "count": "⍳{0}",
            "span": "{a0}↦{1}",
            "steps": "{a0}+⍳0⌈{1}",
            "length": "≢{0}",
            "axis": "(⍴{0}).[{1}]",
        },
        **{"member": "{a0}∊{1}", "grid": "(0.5+⍳{0})÷{0}"},
        **{"even": "{a0}⍴÷{0}", "Φ": '(•distribution"normal").cdf({t0})', "Γ": "!{a0}-1"},
        **{"draw": "{a0}.[(+\\{1})⍸¿0]", "draws": "{a0}.[(+\\{1})⍸¿{a2}⍴0]"},
        **{name: f"{glyph}/{{0}}" for name, glyph in FOLDS.items()},
    }
    helpers: ClassVar[Mapping[str, str]] = {
        "softmax": "{name}←{{e←*⍵-⌈/⍵ ⋄ e÷+/e}}⍤1",
        "E": "{name}←{{+/{0}×⍵}}",
        "Var": "{name}←{{E((⍵-E(⍵))²)}}",
        "Cov": "{name}←{{[a b]←⍵ ⋄ E((a-E(a))×(b-E(b)))}}",
        "matrix_power": '{name}←{{[m k]←⍵ ⋄ k=1⌈⌊k ? m(+.×)⍣(k-1)⊢m ; d←"eigen"•decompose m ⋄ '
        "(d.vectors(×⍤1)d.values*k)+.×⌹d.vectors}}",
    }

    def __init__(self, exact: bool) -> None:
        self.exact = exact

    def number(self, value: Fraction) -> Code:
        sign, size = "¯" * (value < 0), abs(value)
        if not self.exact:
            return Code(sign + decimal_text(size))
        return Code(f"{sign}{size}ₓ" if size.denominator == 1 else sign + str(size).replace("/", "r"))

    def binary(self, left: Code, sign: str, right: Code) -> Code:
        """Spaces group, so P(A∧B) ÷ P(B) reads like the formula."""
        glyph = _GLYPHS.get(sign, sign)
        if sign == "^" and (raised := {"2": "²", "3": "³"}.get(right.text.removesuffix("ₓ"))):
            return Code((f"({left.text})" if left.text[-1] in "²³" else left.atom) + raised)
        if sign not in "@⊗" and 0 < min(left.rank, right.rank) < max(left.rank, right.rank):
            glyph = f"({glyph}⍤{min(left.rank, right.rank)})"
        after = right.text if glyph == "+" and right.level == RUN else run(right)
        if left.last in ("+", "-") and glyph not in ("+", "-"):
            left = Code(left.atom)
        is_row_of_names = glyph in _CHAINS and all(map(_NAME.fullmatch, left.text.split(glyph)))
        if (not left.level or is_row_of_names) and right.level < SPACED:
            return Code(f"{left.text}{glyph}{after}", RUN, glyph)
        carries_on = left.last in _CHAINS and (glyph == left.last or (left.last, glyph) == ("+", "-"))
        before = left.text if left.level < SPACED or carries_on else left.atom
        return Code(f"{before} {glyph} {after}", SPACED, glyph)

    def function(self, name: str, parts: Sequence[Code]) -> Code:
        if name == "indicator":
            return parts[0]
        forms = {f"a{at}": part.atom for at, part in enumerate(parts)} | {"t0": parts[0].text}
        return Code(self.functions[name].format(*map(run, parts), **forms), RUN)

    def call(self, name: str, arguments: Sequence[Code], each: bool = False) -> Code:
        given = f"({arguments[0].text})" if len(arguments) == 1 else _items(arguments)
        return Code(name + "¨" * each + given, RUN)

    def pick(self, array: Code, positions: Sequence[Code]) -> Code:
        return Code(f"{array.atom}.[{' '.join(_unspaced(part) for part in positions)}]")

    def listed(self, items: Sequence[Code]) -> Code:
        return Code("⊃" + _items(items), RUN) if items[0].rank else Code(_items(items))

    def loop(self, operator: str, name: str, body: Code, values: Code) -> Code:
        terms = f"{'⊃' * bool(body.rank)}{{{name}←⍵ ⋄ {body.text}}}¨{run(values)}"
        if operator.startswith("arg"):
            return Code(f"{values.atom}.[↑{'⍋' if operator == 'argmin' else '⍒'}{terms}]")
        return Code(
            terms if operator == "list" else f"{FOLDS[operator]}{'⌿' if body.rank else '/'}{terms}", RUN
        )

    def kept(self, name: str, test: Code, values: Code) -> Code:
        return Code(f"{{{name}←⍵ ⋄ {test.atom}#⍵}}{values.atom}", RUN)

    def choice(self, tests: Sequence[Code], values: Sequence[Code]) -> Code:
        cases = [f"{test.text} ? {value.text}" for test, value in zip(tests, values, strict=False)]
        return Code(f"{{{' ; '.join([*cases, values[-1].text])}}}⍬", RUN)

    def derivative(self, name: str, body: Code, at: Code) -> Code:
        return Code(f"{{{name}←⍵ ⋄ {body.text}}}∂{at.atom}", RUN)

    def distribution(self, family: str, parameters: Sequence[Code]) -> Code:
        if family not in _FAMILIES:
            raise NotComputable(f"No code is written for the {family} distribution.")
        return Code(f'{_items(parameters)}•distribution"{family.lower()}"', RUN)

    def method(self, distribution: Code, name: str, at: Code | None = None) -> Code:
        name = "density" if name == "mass" else name
        return Code(
            f"{distribution.atom}.{name}({at.text})" if at else f"↑{distribution.atom}.{name}(1)", RUN
        )

    def assign(self, name: str, value: Code) -> str:
        return f"{name}←{value.text}"

    def define(self, name: str, parameters: Sequence[str], lines: Sequence[str], result: Code) -> str:
        names = parameters[0] if len(parameters) == 1 else f"[{' '.join(parameters)}]"
        return f"{name}←{{{' ⋄ '.join([f'{names}←⍵', *lines, result.text])}}}"


def _unspaced(code: Code) -> str:
    return code.atom if code.level == SPACED else code.text


def _items(items: Sequence[Code]) -> str:
    if len(items) == 1 or not any(item.level for item in items):
        return f"[{' '.join(item.atom for item in items)}]"
    return f"[{' ; '.join(item.text for item in items)}]"
