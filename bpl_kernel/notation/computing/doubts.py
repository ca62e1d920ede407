"""The evaluator, made to refuse wherever a number would rest on a guess about what a paper means."""

from collections.abc import Sequence

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Value, shape_of, tell_shape
from bpl_kernel.notation.computing.steps import Length, is_dot_product, used
from bpl_kernel.notation.computing.supplies import SuppliedWorld
from bpl_kernel.notation.errors import MAX_STEPS, Budget, Misshapen, NotComputable
from bpl_kernel.notation.lowering.runs import STEP
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values.evaluator import Evaluator

MAX_WORK = 10 * MAX_STEPS
_PRODUCTS = "Write u^⊤v for the inner product, or u ⊙ v for the product entry by entry."


def _is_square(shape: tuple[int, ...]) -> bool:
    return len(shape) == 2 and shape[0] == shape[1] > 1


def is_run(node: Node) -> bool:
    return isinstance(node, t.Big) and getattr(node.name, "text", "") == STEP.text


class Cautious(Evaluator):
    def __init__(self, world: SuppliedWorld, budget: Budget | None = None) -> None:
        super().__init__(world, budget or Budget(MAX_WORK))
        self.has_space = bool(world.space.name)
        self.shapes: dict[int, tuple[int, ...]] = {}  # of each node's latest value, by the node's id
        self.entrywise: set[int] = set()  # the ids of the powers of matrices that are not square

    def value(self, node: Node) -> Value:
        self.check_text(node)
        found = self.length(node) if isinstance(node, Length) else super().value(node)
        self.shapes[id(node)] = shape_of(found)
        if isinstance(node, t.Power) and len(set(self.shape(node.base))) > 1:
            self.entrywise.add(id(node))
        self.check_shapes(node)
        return found

    def listed(self, items: Sequence[Node]) -> list[Node]:
        """Only a run that dots stand for is spread out. A table is one array."""
        spread = super().listed
        return [part for item in items for part in (spread([item]) if is_run(item) else [item])]

    def shape(self, node: Node) -> tuple[int, ...]:
        return self.shapes.get(id(node), ())

    def length(self, node: Length) -> Value:
        if node.stated:
            return self.value(node.stated)
        told: dict[int, str] = {}
        for array, axis in zip(node.arrays, node.axes, strict=True):
            value = self.value(array)
            words = f"{array.text if isinstance(array, Name) else 'one part'} is {tell_shape(value)}"
            if axis >= len(shape_of(value)):
                raise Misshapen(f"There are too many subscripts here: {words}.")
            told.setdefault(value.shape[axis], words)
        if len(told) > 1:
            raise Misshapen(f"The shapes do not fit along one index: {', and '.join(told.values())}.")
        return next(iter(told))

    def check_text(self, node: Node) -> None:
        match node:
            case t.Moment(_, arguments, ()) if not self.has_space and not any(a.loose for a in arguments):
                raise NotComputable(
                    "Nothing in this is random, so nothing says what it averages over.",
                    "Write the average as a sum, or say how a name is drawn, as in x ∼ N(0, 1).",
                )
            case t.Derivative(_, by, body):
                for key in {key for part in by for key in used(part)} - used(body).keys():
                    raise NotComputable(f"Nothing says how this depends on {key}.", "Define it from that.")
            case t.Big("min" | "max" | "argmin" | "argmax", Name(kind="count" | "integer") as name, None):
                if not node.over:
                    raise NotComputable(f"Nothing says what {name.key} runs over.", "Give its range.")
            case t.Call("transpose", (t.Collection(),)):
                raise NotComputable("The vectors in this list may be rows or columns.", "Name their matrix.")
            case t.Density(source) | t.Draw(_, source):
                check_spread(source)
            case t.Moment(draws=draws):
                for draw in draws:
                    check_spread(draw.source)

    def check_shapes(self, node: Node) -> None:
        match node:
            case t.Multiply(factors):
                arrays = [shape for shape in map(self.shape, factors) if shape]
                if [len(shape) for shape in arrays[:2]] == [1, 1] and not is_dot_product(node):
                    raise NotComputable("Two vectors are multiplied here, which has two meanings.", _PRODUCTS)
            case t.Add(terms) if self.shape(node):
                self.check_sum(terms)
            case t.Call("norm", (part,)) if len(self.shape(part)) > 1 and min(self.shape(part)) > 1:
                raise NotComputable("A matrix has several norms.", "Write ‖A‖_F for the Frobenius norm.")
            case t.Call("sqrt", (part,)) if _is_square(self.shape(part)):
                problem = "The root of a square matrix may be taken entry by entry, or as a matrix."
                raise NotComputable(problem, "Write A^{1/2} for the matrix root.")
            case t.Call("abs", (Name(text),)) if self.shape(node) and text[0].isupper():
                raise NotComputable(f"|{text}| may be a size, a norm or absolute values.", "Write it out.")
            case t.Power(t.Call("abs") as bars) if self.shape(bars):
                raise NotComputable("These bars may be a norm or absolute values.", "Write ‖x‖ for a norm.")
            case t.Entry(t.Derivative(_, _, body)) if self.shape(body):
                raise NotComputable("A derivative of an array by one entry of another cannot be worked out.")
            case t.Big("max" | "min" | "argmax" | "argmin") if self.shape(node.body):
                raise Misshapen("Only numbers can be put in order, and these are arrays.")

    def check_sum(self, terms: tuple[Node, ...]) -> None:
        has_vector = any(len(self.shape(term)) == 1 for term in terms)
        for term in terms:
            if not isinstance(term, t.Multiply):
                continue
            if not self.shape(term) and [len(self.shape(part)) for part in term.factors].count(1) == 2:
                raise NotComputable("An inner product is added to an array here.", _PRODUCTS)
            weights_first = isinstance(term.factors[0], Name) and term.factors[0].text[0] == "W"
            if has_vector and weights_first and _is_square(self.shape(term)):
                problem = "This vector could be added to each row of the square matrix, or to each column."
                raise NotComputable(problem, "Write it with subscripts.")


def check_spread(source: Node) -> None:
    match source:
        case t.Distribution("Normal", (_, Name(text))) if text[0] == "σ" and "^" not in text:
            problem = f"The {text} of this normal may be its variance or its standard deviation."
            raise NotComputable(problem, f"Write {text}² if it is the standard deviation.")
