"""A cell that goes wrong, or only looks right, says so in the student's own terms."""

import json

import pytest

SETUP = "[i j k]←•index 2 3 2 ⋄ A←[2 3]⍴⍳6 ⋄ B←[3 2]⍴⍳6 ⋄ S←A.[i j] ⋄ E←{+/⍵} ⋄ X←1 2 ⋄ F←S↣+"


def warnings(reply):
    return "".join(output["text"] for output in reply.outputs if output.get("name") == "stderr")


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("⍴S", '["i":2 "j":3]ₓ'),
        ("[[n d] m]←•index[⍴A ≢B] ⋄ ⍴n+d+m", '["n":2 "d":3 "m":3]ₓ'),
        ("⍴¨•index 2 3", '"index":3'),
        ("]help F", '"i":2'),
        ("⍕⍴k", '["k":2]ₓ'),
        ("{[t u]←•index⍴⍵ ⋄ ⌈/⍠u⁝⍵}A", "no axis for the index u"),
        ("S.[k j]", "Take them off with :"),
        ("B.[k j]", "j has length 3, but axis 1 of the array has length 2"),
        ("f←{e←*⍵-⌈/⍠⍺⁝⍵ ⋄ e÷+/⍠⍺⁝e}\nW←f S+S\nW", "Does f need a left argument?"),
        ("{α+⍵}2", "α only looks like ⍺"),
        ("ρA", "ρ only looks like ⍴"),
        ("2∈X", "∈ only looks like ∊"),
        ("1+Х", "only looks like the letter X"),
        ("{[⍵ ¿6]}⍣10000⊢0", "nested 10,000 deep"),
        ("deep←⊂⍣200000⊢1\ndeep", "nested 200,000 deep"),
        ("f←{⍵=0?0;[∇⍵-1]}\nf 5000", "nested 5,000 deep"),
    ],
)
def test_what_is_shown_has_the_typed_names_and_the_cause(kernel, source, said):
    kernel.run(SETUP)
    reply = kernel.run(source)
    assert said in reply.text + reply.error
    assert "·" not in json.dumps(reply.outputs, ensure_ascii=False)
    assert kernel.run("deep←0 ⋄ 1+1").text == "2"


@pytest.mark.parametrize(
    ("source", "result", "said"),
    [
        ("+/,A.[i j]+.×⍠k⁝B.[j k]", "91", "only one factor has the index k"),
        ("+/,+/⍠k⁝A.[i j]×B.[j k]", "91", "only one factor has the index k"),
        ("j←•index 3 ⋄ +/,S+.×⍠j⁝B.[j k]", "225", "an older j"),
        ("j←•index 3 ⋄ T←S+(⍳3).[j] ⋄ +/,T", "63", "two axes called j"),
        (
            "j←•index 2 ⋄ +/,A.[i j]+.×⍠j⁝B.[j k]",
            "28",
            "j has length 2, but axis 1 of the array has length 3",
        ),
        ("E(X²) - E(X)²", "0", "write (E(X))²"),
        ("E(X)×E(X)", "9", "write (E(X))×…"),
        ("Y←2X ⋄ ≢Y", "2", "write 2×X"),
        ("+/,+/⍠j⁝2×A.[i j]×B.[j k]", "182", ""),
        ("+/⍠[i j]⁝A.[i j]×(1 1 1).[j]", "15", ""),
        ("p←(2 0).[i] ⋄ +/,B.[p k]", "10", ""),
        ("v←1 4 9 ⋄ +/v.[i+1]-v.[i]", "8", ""),
        ("on←{⍶⍵+⍹}\ng←E on 3\ng X", "9", ""),
        ("E(X) × E(X)", "9", ""),
        ("α←2 ⋄ {α+⍵}1", "3", ""),
    ],
)
def test_a_slip_that_runs_keeps_its_result_and_gets_a_line(kernel, source, result, said):
    kernel.run(SETUP)
    reply = kernel.run(source)
    assert reply.text.splitlines()[0].removesuffix("ₓ") == result
    assert said in warnings(reply) and bool(said) == bool(warnings(reply))
    assert not warnings(kernel.run("1"))


def test_a_value_that_bpl_would_not_show_stays_unshown(kernel):
    assert kernel.run("f←{y←⍵}\ng←{f ⍵}\ng 1\n{⎕←⍵}2\n•delay 0\nf¨3 4").text == "2\n3 4"
    assert kernel.run('r←["h":{y←⍵}]\nr.h 1').text == ""


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (
            '["title":"a<b" "x":["title":"θ"]] •plot ["x":[1 2 3] "y":[1 5 2]]',
            "Line plot: a&lt;b. θ goes from 1 to 3.",
        ),
        (
            '•plot 1 2⍴[•plot 1 2 ; "bar" •plot 3 1 2]',
            "Bar chart. The data goes from 3 to 2, with a least of 1",
        ),
        ("•image 2 3⍴0.5", "3 pixels wide and 2 high"),
    ],
)
def test_a_picture_has_a_description(kernel, source, words):
    assert words in kernel.run(source).html.partition('alt="')[2]
