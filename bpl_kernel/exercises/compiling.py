"""Turns an author's draft into an exercise that can be checked, and proves that it works."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from bpl_kernel.exercises.checker import mark_answer
from bpl_kernel.exercises.draft import Draft
from bpl_kernel.exercises.exercise import Check, Exercise, Mistake
from bpl_kernel.exercises.kind import Context, ExerciseError, Remark
from bpl_kernel.interpreter.errors import BplError


def compile_exercise(draft: Draft, context: Context) -> Exercise:
    context = replace(context, salt=draft.id, memo={}, model=draft.answer)
    with _blaming("the exercise cannot be set up"):
        kind = draft.kind.prepare(draft.answer, context)
        hidden = kind.hide(draft.answer, context)
    with _blaming("mend `answer:`"):
        visible = Check(kind, kind.make_key(draft.answer, context))
        more = Check(hidden, hidden.make_key(draft.answer, context)) if hidden else None
    mistakes = []
    for wrong in draft.wrongs:
        with _blaming(f"mend `wrong: {wrong.answer}`"):
            mistakes.append(Mistake(kind.make_wrong_key(wrong.answer, context), wrong.why, wrong.credit))
    return Exercise(
        draft.id,
        draft.title,
        draft.points,
        draft.ask,
        draft.starter or kind.starter(),
        draft.hints,
        draft.praise,
        visible,
        tuple(mistakes),
        checks_more=more is not None,
        hidden=more,
        model=kind.solution(draft.answer),
    )


def faults(draft: Draft, exercise: Exercise, context: Context) -> Iterator[str]:
    """What makes the exercise unfit to release, tried on a copy that has been through a checks file."""
    exercise = Exercise.from_json(exercise.to_json())
    if exercise.check.kind.by_person:
        return
    yield from exercise.check.kind.faults(draft.answer, context)
    model = mark_answer(exercise, exercise.model, context)
    if model.state != "right":
        reason = "it is the same as `starter:`" if model.state == "blank" else model.message
        yield f"the model answer does not earn full marks; mend `answer:`. {reason}"
    if (
        exercise.starter
        and mark_answer(replace(exercise, starter=""), exercise.starter, context).state == "right"
    ):
        yield "the starter is already a right answer; take the answer out of `starter:`"
    for wrong in draft.wrongs:
        mark = mark_answer(exercise, wrong.answer, context)
        if mark.state == "right":
            yield f"`wrong: {wrong.answer}` earns full marks; remove it, or add a case that tells it apart"
        elif mark.state == "unmarked":
            yield f"`wrong: {wrong.answer}` cannot be marked; mend it or remove it. {mark.message}"
        elif any(wrong.why != other.why and mark.message.startswith(other.why) for other in draft.wrongs):
            yield f"`wrong: {wrong.answer}` cannot be told from an earlier `wrong:`; remove one of them"


def remarks(draft: Draft, exercise: Exercise, context: Context) -> Iterable[Remark]:
    """What the exercise's kind has to tell its author."""
    return exercise.check.kind.remarks(draft.answer, replace(context, salt=draft.id, memo={}))


@contextmanager
def _blaming(what: str) -> Iterator[None]:
    try:
        yield
    except (ExerciseError, BplError) as error:
        raise ExerciseError(f"{what}: {error}") from None
