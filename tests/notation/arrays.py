"""Seeded random formulas of vectors and matrices: each as LaTeX, with the value that NumPy gives it."""

import numpy as np
from scipy.special import softmax

SHAPES = {"a": (), "b": (), "u": (3,), "v": (3,), "A": (3, 3), "B": (3, 3)}


def formula(random, values):
    return random.choice([number, vector, matrix, table])(random, values, 3)


def _one_of(random, forms, *makers):
    """Each form is a pattern, the function that it stands for, and what makes each of its parts."""
    pattern, function, *kinds = random.choice(forms)
    parts = [makers[kind]() for kind in kinds]
    for at, (text, _) in enumerate(parts):
        pattern = pattern.replace(f"#{at}", rf"\left({text}\right)" if len(text) > 1 else f" {text} ")
    return pattern, function(*(value for _, value in parts))


def _made(random, values, depth, forms, names):
    if depth <= 0:
        name = random.choice(names)
        return name, values[name]
    makers = [
        lambda make=make: make(random, values, depth - random.choice((1, 2)))
        for make in (number, vector, matrix)
    ]
    return _one_of(random, forms, *makers)


def number(random, values, depth):
    if depth > 0 and random.random() < 0.3:
        text, terms = entry(random, values, 2)
        return rf"\sum_i \sum_j \left({text}\right) B_{{ij}}", (terms * values["B"]).sum()
    forms = [
        ("#0 - #1 + #2", lambda x, y, z: x - y + z, 0, 0, 0),
        (r"\frac{#0}{2 + #1^2}", lambda x, y: x / (2 + y**2), 0, 0),
        (r"#0^\top #1 #2", lambda x, m, y: x @ m @ y, 1, 2, 1),
        (r"\|#0\|^2", lambda x: x @ x, 1),
        (r"\|#0\|_1", lambda x: abs(x).sum(), 1),
        (r"\mathrm{tr}(#0)", np.trace, 2),
        (r"\det(#0)", np.linalg.det, 2),
        (r"\max(#0, #1)", np.maximum, 0, 0),
    ]
    return _made(random, values, depth, forms, "ab")


def vector(random, values, depth):
    forms = [
        (r"#0 - #1 \cdot #2", lambda x, k, y: x - k * y, 1, 0, 1),
        ("#0 #1", np.matmul, 2, 1),
        (r"#0 \odot #1", np.multiply, 1, 1),
        (r"\tanh(#0)", np.tanh, 1),
        (r"\mathrm{softmax}(#0)", softmax, 1),
        ("-#0^2", lambda x: -(x**2), 1),
    ]
    return _made(random, values, depth, forms, "uv")


def matrix(random, values, depth):
    forms = [
        (r"#0 #1^\top #2", lambda x, y, z: x @ y.T @ z, 2, 2, 2),
        (r"#0 #1^\top", np.outer, 1, 1),
        (
            r"(#0^\top A^\top A + 50 I)^{-1}",
            lambda x: np.linalg.inv(x.T @ values["A"].T @ values["A"] + 50 * np.eye(3)),
            2,
        ),
        (r"\mathrm{softmax}(#0)", lambda x: softmax(x, axis=-1), 2),
        (r"#0 - \mathrm{diag}(#1)", lambda x, y: x - np.diag(y), 2, 1),
        (r"#0 \odot #1", np.multiply, 2, 2),
    ]
    return _made(random, values, depth, forms, "AB")


def entry(random, values, depth):
    """A formula in i and j, and the 3×3 table of its values."""
    u, v, a, b = (values[name] for name in "uvAB")
    if depth <= 0:
        leaves = [
            ("u_i", u[:, None]),
            ("v_j", v),
            ("A_{ij}", a),
            ("A_{ji}", a.T),
            ("i", np.arange(1, 4)[:, None]),
        ]
        leaves += [(r"\sum_k A_{ik} B_{kj}", a @ b), (r"\max_k B_{ki}", b.max(0)[:, None])]
        leaves += [(r"\sum_{k \neq i} u_k", (u.sum() - u)[:, None]), (r"\prod_{k=1}^j v_k", np.cumprod(v))]
        text, value = random.choice(leaves)
        return text, value + np.zeros((3, 3))
    forms = [("#0 - #1", np.subtract, 0, 0), (r"#0 \cdot #1", np.multiply, 0, 0), (r"\sin(#0)", np.sin, 0)]
    return _one_of(random, forms, lambda: entry(random, values, depth - 1))


def table(random, values, depth):
    text, terms = entry(random, values, depth - 1)
    return rf"C_{{ji}} = {text} + B_{{ij}}", (terms + values["B"]).T
