"""A relaxed model that also knows the values that are given, such as E[X] = 0."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

from bpl_kernel.notation.errors import NotComputable
from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.proving.relaxed import Relaxed, canonical
from bpl_kernel.notation.format1.proving.relaxed_world import RelaxedWorld
from bpl_kernel.notation.format1.setting import free_indices
from bpl_kernel.notation.format1.values.arithmetic import Budget, Real


class Informed(Relaxed):
    """Wherever a quantity is one whose value is given, however it is written, it has that value."""

    def __init__(self, world: RelaxedWorld, budget: Budget, reading: str, home: tuple[str, ...] = ()) -> None:
        super().__init__(world, budget, reading, home)
        self.known: dict[object, Real] = {}
        self.known = dict(self.given_values())
        self.memo = {}

    def given_values(self) -> Iterator[tuple[object, Real]]:
        """What is given of X_i is given of each X; and of X_i and X_j, of each two that differ."""
        setting = self.world.given
        for quantity, value in setting.values:
            indices = free_indices(quantity)
            members = permutations(range(1, len(self.world.names) + 1), len(indices)) if indices else ()
            for numbers in ((), *members):
                self.bound, self.memo = dict(zip(indices, numbers, strict=False)), {}
                with suppress(NotComputable):  # the step has no such member
                    yield self.identity(setting.expand(quantity)), self.real(setting.expand(value))
        self.bound = {}

    def identity(self, node: t.Node) -> object:
        if isinstance(node, t.Probability):
            return self.key(node.law), self.all_of(node.events), self.all_of(node.given)
        assert isinstance(node, t.Moment)
        law, given, quantities = self.quantities(node)
        return node.kind, law, given, *sorted(map(canonical, quantities))

    def moment(self, node: t.Moment) -> Real:
        identity = self.identity(node)
        return self.known[identity] if identity in self.known else super().moment(node)

    def probability(self, node: t.Probability) -> Real:
        identity = self.identity(node)
        return self.known[identity] if identity in self.known else super().probability(node)
