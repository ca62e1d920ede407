"""Every function and every family, by name."""

from bpl_kernel.notation.constructs.continuous import CONTINUOUS
from bpl_kernel.notation.constructs.discrete import DISCRETE
from bpl_kernel.notation.constructs.functions import SCALAR
from bpl_kernel.notation.constructs.matrices import LINEAR

FUNCTIONS = {function.name: function for function in (*SCALAR, *LINEAR)}
FAMILIES = {family.name: family for family in (*DISCRETE, *CONTINUOUS)}
