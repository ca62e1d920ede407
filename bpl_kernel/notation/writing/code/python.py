"""Python with NumPy, and SciPy for named distributions and special functions."""

import keyword
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import ClassVar

from bpl_kernel.notation.errors import NotComputable
from bpl_kernel.notation.writing.code.language import Code, Language
from bpl_kernel.notation.writing.latex import decimal_text

_POWER, _SIGN, _CHOICE = 1, 2, 8
_OPERATORS = {
    **{"^": ("**", _POWER), "×": ("*", 3), "÷": ("/", 3), "@": ("@", 3), "+": ("+", 4), "-": ("-", 4)},
    **{"∧": ("&", 5), "∨": ("|", 6), "=": ("==", 7), "≠": ("!=", 7), "≤": ("<=", 7), "≥": (">=", 7)},
    **{"<": ("<", 7), ">": (">", 7)},
}
_PAIRED = {"max": "np.maximum", "min": "np.minimum", "⊗": "np.outer", ",": "np.append"}
_SAME = "log exp sqrt abs sign floor sin cos tan sinh cosh tanh arcsin arccos arctan trace diag min max"
_FAMILIES = {
    **{"Normal": "norm({0}, {1})", "Uniform": "uniform({0}, {1} - {a0})", "Bernoulli": "bernoulli({0})"},
    **{"Binomial": "binom({0}, {1})", "Poisson": "poisson({0})", "Beta": "beta({0}, {1})"},
    **{"Exponential": "expon(scale=1 / {a0})", "Laplace": "laplace({0}, {1})"},
}
_METHODS = {"density": "pdf", "mass": "pmf", "cdf": "cdf", "quantile": "ppf", "sample": "rvs"}
_GRADIENT = """def {name}(f, x, h=1e-4):  # by central differences
    steps = h * np.eye(np.size(x)).reshape(-1, *np.shape(x))
    slopes = np.stack([(f(x + d) - f(x - d)) / (2 * h) for d in steps], axis=-1)
    return slopes.reshape(slopes.shape[:-1] + np.shape(x))"""
_SOFTMAX = """def {name}(z):
    e = np.exp(z - z.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)"""


def _filled(pattern: str, parts: Sequence[Code]) -> str:
    return pattern.format(*(p.text for p in parts), **{f"a{at}": p.atom for at, p in enumerate(parts)})


def _within(code: Code, level: int) -> str:
    return code.text if code.level <= level else code.atom


class Python(Language):
    has_indices = False
    reserved = frozenset(["np", "sum", "len", "range", "stats", "special", *keyword.kwlist])
    constants: ClassVar[Mapping[str, Code]] = {
        "e": Code("np.e"),
        "π": Code("np.pi"),
        "∞": Code("np.inf"),
        "Ω": Code("True"),
        "∅": Code("False"),
    }
    functions: ClassVar[Mapping[str, str]] = {
        **{name: f"np.{name}({{0}})" for name in _SAME.split()},
        **{"not": "np.logical_not({0})", "ceiling": "np.ceil({0})", "indicator": "np.where({0}, 1, 0)"},
        **{
            "factorial": "special.factorial({0})",
            "choose": "special.binom({0}, {1})",
            "mod": "np.mod({0}, {1})",
        },
        **{
            "transpose": "{a0}.T",
            "inverse": "np.linalg.inv({0})",
            "det": "np.linalg.det({0})",
        },
        **{"diagonal": "np.diag({0})", "identity": "np.eye({0})", "unique": "np.unique({0})"},
        **{
            "count": "range({0})",
            "range": "range({0}, {1})",
            "length": "len({0})",
            "axis": "{a0}.shape[{1}]",
        },
        **{
            "member": "np.isin({0}, {1})",
            "grid": "((np.arange({0}) + 0.5) / {0})",
            "norm": "np.linalg.norm({0})",
        },
        **{"even": "np.full({0}, 1 / {0})", "Φ": "stats.norm.cdf({0})", "Γ": "special.gamma({0})"},
        **{"draw": "np.random.choice({0}, p={1})", "draws": "np.random.choice({0}, {2}, p={1})"},
        **{"sum": "np.sum({0})", "product": "np.prod({0})"},
    }
    helpers: ClassVar[Mapping[str, str]] = {
        "softmax": _SOFTMAX,
        "gradient": _GRADIENT,
        "E": "def {name}(v): return np.sum({0} * v)",
        "Var": "def {name}(v): return E((v - E(v))**2)",
        "Cov": "def {name}(u, v): return E((u - E(u)) * (v - E(v)))",
        "matrix_power": "from scipy.linalg import fractional_matrix_power as {name}",
    }

    def number(self, value: Fraction) -> Code:
        return Code("-" + decimal_text(-value), _SIGN) if value < 0 else Code(decimal_text(value))

    def binary(self, left: Code, sign: str, right: Code) -> Code:
        if sign in _PAIRED:
            return self.call(_PAIRED[sign], [left, right])
        operator, level = _OPERATORS[sign]
        if sign == "^":  # NumPy refuses a whole number to a negative whole power
            point = ".0" * (right.text[0] == "-" and right.text[1:].isdigit())
            return Code(f"{left.atom}**{_within(right, _SIGN)}{point}", level)
        before = _within(left, level - (level == _OPERATORS["="][1]))
        return Code(f"{before} {operator} {_within(right, level - 1)}", level, sign)

    def function(self, name: str, parts: Sequence[Code]) -> Code:
        if name == "-":
            return Code("-" + _within(parts[0], 3), max(_SIGN, parts[0].level if parts[0].level <= 3 else 0))
        return Code(_filled(self.functions[name], parts))

    def call(self, name: str, arguments: Sequence[Code], each: bool = False) -> Code:
        function = f"np.vectorize({name}, otypes=[float])" if each else name
        return Code(f"{function}({', '.join(part.text for part in arguments)})")

    def pick(self, array: Code, positions: Sequence[Code]) -> Code:
        return Code(f"{array.atom}[{', '.join(part.text for part in positions)}]")

    def listed(self, items: Sequence[Code]) -> Code:
        texts = (item.text[9:-1] if item.last == "listed" else item.text for item in items)
        return Code(f"np.array([{', '.join(texts)}])", last="listed")

    def loop(self, operator: str, name: str, body: Code, values: Code) -> Code:
        if operator.startswith("arg"):
            return Code(f"{operator[3:]}({values.text}, key=lambda {name}: {body.text})")
        terms = f"{body.text} for {name} in {values.text}"
        if operator == "product":
            return Code(f"np.prod([{terms}]{', axis=0' * (body.rank > 0)})")
        if operator == "list":
            return Code(f"np.array([{terms}])")
        return Code(f"{operator}({terms})")

    def kept(self, name: str, test: Code, values: Code) -> Code:
        return Code(f"[{name} for {name} in {values.text} if {test.text}]")

    def choice(self, tests: Sequence[Code], values: Sequence[Code]) -> Code:
        pairs = zip(tests, values, strict=False)
        cases = "".join(f"{_within(value, _CHOICE - 1)} if {test.text} else " for test, value in pairs)
        return Code(cases + values[-1].text, _CHOICE)

    def derivative(self, name: str, body: Code, at: Code) -> Code:
        return Code(f"gradient(lambda {name}: {body.text}, {at.text})")

    def distribution(self, family: str, parameters: Sequence[Code]) -> Code:
        if family not in _FAMILIES:
            raise NotComputable(f"No code is written for the {family} distribution.")
        return Code("stats." + _filled(_FAMILIES[family], parameters))

    def method(self, distribution: Code, name: str, at: Code | None = None) -> Code:
        return Code(f"{distribution.atom}.{_METHODS[name]}({at.text if at else ''})")

    def assign(self, name: str, value: Code) -> str:
        return f"{name} = {value.text}"

    def define(self, name: str, parameters: Sequence[str], lines: Sequence[str], result: Code) -> str:
        return "\n    ".join([f"def {name}({', '.join(parameters)}):", *lines, f"return {result.text}"])

    def program(self, lines: Sequence[str]) -> str:
        text = "\n".join(lines)
        modules = ", ".join(module for module in ("special", "stats") if f"{module}." in text)
        return (
            "import numpy as np\n" * ("np." in text) + f"from scipy import {modules}\n" * bool(modules) + text
        )
