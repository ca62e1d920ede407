"""One rule says whether two numbers agree, for a value and for a function."""

import json

import pytest

from bpl_kernel.exercises.cells import command_of
from bpl_kernel.exercises.compiling import compile_exercise
from bpl_kernel.exercises.draft import read_drafts
from bpl_kernel.exercises.kind import Context

DUST = "+/x-(+/x)÷≢x←50000.1 20000.2 30000.4"


@pytest.mark.parametrize("kind", ["value", "function"])
@pytest.mark.parametrize(
    ("key", "tolerance", "right", "wrong"),
    [
        ("0.5*50", "", ["*50×⍟0.5", "8.881784197E¯16", "1r2*50ₓ"], ["0", "0.5*51", "1E¯13"]),
        ("0.5*200", "", ["÷2*200"], ["0", "0.5*199"]),
        ("1E¯10", "", ["1-1-1E¯10"], ["0", "1.01E¯10"]),
        ("1÷3", "", ["1r3", "0.3333333333"], ["0.333333"]),
        ("1r3", "", ["1÷3", "2r6"], ["1r3+1r1000000000000"]),
        ("2ₓ*60ₓ", "", ["2*60"], ["1ₓ+2ₓ*60ₓ"]),
        ("123456789", "", ["*⍟123456789"], ["123456790"]),
        ("!100", "", ["×/1↦100"], ["1.000001×!100", "∞"]),
        ("0", "", ["0ₓ", "(0.1+0.2)-0.3", DUST], ["1E¯9"]),
        (DUST, "", ["0", "0ₓ", f"-{DUST}"], ["1E¯6"]),
        ("1○π1", "", ["0"], ["1E¯6"]),
        ("√¯2", "", ["0j1×√2", "¯2*0.5"], ["√2", "0j1.41421"]),
        ("0.375", "0.005", ["0.38", "0.37", "19r50"], ["0.380001", "0.369999"]),
        ("1000000.1", "0.1", ["1000000.2", "1000000"], ["1000000.2001"]),
    ],
)
def test_what_agrees_with_a_key(mark, kind, key, tolerance, right, wrong):
    def written(number):
        return number if kind == "value" else f"f←{{{number}}}"

    fields = f"kind: {kind}\nanswer: {written(key)}\n" + f"tolerance: {tolerance}\n" * bool(tolerance)
    fields += "name: f\ncall: f n\nrandom: n←size" * (kind == "function")
    assert {text: mark(fields, written(text)).score for text in right + wrong} == {
        **dict.fromkeys(right, 1),
        **dict.fromkeys(wrong, 0),
    }


def test_a_key_is_the_same_each_time_though_an_index_is_not(worker):
    text = "]exercise e\nask: ?\nkind: function\nname: f\ncall: f x\nrandom: x←¿size⍴9\n"
    text += "answer: f←{i←•index≢⍵ ⋄ ⍵.[i]}"
    (draft,) = read_drafts(command_of(text))
    assert len({json.dumps(compile_exercise(draft, Context(worker)).to_json()) for _ in range(2)}) == 1
