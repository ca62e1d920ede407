"""Puts a definition in the place of its name, wherever the name's one value would not do.

After y = x², the y of dy/dx or of ∫ y dx varies with x; and after z = 2ε, the z of E[z] is random.
"""

from dataclasses import dataclass, field

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.computing.steps import Step, used
from bpl_kernel.notation.errors import Budget, NotComputable
from bpl_kernel.notation.tree import Name, Node

MAX_NODES = 20_000


@dataclass
class Definitions:
    steps: dict[str, Step] = field(default_factory=dict)
    needs: dict[str, set[str]] = field(default_factory=dict)  # all that each depends on, however remotely

    def learn(self, step: Step) -> None:
        """A name that is defined afresh, as in θ ← θ − g, leaves what was made from the old one as it is."""
        assert step.name
        key = step.name.text
        direct = used(step.body).keys() - {name.text for name in step.parameters or ()}
        needs = direct.union(*(self.needs.get(other, ()) for other in direct))
        for stale in [other for other, own in self.needs.items() if key in own or other == key]:
            del self.steps[stale], self.needs[stale]
        if not step.problem and (key not in needs or step.parameters is not None):
            self.steps[key], self.needs[key] = step, needs

    def inlined(self, node: Node, bound: frozenset[str], budget: Budget | None = None) -> Node:
        budget = budget or Budget(MAX_NODES)
        budget.spend(1)
        if isinstance(node, Name) and (step := self.varying(node, bound)) and step.parameters is None:
            return self.inlined(step.body, bound, budget)
        varied = [name for part in node.by for name in part.names] if isinstance(node, t.Derivative) else []
        inner = bound | {name.key for name in (*node.binds, *varied)}
        kept = node.function if isinstance(node, t.Apply) else None
        node = node.map(lambda child: child if child is kept else self.inlined(child, inner, budget))
        if isinstance(node, t.Apply) and (step := self.varying(node.function, bound)):
            return self.inlined(_called(step, node), bound, budget)
        return node

    def varying(self, name: Name, bound: frozenset[str]) -> Step | None:
        step = self.steps.get(name.key)
        if not step or name.key in bound:
            return None
        is_random = step.parameters is None and bool(step.body.loose)
        return step if is_random or self.needs[name.key] & bound else None


def _called(step: Step, node: t.Apply) -> Node:
    parameters = [name.text for name in step.parameters or ()]
    own = {name.key for part in step.body.nodes for name in part.binds}
    own |= {name.key for part in step.body.nodes if isinstance(part, t.Derivative) for name in part.names}
    clashes = own & {key for part in node.arguments for key in used(part)}
    if clashes or node.order or len(parameters) != len(node.arguments):
        problem = f"{node.function.text} uses a name that varies here, so it cannot be worked out."
        raise NotComputable(problem, "Make that name one of its arguments.")
    return t.substitute(step.body, dict(zip(parameters, node.arguments, strict=True)))
