"""Shows a proof or a derivation, with a mark on each line."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from bpl_kernel.exercises.markup import AMBER, GREEN, RED, mathml

if TYPE_CHECKING:
    from bpl_kernel.notation.proving.lines import Mark

_SIGNS = {"✓": (GREEN, "holds"), "✗": (RED, "fails"), "…": (AMBER, "unfinished"), "?": (AMBER, "undecided")}


def as_mathml(latex: str) -> str:
    # MathML, unlike LaTeX, puts no space after log.
    return mathml(r"\displaystyle " + latex.replace(r"\log ", r"\log\,"))


def sign(mark: Mark) -> str:
    return {"": "✓", "short": "…", "undecided": "?"}.get(mark.fault, "✗")


def typeset(marks: Sequence[Mark], formula: Callable[[str], str]) -> str:
    """A proof as an HTML table, with a mark on each line and under each bad line what is wrong with it."""
    cell = "text-align:left;padding:.3em .6em;border:0;vertical-align:baseline;max-width:none"
    rows = []
    for mark in marks:
        colour, said = _SIGNS[sign(mark)]
        written = formula(mark.latex) if mark.latex else f"<code>{html.escape(mark.text[:200])}</code>"
        reason = f"by {html.escape(mark.reason[:80])}" if mark.reason else ""
        rows.append(
            f'<tr style="background:none"><th scope="row" style="{cell};font-weight:normal">{mark.line}</th>'
            f'<td style="{cell};color:{colour}"><span role="img" aria-label="{said}">{sign(mark)}</span></td>'
            f'<td style="{cell}">{written}</td><td style="{cell}">{reason}</td></tr>'
        )
        if mark.message:
            # An error's second and third lines are the text and the caret under it.
            tag = "pre" if "\n" in mark.message else "div"
            rows.append(
                f'<tr style="background:none"><td colspan="2" style="{cell}"></td>'
                f'<td colspan="2" style="{cell};padding-top:0"><{tag} class="tex2jax_ignore mathjax_ignore" '
                f'style="margin:0;max-width:44em;border-left:3px solid {colour};padding-left:.6em">'
                f"{html.escape(mark.message)}</{tag}></td></tr>"
            )
    style = "margin:0 0 .4em;font-size:inherit;border-collapse:collapse;table-layout:auto"
    return f'<table class="chambers-proof" style="{style}">{"".join(rows)}</table>'


def notes_in(table: str) -> list[str]:
    """What a table from `typeset` says is wrong with its lines, as plain text."""
    return [html.unescape(note) for note in re.findall(r'mathjax_ignore"[^>]*>([^<]*)<', table)]
