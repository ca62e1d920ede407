"""Expands a paper's own macros, and takes out the LaTeX that only lays a formula out."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from bpl_kernel.notation.errors import NotationError, TooLarge
from bpl_kernel.notation.reading.source import Source

MAX_EXPANSIONS = 1000
MAX_EXPANDED = 20_000  # characters


@dataclass(frozen=True)
class Macro:
    count: int
    body: str
    default: str | None = None  # of the first argument, if that is optional


_LAYOUT = {
    **dict.fromkeys(
        [
            "label",
            "tag",
            "eqref",
            "ref",
            "color",
            "phantom",
            "hphantom",
            "vphantom",
            "vspace",
            "footnote",
            "cite",
            "mspace",
        ],
        Macro(1, " "),
    ),
    **dict.fromkeys(["textcolor", "colorbox", "cancelto"], Macro(2, " #2 ")),
    **dict.fromkeys(
        ["cancel", "bcancel", "xcancel", "smash", "underline", "mathclap", "mathrlap", "mathllap", "fbox"],
        Macro(1, "{#1}"),
    ),
    **dict.fromkeys(["substack", "lefteqn"], Macro(1, " #1 ")),
    **dict.fromkeys(["shortintertext", "intertext"], Macro(1, r"\\")),
    "ensuremath": Macro(1, "#1"),
    **dict.fromkeys(["underbrace", "overbrace"], Macro(1, "{#1}")),
    **dict.fromkeys(["overset", "stackrel"], Macro(2, " #2 ")),
    "operatornamewithlimits": Macro(1, r"\operatorname*{#1}"),
    "hspace": Macro(1, r"\quad "),
    "hdotsfor": Macro(1, r"\cdots "),
    "underset": Macro(2, "{#2}_{#1}"),
    "xrightarrow": Macro(2, r"\to ", ""),
    "norm": Macro(1, r"\left\|#1\right\|"),
    "R": Macro(0, r"\mathbb{R}"),
}
_COMMAND = re.compile(r"\\([A-Za-z]+|.)", re.DOTALL)
_DEFINER = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|(DeclareMathOperator)|(DeclarePairedDelimiter))\*?\s*"
    r"\{?\s*\\([A-Za-z]+|.)\s*\}?\s*(?:\[(\d)\]\s*)?(?:\[([^\]]*)\])?|\\def\s*\\([A-Za-z]+|.)((?:\s*#\d)*)"
)
_COMMENT = re.compile(r"(?m)^[ \t]*%.*\n?|(?<![\d\\])(?<!\d )%.*\n?")
_THIN = re.compile(r"\s*(?:-|0?\.[0-3]\d*\s*e[mx]|[0-3]\s*(?:pt|mu))")
_OPENS_NORM = re.compile(r"(?:\A|[=({+-]|\\[lg]eq?)\s*\\parallel\b(?!\s*[}_])")
_TOWARDS = re.compile(r"rightarrow|\\to\b")
_NOTE = re.compile(r"\s*\\(?:text|mbox)")
_BRACE_NOTE = re.compile(r"\s*[_^]\s*(?:\\(?:text|math|mbox)[a-z]*(?=\s*\{))?")
_OPERAND_ENDS = re.compile(r"(?:[\d)\]}]|(?<![A-Za-z\\])[A-Za-z])\Z")
_OPTIMUM = re.compile(r"(?i)^[^(\[]*(?:min|max|sum|lim|sup|inf)[^(\[]*$")
_OVER = [(r"i\.?i\.?d", r"\iidsim "), (r"\bind", r"\indsim "), (r"def|\\triangle|\\Delta", ":=")]
_BRACED = r"\{(?:[^{}]|\{[^{}]*\})*\}"


def _one_label(found: re.Match[str]) -> str:
    """The (t)(ν) of h^{(t)(ν)} as (t, ν). Sums in brackets, with no plain name, are a power."""
    parts = re.findall(r"\(([^()]*)\)|([a-z]'?)$", found[1] + found[2])
    is_label = re.fullmatch(r"\s*(?:[A-Za-z]|\\[a-z]+)\s*", parts[0][0])
    return f"^{{({','.join(map(''.join, parts))})}}" if is_label else found[0]


# Markdown escapes the _ of x_{ij} and x_i. That of step\_num is meant.
_ESCAPED = re.compile(r"(?<=\S)\\_(?=[{\\])")
_ESCAPED_TOO = re.compile(r"(?<=\S)\\_(?=[A-Za-z\d](?![A-Za-z]))")
_PASTED: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (re.compile(r"(?:(?<=\^)|(?<=\^\{))\\\*"), "*"),  # as Markdown escapes it
    (re.compile(r"(?m)^> (?=\s*(?:[=&]|\$\$|\\(?:begin|end)\b))"), ""),  # inside Markdown's block quote
    (re.compile(r"&\s*\.(?=\s*[&\\])"), r"& \\cdots "),
    (re.compile(r"(\\\\\s*)\.(?=\s*&)"), r"\1\\cdots "),
    (
        re.compile(r"\^\{((?:\([^(){}]{1,12}\)){1,3})\s*(\([^(){}]{1,12}\)|[a-z]'?)\}"),
        _one_label,
    ),
    (
        re.compile(
            rf"(?<=[^\s^_])\s{{0,3}}\{{\s*(\^\s*(?:{_BRACED}|\\[A-Za-z]+(?:{_BRACED})?|\w))\s*\}}(?!\s*C_)"
        ),
        r"\1 ",
    ),  # x{^T}
    (re.compile(r"[_^]\{\s*\}"), " "),
    (re.compile(r"\^\{\s*(?:<|\\langle)([^{}<>]{1,12}?)(?:>|\\rangle)\s*\}"), r"^{(\1)}"),  # a time step
    (re.compile(r"\\vert\s+\\vert\b"), "||"),
    (re.compile(r"(?<=[(=,])\s{0,3}\\mid\b([^()|]{1,80}?)\\mid\b"), r"\\left|\1\\right|"),
    (re.compile(r"\\(?:Vert|\|)(?=_\{[a-z]=1\}\^)"), r"\\bigconcat"),
    (
        re.compile(r"\\mathrm(?=\{(?!arg)[A-Za-z]{2,}(?:(?:~|\\ )[A-Za-z]{0,30}){1,9}\})"),
        r"\\text",
    ),  # a phrase
    (re.compile(r"(?<!>)>>(?!>)"), "≫"),
    (re.compile(r"(?<!<)<<(?!<)"), "≪"),
]


def _argument(source: Source, at: int) -> tuple[Source, int]:
    """The braced group, command or character that starts at `at`, and where it ends."""
    text = source.text
    while text[at : at + 1].isspace():
        at += 1
    if text[at : at + 1] != "{":
        found = _COMMAND.match(text, at)
        if at >= len(text) or text[at] == "}":
            raise NotationError("A command here lacks an argument.", "Put it in { }.", source.origins[at])
        end = found.end() if found else at + 1
        return source.part(at, end), end
    depth = 0
    for mark in re.compile(r"\\.|[{}]").finditer(text, at):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if not depth:
            return source.part(at + 1, mark.start()), mark.end()
    raise NotationError("This { is never closed.", "Add a } where it ends.", source.origins[at])


def _without_definitions(source: Source, macros: dict[str, Macro]) -> Source:
    at = 0
    while found := _DEFINER.search(source.text, at):
        operator, paired, name, count, default, plain_name, parameters = found.groups()
        body, end = _argument(source, found.end())
        if paired:
            closer, end = _argument(source, end)
            macros[name] = Macro(1, rf"\left{body.text} #1 \right{closer.text} ")
        elif operator:
            macros[name] = Macro(0, rf"\operatorname{{{body.text}}}")
        else:
            macros[name or plain_name] = Macro(
                int(count or (parameters or "").count("#")), body.text, default
            )
        source, at = source.spliced(found.start(), end, ""), found.start()
    return source


def _filled(macro: Macro, arguments: list[Source], origin: int) -> Source:
    text = ""
    origins: list[int] = []
    for position, piece in enumerate(re.split(r"#(\d)", macro.body + " ")):
        known = position % 2 and 0 < int(piece) <= len(arguments)
        part = arguments[int(piece) - 1] if known else Source(piece, [origin] * (len(piece) + 1))
        gap = " " * bool(re.search(r"\\[A-Za-z]+$", text[-30:]))
        text, origins = text + gap + part.text, origins + [origin] * len(gap) + part.origins[:-1]
    return Source(text.replace("\n", " "), [*origins, origin])


def expanded(source: Source, pasted: bool) -> Source:
    """If `pasted`, the text is from a paper's source, where a % that follows no number starts a comment."""
    if not pasted:
        return _with_macros(source, pasted)
    if not re.search(r"(?<!\\)_", source.text):
        source = source.respelled(_ESCAPED_TOO, "_")
    source = _with_macros(source.respelled(_ESCAPED, "_").respelled(_COMMENT, ""), pasted)
    if _OPENS_NORM.search(source.text):
        source = source.respelled(re.compile(r"\\parallel\b"), r"\\|")
    for pattern, new in _PASTED:
        source = source.respelled(pattern, new)
    return source


def _with_macros(source: Source, pasted: bool) -> Source:
    if "\\" not in source.text:
        return source
    macros = dict(_LAYOUT)
    source, at, count = _without_definitions(source, macros), 0, 0
    while found := _COMMAND.search(source.text, at):
        at, name = found.end(), found[1]
        if not (macro := macros.get(name)):
            continue
        count += 1
        if count > MAX_EXPANSIONS or len(source.text) > MAX_EXPANDED:
            problem = (
                f"Its macros expand more than {MAX_EXPANSIONS:,} times, or past {MAX_EXPANDED:,} characters."
            )
            raise TooLarge(problem, "Check that none of them uses itself.", source.origins[found.start()])
        at += bool(macro.count) and source.text.startswith("*", at)
        arguments: list[Source] = []
        if macro.default is not None:
            optional = re.compile(r"\s*\[([^\]]*)\]").match(source.text, at)
            default = Source(macro.default, [source.origins[at]] * (len(macro.default) + 1))
            arguments, at = (
                ([source.part(*optional.span(1))], optional.end()) if optional else ([default], at)
            )
        while len(arguments) < macro.count:
            argument, at = _argument(source, at)
            arguments.append(argument)
        if name in ("underbrace", "overbrace"):
            if note := _BRACE_NOTE.match(source.text, at):
                at = _argument(source, note.end())[1]
            is_signed = arguments[0].text.lstrip().startswith(("+", "-"))
            if is_signed and _OPERAND_ENDS.search(source.text[: found.start()].rstrip()[-30:]):
                macro = Macro(1, "#1")  # the sign joins it to what comes before
        if name in ("overset", "stackrel") and arguments[1].text.strip() in ("=", "~", r"\sim"):
            macro = next(
                (Macro(2, sign) for mark, sign in _OVER if re.search(mark, arguments[0].text, re.I)), macro
            )
        if name in ("xrightarrow", "overset", "stackrel") and _TOWARDS.search(f"{name} {arguments[1].text}"):
            manner = re.sub(r"\\[a-z]+|\W", "", arguments[name == "xrightarrow"].text).lower()
            macro = Macro(2, rf"\converges{manner[-1]} ") if manner in ("d", "p", "as") and pasted else macro
        if name == "hspace" and _THIN.match(arguments[0].text):
            macro = Macro(1, "")
        if name == "underline" and source.text.endswith("^{", 0, found.start()):
            macro = Macro(1, r"\text{falling} #1")
        if name == "underset" and not _OPTIMUM.search(arguments[1].text):
            is_note = _NOTE.match(arguments[0].text) or re.search("[_+]", arguments[1].text)
            macro = Macro(2, "{#2}") if is_note else macro
        source = source.spliced(found.start(), at, _filled(macro, arguments, source.origins[found.start()]))
        at = found.start()
    return source
