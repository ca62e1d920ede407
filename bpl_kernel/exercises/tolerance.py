"""How far an answer may be from the model's: a distance, or a percentage of the model's size."""

from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Annotated

from pydantic import PlainSerializer, PlainValidator


@dataclass(frozen=True)
class Margin:
    amount: Decimal = Decimal(0)
    is_percentage: bool = False

    def __bool__(self) -> bool:
        return bool(self.amount)

    def __str__(self) -> str:
        return f"{self.amount:f}" + "%" * self.is_percentage

    @property
    def share(self) -> Fraction:
        """Of the model's size; 0 for a plain distance."""
        return Fraction(self.amount) / 100 * self.is_percentage

    def around(self, size: int | Fraction | float) -> Fraction:
        return self.share * Fraction(size) if self.is_percentage else Fraction(self.amount)


def read_margin(text: object) -> Margin:
    written = str(text).strip()
    is_percentage = written.endswith("%")
    try:
        amount = Decimal(written.removesuffix("%").strip().lstrip("±"))
        if 0 <= amount < (100 if is_percentage else 10**100) and amount.adjusted() > -400:
            return Margin(amount, is_percentage)
    except InvalidOperation:
        pass
    raise ValueError("It is a distance such as 0.001, or a percentage of the answer such as 1%.")


Tolerance = Annotated[Margin, PlainValidator(read_margin), PlainSerializer(str)]
