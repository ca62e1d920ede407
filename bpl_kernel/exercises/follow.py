"""Credit for a right method on the student's own answer to an earlier part."""

from contextlib import suppress
from dataclasses import replace

from bpl_kernel.exercises import grids
from bpl_kernel.exercises.cells import plain
from bpl_kernel.exercises.exercise import Exercise, Source
from bpl_kernel.exercises.kind import Context, ExerciseError, Verdict
from bpl_kernel.exercises.references import with_answers
from bpl_kernel.notation import NotationError, compare, read_number


def followed(exercise: Exercise, answer: str, verdict: Verdict, context: Context) -> Verdict:
    """`verdict`, or a better one if `answer` follows from what the student gave for earlier parts."""
    method, kind = exercise.method, exercise.check.kind
    if verdict.credit == 1 or not (method or exercise.follows):
        return verdict
    if method is None:
        parts = " and ".join(f"({letter})" for letter in exercise.follows)
        later = f"At marking, a right method on your own answer to {parts} earns credit too."
        return replace(verdict, message=f"{verdict.message}\n\n{later}")
    used: dict[str, Source] = {}
    own: set[str] = set()

    def quote(name: str, cell: str) -> str:
        source = method.sources[name]
        model = source.quotes[cell]
        with suppress(ExerciseError):
            if name in context.earlier and (theirs := _theirs(source, context, cell)) != model:
                used[name] = source
                own.add(theirs)
                return theirs
        return model

    model = with_answers(method.answer, quote)
    if not used:
        return verdict
    try:
        again = kind.keeping(verdict, kind.against(model, answer, replace(context, model=model)))
    except ExerciseError:
        return verdict  # Their earlier answer leads nowhere, as a 0 does when it must be divided by.
    if again.undecided and verdict.undecided:
        return verdict
    letters = " and ".join(sorted(f"({source.letter})" for source in used.values()))
    theirs = f"your own answer{'s' * (len(used) > 1)} to {letters}"
    share = 1 if all(_is_right(source, context) for source in used.values()) else method.share
    if not share or (again.credit <= verdict.credit and not again.undecided):
        return verdict
    if (
        again.undecided
        or (verdict.undecided and share * again.credit < 1)
        or _shows_no_method(_gained(verdict, again) or [model], own)
    ):
        return Verdict(0, f"I cannot tell whether this follows from {theirs}.", verdict.read, undecided=True)
    credit = verdict.credit + share * (again.credit - verdict.credit)
    lead = "This follows" if again.credit == 1 else "Some of this follows"
    earns = (
        "so the method earns its marks" if share == 1 else f"which earns {share:.0%} of the marks for that"
    )
    return replace(again, credit=credit, message=f"{lead} from {theirs}, {earns}.\n\n{again.message}")


def _where(source: Source, context: Context) -> tuple[str, Context]:
    """The student's answer to `source`, and what marking it can use."""
    given = context.earlier[source.id.lower()]
    text = given.answer if source.check.kind.is_code else plain(given.answer)
    return text, Context(context.worker, given.surroundings, given.position, source.id, model=source.model)


def _theirs(source: Source, context: Context, cell: str) -> str:
    text, there = _where(source, context)
    return source.check.kind.quoted(text, cell, there)


def _is_right(source: Source, context: Context) -> bool:
    """An answer that was rounded within its tolerance was no slip."""
    return source.check.kind.mark(source.check.key, *_where(source, context)).credit == 1


def _gained(first: Verdict, again: Verdict) -> list[str]:
    """The cells of a table that are right only on the student's own earlier answers."""
    pairs = zip(first.cells, again.cells, strict=False)
    return [cell for (cell, old), (_, new) in pairs if new.credit > old.credit]


def _shows_no_method(gained: list[str], own: set[str]) -> bool:
    """Many wrong methods also turn 0 into 0, or 1 into 1."""
    given: set[int | None] = set()
    for text in own:
        rows = next(grids.readings(text)) if text.startswith(r"\begin{pmatrix}") else [[text]]
        if None not in (values := {_zero_or_one(cell) for row in rows for cell in row}):
            given |= values
    return bool(given) and all(_zero_or_one(text) in given for text in gained)


def _zero_or_one(text: str) -> int | None:
    with suppress(NotationError):
        value = read_number(text)
        return int(value) if value in (0, 1) else None
    with suppress(NotationError):
        return next((value for value in (0, 1) if compare(str(value), text).equivalent), None)
    return None
