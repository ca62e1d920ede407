"""Turns an author's draft into an exercise that can be checked, and proves that it works."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from bpl_kernel.exercises.checker import mark_answer
from bpl_kernel.exercises.draft import Draft
from bpl_kernel.exercises.exercise import Check, Exercise, Method, Mistake, Source
from bpl_kernel.exercises.kind import Context, ExerciseError, Remark
from bpl_kernel.exercises.loading import Loading
from bpl_kernel.exercises.references import parts_named, with_answers
from bpl_kernel.interpreter.errors import BplError

REMARKED_DRAWS = 2


def _check(draft: Draft, context: Context) -> Check:
    with _blaming("the exercise cannot be set up"):
        digests = Loading(data=draft.kind.data).digests(context.worker)
        kind = draft.kind.model_copy(update={"digests": digests}).prepare(draft.answer, context)
    with _blaming("mend `answer:`"):
        return Check(kind, kind.make_key(draft.answer, context))


def _for(draft: Draft, context: Context) -> Context:
    return replace(context, salt=draft.id, memo={}, model=draft.answer)


class _Sources:
    """The earlier parts that a draft names, compiled."""

    def __init__(self, draft: Draft, context: Context) -> None:
        self._found: dict[str, tuple[Source, Context]] = {}
        for each in draft.sources:
            there = replace(context, position=each.position)
            try:
                source = resolved(each, there)
                there, letter = _for(source, there), each.part.letter if each.part else ""
                check = _check(source, there)
            except ExerciseError:
                raise ExerciseError(f"it uses <<{each.id}>>, which has a fault; mend that first") from None
            self._found[each.id.lower()] = Source(each.id, letter, check, source.answer, {}), there

    def quote(self, name: str, cell: str) -> str | None:
        if name not in self._found:
            return None
        source, there = self._found[name]
        if cell not in source.quotes:
            with _blaming(f"<<{source.id}>> cannot be used"):
                source.quotes[cell] = source.check.kind.quoted(source.model, cell, there)
        return source.quotes[cell]

    def put_in(self, draft: Draft) -> Draft:
        if not draft.sources:
            return draft
        answer = with_answers(draft.answer, self.quote)
        wrongs = tuple(
            replace(wrong, answer=with_answers(wrong.answer, self.quote)) for wrong in draft.wrongs
        )
        solution = with_answers(draft.solution, self.quote, is_prose=True)
        return replace(draft, answer=answer, wrongs=wrongs, solution=solution, sources=())

    def named_in(self, text: str) -> dict[str, Source]:
        return {name: self._found[name][0] for name in parts_named(text) if name in self._found}


def resolved(draft: Draft, context: Context) -> Draft:
    """With the model answers to earlier parts in place of their names."""
    return _Sources(draft, context).put_in(draft)


def compile_exercise(written: Draft, context: Context) -> Exercise:
    earlier = _Sources(written, context)
    draft, sources = earlier.put_in(written), earlier.named_in(written.answer)
    context = _for(draft, context)
    visible = _check(draft, context)
    kind = visible.kind
    with _blaming("the exercise cannot be set up"):
        hidden = kind.hide(draft.answer, context)
    with _blaming("mend `answer:`"):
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
        part=draft.part,
        follows=tuple(sorted(source.letter for source in sources.values() if draft.follow)),
        hidden=more,
        model=kind.solution(
            kind.worked_out(draft.answer) if sources or draft.variant.drawn else draft.answer
        ),
        solution=draft.solution,
        rubric=draft.rubric,
        method=Method(written.answer, draft.follow, sources) if sources else None,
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
    if not draft.variant.drawn:
        yield from filter(None, _confusions(draft, exercise, context))


def _confusions(draft: Draft, exercise: Exercise, context: Context) -> Iterator[str]:
    """For each `wrong:`, why it is not marked as its author says; or ""."""
    for wrong in draft.wrongs:
        mark = mark_answer(exercise, wrong.answer, context)
        others = [other.why for other in draft.wrongs if other.why not in ("", wrong.why)]
        if mark.state == "right" and wrong.credit != 1:
            yield f"`wrong: {wrong.answer}` earns full marks; remove it, or add a case that tells it apart"
        elif mark.state == "unmarked":
            yield f"`wrong: {wrong.answer}` cannot be marked; mend it or remove it. {mark.message}"
        elif mark.message.startswith(tuple(others)):
            yield f"`wrong: {wrong.answer}` cannot be told from an earlier `wrong:`; remove one of them"
        else:
            yield ""


def remarks(draft: Draft, exercise: Exercise, context: Context) -> Iterable[Remark]:
    """What the exercise's kind has to tell its author."""
    return exercise.check.kind.remarks(draft.answer, replace(context, salt=draft.id, memo={}))


@dataclass
class Compiled:
    """An exercise's variants. Each fault and remark comes after the words that say which variant it is in."""

    exercises: list[Exercise] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    faults: list[tuple[str, str]] = field(default_factory=list)
    remarks: dict[Remark, str] = field(default_factory=dict)


def compile_variants(drafts: list[Draft], context: Context, prove: bool) -> Compiled:
    """With `prove`, each variant's answers are tried as well."""
    done = Compiled()
    for number, draft in enumerate(drafts, start=1):
        drawn = draft.variant.drawn
        where = f"drawn with {draft.variant}" if drawn else f"variant {number}" * (len(drafts) > 1)
        try:
            done.exercises.append(compile_exercise(draft, context))
            done.drafts.append(draft := resolved(draft, context) if prove else draft)
            found = list(faults(draft, done.exercises[-1], context)) if prove else []
        except ExerciseError as error:
            found = [str(error)]
        found += ["give every variant the same `points:`"] * (draft.points != drafts[0].points)
        mend = "\nOther draws work, so a `where:` line could rule this one out." * (drawn and number > 1)
        done.faults += [(where, fault + mend) for fault in found]
        if len(done.exercises) < number or (drawn and found):
            return done
        if prove and (not drawn or number <= REMARKED_DRAWS):
            for remark in remarks(draft, done.exercises[-1], context):
                done.remarks.setdefault(remark, "" if drawn else where)
    if prove and drafts[0].variant.drawn:
        _note_coincidences(done.drafts, done, context)
    return done


def _note_coincidences(drafts: list[Draft], done: Compiled, context: Context) -> None:
    """A mistake that gives the right number for only some draws is no fault of its own."""
    tried = [list(_confusions(*pair, context)) for pair in zip(drafts, done.exercises, strict=True)]
    for texts in zip(*tried, strict=True):
        found = [(f"drawn with {d.variant}", text) for d, text in zip(drafts, texts, strict=True) if text]
        if len(found) == len(drafts):
            done.faults.append(found[0])
        elif found:
            where, text = found[0]
            mend = f"That is so for {len(found)} of {len(drafts)} draws, which a `where:` line could rule out"
            done.remarks[Remark(f"{text.partition('; ')[0]}. {mend}")] = where


@contextmanager
def _blaming(what: str) -> Iterator[None]:
    try:
        yield
    except (ExerciseError, BplError) as error:
        raise ExerciseError(f"{what}: {error}") from None
