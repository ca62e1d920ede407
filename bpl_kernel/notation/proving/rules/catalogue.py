"""Every rule."""

from bpl_kernel.notation.proving.rules import algebra, chance, inequalities, information, moments

RULES = (
    algebra.ALGEBRA,
    *chance.RULES,
    *moments.RULES,
    *information.RULES,
    *inequalities.RULES,
    *algebra.RULES,
)
