"""Credit for a right method on the student's own answer to an earlier part."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from bpl_kernel.exercises.exercise import Exercise, Source
from bpl_kernel.exercises.kind import Context, ExerciseError, Verdict

REFERENCE = re.compile(r"<<\s*([\w-]+)\s*(?:\[([^\]<>]*)\])?\s*>>")


def with_answers(text: str, quote: Callable[[str, str], str | None], bracketed: bool = True) -> str:
    """`quote` is given a part's ID in lower case and any cell of it, and gives None for what is no part."""

    def replacement(reference: re.Match[str]) -> str:
        quoted = quote(reference[1].lower(), reference[2] or "")
        return reference[0] if quoted is None else f"({quoted})" if bracketed else quoted

    return REFERENCE.sub(replacement, text)


def followed(exercise: Exercise, answer: str, verdict: Verdict, context: Context) -> Verdict:
    """`verdict`, or a better one if `answer` follows from what the student gave for earlier parts."""
    method, kind = exercise.method, exercise.check.kind
    if method is None or verdict.credit == 1:
        return verdict
    used: dict[str, Source] = {}
    own: set[str] = set()

    def quote(name: str, cell: str) -> str:
        source = method.sources[name]
        model = source.check.kind.quoted(source.model, cell)
        with suppress(ExerciseError):
            if (theirs := source.check.kind.quoted(context.earlier.get(name, ""), cell)) != model:
                used[name] = source
                own.add(theirs)
                return theirs
        return model

    model = with_answers(method.answer, quote)
    if not used:
        return verdict
    try:
        again = kind.against(model, answer, replace(context, model=model))
    except ExerciseError:
        return verdict  # Their earlier answer leads nowhere, as a 0 does when it must be divided by.
    if again.undecided and verdict.undecided:
        return verdict
    letters = " and ".join(sorted(f"({source.letter})" for source in used.values()))
    theirs = f"your own answer{'s' * (len(used) > 1)} to {letters}"
    share = 1 if all(_is_right(name, source, context) for name, source in used.items()) else method.share
    if not share or (again.credit <= verdict.credit and not again.undecided):
        return verdict
    if (
        again.undecided
        or (verdict.undecided and share * again.credit < 1)
        or _shows_no_method(model, own, exercise)
    ):
        return Verdict(0, f"I cannot tell whether this follows from {theirs}.", verdict.read, undecided=True)
    credit = verdict.credit + share * (again.credit - verdict.credit)
    lead = "This follows" if again.credit == 1 else "Some of this follows"
    earns = (
        "so the method earns its marks" if share == 1 else f"which earns {share:.0%} of the marks for that"
    )
    return replace(again, credit=credit, message=f"{lead} from {theirs}, {earns}.\n\n{again.message}")


def _is_right(name: str, source: Source, context: Context) -> bool:
    """An answer that was rounded within its tolerance was no slip."""
    theirs = replace(context, salt=source.id, model=source.model)
    return source.check.kind.mark(source.check.key, context.earlier[name], theirs).credit == 1


def _shows_no_method(model: str, own: set[str], exercise: Exercise) -> bool:
    """Many wrong methods also turn 0 into 0, or 1 into 1."""
    with suppress(ExerciseError):
        return exercise.check.kind.quoted(model, "") in own & {"0", "1"}
    return False
