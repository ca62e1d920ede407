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
_DUST = 1e-12  # what cancellation leaves in place of 0


def number(value: SupportsFloat, places: int = 4) -> str:
    """`value` to at most `places` decimals, or to more where those would make it look like 0 or 1."""
    x = float(value)
    if not math.isfinite(x):
        return "undefined" if math.isnan(x) else "∞" if x > 0 else "−∞"
    if abs(x) < _DUST:
        return "0"
    if not 10**-places / 2 < abs(x) < 1e9:
        return f"{x:.2g}".replace("-", "−")
    while round(x, places) == 1 and 1 - x >= _DUST:
        places += 1
    text = f"{x:.{places}f}"
    return (text.rstrip("0").rstrip(".") if places else text).replace("-", "−")


def percent(share: float | Fraction, places: int = 0) -> str:
    """A share as a percentage, which is 0% or 100% only if the share is 0 or 1."""
    for shown in range(places, 5):
        rounded = round(float(100 * share), shown)
        if share in (0, 1) or 0 < rounded < 100:
            return f"{rounded:g}%"
    return "under 0.0001%" if share < 0.5 else "over 99.9999%"


def exact(value: Fraction | int) -> str:
    """`value` as a fraction, or as a decimal once the fraction is too long to read."""
    return str(value).replace("-", "−") if value.denominator <= _LONGEST_DENOMINATOR else number(value, 6)


def formula_html(formula: str) -> str:
    """HTML for Unicode text in which `\\frac{}{}`, `_{}` and `^{}` mean what they do in LaTeX."""
    # The style sheet hides the italics, which are for screen readers and for pages that have lost it.
    stacked = r"<i>(</i><span>\1</span><i>) over (</i><span>\2</span><i>)</i>"
    html = _FRACTION.sub(f'<span class="chambers-over">{stacked}</span>', escape(formula))
    return _SCRIPT.sub(lambda m: f"<sub>{m[2]}</sub>" if m[1] == "_" else f"<sup>{m[2]}</sup>", html)


def formula_text(formula: str) -> str:
    """The same formula on one line of plain text."""

    def grouped(part: str) -> str:
        return f"({part})" if " " in part or "/" in part else part

    return _SCRIPT.sub(r"\1\2", _FRACTION.sub(lambda m: f"{grouped(m[1])}/{grouped(m[2])}", formula))
