"""Judges each link of a derivation. One is called false only where no fair reading of the text saves it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.scalars import to_float
from bpl_kernel.notation.comparing.answers import rounds
from bpl_kernel.notation.errors import NotationError
from bpl_kernel.notation.giving.facts import with_fact
from bpl_kernel.notation.proving.proportion import proportional
from bpl_kernel.notation.proving.results import is_elementary
from bpl_kernel.notation.proving.text import Row
from bpl_kernel.notation.proving.truth import FLIPPED, Bench, Truth
from bpl_kernel.notation.symbols import DECLARED
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values.constant import constant_value

Side = Node | NotationError
_SOLVING = "It is not true for all values, and an equation that is being solved is not checked."


@dataclass(frozen=True)
class Link:
    row: Row
    first: Side  # of its chain
    before: Side
    sign: str
    after: Side
    is_solving: bool  # whether it is one of several equations joined by ⇒, which hold only at a solution


class Judge:
    """Takes the links in order. `labels` are those that only define a name."""

    def __init__(self, bench: Bench, labels: Sequence[Link]) -> None:
        self.bench, self.labels = bench, labels
        setting = bench.setting
        self.given = {name.stem for fact in setting.givens for name in fact.names}
        kinds = (*setting.symbols.called.items(), *setting.symbols.plain.items())
        self.known = self.given | {key.partition("_")[0] for key, found in kinds if found.why == DECLARED}
        self.strangers: set[str] = set()  # the names that an earlier step seemed to give a meaning to

    def truth(self, link: Link) -> Truth:
        a, b, sign = link.before, link.after, "=" if link.sign in "≔≈" else link.sign
        if link in self.labels:
            return Truth(True)
        if not isinstance(a, Node) or not isinstance(b, Node):
            return Truth(None, str(b if isinstance(b, NotationError) else a))
        opens = a is link.first
        a, b = t.rewrite(a, _over_all_values), t.rewrite(b, _over_all_values)
        link = replace(link, first=a) if opens else link
        if sign == "∝":
            truth = proportional(self.bench, a, b, link.first if isinstance(link.first, Node) else a)
            doubt = truth.holds is False and self._states_model(link, a, b)
            return Truth(None, doubt) if doubt else truth
        if sign not in FLIPPED:
            return Truth(None, f"A step with {sign} is not checked.")
        if any("→" in getattr(side, "operators", ()) for side in (a, b)):
            return Truth(None, "A limit written with → is not checked. Write it with lim.")
        truth = self.bench.truth(a, sign, b)
        if truth.holds is not False:
            return truth
        if any(self.bench.truth(first, sign, second).holds for first, second in _readings(a, b)):
            return Truth(True)
        if sign == "=" and (_is_rounded(truth, b) or _has_rounded_parts(self.bench, a, b)):
            return Truth(True)
        doubt = next(filter(None, self._doubts(link, a, sign, b)), "")
        return Truth(None, doubt) if doubt else truth

    def _doubts(self, link: Link, a: Node, sign: str, b: Node) -> Iterator[str]:
        if link.sign == "≈":
            yield "The two sides are not equal, and nothing says how close they should be."
        is_stationary = isinstance(link.first, t.Derivative) and a is not link.first and b == t.ZERO
        if link.is_solving or (is_stationary and sign == "=" and a.free and is_elementary(a)):
            yield _SOLVING
        yield self._states_model(link, a, b)
        if strangers := self._undefined(link, a, b):
            self.strangers |= {name.key for name in strangers}
            yield f"Nothing says what {strangers[0].key} is."
        yield self._needs_positive(a, sign, b)

    def _states_model(self, link: Link, a: Node, b: Node) -> str:
        """P(A) = 1 − (5/6)⁴ comes from the problem, where no given says what A is."""
        chance = a.arguments[0] if isinstance(a, t.Call) and a.function == "log" else a
        if a is not link.first or not isinstance(chance, t.Probability) or not is_elementary(b):
            return ""
        names = [name for name in chance.free if name.kind != "distribution"]
        told = {stem.upper() for stem in self.given}
        untold = [name for name in names if name.stem.upper() not in told]
        is_about_chance = any(name.kind in t.RANDOM for name in untold) or link.sign == "∝"
        if not untold or not is_about_chance or b in (t.ZERO, t.ONE):
            return ""
        return "No given says what this probability is."

    def _undefined(self, link: Link, a: Node, b: Node) -> list[Name]:
        """Functions and letters that come from nowhere on one side: the text may define them elsewhere."""
        shared = {name.stem for name in a.names} & {name.stem for name in b.names}
        earlier = [name for side in (link.first, a) if isinstance(side, Node) for name in side.names]
        stems, keys = {name.stem for name in earlier}, {name.key for name in earlier}
        functions = [node.function for node in a.nodes + b.nodes if isinstance(node, t.Apply)]
        letters = [n for n in b.free if n.stem not in stems and n.kind not in (*t.RANDOM, "distribution")]
        found = [name for name in functions + letters if name.stem not in self.known | shared]
        defined = {label.before.stem for label in self.labels if isinstance(label.before, Name)}
        found += [
            name for name in b.free if name.stem in defined and name.key not in keys
        ]  # Q_n, after Q_{n+1}
        is_algebra = is_elementary(a) and is_elementary(b)
        return found + [
            name for name in a.free if name.key in self.strangers and not (is_algebra and name in b.free)
        ]

    def _needs_positive(self, a: Node, sign: str, b: Node) -> str:
        """A text seldom says that a time or a width is positive."""
        names = [n for n in dict.fromkeys(a.free + b.free) if n.kind == "real" and not n.children]
        names = [name for name in names if name.stem not in self.known]
        for chosen in [*([name] for name in names[:4]), *[names] * (len(names) > 1)]:
            setting = self.bench.setting
            for name in chosen:
                setting = with_fact(setting, t.Relation((">",), (name, t.ZERO))) or setting
            if sign == "=" and Bench(setting, (a, b)).truth(a, sign, b).holds:
                bounds = " and ".join(f"{name.key} > 0" for name in chosen)
                return f"It holds where {bounds}, and not for all values. If that is meant, give it."
        return ""


def _readings(a: Node, b: Node) -> Iterator[tuple[Node, Node]]:
    yield from product(dict.fromkeys([a, _narrowed(a)]), dict.fromkeys([b, _narrowed(b)]))
    if b == t.ZERO:  # a vector or a matrix of zeros
        yield a, t.Multiply((b, a))
    if any(
        isinstance(n, t.Call) and (n.function, *n.arguments[1:]) == ("log", t.TWO) for n in a.nodes + b.nodes
    ):
        yield t.rewrite(a, _in_bits), t.rewrite(b, _in_bits)


def _over_all_values(node: Node) -> Node | None:
    """A sum over the x in a script X is over every value of X."""
    match node:
        case t.Big("sum" | "integral", Name(letter), Name(text, marks=("cal",))) if text == letter.upper():
            return (
                replace(node, domain=None, body=t.rewrite(node.body, _over_all_values)) if node.over else None
            )
    return None


def _in_bits(node: Node) -> Node | None:
    return t.Divide(node, t.Call("log", (t.TWO,))) if isinstance(node, t.Entropy | t.Information) else None


def _narrowed(formula: Node) -> Node:
    """Read the other way: in Π_i (1/y_i!) e^{−nλ}, the product may end at the last factor that has an i."""

    def change(node: Node) -> Node | None:
        if not (isinstance(node, t.Big) and node.operator == "product" and isinstance(node.body, t.Multiply)):
            return None
        factors, index = node.body.factors, {name.key for name in node.binds}
        end = max((at for at, part in enumerate(factors, 1) if index & {n.key for n in part.free}), default=0)
        inside = replace(node, body=t.product(factors[:end])) if 0 < end < len(factors) else None
        return inside and t.Multiply((inside, *map(_narrowed, factors[end:])))

    return t.rewrite(formula, change)


def _is_rounded(truth: Truth, side: Node) -> bool:
    """Whether `side` is a decimal, and the other side a plain number that rounds to it."""
    decimal = side.operand if isinstance(side, t.Negate) else side
    if not (truth.witness and isinstance(decimal, t.Number) and decimal.step):
        return False
    values = [seen.values for _, (_, seen) in zip(range(4), truth.witness[0].generic(), strict=False)]
    return bool(values) and all(len(found) == 1 and rounds(side, found[0]) for found in values)


def _has_rounded_parts(bench: Bench, a: Node, b: Node) -> bool:
    """Whether two plain numbers differ by no more than rounding each new decimal of `b` explains."""

    def value(formula: Node) -> float:
        return float(to_float(constant_value(bench.lowered(formula))))

    decimals = {n: n.step for n in b.nodes if isinstance(n, t.Number) and n.step and n not in a.nodes}
    moved: list[dict[Node, Node]] = [
        {n: t.Number(n.value + step / 2)} for n, step in decimals.items() if n.value >= 100 * step
    ]
    if a.free or b.free or not moved or isinstance(b, t.Number):
        return False
    with suppress(NotationError):
        return abs(value(a) - value(b)) <= sum(abs(value(t.rewrite(b, one.get)) - value(b)) for one in moved)
    return False
