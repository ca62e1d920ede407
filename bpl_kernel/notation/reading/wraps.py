"""Joins the lines that a paper's LaTeX source was only wrapped between."""

from bpl_kernel.notation.reading.item import OPERANDS, Item, Items, has, rows_in, split


def without_wraps(items: Items) -> Items:
    lines, ends = split(items, lambda item: item.type == "LINE")
    found, previous = list(lines[0]), lines[0]
    whole = previous  # with the lines before it, where it starts with a sign
    defined: set[str] = set()
    for end, line in zip(ends, lines[1:], strict=True):
        defined |= {previous[0].text} if has(previous, "LINK") else set()
        is_wrapped = bool(line and previous) and (
            _is_wrapped(previous, line, defined, end)
            or _is_wrapped(whole, line, {*defined, whole[0].text}, end)
        )
        found += line if is_wrapped else [end, *line]
        goes_on = is_wrapped or has(previous[-1:], "OPERATOR", "SIGN", "TIMES", "LINK")
        previous = [*previous, *line] if goes_on else line
        whole = [*whole, *line] if goes_on or has(line[:1], "SIGN", "TIMES", "LINK") else line
    return found


def _is_wrapped(previous: Items, line: Items, defined: set[str], end: Item) -> bool:
    """A line that follows a definition and makes no use of it is the rest of that definition.

    So is an indented one that follows any other equation, unless that gives a probability or a moment.
    """
    if not any("command" in item.marks for row in rows_in([*previous, *line]) for item in row):
        return False
    if not has(previous, "LINK"):
        return previous[-1].type == "NAME" and bool(previous[-1].script("_")) and line[0].is_("GROUP", "()")
    is_open = previous[-1].type in OPERANDS and any(item.is_("LINK", "=") for item in previous)
    is_call = line[0].type == "NAME" and any(item.is_("GROUP", "()") for item in line[1:2])
    is_factor = is_call or line[0].type in ("OPERATOR", "FUNCTION", "PAIR", "GROUP", "TABLE")
    is_factor = is_factor and line[0].text not in "PE"
    used = {item.text for row in rows_in(line) for item in row if item.type == "NAME"}
    if not is_open or has(line, "LINK") or defined & used:
        return False
    if "indented" in end.marks and previous[0].type != "OPERATOR" and not has(line, "KEYWORD"):
        return line[0].type in ("NAME", "NUMBER") or is_factor
    return is_factor and previous[0].type == "NAME" and sum(item.type == "LINK" for item in previous) == 1
