"""Numbers and formulas as a lab writes them."""

import math
import re
from fractions import Fraction
from html import escape
from typing import SupportsFloat

_GROUP = r"\{((?:[^{}]|\{[^{}]*\})*)\}"
_FRACTION = re.compile(r"\\frac" + _GROUP + _GROUP)
_SCRIPT = re.compile(r"([_^])\{([^{}]*)\}")
_LONGEST_DENOMINATOR = 10**7


def number(value: SupportsFloat, places: int = 4) -> str:
    """`value` to at most `places` decimals, or in scientific form where those would show only zeros."""
    x = float(value)
    if not math.isfinite(x):
        return "undefined" if math.isnan(x) else "∞" if x > 0 else "−∞"
    if abs(x) < 1e-12:
        return "0"
    if not 10**-places / 2 < abs(x) < 1e9:
        return f"{x:.2g}".replace("-", "−")
    text = f"{x:.{places}f}"
    return (text.rstrip("0").rstrip(".") if places else text).replace("-", "−")


def exact(value: Fraction | int) -> str:
    """`value` as a fraction, or as a decimal once the fraction is too long to read."""
    return str(value).replace("-", "−") if value.denominator <= _LONGEST_DENOMINATOR else number(value, 6)


def formula_html(formula: str) -> str:
    """HTML for Unicode text in which `\\frac{}{}`, `_{}` and `^{}` mean what they do in LaTeX."""
    stacked = r'<span class="chambers-over"><span>\1</span><i> over </i><span>\2</span></span>'
    html = _FRACTION.sub(stacked, escape(formula))
    return _SCRIPT.sub(lambda m: f"<sub>{m[2]}</sub>" if m[1] == "_" else f"<sup>{m[2]}</sup>", html)


def formula_text(formula: str) -> str:
    """The same formula on one line of plain text."""

    def grouped(part: str) -> str:
        return f"({part})" if " " in part else part

    return _SCRIPT.sub(r"\1\2", _FRACTION.sub(lambda m: f"{grouped(m[1])}/{grouped(m[2])}", formula))
