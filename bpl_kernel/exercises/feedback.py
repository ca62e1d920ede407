"""A mark as a student reads it."""

from bpl_kernel.exercises.checker import Mark
from bpl_kernel.exercises.markup import AMBER, GREEN, RED, render
from bpl_kernel.exercises.proof_table import notes_in

# Each state has a sign and a word as well as a colour.
STATES = {
    "right": ("✓", "Right", GREEN),
    "partly": ("◐", "Partly right", AMBER),
    "wrong": ("✗", "Not yet", RED),
    "blank": ("○", "No answer yet", "#888888"),
    "unmarked": ("✎", "A person will mark this", "#3b7fd1"),
}


def points(number: float, places: int = 2) -> str:
    return f"{round(number, places):.10g}"


def headline(mark: Mark) -> str:
    sign, word, _ = STATES[mark.state]
    word += " so far" * mark.provisional
    earned = "it is worth" if mark.state == "unmarked" else f"{points(mark.score)} of"
    return f"{sign} {word}: {earned} {points(mark.points)} point{'s' * (mark.points != 1)}"


def _paragraphs(mark: Mark, footer: str) -> tuple[str, str]:
    read = f"Read as: {mark.read}" if mark.read else ""
    return "\n\n".join(filter(None, [read, mark.message])), footer


def as_text(mark: Mark, footer: str = "") -> str:
    body, footer = _paragraphs(mark, footer)
    return "\n\n".join(filter(None, [headline(mark), body, *notes_in(mark.html)[:1], footer]))


def as_bundle(mark: Mark, footer: str) -> dict[str, str]:
    """The mark as a notebook displays it."""
    return {"text/html": as_html(mark, footer), "text/plain": as_text(mark, footer)}


def as_html(mark: Mark, footer: str = "", offline: bool = False, title: str | None = None) -> str:
    """The mark in a box that takes its text colours from the page, so that it suits any theme."""
    colour = STATES[mark.state][2]
    body, footer = (render(text, offline) for text in _paragraphs(mark, footer))
    style = (
        f"border-left:4px solid {colour};background:{colour}14;padding:.5em .9em .1em;overflow-wrap:anywhere"
    )
    return (
        (
            f'<div class="chambers-mark" data-state="{mark.state}" role="status" style="{style}">'
            f'<p style="margin:0 0 .4em"><strong>{title or headline(mark)}</strong></p>'
            f"{body}{mark.html}{footer}</div>"
        )
        .replace("<p>", '<p style="margin:0 0 .4em">')
        .replace("<pre>", '<pre style="margin:0 0 .4em">')
    )
