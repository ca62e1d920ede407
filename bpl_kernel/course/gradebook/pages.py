"""Self-contained HTML pages from the templates. Everything is escaped unless a filter here made it."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from bpl_kernel.course.gradebook.report import model_of, question_of
from bpl_kernel.exercises import feedback
from bpl_kernel.exercises.checker import Mark
from bpl_kernel.exercises.markup import render


def _verdict(mark: Mark) -> Markup:
    # "Not yet" suits a notebook, where the student can try again.
    title = feedback.headline(mark).replace("Not yet", "Not right").replace("No answer yet", "No answer")
    return Markup(feedback.as_html(mark, offline=True, title=title))


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "markdown": lambda text: Markup(render(text)),
        "verdict": _verdict,
        "points": feedback.points,
    }
    environment.globals |= {"zip": zip, "question_of": question_of, "model_of": model_of}
    return environment


def page(template: str, **values: object) -> str:
    return _templates().get_template(f"{template}.html").render(values)
