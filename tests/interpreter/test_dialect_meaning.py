"""The dialect's three forms mean what they should, and nothing else changes meaning."""

import json
import random
import re
from pathlib import Path

import basedpl
import numpy as np
import pytest
from basedpl import bpl

from bpl_kernel.interpreter.dialect import prelude, restore, translate

# Model-written and model-labelled. The values come from NumPy.
CASES = [
    json.loads(line) for line in (Path(__file__).parent / "data/dialect_cases.jsonl").open(encoding="utf-8")
]

SETUP = """
x←[3 4]⍴¯3+7|5×⍳12 ⋄ w←[4 2]⍴¯3+11|5×⍳8 ⋄ m←[3 3]⍴2 7 1 8 2 8 4 5 9 ⋄ v←3 1 4 1
[n i h p q]←•index 3 4 2 3 3 ⋄ one←•index 1 ⋄ short←•index 2 ⋄ none←•index 0
back←⌽i ⋄ turned←4|i+1 ⋄ at←1 ⋄ some←2 0 ⋄ plain←⍳3 ⋄ all←: ⋄ rest←∞
r←⍳["r":3] ⋄ c←⍳["c":4] ⋄ named←["r":3 "c":4]⍴x ⋄ keyed←"a" "b" "c":x ⋄ ki←["r":3]⍴"u" "v" "w":⍳3
a←x.[n i] ⋄ b←w.[i h] ⋄ neg←- ⋄ rev←⌽ ⋄ mean←{+/⍵ ÷ ≢⍵} ⋄ swap←⍨ ⋄ with←{⍺ ⍶ ⍹ ⍵}
T←["x":x "f":⌽ "k":i "times":×]
"""


def shown(code: str) -> str:
    """Everything about a value, names and keys included, or else the kind of error."""
    try:
        value = bpl("{\n" + SETUP + code + "\n}0")
    except basedpl.BplError as error:
        return error.kind
    if type(value) is not basedpl.Array:
        return "FUNCTION"
    names: dict[str, str] = {}
    text = bpl('{∞::"FUNCTION" ⋄ •literal⁻¹⍵}')(value).py
    text = re.sub(r"¯0(?![.\d])", "0", text)  # sums in another order may differ in the sign of zero
    return re.sub(r"_·\w{13}", lambda name: names.setdefault(name[0], str(len(names))), text)


def run(source: str) -> str:
    code = translate(source).code
    assert restore(code) == source
    return shown(code)


@pytest.fixture(autouse=True, params=["small", "large"])
def helpers(request):
    """Each test runs again with every array taking the path that is kept for large ones."""
    bpl(prelude())
    if request.param == "large":
        assert not bpl("_·large 1 2")
        bpl("_·large←{0<≢⍴⍵}")
    yield
    bpl(prelude())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_case_has_numpys_value(case):
    value = bpl(translate("{\n" + case["setup"] + "\n" + case["expression"] + "\n}0").code)
    assert list(value.shape) == case["shape"]
    np.testing.assert_allclose(value.np.ravel(), case["values"])


@pytest.mark.parametrize(
    ("source", "meaning"),
    [
        ("neg⁝at", "neg(at)"),
        ("1+neg⁝at × 3", "0"),
        ("2×⍣3⁝5 6", "40 48"),
        ("2×⍣3⁝.5", "4"),
        ("neg⁝neg⁝at", "1"),
        ("neg⁝x.[1 2]", "-x.[1 2]"),
        ("neg⁝v²", "-v²"),
        ("neg⁝⁝at", "¯1"),
        ("neg⁝+/v", "¯9"),
        ("neg⁝(v)", "-v"),
        ("neg⁝{⍵+1}v", "-v+1"),
        ("neg⁝¨v", "-v"),
        ("+/⁝¨[v v]", "9 9"),
        ("[neg⁝at neg⁝v]", "[¯1 -v]"),
        ("T.f⁝v", "⌽v"),
        ("1 mean⁝swap⁝v", "1 (mean)(swap)v"),
        ('≢⁝"a⁝b"', "3ₓ"),
        ("['⁝' neg⁝at] ⍝ x⁝y", "['⁝' ¯1]"),
        ("['\"' neg⁝at '⍝' neg⁝at]", "['\"' ¯1 '⍝' ¯1]"),
        ("neg⁝z←4", "¯4"),
        ("neg⁝[y z]←4 5", "¯4 ¯5"),
        ("{⍵<1?0;⍵+∇⁝⍵-1}3", "6"),
        (":a", "x"),
        (": a", "x"),
        ("(:)a", "x"),
        (":named", "x"),
        (":keyed", "x"),
        (":5", "5"),
        (":⊂5", "⊂5"),
        (":none", "⍬"),
        ("neg⁝:a", "-x"),
        ("neg:a", "-x"),
        ("⍴:a", "[3 4]ₓ"),
        ("[:a ⍴:a]", "[x [3 4]ₓ]"),
        ('["k":(:a)]', '["k":x]'),
        (":¨[a b]", "[x w]"),
        ("(-∘:)a", "-x"),
        ("+/⍤1:a", "+/x"),
        ("a:← ⋄ a", "x"),
        ("{+/,⊼:⍵.[n i]}∂x", "2×x"),
        ("a+.×⍠i⁝b", "+/⍠i a×b"),
        ("a +.×⍠i b", "+/⍠i a×b"),
        ("a(+.×)⍠i⁝b", "+/⍠i a×b"),
        ("b(+.×⍠i)⍨a", "+/⍠i a×b"),
        ("a+.×⍠[i]b", "+/⍠i a×b"),
        ("a+.×⍠(T.k)b", "+/⍠i a×b"),
        ("a+.T.times⍠i⁝b", "+/⍠i a×b"),
        ("h.[h]+x.[n i]+.×⍠i⁝w.[i h]", "h++/⍠i⊢a×b"),
        ("h.[h]++/⍠i⁝x.[n i]×w.[i h]", "h++/⍠i⊢a×b"),
        ("h.[h]⊢x.[n i]+.×⍠i⁝w.[i h]", "+/⍠i a×b"),
        ("a+.×⍠[n i]a", "+/,a×a"),
        ("a+.×⍠n⁝b", "+/⍠n a×b"),
        ("a+.×⍠i⁝2", "+/⍠i a×2"),
        ("a-.×⍠i⁝b", "-/⍠i a×b"),
        ("a-.-⍠[i n]a×2", "-/⍠[i n]a-a×2"),
        ("a-.+⍠[i h]b", "-/⍠[i h]a+b"),
        ("a⌈.+⍠n⁝b", "⌈/⍠n a+b"),
        ("a∧.=⍠i⁝a", "∧/⍠i a=a"),
        ("a,.×⍠i⁝b", ",/⍠i a×b"),
        ("a+.{⊼⍺-⍵}⍠i⁝b", "+/⍠i ⊼a-b"),
        ("a{⍺+2×⍵}.(-⍨)⍠i⁝b", "{⍺+2×⍵}/⍠i (-a)+b"),
        ("plus←+ ⋄ by←× ⋄ a plus.by⍠i b", "+/⍠i a×b"),
        ("dot←+.×⍠i ⋄ a dot b", "+/⍠i a×b"),
        ("dot←+.× ⋄ a dot⍠i b", "+/⍠i a×b"),
        ("dot←+.× ⋄ a⁝dot⍠i⁝b", "+/⍠i a×b"),
        ('dot←⌊.{⍺+⍵+≢"}."} ⋄ a dot⍠i b', "⌊/⍠i a+b+2"),
        ('U←["dot":⌈.×] ⋄ a U.dot⍠i b', "⌈/⍠i a×b"),
        ("on←{⍺ ⍶⍠⍹ ⍵} ⋄ a(+.×)on⁝i⁝b", "+/⍠i a×b"),
        ("m.[p q]+.×⍠q⁝m.[q n]", "+/⍠q m.[p q]×m.[q n]"),
        ('named+.×⍠"c"⁝named', '+/⍠"c" named×named'),
        ('named+.×⍠"c"⁝v.[c]', '+/⍠"c" named×v.[c]'),
        ("keyed.[n i]⌈.×⍠i⁝b", "⌈/⍠i keyed.[n i]×b"),
        ("none⌈.+⍠none⁝none+n", "⌈/⍠none none+none+n"),
        ("{+/,⍵.[n i]⌈.+⍠i⁝b}∂x+0.1×[3 4]⍴⍳12", "{+/,⌈/⍠i⊢⍵.[n i]+b}∂x+0.1×[3 4]⍴⍳12"),
        ("{+/,⍵.[n i]+.{⊼⍺-⍵}⍠i⁝b}∂x", "{+/,+/⍠i⊢⊼⍵.[n i]-b}∂x"),
    ],
)
def test_a_form_has_its_meaning(source, meaning):
    assert run(source) == shown(meaning)
    assert not shown(meaning).isupper(), "the meaning is an error"


def test_an_axis_that_neither_argument_has_is_an_error():
    assert run("a+.×⍠p⁝b") == run("a⌈.×⍠p⁝b") == shown("+/⍠p a×b") == "INDEX"


UNCHANGED = """
x.[n i] | x.[n] | x.[: i] | x.[n :] | x.[plain i] | x.[at i] | x.[some] | x.[n back] | x.[n turned]
x.[short i] | x.[n short] | x.[one i] | x.[none i] | m.[p p] | m.[p q] | x.[i n] | x.[n i h] | x.[rest i]
x.[⌽n i] | x.[3|p+q i] | x.[1 i] | x.[¯∞ n] | x.[∞ i] | x.[i-1 i] | x.[$n i] | x.[n+9 i] | x.[2-r i]
x.[none+0 i]
y←[3 4 2]⍴⍳24 ⋄ [y.[⌽n i] y.[⌽n i h] y.[p back h] y.[0 i h] y.[2|i i h] y.[: back h] y.[⌽n : h] y.[⌽n i :]]
keyed.[⌽n i] | named.[⌽r c] | x.[(⊂1) i] | x.[[0 1] i] | x.[⌽ki c] | x.['a' i] | {+/,⊼⍵.[2|n i]}∂x | x.[n⋄i]
x.[all at] | x.[: 1] | x.[(:) at] | [: 1]⌷x | [all 1]⌷x | x.[n;i] | x.[n c] | x.[r c] | x.[ki i]
named.[r c] | named.[c r] | named.[c] | named.[n i] | named.[: c] | a.[i n] | a.[n i] | a.[p i] | a.[i]
keyed.[n i] | keyed.[n] | keyed.[ki] | key←"a" ⋄ keyed.[key] | T.x.[n i] | x₁.[i] | x.[at].[i] | (x+1).[n i]
[1 2 3].[n] | [v x w].[n] | at.[n] | flag←short>0 ⋄ w.[i flag] | x.[missing] | x.[neg] | x.[n i]²
x.[n i]ₓ | [x.[n] x.[: i]] | 2x.[n]
rev.[i] v | ⊢.[i] v | (rev.[at]) v | T.f.[i] v | f←{⍵+1} ⋄ f.[i] v | -∘rev.[at] v | neg¨.[at] v | ⊢⍤v.[at] x
x.[n i]←0 ⋄ x | x.[at]+←1 ⋄ x | x.[at](neg)← ⋄ x | (2↑v.[i])←7 ⋄ v | 2↑v.[i] ←7 ⋄ v | T.x.[n]←1 ⋄ T.x
(1+)@{⍵.[n i]}x | (1+)@{⍵.[at]}x | (1+)@ ⊢.[at] x | f←{⍵.[at]} ⋄ (f x)←0 ⋄ x | {j←⍵+1 ⋄ v.[j]}¨⍳3
{⍵.[i]}⍤1 x | {+/,⊼⍵.[n back]}∂x | {+/,⊼⍵.[short i]}∂x | T.(x.[n k]) | xᵣv.[at] | {⍺.[n]}x
+/⍠i a×b | +/⍠i b×a | +⌿⍠i a×b | +/⍠i(a×b) | +/⍠i⊢a×b | +/⍠i a × b | +/⍠i (a×b) | +/⍠[i]a×b | +/⍠n a×b
+/⍠[n h]a×b | +/⍠[h i n]a×b | +/⍠[i i]a×b | +/⍠p a×b | +/⍠at a×b | +/⍠[i 0]a×b | +/⍠0 a×b | +/⍠[]a×b
+/⍠i a×b + 1 | +/⍠i a×b+1 | +/⍠i 1+a×b | +/⍠i a × b + 1 | +/⍠i a+1 × b | +/⍠i 2×a×b | +/⍠i a×2×b | +/⍠i a×b×2
+/⍠i v.[i]×a | +/⍠i i×a×b | +/⍠[i n]a×b×m.[n p] | +/⍠i b×(p+1)×a | +/⍠i a×b×a×b | +/⍠i (⊂1 2)×a×b
10+/⍠i(a×b) | 10 +/⍠i a×b | 1++/⍠i a×b | -+/⍠i a×b | at-+/⍠i a×b | ≢++/⍠i a×b | ⊢,+/⍠i a×b | f←≢ ⋄ f++/⍠i a×b
-/⍠i a×b | -∘+/⍠i a×b | +/⍠i¨a×b | +/⍠i neg×b | +/⍠i a×neg b | +/⍠i(neg)×a×b | +/⍠i T.f×a×b | +/⍠i a×⍨b
+/⍠i(a×(swap)b) | +/⍠i a×⊗v | +/⍠i a × with - b | (+/⍠i(⊢×⊢))a | (+/⍠i a×⊢)b | +/⍠i a×z←b | +/⍠i a×←b
+/⍠i a×x | +/⍠i a×w | +/⍠i a×'a' | +/⍠i a×keyed.[n i] | +/⍠c named×v.[c] | +/⍠"c" named×named | +/⍠c named×n
+/⍠i a×r | +/⍠r named×ki | +/⍠none none×n | +/⍠i a×none | +/⍠i (a>0)×b>0 | +/⍠i aₓ×bₓ÷3ₓ | +/⍠i a×b×0ⱼ1
+/⍠c named×["c":1]⍴2 | +/⍠i a×[v v v v].[i] | +/⍠i (aₓ₁)×bₓ₁ | first←{0} ⋄ +/⍠first a×b | +/⍠i a×missing
a-⌈/⍠i(a) | b÷+/⍠n(a) | b-+/⍠p(a×p) | *-⊼+/⍠i(a) | 7○n++/⍠i(a) | (+/⍠i(a))-b | 1 + +/⍠i(a) ÷ b | x-+/⍠i(a)
named-+/⍠c(named) | ki-+/⍠c(named) | -+/⍠at(keyed) | r++/⍠i(a) | w++/⍠i(a) | 'a'×+/⍠i(a)
f←2 × +/⍠i(n×i) + ⊢ ⋄ f⁻¹n
+/⍠n(a×+/⍠h(b×b)) | z←n ⋄ z+←+/⍠i(a) ⋄ z | {+/,*a-⌈/⍠n(⍵.[n i]÷n+1)}∂x | 1r2×+/⍠i(aₓ) | (⊂1 2)++/⍠i(a)
+/⍠i(a)×+× b | +/⍠i(a)×+T.f b | T.f-+/⍠i a×b | +/⍠i(a)×⌈/⍠(n)⊢ a | +/⍠i (a+0)×b+0 | +/⍠i a×T.k | (+/⍠i a×T.f)b
-(with)+/⍠(i)a×a | x+.×⍠1 x | x+.×⍠at x | -.×⍠[p q] m.[p q] | rev⍠c named | rev⍠"r" named | mean⍠i a
T.f⍠i a | (rev)⍠i a
rev⍠c⁻¹ named | f←T.f⍠c ⋄ f⁻¹ named | (rev⍠c named)←x ⋄ named | 1 rev⍠i a | f←{⍺+.×⍵} ⋄ a f⍠i a
f←-+.× ⋄ a f⍠i a | f←⊣,+.× ⋄ a f⍠i a | f←+.×⍨ ⋄ m.[p q] f⍠q m.[q n] | f←{⍺+.×⍵}∘⊢ ⋄ f⍠i a | +swap⍠i a
["a":1 "b":[2 3]] | k←"a" ⋄ [k:1 T.x] | k←"a" "b" ⋄ k:1 2 | k←"a" "b" ⋄ k : 1 2 | k←"a" "b" ⋄ k:⁻¹k:1 2
k←"a" "b" ⋄ k:⍠1 w | k←"a" "b" ⋄ f←k: ⋄ f⁻¹ f 1 2 | [x: f:g]←T ⋄ g x | [at:1] | [(neg 1):1] | :T.(["x":x])
{"DOMAIN"::1 ⋄ ÷⍵}'a' | {∞:::⍵ ⋄ ÷'a'}["a":1] | "+/⍠i⁝x.[n i]×w : f.g⍠k" | 1 ⍝ x.[n i]+.×⍠i⁝:w | ':'
"r" •nl 2 3 | •src "mean" | •nc "x" "neg"
"""


@pytest.mark.parametrize("source", re.split(r" \| |\n", UNCHANGED.strip()))
def test_what_the_interpreter_already_reads_keeps_its_value_or_its_error(source):
    assert run(source) == shown(source)


@pytest.mark.parametrize(
    "source",
    ["", "1+1", "a⁝", "⁝", "(x.[n i]", '"a⁝b', "]help ⁝", "x⁝\ud800", "(" * 100_000 + "a⁝b" + ")" * 100_000],
    ids=lambda source: ascii(source[:12]),
)
def test_source_with_nothing_to_rewrite_or_that_cannot_be_parsed_is_left_alone(source):
    assert translate(source).code == source


WORDS = [
    *[
        "a",
        "b",
        "i",
        "(v)",
        "(neg)",
        "(swap)",
        "(with)",
        "(at)",
        "2",
        "x.[n i]",
        "w.[i h]",
        "v.[i]",
        "rev.[at]",
    ],
    *[
        "+/⍠(i)",
        "+/⍠[n i]",
        "⌈/⍠(n)",
        "mean⍠(i)",
        "×",
        "×",
        "×",
        "×",
        "+",
        "-",
        "⊢",
        "⍨",
        "∘",
        "¨",
        "(a×b)",
        "T.f",
    ],
    *[" "] * 10,
]


@pytest.mark.parametrize("seed", range(3))
def test_random_phrases_keep_their_value_or_stay_errors(seed):
    draw = random.Random(seed)
    for _ in range(150):
        words = [
            *draw.choices(WORDS, k=draw.randint(0, 2)),
            draw.choice(["+/⍠(i)", "+/⍠(i)a×", "+/⍠(i) a × "]),
            *draw.choices(WORDS, k=draw.randint(0, 4)),
        ]
        source = "".join(words) + draw.choice(["(a)", "(b)", " b"])
        found, expected = run(source), shown(source)
        assert found == expected or (found.isupper() and expected.isupper()), source


def test_any_text_translates_and_restores():
    draw = random.Random(0)
    parts = [*"⁝⁝⁝::.⍠+×/()[]{}←⋄;?²₁ ⍝'\"\n1", "x", ".[i]", "+/⍠k", "+.×⍠k", "•nl"]
    for _ in range(3000):
        source = "".join(draw.choices(parts, k=draw.randint(1, 8)))
        assert restore(translate(source).code) == source
