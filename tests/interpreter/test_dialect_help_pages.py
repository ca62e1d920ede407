"""Every example on the interpreter's own glyph pages prints the same through the dialect."""

import re
import subprocess
import sys
from pathlib import Path

import basedpl
import pytest

from bpl_kernel.interpreter.dialect import prelude, restore, translate

GLYPHS = [*(symbol["glyph"] for symbol in basedpl.symbols), "[", "(", "{", "::", "•index", "•src", "•nl"]
REACHES_OUT = re.compile(r"https?:|•(fetch|nget|nput|load|remove|rename|copy|mkdir)", re.IGNORECASE)


def examples(glyph: str) -> list[str]:
    page = (basedpl.bpl.inspect(glyph) or {"help": ""})["help"]
    return [
        block for block in re.findall(r"```bpl\n(.*?)```", page, re.DOTALL) if not REACHES_OUT.search(block)
    ]


def printed(lines: list[str]) -> tuple[str, list[str]]:
    """What a new interpreter shows for each line in turn, and the errors that it reports."""
    text = "\n".join(['•prefs ["seed":1]', *lines, ""])
    done = subprocess.run(
        [Path(sys.executable).with_name("bpl")], input=text, capture_output=True, encoding="utf-8"
    )
    shown = re.sub(r"_\w*·(\w{13}|…)", r"_·", restore(done.stdout))
    return shown, re.findall(r"^[A-Z]+ ERROR", done.stderr, re.MULTILINE)


def test_the_pages_have_examples_that_the_dialect_rewrites():
    blocks = [block for glyph in GLYPHS for block in examples(glyph)]
    assert len(blocks) > 300
    assert sum(translate(block).code != block for block in blocks) > 5


@pytest.mark.parametrize("glyph", [glyph for glyph in GLYPHS if examples(glyph)])
def test_a_pages_examples_print_the_same(glyph):
    blocks = examples(glyph)
    plain = printed(blocks)
    assert plain[0]
    assert printed([prelude(), *(translate(block).code for block in blocks)]) == plain
