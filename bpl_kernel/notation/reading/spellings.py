"""Every way of spelling each token: LaTeX commands, plain words and Unicode signs."""

import re

from bpl_kernel.notation.constructs.catalogue import FAMILIES, FUNCTIONS

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
    "chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell"
)
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩℓ", strict=True))

# Token type, token text, and its spellings. A spelling of letters alone is a plain word, and also a command.
_TOKENS = [
    ("SIGN", "+", "+"),
    ("SIGN", "-", "- ¯"),
    ("SIGN", "±", r"± +/- \pm"),
    ("TIMES", "·", r"· ⋅ ∙ • \cdot \cdotp \bullet \centerdot"),
    ("TIMES", "*", r"* ∗ \ast times"),
    ("TIMES", "×", r"× ✕ ✖ \times"),
    ("TIMES", "@", "@"),
    ("TIMES", "⊙", r"⊙ ∘ .* \odot \circ"),
    ("TIMES", "⊘", r"⊘ \oslash"),
    ("TIMES", "⊗", r"⊗ \otimes"),
    ("TIMES", "mod", r"mod \bmod \pmod"),
    ("TIMES", "/", r"/ ÷ ∕ ⁄ \div \slash over"),
    ("SUP", "^", "^ ** ˆ"),
    ("SUB", "_", "_"),
    ("COMMA", ",", ", 、"),
    ("SEMI", ";", ";"),
    ("COLON", ":", r": \colon"),
    ("INFIX", "frac", r"\over"),
    ("INFIX", "choose", "choose"),
    ("MID", "|", r"∣ {|} \mid"),
    ("MID", "‖", r"\parallel"),
    ("BAR", "|", r"| │ ǀ ¦ \vert \lvert \rvert"),
    ("BAR", "‖", r"‖ ∥ \| \Vert \lVert \rVert"),
    *(("OPEN", sign[0], sign) for sign in ("(", r"[ \lbrack", "{", r"⟨ \langle", r"⌊ \lfloor", r"⌈ \lceil")),
    *(("CLOSE", sign[0], sign) for sign in (")", r"] \rbrack", "}", r"⟩ \rangle", r"⌋ \rfloor", r"⌉ \rceil")),
    ("OPEN", "⦃", r"\{ \lbrace"),
    ("CLOSE", "⦄", r"\} \rbrace"),
    ("OPEN", "⟦", r"⟦ \llbracket"),
    ("CLOSE", "⟧", r"⟧ \rrbracket"),
    ("JOIN", "and", r"∩ ∧ && \& \cap \land \wedge and intersect intersection"),
    ("JOIN", "or", r"∪ ∨ \cup \lor \vee or union"),
    ("JOIN", "without", r"∖ \setminus \smallsetminus \backslash without"),
    ("JOIN", "xor", r"△ xor \triangle \bigtriangleup"),
    ("JOIN", "implies", r"⇒ ⟹ => \Rightarrow \Longrightarrow \implies"),
    ("JOIN", "iff", r"⇔ ⟺ <=> \Leftrightarrow \Longleftrightarrow iff"),
    ("AMP", "&", "&"),
    ("LINK", "=", r"= == ≡ \equiv equals"),
    ("LINK", "≔", r":= =: ≔ ≜ ≐ \coloneqq \coloneq \eqqcolon \triangleq \doteq \defeq"),
    ("LINK", "←", r"← \gets \leftarrow \longleftarrow"),
    ("LINK", "→", r"→ -> \to \rightarrow \longrightarrow \uparrow \downarrow"),
    ("LINK", "↦", r"↦ \mapsto \longmapsto"),
    ("LINK", "≠", r"≠ != /= <> \ne \neq"),
    ("LINK", "<", r"< \lt \prec"),
    ("LINK", ">", r"> \gt \succ"),
    ("LINK", "≤", r"≤ ⩽ ≦ <= =< \le \leq \leqslant \leqq \preceq"),
    ("LINK", "≥", r"≥ ⩾ ≧ >= \ge \geq \geqslant \geqq \succeq"),
    ("LINK", "≪", r"≪ \ll"),
    ("LINK", "≫", r"≫ \gg"),
    ("LINK", "≈", r"≈ ≃ ≅ ~= \simeq \cong \approxeq \thickapprox approx"),
    ("LINK", "∝", r"∝ \propto"),
    ("LINK", "∈", "∈ ∊ in"),
    ("LINK", "∉", r"∉ \notin"),
    ("LINK", "⊆", r"⊆ ⊂ \subseteq \subset"),
    ("LINK", "⊇", r"⊇ ⊃ \supseteq \supset"),
    ("LINK", "~", r"~ ∼ ˜ 〜 \sim \thicksim"),
    ("LINK", "iid", r"\iidsim \simiid iid"),
    ("LINK", "independent", r"\indsim independent"),
    ("LINK", "⊥", r"⊥ ⟂ ⫫ _||_ _|_ \perp \bot \Perp \upmodels indep"),
    ("NOT", "not", r"¬ ∁ \neg \lnot \complement not"),
    *(
        ("KEYWORD", word, word)
        for word in ["if", "for", "when", "where", "with", "given", "otherwise", "else", "let", "since"]
    ),
    ("KEYWORD", "otherwise", "elsewhere"),
    ("KEYWORD", "for all", r"∀ \forall"),
    ("KEYWORD", "there exists", r"∃ \exists"),
    ("KEYWORD", "therefore", r"∴ \therefore"),
    ("POSTFIX", "prime", r"' ′ ’ ‘ ´ \prime"),
    ("POSTFIX", "!", "!"),
    ("POSTFIX", "%", r"% \% percent"),
    ("POSTFIX", "‰", "‰"),
    ("POSTFIX", "bar", "\u0304 \u0305"),
    ("POSTFIX", "hat", "\u0302"),
    ("POSTFIX", "tilde", "\u0303"),
    ("POSTFIX", "dot", "\u0307"),
    ("POSTFIX", "vec", "\u20d7"),
    ("ACCENT", "bar", r"\bar \overline \widebar"),
    ("ACCENT", "hat", r"\hat \widehat"),
    ("ACCENT", "tilde", r"\tilde \widetilde"),
    ("ACCENT", "vec", r"\vec \overrightarrow"),
    *(("ACCENT", mark, "\\" + mark) for mark in ("dot", "ddot", "check", "sqrt")),
    ("PAIR", "frac", r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac"),
    ("PAIR", "choose", r"\binom \dbinom \tbinom"),
    ("CONSTANT", "∞", r"∞ infty infinity infinite inf oo"),
    ("CONSTANT", "∅", r"∅ Ø ⌀ \varnothing emptyset"),
    ("CONSTANT", "…", r"... .. \ldots \dots \cdots \dotsc \dotsb \dotsm \hdots \vdots \ddots ⋯ ⋮"),
    ("CONSTANT", "⊤", r"⊤ \top \intercal"),
    ("CONSTANT", "*", r"⋆ \star"),
    ("CONSTANT", "†", r"† \dagger"),
    ("NAME", "#", r"\#"),
    ("NAME", "ℓ", "ℓ"),
    ("OPERATOR", "P", r"\P Pr prob"),
    ("OPERATOR", "E", r"\E expectation mean"),
    ("OPERATOR", "Var", "var variance"),
    ("OPERATOR", "Cov", "cov covar covariance"),
    ("OPERATOR", "SD", "sd std stdev"),
    ("OPERATOR", "Corr", "corr cor"),
    ("OPERATOR", "H", "entropy"),
    ("OPERATOR", "KL", r"kl dkl kld"),
    ("OPERATOR", "JSD", "jsd"),
    ("OPERATOR", "sum", "sum ∑"),
    ("OPERATOR", "product", "prod product ∏"),
    ("OPERATOR", "integral", r"int integral integrate ∫ \oint"),
    ("OPERATOR", "and", r"⋂ \bigcap \bigwedge"),
    ("OPERATOR", "or", r"⋃ \bigcup \bigvee"),
    ("OPERATOR", "limit", "lim"),
    ("OPERATOR", "diff", "diff"),
    ("OPERATOR", "argmin", "argmin"),
    ("OPERATOR", "argmax", "argmax"),
    ("OPERATOR", "∇", r"∇ \triangledown \bigtriangledown nabla grad"),
    ("OPERATOR", "∂", "∂ partial"),
    ("FUNCTION", "log", "⍟"),
    ("FUNCTION", "sqrt", "√"),
    ("FUNCTION", "max", "sup maximize maximise"),
    ("FUNCTION", "min", r"\inf minimize minimise"),
    ("FUNCTION", "Exp", "Exp"),
    *(("FUNCTION", name, function.spellings) for name, function in FUNCTIONS.items()),
    *(("FAMILY", name, family.spellings.replace("Gamma ", "")) for name, family in FAMILIES.items()),
]

Spelled = tuple[str, str]
WORDS: dict[str, Spelled] = {name: ("NAME", letter) for name, letter in GREEK.items()}
WORDS |= {"lam": WORDS["lambda"], "lamda": WORDS["lambda"], "eps": WORDS["epsilon"]}
SIGNS: dict[str, Spelled] = {}
COMMANDS: dict[str, Spelled] = {
    **WORDS,
    **{"var" + name: WORDS[name] for name in ("epsilon", "theta", "phi", "rho", "sigma", "pi", "kappa")},
}
for _type, _text, _spellings in _TOKENS:
    for _spelling in _spellings.split():
        if re.fullmatch(r"\\[A-Za-z]+", _spelling):
            COMMANDS[_spelling[1:]] = (_type, _text)
        elif re.fullmatch("[A-Za-z]+", _spelling):
            WORDS[_spelling] = (_type, _text)
            COMMANDS.setdefault(_spelling, (_type, _text))
        else:
            SIGNS[_spelling] = (_type, _text)
del WORDS["xi"]  # far more often x_i, or x times i


def word_spelled(word: str) -> Spelled | None:
    """Case is forgiven, except in a Greek letter's name and in what could be two letters side by side."""
    if word in WORDS or word.lower() in GREEK:
        return WORDS.get(word)
    return WORDS.get(word.lower()) if len(word) > 2 or word in ("KL", "SD", "OR", "Ln", "LN", "Tr") else None


# What a paper may have that an answer may not: signs that are near to ours, and those that are only said.
PAPER_COMMANDS: dict[str, Spelled] = {
    **{"lesssim": ("LINK", "≤"), "gtrsim": ("LINK", "≥"), "asymp": ("LINK", "≈"), "ni": ("LINK", "⊇")},
    **{"subsetneq": ("LINK", "⊆"), "Coloneqq": ("LINK", "≔"), "rightsquigarrow": ("LINK", "→")},
    **{"leftrightarrow": ("JOIN", "iff"), "longleftrightarrow": ("JOIN", "iff"), "mp": ("SIGN", "±")},
    **{"Leftarrow": ("KEYWORD", "if"), "because": ("KEYWORD", "since"), "_": ("TEXT", "blank")},
    **{"limsup": ("OPERATOR", "limit superior"), "liminf": ("OPERATOR", "limit inferior")},
    **{f"converges{manner}": ("LINK", f"→{manner}") for manner in "dps"},
    "bigconcat": ("OPERATOR", "concatenation"),
    **{"bigoplus": ("OPERATOR", "circled sum"), "bigotimes": ("OPERATOR", "circled product")},
    **{name: ("TEXT", f"circled {name[1:]}") for name in ("oplus", "ominus")},
    **{
        "circledast": ("TEXT", "convolved with"),
        "diamond": ("TEXT", "diamond"),
        "nmid": ("TEXT", "does not divide"),
    },
}

# Words that mean something else in a paper: LN and Norm normalise a layer, and a mean is of entries.
PAPER_WORDS: dict[str, Spelled] = {
    **{word: ("NAME", word) for word in ("LN", "Norm", "NORM", "CLIP", "DOT", "SEC", "Diff")},
    **dict.fromkeys(["mean", "Mean", "MEAN", "avg", "Avg", "AVG"], ("FUNCTION", "average")),
}

# Commands that only change size, spacing or style.
SILENT = frozenset(
    [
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
        "Biggm",
        "limits",
        "nolimits",
        "displaystyle",
        "textstyle",
        "scriptstyle",
        "scriptscriptstyle",
        "it",
        "sf",
        "tt",
        "boxed",
        "mathop",
        "mathbin",
        "mathrel",
        "mathord",
        "mathopen",
        "mathclose",
        "nonumber",
        "notag",
        "small",
        "large",
        "Large",
        "LARGE",
        "huge",
        "Huge",
        "footnotesize",
        "normalsize",
        "scriptsize",
        "tiny",
        "hline",
        "allowbreak",
        "nobreak",
        "strut",
        "mathstrut",
        "protect",
        "xspace",
        "global",
        "long",
        "displaybreak",
        "qed",
        "qedhere",
        "hfill",
        "centering",
        "negthinspace",
        "negmedspace",
        "negthickspace",
        "boldmath",
        "!",
        "/",
        "-",
    ]
)
SPACES = frozenset([*",;:> \n", "thinspace", "medspace", "thickspace", "enspace", "space"])
FONT_COMMANDS = {
    **dict.fromkeys(
        [
            "text",
            "textrm",
            "textit",
            "textsf",
            "texttt",
            "textnormal",
            "textup",
            "textsc",
            "mbox",
            "hbox",
            "emph",
        ],
        "text",
    ),
    **dict.fromkeys(["rm", "mathrm", "mathit", "mathsf", "mathtt", "operatorname", "mathnormal"], "roman"),
    **dict.fromkeys(["bf", "mathbf", "textbf", "boldsymbol", "bm", "pmb", "bold", "mathbfit"], "bold"),
    **dict.fromkeys(["cal", "mathcal", "mathscr", "mathfrak"], "cal"),
    **dict.fromkeys(["mathbb", "Bbb", "mathbbm", "mathds"], "blackboard"),
}
FONT_SWITCHES = {"rm": "mathrm", "bf": "mathbf", "cal": "mathcal"}
FONT_LETTERS: dict[tuple[str, str], Spelled] = {
    **{("blackboard", letter): ("OPERATOR", letter) for letter in "EPH"},
    **{("blackboard", letter): ("FUNCTION", "indicator") for letter in "1I"},
    **{("blackboard", letter): ("CONSTANT", sign) for letter, sign in zip("RNZ", "ℝℕℤ", strict=True)},
    ("blackboard", "V"): ("OPERATOR", "Var"),
    ("blackboard", "C"): ("OPERATOR", "Cov"),
}
