"""The one checker: the notebook, `chambers check` and `chambers grade` all mark through `mark_answer`."""

from dataclasses import dataclass, replace
from typing import Literal

from bpl_kernel.exercises.cells import plain, uncommented
from bpl_kernel.exercises.exercise import Exercise
from bpl_kernel.exercises.follow import followed
from bpl_kernel.exercises.kind import Context, Kind, Verdict
from bpl_kernel.exercises.loading import table_for
from bpl_kernel.exercises.markup import code
from bpl_kernel.exercises.pictures import Picture
from bpl_kernel.exercises.program import RAN_CLEANLY, ProgramKind
from bpl_kernel.exercises.regrouping import regrouping
from bpl_kernel.exercises.slips import slip
from bpl_kernel.interpreter.errors import BplError

MAX_ANSWER_CHARACTERS = 20_000
FAILS_HIDDEN = "It fails a check that runs only at marking. Does it work for every input?"
State = Literal["right", "partly", "wrong", "blank", "unmarked"]


@dataclass(frozen=True)
class Mark:
    """`message` and `read` are Markdown. `program` is the answer's BPL, if it ran without an error.

    `answer` names each of its `pictures`, so two answers are the same only if their pictures are.
    """

    exercise: str
    state: State
    score: float
    points: float
    answer: str = ""
    message: str = ""
    read: str = ""
    meaning: str = ""
    html: str = ""
    program: str = ""
    pictures: tuple[Picture, ...] = ()
    provisional: bool = False


def state_of(credit: float) -> State:
    return "right" if credit == 1 else "partly" if credit else "wrong"


def is_blank(exercise: Exercise, answer: str) -> bool:
    return uncommented(answer).split() in ([], uncommented(exercise.starter).split())


def mark_answer(exercise: Exercise, answer: str, context: Context) -> Mark:
    """Mark `answer` on the visible checks, and on the hidden ones if `exercise` holds them."""
    kind = exercise.check.kind
    if kind.by_person and len(answer) > MAX_ANSWER_CHARACTERS:
        message = f"Only the first {MAX_ANSWER_CHARACTERS:,} characters are shown to the marker."
        return Mark(exercise.id, "unmarked", 0, exercise.points, answer[:MAX_ANSWER_CHARACTERS], message)
    if len(answer) > MAX_ANSWER_CHARACTERS:
        message = (
            f"An answer can have at most {MAX_ANSWER_CHARACTERS:,} characters; this has {len(answer):,}."
        )
        return Mark(
            exercise.id, "wrong", 0, exercise.points, answer[:200] + " …", message, meaning="too long"
        )
    if is_blank(exercise, answer):
        return Mark(exercise.id, "blank", 0, exercise.points)
    if kind.by_person and not kind.is_code:
        return Mark(exercise.id, "unmarked", 0, exercise.points, answer)
    context = replace(context, salt=exercise.id, memo={}, model=exercise.model)
    text = answer if kind.is_code else plain(answer)
    verdict = _changed_data(kind, context) or followed(
        exercise, text, _verdict(exercise, text, context), context
    )
    named = "".join(f"\n⍝ picture {picture.name}" for picture in verdict.pictures)
    return Mark(
        exercise.id,
        "unmarked" if verdict.undecided else state_of(verdict.credit),
        round(verdict.credit * exercise.points, 4),
        exercise.points,
        answer.strip("\n") + named,
        verdict.message.strip(),
        verdict.read,
        verdict.meaning,
        verdict.html,
        context.memo.get(RAN_CLEANLY, ""),
        verdict.pictures,
        verdict.provisional,
    )


def may_differ_for_student(exercise: Exercise, mark: Mark) -> bool:
    """Whether the hidden checks, or a method beside them, may have had a part in `mark`."""
    if not exercise.hidden or mark.state == "right":
        return False
    return bool(exercise.method) or mark.message.startswith(FAILS_HIDDEN)


def _changed_data(kind: Kind, context: Context) -> Verdict | None:
    """Only a student's own copy of a file can differ from the one that the key was made with."""
    for line, digest in zip(kind.data, kind.digests, strict=True) if isinstance(kind, ProgramKind) else ():
        try:
            problem = "the data in it has changed" * (table_for(line, context.worker)[1].digest != digest)
        except BplError as error:
            problem = error.message
        if problem:
            mend = "Get a fresh copy of the file to check your answer here; marking uses the original."
            return Verdict(
                0, f"{code(f']data {line}')} is not as it was given: {problem}. {mend}", undecided=True
            )
    return None


def _verdict(exercise: Exercise, answer: str, context: Context) -> Verdict:
    kind = exercise.check.kind
    verdict = kind.mark(exercise.check.key, answer, context)
    if verdict.undecided:
        return replace(verdict, credit=0)
    mistake = None
    if verdict.credit < 1:
        mistake = next((m for m in exercise.mistakes if kind.matches(m.key, answer, context)), None)
        lead = mistake.why if mistake else _advice(exercise, answer, verdict, context)
        verdict = replace(verdict, message=f"{lead}\n\n{verdict.message}")
    if mistake and mistake.credit == 1:
        return Verdict(1, mistake.why or exercise.praise, verdict.read, verdict.meaning)
    if mistake and mistake.credit is not None:
        return replace(verdict, credit=mistake.credit)
    if exercise.hidden and verdict.credit:
        hidden = exercise.hidden.kind.mark(exercise.hidden.key, answer, context)
        if hidden.credit < verdict.credit:
            # The hidden check's own message would give its inputs away.
            return replace(hidden, message=FAILS_HIDDEN, read="", html="")
    if verdict.credit == 1:
        return replace(verdict, message=f"{exercise.praise}\n\n{verdict.message}")
    return verdict


def _advice(exercise: Exercise, answer: str, verdict: Verdict, context: Context) -> str:
    kind = exercise.check.kind
    if not kind.is_code:
        return verdict.advice

    def is_right(other: str) -> bool:
        return kind.mark(exercise.check.key, other, replace(context, memo={})).credit == 1

    is_worth_trying = context.can_be_mended and RAN_CLEANLY in context.memo and not verdict.credit
    return (
        (is_worth_trying and regrouping(answer, is_right)) or verdict.advice or slip(answer, verdict.message)
    )
