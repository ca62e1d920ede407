"""Errors, help and displayed functions show what was typed."""

import re

import pytest

from bpl_kernel.interpreter.dialect import HELP, is_hidden, restore, translate
from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.values import literal
from bpl_kernel.interpreter.workspace import Workspace

FUNCTION = "{\n  [n i]←•index⍴⍵ ⍝ rows⁝columns\n  :1+⍵.[n i]+.×⍠i⁝⍺.[i]-+/⍠n⁝⍵.[n i]×⍵.[n i]\n}"


@pytest.fixture
def workspace():
    workspace = Workspace()
    printed(workspace, f"x←[2 3]⍴⍳6 ⋄ [n i h]←•index 2 3 4 ⋄ formula←{FUNCTION}")
    return workspace


def printed(workspace, source, name="cell"):
    outputs = []
    workspace.run(source, outputs.append, name)
    return "".join(output.text for output in outputs).removesuffix("\n")


@pytest.mark.parametrize("source", ["formula", '⎕←•src "formula"'])
def test_a_function_from_an_earlier_cell_shows_as_typed(workspace, source):
    assert printed(workspace, source) == FUNCTION


def test_source_text_is_what_was_typed_also_as_a_value(workspace):
    assert printed(workspace, '≢•SRC "formula"') == f"{len(FUNCTION)}ₓ"
    assert workspace.help("formula").source == FUNCTION


@pytest.mark.parametrize("source", ['+.×⍠"k"', "-∘(:)", '⌈.+⍠"k"'])
def test_a_derived_function_shows_without_helpers(workspace, source):
    assert printed(workspace, f'derived←{source} ⋄ ⎕←•src "derived"') == source
    assert "_·" not in printed(workspace, "derived")


@pytest.mark.parametrize(
    ("source", "kind", "blamed"),
    [
        ("1+x.[n h]", "INDEX", "x"),
        ("-⁝x.[n i]+.×⍠h⁝x.[n i]", "INDEX", "+"),
        ("+/⍠h⁝x.[n i]×x.[n i]", "INDEX", "+"),
        ("+/⍠i⁝x.[n i]×1 2 3 4 5", "LENGTH", "×"),
        ("1 2 3-+/⍠i⁝x.[n i]", "LENGTH", "-"),
        ("+/⍠i⁝x.[n i]×unknown", "VALUE", "unknown"),
        ("-⁝unknown", "VALUE", "unknown"),
        ("x.[n i]+:'a'×x.[n i]", "DOMAIN", "×"),
    ],
)
def test_an_error_points_at_what_was_typed(workspace, source, kind, blamed):
    with pytest.raises(BplError) as caught:
        printed(workspace, source)
    (place,) = caught.value.places
    assert (caught.value.kind, place.text, source[place.start : place.end]) == (kind, source, blamed)


def test_an_error_in_an_earlier_cells_function_points_there(workspace):
    with pytest.raises(BplError) as caught:
        printed(workspace, "⊢1 2 formula⁝x", "later")
    inner = caught.value.places[0]
    assert (inner.name, inner.text[inner.start : inner.end]) == ("cell", "⍺")
    assert "_·" not in str(caught.value)


def test_no_helper_is_listed(workspace):
    assert "formula" in workspace.names()
    assert not any(map(is_hidden, workspace.names()))
    listed = printed(workspace, "⎕←•nl 2 3 4")
    assert "formula" in listed
    assert "_·" not in listed


def test_every_character_that_stays_maps_to_itself():
    translation = translate(FUNCTION)
    assert restore(translation.code) == FUNCTION
    for match in re.finditer(r"⍴⍵|←|\[n i\]|rows", translation.code):
        start, end = translation.original_span(*match.span())
        assert FUNCTION[start:end] == match[0]


@pytest.mark.parametrize("glyph", HELP)
def test_the_examples_in_the_help_give_their_results(workspace, glyph):
    assert HELP[glyph] in workspace.help(glyph).markdown
    for line in "".join(re.findall(r"```bpl\n(.*?)```", HELP[glyph], re.DOTALL)).splitlines():
        code, _, result = line.partition("⍝")
        assert printed(workspace, code) == printed(workspace, result)


def test_a_value_written_for_reading_leaves_out_the_names_of_indices(workspace):
    assert literal(workspace.value("x.[n i]"), digits=3) == "[0 1 2⋄3 4 5]"
    assert '"row"' in literal(workspace.value('["row":2 3]⍴x'), digits=3)
