"""`]help TOPIC` explains a glyph, a `•` name, a `]` command or one of your own names.

A glyph can be given by name, as in `]help iota`. `]help glyphs` lists them all.
"""

import re
from difflib import get_close_matches

from bpl_kernel.exercises.markup import code
from bpl_kernel.interpreter.glyphs import GLYPHS
from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.kernel import commands
from bpl_kernel.kernel.call import Call, CommandError

MAX_SOURCE_SHOWN = 2000
_BEGIN = """## BPL with Chambers

Type BPL in a cell and press Shift-Enter. To type a glyph, type a backtick and its name, then Tab: \
`` `iota `` gives `⍳`. Shift-Tab explains the glyph or name at the cursor. \
A command is a cell's first line:
"""


def run(call: Call) -> None:
    topic = call.arguments[0] if call.arguments else ""
    if not topic:
        lines = [(commands.description(name) or "").partition("\n")[0] for name in commands.names()]
        call.markdown("\n- ".join([_BEGIN, *lines]))
    elif topic == "glyphs":
        rows = [f"| {code(g.glyph)} | {', '.join(g.names)} |".replace("`|`", r"`\|`") for g in GLYPHS]
        call.markdown("\n".join(["| glyph | type a backtick and any of |", "|---|---|", *rows]))
    elif topic == "llms" or call.arguments[1:] == ("-source",):
        call.run(" ".join(["]help", *call.arguments]))
    elif text := page(topic, call.workspace) or _by_another_name(topic, call.workspace):
        call.markdown(text)
    else:
        near = get_close_matches(topic, complete((), call.workspace), 1)
        raise CommandError(f"nothing is called {topic}." + "".join(f" Did you mean {name}?" for name in near))


def _by_another_name(topic: str, workspace: Workspace) -> str | None:
    glyphs = [glyph.glyph for glyph in GLYPHS if topic.lstrip("`") in glyph.names]
    return next(filter(None, (page(other, workspace) for other in [f"]{topic}", *glyphs, f"•{topic}"])), None)


def page(topic: str, workspace: Workspace) -> str | None:
    """Markdown about `topic`, if anything is known."""
    if topic.startswith("]") and len(topic) > 1:
        return commands.description(topic[1:])
    typing = "".join(
        f"Type {code(g.glyph)} as {' or '.join(code('`' + name) for name in g.names)}.\n\n"
        for g in GLYPHS
        if g.glyph == topic
    )
    found = workspace.help(topic) if topic else None
    if found is None:
        return typing or None
    if found.markdown is None:
        source = found.source[:MAX_SOURCE_SHOWN] + " …" * (len(found.source) > MAX_SOURCE_SHOWN)
        return f"{typing}{code(topic)}, {found.kind}:" + code(source + "\n\n")
    # The interpreter's pages link to others that are not installed, and name keys that Jupyter lacks.
    text = re.sub(r"\[([^\[\]\n]+)\]\([\w/.#-]+\.(?:qmd|ipynb)[\w#-]*\)", r"\1", found.markdown)
    return ("" if topic.isascii() else typing) + re.sub(
        r" (?:Keys|Hanzi): .*?[`)](?:\.(?= |$)|$)", "", text, flags=re.M
    )


def complete(arguments: tuple[str, ...], workspace: Workspace) -> list[str]:
    return [
        *workspace.names(),
        *commands.names(),
        *(name for glyph in GLYPHS for name in glyph.names),
        "glyphs",
    ]
