"""Markdown with mathematics, as HTML in which nobody's text becomes markup."""

import html
import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any
from xml.etree import ElementTree

GREEN, AMBER, RED = "#2e8540", "#c77700", "#d1453b"
_IMAGE_TAG = re.compile(r"""<img\b[^<>]*?\bsrc=["']([^"'<>]+)["'][^<>]*>""")
_LATEX_BRACKETS = re.compile(r"\\\(\s*(\S.{0,2000}?)\s*\\\)|\\\[(.{1,2000}?)\\\]", re.DOTALL)
# TeX puts a thin space after the name of a function, and MathML does not.
_NAMED = re.compile(r"\\(?:log|ln|exp|sin|cos|tanh?)\b(?=\s*(?!\\left|\\[bB]ig|\\[,!])[A-Za-z\\])")
_SPACED = re.compile(r"\$(?![$\d])((?:[^$`\\]|\\.){1,2000})\$(?![$\w\\])", re.DOTALL)
_PRODUCT = re.compile(r"[\w)]\*+[\w(]")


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
        root = convert_to_element(_NAMED.sub(r"\g<0>\\,", latex), display="block" if block else "inline")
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


def illustrated(markdown: str, source: Callable[[str], str], is_answer: bool = False) -> str:
    """As `render`, with each picture for which `source` gives a data URI.

    Nothing in a student's answer may vanish into markup, as the stars of `2*3*4` would.
    """
    off: tuple[str, ...] = ()
    if is_answer:
        markdown = _LATEX_BRACKETS.sub(lambda m: f"${m[1]}$" if m[1] else f"$${m[2]}$$", markdown)
        off = ("link", "reference", "heading", "lheading", *["emphasis"] * bool(_PRODUCT.search(markdown)))
    page = str(_parser(True, off).render(_IMAGE_TAG.sub(r"![](<\1>)", markdown), {"source": source}))
    # A wide formula scrolls, which must work from the keyboard too.
    return re.sub(r'(<math [^<>]*display="block")', r'\1 tabindex="0"', page)


def _image(renderer: Any, tokens: Any, index: int, options: Any, env: dict[str, Any]) -> str:
    words = html.escape(tokens[index].content)
    if uri := env.get("source", lambda _: "")(tokens[index].attrs["src"]):
        return f'<img src="{html.escape(uri)}" alt="{words or "A picture"}">'
    return f"<em>(A picture that cannot be shown here{f': {words}' * bool(words)})</em>"


def _spaced_formula(state: Any, silent: bool) -> bool:
    """JupyterLab also typesets `$ x $`. Signs that both stand before a number, or after one, are money."""
    found = _SPACED.match(state.src, state.pos, state.posMax)
    if not (found and (latex := found[1].strip())):
        return False
    before, after = state.src[: state.pos].rstrip()[-1:], state.src[found.end() :].lstrip()[:1]
    if (latex[0].isdigit() and after.isdigit()) or (before.isdigit() and latex[-1].isdigit()):
        return False
    if not silent:
        state.push("math_inline", "math", 0).content = latex
    state.pos = found.end()
    return True


@cache
def _parser(offline: bool, off: tuple[str, ...] = ()) -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    def typeset(latex: str, options: dict[str, Any]) -> str:
        if offline:
            return mathml(latex, options["display_mode"])
        fence = "$$" if options["display_mode"] else "$"
        return fence + html.escape(latex) + fence

    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable(list(off))
    parser.add_render_rule("image", _image)
    # Pandoc's rule, by which "pays $2 and wins $10" is about money.
    money = {"allow_space": False, "allow_digits": False}
    parser.use(dollarmath_plugin, renderer=typeset, double_inline=True, allow_labels=False, **money)
    parser.inline.ruler.after("math_inline", "spaced_formula", _spaced_formula)
    return parser
