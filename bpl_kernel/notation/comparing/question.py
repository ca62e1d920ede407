"""The author's formula with its setting, ready for answers to be compared with it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.comparing.answers import answer_in, is_label
from bpl_kernel.notation.comparing.points import Key, OpenKey
from bpl_kernel.notation.comparing.remarks import without_words
from bpl_kernel.notation.lowering.core import Lowering
from bpl_kernel.notation.models.dependence import unhonoured
from bpl_kernel.notation.models.plan import plan_for
from bpl_kernel.notation.reading.reader import declare
from bpl_kernel.notation.setting import Setting, setting_of, with_fact
from bpl_kernel.notation.symbols import Symbols, is_model
from bpl_kernel.notation.tree import Name, Node


@dataclass(frozen=True, eq=False)
class Question:
    """`sort` is what the key is: a "value", a "distribution", or a "statement" to be matched whole.

    `label` is the name on the left of a key such as y = 2x + 1. `only` is its one random variable, if any.
    """

    setting: Setting
    key: Key
    sort: str
    label: str = ""
    only: str = ""

    def lowered(self, formula: Node, symbols: Symbols) -> Node:
        return Lowering(symbols, Name(self.only, "variable") if self.only else None, self.setting.defined)(
            formula
        )

    @cached_property
    def unused(self) -> tuple[str | Node, ...]:
        """The givens that no generated world obeys."""
        return (*self.setting.unused, *unhonoured(self.setting))


def question_for(key: str, given: Iterable[str] = (), symbols: Mapping[str, str] | None = None) -> Question:
    """Raises `NotationError` where a text cannot be read."""
    given = (given,) if isinstance(given, str) else tuple(given)
    setting = setting_of(given, symbols, without_words(key, declare(symbols)))
    offered = answer_in(key, setting, own=True)
    formula, label = offered.formula, offered.label
    named = isinstance(label, Name | t.Apply) and not {name.stem for name in label.names[:1]} & {
        name.stem for name in formula.names
    }
    unknown = (
        label is not None
        and is_label(label)
        and not (
            {n.key for n in label.names if n.kind in t.RANDOM}
            <= {n.key for part in (formula, *setting.facts) for n in part.names}
        )
    )
    if (label or offered.sides) and not ((named or unknown or setting.draws) and label):
        formula, label = offered.whole if not offered.within else offered.whole.children[0], None
    if offered.within:
        setting = with_fact(setting, offered.within) or replace(setting, unused=(*setting.unused, key))
    variables = (
        {
            name.key
            for part in (formula, *setting.facts)
            for name in Lowering(setting.symbols, defined=setting.defined)(part).names
            if name.kind == "variable" and is_model(setting.symbols, name)
        }
        if any(isinstance(node, t.Probability | t.Moment | t.Law) for node in formula.nodes)
        else set()
    )
    only = variables.pop() if len(variables) == 1 else ""
    only = only if len(only) == 1 else ""
    lowered = Lowering(setting.symbols, Name(only, "variable") if only else None, setting.defined)(formula)
    is_statement = isinstance(formula, t.Draw | t.Independent | t.Statements) or (
        isinstance(formula, t.Relation) and (not t.is_event(formula) or "=" in formula.operators)
    )
    sort = "statement" if is_statement else "distribution" if isinstance(formula, t.Distribution) else "value"
    opened = OpenKey(lowered, formula, setting, plan_for(setting, [lowered]))
    return Question(setting, opened, sort, label.stem if isinstance(label, Name) else "", only)
