"""Self-contained HTML pages from the templates. Everything is escaped unless a function here made it."""

import hashlib
import mimetypes
import re
from base64 import b64encode
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from bpl_kernel.course.formats.checks import Assignment, Entry
from bpl_kernel.course.gradebook.book import Gradebook
from bpl_kernel.course.gradebook.report import model_of, question_of
from bpl_kernel.course.marking.answers.choice import is_written
from bpl_kernel.course.marking.mark import Marked
from bpl_kernel.course.notes import counted
from bpl_kernel.exercises import feedback
from bpl_kernel.exercises.checker import Mark
from bpl_kernel.exercises.markup import illustrated, render

MAX_IMAGE_BYTES = 5 << 20
_TEMPLATES = Path(__file__).parent / "templates"
_PICTURE_LINE = re.compile(r"^⍝ picture \w+[ \t]*$", re.MULTILINE)
_PICTURE_LINK = re.compile(r"!\[([^\]\n]*)\]\(picture:\w+[^)\n]*\)")


class Typesetter:
    """A chamber's questions and its students' answers as HTML, with their pictures inside."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._authored: dict[tuple[str, bool], Markup] = {}

    def _image(self, address: str, is_private: bool) -> str:
        """A question shows only pictures that are in the release, since a student can edit it."""
        path = PurePosixPath(unquote(re.split(r"[?#]", address)[0]))
        file, kind = self._book.edition.chamber.folder / path, mimetypes.guess_type(path)[0] or ""
        is_inside = is_private and not path.is_absolute() and ".." not in path.parts
        if not (is_inside or str(path) in self._book.assignment.files) or not kind.startswith("image/"):
            return ""
        is_small = file.is_file() and file.stat().st_size <= MAX_IMAGE_BYTES
        return f"data:{kind};base64,{b64encode(file.read_bytes()).decode()}" if is_small else ""

    def authored(self, markdown: str, is_private: bool = False) -> Markup:
        """Model answers and solutions are private, and may show any picture in the chamber's folder."""
        if (key := (markdown, is_private)) not in self._authored:
            self._authored[key] = Markup(illustrated(markdown, partial(self._image, is_private=is_private)))
        return self._authored[key]

    def guide(self, entry: Entry, model: str) -> Markup:
        """A written exercise's model answer is prose for the marker."""
        return self.authored(model, True) if is_written(entry) else Markup("<pre>{}</pre>").format(model)

    def answer(self, entry: Entry, mark: Mark) -> Markup:
        uris = {f"picture:{p.name}": self._book.store.picture(p).uri for p in mark.pictures}
        if is_written(entry):
            html = Markup(illustrated(mark.answer, lambda address: uris.get(address, ""), is_answer=True))
        else:
            html = Markup("<pre>{}</pre>").format(as_typed(mark))
        rest = (uri for uri in uris.values() if uri not in html)
        return html + Markup().join(
            Markup('<img src="{}" alt="A picture in the answer">').format(u) for u in rest
        )


def as_typed(mark: Mark) -> str:
    """The answer without the names that marking gave its pictures."""
    text = _PICTURE_LINE.sub("", mark.answer) if mark.pictures else mark.answer
    return _PICTURE_LINK.sub("(picture)", text).strip("\n")


def _problems_in(assignment: Assignment, answers: Sequence[Marked]) -> list[list[tuple[Entry, Marked]]]:
    """The parts of each problem together, and each other exercise alone."""
    problems: dict[tuple[bool, str], list[tuple[Entry, Marked]]] = {}
    for entry, marked in zip(assignment.entries, answers, strict=False):
        part = entry.variants[0].part
        problems.setdefault((bool(part), part.problem if part else entry.id), []).append((entry, marked))
    return list(problems.values())


def _stem_and_rest(entry: Entry, marked: Marked) -> tuple[str, str]:
    """As the student saw them. The stem is empty if both have been corrected since."""
    question, exercise = question_of(entry, marked), entry.variants[marked.variant or 0]
    if exercise.part is None:
        return "", question
    if question.endswith(rest := f"\n\n{exercise.question}"):
        return question.removesuffix(rest), rest
    stem = exercise.part.stem * question.startswith(f"{exercise.part.stem}\n\n")
    return stem, question.removeprefix(stem)


def _solution_of(entry: Entry, marked: Marked) -> str:
    """Empty where it would work through other numbers than the student's."""
    return "" if marked.variant is None else entry.variants[marked.variant].solution


def _name_of(entry: Entry) -> str:
    exercise = entry.variants[0]
    if part := exercise.part:
        return f"{part.title or part.problem} ({part.letter})" + f": {exercise.title}" * bool(exercise.title)
    return exercise.title or exercise.id


def _headline(mark: Mark) -> str:
    # "Not yet" suits a notebook, where the student can try again.
    return feedback.headline(mark).replace("Not yet", "Not right").replace("No answer yet", "No answer")


@cache
def _script() -> str:
    return (_TEMPLATES / "keys.js").read_text(encoding="utf-8")


@cache
def content_policy() -> str:
    """A page loads nothing, and runs only our one script."""
    digest = b64encode(hashlib.sha256(_script().encode()).digest()).decode()
    return (
        f"default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-{digest}'; "
        "form-action 'self'; base-uri 'none'"
    )


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "markdown": lambda text: Markup(render(text)),
        "comment": lambda text: Markup(illustrated(text, lambda _: "", is_answer=True).strip()),
        "points": feedback.points,
        "counted": counted,
        "sentence": lambda text: f"{text}".rstrip(".") + ".",
        "segment": lambda text: quote(text, safe=""),
        "headline": _headline,
        "as_typed": as_typed,
        "name": _name_of,
    }
    environment.tests["prose"] = is_written
    environment.globals |= {
        "zip": zip,
        "question_of": question_of,
        "model_of": model_of,
        "solution_of": _solution_of,
        "problems_in": _problems_in,
        "stem_and_rest": _stem_and_rest,
        "content_policy": content_policy(),
        "script": Markup(_script()),
    }
    return environment


def page(template: str, **values: object) -> str:
    # In batches, since a large class's table is otherwise held as a hundred thousand small strings.
    pieces = _templates().get_template(f"{template}.html").stream(values)
    pieces.enable_buffering(1000)
    return "".join(pieces)
