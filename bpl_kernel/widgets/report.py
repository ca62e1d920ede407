"""The words under a lab's picture, as HTML and as plain text."""

from base64 import b64encode
from collections.abc import Mapping
from html import escape
from importlib.resources import files
from typing import Any

from bpl_kernel.widgets.lab import Frame
from bpl_kernel.widgets.layout import HEIGHT, WIDTH
from bpl_kernel.widgets.picture import Picture
from bpl_kernel.widgets.text import formula_html, formula_text

STYLE = f"<style>{files(__package__).joinpath('lab.css').read_text(encoding='utf-8')}</style>"


def title_html(title: str) -> str:
    return f'<p class="chambers-lab-title"><strong>{escape(title)}</strong></p>'


def notice_html(message: str, good: bool = False) -> str:
    kind, sign = ("agrees", "✓") if good else ("differs", "✗")
    first, _, rest = message.partition("\n")
    details = f"<pre>{escape(rest)}</pre>" if rest else ""
    return f'<div class="chambers-lab-notice chambers-{kind}">{sign} {escape(first)}{details}</div>'


def _typed(options: Mapping[str, str]) -> str:
    return " ".join(f"{option}={text}" for option, text in options.items())


def offer_html(exercise: str, settings: Mapping[str, str], count: int) -> str:
    """JupyterLab's extension moves these into the answer cell. Elsewhere the student copies them."""
    return (
        f'<span data-exercise="{escape(exercise)}" data-count="{count}">Put this in the answer cell: '
        f"<code>{escape(_typed(settings))}</code></span>"
    )


def asleep_html(name: str, options: Mapping[str, str], exercise: str) -> str:
    """The style sheet shows this in place of the controls, once the lab's kernel has gone."""
    line = escape(f"]lab {name} {_typed(options)}".strip() + f" for {exercise}" * bool(exercise))
    first = "Run the cells that it uses, and then its own," if "use" in options else "Run its cell"
    return (
        f'<div class="chambers-lab-notice">This lab is asleep, because its kernel stopped or restarted. '
        f"{first} to wake it. To come back to these settings, make that cell<pre>{line}</pre></div>"
    )


def report_html(frame: Frame) -> str:
    formulas = "".join(f'<div class="chambers-lab-formula">{formula_html(f)}</div>' for f in frame.formulas)
    source = escape(_aligned(frame.code))
    code = f'<div class="chambers-lab-code">The BPL that ran<pre>{source}</pre></div>'
    return (
        (notice_html(frame.verdict, frame.agrees) if frame.verdict else "")
        + f'{formulas}<p class="chambers-lab-words">{escape(frame.description)}</p>'
        + (code if frame.code else "")
    )


def _aligned(code: str) -> str:
    """`code` with its trailing comments in one column."""
    lines = [line.partition("  ⍝") for line in code.splitlines()]
    width = max((len(start.rstrip()) for start, mark, _ in lines if mark), default=0)
    return "\n".join(start.rstrip().ljust(width if mark else 0) + mark + rest for start, mark, rest in lines)


def still(title: str, frame: Frame, picture: Picture) -> dict[str, Any]:
    """A MIME bundle for wherever widgets cannot run. A live lab's style sheet hides it."""
    images = "".join(
        f'<img src="data:image/png;base64,{b64encode(picture.png(index)).decode()}" width="{WIDTH}" '
        f'height="{HEIGHT}" alt="{escape(panel.title if index else frame.description)}">'
        for index, panel in enumerate(frame.panels)
    )
    lines = [title, frame.verdict, *map(formula_text, frame.formulas), frame.description, frame.code]
    return {
        "text/html": f'<div class="chambers-lab chambers-still">{STYLE}{title_html(title)}{images}'
        f"{report_html(frame)}</div>",
        "image/png": b64encode(picture.png()).decode(),
        "text/plain": "\n".join(line for line in lines if line),
    }
