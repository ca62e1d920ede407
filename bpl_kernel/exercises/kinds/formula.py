"""A formula, marked on its meaning and on a required form."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import ClassVar, Literal, Self

from bpl_kernel.exercises.grids import split
from bpl_kernel.exercises.kind import (
    AnswerKey,
    Context,
    ExerciseError,
    Kind,
    Language,
    Remark,
    Verdict,
    short_hash,
)
from bpl_kernel.exercises.markup import code
from bpl_kernel.notation import NotationError
from bpl_kernel.notation.comparing.answers import answer_in
from bpl_kernel.notation.comparing.comparison import Comparison, answer_to
from bpl_kernel.notation.comparing.form import Form
from bpl_kernel.notation.comparing.question import Question, question_for
from bpl_kernel.notation.comparing.stored import opened, stored
from bpl_kernel.notation.errors import Ambiguous, NotComputable, TooLarge
from bpl_kernel.notation.fields import as_markdown, items, kinds_in
from bpl_kernel.notation.giving.gathering import setting_of
from bpl_kernel.notation.setting import Setting
from bpl_kernel.notation.symbols import Symbols
from bpl_kernel.notation.tree import Name, Node, substitute
from bpl_kernel.notation.writing.latex import to_latex
from bpl_kernel.notation.writing.words import to_words

_PROVISIONAL = (
    "**Provisional.** It agrees in every case that your copy holds. Yours bends or jumps at places that "
    "those cases do not cover, and marking tries those too."
)


class Formula(Kind):
    language: ClassVar[Language] = "notation"
    follows: ClassVar[bool] = True

    given: str = ""
    symbols: str = ""
    using: str = ""
    without: str = ""
    needs: str = ""
    form: Literal["", "same", "any"] = ""

    @property
    def setting(self) -> Setting:
        """What the fields say, without what the model answer shows."""
        return setting_of(items(self.given), kinds_in(self.symbols))

    def required(self, symbols: Symbols) -> Form:
        return Form(symbols, items(self.using), items(self.without), items(self.needs))

    def prepare(self, answer: str, context: Context) -> Self:
        if not (self.using or self.without or self.needs or self.form):
            raise ExerciseError(
                "add `using:`, `without:`, `needs:` or `form: same`, so that typing the question back earns "
                "nothing; or `form: any` if the question holds no formula that equals the answer"
            )
        with _as_authors_slip():
            self.instructions()
        return self

    def instructions(self) -> str:
        setting = self.setting
        facts = [f"${to_latex(fact)}$" for fact in setting.givens]
        sentences = [f"You are given {' and '.join(facts)}."] if facts else []
        sentences += [
            "Type one formula, in LaTeX or plain text.",
            *self.required(setting.symbols).sentences(),
        ]
        return " ".join(sentences)

    def faults(self, answer: str, context: Context) -> Iterator[str]:
        if reason := _question(self, answer).undecidable():
            advice = "Mend it, or make the exercise `kind: written`."
            yield f"answers cannot be compared with `answer:`. {reason} {advice}"

    def remarks(self, answer: str, context: Context) -> Iterator[Remark]:
        question = _question(self, answer)
        if names := question.told_names():
            yield Remark(f"taken to be: {'; '.join(names)}. `symbols:` changes these", is_warning=False)

    def make_key(self, answer: str, context: Context) -> AnswerKey:
        with _as_authors_slip():
            return {"points": _stored(self, answer)}

    def make_wrong_key(self, answer: str, context: Context) -> AnswerKey:
        with _as_authors_slip():
            return {"points": _stored(self, answer, context.model)}

    def mark(self, key: AnswerKey, answer: str, context: Context) -> Verdict:
        if isinstance(key, str) and not context.model:
            return _mark_format_1(self, key, answer)
        return _mark(self, "" if context.model else key["points"], context.model, answer)

    def against(self, model: str, answer: str, context: Context) -> Verdict:
        with _as_authors_slip():
            return _mark(self, "", model, answer)

    def quoted(self, answer: str, cell: str, context: Context) -> str:
        """`cell` gives values to its names, as in `n=100, p=1/2`."""
        pairs = [[side.strip() for side in item.split("=")] for item in split(cell, ",") if item]
        if any(len(pair) != 2 for pair in pairs):
            raise ExerciseError("a formula's square brackets give values to its names, as in [n=100, p=1/2]")
        with _as_authors_slip():
            nodes = [[answer_in(side, self.setting).formula for side in pair] for pair in pairs]
            values = {name.key: value for name, value in nodes if isinstance(name, Name)}
            return to_latex(substitute(answer_in(answer, self.setting).formula, values))

    def matches(self, key: AnswerKey, answer: str, context: Context) -> bool:
        if isinstance(key, str):
            return _mark_format_1(Formula(given=self.given, symbols=self.symbols), key, answer).credit == 1
        return _is_equivalent(self, key["points"], answer)


@contextmanager
def _as_authors_slip() -> Iterator[None]:
    try:
        yield
    except NotationError as error:
        raise ExerciseError(str(error)) from None


def _question(kind: Formula, formula: str, model: str = "") -> Question:
    """With `model`, `formula` is a wrong answer to it, and its names are the model's."""
    listed = [text for text in items(kind.using) if text != "numbers"]
    return question_for(formula, items(kind.given), kinds_in(kind.symbols), listed, model)


_shared_question = lru_cache(maxsize=256)(_question)


@lru_cache(maxsize=256)
def _stored(kind: Formula, formula: str, model: str = "") -> str:
    return stored(_question(kind, formula, model))


def _read_as(formula: Node) -> str:
    return f"${to_latex(formula)}$, “{as_markdown(to_words(formula))}”"


def _unread(error: NotationError) -> Verdict:
    if isinstance(error, Ambiguous):
        message = "That can be read in two ways. Mend it, and it is marked at once."
        return Verdict(0, message + code(f"{error}\n\n"), undecided=True)
    return Verdict(0, "That could not be read as a formula." + code(f"{error}\n\n"), meaning="unreadable")


def _undecided(reason: str, read: str) -> Verdict:
    return Verdict(0, f"I cannot tell whether this is right. {as_markdown(reason)}", read, undecided=True)


@lru_cache(maxsize=4096)
def _is_equivalent(kind: Formula, points: str, answer: str) -> bool:
    try:
        found = Comparison(opened(points, items(kind.given)), answer)
    except NotationError:
        return False
    return (found.equivalent or found.false_side is not None) and not found.provisional


@lru_cache(maxsize=4096)  # a class gives the same few answers many times
def _mark(kind: Formula, points: str, model: str, answer: str) -> Verdict:
    """Marking has the author's `model`. A student's copy has only its `points`."""
    try:
        question = _shared_question(kind, model) if model else opened(points, items(kind.given))
    except NotComputable as error:
        return _undecided(f"{error.problem} {error.suggestion}", "")
    try:
        read = _read_as(answer_to(question, answer).whole)
    except NotationError as error:
        return _unread(error)
    try:
        comparison = Comparison(question, answer)
    except TooLarge as error:
        return _undecided(f"It could not be worked out. {error.problem} {error.suggestion}", read)
    except NotationError as error:
        return _undecided(f"{error.problem} {error.suggestion}", read)
    if comparison.decided and not comparison.equivalent:
        return _different(comparison, read)
    if breach := _breach(kind, question.setting.symbols, comparison.formula, comparison.same_shape):
        lead = "That has the right value, but not" if comparison.equivalent else "That does not have"
        return Verdict(0, f"{lead} the form asked for. {breach}", read, "wrong form")
    if not comparison.decided:
        return _undecided(comparison.reason, read)
    return Verdict(
        1, _PROVISIONAL * comparison.provisional, read, "right", provisional=comparison.provisional
    )


def _breach(kind: Formula, symbols: Symbols, formula: Node, same_shape: bool) -> str:
    direct = "Translate what the question says directly, without rearranging it."
    return kind.required(symbols).breach(formula) or direct * (kind.form == "same" and not same_shape)


def _different(comparison: Comparison, read: str) -> Verdict:
    if side := comparison.false_side:
        message = f"${to_latex(side)}$ is not what was asked for, so the equation does not hold."
        return Verdict(0, f"{message} Check that side, or leave it out.", read, "false equation")
    advice = comparison.stranger or (comparison.mistake.advice if comparison.mistake else "")
    parts = filter(None, [comparison.wrong_kind, str(comparison.counterexample or "")])
    message = "\n\n".join(map(as_markdown, parts)) or "That does not mean the same as the answer."
    return Verdict(0, message, read, short_hash(comparison.meaning), advice=as_markdown(advice))


def _mark_format_1(kind: Formula, key: str, answer: str) -> Verdict:
    from bpl_kernel.notation.format1.keys import check

    setting = kind.setting
    try:
        offered = answer_in(answer, setting)
    except NotationError as error:
        return _unread(error)
    read = _read_as(offered.whole)
    try:
        found = check(key, answer, items(kind.given), kinds_in(kind.symbols))
    except NotationError:
        return _undecided(
            "This copy is from an earlier version. A fresh copy, or marking, can check it.", read
        )
    if not found.equivalent:
        return Verdict(
            0, as_markdown(found.counterexample) or "That does not mean the same as the answer.", read
        )
    if breach := _breach(kind, setting.symbols, offered.formula, found.same_shape):
        return Verdict(
            0, f"That has the right value, but not the form asked for. {breach}", read, "wrong form"
        )
    return Verdict(1, read=read, meaning="right")
