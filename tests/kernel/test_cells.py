import pytest


def test_cells_share_names_and_only_the_last_value_is_the_result(kernel):
    kernel.run("shared←20")
    reply = kernel.run("shared\n⎕←shared+1\nshared+2")
    assert [output["output_type"] for output in reply.outputs] == ["display_data", "stream", "execute_result"]
    assert reply.text == "20\n21\n22"


def test_output_streams_and_an_interrupt_keeps_names(kernel):
    request = kernel.send('before←5 ⋄ ⎕←"started" ⋄ {∇⍵+1}0')
    while kernel.client.get_iopub_msg(timeout=60)["content"].get("text") != "started\n":
        pass
    kernel.manager.interrupt_kernel()
    assert "INTERRUPT" in kernel.finish(request).error
    assert kernel.run("before").text == "5"


def test_quad_reads_input(kernel):
    request = kernel.send("⌽⎕", stdin=True)
    kernel.client.get_stdin_msg(timeout=60)
    kernel.client.input("abc")
    assert kernel.finish(request).text == "cba"
    assert kernel.run("⎕").status == "error"


def test_an_error_points_into_the_cell_that_defined_the_function(kernel):
    kernel.run("a←1\nold←{-⁝⍵+nowhere}")
    error = kernel.run("1+old 2").error
    assert ":2:10\nold←{-⁝⍵+nowhere}\n         ^^^^^^^" in error
    assert "1+old 2" in error


def test_a_keyed_array_is_a_table_and_its_keys_stay_text(kernel):
    html = kernel.run('["sky":"<b>rain" "dry";"bag":"yes" "no"]:[3r10 1r10⋄1r20 11r20]').html
    assert '<th scope="row">&lt;b&gt;rain</th>' in html
    assert html.index("3ᵣ10") < html.index("1ᵣ10") < html.index("dry") < html.index("11ᵣ20")


def test_an_image_is_shown(kernel):
    assert "image/png" in kernel.run("•image [2 2]⍴0 1").outputs[0]["data"]


@pytest.mark.parametrize("source", ['{⎕←1E6⍴"x" ⋄ ∇⍵}0', "{⎕←⍵ ⋄ ∇⍵+1}0"])
def test_an_endless_flood_is_cut_and_stopped(kernel, source):
    reply = kernel.run(source)
    assert len(reply.text) < 210_000
    assert "Output cut" in reply.text
    assert "did not end" in reply.error


@pytest.mark.parametrize(
    "source", ["(" * 100_000 + "1" + ")" * 100_000, "⊂" * 60_000 + "1"], ids=["round", "enclose"]
)
def test_deep_source_is_refused(kernel, source):
    assert "LIMIT ERROR" in kernel.run(source).error
    kernel.client.is_complete(source)
    assert kernel.client.get_shell_msg(timeout=60)["content"]["status"] == "invalid"


def test_runaway_recursion_gives_a_short_error(kernel):
    assert 0 < len(kernel.run("{1+∇⍵+1}0").error) < 1000


@pytest.mark.parametrize(
    ("source", "pointer"),
    [
        ("unset = 3", "x←3"),
        ("unset*other", "a×b"),
        ("v←1 2 3\nv[0]+unset", "do not index"),
        ("'text'", "double quotes"),
        ("# a comment", "⍝"),
        ("log(3)", "⍟x"),
        ("{w÷+/w}1 2", "`omega"),
        ("2^3", "x*2"),
        ("`iota 3", "Tab"),
        ('f←{⍵,"}"', "never closed: add its }"),
        ("f←{(⍵/2}", "needs its ) before the }"),
        ("1+2]", "no opening bracket"),
        ("unset 1 2", "Check the spelling of unset"),
        ("]hlep", "Did you mean ]help?"),
        ("]load chanse", "Did you mean chance?"),
        ("1\n]lab kl", "first line"),
    ],
)
def test_a_slip_gets_a_pointer(kernel, source, pointer):
    assert pointer in kernel.run(source).error


@pytest.mark.parametrize(
    ("typed", "match", "start"),
    [
        ("1+`rho", "⍴", 2),
        ("`tricolon", "⁝", 0),
        ("]pro", "]progress", 0),
        ("2×shar", "shared_too", 2),
        ("]load ch", "chance", 6),
    ],
)
def test_completion(kernel, typed, match, start):
    kernel.run("shared_too←1")
    reply = kernel.ask("complete", typed)
    assert match in reply["matches"]
    assert reply["cursor_start"] == start


def test_help_for_glyphs_commands_and_names(kernel):
    kernel.run("mine←{⍵+123}")
    assert "123" in kernel.ask("inspect", "1+mine 2", 4)["data"]["text/plain"]
    assert "Reshape" in kernel.ask("inspect", "2⍴3", 2)["data"]["text/plain"]
    assert not kernel.ask("inspect", "nothing", 3)["found"]
    assert "]submit" in kernel.run("]help").text
    assert "Indices" in kernel.run("]help iota").text
    assert "⁝" in kernel.run("]help ⁝").text
