"""Text that cannot be read gets a caret and a suggestion; text past a limit is refused."""

import contextlib
import subprocess
import sys
from fractions import Fraction

import pytest

from bpl_kernel.notation import NotationError, check_proof, compare, describe, read_number
from bpl_kernel.notation.errors import TooLarge


@pytest.mark.parametrize(
    ("marked", "advice"),
    [
        ("P▸(A|B", "Add a )"),
        ("P(A|B)▸)", "Remove it"),
        ("E[X▸)", "Close that with ]"),
        ("P（A｜B） ▸+", "Finish the formula"),
        ("σ² + ½ ▸@ 2", "Remove it"),
        (r"▸\farc{1}{2}", r"\frac"),
        ("2 ▸Vra(X)", "var"),
        ("P(A▸/B)", "A | B"),
        ("P(A ▸+ B)", "A ∪ B"),
        ("1 - ▸A", "P(A)"),
        ("P(▸X or A)", "X = 1"),
        ("1/2▸x", "a/(bc) or (a/b)c"),
        ("log p(x)▸/q(x)", "log(a/b) or log(a)/b"),
        ("2^3▸^2", "a^(b^c)"),
        ("▸1,000", "Write 1000"),
        ("x▸2", "x_2"),
        ("P(A ∪ B ▸∩ C)", "Add brackets"),
        ("E(X - μ)▸^2", "E((…)^2)"),
        ("▸N(1, 2, 3, 4)", "Normal(μ, σ²)"),
        (r"▸\int p(x)", "dx"),
        ("P(▸|A)", "given"),
    ],
)
def test_the_caret_is_under_the_fault_and_a_remedy_is_suggested(marked, advice):
    with pytest.raises(NotationError) as caught:
        compare("1", marked.replace("▸", ""))
    assert caught.value.position == marked.index("▸")
    assert advice in caught.value.suggestion


def test_the_caret_allows_for_wide_characters_and_long_lines():
    with pytest.raises(NotationError) as caught:
        compare("1", "1 + " * 40 + "（1）@")
    line, caret = caught.value.pointer.split("\n")
    assert line.endswith("（1）@")
    assert len(caret) == len(line) + 2 < 70


MANY = "+".join(f"P(A_{k})" for k in range(30))
HOSTILE = [
    "1+" * 2000 + "1",
    "(" * 41 + "1" + ")" * 41,
    "-" * 1500 + "1",
    "log " * 400 + "2",
    "1" + "/2" * 900,
    "3" + "!" * 1500,
    "P(A" + "^c" * 900 + ")",
    r"\sqrt" * 390 + " 2",
    r"\sum_x " * 250 + "1",
    "9" * 121,
    "1e999999999",
    "9^(9^(9^9))",
    "(1/3)^(10^100)",
    "e^(e^(e^9))",
    "10^5000",
    "(10^100)!",
    r"\binom{10^50}{10^40}",
    r"\sum_{k=1}^{10^100} k",
    r"\sum_{k=1}^{100000} 1/k",
    r"\prod_{k=1}^{100000} k",
    r"\sum_{i=1}^{999}\sum_{j=1}^{999}\sum_{k=1}^{999} ijk",
    r"\sum_{k=1}^{50000} \log k",
    r"\sum_{k \in \{1, ..., 1e30\}} k",
    r"\int_0^1\int_0^1\int_0^1\int_0^1\int_0^1 |x-y||z-t||u-1/3| dx dy dz dt du",
    "E_{k ~ Binomial(10^9, 1/2)}[|k|]",
    "E_{k ~ Poisson(10^9)}[1/(1+k)]",
    "E_{x~N(0,1), y~N(0,1), z~N(0,1), w~N(0,1)}[|xyz*w|]",
    r"\sum_{k=1}^{900} q_k(x)",
    MANY,
    "E_{" + ",".join(f"x_{k}~p" for k in range(200)) + "}[1]",
]


@pytest.mark.parametrize("text", HOSTILE, ids=lambda text: text[:30])
def test_input_past_a_limit_is_refused(text):
    with pytest.raises(TooLarge):
        compare("P(A)", text)
    result = check_proof("P(A) = 1", f"P(A)\n= {text}  by algebra")
    assert (result.valid, result.decided) == (False, True)
    assert result.marks[-1].message


@pytest.mark.parametrize(
    "operator",
    ["Var(X+", "E_{x~p}[x+", "Corr(Y,X+", pytest.param(r"\sum_x(p(x)", marks=pytest.mark.slow), "E[X|Y>"],
)
def test_nesting_just_inside_the_limit_gives_a_result_or_a_refusal(operator):
    text = operator * 18 + "X" + ("]" if "[" in operator else ")") * 18
    with contextlib.suppress(TooLarge):
        assert not compare("P(A)", text).equivalent
    assert check_proof("E[X] = 1", f"E[X]\n= {text}  by definition of variance").marks[1].fault
    assert describe(text).words


@pytest.mark.parametrize("proof", ["a\n" + "= a by algebra\n" * 60, "a" + " " * 20_000])
def test_a_proof_past_a_limit_is_refused(proof):
    assert "Shorten it" in check_proof("a = a", proof).marks[0].message


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[(text, Fraction(1, 3)) for text in ("1/3", "1r3", "1ᵣ3", "⅓", r"0.\overline{3}", "33 1/3 / 100")],
        *[(text, Fraction(23, 250)) for text in ("9,2 %", "0.092", "9.2E¯2", r"$9.2\%$")],
        ("¯2", -2),
        ("3ₓ", 3),
        ("-2 2/3", Fraction(-8, 3)),
        ("33⅓%", Fraction(1, 3)),
        ("33 1/3 %", Fraction(1, 3)),
        ("√4", 2),
        ("1 - (5/6)^4", Fraction(671, 1296)),
        ("-log 4", pytest.approx(-1.3862943611198906, abs=1e-15)),
    ],
)
def test_numbers_are_read_as_people_write_them(text, value):
    assert read_number(text) == value


@pytest.mark.parametrize(
    "text", ["", "x", "2p", "P(A)", "E[X]", "1/0", "log 0", "∞", "x < 2", "N(0,1)", "Ω", "1, 2"]
)
def test_what_is_not_a_number_is_refused(text):
    with pytest.raises(NotationError):
        read_number(text)


def test_importing_and_comparing_load_no_numerical_library():
    program = (
        "import sys; from bpl_kernel.notation import compare; assert 'lark' not in sys.modules; "
        "assert compare('KL(p||p)', '0').equivalent; print({'numpy', 'scipy', 'basedpl'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"
