"""Reading source runs none of it."""

import subprocess
import sys

READ = """
from basedpl import bpl
from bpl_kernel.interpreter.dialect import translate
from bpl_kernel.interpreter.syntax import statements

source = '•prefs ["float":32 "kinds":"static"]\\nx←:y'
assert translate(source).code.startswith("•prefs")
assert "•prefs" in statements(source)[0].glyphs
print(bpl("(•prefs ⍬).float").py, bpl("(•prefs ⍬).kinds").py)
"""


def test_reading_a_leading_setting_does_not_apply_it():
    done = subprocess.run([sys.executable, "-c", READ], capture_output=True, encoding="utf-8", check=True)
    assert done.stdout.split() == ["64", "dynamic"]
