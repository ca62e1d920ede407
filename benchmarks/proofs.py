"""The cost of checking a ten-line proof, in formula comparisons.

    python benchmarks/proofs.py

Caches are emptied before each timing, of a proof and of a comparison alike.
"""

import json
import statistics
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise

from notation import CASES, forget

from bpl_kernel.notation import check_proof, compare

TARGET = 30
# Each is a claim, then lines of a formula and the rule that gives it.
PROOFS = {
    "variance, by sums": [
        ("Var(X)", ""),
        ("E[(X - E[X])^2]", "definition of variance"),
        ("E[X^2 - 2X E[X] + E[X]^2]", "algebra"),
        (r"\sum_x (x^2 - 2x E[X] + E[X]^2) p(x)", "definition of expectation"),
        (r"\sum_x x^2 p(x) - 2E[X] \sum_x x p(x) + E[X]^2 \sum_x p(x)", "algebra"),
        (r"\sum_x x^2 p(x) - 2E[X] \sum_x x p(x) + E[X]^2", "probabilities sum to one"),
        (r"E[X^2] - 2E[X] \sum_x x p(x) + E[X]^2", "definition of expectation"),
        ("E[X^2] - 2E[X] E[X] + E[X]^2", "definition of expectation"),
        ("E[X^2] - 2E[X]^2 + E[X]^2", "algebra"),
        ("E[X^2] - E[X]^2", "algebra"),
    ],
    "Bayes, in full": [
        ("P(A|B)", ""),
        ("P(A ∩ B) / P(B)", "definition of conditional probability"),
        ("P(B ∩ A) / P(B)", "algebra"),
        ("P(B|A) P(A) / P(B)", "product rule"),
        ("P(B|A) P(A) / P((B ∩ A) ∪ (B ∩ A^c))", "algebra"),
        ("P(B|A) P(A) / (P(B ∩ A) + P(B ∩ A^c))", "additivity"),
        ("P(B|A) P(A) / (P(B|A) P(A) + P(B ∩ A^c))", "product rule"),
        ("P(B|A) P(A) / (P(B|A) P(A) + P(B|A^c) P(A^c))", "product rule"),
        ("P(B|A) P(A) / (P(B|A) P(A) + P(B|A^c) (1 - P(A)))", "complement rule"),
        ("P(B|A) P(A) / (P(B|A^c) + P(A) (P(B|A) - P(B|A^c)))", "algebra"),
    ],
    "linearity, two variables": [
        ("E[aX + bY + c]", ""),
        (r"\sum_x \sum_y (ax + by + c) p(x,y)", "definition of expectation"),
        (r"\sum_x \sum_y (ax p(x,y) + b y p(x,y) + c p(x,y))", "algebra"),
        (r"a \sum_x x \sum_y p(x,y) + b \sum_y y \sum_x p(x,y) + c \sum_{x,y} p(x,y)", "algebra"),
        (r"a \sum_x x p(x) + b \sum_y y \sum_x p(x,y) + c \sum_{x,y} p(x,y)", "marginalisation"),
        (r"a \sum_x x p(x) + b \sum_y y p(y) + c \sum_{x,y} p(x,y)", "marginalisation"),
        (r"a \sum_x x p(x) + b \sum_y y p(y) + c \sum_x p(x)", "marginalisation"),
        (r"a \sum_x x p(x) + b \sum_y y p(y) + c", "probabilities sum to one"),
        (r"a E[X] + b \sum_y y p(y) + c", "definition of expectation"),
        ("a E[X] + b E[Y] + c", "definition of expectation"),
    ],
}


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        forget()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    pairs = [json.loads(line) for line in CASES.read_text("utf-8").splitlines()]
    typical = statistics.median(seconds(partial(compare, pair["key"], pair["answer"])) for pair in pairs)
    print(f"The median comparison of {len(pairs)} labelled pairs takes {typical * 1e3:.2f} ms.")
    print(f"{'ten-line proof':26}    ms  in median comparisons  in comparisons of its own lines")
    worst = 0.0
    for name, lines in PROOFS.items():
        claim = f"{lines[0][0]} = {lines[-1][0]}"
        proof = "\n".join([lines[0][0], *(f"= {formula}  by {rule}" for formula, rule in lines[1:])])
        if not check_proof(claim, proof).valid:
            raise SystemExit(f"The proof “{name}” was not accepted.")
        cost = seconds(partial(check_proof, claim, proof))
        own = statistics.mean(seconds(partial(compare, a, b)) for (a, _), (b, _) in pairwise(lines))
        print(f"{name:26}{cost * 1e3:6.1f}{cost / typical:23.1f}{cost / own:33.1f}")
        worst = max(worst, cost / typical, cost / own)
    print(f"Target: at most {TARGET} comparisons, by either measure.")
    if worst > TARGET:
        raise SystemExit("The target is missed.")


if __name__ == "__main__":
    main()
