"""Every rule."""

from bpl_kernel.notation.proving.rules import algebra, chance, inequalities, information, moments, variances

RULES = (
    algebra.ALGEBRA,
    *chance.RULES,
    *moments.RULES,
    *variances.RULES,
    *information.RULES,
    *inequalities.RULES,
    *algebra.RULES,
)
