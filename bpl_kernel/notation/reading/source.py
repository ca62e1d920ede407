"""Text that remembers where each of its characters came from, and its tidying for the lexer."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from bpl_kernel.notation.reading.spellings import FONT_SWITCHES, SIGNS
from bpl_kernel.notation.tree import MARKS


@dataclass(frozen=True)
class Source:
    text: str
    origins: list[int]  # one for each character, and one for the end

    def spliced(self, start: int, end: int, new: "str | Source") -> "Source":
        text, origins = (
            (new, [self.origins[start]] * len(new)) if isinstance(new, str) else (new.text, new.origins[:-1])
        )
        return Source(
            self.text[:start] + text + self.text[end:], self.origins[:start] + origins + self.origins[end:]
        )

    def part(self, start: int, end: int) -> "Source":
        return Source(self.text[start:end], self.origins[start : end + 1])

    def respelled(self, pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str]) -> "Source":
        source = self
        for found in reversed(list(pattern.finditer(self.text))):
            source = source.spliced(*found.span(), found.expand(new) if isinstance(new, str) else new(found))
        return source


_SAME = {
    **dict.fromkeys("−–—‐‑‒﹣", "-"),
    "【": "[",
    "】": "]",
    "。": ".",
    "ϵ": "ε",
    "ᵣ": "r",
    "″": "''",
    "∆": "Δ",
}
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


def normalised(text: str) -> Source:
    """`text` with look-alike, wide, raised and lowered characters respelled."""
    if text.isascii():
        return Source(text, list(range(len(text) + 1)))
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
    return Source("".join(pieces), [*origins, len(text)])


_IID = r"(?:\\[a-z]+\s*)?[{\s]*(?i:i\.?i\.?d)\b\.?[}\s]*?"
_TILDE = r"(?:\\sim\b|[~∼])"
_ARGUMENT = r"(?:\{([^{}]+)\}|(\w))"
_OPERAND = r"\([^()]*\)|\d+\b|[A-Za-z]\b"
_COUNTS = {"binom": "Binomial", "poisson": "Poisson", "pois": "Poisson", "geom": "Geometric"}
_PERP = r"(?:\\perp|\\bot|⊥)"


_FAMILY = "normal|gaussian|exponential|poisson|binomial|bernoulli|geometric|gamma|beta"
_ROLE = r"(?:parameters?|rate|mean|variance|shape|scale|standard deviation|(?:success )?probability)"


def _parameters(found: re.Match[str]) -> str:
    """“Normal with mean μ and variance σ²” as a call, with the parameters named where that matters."""
    roles = found[0].split(" with ")[1].lower(), (found[3] or "").lower()
    named = {"mean": "mean=", "scale": "scale=", "standard": "sd="}
    parts = [
        named.get(role.partition(" ")[0], "") + value
        for role, value in zip(roles, (found[2], found[4]), strict=True)
        if value
    ]
    return f"{found[1].capitalize()}({', '.join(parts)})"


def _of_counts(family: str, part: str, at: str, parameters: str) -> str:
    if part == "pmf":
        return f"{family}({at}; {parameters})"
    below = rf"\sum_{{ℓ={int(family == 'Geometric')}}}^{{{at}}} {family}(ℓ; {parameters})"
    return f"({below})" if part == "cdf" else f"(1 - {below})"


def _from_scipy(found: re.Match[str]) -> str:
    return _of_counts(_COUNTS[found[1]], found[2], found[3], found[4])


def _from_r(found: re.Match[str]) -> str:
    return _of_counts(_COUNTS[found[2]], "pmf" if found[1] == "d" else "cdf", found[3], found[4])


def _choice(found: re.Match[str]) -> str:
    n, letter, k = (part for part in found.groups() if part)
    return rf"\binom{{{n}}}{{{k}}}" if letter == "C" else rf"\operatorname{{perm}}({n},{k})"


# Each has some text without which it cannot match, a pattern, and a plainer spelling.
_PHRASES: list[tuple[str, str, str | Callable[[re.Match[str]], str]]] = [
    (
        "i",
        rf"{_TILDE}\s*(?:[_^]\s*\{{{_IID}\}}|[_^]?{_IID})|(?<![A-Za-z{{])(?i:i\.?i\.?d)\b\.?\s*{_TILDE}",
        r"\\iidsim ",
    ),
    ("", r"""\A\s*(?:[“"]([^“”"]+)[”"]|‘([^‘’]+)’)\s*\Z""", r"\1\2"),
    ("·", r"\A(\s*-?)(?:(0)·|(\d+)·(?=0\d))(?=\d+\s*%?\s*\Z)", r"\1\2\3."),  # a raised decimal point
    ("E|", r"(?<![\w\\{|])E(?=\|[^|()\[\]{}=]+\|)", r"\\mathbb{E}"),
    (".d", r"\bi\.i\.d\b\.?", "iid"),
    ("", rf"{_PERP}(?:\\!|\s)*{_PERP}|(?:\bis )?independent (?:of|from)\b", "⊥"),
    ("arg", r"\\?arg(?:\\[,!; ]|\s)*\\?(max|min)", r"\\arg\1 "),
    ("\\not", r"\\not\s*=", "≠"),
    ("not", r"\\not\s*\\in\b|\bnot in\b", "∉"),
    ("mid", r"\\mid(?:\\!|\s)*\\mid\b", r"\\parallel "),
    ("", r"(?i:\bpr)(?=[(\[][A-Z])", "Pr"),
    ("but", r"\bbut not\b", " without "),
    (
        "\\math",
        r"\\mathbb\s*\{?([VC])\}?(?:\\(?:mathrm|text)\{(ar|ov)\}|(ar|ov)\b)",
        r"\\operatorname{\1\2\3}",
    ),
    ("\\{", r"\\\{\s*\\\}", "∅"),
    (
        "\\",
        rf"\\({'|'.join(FONT_SWITCHES)})\b\s*([A-Za-z]+|\\[A-Za-z]+)",
        lambda m: rf"\{FONT_SWITCHES[m[1]]}{{{m[2]}}}",
    ),
    ("C", rf"(?:\{{\}}|(?<![\w)\]}}!]))[\^_]{_ARGUMENT}\s*(C)_{_ARGUMENT}", _choice),
    ("", r"(?<![\w.^\\])(\d+|[nNm])([CP])(\d+|[krxmijn])(?![\w(.])|(?<![\w.^])(\d+) ([CP]) (\d+)", _choice),
    ("choose", r"(?<![\w.^])(?<![-+] )(?<![-+])(\d+) choose (\d+)\b(?!\s*[-+][^()]*\))", r"\\binom{\1}{\2}"),
    (
        " ",
        r"(?<![\w.^])(\d+(?:\.\d+)?) (?:in|out of) (\d+(?:,\d{3})*)\b",
        lambda m: rf"\frac{{{m[1]}}}{{{m[2].replace(',', '')}}}",
    ),
    (".", r"\b(?:np|numpy)\.multiply\((\w+), *(\w+)\)", r"(\1 ⊙ \2)"),
    (".", r"\b(?:np|numpy)\.outer\((\w+), *(\w+)\)", r"(\1 \2^⊤)"),
    (".", r"\b(?:np|numpy)\.(?:eye|identity)\(\w+\)", "I"),
    (".", r"\b(?:np|numpy|math|scipy|sp)\.(?:linalg\.|special\.)?(?=[a-z])", ""),
    (
        ".",
        r"\b(?:stats\.)?(binom|poisson|geom)\.(pmf|cdf|sf)\(([^(),]+),((?:[^()]|\([^()]*\))+)\)",
        _from_scipy,
    ),
    (".", r"\b(?:stats\.)?norm\.sf\(((?:[^(),]|\([^()]*\))*)\)", r"Φ(-(\1))"),
    ("norm", r"\b(?:(?:stats\.)?norm\.ppf|qnorm)\b(?=\((?:[^(),]|\([^()]*\))*\))", "probit"),
    ("pnorm", r"\bpnorm\b(?=\((?:[^(),]|\([^()]*\))*\))", "Φ"),
    ("(", r"\b([dp])(binom|pois)\(([^(),]+),((?:[^()=]|\([^()]*\))+)\)", _from_r),
    ("solve", r"\bsolve\(((?:[^(),]|\([^()]*\))+),((?:[^(),]|\([^()]*\))+)\)", r"(inv(\1) (\2))"),
    ("_", r"(?<=[^\W\d])_(hat|bar|tilde)(?![A-Za-z])", lambda m: MARKS[m[1]]),
    ("C", r"(?<![\w)])\(([^(),|]+)\) ?C ?(?:\(([^(),|]+)\)|(\d+|[krmn])\b)", r"\\binom{\1}{\2\3}"),
    (".T", r"(?<=[\w)])\.T\b", "^⊤"),
    (".cdf", r"\b(?:stats\.)?norm\.cdf\b(?=\((?:[^(),]|\([^()]*\))*\))", "Φ"),
    (
        " with ",
        rf"(?i)\b(?:an? )?({_FAMILY})(?:ly)?(?: distribution| distributed| random variable)?"
        rf" with {_ROLE} (.+?)"
        rf"(?:(?:,| and|, and) (?:({_ROLE}) )?(.+?))?(?=[\s.$]*$)",
        _parameters,
    ),
    (
        " trials",
        r"(?i)\bbinomial(?: distribution)? with (.+?) trials(?:,| and|, and) "
        r"(?:(?:success )?probability |p ?= ?)+(.+?)(?=[\s.$]*$)",
        r"Binomial(\1, \2)",
    ),
    (
        "",
        r"(?<=[{,:\s(])([a-z])(?:\s|\\[,; ])*(?:\\text\w*\{\s*(?:is )?(even|odd)\s*\}| (?:is )?(even|odd)\b)",
        lambda m: rf"{m[1]} \bmod 2 = {int('odd' in m.groups())}",
    ),
    ("//", rf"(?<![\w)*/.^])(?<![*/] )({_OPERAND}) *// *({_OPERAND})(?! *[(^!]| *\*\*)", r"⌊\1/\2⌋"),
    ("<", r"(?<![\w)\]}] )(?<![\w)\]}])<([^<>=]+,[^<>=]+)>", r"⟨\1⟩"),
    (
        " to ",
        r"(\b(?:integral|sum|product)|[∫Σ∑∏]) +(?:over |for )?(?:from +)?"
        r"(?:(\w) *(?:=|from) *)?(\S+) to ([^\s:,]+)"
        r"[:,]?(?: of)? ",
        lambda m: f"{m[1]}_{{{m[2] + '=' if m[2] else ''}{m[3]}}}^{{{m[4]}}} ",
    ),
    (" to ", r"((?:\bfrom |\b[a-z] ?= ?)[^\s{}]+) to (?=[\w(\\∞-])", r"\1 → "),
    ("log", r"\blog(2|10)(?=\s*\()", r"log_{\1}"),
    ("lg", r"\\?\blg\b", r"\\log_{2}"),
    ("eg", r"(?i:neg(?:ative)?[ -]+bin(?:omial)?)\b", "NegBin"),
    ("og", r"(?i:log-normal)", "LogNormal"),
    ("iscrete", r"(?i:discrete[ -]+uniform)", "DUnif"),
    ("\\dot", r"\\dot\s*(?:\\sim\b|\{\\sim\})", r"\\sim "),
    ("freedom", r"(?i:chi[ -]squared?)(?: distribution)? with (.+?) degrees? of freedom", r"chisq(\1)"),
    ("hi", r"(?i:chi[ -]squared?)|\bchi2\b", "chisq"),
    ("\\i", r"\\(ii+)nt(?![A-Za-z])", lambda m: r"\int" * len(m[1]) + " "),
    ("\\$", r"\\\$", ""),
]
_COMPILED = [(hint, re.compile(pattern), new) for hint, pattern, new in _PHRASES]


def tidied(source: Source) -> Source:
    """`source` with each spelling of several tokens put as the lexer knows it."""
    for hint, pattern, new in _COMPILED:
        if hint in source.text:
            source = source.respelled(pattern, new)
    return source
