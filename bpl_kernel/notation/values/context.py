"""What the parts of the evaluator share: the world that supplies values, and the state of one evaluation."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from bpl_kernel.notation.arithmetic.arrays import Value
from bpl_kernel.notation.arithmetic.scalars import Scalar, plain
from bpl_kernel.notation.errors import Budget, Missing, NotComputable
from bpl_kernel.notation.setting import Setting
from bpl_kernel.notation.tree import ARRAYS, Big, Name, Node
from bpl_kernel.notation.values.table import LawKey, Table

TABLE = "the table"  # stands for all of a table's names, among variables that vary together


class Source(ABC):
    """The distribution of one random name."""

    discrete: bool

    @abstractmethod
    def density(self, x: Value) -> Scalar:
        """Its mass, if it is discrete."""

    @abstractmethod
    def average(self, function: Callable[[Value], Value]) -> Value: ...

    def moment(self, order: int) -> Scalar | None:
        """E[Xᵏ], if that has a closed form."""
        return None

    def below(self, x: Scalar) -> Scalar | None:
        """P(X ≤ x), if that has a closed form."""
        return None


class World(ABC):
    """Supplies what a formula leaves open. Each method raises `NotComputable` where it has nothing."""

    setting: Setting
    table: Table
    earliest: int | None = None  # the index at which a recurrence with no first case starts from any value
    lenient = False  # whether a vector may be taken as a row, and added to each row of a matrix, as in NumPy

    def supplied(self, key: str) -> Value | None:
        """A value given under exactly this name, which a definition or a subscript does not override."""
        return None

    def whole(self, ev: Context, name: Name) -> Value | None:
        """The array that a subscripted name picks from, if it is one."""
        return None

    def constant(self, ev: Context, name: Name, key: str, address: Sequence[object]) -> Value:
        raise Missing(key)

    def function(self, ev: Context, name: Name, key: str, arguments: Sequence[Value]) -> Value:
        raise Missing(key)

    def column(self, ev: Context, name: Name, key: str) -> Source | None:
        """For a random name that no given draws: None if it is in the table, or else its own distribution."""
        if key not in self.table.columns:
            raise Missing(key)
        return None

    def outcome(self, ev: Context, name: Name, key: str) -> Value:
        """A random name's value, outside any expectation."""
        raise NotComputable(f"{key} is random: it has a different value at each draw.")

    def extent(self, ev: Context, node: Big, name: Name) -> Sequence[Value]:
        """What `name` runs over, where its sum does not say."""
        raise NotComputable(f"Nothing says what {name.key} runs over.", "Give its limits, as in Σ_{i=1}^n.")

    def candidates(self, name: Name) -> Sequence[Value] | None:
        """A few values to choose among, where what is optimised is an unknown function."""
        return None

    def couplings(self, keys: frozenset[str]) -> Sequence[tuple[Scalar, tuple[str, ...]]]:
        """The sets of these separately drawn variables that vary together, each with a strength."""
        return ()

    def shape(self, ev: Context, name: Name) -> tuple[int, ...]:
        """The shape of a name that an optimum chooses."""
        if name.kind in ARRAYS:
            raise NotComputable(f"Nothing says what size {name.key} is.")
        return ()

    def first_index(self, name: Name) -> int:
        return 1


@dataclass(eq=False)
class Sample:
    """One expectation in progress: the random names that have values so far, and where the rest come from."""

    depth: int
    law: LawKey = field(default_factory=LawKey)
    values: dict[str, Value] = field(default_factory=dict)
    sources: dict[str, Callable[[], Source]] = field(default_factory=dict)
    ranks: dict[str, int] = field(default_factory=dict)  # how many ancestors each has, in a line
    private: set[str] = field(default_factory=set)  # those that vary with no other
    merged: dict[str, frozenset[str]] = field(
        default_factory=dict
    )  # each that stands for several, with those
    shortcuts: bool = True  # whether any may be merged


class Context(ABC):
    def __init__(self, world: World, budget: Budget) -> None:
        self.world, self.budget = world, budget
        self.bound: dict[str, Value] = {}  # by sums, integrals, derivatives and functions' arguments
        self.outcome: dict[str, Value] = {}  # random names that a sum or a draw has fixed; a new E frees them
        self.sample: Sample | None = None
        self.depth = 0  # of expectations
        self.calls = 0  # how deeply definitions are nested
        self.axes = 0  # of the batch of quadrature points
        self.counting = 0  # how many infinite sums are in progress
        self.masses: dict[tuple[object, ...], list[float]] = {}  # of each distribution that one is over
        self.cost = 1  # of one step, which is more for a batch
        self.switches: list[Any] | None = None  # each comparison's gap, while quadrature looks for corners
        self.rough = (
            False  # whether anything has been found by quadrature or search, which mpmath cannot refine
        )
        self.reads = 0  # of bound names and of random ones; what adds none can be remembered
        self.used: dict[str, Value] = {}  # the constants that were asked for

    @abstractmethod
    def value(self, node: Node) -> Value: ...

    @abstractmethod
    def scalar(self, node: Node) -> Scalar: ...

    @abstractmethod
    def truth(self, node: Node) -> Scalar: ...

    @abstractmethod
    def listed(self, items: Sequence[Node]) -> list[Node]:
        """`items` with each run, such as x_1, …, x_n, written out."""

    @abstractmethod
    def key(self, name: Name) -> tuple[str, list[object]]:
        """The name with its subscripts worked out, and those subscripts."""

    @abstractmethod
    def whole(self, name: Name) -> Value | None:
        """The array that a subscripted name picks from, if it is one."""

    @abstractmethod
    def offset(self, name: Name, array: Value) -> int:
        """Where the entry that `name` picks is among the array's items."""

    @contextmanager
    def binding(self, values: Mapping[str, Value], random: bool = False) -> Iterator[None]:
        outer = self.bound, self.outcome
        if random:
            self.outcome = {**self.outcome, **values}
        else:
            self.bound = {**self.bound, **values}
        try:
            yield
        finally:
            self.bound, self.outcome = outer

    def switch(self, gap: Scalar) -> None:
        if self.switches is not None:
            self.switches.append(plain(gap))
