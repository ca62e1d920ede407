#!/bin/sh
# Lints and type-checks the extension, and fails if its glyph table or dist/ is out of date.
# With --write, brings those two up to date first. PYTHON names a Python that has bpl_kernel.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
if [ -z "${PYTHON:-}" ]; then
    PYTHON=python3
    if [ -x "$root/.venv/bin/python" ]; then PYTHON="$root/.venv/bin/python"; fi
fi
table=$(PYTHONUTF8=1 "$PYTHON" "$root/labextension/scripts/glyph_table.py")
cd "$root/labextension"

if [ "${1:-}" = --write ]; then
    printf '%s\n' "$table" >src/table.ts
elif ! printf '%s\n' "$table" | diff src/table.ts -; then
    echo "src/table.ts no longer matches the interpreter's glyphs. Run labextension/check.sh --write." >&2
    exit 1
fi

npm install
npm run lint
# Building type-checks the source.
npm run build -- "${1:---check}"
