"""Other ways in which people mean what they wrote. One that agrees with the key is what was meant."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.symbols import Symbols
from bpl_kernel.notation.tree import Name, Node


def _has_vector(node: Node) -> bool:
    return any(name.kind in ("vector", "random vector") for name in node.free)


def _as_norm(node: Node, symbols: Symbols) -> Node | None:
    """|w| for ‖w‖."""
    match node:
        case t.Call("abs", (Name(kind="vector"),)):
            return replace(node, function="norm")
    return None


def _entry_by_entry(node: Node, symbols: Symbols) -> Node | None:
    """u * v, as NumPy has it."""
    match node:
        case t.Multiply((first, second), True) if _has_vector(first) and _has_vector(second):
            return t.Call("⊙", node.factors)
    return None


def _as_transpose(node: Node, symbols: Symbols) -> Node | None:
    match node:
        case t.Power(base, Name("t")) if "t" not in symbols.keys and any(
            n.kind in t.ARRAYS for n in base.free
        ):
            return t.Call("transpose", (base,))
    return None


def _over_every_choice(node: Node, symbols: Symbols) -> Node | None:
    """A sum with no limits over the k of C(n, k) runs from 0 to n."""
    if isinstance(node, t.Big) and node.operator == "sum" and node.domain is None:
        for part in node.body.nodes:
            if isinstance(part, t.Call) and part.function == "choose" and part.arguments[1] == node.name:
                return replace(node, domain=t.Span(t.ZERO, part.arguments[0]))
    return None


def _as_gamma_function(node: Node, symbols: Symbols) -> Node | None:
    """Γ(a, x) alone is read as the distribution."""
    is_gamma = isinstance(node, t.Distribution) and node.family == "Gamma"
    return t.Call("upper gamma", node.children) if is_gamma and len(node.children) == 2 else None


_READINGS: tuple[Callable[[Node, Symbols], Node | None], ...] = (
    _as_norm,
    _entry_by_entry,
    _as_transpose,
    _over_every_choice,
    _as_gamma_function,
)


def other_readings(formula: Node, symbols: Symbols) -> Iterator[Node]:
    """`symbols` are the question's."""
    for reading in _READINGS:
        if (other := t.rewrite(formula, lambda node: reading(node, symbols))) != formula:  # noqa: B023
            yield other
