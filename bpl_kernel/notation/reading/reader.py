"""Reads a text into a typed tree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.errors import MAX_DEPTH, MAX_LENGTH, NotationError, TooLarge
from bpl_kernel.notation.reading import factors, logic, statements, terms
from bpl_kernel.notation.reading.context import Reader
from bpl_kernel.notation.reading.evidence import gather, spelling_of
from bpl_kernel.notation.reading.habits import as_in_papers
from bpl_kernel.notation.reading.item import Item, Items, Row
from bpl_kernel.notation.reading.lexer import tokenise
from bpl_kernel.notation.reading.macros import expanded
from bpl_kernel.notation.reading.source import normalised, tidied
from bpl_kernel.notation.reading.spellings import GREEK
from bpl_kernel.notation.reading.syntax import structure
from bpl_kernel.notation.symbols import CALLED, DECLARED, KINDS, Known, Symbols
from bpl_kernel.notation.tree import Node

MAX_PASTED = 12_000  # characters in a paper's formula, with its macros
NO_SYMBOLS = Symbols()


@dataclass(frozen=True)
class Reading:
    """`names` holds each name as it was written, with what it was taken for. `symbols` now has them too."""

    tree: Node
    names: tuple[tuple[str, Known], ...]
    symbols: Symbols
    guesses: tuple[NotationError, ...] = ()  # the questions that a strict reading would have asked
    displays: tuple[int, ...] = ()  # how many statements each display, or line of its own, has


class _Reader(Reader):
    def statement(self, items: Sequence[Item], around: Item) -> Node:
        return statements.statement(self, items, around)

    def clause(self, items: Sequence[Item], around: Item, event: bool = False) -> Node:
        return logic.clause(self, items, around, event)

    def expression(self, items: Sequence[Item], around: Item) -> Node:
        return terms.expression(self, items, around)

    def term(self, row: Row, rebinds: str = "") -> Node:
        return terms.term(self, row, rebinds)

    def factor(self, row: Row) -> Node:
        return factors.factor(self, row)


def syntax(text: str, symbols: Symbols, lenient: bool = False) -> Items:
    limit = MAX_PASTED if lenient else MAX_LENGTH
    if len(text) > limit:
        raise TooLarge(f"A formula may have {limit:,} characters, and this has {len(text):,}.", "Shorten it.")
    try:
        items = structure(tokenise(tidied(expanded(normalised(text), lenient)), symbols.keys, lenient))
        return as_in_papers(items, symbols.keys) if lenient else items
    except NotationError as error:
        error.text = text
        raise
    except RecursionError:
        raise _too_deep() from None


def _too_deep() -> TooLarge:
    return TooLarge(f"This nests more than {MAX_DEPTH} deep.", "Simplify it.")


@lru_cache(maxsize=256)
def read(text: str, symbols: Symbols = NO_SYMBOLS, lenient: bool = False, own: bool = True) -> Reading:
    """If `lenient`, the text is a paper's. If not `own`, it is an answer to what `symbols` came from."""
    items = syntax(text, symbols, lenient)
    symbols = gather(items, symbols, draws=True, lenient=lenient)
    reader = _Reader(items, symbols, lenient, own)
    try:
        tree = statements.text(reader)
    except NotationError as error:
        error.text = text
        raise
    except RecursionError:
        tree = None
    if tree is None or t.depth(tree) > 2 * MAX_DEPTH:
        raise _too_deep()
    learnt = ((entry, known) for (entry, _), (_, known) in reader.taken.items() if known.kind in KINDS)
    for guess in reader.guesses:
        guess.text = text
    names = tuple(reader.taken.values())
    return Reading(tree, names, symbols.plus(learnt), tuple(reader.guesses), tuple(reader.displays))


def declare(kinds: Mapping[str, str] | None, why: str = DECLARED) -> Symbols:
    """`kinds` gives a kind to each name, in any spelling."""
    found = []
    for name, kind in (kinds or {}).items():
        if kind not in KINDS:
            raise NotationError(f"{name} cannot be declared as “{kind}”.", f"Use one of: {', '.join(KINDS)}.")
        word = name.partition("_")[0]
        whole = word.isascii() and word.isalpha() and word not in GREEK and not word.endswith(("bar", "hat"))
        items = syntax(name, Symbols({word: Known(kind, why)} if whole else {}), lenient=True)
        if (
            not items
            or items[0].type not in ("NAME", "OPERATOR", "FUNCTION")
            or (len(items) > 1 and kind not in CALLED)
        ):
            raise NotationError(
                f"“{name}” is not a name.", "Declare one letter or word, as in x_i or \\theta."
            )
        spelling = spelling_of(items[0])
        is_general = all(part.text in "ijklt" or part.type == "COMMA" for part in items[0].script("_"))
        found.append((spelling.key, Known(kind, why)))
        if spelling.family and (is_general or kind not in ("real", "positive", "count")):
            found.append((spelling.family, Known(kind, why)))
    return NO_SYMBOLS.plus(found)
