import random
from fractions import Fraction

import pytest

from bpl_kernel.exercises.cells import command_of
from bpl_kernel.exercises.compiling import compile_exercise
from bpl_kernel.exercises.draft import read_drafts
from bpl_kernel.exercises.hashed import fits, hash_number
from bpl_kernel.exercises.kind import Context
from bpl_kernel.exercises.markup import code, render

MEAN = (
    "kind: function\nname: mean\ncall: mean x\nanswer: mean←{(+/⍵)÷1⌈≢⍵}\nrandom: x←1+¿size⍴20\ncase: x←⍬\n"
    "seconds: 0.3\nwrong: mean←+/\nwhy: That is the total."
)
COIN = "kind: sampler\nname: f\ncall: p f n\ncase: p←0.3\nanswer: f←{⍺>¿⍵⍴0}"
NORMAL = 'kind: sampler\nname: f\ncall: s f n\ncase: s←2\nanswer: f←{⍺×(•distribution "normal").sample ⍵}'


@pytest.mark.parametrize(
    ("fields", "answer", "score"),
    [
        *(("answer: 1/4", text, 1) for text in ("0.25", "0,25", "25%", "2/8", "¼", "1r4", "1/4 ⍝ easy")),
        *(("answer: 1/4", text, 0) for text in ("0.2500001", "25", "a quarter", "1/0", "9^9^9")),
        *(("answer: 0.092\ntolerance: 0.001", t, s) for t, s in (("0.091", 1), ("9,3 %", 1), ("0.0931", 0))),
        ("answer: -log 4", "-2 log 2", 1),
        ("answer: -log 4", "-1.386", 0),
        ("answer: 0", "0.0", 1),
    ],
)
def test_numbers(mark, fields, answer, score):
    assert mark("kind: number\n" + fields, answer).score == score


def test_a_seal_accepts_exactly_its_interval():
    rng = random.Random(1)
    for _ in range(2000):
        number, tolerance, tried = (Fraction(rng.randint(low, 40), 8) for low in (-40, 0, -40))
        assert fits(tried, hash_number(number, tolerance, "s"), "s") == (abs(tried - number) <= tolerance)


@pytest.mark.parametrize(
    ("answer", "score"),
    [("A and c", 1), ("(c), (a)", 1), ("ac", 1), ("ca", 1), ("a", 0.5), ("a b c d", 0), ("e", 0), ("b", 0)],
)
def test_choices(mark, answer, score):
    assert mark("kind: choice\n" + "option: x\n" * 4 + "answer: a, c", answer).score == score


@pytest.mark.parametrize(
    ("answer", "score", "said"),
    [
        ('["b":(x÷3ₓ) "a":1ₓ]', 1, ""),
        ('["a":1 "b":(x÷3)]', 0.5, "exact"),
        ('["a":1ₓ "b":1ₓ]', 0, "should be a vector of 2 items"),
        ("[1ₓ x÷3ₓ]", 0, "keys"),
        ("+/", 0, "not a function"),
        ("1 2+1 2 3", 0, "LENGTH ERROR"),
    ],
)
def test_values(mark, answer, score, said):
    result = mark(
        'kind: value\nexact: yes\ngiven: x←[1 2]ₓ\nanswer: ["a":1ₓ "b":(x÷3ₓ)]', answer, above=["x←9"]
    )
    assert result.score == score
    assert said in result.message


@pytest.mark.parametrize(
    ("answer", "score", "said"),
    [
        ("mean←{⎕←⍵ ⋄ +/⍵÷1⌈≢⍵}", 1, "all 13"),
        ("{+/⍵÷1⌈≢⍵}", 1, ""),
        ("mean←{0=≢⍵?1;(+/⍵)÷≢⍵}", 0.5, "edge case"),
        ("mean←+/", 0, "That is the total."),
        ("mean←{∞×⍟¯1}", 0, "should give"),
        ("mean←{+}", 0, "gives a function"),
        ("mean←{10.5}", 0, "should give"),
        ("mean←{(+/x)÷1⌈≢x}", 0, "undefined name: x"),
        ("average←{+/⍵÷≢⍵}", 0, "should define `mean`"),
        ("mean←{(+/⍵÷≢⍵}", 0, "your answer:1:"),
        ("mean←{+/⍵÷≢⍵", 0, "never closed: add its `}`"),
        ("mean←{total(⍵)÷≢⍵}", 0, "Check the spelling of `total`"),
        ("mean←{∇⍵}", 0, "took too long"),
        ("mean←{sum*2}", 0, "undefined name"),
        ("x" * 30_000, 0, "at most 20,000"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_functions(mark, answer, score, said):
    result = mark(MEAN, answer)
    assert result.score == score
    assert said in result.message


def test_a_choice_of_several_says_which_way_it_is_wrong(mark):
    fields = "kind: choice\n" + "option: x\n" * 4 + "answer: a, d"
    assert [mark(fields, text).message[:11] for text in ("a,c", "b", "d")] == ["One or more"] * 2 + [
        "That is rig"
    ]


def test_a_wrong_answer_is_told_of_a_slip_with_its_indices(mark):
    fields = "kind: function\nname: f\ncall: f x\nanswer: f←+/\nrandom: x←1+¿(size+2)⍴9"
    assert "i has length 2, but axis 0" in mark(fields, "f←{i←•index 2 ⋄ +/⍠i⁝⍵.[i]}").message
    assert "indices" not in mark(fields, "f←{i←•index 2 ⋄ (+/2↓⍵)++/⍠i⁝⍵.[i]}").message


def test_a_bare_result_can_be_refused(mark):
    fields = "kind: value\ngiven: x←1 2\nuses: x\nanswer: +/x"
    assert [mark(fields, text, ["x←1 2", "y←x"]).score for text in ("3", "+/x", "+/y", "×/x")] == [0, 1, 1, 0]
    assert "BPL that uses `x`" in mark(fields, "3").message


def test_a_transposed_result_is_named_and_earns_nothing(mark):
    table = "kind: function\nname: f\ncall: f x\nanswer: f←{⍵-⊗1 2}\nrandom: x←¿size⍴9"
    swapped = mark(table, "f←{⍉⍵-⊗1 2}")
    assert (swapped.score, "swapped" in swapped.message) == (0, True)
    assert "swapped" not in mark(table, "f←{1 2-⊗⍵}").message


def test_a_counterexample_shows_both_results_without_axis_names(mark):
    fields = 'kind: function\nname: f\ncall: f x\nanswer: f←{2×⍵}\nrandom: x←["X":2 "Y":size]⍴1+¿9⍴9'
    inputs, results = mark(fields, "f←{3×⍵}").message.split("should give")
    assert '"X"' in inputs
    assert "but gives" in results
    assert '"X"' not in results


def test_the_authors_reason_replaces_the_general_advice(mark):
    assert mark("kind: number\nanswer: -2", "2").message == "Check the sign."
    assert mark("kind: number\nanswer: -2\nwrong: 2\nwhy: It falls.", "2").message == "It falls."


def test_feedback_shows_the_smallest_input_that_differs(mark):
    message = mark(MEAN, "mean←{3>≢⍵?(+/⍵)÷1⌈≢⍵;0}").message
    assert len(message.split("`")[1].split()) == 3


def test_a_table_of_the_visible_cases_fails_at_marking(mark, worker):
    (draft,) = read_drafts(command_of(f"]exercise e\nask: ?\n{MEAN}"))
    exercise = compile_exercise(draft, Context(worker))
    inputs = [text.removeprefix("x←") for text in exercise.check.kind.drawn]
    table = "".join(f"⍵≡{text}?{result};" for text, result in zip(inputs, exercise.check.key, strict=False))
    assert mark(MEAN, f"mean←{{{table}0}}", hidden=False).score == 1
    result = mark(MEAN, f"mean←{{{table}0}}")
    assert result.score == 0
    assert "←" not in result.message


def test_an_answer_cannot_redefine_what_the_call_uses(mark):
    fields = (
        "kind: function\nname: f\ngiven: gap←{|⍺-⍵}\ncall: (+/x) gap f x\nrandom: x←¿size⍴9\nanswer: f←+/"
    )
    assert mark(fields, "f←{+/⌽⍵}").score == 1
    assert "redefines `gap`" in mark(fields, "gap←{0} ⋄ f←{1}").message
    assert mark(fields, "f←{1}", ["gap←{0}"]).score == 0


def test_gradients_are_checked(mark):
    fields = "kind: function\nname: f\ncall: f x\ngradient: f∂ x\nrandom: x←1+¿size⍴5\nanswer: f←{+/⍵×⍵}"
    assert mark(fields, "f←{+/⍵*2}").score == 1
    assert "f∂ x" in mark(fields, "f←{+/⍵×•detach ⍵}").message


@pytest.mark.parametrize(
    ("above", "below", "score"),
    [
        (["total←+/\nsize←{1⌈≢⍵}"], [], 1),
        ([], ["total←+/", "size←{1⌈≢⍵}"], 1),
        (["size←{one⌈≢⍵}", "one←0 ⋄ one+←1", "total←×/", "total←+/"], ["total←-/"], 1),
        (["{∇⍵}0", "junk←{∇⍵}0", "1÷'a'\ntotal←+/", "broken←(1", "size←{junk←≢⍵ ⋄ 1⌈junk}"], [], 1),
        (["]answer other\ntotal←+/ ⋄ size←{1⌈≢⍵}"], [], 1),
        (["total←+/ ⋄ size←{1⌈≢⍵}"[:8]], [], 0),
    ],
)
def test_an_answer_gets_the_helpers_that_it_uses_and_no_others(mark, above, below, score):
    assert mark(MEAN, "mean←{(total ⍵)÷size ⍵}", above, below).score == score


def test_a_broken_helper_is_named(mark):
    assert "cell 0:1:" in mark(MEAN, "mean←{total ⍵}", ["total←{(+/⍵}"]).message
    assert "cell 0, which was left out: it took too long" in mark(MEAN, "mean←{k}", ["k←{∇⍵}0"]).message


def test_what_is_ruled_out_cannot_come_through_a_helper(mark):
    fields = "kind: function\nname: f\ncall: f x\nrandom: x←¿size⍴9\nanswer: f←+/÷≢"
    assert mark(fields, "f←g", ["]load chance", "g←mean"]).score == 1
    assert "without `mean`" in mark(fields + "\nwithout: mean", "f←g", ["]load chance", "g←mean"]).message


@pytest.mark.parametrize(
    ("fields", "answer", "said"),
    [
        (COIN, "f←{0.36>¿⍵⍴0}", "wrong distribution"),
        (COIN, "f←{⍺>(⍳⍵)÷⍵}", "same draws"),
        (COIN, "f←{<⍺>¿⍵⍴0}", "depends on"),
        (COIN, "f←{⍵⍴⍺>¿0}", "for every draw"),
        (COIN, "f←{⍺>¿0}", "It gives only `$"),
        (COIN, "f←{⍺>¿(2×⍵)⍴0}", "a vector of 60000 items, which starts `$"),
        (COIN, "f←{[⍺>¿⍵⍴0]}", "with lists inside it"),
        (COIN, "f←{⍺>¿⍵⍴}", "It gives a function"),
        (COIN, "f←{⍵⍴'a'}", "not finite real numbers"),
        (NORMAL, "f←{√¯0.5+¿⍵⍴0}", "not finite real numbers"),
        (NORMAL, "f←{3+0×¿⍵⍴0}", "Has the spread come out as 0?"),
        (NORMAL, "f←{⍵⍴¿0}", "Is one draw being repeated?"),
        (NORMAL, "f←{⍺×¿(⍵×0.11111)⍴0}", "your answer:1:"),
        (NORMAL, 'f←{(•distribution "normal").sample ⍵×¯1}', "your answer:1:"),
        (NORMAL, 'f←{(√⍺)×(•distribution "normal").sample ⍵}', "wrong distribution"),
        (NORMAL, "f←{⍺×(√12)×¯0.5+¿⍵⍴0}", "wrong distribution"),
    ],
)
def test_wrong_samplers_fail(mark, fields, answer, said):
    result = mark(fields, answer)
    assert result.score == 0
    assert said in result.message


def test_right_samplers_pass_under_many_seeds(mark):
    for seed in range(8):
        assert mark(COIN, "f←{(1-⍺)≤¿⍵⍴0}", name=f"e{seed}").score == 1
        assert mark(NORMAL, "f←{⍺×(√¯2×⍟¿⍵⍴0)×2○π2×¿⍵⍴0}", name=f"e{seed}").score == 1


@pytest.mark.parametrize("text", ["<img src=x>", "`` <b> `", "a\n```\n<b>", "$<b>$"])
def test_students_text_never_becomes_markup(text):
    for markdown in (code(text), text, rf"$\text{{{text}}}$"):
        assert "<b>" not in render(markdown)
        assert "<img" not in render(markdown)
