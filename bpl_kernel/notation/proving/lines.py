"""Reads the rows of a chain into formulas, and holds the verdict on each."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.errors import NotationError
from bpl_kernel.notation.giving.gathering import setting_of
from bpl_kernel.notation.proving.results import is_elementary
from bpl_kernel.notation.proving.text import Row
from bpl_kernel.notation.reading.reader import read
from bpl_kernel.notation.setting import Setting, defining
from bpl_kernel.notation.tree import Node
from bpl_kernel.notation.writing.latex import to_latex

LATEX = {
    "≤": r"\le",
    "≥": r"\ge",
    "∝": r"\propto",
    "≈": r"\approx",
    "≔": ":=",
    "≠": r"\ne",
    "⇒": r"\Rightarrow",
}


@dataclass(frozen=True)
class Mark:
    """The verdict on one line. `fault` is empty for a good line, and otherwise one of:

    unreadable, start, reason (none given, or not known), withheld, false, wrong reason, too large, condition,
    unproved (it needs a given value that is not yet in the line), direction, short, undecided.
    """

    line: int
    latex: str  # empty if the line could not be read
    text: str
    reason: str
    fault: str = ""
    message: str = ""


@dataclass(frozen=True)
class Line:
    row: Row
    lead: Node | None = None
    links: tuple[tuple[str, Node], ...] = ()
    error: NotationError | None = None

    @property
    def formulas(self) -> list[Node]:
        return [*filter(None, [self.lead]), *(formula for _, formula in self.links)]

    def mark(self, fault: str = "", message: str = "", reason: str = "") -> Mark:
        parts = [r"\text{let }"] * self.row.is_let + [to_latex(self.lead)] if self.lead else []
        parts += [f"{LATEX.get(sign, sign)} {to_latex(formula)}" for sign, formula in self.links]
        latex = "" if self.error else " ".join(parts)
        return Mark(self.row.number, latex, self.row.text, reason, fault, message)


def formula_in(text: str, setting: Setting, lenient: bool = False) -> Node:
    tree = read(text, setting.symbols, lenient).tree
    if isinstance(tree, t.Statements | t.Phrase | t.Qualified | t.Text):
        raise NotationError(
            "This is not one formula.", "Put a condition among the givens, and a reason after “by”."
        )
    return tree


def line_from(row: Row, setting: Setting) -> Line:
    try:
        lead = formula_in(row.lead, setting) if row.lead else None
        return Line(row, lead, tuple((sign, formula_in(text, setting)) for sign, text in row.links))
    except NotationError as error:
        return Line(row, error=error)


def with_lets(
    rows: Sequence[Row], given: Iterable[str], symbols: Mapping[str, str] | None, claim: str = ""
) -> tuple[Setting, dict[int, NotationError]]:
    """The setting with each `let` that names something new; and by line, what is wrong with any other."""
    facts = [given] if isinstance(given, str) else list(given)
    setting, errors = setting_of(facts, symbols, claim), {}
    for row in (row for row in rows if row.is_let):
        try:
            fact = read(row.lead, setting.symbols).tree
            if fact not in setting.givens:
                symbols = _as_reals(fact, setting) | dict(symbols or {})
                wider = setting_of([*facts, row.lead], symbols, claim)
                _check_definition(setting, wider, read(claim, setting.symbols).tree if claim else t.ZERO)
                setting, facts = wider, [*facts, row.lead]
        except NotationError as error:
            errors[row.number] = error
    return setting, errors


def _as_reals(fact: Node, setting: Setting) -> dict[str, str]:
    """In let m = E[X], m is not the whole number that it usually is."""
    found = defining(fact)
    if (
        not found
        or found.name.kind not in t.WHOLE
        or found.body.loose
        or found.name.key in setting.symbols.keys
    ):
        return {}
    return {found.name.key: "real"} if any(isinstance(node, t.Moment) for node in found.body.nodes) else {}


def _check_definition(before: Setting, after: Setting, claim: Node) -> None:
    old = {definition.name.key for definition in before.definitions}
    new = [definition.name for definition in after.definitions if definition.name.key not in old]
    if not new or len(after.facts) != len(before.facts) + len(new) or after.unused != before.unused:
        raise NotationError("“let” gives a name to something.", "Write it as: let μ = E[X].")
    taken = {name.stem for formula in (claim, *before.givens) for name in formula.names}
    for name in new:
        if name.stem in taken:
            raise NotationError(f"{name.stem} already has a meaning here.", "Choose another letter.")


def knowing(setting: Setting, texts: Sequence[str]) -> Setting:
    """The setting with what a chain's `texts` show of their names, so that each has one meaning."""
    symbols, sign = setting.symbols, " = "
    with suppress(NotationError):  # f_Y(y) has a meaning already, and is not being defined
        sign = " = " if is_elementary(read(texts[0], symbols).tree) else " + "
    for text in (texts[0] + sign + " + ".join(texts[1:]), *texts):
        with suppress(NotationError):
            symbols = read(text, symbols).symbols
    return replace(setting, symbols=symbols)
