"""What the writer asks of a programming language."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

from bpl_kernel.notation.tree import MARKS

_SPELLED = {sign: f"_{mark}_" for mark, sign in MARKS.items()}
_SPELLED |= {"^2": "_sq", "+": "_plus_", "-": "_minus_", "∇": "grad", "∂": "d", "π": "pi", "|": "_given_"}
_SPELLED["ℓ"] = "ell"  # Python takes ℓ for l


@dataclass(frozen=True)
class Code:
    """`level` is how loosely the text binds, from 0 for one thing; `last` is the function applied last."""

    text: str
    level: int = 0
    last: str = ""
    rank: int = 0
    is_row: bool = False  # a transposed vector, which both languages hold as a plain one

    @property
    def atom(self) -> str:
        return f"({self.text})" if self.level else self.text


def identifier(label: str) -> str:
    """A name for a mathematical one: ỹ is y_tilde, and σ² is σ_sq."""
    for sign, word in _SPELLED.items():
        label = label.replace(sign, word)
    text = re.sub(r"(?<=[^\W\d_])(?=\d)", "_", re.sub(r"[\W_]+", "_", label)).strip("_")
    return text if text[:1].isalpha() else f"v_{text}"


class Language(ABC):
    """`functions` has a pattern for each function, in which {0} is an argument and {a0} one made whole.

    Each of `helpers` is a definition, in which {name} is its own name and {0} what it is built on.
    """

    constants: ClassVar[Mapping[str, Code]]
    functions: ClassVar[Mapping[str, str]]
    helpers: ClassVar[Mapping[str, str]]
    reserved: ClassVar[frozenset[str]]
    has_indices: ClassVar[bool]  # whether arithmetic pairs axes by their names

    @abstractmethod
    def number(self, value: Fraction) -> Code: ...

    @abstractmethod
    def binary(self, left: Code, sign: str, right: Code) -> Code:
        """Entry by entry, with a vector meeting each row; or @ and ⊗, the inner and outer products."""

    @abstractmethod
    def function(self, name: str, parts: Sequence[Code]) -> Code: ...

    @abstractmethod
    def call(self, name: str, arguments: Sequence[Code], each: bool = False) -> Code: ...

    @abstractmethod
    def pick(self, array: Code, positions: Sequence[Code]) -> Code: ...

    @abstractmethod
    def listed(self, items: Sequence[Code]) -> Code:
        """The array whose first axis runs along `items`."""

    @abstractmethod
    def loop(self, operator: str, name: str, body: Code, values: Code) -> Code:
        """The sum, product, min, max, argmin, argmax or list of `body`, as `name` takes each of `values`."""

    @abstractmethod
    def kept(self, name: str, test: Code, values: Code) -> Code: ...

    @abstractmethod
    def choice(self, tests: Sequence[Code], values: Sequence[Code]) -> Code:
        """The first value whose test holds; there is one more value than there are tests."""

    @abstractmethod
    def derivative(self, name: str, body: Code, at: Code) -> Code: ...

    @abstractmethod
    def distribution(self, family: str, parameters: Sequence[Code]) -> Code:
        """A normal is given its standard deviation."""

    @abstractmethod
    def method(self, distribution: Code, name: str, at: Code | None = None) -> Code:
        """Its density, mass, cdf or quantile at a point; or a sample."""

    @abstractmethod
    def assign(self, name: str, value: Code) -> str: ...

    @abstractmethod
    def define(self, name: str, parameters: Sequence[str], lines: Sequence[str], result: Code) -> str: ...

    def program(self, lines: Sequence[str]) -> str:
        return "\n".join(lines)
