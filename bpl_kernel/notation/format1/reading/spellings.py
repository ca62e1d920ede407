"""Every way of spelling each token: LaTeX commands, plain words and Unicode signs."""

import re
import unicodedata

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
    "chi psi omega Gamma Delta Theta Lambda Xi Phi Psi Omega ell"
)
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΦΨΩℓ", strict=True))

FAMILIES = {
    "Normal": "normal norm gaussian gauss",
    "Uniform": "uniform unif",
    "Bernoulli": "bernoulli bern ber bernouli bernouilli",
    "Binomial": "binomial binom bin",
    "Poisson": "poisson pois poi",
    "Exponential": "exponential expo",
}

# Token type, token text, and its spellings. A spelling of letters alone is a plain word, and also a command.
_TOKENS = [
    ("SIGN", "+", "+"),
    ("SIGN", "-", "-"),
    ("TIMES", "*", r"* × · ⋅ ∙ • ∗ ✕ ✖ \cdot \ast \cdotp \bullet times"),
    ("TIMES", "⊙", r"⊙ ∘ \odot \circ"),
    ("TIMES", "/", r"/ ÷ ∕ ⁄ \div \slash"),
    ("SUP", "^", "^ ** ˆ"),
    ("SUB", "_", "_"),
    ("COMMA", ",", ", 、"),
    ("SPLIT", ";", ";"),
    ("SPLIT", "|", "given if"),
    ("SPLIT", "over", r"\over"),
    ("SPLIT", "choose", "choose"),
    ("BAR", "|", r"| {|} ∣ │ ǀ ¦ \mid \vert"),
    ("BAR", "‖", r"‖ ∥ \| \Vert \parallel \lVert \rVert"),
    ("LINK", "and", r"∩ ∧ ⋂ & && \& \cap \bigcap \land \wedge and intersect intersection"),
    ("LINK", "or", r"∪ ∨ ⋃ \cup \bigcup \lor \vee or union"),
    ("LINK", "without", r"∖ \setminus \smallsetminus \backslash without"),
    ("LINK", "=", r"= == := ≔ ≡ \equiv \coloneqq \triangleq"),
    ("LINK", "≠", r"≠ != /= <> \ne \neq"),
    ("LINK", "<", r"< \lt"),
    ("LINK", ">", r"> \gt"),
    ("LINK", "≤", r"≤ ⩽ ≦ <= =< \le \leq \leqslant \leqq"),
    ("LINK", "≥", r"≥ ⩾ ≧ >= \ge \geq \geqslant \geqq"),
    ("LINK", "≈", r"≈ \approx \simeq"),
    ("LINK", "∝", r"∝ \propto"),
    ("LINK", "∈", "∈ ∊ in"),
    ("LINK", "∉", r"∉ \notin"),
    ("LINK", "⊆", r"⊆ ⊂ \subseteq \subset"),
    ("LINK", "~", r"~ ∼ ˜ 〜 \sim \thicksim"),
    ("LINK", "⊥", r"⊥ ⟂ ⫫ _||_ _|_ \perp \bot \Perp \upmodels indep independent"),
    ("NOT", "not", r"¬ ∁ \neg \lnot \complement not"),
    ("POSTFIX", "prime", r"' ′ ’ ‘ ´ \prime"),
    ("POSTFIX", "!", "!"),
    ("POSTFIX", "%", r"% \% percent"),
    ("POSTFIX", "‰", "‰"),
    ("POSTFIX", "bar", "\u0304 \u0305"),
    ("POSTFIX", "hat", "\u0302"),
    ("POSTFIX", "tilde", "\u0303"),
    ("POSTFIX", "vec", "\u20d7"),
    ("PREFIX", "bar", r"\bar \overline \widebar"),
    ("PREFIX", "hat", r"\hat \widehat"),
    ("PREFIX", "tilde", r"\tilde \widetilde"),
    ("PREFIX", "vec", r"\vec"),
    ("PREFIX", "sqrt", r"\sqrt"),
    ("PAIR", "frac", r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac"),
    ("PAIR", "choose", r"\binom \dbinom \tbinom"),
    ("CONSTANT", "π", r"π \pi pi"),
    ("CONSTANT", "∞", r"∞ infty infinity inf"),
    ("CONSTANT", "Ω", r"Ω \Omega"),
    ("CONSTANT", "∅", r"∅ Ø ⌀ \varnothing emptyset"),
    ("CONSTANT", "…", r"... \ldots \dots \cdots ⋯"),
    ("OPERATOR", "P", r"\Pr \P prob"),
    ("OPERATOR", "E", r"\E expectation mean"),
    ("OPERATOR", "Var", "var variance"),
    ("OPERATOR", "Cov", "cov covar covariance"),
    ("OPERATOR", "SD", "sd std stdev"),
    ("OPERATOR", "Corr", "corr"),
    ("OPERATOR", "H", "entropy"),
    ("OPERATOR", "KL", r"\KL kl dkl kld"),
    ("OPERATOR", "JSD", "jsd"),
    ("OPERATOR", "log", "log ln ⍟"),
    ("OPERATOR", "sqrt", "sqrt √"),
    ("OPERATOR", "sum", r"sum ∑ Σ \Sigma"),
    ("OPERATOR", "product", r"prod product ∏ Π \Pi"),
    ("OPERATOR", "integral", r"int integral ∫"),
    *(("OPERATOR", name, name) for name in ("exp", "abs", "sin", "cos", "tanh", "min", "max")),
    *(("OPERATOR", name, name) for name in ("argmin", "argmax")),
    *(("OPERATOR", family, words) for family, words in FAMILIES.items()),
]

Spelled = tuple[str, str]
WORDS: dict[str, Spelled] = {name: ("NAME", letter) for name, letter in GREEK.items()}
SIGNS: dict[str, Spelled] = {}
COMMANDS: dict[str, Spelled] = {
    **WORDS,
    **{"var" + name: WORDS[name] for name in ("epsilon", "theta", "phi", "rho", "sigma")},
}
for _type, _text, _spellings in _TOKENS:
    for _spelling in _spellings.split(" "):
        if re.fullmatch(r"\\[A-Za-z]+", _spelling):
            COMMANDS[_spelling[1:]] = (_type, _text)
        elif re.fullmatch("[a-z]+", _spelling):
            WORDS[_spelling] = (_type, _text)
            COMMANDS.setdefault(_spelling, (_type, _text))
        else:
            SIGNS[_spelling] = (_type, _text)
WORDS |= {"Omega": ("CONSTANT", "Ω"), "Pr": ("OPERATOR", "P"), "Sigma": ("OPERATOR", "sum")}
del WORDS["xi"]  # far more often x times i

# Commands that only change size, spacing or style.
SILENT = frozenset(
    [
        "left",
        "right",
        "middle",
        "big",
        "Big",
        "bigg",
        "Bigg",
        "bigl",
        "bigr",
        "bigm",
        "Bigl",
        "Bigr",
        "Bigm",
        "biggl",
        "biggr",
        "biggm",
        "Biggl",
        "Biggr",
        "limits",
        "nolimits",
        "displaystyle",
        "textstyle",
        "scriptstyle",
        "rm",
        "it",
        "sf",
        "bf",
        "cal",
        "boxed",
        "mathop",
        "mathbin",
        "mathrel",
        "mathord",
        "forall",
    ]
)
SPACES = frozenset([*",;:> \\\n", "quad", "qquad", "thinspace", "enspace", "space"])
FONT_COMMANDS = {
    **dict.fromkeys(["text", "textrm", "textit", "textsf", "texttt", "textnormal", "textup", "mbox"], "text"),
    **dict.fromkeys(["mathrm", "mathit", "mathsf", "mathtt", "operatorname"], "text"),
    **dict.fromkeys(["mathbf", "textbf", "boldsymbol", "bm", "pmb"], "bold"),
    **dict.fromkeys(["mathcal", "mathscr"], "cal"),
    **dict.fromkeys(["mathbb", "Bbb", "mathbbm", "mathds"], "blackboard"),
}
FONT_LETTERS: dict[tuple[str, str], Spelled] = {
    **{(font, letter): ("OPERATOR", letter) for font in ("blackboard", "bold") for letter in "EP"},
    **{(font, "1"): ("OPERATOR", "indicator") for font in ("blackboard", "bold")},
    ("blackboard", "I"): ("OPERATOR", "indicator"),
    ("blackboard", "V"): ("OPERATOR", "Var"),
    ("blackboard", "H"): ("OPERATOR", "H"),
    ("blackboard", "R"): ("CONSTANT", "ℝ"),
    ("cal", "N"): ("OPERATOR", "Normal"),
    ("cal", "U"): ("OPERATOR", "Uniform"),
}

_SAME = {**dict.fromkeys("−–—‐‑‒﹣", "-"), "【": "[", "】": "]", "。": ".", "ϵ": "ε", "ᵣ": "r", "″": "''"}
_KEPT = frozenset("ℓ¯´˜≠∉") | {sign for sign in SIGNS if len(sign) == 1}
_FONT_NAMES = (("DOUBLE-STRUCK", "mathbb"), ("SCRIPT", "mathcal"), ("BOLD", "mathbf"))


def _script(character: str) -> str:
    tag = unicodedata.decomposition(character).partition(" ")[0]
    return {"<super>": "^", "<sub>": "_"}.get(tag, "")


def _plain(character: str) -> str:
    if character in _SAME:
        return _SAME[character]
    if character in _KEPT or character.isascii():
        return character
    if unicodedata.category(character) == "Cf" or character == "\ufe0f":
        return ""
    plain = "".join(_SAME.get(c, c) for c in unicodedata.normalize("NFKD", character))
    tag = unicodedata.decomposition(character).partition(" ")[0]
    if tag == "<fraction>":
        return r"\frac{{{}}}{{{}}}".format(*plain.split("⁄"))
    if tag == "<font>":
        for word, command in _FONT_NAMES:
            if word in unicodedata.name(character):
                return rf"\{command}{{{plain}}}"
    return plain


def normalise(text: str) -> tuple[str, list[int]]:
    """`text` with look-alike, wide, raised and lowered characters respelled; and where each came from."""
    if text.isascii():
        return text, list(range(len(text) + 1))
    pieces: list[str] = []
    origins: list[int] = []
    scripts = ["" if c.isascii() else _script(c) for c in text]
    for found in re.finditer("[⁰¹²³⁴-⁹]+[⁄/][₀-₉]+|(?<=[0-9])ᵣ(?=[0-9])", text):  # ¹⁄₂ and BPL's 1ᵣ2
        scripts[found.start() : found.end()] = [""] * len(found[0])
    for at, character in enumerate(text):
        piece, script = _plain(character), scripts[at]
        if character == "ₓ" and text[at - 1 : at].isdecimal():  # BPL's exact 3ₓ
            continue
        if script and scripts[at - 1 : at] != [script]:
            piece = script + "{" + piece
        if script and scripts[at + 1 : at + 2] != [script]:
            piece += "}"
        pieces.append(piece)
        origins += [at] * len(piece)
    return "".join(pieces), [*origins, len(text)]
