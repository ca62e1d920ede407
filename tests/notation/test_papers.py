"""Formulas as papers write them are read rightly, and said as a lecturer says them."""

import json
import os
import re
from pathlib import Path

import pytest
from lessons import EVERY, cells

from bpl_kernel.notation import NotationError, describe
from bpl_kernel.notation.errors import TooLarge

PAPERS = Path(os.environ.get("CHAMBERS_CASES", Path(__file__).parents[3] / "shared/cases")) / "papers.jsonl"
DISPLAYS = Path(__file__).with_name("cases") / "displays.txt"


def has(phrase, words):
    return re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", words)


@pytest.mark.skipif(not PAPERS.exists(), reason="the formulas of other people's texts are kept outside")
def test_formulas_from_public_texts_are_read_with_no_known_misreading():
    misread = []
    for case in map(json.loads, PAPERS.read_text("utf-8").splitlines()):
        words = describe(case["macros"] + "\n" + case["text"]).words.lower()
        unsaid = [ways for ways in case.get("said", ()) if not any(has(way, words) for way in ways)]
        if unsaid or any(has(phrase, words) for phrase in case.get("not_said", ())):
            misread.append(case["id"])
    assert misread == []


def test_every_display_formula_of_the_shipped_chambers_is_said_as_recorded():
    """displays.txt has each formula, and under it the words, which were read and found right."""
    blocks = (block.split("\n", 1) for block in DISPLAYS.read_text("utf-8").strip().split("\n\n"))
    recorded = dict(blocks)
    prose = [cell.source for path in EVERY for cell in cells(path) if cell.cell_type == "markdown"]
    formulas = [found for text in prose for found in re.findall(r"(?s)\$\$.+?\$\$", text)]
    assert {" ".join(text.split()): describe(text).words for text in formulas} == recorded


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        (r"QK^T", "Q times K transpose"),
        (r"a^2(1/p - 1)", "a squared times, open bracket, 1 over p, minus 1, close bracket"),
        (r"(ab)^k + f(Wx + b)", "close bracket, to the power k, plus f of the quantity W times x plus b"),
        (r"\nabla f(x)^\top d", "the transpose of the gradient of f of x, times d"),
        (r"\|x - x^*\|", "the norm of the quantity x minus x star"),
        (r"I = \int_a^b f(x) dx", "I equals"),
        (r"(X'X)^{-1}", "X transpose times X"),
        (r"\sup_x f(x) \xrightarrow{d} 0", "supremum over x of f of x converges in distribution"),
        (r"\max\{f(x) : x \in S\}", "such that x is in S"),
        (r"E_{q_{-j}}[\log p(x)]", "under q minus j"),
        (r"\int x \, dF(x)", "with respect to F of x"),
        (r"ITE(x) = E[y \mid do(t)]", "ITE of x equals the expectation of y given do of t"),
        (r"QW_i^Q", "W sub i superscript Q"),
        (r"\delta^{l+1} w^l", "w superscript l"),
        (r"\gamma^t r_t", "gamma to the power t"),
        (r"\nabla \log \pi(a|s) R", "the gradient of the log of pi of a given s, times R"),
        (r"p_Z(g(x))", "p Z of g of x"),
        (r"V^\pi(s)", "V pi of s"),
        (r"\mu(s) + \epsilon_\theta(x + 1)", "mu of s, plus epsilon theta of"),
        (r"\alpha (r - Q)", "alpha times the quantity r minus Q"),
        (r"m_1 \le m_2 \le \cdots \le m_n", "at most m sub n"),
        (r"\sum_f \delta_{fi}(x_i)", "delta f i of x sub i"),
        (r"\mathbf{I}_t \odot \mathbf{C}_t", "I sub t times C sub t"),
        (r"\chi \exp(-\chi^2 (1 - x))", "chi squared times the quantity 1 minus x"),
        (r"(1 + b) \text{tp}", "the quantity 1 plus b, times tp"),
        (r"Y \sim \mathrm{binom}(n, p)", "the binomial distribution"),
        (r"u(a + b)", "u, open bracket, a plus b, close bracket"),
        (r"\Delta w = -\eta g", "delta w equals"),
        (r"dx = f(x) dt", "dx equals f of x, times dt"),
        (r"(f \circ g)(x)", "f composed with g, at x"),
        (r"\mathbf{f} \circ \mathbf{g}", "entry by entry"),
        (r"W[h_{t-1}, x_t]", "W times the concatenation of"),
        (r"|\mathcal{A} \cup \mathcal{B}|", "the size of script A union script B"),
        (r"\frac{TP}{TP + FP}", "TP divided by the quantity TP plus FP"),
        (r"f : \mathbb{R}^n \to \mathbb{R}", "f maps n-dimensional real space"),
        (r"E(\mathbf{v}, \mathbf{h}) = 0", "E of v and h"),
        (r"\mathbb{E}_{x \sim P}[\log P(x)]", "the log of p of x"),
        (r"y = a~\text{where}~a = \pi", "y equals a, where a equals pi"),
        (r"{\|A\|}_F", "the Frobenius norm of A"),
        (r"\mathbf{1}^\top x", "the vector of ones"),
        (r"\begin{array}{ll} \min_x & f(x) \\ \text{s.t.} & x \le 1 \end{array}", "such that x is at most 1"),
        ("p(x) = \\frac{1}{Z}\n\\exp(-x)", "1 over Z, times e to the power"),
        (r"\newcommand{\T}{{^T}} u\T v", "u transpose times v"),
        (r"(u - v)^TM(u - v)", "the transpose of the quantity u minus v, times M"),
        (r"q^T k", "q transpose times k"),
        (r"(\mathbf{u} - m)^t \Sigma^{-1} u", "the transpose of the quantity u minus m"),
        (r"W^{[l]T} a", "W in layer l transpose"),
        (r"y = H(z) + z", "H of z"),
        (
            r"D(E(u)) + I(u, v) + N(s, a) + U(u, v)",
            "D of E of u, plus I of u and v, plus N of s and a, plus U of",
        ),
        (r"\mathrm{LN}(h) + \text{mean}(h)", "LN of h, plus the mean of h"),
        (r"\operatorname{mean}_{j \in S} h_j", "the mean over j in S of h sub j"),
        (r"\hat{\mathbb{E}}[g]", "the estimate of the expectation"),
        (r"\mathrm{softmax}_j(s_{ij})", "softmax j of s sub i j"),
        (r"U_r \Sigma_r V_r^\top", "capital sigma sub r"),
        (r"1 + MCC + Cst", "MCC plus Cst"),
        (r"\text{Mean Error}(y) = 1", "Mean Error of y"),
        (r"w1 x1 + T_{01}", "w sub 1 times x sub 1, plus T sub 0 1"),
        (r"u^{k+1} = u^k - g", "u superscript k plus 1 equals u superscript k"),
        (r"h_i^m + p_i^m + x^m", "h sub i superscript m plus p sub i to the power m, plus x to the power m"),
        (r"h^{<t>} + x^{adv}", "h number t plus x adv"),
        (r"\pi^\sigma_{-i}(h + a)", "pi sub minus i superscript sigma"),
        (r"\sum_{k \in S}^{} g_k", "of g sub k"),
        (r"\sum_{i=1,\dots,n, i \ne j} g_i", "1 up to n such that i is not j"),
        (r"\min_{\{b_h\}} f(b)", "the minimum over b sub h"),
        (r"\int{\int{f(u, v) du} dv}", "with respect to u, with respect to v"),
        (r"\frac{\partial L}{\partial F(u)}", "of L with respect to F of u"),
        (r"\nabla \cdot v", "the divergence of v"),
        (r"g(1) + \dots + g(n)", "plus the rest up to g of n"),
        (
            r"\begin{pmatrix} a & \cdots & b \\ \hdotsfor{3} \\ c & \cdots & d \end{pmatrix}",
            "so on down to c",
        ),
        (r"\begin{cases} 1 & \quad \text{if } u > 0 \\ 0 & \quad \text{else} \end{cases}", "0 otherwise"),
        (r"\min_w & \quad f(w) \\ \text{s.t.} & \quad w \le 1", "such that w is at most 1"),
        (r"w \in \mathbb{R}^{2d}, W \in \mathbb{R}^{m \times d}", "2 d-dimensional real space"),
        (r"\|A\|_* + \|A\|_{\mathrm{Fro}}", "the nuclear norm of A, plus the Frobenius norm"),
        (r"\sum_{c=1}^{|C|} n_c", "the size of C"),
        (r"y = \mid u \mid", "the absolute value of u"),
        (r"h = \Big\Vert_{k=1}^K g_k", "the concatenation over k"),
        (r"(I * K)(i, j)", "I convolved with K"),
        (r"\alpha \sim 0.07", "is about 0.07"),
        (r"u \sim \mathbb{P}_r \\ v = 1", "\nv equals 1"),
        (r"R_i^T = \sum_{t=1}^T r_t", "R sub i superscript T"),
        (r"\mathbf{1}_n^\top u", "the vector of ones"),
        (r"\sum_j \Pi_j f(u_j)", "capital pi sub j times"),
        (r"\mathcal{N}(u, v \mid a, b, c)", "of u and v given a"),
        (r"P(j \mid x, y)", "p of j given"),
        (r"(\mathbf{u} - m)^\prime \mathbf{W}", "the transpose of the quantity u minus m"),
        (r"(u + v)^*", "the quantity u plus v, star"),
        (r"\operatorname{rank} A", "rank of A"),
        (r"(u_i)_{i=1}^n", "the list of u sub i, for i from 1 to n"),
        (r"\alpha_{ij}^k", "superscript k"),
        (r"u_i \ge 0 \qquad (i = 1, \dots, m)", "at least 0, for i in"),
        (r"\sum_{\mathrm{leaves~of~}T} w", "leaves of T"),
        (r"\sum_i p_i (u_i - 1) / \sum_i p_i", "p sub i"),
        (r"\frac{\partial^2 L}{\partial F(u)^2}", "second partial derivative of L with respect to F of u"),
        (r"w_{c(k)d}", "w sub c of k d"),
        (r"|\mathbf{L}(u)|", "the determinant of L of u"),
    ],
)
def test_a_papers_habits_are_understood(text, phrase):
    assert phrase in describe(text).words


def test_layout_macros_and_remarks_change_nothing():
    pasted = r"""
    \newcommand{\loss}[1]{\ell(#1)} \DeclareMathOperator{\sg}{sg}
    \begin{align} \label{eq:1}
      L &= \underbrace{\Big( \loss{x} \Big)}_{\text{fit}} \,+\, \sg(y) && \text{; because } y > 0 \nonumber \\
    \end{align}"""
    assert describe(pasted).words == "L equals ell of x, plus sg of y"


def test_a_long_chain_is_said_and_typeset_a_line_to_a_link():
    found = describe(
        r"\log p(x) = \log \sum_z q(z) \frac{p(x,z)}{q(z)} \ge \sum_z q(z) \log \frac{p(x,z)}{q(z)}"
    )
    assert found.words.splitlines()[1].startswith("which is at least the sum over z")
    assert r"\\ &\ge" in found.latex


def test_each_guess_is_shown_and_can_be_corrected():
    assert "K is a matrix (transposed)" in describe("QK^T").assumptions
    corrected = describe("u(a + b)", {"u": "function"})
    assert corrected.words == "u of the quantity a plus b"
    assert "u is a function (declared)" in corrected.assumptions
    assert describe("K^T", {"K": "real", "T": "count"}).words == "K to the power T"


def test_a_formula_that_cannot_be_computed_is_still_said():
    found = describe(r"\int q(z) \log p(x, z) \, dz")
    assert found.words.startswith("the integral of q of z")
    assert found.bpl == found.numpy == ""


def test_a_macro_that_uses_itself_is_refused():
    with pytest.raises(TooLarge, match="expand more than"):
        describe(r"\newcommand{\a}{\a\a} \a")


def test_text_that_cannot_be_read_points_at_the_fault():
    with pytest.raises(NotationError, match="never closed"):
        describe(r"\frac{a}{b")


@pytest.mark.parametrize(
    ("pasted", "plain"),
    [
        ("\\newcommand{\\br}[1]{\n\\Big( #1 \\Big)\n}\nP\\br{\nX > 2\n} \\le a", r"P(X > 2) \le a"),
        ("w = \\frac{a + b}\n{a - b}", r"w = \frac{a + b}{a - b}"),
        ("s = \\left| a - b\n\\right|", "s = |a - b|"),
        ("s = \\left| a\nb \\right|", "s = |a b|"),
        ("w = \\frac{1}{n}\n    \\sum_{i=1}^n x_i\n    y_i", r"w = \frac{1}{n} \sum_{i=1}^n x_i y_i"),
        ("w\n=\n\\frac{1}{n}\n\\sum_{i=1}^n x_i", r"w = \frac{1}{n} \sum_{i=1}^n x_i"),
        ("w\n= \\frac{1}{n}\n\\,\n\\sum_{i=1}^n x_i", r"w = \frac{1}{n} \sum_{i=1}^n x_i"),
        ("w = a\n+ \\frac{1}{n}\n\\sum_{i=1}^n x_i", r"w = a + \frac{1}{n} \sum_{i=1}^n x_i"),
        ("P(x)\n= \\frac{1}{n}\n    y", r"P(x) = \frac{1}{n} y"),
        (r"\operatornamewithlimits{arg\,max}_k f(k)", r"\arg\max_k f(k)"),
        (r"a - \underbrace{b c}_\text{the cost in total}", "a - b c"),
        (r"\underbrace{a b}_{u} \underbrace{- c}_{v}", "a b - c"),
        (r"a - \underbrace{- b + c}_{v}", "a - (-b + c)"),
        (
            r"\newcommand{\tr}{{^\ensuremath{\mathsf{T}}}} \mathbf{w}\tr \mathbf{x}",
            r"\mathbf{w}^\top \mathbf{x}",
        ),
        (r"\def\pr{\ensuremath{\prod_{i=1}^n}\xspace} \pr x_i", r"\prod_{i=1}^n x_i"),
        (r"\underbrace{\sum\_i w\_i^Tx\_i}\_\text{a loss}", r"\sum_i w_i^T x_i"),
        (
            "\\frac{dy}{dx} = \\frac{dy}{du}\n    \\frac{du}{dx}",
            r"\frac{dy}{dx} = \frac{dy}{du} \frac{du}{dx}",
        ),
        (r"\begin{align} a &= b \intertext{and so, by Jensen,} &\le c \end{align}", r"a = b \le c"),
        (r"\global\long\def\cf{\mathcal{F}} \min_{f \in \cf} L(f)", r"\min_{f \in \mathcal{F}} L(f)"),
        (r"\theta^\* = \arg\min\_\theta L(\theta)", r"\theta^* = \arg\min_\theta L(\theta)"),
        (r"y = a \hspace{-2pt} b \le c", r"y = a b \le c"),
        ("\\alpha\n> = b\n> = c", r"\alpha = b = c"),
        (r"\parallel a - b \parallel \le \parallel a \parallel", r"\|a - b\| \le \|a\|"),
        (r"a &= b, \quad (t > 0) \\ &= c", r"a = b = c, \quad (t > 0)"),
    ],
)
def test_how_the_source_is_laid_out_changes_nothing(pasted, plain):
    assert describe(pasted).words == describe(plain).words


@pytest.mark.parametrize(
    "text",
    [
        "w = \\sqrt{a}\n    w + 1",
        "w = \\sqrt{a}\n\\sqrt{b}",
        "$w = \\sqrt{a}$\n  $\\sqrt{b}$",
        "w\n=\n\\frac{1}{n}\n\\sum_{i=1}^n w x_i",
        "w = \\frac{1}{n}\n\n\\sum_{i=1}^n x_i",
    ],
)
def test_a_line_that_can_stand_alone_is_no_factor_of_the_one_above(text):
    assert len(describe(text).words.splitlines()) == 2


@pytest.mark.parametrize(
    ("text", "said", "unsaid"),
    [
        (r"g(a + g(b + c))", "g of", "times"),
        (r"f^{(L)}(f^{(2)}(f^{(1)}(x)))", "layer", "prime"),
        (r"f^{(2)}(x) + f^{(n)}(x)", "double prime", "layer"),
        (r"\frac{\partial f}{\partial x}(a, b)", "at a and b", "times"),
        (r"\frac{\partial L}{\partial y}(y - t)", "times", "at y"),
        (r"\odds{a}{b} + 1", "odds of a and b", "times"),
        (r"\text{MLP}(\mathbf{a})^\top \text{MLP}(\mathbf{b})", "MLP of b", "MLP times"),
        (r"D^{(ij)} + 1", "D", "power"),
        (r"h^{(t)(k+1)} + W^{(k)j}", "h", "power"),
        (r"x^{(n-1)(n-2)}", "power", "number"),
        (r"s + v \, \delta t", "delta t", "delta times"),
        (r"\delta t + \delta", "delta times t", "delta t"),
        (r"\begin{align} dh &= W (g \odot dy) \end{align}", "W", "d times"),
        (r"dy = \frac{dy}{dx} dx", "derivative", "d times"),
        (r"\tilde{\nabla} L(w)", "tilde", "times"),
        (r"\gamma^{\Delta t}", "power", "times"),
        ("G = \\sum_k \\gamma^k\nr(s_k)", "times r of", "equals r"),
        (r"\int g(y) \mu(dy)", "dy", "d times"),
        (r"P(Y \in dy \mid X = x) = K(x, dy)", "dy", "d times"),
        (r"P(MCC > 0.5)", "MCC", "times"),
        (r"K(MCC, dy)", "MCC and dy", "times"),
        (r"\sin(dx) + f(dx)", "d times x", "dx"),
        (r"\bar{D}_{KL}(p \| q)", "bar", "times"),
        (r"P(\bar{X}_n > u) \le e^{-2nu^2}", "n u squared", "nu"),
        (r"\frac{nu}{nu - 2}", "nu", "times"),
        (r"1 - u[v[j]]", "u of v of j", "times"),
    ],
)
def test_a_call_is_told_from_a_product_or_a_derivative(text, said, unsaid):
    words = describe(text).words
    assert has(said, words) and not has(unsaid, words), words


@pytest.mark.parametrize("command", [r"\mathbf", r"\mine"])
def test_commands_nested_past_the_limit_are_refused(command):
    with pytest.raises(TooLarge, match="nests"):
        describe(f"{command}{{" * 1200 + "x + 1" + "}" * 1200)
