"""Keyed arrays as HTML tables."""

from html import escape
from itertools import product

from bpl_kernel.interpreter.dialect import as_typed
from bpl_kernel.interpreter.values import Array, Value, literal


def table(array: Array, digits: int = 10) -> str:
    """The last axis runs across and the others down. A record of equal vectors gets a row for each field."""
    lengths = {
        item.shape if _is_plain_vector(item) else None for item in array.items if isinstance(item, Array)
    }
    if len(array.shape) == 1 and any(isinstance(item, Array) and item.text is None for item in array.items):
        spread = len(lengths) == 1 and None not in lengths
        rows = [
            f'<tr><th scope="row">{label}</th>{_cells(item, digits, spread)}</tr>'
            for label, item in zip(_labels(array, 0), array.items, strict=True)
        ]
        return _table("", rows)
    *down, across = (_labels(array, axis) for axis in range(len(array.shape)))
    *row_names, column_name = (as_typed(name or "") for name in array.names or (None,) * len(array.shape))
    corner = "".join(
        f'<th scope="col"><i>{escape(name)}</i></th>' if name else "<td></td>" for name in row_names
    )
    head = f"<tr>{corner}" + "".join(f'<th scope="col">{label}</th>' for label in across) + "</tr>"
    if column_name:
        title = f'<th scope="colgroup" colspan="{len(across)}" style="text-align:center">'
        head = f"<tr>{'<td></td>' * len(down)}{title}<i>{escape(column_name)}</i></th></tr>{head}"
    items = iter(array.items)
    rows = [
        "<tr>"
        + "".join(f'<th scope="row">{label}</th>' for label in labels)
        + "".join(_cells(next(items), digits, spread=False) for _ in across)
        + "</tr>"
        for labels in product(*down)
    ]
    return _table(f"<thead>{head}</thead>", rows)


def _table(head: str, rows: list[str]) -> str:
    # The classes keep MathJax away from `$t` and `$f`.
    classes = "chambers-table mathjax_ignore tex2jax_ignore"
    return f'<table class="{classes}" style="margin-left:0">{head}<tbody>{"".join(rows)}</tbody></table>'


def _is_plain_vector(value: Value) -> bool:
    return isinstance(value, Array) and len(value.shape) == 1 and not value.keys and value.text is None


def _labels(array: Array, axis: int) -> list[str]:
    keys = array.keys[axis] or (None,) * array.shape[axis]
    return [str(index) if key is None else escape(as_typed(key)) for index, key in enumerate(keys)]


def _cells(value: Value, digits: int, spread: bool) -> str:
    if isinstance(value, Array) and spread:
        return "".join(_cells(item, digits, spread=False) for item in value.items)
    if isinstance(value, Array) and any(value.keys):
        return f"<td>{table(value, digits)}</td>"
    text = value.text if isinstance(value, Array) and value.text else literal(value, digits)
    return f'<td style="font-family:var(--jp-code-font-family,monospace)">{escape(text)}</td>'
