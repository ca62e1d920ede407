"""]math [SPACE] typesets each line of the cell, says it in words, and writes it in BPL.

    ]math die
    P(A | B)
    E[X]

Write LaTeX, plain text or Unicode. With SPACE, each formula's exact value is shown too. SPACE names a record
with one item for each outcome in each vector: `p` holds the probabilities, a vector of 0s and 1s is an event,
and any other vector is a random variable.

    die←["p":6⍴1r6 "A":[0 1 0 1 0 1] "B":[0 0 0 1 1 1] "X":1+⍳6]

A line such as `X ∼ N(0, 1)` or `a = 2` holds for the lines after it.
"""

import html
import re

from bpl_kernel.interpreter.values import Array, Value, literal
from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.kernel.call import Call, CommandError
from bpl_kernel.notation import NotationError
from bpl_kernel.notation.format1.explain import Explanation, explain
from bpl_kernel.notation.format1.values.space import MAX_OUTCOMES, Field
from bpl_kernel.notation.format1.values.world import Value as Item

_RECORD = 'A space is a record such as die←["p":6⍴1r6 "A":[0 1 0 1 0 1] "X":1+⍳6].'
_CELL = "text-align:left;vertical-align:baseline;padding:.15em .9em .15em 0;border:0;max-width:none"


def run(call: Call) -> None:
    if len(call.arguments) > 1 or (call.arguments and not re.fullmatch(r"[\w.]+", call.arguments[0])):
        raise CommandError(
            "Put the formula on the line under ]math. Only the name of a space goes beside it."
        )
    if not call.body.strip():
        raise CommandError("Put a formula on the line under ]math, such as P(A | B).")
    name = "".join(call.arguments)
    try:
        shown = explain(call.body, name, _record(name, call.workspace) if name else None)
    except NotationError as error:
        raise CommandError(str(error)) from None
    call.display(
        {"text/html": "".join(map(_as_html, shown)), "text/plain": "\n\n".join(map(_as_text, shown))}
    )


def complete(call_arguments: tuple[str, ...], workspace: Workspace) -> list[str]:
    return [] if call_arguments[1:] else list(workspace.names(""))


def _record(name: str, workspace: Workspace) -> dict[str, Field]:
    first = name.partition(".")[0]
    if first not in workspace.names(first):
        raise CommandError(f"{first} is not defined. Run the cell that defines it first. {_RECORD}")
    value = workspace.value(name)
    fields = value.fields() if isinstance(value, Array) else {}
    if not fields:
        raise CommandError(f"{name} is not a record of arrays. {_RECORD}")
    if isinstance(value, Array) and len(fields) < len(value.items):
        advice = "Inside brackets a space starts a new item, so a field's vector needs brackets of its own."
        raise CommandError(f"{name} has items with no key. {advice} {_RECORD}")
    sizes = {len(field.items) for field in fields.values() if isinstance(field, Array) and not field.text}
    if max(sizes, default=0) > MAX_OUTCOMES:
        raise CommandError(f"{name} has more than {MAX_OUTCOMES:,} outcomes. Use a smaller space.")
    record: dict[str, Field] = {}
    for key, field in fields.items():
        if not isinstance(field, Array) or not field.shape or (field.text and len(field.items) not in sizes):
            record[key] = _item(field)
        elif len(field.shape) == 1:
            record[key] = [_item(item) for item in field.items]
        else:
            raise CommandError(
                f"{name}.{key} is a table. Ravel it with , so that it has one item for each outcome."
            )
    return record


def _item(value: Value) -> Item:
    """A number, or a label for anything else."""
    if isinstance(value, Array):
        return _item(value.items[0]) if not value.shape else value.text or literal(value)
    return literal(value) if isinstance(value, complex) else value


def _rows(shown: Explanation) -> list[tuple[str, str, str]]:
    """A heading, a tag and a text for each thing that is said about a formula."""
    width = max((len(case) for case, _ in shown.values), default=0)
    values = "\n".join(f"{case:{width}}   {value}" if case else value for case, value in shown.values)
    rows = [
        ("Say", "div", shown.words),
        ("BPL", "pre", shown.code),
        ("" if shown.code else "BPL", "small" if shown.code else "div", " ".join(shown.notes)),
        ("Value", "pre" if width else "strong", values),
        ("Value", "div", shown.no_value),
    ]
    return [row for row in rows if row[2]]


def _as_text(shown: Explanation) -> str:
    rows = [f"{heading:7}" + text.replace("\n", "\n" + " " * 7) for heading, _, text in _rows(shown)]
    return "\n".join([shown.latex, *rows])


def _as_html(shown: Explanation) -> str:
    rows = "".join(
        f'<tr style="background:none"><th scope="row" style="{_CELL};font-weight:normal">{heading}</th>'
        f'<td style="{_CELL}"><{tag} style="margin:0;white-space:pre-wrap">{html.escape(text)}</{tag}>'
        "</td></tr>"
        for heading, tag, text in _rows(shown)
    )
    # A screen reader is given the words. It would read the bar of P(A | B) as “divides”.
    return (
        '<div class="chambers-math" style="border-left:4px solid #3b7fd1;padding:.3em .9em;margin:0 0 .7em">'
        f'<div role="math" aria-label="{html.escape(shown.words)}" '
        'style="font-size:1.15em;padding:.2em 0 .4em">'
        f'<span aria-hidden="true">\\(\\displaystyle {html.escape(shown.latex)}\\)</span></div>'
        f'<table style="margin:0;font-size:inherit;table-layout:auto">{rows}</table></div>'
    )
