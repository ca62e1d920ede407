"""What is known at each point of the reading, and the ways back into the grammar."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property

from bpl_kernel.notation.errors import MAX_DEPTH, NotationError, TooLarge
from bpl_kernel.notation.reading.evidence import spelling_of
from bpl_kernel.notation.reading.item import END, Item, Row, rows_in
from bpl_kernel.notation.symbols import CALLED, Known, Spelling, Symbols
from bpl_kernel.notation.tree import ARRAYS, Node


class Reader(ABC):
    """If `lenient`, the text is a paper's: it is read by the usual conventions, and nothing is asked back.

    If `own`, the text is the author's, whose use of a name shows what it is.
    """

    def __init__(self, items: Sequence[Item], symbols: Symbols, lenient: bool, own: bool) -> None:
        self.items, self.symbols, self.lenient, self.own = items, symbols, lenient, own
        self.scope: dict[str, str] = {}  # the kind of each name that a sum or a draw binds here
        self.chance = False  # whether this is inside a P or an E
        self.taken: dict[tuple[str, bool], tuple[str, Known]] = {}  # each name met, and what it was taken for
        self.depth = 0
        self.guesses: list[NotationError] = []
        self.displays: list[int] = []  # how many statements each display, or line of its own, has

    @cached_property
    def bare(self) -> frozenset[str]:
        """The names that stand somewhere with no bracket after them."""
        pairs = (pair for row in rows_in(self.items) for pair in zip(row, [*row[1:], END], strict=False))
        return frozenset(spelling_of(a).entry for a, b in pairs if a.type == "NAME" and b.type != "GROUP")

    @cached_property
    def has_arrays(self) -> bool:
        return any(known.kind in ARRAYS for known in self.symbols.plain.values())

    def note(self, name: Spelling, shown: str, known: Known) -> None:
        self.taken.setdefault((name.entry, known.kind in (*CALLED, "untold")), (shown, known))

    def guess(self, question: NotationError) -> None:
        """Asks about what people read in two ways. In a paper, the question is only kept."""
        if not self.lenient:
            raise question
        self.guesses.append(question)

    @contextmanager
    def within(self, bound: Mapping[str, str] | None = None, chance: bool = False) -> Iterator[None]:
        outer = self.scope, self.chance
        self.scope, self.chance = {**self.scope, **(bound or {})}, self.chance or chance
        try:
            yield
        finally:
            self.scope, self.chance = outer

    def descend(self, item: Item) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH + 5:
            raise TooLarge(f"This nests more than {MAX_DEPTH} deep.", "Simplify it.", item.at)

    @abstractmethod
    def statement(self, items: Sequence[Item], around: Item) -> Node:
        """Anything: lists, cases in words and side conditions too. `around` is blamed if `items` is empty."""

    @abstractmethod
    def clause(self, items: Sequence[Item], around: Item, event: bool = False) -> Node:
        """A relation, a combination of events, or an expression. `event` takes a bare capital for one."""

    @abstractmethod
    def expression(self, items: Sequence[Item], around: Item) -> Node: ...

    @abstractmethod
    def term(self, row: Row, rebinds: str = "") -> Node:
        """Factors up to the next + or −, or up to another sum or product over `rebinds`."""

    @abstractmethod
    def factor(self, row: Row) -> Node: ...
