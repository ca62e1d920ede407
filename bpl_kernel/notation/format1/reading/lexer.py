"""Cuts text into tokens, giving every spelling of a thing the same token."""

import difflib
import re
from fractions import Fraction

from bpl_kernel.notation.errors import MAX_DEPTH, MAX_DIGITS, NotationError, TooLarge
from bpl_kernel.notation.format1.reading.piece import Piece
from bpl_kernel.notation.format1.reading.spellings import (
    COMMANDS,
    FONT_COMMANDS,
    FONT_LETTERS,
    SIGNS,
    SILENT,
    SPACES,
    WORDS,
    normalise,
)
from bpl_kernel.notation.format1.reading.wordsplit import split_letters

_SIGN = re.compile("|".join(map(re.escape, sorted(SIGNS, key=len, reverse=True))))
_LETTERS = re.compile("[A-Za-z]+")
_COMMAND = re.compile(r"\\([A-Za-z]+|.|$)", re.DOTALL)
_NUMBER = re.compile(r"(\d+(?:\.\d+|\.(?![.\d]))?|\.\d+)(?:[eE]([-+¯]?\d+))?", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(?:(?:\\,| )\d{3})+|(?:,\d{3}){2,}|,\d{3}(?=\.\d))(?:\.\d+)?(?!\d)")
_COMMA = re.compile(r"(\d+)(,|\{,\})(\d+)(?:[eE]([-+]?\d+))?")
_RECURRING = re.compile(
    r"(\d*)[.,](\d*?)(?:\\(?:overline|bar|dot) ?(?:\{(\d+)\}|(\d))|((?:\d[\u0304\u0305\u0307])+))"
)
_FONT_BODY = re.compile(r"\*?\s*(?:\{([^\W\d_]?[A-Za-z ]*|1)\}|([A-Za-z1]))")
_IID = r"(?:\\[a-z]+\s*)?[{\s]*i\.?i\.?d\.?[}\s]*?"
_TILDE = r"(?:\\sim\b|[~∼])"
# Spellings of several characters that make one token.
_PHRASES = [
    (rf"\\(?:overset|stackrel)\s*\{{{_IID}\}}\s*(?:\{{\s*{_TILDE}\s*\}}|{_TILDE})", "LINK", "iid"),
    (
        rf"{_TILDE}\s*(?:[_^]\s*\{{{_IID}\}}|[_^]?i\.?i\.?d\b\.?)|i\.?i\.?d\b\.?(?:\s*{_TILDE})?",
        "LINK",
        "iid",
    ),
    (r"(?:\\perp|⊥)(?:\\!|\s)*(?:\\perp|⊥)|(?:is )?independent of\b", "LINK", "⊥"),
    (r"\\?arg(?:\\[,!;]|\s)*\\?max|\\operatorname\*?\{arg(?:\\,|\s)*max\}", "OPERATOR", "argmax"),
    (r"\\?arg(?:\\[,!;]|\s)*\\?min|\\operatorname\*?\{arg(?:\\,|\s)*min\}", "OPERATOR", "argmin"),
    (
        r"\^\s*(?:\*|∗|\\star|\\ast|\{\s*(?:\*|∗|\\star|\\ast)\s*\})|(?<=D)\*(?=\(|\s*=|\s*$)",
        "POSTFIX",
        "star",
    ),
    (r"\^\s*(?:\\prime|\{\s*(?:\\prime|['′])\s*\})", "POSTFIX", "prime"),
    (r"\^\s*(?:\\complement|∁|\{\s*(?:\\complement|∁)\s*\})", "POSTFIX", "complement"),
    (r"\\not\s*=", "LINK", "≠"),
    (r"\\not\s*\\in\b|not in\b", "LINK", "∉"),
    (r"\\mathbb\s*\{?V\}?(?:\\mathrm\{ar\}|ar\b)", "OPERATOR", "Var"),
    (r"\\mathbb\s*\{?C\}?(?:\\mathrm\{ov\}|ov\b)", "OPERATOR", "Cov"),
    (r"(?i:pr)(?=[(\[][A-Z])", "OPERATOR", "P"),
    (r"(?<=\()\s*(?:\\cdot|[·⋅])(?=\s*(?:[|∣)]|\\mid))", "CONSTANT", "…"),
    (r"but not\b", "LINK", "without"),
    (r"\\\{\s*\\\}", "CONSTANT", "∅"),
]
_PHRASE = re.compile("|".join(f"({pattern})" for pattern, _, _ in _PHRASES))
_IGNORED = re.compile(
    r"\$|`|\\[()\[\]!]|\\(?:left|right)\s*\.|\\(?:begin|end)\{(?:equation|align|aligned|gather)\*?\}|"
    r"&(?=\s*=)|\{\}|\\hspace\{[^{}]*\}|(?<!\.)[.,](?=[\s$]*$)|^\s*=(?![=<])|"
    r"\\text\{\s*all\s*\}"
)
# The unbraced subscripts of sum_i=1^n and E_x~p[...].
_BARE_SUBSCRIPT = re.compile(
    r"[a-z]=\w+(?=\^)|[^\W\d_]+[~∼][^\W\d]+(?:\([^()]*\))?(?=\s*\[)|[^\W\d_][~∼][pq]\b"
)
# In 0.4 x 0.35 and P(A) x P(B), a keyboard's x is ×, provided that x is not also a name in the formula.
_TIMES_X = re.compile(r"(?<=[\d)%]) +x +(?=[\d.]|P\()|(?<=\d)x(?=\d)")
# LaTeX's ~ is a space. Where one ~ cannot be “not” or “is drawn from”, none is.
_SPACING_TILDE = re.compile(r"~\s*(?:[|=+*/)\]]|\\(?:mid|cap|cup|cdot|times|sim)\b)|\)~P\(")
_UNDERSET = re.compile(r"\s*(\{(?:[^{}]|\{[^{}]*\})*\})\s*(\{(?:[^{}]|\{[^{}]*\})*\})")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "\\{": "\\}", "|": "|", "‖": "‖"}
_BRACKET_COMMANDS = {"lbrace": "\\{", "rbrace": "\\}", "lbrack": "[", "rbrack": "]", "{": "\\{", "}": "\\}"}
_TAKES_ONE = ("log", "exp", "sqrt", "abs", "Bernoulli", "Poisson", "Exponential")
_OPERANDS = ("NUMBER", "NAME", "CONSTANT", "CLOSE", "POSTFIX")
_ADVICE = {
    ":": "Write a ratio as a fraction, such as 1/2.",
    "±": "Give one value.",
    ".": "Write a product with * or \\cdot, and a decimal as 0.5.",
}


def tokenise(text: str, declared: frozenset[str]) -> list[Piece]:
    """The tokens of `text`, with brackets matched. `declared` are words to keep whole."""
    lexer = _Lexer(text, declared)
    lexer.scan(len(lexer.text))
    if lexer.open:
        last = lexer.open[-1][0]
        raise last.error(f"This {last.text} is never closed.", f"Add a {_CLOSERS[last.text]} where it ends.")
    return lexer.tokens


class _Lexer:
    def __init__(self, text: str, declared: frozenset[str]) -> None:
        self.text, self.origins = normalise(text)
        self.declared = declared
        self.tilde_is_space = "~" in self.text and _SPACING_TILDE.search(self.text) is not None
        self.x_is_times = "x" in self.text and "x" not in re.sub(
            "exp|text|max", "", _TIMES_X.sub("", self.text)
        )
        self.at = 0
        self.spaced = False
        self.tokens: list[Piece] = []
        self.open: list[tuple[Piece, bool]] = []  # each open bracket, and whether a comma in it separates

    def error(self, problem: str, suggestion: str = "") -> NotationError:
        return NotationError(problem, suggestion, self.origins[self.at])

    def emit(self, type: str, text: str, length: int = 0, font: str = "") -> None:
        self.tokens.append(Piece(type, text, self.origins[self.at], self.spaced, font))
        self.at += length
        self.spaced = False

    @property
    def last(self) -> Piece:
        return self.tokens[-1] if self.tokens else Piece("START", "", 0)

    def scan(self, end: int) -> None:
        text = self.text
        while self.at < end:
            character = text[self.at]
            if character.isspace() or (character == "~" and self.tilde_is_space):
                self.at, self.spaced = self.at + 1, True
            elif character in "([{)]}" and not text.startswith(("{}", "{|}"), self.at):
                self.bracket(character, 1)
            elif found := _IGNORED.match(text, self.at):
                self.at = found.end()
            elif found := _PHRASE.match(text, self.at):
                _, type, name = _PHRASES[(found.lastindex or 1) - 1]
                self.emit(type, name, len(found[0]))
            elif found := _LETTERS.match(text, self.at, end):
                self.letters(found[0])
            elif _NUMBER.match(text, self.at):
                self.number(end)
            elif found := _SIGN.match(text, self.at):
                self.sign(*SIGNS[found[0]], len(found[0]))
            elif found := _COMMAND.match(text, self.at):
                self.command(found[1])
            elif character == "¯":
                self.emit("SIGN", "-", 1)
            elif character.isalpha() and (character == "ℓ" or "Α" <= character <= "ω"):
                self.emit("NAME", character, 1)
            else:
                shown = character if character.isprintable() else f"U+{ord(character):04X}"
                advice = _ADVICE.get(
                    character, "Remove it, or write what it stands for in LaTeX or in words."
                )
                raise self.error(f"{shown} is not part of this notation.", advice)

    def bracket(self, text: str, length: int) -> None:
        if text in _CLOSERS:
            self.opening(text, length)
        elif not self.open:
            raise self.error(f"This {text} closes nothing.", "Remove it, or add the bracket that opens it.")
        else:
            self.closing(text, length)

    def opening(self, text: str, length: int) -> None:
        if len(self.open) >= MAX_DEPTH:
            raise TooLarge(
                f"Brackets nest more than {MAX_DEPTH} deep.", "Simplify it.", self.origins[self.at]
            )
        last = self.last
        called = last.type in ("NAME", "OPERATOR", "CLOSE") and last.text not in (*_TAKES_ONE, ")")
        listing = last.is_("LINK", "∈", "∉", "=") or (last.type == "OPEN" and self.open[-1][1])
        separates = text == "\\{" or last.type == "SUB" or listing or (called and text != "{")
        self.emit("OPEN", text, length)
        self.open.append((self.last, separates))

    def closing(self, text: str, length: int) -> None:
        opener = self.open.pop()[0]
        start = self.tokens.index(opener)
        interval = (
            start and self.tokens[start - 1].is_("LINK", "∈", "∉") and opener.text + text in ("[)", "(]")
        )
        if _CLOSERS[opener.text] != text and not interval:
            if opener.text in "|‖":
                raise opener.error(
                    f"This {opener.text} is never closed.", "For “given”, put an event before it."
                )
            wanted = _CLOSERS[opener.text]
            raise self.error(
                f"This {text} does not match the {opener.text} before it.", f"Close that with {wanted}."
            )
        if text == "}" and start == len(self.tokens) - 2 and self.last.type in ("OPERATOR", "LINK", "TIMES"):
            del self.tokens[start]  # {\rm Cov}
            self.at += length
        else:
            self.emit("CLOSE", text, length)

    def sign(self, type: str, text: str, length: int) -> None:
        follows_operand = self.last.type in _OPERANDS
        if type == "BAR":
            self.bar(text, length)
        elif text in ("~", "!") and not follows_operand:
            self.emit("NOT", "not", length)
        else:
            self.emit(type, text, length)
        if type == "SUB" and (found := _BARE_SUBSCRIPT.match(self.text, self.at)):
            self.opening("{", 0)
            self.scan(found.end())
            self.bracket("}", 0)

    def bar(self, text: str, length: int) -> None:
        """A bar opens or closes an absolute value, or separates: which, depends on the bars around it."""
        before = self.text[max(0, self.at - 12) : self.at].rstrip()
        if before.endswith("\\left") or self.last.type not in _OPERANDS:
            self.opening(text, length)
        elif self.open and self.open[-1][0].text == text:
            self.closing(text, length)
        elif found := re.compile(r"(?:\||\\mid|\\vert|∣)(?:\\!|\s)*(?:\||\\mid|\\vert|∣)(?![^()]*\|)").match(
            self.text, self.at
        ):
            self.emit("SPLIT", "‖", len(found[0]))
        elif before.endswith(("\\middle", "\\right")) or self.bars_ahead(text, length) % 2 == 0:
            self.emit("SPLIT", text, length)
        else:
            self.opening(text, length)

    def bars_ahead(self, text: str, length: int) -> int:
        level = count = 0
        for found in re.compile(r"\\[A-Za-z]+|\\?.").finditer(self.text, self.at + length):
            level += (found[0][-1] in "([{") - (found[0][-1] in ")]}")
            if level < 0:
                break
            count += level == 0 and (SIGNS.get(found[0]) or COMMANDS.get(found[0][1:])) == ("BAR", text)
        return count

    def letters(self, run: str) -> None:
        if run == "x" and self.last.type in _OPERANDS and self.x_is_times:
            self.emit("TIMES", "*", 1)
            return
        before = self.tokens[-2] if self.last.type == "SUB" and len(self.tokens) > 1 else None
        subscript = before is not None and before.type == "NAME"
        for type, text, length in split_letters(run, self.declared, subscript):
            self.emit(type, text, length)
        if self.last.text == "log" and (found := re.compile(r"(2|10)(?=\s*\()").match(self.text, self.at)):
            self.emit("SUB", "_")
            self.emit("NUMBER", found[0], len(found[0]))

    def command(self, name: str) -> None:
        length = len(name) + 1
        ahead = self.text[self.at + length :].lstrip()
        if name == " " and self.last.type in _OPERANDS and self.open and self.difference(ahead):
            self.emit("LINK", "without", length)
        elif name in SPACES or name in SILENT:
            self.at, self.spaced = self.at + length, self.spaced or name in SPACES
        elif name in _BRACKET_COMMANDS:
            self.bracket(_BRACKET_COMMANDS[name], length)
        elif name == "lvert":
            self.opening("|", length)
        elif name == "rvert":
            self.bar("|", length)
        elif name == "underset" and (found := _UNDERSET.match(self.text, self.at + length)):
            self.at = found.start(2)
            self.scan(found.end(2))
            self.emit("SUB", "_")
            self.at = found.start(1)
            self.scan(found.end(1))
            self.at = found.end()
        elif name == "iint":
            self.emit("OPERATOR", "integral")
            self.emit("OPERATOR", "integral", length)
        elif name in FONT_COMMANDS:
            self.font(FONT_COMMANDS[name], length)
        elif name == "sqrt" and ahead.startswith("["):
            self.emit("PAIR", "root", length)
        elif spelled := COMMANDS.get(name) or (WORDS.get(name.lower()) if len(name) > 1 else None):
            self.sign(*spelled, length)
            if spelled[0] == "PAIR" and (digits := re.compile(r"\s*(\d)\s*(\d?)").match(self.text, self.at)):
                for digit in filter(None, digits.groups()):  # \frac12
                    self.emit("NUMBER", digit)
                self.at = digits.end()
        elif len(name) == 1 and name.isupper() and self.last.type in _OPERANDS:
            self.emit("LINK", "without", 1)  # A\B
        else:
            near = difflib.get_close_matches(name, [*COMMANDS, *FONT_COMMANDS], 1)
            advice = f"Did you mean \\{near[0]}?" if near else "Write it in plain words or symbols instead."
            raise self.error(f"\\{name[:30]} is not a command of this notation.", advice)

    def difference(self, ahead: str) -> bool:
        r"""Whether a backslash and a space are the set difference of A \ B, and not LaTeX's space."""
        recent = [token.text for token in self.tokens[-4:] if token.type == "NAME" and token.text != "c"]
        events = bool(recent) and recent[-1] in "ABCDF" and re.match(r"\(*[ABCDF]", ahead) is not None
        return events or self.last.text == "Ω"

    def font(self, font: str, length: int) -> None:
        found = _FONT_BODY.match(self.text, self.at + length)
        if not found:
            if font in ("bold", "cal"):
                self.emit("PREFIX", font, length)
            elif percent := re.compile(r"\{\s*\\?%\s*\}").match(self.text, self.at + length):
                self.emit("POSTFIX", "%", percent.end() - self.at)
            else:
                self.at += length
            return
        words = (found[1] or found[2] or "").split()
        if " ".join(words) in ("but not", "independent of"):
            self.emit("LINK", "without" if "not" in words else "⊥")
        elif any(WORDS.get(word, ("",))[0] in ("LINK", "NOT", "SPLIT") for word in words) or len(words) == 1:
            for word in words:
                self.word(word, font)
        elif words:
            self.emit("NAME", " ".join(words), font="text")
        self.at = found.end()

    def word(self, word: str, font: str) -> None:
        spelled = FONT_LETTERS.get((font, word))
        if len(word) > 1 and word not in self.declared:
            spelled = WORDS.get(word) or WORDS.get(word.lower())
        if word == "1" and not spelled:
            self.emit("NUMBER", word)
        elif spelled:
            self.emit(*spelled)
        else:
            self.emit("NAME", word, font=font)

    def number(self, end: int) -> None:
        text, at = self.text, self.at
        in_list = self.open and self.open[-1][1]
        in_script = self.last.type in ("SUB", "SUP")
        if found := _RECURRING.match(text, at):
            fixed, cycle = found[2], re.sub(r"\D", "", found[3] or found[4] or found[5])
            self.check_size(len(found[0]))
            tail = Fraction(int(cycle), (10 ** len(cycle) - 1) * 10 ** len(fixed))
            self.ratio(Fraction(f"0{found[1]}.{fixed}0") + tail, len(found[0]))
        elif found := re.compile(r"(\d+)r([1-9]\d*)").match(text, at):
            self.check_size(len(found[0]))
            self.ratio(Fraction(int(found[1]), int(found[2])), len(found[0]))
        elif not in_list and not in_script and (found := _GROUPED.match(text, at)):
            self.decimal(re.sub(r"[^\d.]", "", found[0]), None, len(found[0]))
        elif (found := _COMMA.match(text, at)) and (found[2] != "," or not (in_list or in_script)):
            if len(found[3]) == 3 and len(found[1]) <= 3 and found[1][0] != "0":
                whole, part = found[1], found[3]
                raise self.error(
                    f"{found[0]} can be read in two ways.", f"Write {whole}{part} or {whole}.{part}."
                )
            self.decimal(f"{found[1]}.{found[3]}", found[4], len(found[0]))
        elif found := _NUMBER.match(text, at, end):
            self.decimal(found[1], found[2], len(found[0]))

    def check_size(self, digits: int) -> None:
        if digits > MAX_DIGITS:
            problem = f"This number has more than {MAX_DIGITS} digits."
            raise TooLarge(problem, "Write it as a power or a fraction.", self.origins[self.at])

    def decimal(self, digits: str, exponent: str | None, length: int) -> None:
        self.check_size(length)
        power = int(exponent.replace("¯", "-")) if exponent else 0
        self.check_size(len(digits) + abs(power))
        self.emit("NUMBER", f"{digits}e{power}" if power else digits, length)

    def ratio(self, value: Fraction, length: int) -> None:
        self.emit("PAIR", "frac")
        self.emit("NUMBER", str(value.numerator))
        self.emit("NUMBER", str(value.denominator), length)
