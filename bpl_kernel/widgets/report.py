"""The words under a lab's picture, as HTML and as plain text."""

from base64 import b64encode
from html import escape
from importlib.resources import files
from typing import Any

from bpl_kernel.widgets.lab import Frame
from bpl_kernel.widgets.picture import HEIGHT, WIDTH
from bpl_kernel.widgets.text import formula_html, formula_text

STYLE = f"<style>{files(__package__).joinpath('lab.css').read_text(encoding='utf-8')}</style>"


def title_html(title: str) -> str:
    return f'<p class="chambers-lab-title"><strong>{escape(title)}</strong></p>'


def notice_html(message: str, good: bool = False) -> str:
    kind, sign = ("agrees", "✓") if good else ("differs", "✗")
    first, _, rest = message.partition("\n")
    details = f"<pre>{escape(rest)}</pre>" if rest else ""
    return f'<div class="chambers-lab-notice chambers-{kind}">{sign} {escape(first)}{details}</div>'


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


def still(title: str, frame: Frame, png: bytes) -> dict[str, Any]:
    """A MIME bundle for wherever widgets cannot run. A live lab's style sheet hides it."""
    data = b64encode(png).decode()
    size = f'width="{WIDTH * len(frame.panels)}" height="{HEIGHT}"'
    image = f'<img src="data:image/png;base64,{data}" {size} alt="{escape(frame.description)}">'
    lines = [title, frame.verdict, *map(formula_text, frame.formulas), frame.description, frame.code]
    return {
        "text/html": f'<div class="chambers-lab chambers-still">{STYLE}{title_html(title)}{image}'
        f"{report_html(frame)}</div>",
        "image/png": data,
        "text/plain": "\n".join(line for line in lines if line),
    }
