"""Which sizes of vectors and matrices must be equal. All others are free, and are tried different."""

from collections.abc import Iterable, Mapping
from itertools import count

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.constructs.catalogue import FUNCTIONS
from bpl_kernel.notation.setting import Setting, entry_of, member
from bpl_kernel.notation.symbols import INVERTED
from bpl_kernel.notation.tree import Name, Node

# A size is a number, the name of a count, or a free one such as "#2".
Shape = tuple[str, ...]
ROW = "1"


class Sizes:
    """Sizes that `settled` holds are never merged with each other: an answer cannot make a matrix square."""

    def __init__(self, setting: Setting, settled: Mapping[str, Shape]) -> None:
        self.setting, self.shapes = setting, dict(settled)
        self.frozen = {size for shape in settled.values() for size in shape}
        self.same: dict[str, str] = {}
        self.fresh = (f"#{n}" for n in count(1000 * bool(settled)))
        self.spans: dict[str, str] = {}  # the size that each bound index runs up to
        self.rows = False  # whether a vector has had to be taken as a row
        self.links: dict[str, str] = {}  # counts that the answer ties to a settled size
        self.depth = 0

    def root(self, size: str) -> str:
        while size in self.same:
            size = self.same[size]
        return size

    def unite(self, a: str, b: str) -> None:
        a, b = sorted(
            (self.root(a), self.root(b)),
            key=lambda size: (size in self.frozen, size.isdigit(), size[0] != "#"),
        )
        if a != b and a not in self.frozen and not a.isdigit():
            self.same[a] = b
            if a[0] != "#":
                self.links[a] = b

    def alike(self, shapes: Iterable[Shape | None]) -> Shape | None:
        known = [shape for shape in shapes if shape]
        longest = max(known, key=len, default=None)
        for shape in known if longest else ():
            self.rows |= len(shape) != len(longest or ())
            for a, b in zip(shape[::-1], (longest or ())[::-1], strict=False):
                self.unite(a, b)
        return longest

    def square(self, shape: Shape | None) -> Shape | None:
        if shape and len(shape) == 2:
            self.unite(*shape)
        return shape

    def own(self, entry: str, kind: str) -> Shape:
        if entry not in self.shapes:
            rows, known = next(self.fresh), self.setting.symbols.plain.get(entry)
            is_square = kind == "covariance" or (known and known.why == INVERTED)
            self.shapes[entry] = (
                (rows,) if "vector" in kind else (rows, rows if is_square else next(self.fresh))
            )
        return self.shapes[entry]

    def name(self, name: Name) -> Shape | None:
        for definition in self.setting.defined.get(name.stem, ()):
            if definition.parameters is None and definition.name.key == name.key and self.depth < 8:
                self.depth += 1
                shape = self.of(definition.body)
                self.depth -= 1
                return shape
        for holder, index in holders(self.setting, name):
            shape = self.own(entry_of(holder), holder.kind)
            for part, size in zip(index, shape, strict=False):
                if isinstance(part, Name) and part.key in self.spans:
                    self.unite(self.spans[part.key], size)
            return shape[len(index) :]
        return self.own(array_entry(self.setting, name), name.kind) if name.kind in t.ARRAYS else None

    def product(self, a: Shape | None, b: Shape | None, dotted: bool) -> Shape | None:
        if not a or not b:
            return a or b
        if len(a) == 1 and len(b) == 2 and self.root(b[0]) == ROW:
            return a[0], b[1]
        self.rows |= len(a) == 1 and not (dotted and len(b) == 1)
        self.unite(a[-1], b[0])
        shape = a[:-1] + b[1:]
        return None if shape == (ROW,) else shape

    def of(self, node: Node) -> Shape | None:
        """None for a number, and for what takes any shape."""
        match node:
            case Name():
                return self.name(node)
            case t.Big(operator, name, domain, body):
                outer = dict(self.spans)
                high = domain.high if isinstance(domain, t.Span) and domain.low == t.ONE else None
                if isinstance(name, Name) and (domain is None or isinstance(high, Name | t.Number)):
                    self.spans[name.key] = t.address(high) if high else next(self.fresh)
                shape, self.spans = self.of(body), outer
                return self.of(name) if operator.startswith("arg") else shape
            case t.Relation(("∈",), (Name() as name, t.Power(t.Constant("ℝ"), size))):
                sizes = size.factors if isinstance(size, t.Multiply) else (size,)
                self.alike([self.name(name), tuple(map(t.address, sizes))])
                return None
            case t.Draw(targets, source):
                self.alike(
                    [
                        self.of(member(targets[0])) if isinstance(targets[0], Name | t.Big) else None,
                        self.of(source),
                    ]
                )
                return None
        parts = [self.of(child) for child in node.children]
        match node:
            case t.Multiply(_, dotted):
                shape = None
                for part in parts:
                    shape = self.product(shape, part, dotted)
                return shape
            case t.Add(terms):
                shape = self.alike(parts)
                return (
                    self.square(shape)
                    if any(t.IDENTITY in term.children or term == t.IDENTITY for term in terms)
                    else shape
                )
            case t.Power(_, exponent):
                return (
                    self.square(parts[0])
                    if exponent != t.TWO or (len(parts[0] or ()) == 2 and ROW not in (parts[0] or ()))
                    else parts[0]
                )
            case t.Call(function):
                return self.call(function, parts)
            case t.Matrix(columns, cells):
                return (str(len(cells)),) if columns == 1 else (str(len(cells) // columns), str(columns))
            case t.Collection("()" | "[]", items) if not any(isinstance(item, t.Big) for item in items):
                return (str(len(items)),)
            case t.Distribution("Normal"):
                return self.alike([parts[0], (self.square(parts[1]) or ())[:1]])
            case t.Distribution():
                return parts[-1]
            case t.Derivative(sign, _, _):
                by, whole = parts[0] or (), parts[-1] or ()
                return (
                    by + by
                    if sign == "∇²" or (len(parts) == 3 and by)
                    else whole[-1:] + by
                    if by and whole
                    else by or whole
                )
            case t.Moment("Var" | "Cov", arguments):
                first, last = parts[0], parts[len(arguments) - 1]
                return (first[0], last[0]) if first and last else None
            case t.Moment() | t.Negate():
                return parts[0]
            case t.Entry(t.IDENTITY, (Name() as length,)):
                return length.key, length.key
            case t.Entry(_, index):
                return (parts[0] or ())[len(index) :]
            case t.Apply(function):
                for definition in self.setting.defined.get(function.stem, ())[:1] if self.depth < 8 else ():
                    for parameter, part in zip(definition.parameters or (), parts[1:], strict=False):
                        self.alike([self.of(parameter), part])
                    self.depth += 1
                    shape = self.of(definition.body)
                    self.depth -= 1
                    return shape
            case t.Divide() | t.Cases():
                return self.alike(parts)
            case t.Relation() | t.Density():
                self.alike(parts)
        return None

    def call(self, function: str, parts: list[Shape | None]) -> Shape | None:
        first = parts[0]
        if function == "transpose" and first:
            return (ROW, *first) if len(first) == 1 else first[1:] if first[0] == ROW else first[::-1]
        if function == "diag" and first:
            return first * 2 if len(first) == 1 else (self.square(first) or ())[:1]
        if function in ("trace", "det", "logdet", "inverse"):
            self.square(first)
        if function == "inner":
            self.alike(parts)
        manner = FUNCTIONS[function].shape
        return self.alike(parts) if manner == "each" else first if manner == "same" else None

    def found(self) -> dict[str, Shape]:
        return {entry: tuple(map(self.root, shape)) for entry, shape in self.shapes.items()}


def array_entry(setting: Setting, name: Name) -> str:
    """Members of a family of arrays share a shape: x_1 has that of x_i."""
    family = name.stem + "_" * bool(name.index) + "^" * bool(name.upper)
    return (
        family
        if (family in setting.symbols.plain and name.key not in setting.symbols.plain.keys() - {family})
        or name.addressed
        else name.key
    )


def holders(setting: Setting, name: Name) -> Iterable[tuple[Name, tuple[Node, ...]]]:
    """The array of which `name` is an entry or a row, if any, with the subscripts that pick it."""
    plain = setting.symbols.plain
    if not name.index or (
        name.kind in t.ARRAYS
        and (name.key in plain or f"{name.stem}_" in plain)
        and "row" not in plain.get(entry_of(name), ("", ""))[1]
    ):
        return
    whole = Name(name.text, "real", name.marks, (), name.upper)
    known = plain.get(whole.key) or plain.get(entry_of(whole))
    if known and known.kind in t.ARRAYS and not any(isinstance(part, t.Text) for part in name.index):
        yield Name(name.text, known.kind, name.marks, (), name.upper), name.index
    elif len(name.index) == 2 and (known := plain.get(f"{name.stem}_")) and known.kind == "vector":
        yield Name(name.text, "vector", name.marks, name.index[:1], name.upper), name.index[1:]
