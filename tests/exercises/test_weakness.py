"""`verify` warns of checks that a wrong answer could pass, and of no others."""

import pytest
from support import chambers, write_chamber

from bpl_kernel.exercises.cells import command_of
from bpl_kernel.exercises.compiling import compile_exercise, remarks
from bpl_kernel.exercises.draft import read_drafts
from bpl_kernel.exercises.kind import Context

F = "kind: function\nname: f\n"
COIN = "kind: sampler\nname: f\ncall: p f n\nanswer: f←{⍺>¿⍵⍴0}\ncase: p←0.3\ncase: p←0.9"


@pytest.mark.parametrize(
    ("fields", "warning", "mend"),
    [
        (
            F + "call: f x\nanswer: f←{≢⍉⍵}\nrandom: x←¿[size 2]⍴9",
            "axis 1 of `x` always has length 2",
            "case: x←3 3⍴1",
        ),
        (F + 'call: f r\nanswer: f←{≢⍵.b}\nrandom: r←["b":¿3⍴9]', "axis 0 of `r.b`", "fixed: r.b"),
        (
            F + "call: f p\nanswer: f←{⍵,⍵}\nrandom: p←(¿9)÷10",
            "`p` is tried only at tenths",
            "hidden: p←0.37",
        ),
        (F + "call: f a\nanswer: f←{⍵,⍵}\nrandom: a←size", "only at whole numbers", "fixed: a"),
        (COIN, "`p` is tried only at tenths", "case: p←0.25"),
        (F + "call: f x\nanswer: f←{|⍵}\nrandom: x←¿size⍴9", "`f←{⊢⍵}` passes too", "case: x←¯1 2"),
        (F + "call: f x\nanswer: f←{⍵>0}\nrandom: x←¯2.5+¿size⍴5", "`f←{⍵≥0}` passes too", "case: x←0 1"),
        (
            "kind: value\nanswer: x←50000.1 20000.2 30000.4 ⋄ +/x-(+/x)÷≢x",
            "rounding error",
            "tolerance: 1E-6",
        ),
        ("kind: value\nanswer: 0.5*50", "", ""),
        (F + "call: f n\nanswer: f←{⍳⍵}\nrandom: n←size", "", ""),
        (F + "call: f x\nanswer: f←{e←*⍵-⌈/⍵ ⋄ e÷+/e}\nrandom: x←¿size⍴5", "", ""),
    ],
)
def test_a_weak_check_is_found_until_it_is_mended(worker, fields, warning, mend):
    def said(text):
        (draft,) = read_drafts(command_of(f"]exercise e\nask: ?\n{text}"))
        found = remarks(draft, compile_exercise(draft, Context(worker)), Context(worker))
        return "\n".join(remark.text for remark in found)

    assert warning in said(fields)
    assert not said(f"{fields}\n{mend}")


def test_verify_warns_and_does_not_refuse(tmp_path):
    said = chambers(
        "verify", write_chamber(tmp_path / "c", f"]exercise e\nask: ?\n{COIN}"), "--no-run"
    ).stdout
    assert "only at tenths" in said and "fit to release" in said
