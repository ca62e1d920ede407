"""The form that an answer must have, besides its meaning: without one, the question would answer itself."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.reading.reader import read
from bpl_kernel.notation.shape import shape
from bpl_kernel.notation.symbols import Symbols
from bpl_kernel.notation.tree import Node
from bpl_kernel.notation.writing.latex import to_latex


def _is(kind: type, /, **fields: object) -> Callable[[Node], bool]:
    return lambda node: isinstance(node, kind) and all(getattr(node, k) == v for k, v in fields.items())


def _conjoins(node: Node) -> bool:
    several = isinstance(node, t.Probability) and max(len(node.events), len(node.given)) > 1
    return several or _is(t.Join, operator="and")(node)


def _is_variance(node: Node) -> bool:
    if not isinstance(node, t.Moment):
        return False
    return node.kind in ("Var", "SD") or (node.kind == "Cov" and len({*map(shape, node.arguments)}) == 1)


# Each construct, how to speak of it, and how to spot it.
CONSTRUCTS: dict[str, tuple[str, Callable[[Node], bool]]] = {
    "P": ("a probability", _is(t.Probability)),
    "given": ("a conditional", lambda node: bool(getattr(node, "given", ()))),
    "E": ("an expectation", _is(t.Moment, kind="E")),
    "Var": ("a variance", _is_variance),
    "Cov": ("a covariance", lambda node: isinstance(node, t.Moment) and node.kind in ("Cov", "Corr")),
    "sum": ("Σ", _is(t.Big, operator="sum")),
    "product": ("Π", _is(t.Big, operator="product")),
    "integral": ("an integral", _is(t.Big, operator="integral")),
    "derivative": ("a derivative or a gradient", _is(t.Derivative)),
    "argmax": ("argmax or argmin", lambda node: isinstance(node, t.Big) and node.operator.startswith("arg")),
    "limit": ("a limit", _is(t.Big, operator="limit")),
    "dots": ("dots", lambda node: node == t.DOTS),
    "log": ("a logarithm", _is(t.Call, function="log")),
    "KL": ("a KL divergence", _is(t.Information, kind="KL")),
    "H": ("an entropy", lambda node: isinstance(node, t.Entropy) or _is(t.Information, kind="H")(node)),
    "density": ("a named density", _is(t.Density)),
    "and": ("“and”", _conjoins),
    "or": ("“or”", _is(t.Join, operator="or")),
    "not": ("“not”", _is(t.Not)),
}
_ARITHMETIC = (t.Add, t.Negate, t.Multiply, t.Divide, t.Power, t.Call, t.Big, t.Span, t.Distribution)
_LAYOUT = (t.Cases, t.Relation, t.Matrix, t.Collection)


@dataclass(frozen=True)
class Form:
    """`using` lists all that the answer may be built from. The others list constructs or formulas."""

    symbols: Symbols
    using: Sequence[str] = ()
    without: Sequence[str] = ()
    needs: Sequence[str] = ()

    def _read(self, text: str) -> Node:
        return read(text, self.symbols).tree

    def sentences(self) -> list[str]:
        """The requirements, as Markdown."""
        return [
            *([self._only()] if self.using else []),
            *([f"Do not use {' or '.join(map(self._name, self.without))}."] if self.without else []),
            *([f"You must use {' and '.join(map(self._name, self.needs))}."] if self.needs else []),
        ]

    def _only(self) -> str:
        listed = [f"${to_latex(self._read(text))}$" for text in self.using if text != "numbers"]
        return f"Write it using only {', '.join(listed)}{' and ' * bool(listed)}numbers."

    def _name(self, item: str) -> str:
        return CONSTRUCTS[item][0] if item in CONSTRUCTS else f"${to_latex(self._read(item))}$"

    def breach(self, answer: Node) -> str:
        """The requirement that `answer` breaks, as Markdown: empty if it breaks none."""
        listed = [self._read(text) for text in self.using if text != "numbers"]
        families = {f"{part.stem}_" for part in listed if isinstance(part, t.Name) and part.addressed}
        if self.using and any(_others(answer, {*map(shape, listed), *families})):
            return self._only()
        for item in self.without:
            if self._appears(item, answer):
                return f"Do not use {self._name(item)}."
        for item in self.needs:
            if not self._appears(item, answer):
                return f"You must use {self._name(item)}."
        return ""

    def _appears(self, item: str, answer: Node) -> bool:
        if item in CONSTRUCTS:
            return any(map(CONSTRUCTS[item][1], answer.nodes))
        wanted = self._read(item)
        form = shape(wanted)
        return any(type(node) is type(wanted) and shape(node) == form for node in answer.nodes)


def _others(node: Node, allowed: set[str]) -> Iterator[Node]:
    """The parts of `node` that are not arithmetic on the allowed formulas. Allowing x_i allows x_j."""
    is_member = isinstance(node, t.Name) and bool(node.children) and f"{node.stem}_" in allowed
    if isinstance(node, t.Number | t.Constant | t.Text) or is_member or shape(node) in allowed:
        return
    if not isinstance(node, _ARITHMETIC + _LAYOUT):
        yield node
        return
    for child in node.children:
        yield from _others(child, allowed | {name.key for name in node.binds})
