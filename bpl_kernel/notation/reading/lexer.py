"""Cuts text into tokens, giving every spelling of a thing the same token."""

import difflib
import re
from collections.abc import Collection
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from bpl_kernel.notation.errors import NotationError
from bpl_kernel.notation.reading.item import END, Item, Items
from bpl_kernel.notation.reading.letters import (
    GREEK_OR_PRODUCT,
    split_letters,
    split_subscript,
    unbraced_subscript,
)
from bpl_kernel.notation.reading.numerals import NUMBER, read_numeral
from bpl_kernel.notation.reading.source import Source
from bpl_kernel.notation.reading.spellings import (
    COMMANDS,
    FONT_COMMANDS,
    FONT_LETTERS,
    GREEK,
    PAPER_COMMANDS,
    PAPER_WORDS,
    SIGNS,
    SILENT,
    SPACES,
    word_spelled,
)

_SIGN = re.compile("|".join(map(re.escape, sorted(SIGNS, key=len, reverse=True))))
_LETTERS = re.compile("[A-Za-z]+")
_LONE_LETTER = re.compile(r"(?<![A-Za-z\\])[a-z](?![A-Za-z])")
_COMMAND = re.compile(r"\\([A-Za-z]+|.|$)", re.DOTALL)
_FONT_BODY = re.compile(r"\*?\s*(?:\{\s*([^\W_]|[A-Za-z]+(?:-[A-Za-z]+)*)\s*\}|([A-Za-z01]))")
_BOLD_PRODUCT = re.compile(r"\{(?:[A-Z]{2,3}|[A-Z]{1,2}[bhuvwxyz])\}")  # a bold Wx
_ENVIRONMENT = re.compile(r"\s*\{([A-Za-z]+)\*?\}")
_COLUMNS = re.compile(r"(?:\s*\[[tbc]\])?\s*\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}")
_RELATION = re.compile(r"=|\\(?:leq?|geq?|approx|leftarrow|gets|sim)\b")
_TABLES = re.compile(r"[pbBvV]?matrix|smallmatrix|[dr]?cases|array")
# The unbraced subscripts of sum_i=1^n and E_x~p[...].
_BARE_SUBSCRIPT = re.compile(
    r"[a-z]=\w+(?=\^)|[^\W\d_]+[~∼][^\W\d]+(?:\([^()]*\))?(?=\s*\[)|[^\W\d_][~∼][pq]\b"
)
# In 0.4 x 0.35 and P(A) x P(B), a keyboard's x is ×, provided that x is not also a name in the formula.
_TIMES_X = re.compile(r"(?<=[\w)%!}]) +x +(?=[\d.]|[PC]\()|(?<=[\d)%!]) +x +(?=[(pq])|(?<=\d)x(?=\d)")
# LaTeX's ~ is a space. Where one ~ cannot be “not” or “is drawn from”, none is.
_SPACING_TILDE = re.compile(r"~\s*(?:[|=+*/)\]~]|\\(?:mid|cap|cup|cdot|times|sim|text)\b)|\)~P\(|[,=]~")
_SOURCE = re.compile(r"~\s*(?:\\math(?:cal|rm)|\\operatorname|\\pi\b|[A-Z]\w*\s*[({]|[pqPQD](?![A-Za-z]))")
_JOINED = re.compile(r"[A-Za-z]+(?:\\_[A-Za-z0-9]+)+")  # step\_num
_PHRASES = re.compile(
    r"(?i)(?P<forall>for (?:all|every|any|each))\b|(?P<such>such that\b|subject to\b|s\.\s?t\.)"
    r"|(?P<iff>if and only if)"
    r"|(?P<chance>(?:with|w/) prob(?:ability\b|\b\.?)|w\.p\.)|(?P<other>o\.w\.?|o/w|ow\b)"
)
_ARGUMENT = re.compile(r"\{(?!\s*[}^_(]|\s*\\left)")
_ONLY_SPACING = re.compile(r"\n[ \t]*(?:\\[,;:!][ \t]*)+\n")
_ATTACHED = re.compile(r"\s{0,200}[{^_]")
_INDENT = re.compile(r"\n([ \t]+)(?![\s$]|\\[(\[]|\\begin)")
_MARKED = {"lvert": ("opening",), "lVert": ("opening",), "circ": ("ring",)}
_MARKED |= dict.fromkeys(["wedge", "vee", "∧", "∨"], ("wedge",))  # of numbers, the lesser and the greater
_MARKED |= dict.fromkeys(["sup", "inf"], ("bound",))
_MARKED |= dict.fromkeys(["succ", "prec"], ("rank",))
_SHORTENED = {"a.s.": "almost surely", "a.e.": "almost everywhere", "w.r.t.": "with respect to"}
_SHORTENED |= {"i.e.": "that is", "e.g.": "for example", "w.h.p.": "with high probability"}
_PHRASE_TOKENS = {
    "forall": ("KEYWORD", "for all"),
    "such": ("KEYWORD", "such that"),
    "iff": ("JOIN", "iff"),
    "chance": ("KEYWORD", "with probability"),
    "other": ("KEYWORD", "otherwise"),
}
_MEANT_IN_PROSE = ("iid", "independent", "minimize", "minimise", "maximize", "maximise")
_ENDS_OPERAND = ("NUMBER", "NAME", "CONSTANT", "CLOSE", "POSTFIX", "TEXT")


def tokenise(source: Source, known: Collection[str], lenient: bool) -> Items:
    """`known` are the question's own names. If `lenient`, a command that is not known is taken as a word."""
    lexer = _Lexer(source, known, lenient)
    lexer.scan(len(source.text))
    return lexer.tokens


class _Lexer:
    def __init__(self, source: Source, known: Collection[str], lenient: bool) -> None:
        self.text, self.origins, self.known, self.lenient = source.text, source.origins, known, lenient
        text = self.text
        self.tilde_is_space = "~" in text and (
            bool(_SPACING_TILDE.search(text)) or (r"\sim" in text and lenient)
        )
        self.x_is_times = (
            "x" in text
            and "x" not in known
            and "x" not in re.sub("exp|text|max|approx", "", _TIMES_X.sub("", text))
        )
        self.at, self.spaced, self.prose = 0, False, False
        self.tokens: Items = []
        self.open: list[
            str
        ] = []  # each bracket is a "list", in which commas separate, a "sub"script or "plain"
        self.fonts: tuple[str, ...] = ()
        self.arrays: list[bool] = []  # whether each open array is a table, and does not only align equations
        self.display = 0  # how many displays are open: in one, a new line is only a space
        self.unclosed = 0  # how many \left wait for their \right

    @cached_property
    def margin(self) -> int:
        return min(len(line) - len(line.lstrip()) for line in self.text.splitlines() if line.strip())

    def emit(self, type: str, text: str, length: int = 0, *marks: str) -> None:
        if type == "OPEN":
            last = self.last
            called = last.type in ("NAME", "OPERATOR", "FAMILY", "CLOSE") and last.text != ")" and text != "{"
            listing = (
                called or text in "⦃⟨[" or last.type == "LINK" or last.is_("FUNCTION", "min", "max", "choose")
            )
            nested = last.type == "OPEN" and self.open[-1:] in (["list"], ["sub"])
            self.open.append("sub" if last.type == "SUB" else "list" if listing or nested else "plain")
        elif type == "CLOSE" and self.open:
            self.open.pop()
        plain = "bold" if type == "NUMBER" else "cal" if text.islower() else ""  # a bold x_1, a script N(i)
        fonts = [font for font in self.fonts if font != plain]
        self.tokens.append(Item(type, text, self.origins[self.at], self.spaced, (*fonts, *marks)))
        self.at += length
        self.spaced = False

    @property
    def last(self) -> Item:
        return self.tokens[-1] if self.tokens else END

    def scan(self, end: int) -> None:
        text = self.text
        while self.at < end:
            character = text[self.at]
            if character == "\n" and not (self.display or self.open or self.is_mid_formula()):
                self.emit("LINE", "", 1, *("indented",) * self.is_indented())
            elif character.isspace() or (character == "~" and self.is_tie()):
                self.at, self.spaced = self.at + 1, True
            elif character in "$`":
                double = text.startswith("$$", self.at)
                self.display ^= double
                self.at += 1 + double
            elif character.isascii() and character.isalpha():
                self.letters(end)
            elif NUMBER.match(text, self.at) and not (character == "." and self.last.is_("CONSTANT", "…")):
                self.number()
            elif found := _SIGN.match(text, self.at):
                self.sign(*SIGNS[found[0]], len(found[0]), *_MARKED.get(found[0], ()))
            elif found := _COMMAND.match(text, self.at):
                self.command(found[1])
            elif "Α" <= character <= "ω":
                self.emit("NAME", character, 1)
                self.lost_underscore()
            elif character == ".":
                self.emit("STOP", ".", 1)
            elif (
                character in "£€"
                or (self.lenient and self.prose)
                or (character in '"“”?' and (self.lenient or self.prose))
            ):
                self.at += 1
            else:
                shown = character if character.isprintable() else f"U+{ord(character):04X}"
                advice = "Remove it, or write what it stands for in LaTeX or in words."
                raise NotationError(f"{shown} is not part of this notation.", advice, self.origins[self.at])

    def is_mid_formula(self) -> bool:
        """Whether this new line is inside \\left … \\right, or before an argument, a script or spacing."""
        is_attached = self.last.is_("CLOSE", "}") and bool(_ATTACHED.match(self.text, self.at))
        return self.lenient and (
            self.unclosed > 0 or is_attached or bool(_ONLY_SPACING.match(self.text, self.at))
        )

    def is_indented(self) -> bool:
        """Whether the next line of this LaTeX starts further in than another, and opens no display."""
        found = _INDENT.match(self.text, self.at)
        return bool(found and self.lenient and "\\" in self.text and len(found[1]) > self.margin)

    def is_tie(self) -> bool:
        """Whether the ~ here is LaTeX's space. In a paper it is, unless a distribution follows a name."""
        if self.tilde_is_space or not (self.lenient and "\\" in self.text):
            return self.tilde_is_space
        return self.prose or self.last.type not in ("NAME", "CLOSE") or not _SOURCE.match(self.text, self.at)

    def sign(self, type: str, text: str, length: int, *marks: str) -> None:
        follows_operand = self.last.type in _ENDS_OPERAND
        if self.lenient and self.text.startswith("&&", self.at) and "\\" in self.text:
            self.emit("AMP", "&", length)
        elif self.text.startswith("+- ", self.at):  # x+-1 adds a negative number
            self.emit("SIGN", "±", 2)
        elif (
            type == "OPERATOR"
            and text in ("and", "or")
            and not re.match(r"\s*(?:_|\\limits)", self.text[self.at + length :])
        ):
            self.emit("JOIN", text, length)
        elif (
            text in ("~", "!")
            and not follows_operand
            and (not marks or self.last.type in ("JOIN", "OPEN", "MID"))
            and not self.text[self.at + 1 :].strip()[:1].isdigit()
        ):
            self.emit("NOT", "not", length)
        elif (
            text == "≠"
            and self.text.startswith("!=", self.at)
            and self.last.type == "NUMBER"
            and not self.spaced
            and self.text[self.at + 2 : self.at + 3] != "-"
        ):
            self.emit("POSTFIX", "!", 1)  # 5!=120
        elif self.text.startswith("{|}", self.at) or not self.text.startswith("{}", self.at):
            self.emit(type, text, length, *marks)
        else:
            self.at += 2
        if type != "SUB":
            return
        after_operator = len(self.tokens) > 1 and self.tokens[-2].type in ("OPERATOR", "FUNCTION")
        if found := _BARE_SUBSCRIPT.match(self.text, self.at):
            self.braced(found.end())
        elif found := _LETTERS.match(self.text, self.at):
            self.braced(self.at + unbraced_subscript(found[0], self.text[found.end() :], after_operator))

    def braced(self, end: int) -> None:
        self.emit("OPEN", "{")
        self.scan(end)
        self.emit("CLOSE", "}")

    def letters(self, end: int) -> None:
        if (found := _PHRASES.match(self.text, self.at, end)) and found.lastgroup:
            self.emit(*_PHRASE_TOKENS[found.lastgroup], len(found[0]))
            return
        if self.lenient and (short := next((s for s in _SHORTENED if self.text.startswith(s, self.at)), "")):
            self.emit("TEXT", _SHORTENED[short], len(short))
            return
        if found := _JOINED.match(self.text, self.at, end):
            self.emit("NAME", found[0].replace("\\", ""), len(found[0]))
            return
        found = _LETTERS.match(self.text, self.at, end)
        assert found
        if self.last.type == "SUP" and re.match(
            "T(?:[A-Z]|[a-z]{1,2}$)", found[0]
        ):  # the Ax of x^TAx is not raised
            self.emit("NAME", "T", 1)
            return
        run, ahead = found[0], self.text[found.end() :]
        called = re.match(r"\s*(?:\\left|\\[bB]igg?l?)?\s*[(\[]", ahead) is not None
        is_acronym = run.isupper() and (len(run) > 2 or run[0] not in "KMNTWX")
        called |= self.lenient and is_acronym and bool(re.match(r"_\w\s*\(", ahead))
        if self.prose:
            self.prose_word(run, called)
            return
        alias = next(
            (name for name in self.known if "_" in name and len(name) > 3 and name.replace("_", "") == run),
            "",
        )
        if self.lenient and run in PAPER_WORDS and run not in self.known:
            self.emit(*PAPER_WORDS[run], len(run), "word")
        elif run == "x" and self.last.type in _ENDS_OPERAND and self.x_is_times:
            self.emit("TIMES", "*", 1)
        elif alias or (len(run) == 2 and run not in self.known and self.is_member(run[0], run[1])):
            self.emit("NAME", run[0], 1)  # pdata and xi, where the question has p_data and x_i
            self.emit("SUB", "_")
            self.braced(found.end())
        elif (
            self.open[-1:] == ["sub"]
            and len(run) > 1
            and not (self.spaced and word_spelled(run))
            and not (called and (word_spelled(run) or self.is_titled(run)))
        ):
            for type, text, length in split_subscript(run):
                self.emit(type, text, length)
        else:
            for type, text, length in split_letters(run, self.letters_known(run), called, self.lenient):
                self.emit(type, text, length, *("word",) * (length > 1))
            self.lost_underscore()

    def lost_underscore(self) -> None:
        """x1 is x_1 in a paper, and where the question has that."""
        digits = re.compile(r"\d+(?![\d.]*\.\d)").match(self.text, self.at)
        if not digits or self.last.type != "NAME":
            return
        is_whole = len(self.tokens) < 2 or self.tokens[-2].type not in ("SUB", "SUP", "PAIR", "ACCENT")
        is_name = (
            self.lenient
            and is_whole
            and "sub" not in self.open
            and not self.text.startswith(("^{", "^-", "_"), digits.end())
        )
        if is_name or self.is_member(self.last.text, digits[0]):
            self.emit("SUB", "_")

    def letters_known(self, run: str) -> Collection[str]:
        """The question's names, with the text's lone letters for nu, or the sums' indices for ijk."""
        if run in GREEK_OR_PRODUCT and self.lenient and "\\" in self.text:  # LaTeX's own would be \nu
            return {*self.known, *_LONE_LETTER.findall(self.text)}
        if len(run) < 3:
            return self.known
        return {
            *self.known,
            *(a.text for a, b in pairwise(self.tokens) if a.type == "NAME" and b.text == "="),
        }

    def is_titled(self, run: str) -> bool:
        """Whether a paper's word starts with a capital, as the Val of Val(X) does."""
        return self.lenient and run.istitle() and len(run) > 2

    def is_member(self, stem: str, index: str) -> bool:
        """Whether two things side by side are a name that the question has, with its _ left out."""
        in_family = f"{stem}_" in self.known and stem not in self.known and (index.isdigit() or index in "ij")
        return in_family or (f"{stem}_{index}" in self.known and index not in self.known)

    def prose_word(self, word: str, called: bool) -> None:
        spelled = word_spelled(word)
        if spelled and (spelled[0] in ("KEYWORD", "JOIN", "NOT") or word in _MEANT_IN_PROSE or called):
            self.emit(*spelled, len(word), "word")
        else:
            self.emit("NAME" if len(word) == 1 and word != "a" else "TEXT", word, len(word))

    def number(self) -> None:
        commas = (
            not self.lenient and self.open[-1:] in ([], ["plain"]) and self.last.type not in ("SUB", "SUP")
        )
        digits, end = read_numeral(self.text, self.at, commas, self.origins[self.at])
        if isinstance(digits, Fraction):
            self.emit("PAIR", "frac")
            self.emit("NUMBER", str(digits.numerator))
            digits = str(digits.denominator)
        self.emit("NUMBER", digits, end - self.at)

    def command(self, name: str) -> None:
        length = len(name) + 1
        ahead = self.text[self.at + length :].lstrip()
        if name == " " and self.last.type in _ENDS_OPERAND and self.open and self.is_difference(ahead):
            self.emit("JOIN", "without", length)
        elif name in SPACES or name in SILENT or name in ("(", ")", "[", "]"):
            self.display += (name == "[") - (name == "]" and self.display > 0)
            self.at, self.spaced = self.at + length, self.spaced or name in SPACES
            if self.text.startswith(rf"\{name}" * 2, self.at) and name in SPACES:
                self.emit("GAP", "")
        elif name in ("left", "right"):
            self.delimiter(name == "left", len(self.text) - len(ahead))
        elif name in ("quad", "qquad"):
            self.emit("GAP", "", length)
        elif name in ("\\", "newline", "cr"):
            spacing = re.match(r"\[-?[\d.]+\s*[a-z]{2}\]", ahead)
            self.emit("BREAK", "", len(self.text) - len(ahead) - self.at + (spacing.end() if spacing else 0))
        elif name in ("begin", "end") and (found := _ENVIRONMENT.match(self.text, self.at + length)):
            self.environment(name == "begin", found[1], found.end())
        elif name in FONT_COMMANDS:
            self.font(FONT_COMMANDS[name], length)
        elif name == "sqrt" and ahead.startswith("["):
            self.emit("PAIR", "root", length)
        elif spelled := COMMANDS.get(name) or (word_spelled(name) if len(name) > 1 else None):
            self.sign(*spelled, length, "command", *_MARKED.get(name, ()))
            if spelled[0] == "PAIR" and (digits := re.compile(r"\s*(\d)\s*(\d?)").match(self.text, self.at)):
                for digit in filter(None, digits.groups()):  # \frac12
                    self.emit("NUMBER", digit)
                self.at = digits.end()
        elif len(name) == 1 and name.isupper() and self.last.type in _ENDS_OPERAND and not self.lenient:
            self.emit("JOIN", "without", 1)  # A\B
        elif self.lenient and name in PAPER_COMMANDS:
            self.emit(*PAPER_COMMANDS[name], length)
        elif self.lenient and name.isalpha():
            self.emit("NAME", name, length, "roman", *("operator",) * (name in ("deg", "dim", "ker", "arg")))
            self.arguments()
        else:
            near = difflib.get_close_matches(name, [*COMMANDS, *FONT_COMMANDS], 1, 0.75)
            advice = f"Did you mean \\{near[0]}?" if near else "Write it in plain words or symbols instead."
            raise NotationError(
                f"\\{name[:30]} is not a command of this notation.", advice, self.origins[self.at]
            )

    def arguments(self) -> None:
        """The braces after a command that was never defined hold its arguments, and no factor."""
        count = 0
        while _ARGUMENT.match(self.text, self.at) and (end := _closing(self.text, self.at)) < len(self.text):
            self.emit(*(("COMMA", ",") if count else ("OPEN", "(")), 1)
            self.scan(end)
            self.at, count = max(self.at, end + 1), count + 1
        if count:
            self.emit("CLOSE", ")")

    def delimiter(self, left: bool, at: int) -> None:
        """What follows \\left or \\right, marked so that a bar or a full stop can find its partner."""
        self.at, self.unclosed = at, self.unclosed + (1 if left else -1)
        if self.text.startswith(".", at):
            self.emit("BLANK", "", 1, "left" if left else "right")
        elif self.text.startswith(("<", ">"), at):
            self.emit(*SIGNS["⟨" if left else "⟩"], 1)
        elif at < len(self.text):
            count, found = len(self.tokens), _COMMAND.match(self.text, at)
            self.scan(found.end() if found else at + 1)
            for token in self.tokens[count : count + 1]:
                token.marks += ("left" if left else "right",)

    def environment(self, begins: bool, name: str, end: int) -> None:
        if begins and name in ("array", "subarray", "alignat", "alignedat"):
            end = found.end() if (found := _COLUMNS.match(self.text, end)) else end
        if name == "array" and begins:
            body = self.text[end:].partition("\\end{array}")[0]
            self.arrays.append(self.last.type == "OPEN" or not _RELATION.search(body))
        is_layout = name == "array" and self.arrays and not (self.arrays[-1] if begins else self.arrays.pop())
        if _TABLES.fullmatch(name) and not is_layout:
            self.emit("OPEN" if begins else "CLOSE", "table", end - self.at, name)
            self.open[-1:] = ["list"] if begins else self.open[-1:]
        else:
            self.display = max(0, self.display + (1 if begins else -1))
            self.emit("LINE", "", end - self.at) if not self.display else None
            self.at = end

    def is_difference(self, ahead: str) -> bool:
        r"""Whether a backslash and a space are the set difference of A \ B, and not LaTeX's space."""
        recent = [token.text for token in self.tokens[-4:] if token.type == "NAME" and token.text != "c"]
        events = bool(recent) and recent[-1] in "ABCDF" and re.match(r"\(*[ABCDF]", ahead) is not None
        return not self.lenient and (events or self.last.text == "Ω")

    def font(self, font: str, length: int) -> None:
        start = self.at + length
        is_product = self.lenient and font == "bold" and _BOLD_PRODUCT.match(self.text, start)
        if not is_product and (found := _FONT_BODY.match(self.text, start)):
            word = found[1] or found[2]
            spelled = FONT_LETTERS.get((font, word))
            if len(word) > 1 and word not in self.known:
                spelled = (self.lenient and PAPER_WORDS.get(word)) or word_spelled(word)
            if (
                spelled
                and font == "text"
                and word in ("mean", "in", "over", "times", "sum", "product")
                and " " in found[0]
            ):
                spelled = None
            self.spaced |= font == "text" and "{ " in found[0]
            is_label = (
                len(word) > 1 and self.open[-1:] == ["sub"] and self.last.type == "OPEN" and word not in GREEK
            )
            if is_label or (
                self.last.type == "SUB" and font in ("text", "roman") and (len(word) > 1 or font == "text")
            ):
                spelled = ("TEXT", word)
            spelled = spelled or ("NUMBER" if word.isdigit() else "NAME", word)
            named = ("operator",) * (len(word) > 1 and self.text.startswith(r"\operatorname", self.at))
            self.emit(*spelled, found.end() - self.at, font, *named, *_MARKED.get(word, ()))
            self.spaced = font == "text" and " }" in found[0]
        elif found := re.compile(r"\*?\s*(?:(\{)|\\[A-Za-z]+|\S)").match(self.text, start):
            end = _closing(self.text, found.start(1)) if found[1] else found.end()
            inner = self.last.type in ("SUB", "SUP", "ACCENT", "PAIR")
            outer = self.fonts, self.prose
            self.at, self.fonts = found.end() if found[1] else start, (*self.fonts, font)
            if inner:
                self.emit("OPEN", "{")
            for count, part in enumerate(self.text[self.at : end].split("$")):
                self.prose = font == "text" and count % 2 == 0
                self.scan(self.at + len(part))
                self.at += self.text.startswith("$", self.at) and self.at < end
            if inner:
                self.emit("CLOSE", "}")
            self.at, (self.fonts, self.prose) = max(self.at, min(end + bool(found[1]), len(self.text))), outer
        else:
            self.at = start


def _closing(text: str, at: int) -> int:
    depth = 0
    for mark in re.compile(r"\\.|[{}]").finditer(text, at):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if not depth:
            return mark.start()
    return len(text)
