"""]math [RECORD] typesets each formula in the cell, says it in words, and writes it in BPL and in NumPy.

    ]math
    \\mathrm{softmax}(QK^T / \\sqrt{d_k}) V

Paste LaTeX as it stands in a paper, or type plain text or Unicode. Where your workspace has the names, here
Q, K, V and d_k, the value is shown too. With RECORD, the names are that record's fields.

For probabilities, RECORD is a space, with one item for each outcome in each vector: `p` holds the
probabilities, a vector of 0s and 1s is an event, and any other vector is a random variable.

    die←["p":6⍴1r6 "A":[0 1 0 1 0 1] "B":[0 0 0 1 1 1] "X":1+⍳6]

A line such as `X ∼ N(0, 1)` or `a = 2` holds for the lines after it. A line such as
`symbols: W matrix; g function` corrects what a name was taken for.
"""

import html
import math
import re
import unicodedata
from typing import NamedTuple

from bpl_kernel.interpreter.values import Array, Value, literal
from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.kernel.call import Call, CommandError
from bpl_kernel.notation import NotationError
from bpl_kernel.notation.computing.supplies import MAX_ITEMS, too_many
from bpl_kernel.notation.describing import Symbol
from bpl_kernel.notation.explaining import Explanation, Names, explain

_RECORD = 'A space is a record such as die←["p":6⍴1r6 "A":[0 1 0 1 0 1] "X":1+⍳6].'
_CORRECTION = "To correct one, add a line such as  symbols: W matrix; g function"
_CELL = "text-align:left;vertical-align:baseline;padding:.15em .9em .15em 0;border:0;max-width:none"
_TABLE = "margin:0;font-size:inherit;table-layout:auto"
_BOX = "border-left:4px solid #3b7fd1;padding:.3em .9em;margin:0 0 .7em"
_FEW_SYMBOLS = 3  # a table of no more than these starts folded


class _Row(NamedTuple):
    heading: str
    tag: str
    text: str


def run(call: Call) -> None:
    if len(call.arguments) > 1 or (call.arguments and not re.fullmatch(r"[\w.]+", call.arguments[0])):
        raise CommandError(
            "Put the formula on the line under ]math. Only the name of a record goes beside it."
        )
    if not call.body.strip():
        raise CommandError("Put a formula on the line under ]math, such as P(A | B).")
    name = "".join(call.arguments)
    try:
        page = explain(call.body, _record(name, call.workspace) if name else _workspace(call.workspace))
    except NotationError as error:
        raise CommandError(str(error)) from None
    texts = [*map(_as_text, page.formulas), _symbols_as_text(page.symbols)]
    shown = "".join(map(_as_html, page.formulas)) + _symbols_as_html(page.symbols)
    call.display({"text/html": shown, "text/plain": "\n\n".join(filter(None, texts))})


def complete(call_arguments: tuple[str, ...], workspace: Workspace) -> list[str]:
    return [] if call_arguments[1:] else list(workspace.names(""))


def _workspace(workspace: Workspace) -> Names:
    def value(name: str) -> object:
        if workspace.is_function(name) is not False:
            return None
        if isinstance(count := workspace.value(f"≢,{name}"), int) and count > MAX_ITEMS:
            raise too_many(name)
        found = workspace.value(name)
        return None if found is None else _plain(found)

    return Names([name for name in workspace.names("") if name[0].isalpha()], value)


def _record(name: str, workspace: Workspace) -> Names:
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

    def field(key: str) -> object:
        found = fields[key]
        is_column = isinstance(found, Array) and found.text and len(found.items) in sizes
        return list(found.items) if isinstance(found, Array) and is_column else _plain(found)

    return Names(list(fields), field, name)


def _plain(value: Value) -> object:
    """Numbers in nested lists. Anything else is a word."""
    if not isinstance(value, Array) or value.text:
        return _item(value)
    items = [_item(item) for item in value.items]
    for axis in range(len(value.shape) - 1, 0, -1):
        width = value.shape[axis]
        items = [items[k * width : (k + 1) * width] for k in range(math.prod(value.shape[:axis]))]
    return items if value.shape else items[0]


def _item(value: Value) -> object:
    if isinstance(value, Array):
        return _item(value.items[0]) if not value.shape else value.text or literal(value)
    return literal(value) if isinstance(value, complex) else value


def _accents(text: str) -> int:
    return sum(map(bool, map(unicodedata.combining, text)))


def _rows(shown: Explanation) -> list[_Row]:
    width, code = max((len(case) for case, _ in shown.values), default=0), shown.code
    indent = "\n" + " " * (width + 3)
    values = "\n".join(
        f"{case:{width + _accents(case)}}   " + value.replace("\n", indent) if width else value
        for case, value in shown.values
    )
    rows = [
        _Row("Say", "div", shown.words),
        _Row("BPL", "pre", code.bpl),
        _Row("NumPy", "pre", code.numpy),
        _Row("" if code.bpl else "Code", "small" if code.bpl else "div", " ".join(code.notes)),
        _Row("Value", "pre" if width or "  " in values or "\n" in values else "strong", values),
        _Row("" if values else "Value", "div", shown.no_value),
    ]
    return [row for row in rows if row.text]


def _as_text(shown: Explanation) -> str:
    rows = [f"{heading:7}" + text.replace("\n", "\n" + " " * 7) for heading, _, text in _rows(shown)]
    return "\n".join([shown.latex, *rows])


def _symbols_as_text(symbols: tuple[Symbol, ...]) -> str:
    return "\n".join(f"{name} is {kind} ({why})" for name, kind, why in symbols)


def _table(rows: list[tuple[str, ...]]) -> str:
    """The first item of each row is its heading. Typesetting is kept out, since BPL has $ in it."""
    lines = (
        f'<tr style="background:none"><th scope="row" style="{_CELL};font-weight:normal">{heading}</th>'
        + "".join(f'<td style="{_CELL}">{cell}</td>' for cell in cells)
        + "</tr>"
        for heading, *cells in rows
    )
    return f'<table class="tex2jax_ignore mathjax_ignore" style="{_TABLE}">{"".join(lines)}</table>'


def _cell(tag: str, text: str) -> str:
    """A line of words that wraps is indented, so that it is seen as one."""
    style = "white-space:pre-wrap;margin:0" + ";padding-left:1.5em;text-indent:-1.5em" * (tag == "div")
    parts = text.splitlines() if tag == "div" else [text]
    return "".join(f'<{tag} style="{style}">{html.escape(part)}</{tag}>' for part in parts)


def _as_html(shown: Explanation) -> str:
    rows: list[tuple[str, ...]] = [(heading, _cell(tag, text)) for heading, tag, text in _rows(shown)]
    # A screen reader is given the words. It would read the bar of P(A | B) as “divides”.
    return (
        f'<div class="chambers-math" style="{_BOX}"><div role="math" aria-label="{html.escape(shown.words)}" '
        'style="font-size:1.15em;padding:.2em 0 .4em">'
        f'<span aria-hidden="true">\\(\\displaystyle {html.escape(shown.latex)}\\)</span></div>'
        f"{_table(rows)}</div>"
    )


def _symbols_as_html(symbols: tuple[Symbol, ...]) -> str:
    if not symbols:
        return ""
    groups: dict[tuple[str, str], list[str]] = {}
    for name, kind, why in symbols:
        groups.setdefault((kind, why), []).append(f"<code>{html.escape(name)}</code>")
    rows: list[tuple[str, ...]] = [
        (" ".join(names), *map(html.escape, taken)) for taken, names in groups.items()
    ]
    return (
        f'<details class="chambers-symbols" style="{_BOX}"{" open" * (len(symbols) > _FEW_SYMBOLS)}>'
        f"<summary>What each symbol was taken for, and why</summary>{_table(rows)}"
        f"<small>{_CORRECTION}</small></details>"
    )
