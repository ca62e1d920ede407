"""Finds what dots stand for: 1 + 1/2 + … + 1/n is a sum, and x_1, …, x_n is a list."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import count, pairwise, product
from zlib import crc32

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.errors import NotationError
from bpl_kernel.notation.tree import Name, Node

STEP = Name("κ…", "integer")  # counts the terms of a run from 0
Path = tuple[int, ...]


def generic(node: Node, salt: int = 0) -> Fraction:
    """A number that is the same for two formulas that are equal by simple arithmetic."""
    parts = [generic(child, salt) for child in node.children]
    match node:
        case t.Number(value):
            return value
        case t.Add():
            return sum(parts, Fraction(0))
        case t.Negate():
            return -parts[0]
        case t.Multiply():
            found = Fraction(1)
            for part in parts:
                found *= part
            return found
        case t.Divide() if parts[1]:
            return parts[0] / parts[1]
        case t.Power() if parts[1].denominator == 1 and abs(parts[1]) < 12 and parts[0]:
            return parts[0] ** int(parts[1])
        case t.Call("factorial") if parts[0] in range(12):
            return Fraction(math.factorial(int(parts[0])))
    label = node.stem if isinstance(node, Name) else t.address(node.map(lambda _: t.ZERO))
    scale = 1000 if getattr(node, "text", "") in ("n", "N", "T", "K", "d") else 20
    return Fraction(scale + crc32(repr((label, parts, salt)).encode()) % (scale * 5 // 7))


def _is_counter(node: Node) -> bool:
    return all(
        isinstance(part, t.Add | t.Negate | t.Multiply | t.Number | Name) for part in node.nodes
    ) and not any(name.index or name.kind in t.RANDOM for name in node.names)


def _differences(a: Node, b: Node, path: Path = ()) -> Iterator[tuple[Path, Node, Node]]:
    if a == b:
        return
    alike = a.map(lambda _: t.ZERO) == b.map(lambda _: t.ZERO) and a.children
    if alike and not (
        isinstance(a, t.Add)
        and _is_counter(a)
        and _is_counter(b)
        and sum(x != y for x, y in zip(a.children, b.children, strict=True)) > 1
    ):
        for position, pair in enumerate(zip(a.children, b.children, strict=True)):
            yield from _differences(*pair, (*path, position))
    else:
        yield path, a, b


def _like(a: Node, b: Node) -> Node:
    """`a` written in the form of `b`: 1 as 1/1, x as x^1, and 4 as 2^2."""
    if type(a) is type(b):
        if len(a.children) != len(b.children) or not a.children:
            return a
        others = iter(b.children)
        return a.map(lambda child: _like(child, next(others)))
    match b:
        case t.Power(base, _) if isinstance(a, t.Number | Name | t.Add | t.Divide | t.Multiply):
            for exponent in range(
                10 * (not isinstance(b.exponent, t.Number) or not base.free or not isinstance(a, t.Number))
            ):
                if generic(t.Power(base, t.number(exponent))) == generic(a):
                    return t.Power(base, t.number(exponent))
            powers = (t.Power(t.number(root), b.exponent) for root in range(1, 10))
            return next((power for power in powers if generic(power) == generic(a)), a)
        case t.Divide(_, bottom):
            return _like(t.Divide(a, _like(t.ONE, bottom)), b)
        case t.Call("factorial") if a in (t.ONE, t.TWO):
            return t.Call("factorial", (a,))
    return a


def _put(node: Node, changes: dict[Path, Node], path: Path = ()) -> Node:
    if path in changes:
        return changes[path]
    positions = count()
    return node.map(lambda child: _put(child, changes, (*path, next(positions))))


def _counted(node: Node) -> Node:
    """In a run, a letter such as the d of x_d is a count, whatever it was taken for."""
    return t.rewrite(
        node,
        lambda n: (
            Name(n.text, "count", n.marks, n.index) if isinstance(n, Name) and n.kind == "label" else None
        ),
    )


def _unclear() -> NotationError:
    return NotationError(
        "It is not clear what these dots stand for.", "Write it with Σ or Π, or give more terms."
    )


def run(operator: str, before: Sequence[Node], after: Sequence[Node]) -> list[Node]:
    """The items on either side of some dots, with those that follow one pattern as one `Big`."""
    if not before or (not after and len(before) < 2):
        raise _unclear()
    first, last = (before[-1], after[0]) if after else (before[-2], before[-1])
    if (
        len(before) == 1
        and isinstance(last, t.Power)
        and first == t.ONE
        and not (last.base.free and last.exponent.free)
    ):
        raise _unclear()  # 1, …, 2^n may count in ones or double
    first = _like(first, last)
    last = _like(last, first)
    places = [(path, u, _counted(v)) for path, u, v in _differences(first, last)]
    if not places or not all(_is_counter(u) and _is_counter(v) for _, u, v in places):
        raise _unclear()
    gaps = [[generic(v, salt) - generic(u, salt) for _, u, v in places] for salt in (0, 1)]
    ratios = [[gap / row[0] for gap in row] for row in gaps if row[0]]
    if len(ratios) < 2 or ratios[0] != ratios[1]:
        raise _unclear()
    leading = list(before[:-1] if after else before[:-2])

    def term(step: Fraction, k: Node) -> Node:
        moved: dict[Path, Node] = {
            path: t.Add((u, t.Multiply((_constant(step * ratio), k))))
            for (path, u, _), ratio in zip(places, ratios[0], strict=True)
        }
        return _put(first, moved)

    def fits(step: Fraction, k: int, item: Node) -> bool:
        return generic(term(step, t.number(k))) == generic(item)

    way = 1 if gaps[0][0] > 0 else -1
    steps = [Fraction(way * size) for size in range(1, 11)] if after else [gaps[0][0]]
    step = next((s for s in steps if leading and fits(s, -1, leading[-1])), steps[0])
    start = 0
    while leading and fits(step, start - 1, leading[-1]):
        start, _ = start - 1, leading.pop()
    if leading and isinstance(leading[-1], t.Number) and isinstance(first, t.Number):
        raise _unclear()
    _, low, high = places[0]
    trailing = list(after[1:])
    end: Node = t.INFINITY
    if after:
        if not high.free and not low.free and (gaps[0][0] / step).denominator != 1:
            raise _unclear()
        end = t.Divide(t.minus(high, low), _constant(step))
        while trailing and generic(term(step, t.Add((end, t.ONE)))) == generic(trailing[0]):
            end, trailing = t.Add((end, t.ONE)), trailing[1:]
    return [*leading, t.Big(operator, STEP, t.Span(t.number(start), end), term(step, STEP)), *trailing]


def _constant(value: Fraction) -> Node:
    return t.Divide(t.number(value.numerator), t.number(value.denominator))


def with_runs(operator: str, items: Sequence[Node]) -> tuple[Node, ...]:
    if t.DOTS not in items:
        return tuple(items)
    at = items.index(t.DOTS)
    rest = items[at + 1 :]
    end = rest.index(t.DOTS) if t.DOTS in rest else len(rest)
    found = [*run(operator, items[:at], rest[:end]), *rest[end:]]
    return with_runs(operator, found)


def chained(chain: t.Relation) -> Node:
    """x_1 < … < x_n says that each member stands so to the next."""
    match with_runs("and", chain.sides):
        case (t.Big(_, Name() as step, t.Span(low, high), member) as members,) if (
            len(set(chain.operators)) == 1 and high != t.OPEN and not members.such_that
        ):
            following = t.substitute(member, {step.key: t.Add((step, t.ONE))})
            link = t.Relation(chain.operators[:1], (member, following))
            return replace(members, domain=t.Span(low, t.minus(high, t.ONE)), body=link)
    raise _unclear()


def _by_last_term(leading: Sequence[Node], last: Node) -> Node | None:
    """The sum whose term at n is `last`, if its first terms are `leading`."""
    for name, first in product(last.free, range(3)):
        terms = (t.substitute(last, {name.key: t.number(first + at)}) for at in range(len(leading)))
        is_counted = name.kind in t.WHOLE and not any(other.addressed for other in last.names)
        if is_counted and [*map(generic, terms)] == [*map(generic, leading)]:
            return t.Big("sum", STEP, t.Span(t.number(first), name), t.substitute(last, {name.key: STEP}))
    return None


def summed(terms: Sequence[Node]) -> tuple[Node, ...]:
    """As `with_runs`, for terms whose signs may alternate."""
    plain = [term.operand if isinstance(term, t.Negate) else term for term in terms]
    if t.DOTS not in plain:
        return tuple(terms)
    at = plain.index(t.DOTS)
    if at > 1 and len(terms) == at + 2 and (whole := _by_last_term(terms[:at], terms[-1])):
        return (whole,)
    signs = [isinstance(term, t.Negate) for term in terms[:at]]
    if len(signs) < 3 or any(a == b for a, b in pairwise(signs)):
        return with_runs(
            "sum", [t.DOTS if part == t.DOTS else term for part, term in zip(plain, terms, strict=True)]
        )
    *leading, big = run("sum", plain[:at], plain[at + 1 : at + 2])
    if not isinstance(big, t.Big) or plain[at + 2 :]:
        raise _unclear()
    at_zero = signs[-1] if plain[at + 1 :] else signs[-2]
    sign = t.Power(t.Negate(t.ONE), t.Add((STEP, t.number(int(at_zero)))))
    return (*terms[: len(leading)], t.Big("sum", STEP, big.domain, t.Multiply((sign, big.body))))
