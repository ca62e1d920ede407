"""BPL's glyphs, and the names that type them."""

from dataclasses import dataclass

import basedpl


@dataclass(frozen=True)
class Glyph:
    glyph: str
    name: str
    kind: str
    meanings: tuple[str, ...] = ()
    chord: str = ""

    @property
    def names(self) -> tuple[str, ...]:
        """Everything that can follow a backtick to type this glyph."""
        return (self.name, *self.meanings)


# Marks that the interpreter reads but leaves out of its own table, and the dialect's separator.
_UNLISTED = (
    Glyph("⁝", "tricolon", "syntax", ("token-separator",)),
    Glyph("ₓ", "subscript-x", "syntax", ("exact",)),
    Glyph("ᵣ", "subscript-r", "syntax", ("ratio",)),
    Glyph("²", "superscript-two", "syntax", ("squared",)),
    Glyph("⁻¹", "superscript-minus-one", "syntax", ("inverse",)),
)
# Greek letters are ordinary names in BPL, and formulas are full of them. `alpha`, `omega`, `rho`, `iota`,
# `epsilon` and `pi` already type glyphs, so those letters take a `greek-` in front.
_LETTERS = {
    "greek-alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "greek-epsilon": "ε", "eta": "η",
    "theta": "θ", "lambda": "λ", "mu": "μ", "sigma": "σ", "tau": "τ", "phi": "φ", "Phi": "Φ", "Omega": "Ω",
}  # fmt: skip

GLYPHS: tuple[Glyph, ...] = (
    *(
        Glyph(
            symbol["glyph"],
            symbol["name"],
            symbol["kind"],
            tuple(meaning for meaning in (symbol["monad"], symbol["dyad"]) if meaning),
            symbol["shortcut"].strip(),
        )
        for symbol in basedpl.symbols
    ),
    *_UNLISTED,
    *(Glyph(letter, name, "letter") for name, letter in _LETTERS.items()),
)


def named(prefix: str) -> dict[str, Glyph]:
    """The glyphs that `prefix` could be the start of, by the name that matched; only one if it is whole."""
    for glyph in sorted(GLYPHS, key=lambda glyph: glyph.name != prefix):
        if prefix in glyph.names:
            return {prefix: glyph}
    found = ((next((name for name in g.names if name.startswith(prefix)), None), g) for g in GLYPHS)
    return {name: glyph for name, glyph in found if name is not None}
