"""The author's formula with its setting, ready for answers to be compared with it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.comparing.answers import Answer, answer_in
from bpl_kernel.notation.comparing.points import Key, OpenKey
from bpl_kernel.notation.comparing.probe import Probe
from bpl_kernel.notation.comparing.remarks import without_words
from bpl_kernel.notation.comparing.verdict import EQUAL, decide
from bpl_kernel.notation.giving.gathering import setting_of, setting_with
from bpl_kernel.notation.lowering.core import Lowering
from bpl_kernel.notation.models.dependence import unhonoured
from bpl_kernel.notation.models.plan import plan_for
from bpl_kernel.notation.reading.reader import declare, read
from bpl_kernel.notation.setting import Setting, entry_of
from bpl_kernel.notation.symbols import CALLED, CONVENTION, KINDS, Symbols, is_model
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.writing.latex import to_latex


@dataclass(frozen=True, eq=False)
class Question:
    """`sort` is what the key is: a "value", a "set", a "distribution", or a "statement" to be matched whole.

    `label` is the name on the left of a key such as y = 2x + 1, and `within` the range that follows one, as
    LaTeX. `only` is its one random variable, if any. `listed` are names that the question offers for use.
    """

    setting: Setting
    key: Key
    sort: str
    label: str = ""
    only: str = ""
    within: str = ""
    listed: frozenset[str] = frozenset()

    def lowered(self, formula: Node, symbols: Symbols) -> Node:
        return _lowering(self.setting, symbols, self.only)(formula)

    @cached_property
    def unused(self) -> tuple[str, ...]:
        """The givens that no generated world obeys."""
        return (*self.setting.unused, *map(to_latex, unhonoured(self.setting)))

    def why_not_obeyed(self) -> str:
        given = self.unused[0] if self.unused else self.key.rejected
        shown = to_latex(given) if isinstance(given, Node) else given
        return f"No test case could be made to obey {f'“{shown}”' if shown else 'what is given'}."

    def undecidable(self) -> str:
        """Why answers that are not written just as the key is could not be judged. Empty if they can."""
        key = self.key
        assert isinstance(key, OpenKey)
        finding = decide(key, Probe(key.formula, self.setting, key.plan), key.plan.trials)
        if self.unused or (finding is not EQUAL and not finding.problem):
            return self.why_not_obeyed()
        return finding.problem.problem if finding.problem else ""

    def told_names(self) -> list[str]:
        """What each name of the key and the givens was taken to be, with those of one kind together."""
        key, symbols = self.key, self.setting.symbols
        assert isinstance(key, OpenKey)
        groups: dict[str, dict[str, None]] = {}
        for name in (name for part in (key.written, *self.setting.givens) for name in part.free):
            table = symbols.called if name.kind in CALLED else symbols.plain
            if name.kind in KINDS and name != t.P:
                why = table[entry_of(name)].why if entry_of(name) in table else CONVENTION
                sizes = key.plan.shapes.get(entry_of(name), ())
                square = "square " * (name.kind == "matrix" and len(sizes) == 2 and sizes[0] == sizes[1])
                told = KINDS[name.kind].replace("a matrix", f"a {square}matrix")
                groups.setdefault(f"{told} ({why})", {})[name.key] = None
        return [f"{', '.join(names)} {told}" for told, names in groups.items()]


def _lowering(setting: Setting, symbols: Symbols, only: str) -> Lowering:
    return Lowering(symbols, Name(only, "variable") if only else None, setting.defined)


def _is_labelled(offered: Answer, setting: Setting) -> bool:
    """Whether a key's equation only names its right side, as y = 2x + 1 does, and states no more."""
    label = offered.label
    if label is None:
        return False
    if isinstance(label, Name | t.Apply):
        return label.names[0].stem not in {name.stem for name in offered.formula.names}
    on_right = any(name.kind in t.RANDOM for name in offered.formula.names)
    return not on_right or bool(setting.draws)


def _only_variable(formula: Node, setting: Setting) -> str:
    if not any(isinstance(node, t.Probability | t.Moment | t.Law) for node in formula.nodes):
        return ""
    parts = (_lowering(setting, setting.symbols, "")(formula), *setting.facts)
    keys = {
        n.key for part in parts for n in part.names if n.kind == "variable" and is_model(setting.symbols, n)
    }
    return keys.pop() if len(keys) == 1 and len(min(keys)) == 1 else ""


def question_for(
    key: str,
    given: Iterable[str] = (),
    symbols: Mapping[str, str] | None = None,
    listed: Iterable[str] = (),
    model: str = "",
) -> Question:
    """Raises `NotationError` where a text cannot be read. With `model`, the names in `key` are as in that."""
    given = (given,) if isinstance(given, str) else tuple(given)
    setting = setting_of(given, symbols, without_words(model or key, declare(symbols)))
    names = set()
    for text in (*listed, *[without_words(key, setting.symbols)] * bool(model)):
        reading = read(text, setting.symbols)
        names |= {name.key for name in reading.tree.free}
        setting = replace(setting, symbols=reading.symbols)
    offered = answer_in(key, setting, own=True)
    formula, label = offered.formula, offered.label
    if (label or offered.sides) and not _is_labelled(offered, setting):
        formula, label = offered.whole.children[0] if offered.within else offered.whole, None
    within = to_latex(offered.within) if offered.within else ""
    if within:
        setting = setting_with([*given, within], setting.symbols)
    only = _only_variable(formula, setting)
    lowered = _lowering(setting, setting.symbols, only)(formula)
    is_relation = isinstance(formula, t.Relation) and (not t.is_event(formula) or "=" in formula.operators)
    is_statement = is_relation or isinstance(formula, t.Draw | t.Independent | t.Statements)
    sort = "statement" if is_statement else "distribution" if isinstance(formula, t.Distribution) else "value"
    sort = "set" if getattr(formula, "brackets", "") == "{}" else sort
    opened = OpenKey(lowered, formula, setting, plan_for(setting, [lowered]))
    return Question(
        setting, opened, sort, label.stem if isinstance(label, Name) else "", only, within, frozenset(names)
    )
