"""A formula is typeset, said in words, written in BPL, and given its value."""

import math
from fractions import Fraction

import basedpl
import pytest
from notation.running import names_of, run_bpl, run_numpy
from scipy import integrate, stats

from bpl_kernel.notation import NotationError
from bpl_kernel.notation.explaining import explain
from bpl_kernel.notation.reading.reader import read
from bpl_kernel.notation.writing.latex import to_latex
from bpl_kernel.notation.writing.words import to_words

DIE = {"p": [1 / 6] * 6, "A": [False, True] * 3, "B": [0, 0, 0, 1, 1, 1], "X": [1, 2, 3, 4, 5, 6]}
WEATHER = {"p": [0.3, 0.1, 0.05, 0.55], "X": ["rain", "rain", "dry", "dry"], "Y": [1, 0, 1, 0]}
COINS = {"p": [0.5, 0.5], "q": [Fraction(3, 4), Fraction(1, 4)]}
CHAMBER = [
    r"r_j^{(l)} \sim \mathrm{Bernoulli}(p), \quad "
    r"\widetilde{\mathbf{y}}^{(l)} = \mathbf{r}^{(l)} * \mathbf{y}^{(l)}",
    r"\min_G \max_D V(D, G) = \mathbb{E}_{\mathbf{x} \sim p_{\text{data}}(\mathbf{x})}[\log D(\mathbf{x})]"
    r" + \mathbb{E}_{\mathbf{z} \sim p_{\mathbf{z}}(\mathbf{z})}[\log(1 - D(G(\mathbf{z})))]",
    r"D^*_G(x) = \frac{p_{\text{data}}(x)}{p_{\text{data}}(x) + p_g(x)}",
    r"C(G) = -\log 4 + 2 \cdot JSD(p_{\text{data}} \| p_g)",
    r"\Omega = \{1, 2, 3, 4, 5, 6\}",
    r"A \subseteq \Omega",
    r"A \cap B = \emptyset",
    r"P(A) \ge 0",
    r"P(A) + P(A^c) = P(\Omega) = 1",
    r"P(\{2\}) = \tfrac16",
    r"P(h \mid D) = \frac{P(D \mid h)\,P(h)}{P(D)}",
    r"P(a \le X \le b) = \int_a^b p(x)\,dx",
    r"p(\text{rain}) = \sum_y p(\text{rain}, y) = 0.30 + 0.10",
    r"p(x) = \int p(x, y)\,dy",
    r"X \perp\!\!\!\perp Y",
    r"x_1, \ldots, x_n \overset{\text{i.i.d.}}{\sim} p",
    r"\mathcal{D} = \{(x_i, y_i)\}_{i=1}^{n}",
    r"W_{ij} \sim \mathcal{N}(0, 0.01)",
    r"z = \mu + \sigma\varepsilon",
    r"\mathbb{E}_{x \sim p}[f(x)] \approx \frac{1}{n} \sum_{i=1}^n f(x_i)",
    r"\frac{1}{n}\sum_{i} \ell(\theta; x_i, y_i)",
    r"\bar{x}_n = \frac{1}{n}\sum_{i=1}^{n} x_i",
    r"\hat{\theta} = \argmax_\theta \sum_i \log p_\theta(y_i \mid x_i)",
    r"\mathcal{L}(\theta) = -\frac{1}{n}\sum_i \log p_\theta(y_i \mid x_i)",
    r"p_\theta(\mathcal{D}) = \prod_{i=1}^n p_\theta(y_i \mid x_i)",
    r"p(\theta \mid D) \propto p(D \mid \theta)\,p(\theta)",
    r"q = (\tfrac34, \tfrac14)",
    r"D_{\mathrm{KL}}(q(z \mid x) \,\Vert\, p(z)) \approx 0.144",
    r"\Vert\mathbf{x}\Vert",
    r"\sigma / \sqrt{n}",
]


def parse(text, lenient=False):
    return read(text, lenient=lenient).tree


def last(text, record=None, name="space"):
    return explain(text, names_of(record, name) if record else None).formulas[-1]


def value(text, record=None):
    shown = last(text, record)
    return (
        "; ".join(f"{case}: {result}" if case else result for case, result in shown.values) or shown.no_value
    )


@pytest.mark.parametrize("text", CHAMBER)
def test_every_formula_of_the_chamber_is_read_and_printed_faithfully(text):
    shown = last(text)
    assert parse(shown.latex, lenient=True) == parse(text, lenient=True)
    assert shown.words
    assert shown.code.bpl or shown.code.notes


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("P(A|B)", "the probability of A given B"),
        ("P((A ∪ B)^c)", "the probability of neither A nor B"),
        ("P(A ∩ (B ∪ C))", "the probability of A and either B or C"),
        ("P(X ≥ 4 | A)", "the probability that X is at least 4 given A"),
        ("p_θ(y|x)", "p theta of y given x"),
        ("E[X^2]", "the expectation of X squared"),
        ("E[X]^2", "the square of the expectation of X"),
        ("E[X + b]", "the expectation of the quantity X plus b"),
        ("E[X] + b", "the expectation of X, plus b"),
        ("E_{x~p}[f(x)]", "the expectation of f of x, with x drawn from p"),
        ("KL(p||q)", "the KL divergence of p from q"),
        ("ε ~ N(0,1)", "epsilon is drawn from the standard normal distribution"),
        ("N(μ, σ²)", "the normal distribution with mean mu and variance sigma squared"),
    ],
)
def test_words_are_a_lecturers(text, words):
    assert to_words(parse(text)) == words


def test_a_reading_is_shown_with_its_brackets():
    assert to_latex(parse("P(A ∩ B ∪ C)")) == r"P((A \cap B) \cup C)"


@pytest.mark.parametrize(
    ("text", "record", "expected"),
    [
        ("P(A | B)", DIE, "2/3 ≈ 0.666667"),
        ("Var(X)", DIE, "35/12 ≈ 2.91667"),
        ("E[X]", {"X": DIE["X"]}, "7/2 = 3.5"),
        ("P(A)", {"Ω": [2, 4, 5], "A": [2, 4], "prob": [0.5, 0.25, 0.25]}, "3/4 = 0.75"),
        ("A ∩ B", DIE, "{4, 6}"),
        ("A ⊥ B", DIE, "false"),
        ("A ⊥ (X ≤ 2)", DIE, "true"),
        ("P(A^c) = 1 - P(A)", DIE, "true: the sides are 1/2 = 0.5 and 1/2 = 0.5"),
        ("P(A | X > 6)", DIE, "This is undefined: it conditions on something that has probability zero."),
        ("E[Y]", DIE, "space has no field Y. Its fields are p, A, B, X."),
        ("P(Y = 1 | rain)", WEATHER, "3/4 = 0.75"),
        ("P(X = rain)", WEATHER, "2/5 = 0.4"),
        ("p(x)", WEATHER, "x = rain: 2/5 = 0.4; x = dry: 3/5 = 0.6"),
        ("KL(p||q)", COINS, "≈ 0.143841"),
        ("KL(q||p)", COINS, "≈ 0.130812"),
        ("KL(p||q)", {"p": [0.5, 0.5], "q": [1, 0]}, "∞"),
        ("KL(q||p)", {"p": [0.5, 0.5], "q": [1, 0]}, "≈ 0.693147"),
        ("D(x) = p(x)/(p(x)+q(x))\nE_{x~p}[D(x)]", COINS, "8/15 ≈ 0.533333"),
        ("f(x) = x^2 + 1\nE[f(X)]", DIE, "97/6 ≈ 16.1667"),
        ("p = 1/4\nr ~ Bernoulli(p)\nVar(r/p)", None, "3"),
        ("ε ~ N(0,1)\nz = 1 + 2ε\nE[z^2]", None, "5"),
    ],
)
def test_values_are_exact_over_a_finite_space(text, record, expected):
    assert value(text, record) == expected


NORMAL = stats.norm(1, 2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("X ~ N(1,4)\nP(0 < X ≤ 2)", NORMAL.cdf(2) - NORMAL.cdf(0)),
        ("X ~ N(1,4)\nP(1 < X < 1.001)", NORMAL.cdf(1.001) - 0.5),
        ("X ~ N(1,4)\nP(X^2 > 4)", NORMAL.sf(2) + NORMAL.cdf(-2)),
        ("X ~ N(1,4)\nE[|X|]", NORMAL.expect(abs)),
        ("X ~ N(1,4)\nE[X | X > 0]", NORMAL.expect(lb=0, conditional=True)),
        ("X ~ N(1,4)\nint_0^1 p(x) dx", NORMAL.cdf(1) - NORMAL.cdf(0)),
        ("X ~ U(0,1)\nE[log X]", -1),
        ("X ~ Exponential(2)\nP(X > 1)", math.exp(-2)),
        ("X ~ Poisson(3)\nP(X ≤ 2)", stats.poisson(3).cdf(2)),
        ("X ~ Binomial(10, 0.3)\nP(X ≥ 4)", stats.binom(10, 0.3).sf(3)),
        ("H(N(1,4))", NORMAL.entropy()),
        ("KL(N(0,1) || N(1,4))", math.log(2) + 2 / 8 - 1 / 2),
        ("int_0^2 e^(-x^2) dx", integrate.quad(lambda x: math.exp(-x * x), 0, 2)[0]),
    ],
)
def test_named_distributions_agree_with_scipy_and_so_does_their_code(text, expected):
    assert float(value(text).split()[-1]) == pytest.approx(expected, rel=1e-5)
    code = last(text).code
    assert run_bpl(code.bpl) == pytest.approx(expected, rel=2e-3)
    assert run_numpy(code.numpy) == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize(
    ("record", "p", "q"),
    [
        ('["p":0.5 0.5 ; "q":0.75 0.25]', [0.5, 0.5], [0.75, 0.25]),
        ('["p":0 0.5 0.5 ; "q":0.5 0.25 0.25]', [0, 0.5, 0.5], [0.5, 0.25, 0.25]),
        ('["p":0.2 0.3 0.5 ; "q":0.7 0.1 0.2 ; "X":3 3 4]', [0.5, 0.5], [0.8, 0.2]),
    ],
)
def test_the_bpl_of_a_divergence_copes_with_zeros_and_with_outcomes_that_share_a_value(record, p, q):
    fields = {key: value.tolist() for key, value in basedpl.bpl(record).py.items()}
    for text, expected in (("KL(p||q)", stats.entropy(p, q)), ("H(p)", stats.entropy(p))):
        assert run_bpl(f"s←{record}\n{last(text, fields, 's').code.bpl}") == pytest.approx(expected)


def test_an_integral_that_is_infinite_has_no_value():
    assert last("X ~ U(0,1)\nE[1/X]").values == ()


def test_the_bpl_reads_like_the_formula():
    assert last("P(A|B)", DIE, "die").code.bpl == "P←{+/die.p×⍵}\nP(die.A∧die.B) ÷ P(die.B)"
    assert last(r"\frac1n \sum_{i=1}^n x_i").code.bpl == "i←•index n\n1÷n × +/⍠i⁝x.[i]"
    assert last("sum_{i=1}^4 i^2").code.bpl == "+/(1↦4)²"
    assert last("E_{x~p}[1/x]", DIE, "die").code.bpl.endswith("\nE(1ₓ÷die.X)")
    assert last("KL(p||q)", COINS, "c").code.bpl == "+/c.p×⍟c.p÷c.q"
    assert last(r"\mathbf{w}\mathbf{y} + b").code.bpl == "w+.×y + b"
    assert last("Var_{r~Bernoulli(p)}(r)").code.bpl.splitlines()[:2] == ["r←[0 1]", "prob←[1-p ; p]"]
    assert "takes the standard deviation" in last("z ~ N(μ, σ²)").code.notes[0]


@pytest.mark.parametrize("text", [r"\max_D V(D, G)", r"\sum_{k=1}^\infty 2^{-k}", r"\int p(x, y) dy"])
def test_a_form_with_no_finite_computation_says_so(text):
    code = last(text).code
    assert code.bpl == code.numpy == ""
    assert "no finite computation" in code.notes[0]


@pytest.mark.parametrize(
    ("record", "said"),
    [
        ({"p": [0.5, 0.6], "A": [0, 1]}, "sum to 1.1"),
        ({"p": [0.5, 0.5], "X": [7, 8, 9]}, "3 items, and there are 2 outcomes"),
        ({"a": 1}, "no vector"),
        ({"p": [math.nan, 1]}, "NaN"),
    ],
)
def test_a_record_that_is_not_a_space_is_refused(record, said):
    with pytest.raises(NotationError, match=said):
        last("P(A)", record)
