"""What a test world must contain for some formulas: their random names, laws and thresholds."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from bpl_kernel.notation.errors import NotationError
from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.expand import variables_compared
from bpl_kernel.notation.format1.setting import Setting
from bpl_kernel.notation.format1.tree import Name, Node
from bpl_kernel.notation.format1.values.arithmetic import Budget
from bpl_kernel.notation.format1.values.evaluate import Arithmetic
from bpl_kernel.notation.format1.values.world import World

# How many worlds it takes. Two smooth formulas that differ do so almost everywhere; one with |x| or a root
# may differ only for some signs; one with a comparison, only where a value falls on a boundary.
SMOOTH, KINKED, STEPPED = 4, 16, 36
_KINKS = ("abs", "norm", "sqrt", "root", "min", "max")


@dataclass(frozen=True)
class Cast:
    events: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    laws: tuple[str, ...] = ()
    literals: tuple[Fraction, ...] = ()  # numbers at which something may jump or bend
    limits: tuple[str, ...] = ()  # constants that a variable is compared with
    trials: int = SMOOTH
    short: bool = False  # whether n counts random variables, and so must be small


def cast_of(formulas: Iterable[Node], setting: Setting) -> Cast:
    nodes = [node for formula in (*formulas, *setting.facts) for node in formula.nodes]
    random: dict[str, Name] = {}
    laws, limits, counters = set(), set(), {"n": 3}
    literals: set[Fraction] = set()
    trials = SMOOTH
    drawn = set()
    for node in nodes:
        match node:
            case Name(role="random" | "event"):
                random[node.key] = node
            case Name(role="law"):
                laws.add(node.key)
            case t.Relation(("=",), (Name(role="random") as variable, Name(role="number") as value)) if (
                setting.symbols.variable_of(value) == variable
            ):
                pass  # X = x, where x is one of the values of X anyway
            case t.Relation() if node not in setting.conditions:
                trials = STEPPED
                literals |= _literals(node, setting)
                limits |= {name.key for name in node.names if name.role == "number" and not name.children}
            case t.Call(function) if function in _KINKS:
                trials = max(trials, KINKED)
                literals |= _literals(node, setting) if function not in ("sqrt", "root") else set()
            case t.Power(_, exponent) if not isinstance(exponent, t.Number) or exponent.value.denominator > 1:
                trials = max(trials, SMOOTH if node.base == t.Constant("e") else KINKED)
            case t.Call("log", (t.Multiply() | t.Power() | t.Divide() as inside, *_)) if _may_be_negative(
                inside
            ):
                trials = max(trials, KINKED)
            case t.Moment("SD" | "Corr") | t.Density() | t.Distribution("Uniform"):
                trials = max(trials, KINKED)
            case t.Big(operator, name, domain):
                last = domain.high if isinstance(domain, t.Span) else None
                counters[name.key] = min(int(last.value), 12) if isinstance(last, t.Number) else 3
                if (
                    operator not in ("sum", "product")
                    or (domain and node.over)
                    or isinstance(domain, t.Relation)
                ):
                    trials = STEPPED
                    literals |= _literals(domain, setting) if domain else set()
                    limits |= {name.key for name in domain.names if not name.children} if domain else set()
            case t.Information(_, compared) if any(isinstance(law, t.Law) for law in compared):
                random |= {name.key: name for name in variables_compared(node)}
        for draw in node.draws if isinstance(node, t.Moment) else ():
            targets = [name for name in draw.targets if isinstance(name, Name)]
            drawn |= {
                name.key for name in targets if name.text.islower() and not setting.symbols.stated(name)
            }
            if isinstance(draw.source, t.Law) and not draw.source.variables:
                random |= {name.key: name for name in map(setting.symbols.variable_of, targets)}
    keys: dict[str, set[str]] = {"event": set(), "random": set()}
    short = False
    for name in random.values():
        count = max((counters.get(n.key, 0) for part in name.index[:1] for n in part.names), default=0)
        short = short or count > 0
        members = [Name(name.text, name.role, name.marks, (t.number(i + 1),)).key for i in range(count)]
        keys[name.role] |= set(members or [name.key])
    return Cast(
        tuple(sorted(keys["event"])),
        tuple(sorted(keys["random"] - drawn)),
        tuple(sorted(laws)),
        tuple(sorted(literals)[:12]),
        tuple(sorted(limits)),
        trials,
        short,
    )


def with_draws_renamed(answer: Node, key: Cast, setting: Setting) -> Node:
    """E_{z∼p}[f(z)] as E_{x∼p}[f(x)], where the key has a p of X alone: then z is only a placeholder."""
    means = [node for node in answer.nodes if isinstance(node, t.Moment) and node.draws]
    draws = [draw for mean in means for draw in mean.draws]
    if key.variables != ("X",) or not key.laws or len({draw.targets for draw in draws}) != 1:
        return answer
    old, *others = draws[0].targets
    plain = all(isinstance(draw.source, t.Law) and draw.source == t.Law(draw.source.name) for draw in draws)
    if others or not plain or not isinstance(old, Name) or not old.text.islower():
        return answer
    new, variable = Name("x", "random"), setting.symbols.variable_of(old)

    def rename(node: Node) -> Node | None:
        if node == t.Slot(variable, old):
            return t.Slot(t.X, new)
        return new if node == old else None

    renamed = t.rewrite(answer, rename)
    meant = {name.key for formula in (renamed, *setting.facts) for name in formula.names}
    clash = {"x", "X"} & {name.key for name in answer.names} or {old.key, variable.key} & meant
    return answer if clash or setting.symbols.stated(old) or answer.loose else renamed


def _may_be_negative(node: Node) -> bool:
    if isinstance(node, t.Probability):
        return False
    return isinstance(node, Name) or any(map(_may_be_negative, node.children))


def _literals(node: Node, setting: Setting) -> set[Fraction]:
    found = {part.value for part in node.nodes if isinstance(part, t.Number)}
    for side in node.children:
        if not side.names and side.children:
            with suppress(NotationError):
                value = Arithmetic(World(), setting.symbols, Budget(200)).guarded(side)
                found |= {Fraction(value)} if isinstance(value, int | Fraction) else set()
    return {value for value in found if value.numerator.bit_length() + value.denominator.bit_length() < 400}
