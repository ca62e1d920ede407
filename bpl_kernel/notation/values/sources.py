"""The distribution of one random name: a named one, a list of masses, or a density written out."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Array, Identity, Value, add, each, flat, scaled
from bpl_kernel.notation.arithmetic.elementary import floor, log, power, sqrt
from bpl_kernel.notation.arithmetic.scalars import (
    EXACT,
    PRECISE,
    Dual,
    Need,
    NotBatchable,
    Poly,
    Scalar,
    divide,
    is_batch,
    select,
    sign,
    to_float,
    whole,
)
from bpl_kernel.notation.constructs.catalogue import FAMILIES
from bpl_kernel.notation.errors import BadParameter, Misshapen, NotComputable
from bpl_kernel.notation.setting import Joint, Stated
from bpl_kernel.notation.values.context import Context, Sample, Source
from bpl_kernel.notation.values.limits import MAX_TERMS, magnitude, series


def _is_zero(x: Scalar) -> bool:
    return type(x) in EXACT and not x


def _counted(
    ev: Context,
    mass: Callable[[int], Scalar],
    function: Callable[[Value], Value],
    low: int,
    high: int | None,
    least: int,
) -> Value:
    def terms() -> Iterator[tuple[Value, float]]:
        for k in count(low) if high is None else range(low, high + 1):
            ev.budget.spend(6 * ev.cost)
            weight = mass(k)
            term = 0 if _is_zero(weight) else scaled(function(k), weight)
            yield term, max(magnitude(weight), magnitude(term)) if high is None else 0

    if high is None:
        ev.counting += 1
        try:
            return series(terms(), least)
        finally:
            ev.counting -= 1
    ev.budget.spend(max(0, high - low))
    total: Value = 0
    for term, _ in terms():
        total = add(total, term)
    return total


class Named(Source):
    def __init__(self, ev: Context, family: str, parameters: Sequence[Value]) -> None:
        has_arrays = any(type(part) in (Array, Identity) for part in parameters)
        self.ev, self.parameters = ev, parameters
        self.family = FAMILIES["MultivariateNormal" if family == "Normal" and has_arrays else family]
        self.discrete = self.family.discrete
        if has_arrays and not self.family.vector and family != "Categorical":
            raise Misshapen(f"The parameters of a {family} are numbers, and this has an array.")
        try:
            allowed = self.family.allows(*parameters)
        except Need:  # a parameter is itself random, and is taken to be in range
            allowed = True
        if not allowed:
            raise BadParameter(f"{family}({', '.join(self.family.parameters)}) needs {self.family.needs}.")

    def need_numbers(self) -> None:
        for part in self.parameters:
            for item in () if type(part) is Identity else flat(part):
                if type(item) is Poly:
                    raise item.need()

    def inside(self, x: Scalar) -> Scalar:
        found: Scalar = True
        for end, way in zip(self.family.ends(*self.parameters), (1, -1), strict=True):
            if end is not None:
                self.ev.switch(x - end)
                found = found & (sign(x - end) * way >= 0)
        return found

    def density(self, x: Value) -> Scalar:
        if type(x) is Array and not self.family.vector:
            if self.family.name != "Normal":
                raise Misshapen(f"A {self.family.name} gives a number, and this is an array.")
            return FAMILIES["MultivariateNormal"].density(x, *self.parameters)
        if self.family.vector:
            return self.family.density(x, *self.parameters)
        if self.discrete and (x := whole(x)) is None:
            return 0
        if self.family.name == "Laplace":
            self.ev.switch(x - self.parameters[0])
        inside = self.inside(x)
        return (
            select(inside, self.family.density(x, *self.parameters), 0) if is_batch(inside) or inside else 0
        )

    def log_density(self, x: Value) -> Scalar:
        family = (
            FAMILIES["MultivariateNormal"]
            if type(x) is Array and self.family.name == "Normal"
            else self.family
        )
        return family.log_density(x, *self.parameters) if family.log_density else log(self.density(x))

    def moment(self, order: int) -> Scalar | None:
        return self.family.moment(order, *self.parameters) if self.family.moment and order < 60 else None

    def below(self, x: Scalar) -> Scalar | None:
        if not self.family.cdf:
            return None
        x = floor(x) if self.discrete else x
        low, high = self.family.ends(*self.parameters)
        inside = self.inside(x)
        beyond = select(sign(x - high) > 0, 1, 0) if high is not None else 0
        if not is_batch(inside) and (
            not inside or (low is not None and not self.discrete and not sign(x - low))
        ):
            return beyond
        return select(inside, self.family.cdf(x, *self.parameters), beyond)

    def bulk(self) -> tuple[Scalar, Scalar] | None:
        mean, square = self.moment(1), self.moment(2)
        return None if mean is None or square is None else (mean, sqrt(square - mean * mean))

    def all_at_once(self, function: Callable[[Value], Value], low: int, least: int) -> Value:
        """A sum inside another, over a batch of counts. What is left out is judged by its last terms."""
        from bpl_kernel.notation.values.quadrature import weighted_sum

        key = self.family.name, *map(to_float, self.parameters)
        if any(map(is_batch, key)) or any(type(part) is Dual for part in self.parameters):
            raise NotBatchable
        if key not in self.ev.masses:
            masses: list[float] = []
            while len(masses) < 4 * MAX_TERMS and (len(masses) <= least or masses[-1] > 1e-22):
                masses.append(to_float(self.family.density(low + len(masses), *self.parameters)))
            self.ev.budget.spend(6 * len(masses))
            self.ev.masses[key] = masses
        return weighted_sum(self.ev, function, low, self.ev.masses[key])

    def average(self, function: Callable[[Value], Value]) -> Value:
        self.need_numbers()
        low, high = self.family.ends(*self.parameters)
        if self.discrete:
            bulk = self.bulk() if high is None else None
            least = round(magnitude(bulk[0] + 3 * bulk[1])) if bulk else 0
            if high is None and not PRECISE.get() and (self.ev.axes or self.ev.counting):
                with suppress(NotBatchable):
                    return self.all_at_once(function, whole(low) or 0, least)
            return _counted(
                self.ev,
                lambda k: self.family.density(k, *self.parameters),
                function,
                whole(low) or 0,
                high and whole(high),
                least,
            )
        from bpl_kernel.notation.values.quadrature import integrate

        def weighted(x: Scalar) -> Value:
            if self.family.name == "Laplace":
                self.ev.switch(x - self.parameters[0])
            return scaled(function(x), self.family.density(x, *self.parameters))

        return integrate(self.ev, weighted, low, high, self.bulk())


class Finite(Source):
    discrete = True

    def __init__(self, weights: dict[Value, Scalar]) -> None:
        total = sum(weights.values())
        self.masses = {value: divide(weight, total) for value, weight in weights.items()}

    def density(self, x: Value) -> Scalar:
        return sum(
            mass
            for value, mass in self.masses.items()
            if value is x or (type(value) is not Array and not sign(value - x))
        )

    def moment(self, order: int) -> Scalar | None:
        if any(type(value) in (Array, bool, str) for value in self.masses):
            return None
        return sum(mass * power(value, order) for value, mass in self.masses.items())

    def average(self, function: Callable[[Value], Value]) -> Value:
        total: Value = 0
        for value, mass in self.masses.items():
            total = add(total, scaled(function(value), mass))
        return total


class Written(Source):
    def __init__(self, ev: Context, stated: Stated) -> None:
        self.ev, self.stated, self.discrete = ev, stated, stated.discrete

    def density(self, x: Value) -> Scalar:
        if self.discrete and (whole(x) is None or to_float(x) < 0):
            return 0
        with self.ev.binding({self.stated.point.key: x}):
            return self.ev.scalar(self.stated.body)

    def average(self, function: Callable[[Value], Value]) -> Value:
        def total(function: Callable[[Value], Value]) -> Value:
            if self.discrete:
                return _counted(self.ev, self.density, function, 0, None, 24)
            from bpl_kernel.notation.values.quadrature import integrate

            return integrate(self.ev, lambda x: _masked(function(x), self.density(x)), None, None)

        if not self.ev.axes and sign(total(lambda x: 1) - 1):
            raise BadParameter(f"What is given for {self.stated.variable.key} does not add up to 1.")
        return total(function)


class Spread(Source):
    """One variable of a joint distribution. Each value counts once, and `joint_weight` gives its share."""

    def __init__(self, ev: Context, joint: Joint, key: str) -> None:
        self.ev, self.discrete = ev, joint.discrete
        span = joint.spans[[name.key for name in joint.variables].index(key)]
        self.ends = [None if t.INFINITY in end.nodes else ev.scalar(end) for end in span.children]

    def density(self, x: Value) -> Scalar:
        return int(not self.discrete or whole(x) is not None)

    def average(self, function: Callable[[Value], Value]) -> Value:
        low, high = self.ends
        if not self.discrete:
            from bpl_kernel.notation.values.quadrature import integrate

            return integrate(self.ev, function, low, high)
        if high is None:
            return series(((term, magnitude(term)) for term in map(function, count(floor(low)))), 24)
        return _counted(self.ev, lambda k: 1, function, floor(low), floor(high), 0)


def joint_weight(ev: Context, sample: Sample) -> Scalar:
    """The density of each joint distribution of which the sample has met a variable."""
    weight: Scalar = 1
    for joint in ev.world.setting.joints:
        if any(name.key in sample.values for name in joint.variables):
            outer, ev.outcome = ev.outcome, {}
            values = [ev.scalar(name) for name in joint.variables]
            ev.outcome = outer
            with ev.binding({point.key: x for point, x in zip(joint.points, values, strict=True)}):
                weight = weight * ev.scalar(joint.body)
    return weight


def _masked(value: Value, weight: Scalar) -> Value:
    """`value` times `weight`, and 0 where the weight is, even if the value is not defined there."""
    return each(lambda item: select(sign(weight) != 0, item * weight, 0), value)


def named(ev: Context, node: t.Distribution) -> Named:
    parameters = [ev.value(part) for part in node.parameters]
    if node.family == "Categorical" and type(parameters[0]) is not Array:
        raise NotComputable("A categorical distribution needs a list of probabilities.")
    return Named(ev, node.family, parameters)
