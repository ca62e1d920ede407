"""What must hold of every formula and every text, tried on seeded random ones."""

import contextlib
import json
import math
from fractions import Fraction
from pathlib import Path
from random import Random

import numpy as np
import pytest
from notation.formulas import quantity
from notation.running import names_of, run_bpl, run_numpy

from bpl_kernel.notation import NotationError, check_proof, compare, describe, read_number
from bpl_kernel.notation.arithmetic.scalars import to_float
from bpl_kernel.notation.computing.sheet import read_beside, work_out
from bpl_kernel.notation.computing.space import Space
from bpl_kernel.notation.computing.supplies import Supplies
from bpl_kernel.notation.errors import Undefined
from bpl_kernel.notation.explaining import explain
from bpl_kernel.notation.reading.reader import read
from bpl_kernel.notation.writing.code.program import programs
from bpl_kernel.notation.writing.latex import to_latex
from bpl_kernel.notation.writing.words import to_words

CASES = Path(__file__).with_name("cases")
TEXTS = [json.loads(line)["answer"] for line in (CASES / "notation.jsonl").read_text("utf-8").splitlines()]
TEXTS += [line.lstrip("=≠? ") for line in (CASES / "spellings.txt").read_text("utf-8").splitlines() if line]
PIECES = [
    *"()[]{}|,;^_'!%~=<+-*/\\ .¬∩∪⊥∼√∑∫²ₓ½¯…ΩAXxpqEPHDNfen012",
    "\u0304",
    "\n",
    "and",
    "log",
    "Var",
    "min",
    "dx",
]
PIECES += [
    r"\frac",
    r"\sum_",
    r"\bar",
    r"\{",
    r"\}",
    r"\text{",
    r"\in",
    r"\infty",
    "||",
    "KL",
    "N(0,1)",
    "X=1",
    "x~p",
]

SEEDS = [pytest.param(seed, marks=[pytest.mark.slow] * (seed > 2)) for seed in range(10)]


def record(random):
    def law():
        weights = [random.randint(1, 5) for _ in range(6)]
        return [Fraction(weight, sum(weights)) for weight in weights]

    events = {name: [random.random() < 0.6 for _ in range(6)] for name in "ABC"}
    variables = {
        "X": [random.randint(1, 5) for _ in range(6)],
        "Y": [random.randint(-1, 1) for _ in range(6)],
    }
    return {"p": law(), "q": law(), "a": 3, "b": Fraction(-1, 2), **events, **variables}


def literal(value):
    if isinstance(value, list):
        return f"[{' '.join(map(literal, value))}]"
    if isinstance(value, bool):
        return "$t" if value else "$f"
    return f"{value.numerator}r{value.denominator}".replace("-", "¯")


def parse(text):
    return read(text).tree


def worked_out(text, fields):
    space = Space("space", fields)
    return work_out(read_beside(text, None, Supplies(), space), Supplies(), space)


def mangled(random):
    text = list(random.choice(TEXTS))
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(text) + 1)
        text[at : at + random.choice((0, 0, 1, 3))] = random.choice([[], [random.choice(PIECES)]])
    return "".join(text)


@pytest.mark.parametrize("seed", range(10))
def test_printing_and_reading_again_gives_the_same_tree(seed):
    random = Random(seed)
    for _ in range(40):
        tree = parse(quantity(random, 3, ("c", "μ")))
        assert parse(to_latex(tree)) == tree, to_latex(tree)


@pytest.mark.parametrize("seed", range(3))
def test_over_a_space_the_bpl_and_the_numpy_give_the_evaluators_value(seed):
    random, ran = Random(seed), 0
    for _ in range(30):
        fields, text = record(random), quantity(random, 3)
        sheet = worked_out(text, fields)
        result, code = sheet.lines[0].result, programs(sheet, sheet.lines)
        if isinstance(result.problem, Undefined):
            continue
        assert not result.problem, text
        expected = pytest.approx(to_float(result.value), rel=1e-7, abs=1e-7)
        assignment = f"space←[{' '.join(f'{json.dumps(k)}:{literal(v)}' for k, v in fields.items())}]"
        assert run_bpl(f"{assignment}\n{code.bpl}") == expected, (text, code)
        floats = {key: np.array(value, bool if key in "ABC" else float) for key, value in fields.items()}
        assert run_numpy(code.numpy, floats) == expected, (text, code)
        ran += 1
    assert ran > 15


@pytest.mark.parametrize("seed", SEEDS)
def test_any_text_gives_a_result_or_a_notation_error(seed):
    random = Random(seed)
    for _ in range(150):
        text = (
            mangled(random)
            if random.random() < 0.8
            else "".join(random.choices(PIECES, k=random.randint(1, 9)))
        )
        try:
            tree = parse(text)
        except NotationError as error:
            assert error.suggestion, text
            assert error.position is None or 0 <= error.position <= len(text), text
            continue
        assert to_words(tree), text
        assert to_latex(tree), text
        with contextlib.suppress(NotationError):
            result = compare(random.choice(TEXTS), text)
            _ = result.mistake, result.counterexample, result.wrong_kind
        with contextlib.suppress(NotationError):
            read_number(text)
        with contextlib.suppress(NotationError):
            explain(text, names_of(record(random), "space"))
        with contextlib.suppress(NotationError):
            describe(text)
        rule = random.choice(["algebra", "expectation", "linearity", "marginalisation", "KL"])
        assert check_proof("E[X] = 0", f"E[X]\n= {text}  by {rule}").marks[0].line == 1


SLIPS = [
    ("+", "-"),
    ("X", "Y"),
    ("A", "B"),
    ("∩", "or"),
    (">", "≥"),
    ("≤", "<"),
    ("^2", ""),
    ("^c", ""),
    ("2", "3"),
]
SLIPS += [
    ("abs", ""),
    ("p(", "q("),
    ("a", "b"),
    ("max", "min"),
    ("|", ","),
    ("Var", "E"),
    ("not", ""),
    ("*", "/"),
]


@pytest.mark.parametrize("seed", SEEDS)
def test_formulas_that_differ_in_some_space_are_never_called_equivalent(seed):
    """The spaces here are made independently of the ones that `compare` uses."""
    random, different = Random(seed), 0
    for _ in range(30):
        key = quantity(random, 2)
        old, new = random.choice([slip for slip in SLIPS if slip[0] in key] or SLIPS)
        at = random.choice([at for at in range(len(key)) if key.startswith(old, at)] or [len(key)])
        answer = key[:at] + key[at:].replace(old, new, 1)
        with contextlib.suppress(NotationError):
            if compare(key, answer).equivalent:
                assert not any(differ(key, answer, record(random)) for _ in range(12)), (key, answer)
            else:
                different += 1
    assert different > 10


def differ(first, second, fields):
    a, b = (worked_out(text, fields).lines[0].result.value for text in (first, second))
    return None not in (a, b) and not math.isclose(to_float(a), to_float(b), rel_tol=1e-12, abs_tol=1e-12)
