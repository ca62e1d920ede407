"""Contractions agree with `numpy.einsum`, stay exact, differentiate, and never build the grid."""

from fractions import Fraction

import numpy as np
import pytest
from basedpl import bpl

from bpl_kernel.interpreter.dialect import prelude, translate

LETTERS = "abcde"


def run(source: str, **values):
    """The value of `source`, whose names stay local."""
    unpack = f"[{' '.join(f'{name}:' for name in values)}]←⍵\n" if values else ""
    return bpl(translate("{" + unpack + source + "\n}").code)(values or 0)


@pytest.fixture(autouse=True)
def helpers():
    bpl(prelude())


def random_contraction(random, count, longest=4):
    """Factors, the indices of each, the indices that are summed, and BPL that makes those indices."""
    lengths = {letter: int(random.integers(1, longest + 1)) for letter in LETTERS}
    repeats = random.random() < 0.15  # an index used twice reads a diagonal
    indices = ["".join(random.choice(list(LETTERS), random.integers(1, 4), repeats)) for _ in range(count)]
    used = list(dict.fromkeys("".join(indices)))
    summed = list(random.permutation(used)[: random.integers(1, len(used) + 1)])
    factors = [random.integers(-4, 5, [lengths[letter] for letter in own]).astype(float) for own in indices]
    kept = "".join(letter for letter in used if letter not in summed)
    setup = f"[{' '.join(LETTERS)}]←•index {' '.join(map(str, lengths.values()))}\n"
    terms = [f"{name}.[{' '.join(own)}]" for name, own in zip("wxyz", indices, strict=False)]
    return factors, ",".join(indices) + "->" + kept, setup, terms, f"[{' '.join(summed)}]"


@pytest.mark.parametrize("seed", range(12))
def test_random_contractions_equal_einsum_in_every_spelling(seed):
    random = np.random.default_rng(seed)
    for count in [2] * 12 + [3] * 6 + [4] * 2:
        factors, subscripts, setup, terms, k = random_contraction(random, count)
        spellings = [f"+/⍠{k}⁝{'×'.join(terms)}", f"+/⍠{k} {' × '.join(terms)}", f"+/⍠{k}({'×'.join(terms)})"]
        if count == 2:
            spellings += [f"{terms[0]}+.×⍠{k}⁝{terms[1]}", f"dot←{{⍺+⍵}}.× ⋄ {terms[0]} dot⍠{k} {terms[1]}"]
        expected = np.einsum(subscripts, *factors)
        for formula in spellings:
            found = run(setup + formula, **dict(zip("wxyz", factors, strict=False)))
            np.testing.assert_array_equal(found.np, expected, err_msg=setup + formula, strict=True)


@pytest.mark.parametrize("seed", range(4))
def test_random_contractions_have_einsums_gradient(seed):
    random = np.random.default_rng(100 + seed)
    for count in [2] * 8 + [3] * 4:
        factors, subscripts, setup, terms, k = random_contraction(random, count, longest=3)
        loss = f"{{w←⍵ ⋄ +/,⊼+/⍠{k}⁝{'×'.join(terms)}}}"
        found = run(f"{setup}{loss}∂w", **dict(zip("wxyz", factors, strict=False)))
        # The contraction is linear in w, so its slope along a unit array is its value there.
        units = np.eye(factors[0].size).reshape(-1, *factors[0].shape)
        value = np.einsum(subscripts, *factors)
        expected = [(2 * value * np.einsum(subscripts, unit, *factors[1:])).sum() for unit in units]
        np.testing.assert_allclose(found.np.ravel(), expected, err_msg=setup + loss)


@pytest.mark.parametrize("formula", ["⍵.[n i]+.×⍠i⁝w.[i h]", "+/⍠i⁝⍵.[n i]×w.[i h]"])
def test_nested_derivatives_equal_the_tacit_forms(formula):
    setup = "x←[2 3]⍴⍳6ₓ ⋄ w←[3 2]⍴÷1ₓ+⍳6ₓ ⋄ [n i h]←•index 2 3 2\n"
    found = run(setup + f"{{+/,⊼⊼{formula}}}∂∂x")
    assert found.shape == (2, 3, 2, 3)
    assert found.bpl == run(setup + "{+/,⊼⊼⍵+.×w}∂∂x").bpl
    assert "ᵣ" in found.bpl


def test_exact_numbers_stay_exact():
    found = run("i←•index 2 ⋄ x←[2ₓ*70ₓ 1r3] ⋄ +/⍠i⁝x.[i]×x.[i]")
    assert found.py == 2**140 + Fraction(1, 9)


@pytest.mark.parametrize(
    "formula",
    [
        "x.[n i]+.×⍠i⁝x.[i h]",
        "x.[n i] +.×⍠i x.[h i]",
        "dot←+.× ⋄ x.[n i] dot⍠i x.[i h]",
        "+/⍠i⁝x.[n i]×x.[i h]",
        "+/⍠i x.[n i]×x.[i h]",
        "+/⍠i x.[n i] × x.[i h]",
        "+/⍠i(x.[n i]×x.[i h])",
        "+/⍠i⊢x.[n i]×x.[i h]",
        "same←⊢ ⋄ +/⍠i⁝x.[n i]×same⁝x.[i h]",
        'T←["w":x.[i h]] ⋄ +/⍠i⁝x.[n i]×T.w',
        "0++/⍠i x.[n i]×x.[i h]",
        "+/⍠i⁝1×x.[n i]×x.[i h]",
        "+/⍠i⁝(1+0×i)×x.[n i]×x.[i h]",
        "(+/⍠[i j]x.[n i]×x.[i j]×x.[j h])÷3",
    ],
)
def test_no_product_of_pairs_is_built(formula):
    """Outside a matrix product, multiplying mixed numbers goes item by item, and `•explain` counts those."""

    def most_items(code):
        report = run("x←[3 3]⍴1r1 1.0 1.0 ⋄ [n i j h]←•index 3 3 3 3\n(•explain code).itemwise", code=code)
        calls = zip(report["function"], report["items"].np, strict=True)
        return max([items for function, items in calls if function.py == "×"], default=0)

    assert most_items("+/⍠i x.[n i]×x.[i h]") == 27
    assert most_items(translate(formula).code) <= 9


@pytest.mark.parametrize("selection", ["x.[n i]", "x.[n]", "x.[: i]", "T.x.[n i]", "x.[n i].[n i]"])
def test_whole_indices_select_without_a_copy(selection):
    setup = 'x←¿[30 40]⍴0 ⋄ T←["x":x] ⋄ [n i]←•index⍴x\n'
    assert run(f"{setup}(•storage {selection}).view")
    assert not bpl("{" + setup + "(•storage x.[n i]).view}0")


def test_large_arrays_keep_their_axes_in_order_through_arithmetic():
    random = np.random.default_rng(0)
    q, k, bias = random.normal(size=(3, 90, 5)), random.normal(size=(3, 80, 5)), random.normal(size=(80, 90))
    found = run(
        """[[b t j] u]←•index[⍴q ≢bias]
        s←bias.[u t]+(q.[b t j]+.×⍠j⁝k.[b u j])÷2
        e←*s-⌈/⍠u⁝s
        e÷+/⍠u⁝e""",
        q=q,
        k=k,
        bias=bias,
    )
    e = np.exp(bias[..., None] + np.einsum("btj,buj->utb", q, k) / 2)
    np.testing.assert_allclose(found.np, e / e.sum(0))


def test_a_kept_plan_serves_only_arrays_that_would_get_the_same_plan():
    """Every array here is 2 by 2, so they differ only in their names, keys and pairing."""
    setup = 'm←[2 2]⍴2 3 5 7 ⋄ [i j h]←•index 2 2 2 ⋄ r←⍳["r":2] ⋄ c←⍳["c":2]\n'
    arrays = ["m", "m.[i j]", "m.[i h]", "m.[r c]", "m.[c r]", "m.[i r]", '(["r":2 2]⍴m)']
    arrays += ['(["r":"a" "b";"c":"x" "y"]:m)', '(["r":"b" "a";"c":"x" "y"]:m)']
    formulas = [f"{x}+.×⍠{k}⁝{y}" for x in arrays for y in arrays for k in ("i", "r", "[r c]")]
    formulas += [f"{x}-+/⍠i⁝i+{y}" for x in arrays for y in arrays]

    def outcome(formula):
        return run(setup + '∞::"fails" ⋄ •literal⁻¹:' + formula).py

    def afresh(formula):
        bpl("_·kept←[⍬ ⍬]")
        return outcome(formula)

    bpl("_·large←{0<≢⍴⍵}")
    expected = {formula: afresh(formula) for formula in formulas}
    assert len(set(expected.values())) > 10
    for formula in map(str, np.random.default_rng(0).choice(formulas, 2000)):
        assert outcome(formula) == expected[formula], formula
    assert bpl("≢↑_·kept") == 64
