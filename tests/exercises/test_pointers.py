"""What a student is told of ordinary slips in BPL."""

import pytest

from bpl_kernel.exercises.slips import slip

FUNCTION = "kind: function\nname: f\ncall: a f x\nrandom: a←2+¿9 ⋄ x←¯5+¿[1+size 1+size]⍴9\nanswer: f←{}"


@pytest.mark.parametrize(
    ("model", "answer", "told"),
    [
        ("{(√⍺)×⍵}", "{√⍺×⍵}", "In `√⍺×…`, the last `×` is done first"),
        ("{(|⍵)-⍺}", "{|⍵-⍺}", "In `|⍵-…`"),
        ("{(⍵≥0)∧⍵<⍺}", "{⍵≥0∧⍵<⍺}", "In `⍵≥0∧…`"),
        ("{(⍵-⍺)²}", "{⍵-⍺²}", "In `⍵-⍺²`"),
        ("{+/⍵-⍺}", "{+/⍵ - ⍺}", "Spaces group"),
        ("{⍺×⍵}", "{⍺×x}", "Your function uses the `x` of cell 0"),
        ("{⍺×⍵}", "{scaled ⍵}", "`scaled` uses the `a` of cell 1"),
        ("{⍺×+/0 0⍉⍵}", "{⍺×+/⍠i⁝⍵.[i i]}", "The index `i` is that of cell 3"),
    ],
)
def test_the_cause_is_named(mark, model, answer, told):
    above = ["x←2 2⍴1", "a←3", "scaled←{a×⍵}", "i←•index 2"]
    assert told in mark(FUNCTION.format(model), f"f←{answer}", above, hidden=False).message


def test_grouping_is_blamed_only_if_it_is_the_cause(mark):
    assert "grouping" not in mark(FUNCTION.format("{(√⍺)+⍵}"), "f←{√⍺×⍵}", hidden=False).message


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("{max(0,⍵)}", "`a⌈b`"),
        ("{⍵-⍺×∇bowl ⍵}", "`f∂`"),
        ("{∂bowl ⍵}", "`f∂`"),
        ("{|⍵|}", "one bar"),
        ("{⍵.[i,i]}", "separated by spaces"),
        ("{⍵.[i + 2×s]}", "new item"),
        ("{s←⍺ ⋄ ⍵.[i+2s]}", "`2×s`"),
    ],
)
def test_a_spelling_from_paper_gets_its_pointer(source, told):
    assert told in slip(source)


@pytest.mark.parametrize("source", ["{+/⍵.m kl *⍵.s}", "{(|⍵)+|⍺}", "{⍵<1?0;1+∇ ⍵-1}"])
def test_sound_bpl_gets_none(source):
    assert slip(source) == ""


def test_an_option_may_be_copied_out_and_bpl_in_a_number_is_recognised(mark):
    fields = "kind: choice\noption: `2 3 2`\noption: `3 2`\nanswer: a"
    assert [mark(fields, text).state for text in ("2 3 2", "3 2", "3")] == ["right", "wrong", "wrong"]
    assert "not run as BPL" in mark("kind: number\nanswer: 4", "{⍵²}∂2").message


def test_a_provisional_mark_says_so(mark):
    fields = "kind: formula\nform: any\nanswer: E[(X-1)^2]"
    assert mark(fields, "E[min(X-1,100)^2]", hidden=False).provisional
    assert not mark(fields, "E[(1-X)^2]", hidden=False).provisional
