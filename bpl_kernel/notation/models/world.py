"""The world of one trial."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Value
from bpl_kernel.notation.arithmetic.scalars import EXACT, Scalar, divide, sign, tidy, to_float, whole
from bpl_kernel.notation.errors import Budget, NotComputable, Undefined
from bpl_kernel.notation.models import bounds, constants, dependence
from bpl_kernel.notation.models.facts import holds, indices_of, instances, random_names
from bpl_kernel.notation.models.plan import Plan
from bpl_kernel.notation.models.sizes import array_entry, holders
from bpl_kernel.notation.models.tables import Atoms, Builder
from bpl_kernel.notation.models.trial import NewAtom, Rejected, Trial
from bpl_kernel.notation.setting import Setting, entry_of, name_of
from bpl_kernel.notation.tree import Name
from bpl_kernel.notation.values.constant import guarded
from bpl_kernel.notation.values.context import TABLE, Context, Sample, Source, World
from bpl_kernel.notation.values.evaluator import Evaluator
from bpl_kernel.notation.values.sampling import source_of
from bpl_kernel.notation.values.sources import Finite, Named
from bpl_kernel.notation.values.table import LawKey, Table

_EMPTY = Table((), [()], lambda law: [1])


class TrialWorld(World):
    """Raises `Rejected` if the trial cannot obey what is given. `extra` are an answer's own random names."""

    earliest = -3

    def __init__(self, setting: Setting, plan: Plan, trial: Trial, extra: Atoms = ()) -> None:
        self.setting, self.plan, self.trial, self.lenient = setting, plan, trial, plan.rows
        self.chosen: dict[str, Value] = {}
        self.columns: dict[str, Finite] = {}
        self.outcomes: dict[tuple[int, str], Value] = {}
        self.row = 0  # which outcome a formula that is itself random is taken at
        self.table = _EMPTY
        self.ev = Evaluator(self, Budget())
        try:
            self.table = self.build(extra)
            self.check()
        except Undefined:
            raise Rejected from None

    def build(self, extra: Atoms) -> Table:
        return (
            Builder(self.ev, self.plan, self.trial, self.trial.atoms).build(extra)
            if self.trial.atoms or extra
            else _EMPTY
        )

    def check(self) -> None:
        setting, ev = self.setting, self.ev
        for draw in setting.draws:  # given X ∼ U(a, b), a is below b, whether or not a formula uses X
            if isinstance(draw.source, t.Distribution) and not draw.source.loose:
                Named(ev, draw.source.family, [ev.value(part) for part in draw.source.parameters])
        for joint in setting.joints:
            if sign(guarded(partial(ev.scalar, joint.total(joint.body))) - 1):
                raise Rejected(t.Relation(("=",), (joint.total(joint.body), t.ONE)))
        for condition in setting.conditions:
            if not holds(ev, condition):
                raise Rejected(condition)
        for fact in setting.values:
            letters = indices_of(fact)
            tried = [t.substitute(fact, {letter: t.number(at + 1) for at, letter in enumerate(letters)})]
            outside = any(
                self.is_outside(name, ev.key(name)[0])
                for name in random_names(setting, tried[0])
                if not any(p.free for p in name.children)
            )
            if not all(
                holds(ev, instance)
                for instance in (tried if outside or not letters else instances(ev, fact, self.table.names))
            ):
                raise Rejected(fact)

    def is_outside(self, name: Name, key: str) -> bool:
        """Whether a random name has a distribution of its own, and no column in the table."""
        return is_outside(self.setting, self.plan, name, key)

    def column(self, ev: Context, name: Name, key: str) -> Source | None:
        if key in self.table.columns:
            return None
        twin = dependence.twin(self.setting, key)
        if name.stem in self.plan.dense:
            if any(dependence.keeps_positive(fact, name.stem) for fact in self.setting.always):
                shape, rate = (self.trial.roll(part, twin or key) % 3 for part in ("shape", "rate"))
                return Named(ev, "Gamma", [2 + shape, Fraction(2 + rate, 3)])
            return Named(ev, "TwoBumps", [Fraction(self.trial.roll("bumps", twin or key) % 19 - 9, 10)])
        if twin is None:
            raise NewAtom(key, name.kind)
        if twin not in self.columns:
            table = Builder(self.ev, self.plan, self.trial, [(twin, name.kind)], twin).build()
            self.columns[twin] = Finite(
                {row[0]: weight for row, weight in zip(table.rows, table.weigh(LawKey()), strict=True)}
            )
        return self.columns[twin]

    def couplings(self, keys: frozenset[str]) -> Sequence[tuple[Scalar, tuple[str, ...]]]:
        if len(keys) < 2 or self.trial.style == "independent":
            return ()
        outside = sorted(key for key in keys - {TABLE} if not dependence.has_parents(self.setting, key))
        groups = list(dependence.together(self.setting, outside))
        for key in outside if TABLE in keys else ():
            free = [not dependence.apart(self.setting, (key, other)) for other in self.table.names]
            if all(free):
                groups.append((TABLE, key))
            elif any(free):
                raise NotComputable(
                    f"Nothing says how {key} varies with {self.table.names[free.index(True)]}.",
                    "Say that they are independent, if they are.",
                )
        rolls = [self.trial.roll("coupling", group) for group in groups]
        return [
            (Fraction(3 + roll % 5, 100 if roll // 8 % 3 else -100), group)
            for roll, group in zip(rolls, groups, strict=True)
        ]

    def outcome(self, ev: Context, name: Name, key: str) -> Value:
        ev.used["·random"] = True
        if (self.row, key) not in self.outcomes:
            find = source_of(ev, Sample(-1), name, key, ev.key(name)[1])
            if find:
                sample, ev.sample = ev.sample, None
                draw = self.setting.draw_of(name, key)
                parents = (
                    draw.source
                    if draw and isinstance(draw.source, t.Distribution) and draw.source.loose
                    else None
                )
                source = (
                    Named(ev, parents.family, [ev.value(part) for part in parents.parameters])
                    if parents
                    else find()
                )
                ev.sample = sample
                self.outcomes[self.row, key] = self.typical(source, key, self.row)
            else:
                self.outcomes[self.row, key] = self.outcome_rows()[self.row % len(self.outcome_rows())][
                    self.table.columns[key]
                ]
        return self.outcomes[self.row, key]

    def outcome_rows(self) -> list[tuple[Value, ...]]:
        """One row for each combination of the key's own names. Any others take seeded values."""
        groups: dict[tuple[Value, ...], list[tuple[Value, ...]]] = {}
        for row, weight in zip(self.table.rows, self.table.weigh(LawKey()), strict=True):
            if type(weight) not in EXACT or weight:
                groups.setdefault(row[: len(self.trial.atoms)], []).append(row)
        rows = [rows[self.trial.roll("row", at) % len(rows)] for at, rows in enumerate(groups.values())]
        return (
            rows
            if len(rows) <= 32
            else sorted(rows, key=lambda row: self.trial.roll(repr(row[: len(self.trial.atoms)])))
        )

    def typical(self, source: Source, *label: object) -> Value:
        """A value that a distribution can take."""
        roll = self.trial.roll("typical", *label)
        if isinstance(source, Finite):
            return list(source.masses)[roll % len(source.masses)]
        if not isinstance(source, Named):
            tried = [
                (roll + k) % 12 if source.discrete else Fraction((roll + 37 * k) % 400 - 100, 101)
                for k in range(60)
            ]
            return next((x for x in tried if sign(source.density(x))), tried[0])
        if source.family.vector:
            return source.family.vector.build(
                lambda at, family, *parts: self.typical(Named(source.ev, family, parts), at, *label),
                *source.parameters,
            )
        low, high = (
            None if end is None else Fraction(to_float(end)).limit_denominator(10**6)
            for end in source.family.ends(*source.parameters)
        )
        if source.discrete:
            return int(low or 0) + roll % (5 if high is None else int(high - (low or 0)) + 1)
        share = Fraction(1 + roll % 100, 101) if not self.trial.on_paper else Fraction(1 + roll % 3, 4)
        return tidy(4 * share - 2 if low is None else low + (4 if high is None else high - low) * share)

    def size(self, size: str) -> int:
        if size.isdigit():
            return int(size)
        if size[0] != "#":
            return whole(self.ev.value(Name(size, "count"))) or 1
        free = sorted(
            {part for shape in self.plan.shapes.values() for part in shape if part[0] == "#"},
            key=lambda part: int(part[1:]),
        )
        return (2, 3, 4)[
            (free.index(size) * (1 + self.trial.number // 3 % 2) + self.trial.number) % 3
            if not self.trial.on_paper
            else free.index(size) % 2
        ]

    def shape(self, ev: Context, name: Name) -> tuple[int, ...]:
        if name.kind not in t.ARRAYS:
            return ()
        found = (
            self.plan.shapes.get(array_entry(self.setting, name))
            or self.plan.shapes.get(entry_of(name))
            or self.plan.shapes.get(f"{name.stem}_")
        )
        return tuple(map(self.size, found)) if found else (2,) * (1 if "vector" in name.kind else 2)

    def whole(self, ev: Context, name: Name) -> Value | None:
        for holder, index in holders(self.setting, name):
            if len(index) == len(name.index):
                return ev.value(holder)
        return None

    def constant(self, ev: Context, name: Name, key: str, address: Sequence[object]) -> Value:
        if key not in self.chosen:
            if len(self.chosen) > 4000:
                self.chosen.clear()
            self.chosen[key] = self.choose(name, key, list(address))
        ev.used[key] = self.chosen[key]
        return self.chosen[key]

    def choose(self, name: Name, key: str, address: list[object]) -> Value:
        plan, trial, ev = self.plan, self.trial, Evaluator(self, Budget())
        for holder, index in holders(self.setting, name):  # x_{ij}, where x_i is a vector
            row = replace(holder, index=(t.number(address[0]),)) if type(address[0]) is int else holder
            return ev.value(
                t.Entry(row, tuple(t.number(at) for at in address[-len(index) :] if type(at) is int))
            )
        if name.kind in ("set", "function", "distribution", "untold"):
            raise NotComputable(f"{key} is not a number here.")
        if name.kind in t.ARRAYS:
            return bounds.fitted(
                ev, name, constants.array_for(trial, plan, name.kind, key, self.shape(ev, name))
            )
        if key in plan.links:
            return self.size(plan.links[key])
        if key in dict(trial.fixed):
            return dict(trial.fixed)[key]
        if (
            variable := plan.values.get(key.replace("′", ""))
            or plan.values.get(key)
            or (name.index and plan.values.get(f"{name.stem}_"))
        ):
            return self.value_of(ev, variable, key, address)
        for total in bounds.family_totals(self.setting, name):
            members = {
                name.spell([at], []): abs(constants.number_for(trial, plan, "positive", f"{name.stem}_{at}"))
                for at in range(0, 40)
            }
            factor = bounds.scale_for(ev, total, members)
            return members[key] * factor if key in members else 0
        is_size = any(key in shape for shape in plan.shapes.values())

        def candidate(low: Fraction | None, high: Fraction | None, attempt: int) -> Value:
            usual = constants.number_for(trial, plan, name.kind, key, attempt)
            usual = 2 + (trial.number + trial.roll(key) % 2 + attempt) % 3 if is_size else usual
            return constants.between(trial, name.kind, key, low, high, usual, attempt) if asked else usual

        asked = list(bounds.applying(self.setting, name, key, address)) if self.setting.conditions else []
        found = bounds.satisfying(ev, name.kind, key, asked, candidate) if asked else candidate(None, None, 0)
        if found is None:
            raise Rejected(asked[0][0].condition)
        return found

    def value_of(self, ev: Context, variable: str, key: str, address: Sequence[object]) -> Value:
        """A value of a variable, for a name such as the x of p(x). x_1, x_2, … go through them in turn."""
        member = name_of(variable + ",".join(map(str, address)) * variable.endswith("_"))
        if member.stem in self.setting.defined:
            return ev.value(member)
        find = source_of(ev, Sample(-1), member, member.key, address)
        draw = self.setting.draw_of(member, member.key)
        if draw and draw.source.loose:
            return self.outcome(ev, member, member.key)
        if find:
            return self.typical(find(), key)
        values = self.table.values(member.key)
        listed = bool(address) and "_" not in variable and type(address[0]) is int
        start = self.trial.roll("value", key.partition("_")[0] if listed else key.replace("′", "")) % 720
        return values[(start + (address[0] if listed else key.count("′"))) % len(values)]  # type: ignore[operator]

    def function(self, ev: Context, name: Name, key: str, arguments: Sequence[Value]) -> Value:
        ev.used[f"{key}()"] = constants.tell_function(self.trial, self.plan, key)
        parameters = [
            ev.value(replace(part, kind="real"))
            for part in name.index
            if isinstance(part, Name) and not part.text.isascii()
        ]
        found = constants.function_at(
            self.trial, self.plan, key, [*arguments, *([] if self.trial.on_paper else parameters)]
        )
        if not (span := dict(self.setting.bounded).get(name.stem)):
            return found
        ev.used[f"{key}()"] = f"{key} is a curved function within its bounds"
        low, high = (None if t.INFINITY in end.nodes else ev.scalar(end) for end in span.children)
        size = divide(1 + found * found, 40)
        return high - size if low is None else low + (size if high is None else divide(high - low, 1 + size))

    def candidates(self, name: Name) -> Sequence[Value] | None:
        return (
            [constants.number_for(self.trial, self.plan, name.kind, f"{name.key} {k}") for k in range(5)]
            if name.kind not in t.ARRAYS
            else None
        )

    def extent(self, ev: Context, node: t.Big, name: Name) -> Sequence[Value]:
        indexed = [
            other
            for other in node.body.names
            if any(name.key == i.key for part in other.children for i in part.free)
        ]
        for other in indexed:
            for holder, index in holders(self.setting, other):
                axis = next(
                    (at for at, part in enumerate(index) if getattr(part, "key", "") == name.key), None
                )
                if axis is not None:
                    return range(1, self.shape(ev, holder)[axis] + 1)
        for other in indexed:
            if (
                variable := self.plan.values.get(f"{other.stem}_", "_")
            ) in self.table.columns and other.stem not in self.plan.ranges:
                return range(1, len(self.table.values(variable)) + 1)
        ranges = [
            self.plan.ranges[other.stem] for other in indexed if other.stem in self.plan.ranges
        ] or list(self.plan.ranges.values())
        if not indexed and name.kind not in t.WHOLE:
            return [
                constants.number_for(self.trial, self.plan, name.kind, f"{name.key} {k}") for k in range(3)
            ]
        low, high = ranges[0] if ranges else (1, next((key for key in "nNmK" if key in self.plan.names), "n"))
        return range(low, self.size(high) + 1)


def is_outside(setting: Setting, plan: Plan, name: Name, key: str) -> bool:
    draw = setting.draw_of(name, key)
    source = draw.source if draw else None
    is_named = isinstance(source, t.Distribution) or (
        isinstance(source, t.Law) and source.name.key in dict(setting.laws)
    )
    entry = any(True for _ in holders(setting, name))
    return (
        is_named
        or entry
        or name.stem in plan.dense
        or dependence.twin(setting, key) is not None
        or any(s.variable.key == key for s in setting.stated)
        or setting.joint_of(key) is not None
    )
