"""Cuts a written chain into rows, and each row into its signs, the text between them, and its reason."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bpl_kernel.notation.errors import TooLarge
from bpl_kernel.notation.reading.spellings import word_spelled

MAX_LINES = 60
MAX_CHARACTERS = 12_000
_SPELLINGS = {
    "⇒": r"\\(?:(?:Long)?(?:[Rr]ight|[Ll]eftright)arrow|implies|iff)(?![a-zA-Z])|<?=>|[⇒⇔⟹⟺]",
    "≔": r":=|=:|[≔≜≡]|\\(?:coloneqq|eqqcolon|triangleq|equiv|doteq)",
    "≤": r"<=|[≤⩽]|\\le(?:q(?:slant)?)?(?![a-zA-Z])",
    "≥": r">=|[≥⩾]|\\ge(?:q(?:slant)?)?(?![a-zA-Z])",
    "≠": r"≠|\\neq?(?![a-zA-Z])|\\not\s*=",
    "=": r"==?|＝",
    "<": r"<|\\lt(?![a-zA-Z])",
    ">": r"(?<!-)>|\\gt(?![a-zA-Z])",
    "∝": r"∝|\\propto",
    "≈": r"≈|\\(?:approx|simeq)",
}
_SIGN = "|".join(_SPELLINGS.values())
_BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_LABELLED = re.compile(
    rf"\\(?:overset|stackrel|underset)\s*({_BRACED})\s*(?:\{{\s*({_SIGN})\s*\}}|({_SIGN}))"
)
_TOKEN = re.compile(
    rf"(?P<open>[(\[{{]|\\\{{|\\begin\b)|(?P<close>[)\]}}]|\\\}}|\\end\b)|(?P<sign>{_SIGN})|\\[a-zA-Z]+|\\."
)
_LAYOUT = re.compile(
    r"\\(?:begin|end)\{(?:align|aligned|alignat|split|eqnarray|equation|gather|gathered|multline)\*?\}(?:\{\d\})?"
    rf"|\\(?:nonumber|notag|displaystyle|blacksquare|qed(?:here)?)\b|\\label{_BRACED}|(?<!\\)\\[\[\]]|[$∎□■]|\bQED\b"
    r"|^[ \t]*(?:[⍝#%].*|(?i:proof|q\.?e\.?d)[.:]?[ \t]*$)",
    re.MULTILINE,
)
_BREAK = re.compile(
    rf"\\begin\{{(\w+)\}}[\s\S]*?\\end\{{\1\}}|\\substack{_BRACED}|(?P<end>\\\\(?:\[\d\w*\])?|\n)"
)
_SPACE = r"\s|&|\\q?quad|\\[,;:! ]|\{\}"
_START = re.compile(rf"(?:{_SPACE})*")
_END = re.compile(rf"(?:{_SPACE}|(?<!\\right)(?<!\.)\.|[,;])$")
_BEFORE_REASON = re.compile(rf"(?:{_SPACE}|\\(?:text\w*|mbox|tag\*?)\s*\{{|--|[(\[,#⍝—])$")
_OPERATOR = r"[-−+*/·×]|\\(?:cdot|times)\b"
_OPEN_ENDED = re.compile(rf"(?:{_OPERATOR}|{_SIGN}|\\right\.)$")
_BY = re.compile(
    r"(?<![^\s({\[&])(?<![-+*/=] )(?:(?:by|using)(?=[\s:}]):?|(?=since\b|because\b)|(?<=  )(?=as \S))"
    r"|\\because|∵",
    re.IGNORECASE,
)
_WORDS = r"\\(?:text(?:rm|it)?|mbox)\s*\{"
_ASIDE = re.compile(
    rf"&\s*&|\\tag\b|[#⍝]|(?:&|\\q?quad)\s*[(\[]?\s*{_WORDS}|{_WORDS}(?:\s|\(|[A-Za-z]+ [a-z]+ )"
)
_BRACKETED = re.compile(r"(?:\s|\\q?quad)[(\[](?=[^()\[\]]*[A-Za-z]{4})[A-Za-z][A-Za-z '’.,–-]{3,}[)\]]$")
_COLUMN = re.compile(
    r"(?:  |\t)(?=(?P<words>(?:[Dd]e )?[A-Za-z]{3,}+"
    r"(?:[-'’,. ]+(?!(?:by|using|since|because|as|for|where|if)\b|[A-Za-z][(\[_^])[A-Za-z]+)*+)"
    r"(?:(?<=[ ][A-Z])|(?![(\[_^]|\s*[-+*/=])))"
)
_FUNCTION_WORDS = re.compile(r"\W*(?:sqrt|lambda|sigma|theta|alpha|beta|gamma)\b")
_NUMBERED = re.compile(r"(?m)^[ \t]*(?:(?i:step|line) |\()?(\d{1,2})[.):]+[ \t]")
_LET = re.compile(r"\s*(?:\\text\{\s*)?(?:let|define|write|put|set)\b\s*\}?", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    """`lead` is what stands before the first sign, and `links` holds each sign with the text after it."""

    number: int  # of its first line, from 1, counting every line of the text
    text: str
    lead: str
    links: tuple[tuple[str, str], ...] = ()
    reason: str = ""
    is_let: bool = False  # if so, `lead` is the whole definition


def rows_of(text: str) -> list[Row]:
    if len(text) > MAX_CHARACTERS:
        raise TooLarge(
            f"A proof may have {MAX_CHARACTERS:,} characters, and this has {len(text):,}.", "Shorten it."
        )
    text = re.sub(r"[^\S\n\t]", " ", re.sub("\r\n?|[\u2028\u2029]", "\n", text))
    pieces: list[Row] = []
    for number, written, is_break in _pieces(_LAYOUT.sub(" ", _unnumbered(text))):
        formula, reason = _without_reason(written)
        if pieces and _carries_on(pieces[-1].lead, formula, is_break, "\\\\" in text):
            last = pieces.pop()
            number, written = last.number, f"{last.text} {written}"
            formula, reason = f"{last.lead} {formula}", reason or last.reason
        pieces.append(Row(number, written, formula, reason=reason))
    if len(pieces) > MAX_LINES:
        raise TooLarge(f"A proof may have {MAX_LINES} lines, and this has {len(pieces)}.", "Shorten it.")
    return [_cut(piece) for piece in pieces]


def _unnumbered(text: str) -> str:
    """Without the 1., 2., 3. that may start its lines."""
    numbers = [int(found[1]) for found in _NUMBERED.finditer(text)]
    is_count = (
        len(numbers) > 1 and numbers[0] < 3 and numbers == [*range(numbers[0], numbers[0] + len(numbers))]
    )
    return _NUMBERED.sub("", text) if is_count else text


def sides_of(formula: str) -> tuple[str, tuple[tuple[str, str], ...]]:
    """What stands before the first sign outside all brackets, and each such sign with what follows."""
    signs, depth = [], 0
    for token in _TOKEN.finditer(formula):
        depth += bool(token["open"]) - bool(token["close"])
        if token["sign"] and depth <= 0:
            signs.append(token)
    ends = [*(sign.start() for sign in signs), len(formula)]
    links = tuple(
        (_plain(sign[0]), _bare(formula[sign.end() : end])) for sign, end in zip(signs, ends[1:], strict=True)
    )
    return _bare(formula[: ends[0]]), links


def _plain(sign: str) -> str:
    return next(plain for plain, pattern in _SPELLINGS.items() if re.fullmatch(pattern, sign))


def _trimmed(text: str, ending: re.Pattern[str]) -> str:
    while found := ending.search(text, max(0, len(text) - 16)):
        text = text[: found.start()]
    return text


def _bare(text: str) -> str:
    text = _trimmed(_START.sub("", text, count=1), _END)
    return text if "\\begin" in text else text.replace("&", " ")


def _pieces(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each stretch between line ends, with its line's number, and whether LaTeX's \\\\ came before it."""
    start, is_break = 0, False
    for end in [*(found for found in _BREAK.finditer(text) if found["end"]), None]:
        piece = text[start : end.start() if end else None]
        if _bare(piece):
            yield text.count("\n", 0, start) + 1, piece.strip(), is_break
            is_break = False
        if end:
            start, is_break = end.end(), is_break or end[0] != "\n"


def _carries_on(before: str, formula: str, is_break: bool, is_latex: bool) -> bool:
    """Whether a piece is more of the formula before it."""
    lead, links = sides_of(_LABELLED.sub("=", formula))
    if not lead:
        return not links
    if _LET.match(before) or _LET.match(formula):
        return False
    if _OPEN_ENDED.search(_bare(before)) or (is_latex and not (is_break and links)):
        return True
    is_new_equation = bool(links) and lead[0] in "-−" and not formula.lstrip().startswith("&")
    return bool(re.match(_OPERATOR, lead)) and not is_new_equation


def _without_reason(text: str) -> tuple[str, str]:
    """The formula and the reason. In ax + by, “by” is b times y."""
    text = _trimmed(text, _END)
    labels = [found.span() for found in _LABELLED.finditer(text)]
    marks = [*_BY.finditer(text), *_ASIDE.finditer(text), *_BRACKETED.finditer(text, max(0, len(text) - 120))]
    marks += [found for found in _COLUMN.finditer(text) if _is_prose(found)]
    for mark in sorted(marks, key=lambda mark: mark.start()):
        formula, reason = _trimmed(text[: mark.start()], _BEFORE_REASON), _said(text[mark.start() :])
        is_product = mark[0] == "by" and (not re.match(r"[\w\\|(]", reason) or _BY.match(reason))
        is_formula = (mark.re is _BRACKETED and _FUNCTION_WORDS.match(reason)) or (
            mark.re in (_ASIDE, _COLUMN)
            and not sides_of(_LABELLED.sub("=", formula))[1]
            and "&&" not in mark[0]
        )
        is_label = any(start <= mark.start() < end for start, end in labels)
        if not (is_product or is_formula or is_label or _OPEN_ENDED.search(formula)):
            return formula, reason
    return text, ""


def _is_prose(gap: re.Match[str]) -> bool:
    """Whether what follows a gap is a reason in a column of its own, and not more of the formula."""
    before, words = gap.string[: gap.start()], re.findall(r"[A-Za-z]{4,}", gap["words"])
    is_inside = sum(map(before.count, "([{")) > sum(map(before.count, ")]}"))
    return not is_inside and any(not word_spelled(word) and word not in before for word in words)


def _said(aside: str) -> str:
    """A reason without the layout around it."""
    text = re.sub(rf"(?:{_WORDS}|\\tag\*?\{{)((?:[^{{}}]|\{{[^{{}}]*\}})*)\}}", r" \1 ", aside)
    text = _trimmed(re.sub(rf"^(?:{_SPACE}|[#⍝])*", "", text), _END)
    if text[:1] + text[-1:] in ("()", "[]"):
        text = text[1:-1].strip()
    text = re.sub(r"^(?:(?i:by|using)\b:?|\\because|∵)\s*", "", text)
    while text[-1:] in (")", "]", "}") and sum(map(text.count, ")]}")) > sum(map(text.count, "([{")):
        text = text[:-1].rstrip()
    return " ".join(re.sub(r"^([^{]*)\}", r"\1 ", text).split())


def _cut(piece: Row) -> Row:
    if let := _LET.match(piece.lead):
        return replace(piece, lead=_bare(piece.lead[let.end() :]), is_let=True)
    labels = [_said(found[1][1:-1]) for found in _LABELLED.finditer(piece.lead)]
    named = [label for label in labels if re.fullmatch(r"[^\\]*[A-Za-z]{3}[^\\]*", label)]
    lead, links = sides_of(_LABELLED.sub(lambda found: f" {found[2] or found[3]} ", piece.lead))
    return replace(piece, lead=lead, links=links, reason=piece.reason or " and ".join(named))
