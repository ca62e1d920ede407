"""Markdown with mathematics, as HTML in which nobody's text becomes markup."""

import html
import re
from functools import cache, lru_cache
from typing import Any
from xml.etree import ElementTree

GREEN, AMBER, RED = "#2e8540", "#c77700", "#d1453b"


def code(text: str) -> str:
    """`text` as a Markdown code span, or as a block if it has several lines."""
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    lines = text.splitlines()
    if len(lines) > 1:
        return "\n".join(["", "", f"``{ticks}", *text.rstrip().splitlines(), f"``{ticks}", "", ""])
    line = "".join(lines)
    pad = " " if "`" in line or not line else ""
    return f"{ticks}{pad}{line}{pad}{ticks}"


def unquoted(markdown: str) -> str:
    """`markdown` without the backticks round its code, for where Markdown is not shown."""
    return re.sub(r"`` (.+?) ``|`([^`]+)`", lambda span: span[1] or span[2], markdown)


@lru_cache(maxsize=4096)
def mathml(latex: str, block: bool = False) -> str:
    """`latex` as MathML, which a browser typesets with no script or network."""
    from latex2mathml.converter import convert_to_element

    try:
        root = convert_to_element(latex, display="block" if block else "inline")
    except Exception:  # The converter has no common base for its errors.
        return f"<code>{html.escape(latex)}</code>"
    for element in root.iter():
        # The converter leaves character references in the text, and passes links and styles through.
        element.text = element.text and html.unescape(element.text)
        element.attrib = {
            k: html.unescape(v) for k, v in element.attrib.items() if k not in ("href", "style")
        }
    return ElementTree.tostring(root, encoding="unicode")


@lru_cache(maxsize=4096)
def render(markdown: str, offline: bool = True) -> str:
    """HTML for `markdown`. Mathematics is MathML when `offline`, and otherwise is left for MathJax."""
    return str(_parser(offline).render(markdown))


@cache
def _parser(offline: bool) -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    def typeset(latex: str, options: dict[str, Any]) -> str:
        if offline:
            return mathml(latex, options["display_mode"])
        fence = "$$" if options["display_mode"] else "$"
        return fence + html.escape(latex) + fence

    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    return parser.use(dollarmath_plugin, renderer=typeset, double_inline=True, allow_labels=False)
