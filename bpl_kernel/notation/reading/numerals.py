"""Reads one written number: 0.5, 0,5, 1 000, 5e-1, a recurring decimal, or BPL's 1r2."""

import re
from fractions import Fraction

from bpl_kernel.notation.errors import MAX_DIGITS, CommaInNumber, TooLarge

NUMBER = re.compile(r"(\d+(?:\.\d+|\.(?![.\d*]))?|\.\d+)(?:[eE]([-+¯]?\d+)(?![\d.]))?", re.ASCII)
_SEPARATOR = r"(?:,|\{,\})"
_SPACED = re.compile(r"[1-9]\d{0,2}(?:(?:\\,| )\d{3})+(?:\.\d+)?(?!\d)")
_GROUPED = re.compile(
    rf"(?:[1-9]\d{{0,2}}(?:(?:{_SEPARATOR}\d{{3}}){{2,}}|{_SEPARATOR}\d{{3}}(?=\.\d)|\{{,\}}\d{{3}})"
    rf"|[1-9]\d{{1,2}},\d00)(?:\.\d+)?(?!\d)"
)
_COMMA = re.compile(rf"(\d+)({_SEPARATOR})(\d+)(?:[eE]([-+]?\d+))?")
_RECURRING = re.compile(
    r"(\d*)[.,](\d*?)(?:\\(?:overline|bar|dot) ?(?:\{(\d+)\}|(\d))|((?:\d[\u0304\u0305\u0307])+))"
)
_GROUPING = re.compile(r"(?<=\d)[,，](?=\d{3}(?!\d))")
_RATIO = re.compile(r"(\d+)r([1-9]\d*)")


def read_numeral(text: str, at: int, commas: bool, origin: int) -> tuple[str | Fraction, int]:
    """The number at `at`, as digits or as a ratio, and where it ends. `commas` lets it hold a comma."""
    if found := _RECURRING.match(text, at):
        fixed, cycle = found[2], re.sub(r"\D", "", found[3] or found[4] or found[5])
        _check_size(len(found[0]), origin)
        tail = Fraction(int(cycle), (10 ** len(cycle) - 1) * 10 ** len(fixed))
        return Fraction(f"0{found[1]}.{fixed}0") + tail, found.end()
    if found := _RATIO.match(text, at):
        _check_size(len(found[0]), origin)
        return Fraction(int(found[1]), int(found[2])), found.end()
    if commas and (found := _GROUPED.match(text, at) or _SPACED.match(text, at)):
        return _decimal(re.sub(r"[^\d.]", "", found[0]), None, origin), found.end()
    if (found := _COMMA.match(text, at)) and (found[2] != "," or (commas and _is_decimal(text, found))):
        whole, part = found[1], found[3]
        if len(part) == 3 and len(whole) <= 3 and whole[0] != "0":
            if re.search(r"\d,\d{3},\d{3}", text):  # another number shows what the writer's comma means
                return whole + part, found.end(3)
            advice = f"Write {whole}{part} if the comma marks thousands. A decimal point is a full stop."
            raise CommaInNumber(f"{found[0]} can be read in two ways.", advice, origin)
        return _decimal(f"{whole}.{part}", found[4], origin), found.end()
    found = NUMBER.match(text, at)
    assert found
    return _decimal(found[1].rstrip("."), found[2], origin), found.end()


def comma_readings(text: str) -> tuple[str, str]:
    """`text` with the comma of each 34,650 taken to mark thousands, and taken as a decimal point."""
    return _GROUPING.sub("", text), _GROUPING.sub(".", text)


def _is_decimal(text: str, found: re.Match[str]) -> bool:
    """Whether a comma between digits is a decimal point, and not part of a list such as (0,1) or 0,1,2."""
    before, after = text[: found.start()], text[found.end() :]
    if re.search(r"\d\.\d|\b(?:if|for|when|otherwise|else)\b", text) or re.match(r",\s*[\d.\\…]", after):
        return False
    pair = before.endswith(("(", "[")) and after.startswith((")", "]")) and len(found[3]) < 3
    return not (pair and not before[:-1].strip("$ ") and not after[1:].strip("$ ")) and not re.search(
        r"\d,$", before
    )


def _decimal(digits: str, exponent: str | None, origin: int) -> str:
    _check_size(len(digits) + len(exponent or ""), origin)
    power = int(exponent.replace("¯", "-")) if exponent else 0
    _check_size(len(digits) + abs(power), origin)
    return f"{digits}e{power}" if exponent else digits


def _check_size(digits: int, origin: int) -> None:
    if digits > MAX_DIGITS:
        raise TooLarge(
            f"This number has more than {MAX_DIGITS} digits.", "Write it as a power or a fraction.", origin
        )
