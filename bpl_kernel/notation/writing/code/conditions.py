"""The code for cases, events and relations."""

from dataclasses import replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.errors import NotComputable
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.writing.code.coder import Coder, write
from bpl_kernel.notation.writing.code.language import Code


@write.register
def _cases(node: t.Cases, c: Coder) -> Code:
    if any(c.is_random(condition) for condition in node.conditions):
        raise NotComputable("No code is written for cases of a random variable.", "Use an indicator.")
    values = [c.code(value) for value in node.values]
    tests = [c.code(condition) for condition in node.conditions[:-1]]
    if not tests:
        return values[0]
    return replace(c.language.choice(tests, values), rank=max(value.rank for value in values))


@write.register
def _not(node: t.Not, c: Coder) -> Code:
    return c.function("not", c.code(node.event))


@write.register
def _join(node: t.Join, c: Coder) -> Code:
    first, *rest = node.events
    if node.operator == "without":
        return c.code(t.Join("and", (first, *map(t.Not, rest))))
    if node.operator not in ("and", "or"):
        raise NotComputable("This has no finite computation.")
    return c.fold("∧" if node.operator == "and" else "∨", [c.code(event) for event in node.events])


@write.register
def _relation(node: t.Relation, c: Coder) -> Code:
    links = zip(node.sides, node.operators, node.sides[1:], strict=False)
    return c.fold("∧", [_link(*link, c) for link in links])


def _link(left: Node, sign: str, right: Node, c: Coder) -> Code:
    if sign == "∉":
        return c.function("not", _link(left, "∈", right, c))
    if sign == "∈" and isinstance(right, t.Collection) and right.brackets not in ("{}", ""):
        signs = tuple("≤" if bracket in "[]" else "<" for bracket in right.brackets)
        return c.code(t.Relation(signs, (right.items[0], left, right.items[-1])))
    if sign == "∈":
        return c.function("member", c.code(left), c.code(right), rank=0)
    if sign not in t.COMPARISONS:
        raise NotComputable("This has no finite computation.")
    if sign in "=≠" and any(isinstance(x, str) for x in c.space.columns.get(getattr(left, "key", ""), ())):
        found = c.function("member", c.code(left), c.language.listed([_word(right, c)]), rank=0)
        return found if sign == "=" else c.function("not", found)
    return c.binary(c.code(left), sign, c.code(right))


def _word(node: Node, c: Coder) -> Code:
    """What a variable whose values are words is compared with."""
    word = c.space.constants.get(node.key) if isinstance(node, Name) else None
    return Code(f'"{word}"') if isinstance(word, str) else c.code(node)
