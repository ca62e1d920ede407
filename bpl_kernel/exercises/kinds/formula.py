"""A formula, marked on its meaning and on a required form."""

from functools import lru_cache
from typing import Literal, Self

from bpl_kernel.exercises.kind import AnswerKey, Context, ExerciseError, Kind, Verdict, short_hash
from bpl_kernel.exercises.markup import code
from bpl_kernel.notation import NotationError
from bpl_kernel.notation.format1.comparing.comparison import Comparison
from bpl_kernel.notation.format1.comparing.form import Form
from bpl_kernel.notation.format1.comparing.seal import compare_sealed, seal, wants_whole
from bpl_kernel.notation.format1.fields import as_markdown, items, setting_from
from bpl_kernel.notation.format1.setting import Setting
from bpl_kernel.notation.format1.tree import Apply, Distribution, Name, Node, Relation
from bpl_kernel.notation.format1.writing.latex import to_latex
from bpl_kernel.notation.format1.writing.words import to_words


class Formula(Kind):
    given: str = ""
    symbols: str = ""
    using: str = ""
    without: str = ""
    needs: str = ""
    form: Literal["", "same", "any"] = ""

    @property
    def setting(self) -> Setting:
        return setting_from(self.given, self.symbols)

    @property
    def required(self) -> Form:
        return Form(items(self.using), items(self.without), items(self.needs))

    def prepare(self, answer: str, context: Context) -> Self:
        if not (self.using or self.without or self.needs or self.form):
            raise ExerciseError(
                "add `using:`, `without:`, `needs:` or `form: same`, so that typing the question back earns "
                "nothing; or `form: any` if the question holds no formula that equals the answer"
            )
        try:
            self.instructions()
        except NotationError as error:
            raise ExerciseError(str(error)) from None
        return self

    def instructions(self) -> str:
        facts = [f"${to_latex(self.setting.read(fact))}$" for fact in items(self.given)]
        sentences = [f"You are given {' and '.join(facts)}."] if facts else []
        sentences += ["Type one formula, in LaTeX or plain text.", *self.required.sentences(self.setting)]
        return " ".join(sentences)

    def make_key(self, answer: str, context: Context) -> AnswerKey:
        try:
            return seal(self.setting.read(answer), self.setting)
        except NotationError as error:
            raise ExerciseError(str(error)) from None

    def mark(self, key: AnswerKey, answer: str, context: Context) -> Verdict:
        return _mark(self, key, answer)

    def matches(self, key: AnswerKey, answer: str, context: Context) -> bool:
        try:
            offered = _sides(key, self.setting.read(answer), self.setting)[-1]
            return compare_sealed(key, offered, self.setting).equivalent
        except NotationError:
            return False


@lru_cache(maxsize=4096)  # a class gives the same few answers many times
def _mark(kind: Formula, key: str, answer: str) -> Verdict:
    setting = kind.setting
    try:
        formula = setting.read(answer)
    except NotationError as error:
        return Verdict(0, "That could not be read as a formula." + code(f"{error}\n\n"), meaning="unreadable")
    read = f"${to_latex(formula)}$, “{as_markdown(to_words(formula))}”"
    try:
        *before, formula = _sides(key, formula, setting)
        comparison = compare_sealed(key, formula, setting)
        if not comparison.equivalent:
            return _different(comparison, read)
        for side in before[1:] if before and _is_label(before[0], formula, kind) else before:
            if not compare_sealed(key, side, setting).equivalent:
                message = f"${to_latex(side)}$ is not what was asked for, so the equation does not hold."
                return Verdict(0, f"{message} Check that side, or leave it out.", read, "false equation")
    except NotationError as error:
        return Verdict(0, as_markdown(f"That could not be worked out. {error}"), read, "no value")
    breach = kind.required.breach(formula, setting)
    if not breach and kind.form == "same" and not comparison.same_shape:
        breach = "Translate what the question says directly, without rearranging it."
    if breach:
        return Verdict(
            0, f"That has the right value, but not the form asked for. {breach}", read, "wrong form"
        )
    return Verdict(1, read=read, meaning="right")


def _sides(key: str, answer: Node, setting: Setting) -> tuple[Node, ...]:
    """The sides of an equation that is given where one formula is wanted; otherwise the answer, whole."""
    is_equation = isinstance(answer, Relation) and set(answer.operators) == {"="}
    return answer.children if is_equation and not wants_whole(key, answer, setting) else (answer,)


def _is_label(left: Node, right: Node, kind: Formula) -> bool:
    """Whether `left` only gives `right` a name, as D*(x) does: one that stands for nothing else here."""
    name, arguments = (left.function, left.arguments) if isinstance(left, Apply) else (left, ())
    if not isinstance(name, Name) or left.loose or kind.setting.expand(left) != left:
        return False
    if isinstance(right, Distribution):  # x = N(0, 1) is a slip for x ∼ N(0, 1)
        return False
    listed = [
        kind.setting.read(text) for text in (*items(kind.given), *items(kind.using)) if text != "numbers"
    ]
    taken = {other.key for formula in (right, *listed) for other in formula.names}
    return name.key not in taken and all(argument in right.names for argument in arguments)


def _different(comparison: Comparison, read: str) -> Verdict:
    meaning = short_hash(comparison.meaning)
    if comparison.bare_law:
        return Verdict(0, as_markdown(comparison.bare_law), read, meaning)
    advice = as_markdown(comparison.mistake.advice) if comparison.mistake else ""
    parts = filter(None, [comparison.wrong_kind, str(comparison.counterexample or "")])
    message = "\n\n".join(map(as_markdown, parts)) or "That does not mean the same as the answer."
    return Verdict(0, message, read, meaning, advice=advice)
