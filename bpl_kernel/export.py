"""A Jupyter server extension that keeps a Chambers notebook readable in JupyterLab's default HTML export.

That export is sanitised, and nbconvert's own list of tags lacks even headings and paragraphs. Notebooks on
our kernel get a longer list, still with no script, and their formulas as MathML, which needs no network.
"""

import html
import re
from typing import Any

import nh3
from jinja2 import pass_context

from bpl_kernel.exercises.markup import mathml

KERNEL = "bpl-chambers"
_MATHML = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle", "mpadded"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd", "mphantom"),
}
_LAYOUT = {"display", "displaystyle", "mathvariant", "stretchy", "accent", "linethickness", "width"}
_ATTRIBUTES = {
    **nh3.ALLOWED_ATTRIBUTES,
    **dict.fromkeys(_MATHML, _LAYOUT),
    "*": {"class", "id", "style", "role", "aria-label", "aria-hidden"},
    "details": {"open"},
    "progress": {"value", "max"},
}
_STYLES = {"text-align", "white-space", "margin", "margin-left", "padding", "border-left", "overflow-wrap"}
# What is not searched for formulas comes first: code, a table of BPL values, and the inside of a tag.
_FORMULA = re.compile(
    r"<(pre|code|style)\b.*?</\1>|<table[^>]*mathjax_ignore(?:(?!role=.math).)*</table>|<[^>]*>"
    r"|(?P<fence>\$\$?)(?P<latex>[^$<]+)(?P=fence)|\\\((?P<inline>[^<]+?)\\\)",
    re.DOTALL,
)


def _typeset(found: re.Match[str]) -> str:
    latex = found["latex"] or found["inline"]
    return mathml(html.unescape(latex), found["fence"] == "$$") if latex else found[0]


def _only_pictures_inline(tag: str, attribute: str, value: str) -> str | None:
    is_link = tag != "img" and attribute in ("href", "cite")
    return None if is_link and "data:" in "".join(value.lower().split()) else value


@pass_context
def clean_html(context: Any, markup: str | bytes) -> str:
    """nbconvert's filter of the same name."""
    if context["nb"].metadata.get("kernelspec", {}).get("name") != KERNEL or isinstance(markup, bytes):
        from nbconvert.filters import clean_html as strictly

        return str(strictly(markup))
    return readable(markup)


def readable(markup: str) -> str:
    """A cell's HTML with its formulas typeset, and with nothing that runs."""
    return nh3.clean(
        _FORMULA.sub(_typeset, markup),
        tags=nh3.ALLOWED_TAGS | _MATHML | {"progress"},
        attributes=_ATTRIBUTES,
        attribute_filter=_only_pictures_inline,
        url_schemes={"http", "https", "mailto", "data"},
        filter_style_properties=_STYLES,
    )


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    exporter = server.config.HTMLExporter
    exporter.filters = {"clean_html": clean_html, **exporter.get("filters", {})}
