"""Prints src/table.ts: the interpreter's glyphs, for the editor."""

import json

from bpl_kernel.interpreter.glyphs import GLYPHS

print("// Written by scripts/glyph_table.py from bpl_kernel/interpreter/glyphs.py. Do not edit.")
print("export const TABLE = [")
for glyph in GLYPHS:
    row = {"glyph": glyph.glyph, "name": glyph.name, "kind": glyph.kind, "meanings": glyph.meanings}
    print(f"  {json.dumps(row, ensure_ascii=False)},")
print("];")
