"""Dollar signs are mathematics where JupyterLab would typeset them, unless they are money."""

import pytest

from bpl_kernel.exercises.markup import render


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("Let $ x $ be", ["x"]),
        ("$x $, then $ y$.", ["x", "y"]),
        ("So $ 2x = 1 $ and $y$ and $ 3 $.", ["2x = 1", "y", "3"]),
        (r"$ a_1 * b_1 * \$ $", [r"a_1 * b_1 * \$"]),
        ("It pays $2 and wins $10.", []),
        ("It pays $ 2 and wins $ 10.", []),
        ("It pays 2 $ and wins 10 $.", []),
        ("It pays 2$ and wins 10 $.", []),
        ("It pays $2 with chance $(1-p)$.", ["(1-p)"]),
        (r"In $ it is $p$, or in $ it is $\mu$.", ["p", r"\mu"]),
        ("Write `$ x $`, or $ and `$`.", []),
        (r"\$ x \$ and $ $", []),
    ],
)
def test_spaces_may_stand_inside_the_dollars(text, formulas):
    html = render(text, offline=False)
    assert [part.partition("</span>")[0][1:-1] for part in html.split('"math inline">')[1:]] == formulas
