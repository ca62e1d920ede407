"""The form that an answer must have, besides its meaning: without one, the question would answer itself."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.setting import Setting
from bpl_kernel.notation.format1.shape import shape
from bpl_kernel.notation.format1.tree import Node
from bpl_kernel.notation.format1.writing.latex import to_latex


def _is(kind: type, /, **fields: object) -> Callable[[Node], bool]:
    return lambda node: isinstance(node, kind) and all(getattr(node, k) == v for k, v in fields.items())


def _conjoins(node: Node) -> bool:
    several = isinstance(node, t.Probability) and max(len(node.events), len(node.given)) > 1
    return several or _is(t.Join, operator="and")(node)


# Each construct, how to speak of it, and how to spot it.
CONSTRUCTS: dict[str, tuple[str, Callable[[Node], bool]]] = {
    "P": ("a probability", _is(t.Probability)),
    "given": ("a conditional", lambda node: bool(getattr(node, "given", ()))),
    "E": ("an expectation", _is(t.Moment, kind="E")),
    "Var": ("a variance", lambda node: isinstance(node, t.Moment) and _is_variance(node)),
    "Cov": ("a covariance", lambda node: isinstance(node, t.Moment) and node.kind in ("Cov", "Corr")),
    "sum": ("Σ", _is(t.Big, operator="sum")),
    "product": ("Π", _is(t.Big, operator="product")),
    "integral": ("an integral", _is(t.Big, operator="integral")),
    "log": ("a logarithm", _is(t.Call, function="log")),
    "KL": ("a KL divergence", _is(t.Information, kind="KL")),
    "H": ("an entropy", lambda node: isinstance(node, t.Entropy) or _is(t.Information, kind="H")(node)),
    "density": ("a named density", _is(t.Density)),
    "and": ("“and”", _conjoins),
    "or": ("“or”", _is(t.Join, operator="or")),
    "not": ("“not”", _is(t.Not)),
}
_ARITHMETIC = (t.Add, t.Negate, t.Multiply, t.Divide, t.Power, t.Call, t.Big, t.Span, t.Distribution)


def _is_variance(node: t.Moment) -> bool:
    return node.kind in ("Var", "SD") or (
        node.kind == "Cov" and shape(node.arguments[0]) == shape(node.arguments[1])
    )


@dataclass(frozen=True)
class Form:
    """`using` lists all that the answer may be built from. The others list constructs or formulas."""

    using: Sequence[str] = ()
    without: Sequence[str] = ()
    needs: Sequence[str] = ()

    def sentences(self, setting: Setting) -> list[str]:
        """The requirements, as Markdown."""
        return [
            *([self._only(setting)] if self.using else []),
            *([f"Do not use {_either(self.without, 'or', setting)}."] if self.without else []),
            *([f"You must use {_either(self.needs, 'and', setting)}."] if self.needs else []),
        ]

    def _only(self, setting: Setting) -> str:
        listed = [f"${to_latex(setting.read(text))}$" for text in self.using if text != "numbers"]
        return f"Write it using only {', '.join(listed)}{' and ' * bool(listed)}numbers."

    def breach(self, answer: Node, setting: Setting) -> str:
        """The requirement that `answer` breaks, as Markdown: empty if it breaks none."""
        allowed = {shape(setting.read(text)) for text in self.using if text != "numbers"}
        if self.using and any(_others(answer, allowed)):
            return self._only(setting)
        for item in self.without:
            if _appears(item, answer, setting):
                return f"Do not use {_name(item, setting)}."
        for item in self.needs:
            if not _appears(item, answer, setting):
                return f"You must use {_name(item, setting)}."
        return ""


def _name(item: str, setting: Setting) -> str:
    return CONSTRUCTS[item][0] if item in CONSTRUCTS else f"${to_latex(setting.read(item))}$"


def _either(listed: Sequence[str], word: str, setting: Setting) -> str:
    return f" {word} ".join(_name(item, setting) for item in listed)


def _appears(item: str, answer: Node, setting: Setting) -> bool:
    if item in CONSTRUCTS:
        return any(map(CONSTRUCTS[item][1], answer.nodes))
    wanted = setting.read(item)
    form = shape(wanted)
    return any(type(node) is type(wanted) and shape(node) == form for node in answer.nodes)


def _others(node: Node, allowed: set[str]) -> Iterator[Node]:
    """The parts of `node` that are not arithmetic on the allowed formulas."""
    if isinstance(node, t.Number | t.Constant) or shape(node) in allowed:
        return
    if not isinstance(node, _ARITHMETIC):
        yield node
        return
    for child in node.children:
        yield from _others(child, allowed | {node.name.key} if isinstance(node, t.Big) else allowed)
