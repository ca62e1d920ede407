"""Runs an evaluation safely; and gives the value of a formula that has no names to look up."""

from collections.abc import Callable
from typing import TypeVar

from bpl_kernel.notation.arithmetic.arrays import Value
from bpl_kernel.notation.arithmetic.scalars import PRECISE, Need, NotBatchable
from bpl_kernel.notation.errors import NotComputable, TooLarge
from bpl_kernel.notation.setting import Setting
from bpl_kernel.notation.tree import Node
from bpl_kernel.notation.values.context import World
from bpl_kernel.notation.values.evaluator import Evaluator
from bpl_kernel.notation.values.table import Table

Result = TypeVar("Result")


class EmptyWorld(World):
    def __init__(self, setting: Setting | None = None) -> None:
        self.setting = setting or Setting()
        self.table = Table((), [()], lambda law: [1])


def guarded(work: Callable[[], Result], precise: bool = False) -> Result:
    """Runs an evaluation, again with mpmath if floats overflow. Every failure is a `NotationError`."""
    token = PRECISE.set(precise)
    try:
        return work()
    except (OverflowError, ZeroDivisionError):
        if precise:
            raise TooLarge(
                "A number in this is too large or too small to work out.", "Simplify it."
            ) from None
    except (NotBatchable, Need):
        raise NotComputable(
            "Part of this needs one plain number inside an integral or a search, so it cannot be worked out."
        ) from None
    except RecursionError:
        raise TooLarge("This nests too deeply to work out.", "Simplify it.") from None
    finally:
        PRECISE.reset(token)
    return guarded(work, True)


def constant_value(formula: Node, precise: bool = False) -> Value:
    return guarded(lambda: Evaluator(EmptyWorld()).scalar(formula), precise)
