"""Which random names stand outside the table, and which of those the givens let vary together."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.models.facts import random_names
from bpl_kernel.notation.setting import Setting, member, name_of
from bpl_kernel.notation.tree import Name, Node


def twin(setting: Setting, key: str) -> str | None:
    """For a variable with no named distribution that stands apart, the one whose distribution it has."""
    name = name_of(key)
    draw = setting.draw_of(name, key)
    if draw and not isinstance(draw.source, t.Distribution) and not draw.given:
        alike = [
            member(d.targets[0])
            for d in setting.draws
            if d.source == draw.source
            and (d.source != t.OPEN or d is draw or _listed_with(setting, member(d.targets[0]), key))
        ]
        if len(alike) > 1 or alike[0].addressed:
            return (
                alike[0].spell([1] * len(alike[0].index), [1] * len(alike[0].upper))
                if alike[0].addressed
                else alike[0].key
            )
    for statement in setting.independent:
        whole_family = len(statement.sides) == 1 and not statement.given and not statement.pairwise
        if (
            whole_family
            and name.index
            and any(other.stem == name.stem and other.kind == "variable" for other in statement.names)
        ):
            return key
    return None


def _listed_with(setting: Setting, other: Name, key: str) -> bool:
    """As X is with Y in “X, Y iid”. Two iid families may be independent, and differ."""
    is_another_family = other.addressed and other.stem != name_of(key).stem
    return not is_another_family and apart(setting, (other.key, key))


def _covers(setting: Setting, side: Node, key: str) -> bool:
    stem = key.partition("_")[0].partition("^")[0].partition("·")[0]
    return any(
        name.key == key.partition("·")[0] or (name.stem == stem and (name.addressed or not name.children))
        for name in random_names(setting, side)
    )


@lru_cache(maxsize=4096)
def apart(setting: Setting, keys: tuple[str, ...]) -> bool:
    """Whether the givens split these names into two groups that are independent of each other."""
    draws = [setting.draw_of(name_of(key.partition("·")[0]), key.partition("·")[0]) for key in keys]
    if draws[0] and draws[0].manner and all(draw is draws[0] for draw in draws):
        return True
    if len({key.partition("·")[0] for key in keys}) < len(keys):  # the parts of one random vector
        return True
    if (joint := setting.joint_of(keys[0])) and all(setting.joint_of(key) is joint for key in keys):
        return True  # its own weights tie them
    for statement in setting.independent:
        sides = [
            [at for at, side in enumerate(statement.sides) if _covers(setting, side, key)] for key in keys
        ]
        one_family = len(statement.sides) == 1 or any(len(places) > 1 for places in sides)
        splits = all(sides) and (one_family or len({places[0] for places in sides}) > 1)
        if splits and not statement.given and (len(keys) == 2 or not statement.pairwise):
            return True
    return False


def together(setting: Setting, keys: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """The pairs and triples among `keys` whose joint behaviour nothing has fixed."""
    for size in (2, 3) if len(keys) < 6 else (2,):
        for group in combinations(keys, size):
            if not apart(setting, group) and (size == 2 or not _mutual_by_pairs(setting, group)):
                yield group


def _mutual_by_pairs(setting: Setting, group: Sequence[str]) -> bool:
    """Whether one of three belongs to an iid family with another, and is independent of the rest."""
    return any(
        apart(setting, pair) and len({key.partition("_")[0] for key in pair}) == 1 and "_" in pair[0]
        for pair in combinations(group, 2)
    ) and not any(s.pairwise for s in setting.independent)


def keeps_positive(fact: Node, stem: str) -> bool:
    """Whether `fact` is X ≥ 0 or X > 0."""
    match fact:
        case t.Relation(("≥" | ">",), (Name() as name, t.ZERO)):
            return name.stem == stem
    return False


def has_parents(setting: Setting, key: str) -> bool:
    """Whether a name is drawn given others, which then says all about how it varies with them."""
    draw = setting.draw_of(name_of(key), key)
    return bool(draw and draw.source.loose and isinstance(draw.source, t.Distribution))


def unhonoured(setting: Setting) -> Iterator[Node]:
    """Givens that tie a named distribution to something that no generated world can make it obey."""

    def drawn(node: Node) -> list[t.Draw]:
        draws = (setting.draw_of(name, name.key) for name in random_names(setting, node))
        return [draw for draw in draws if draw and isinstance(draw.source, t.Distribution)]

    yield from (fact for fact in setting.always if drawn(fact))
    jointly = {name.stem for joint in setting.joints for name in joint.variables}
    yield from (f for f in (*setting.always, *setting.independent, *setting.draws) if jointly & f.stems)
    for statement in setting.independent:
        roots = [draw for side in statement.sides for draw in drawn(side) if not draw.source.loose]
        if (
            (statement.given and roots)
            or (
                statement.given
                and drawn(t.Collection("", statement.given))
                and not all(map(drawn, statement.sides))
            )
            or (
                drawn(statement)
                and any(
                    not isinstance(part, Name | t.Big | t.Collection)
                    or getattr(part, "stem", "") in setting.defined
                    for part in statement.sides
                )
            )
        ):
            yield statement
    for draw in setting.draws:
        source = draw.source
        if isinstance(source, t.Law) and source.name.key not in dict(setting.laws):
            lone = twin(setting, member(draw.targets[0]).key) is None
            if source.given or draw.given or (lone and source.name != t.P):
                yield draw
        elif draw.given and not isinstance(source, t.Distribution):
            yield draw
