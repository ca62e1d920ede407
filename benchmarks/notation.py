"""Accuracy and time of `compare`, beside math-verify and SymPy on the same labelled pairs.

    python benchmarks/notation.py [CASES.jsonl]

The default pairs are those that ours was developed on. A refusal is counted apart from a wrong verdict.
Every cache of ours is emptied before each pair, so the time includes reading and building the worlds.
"""

import json
import logging
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

from bpl_kernel.notation import compare

HOMEWORK = Path(__file__).parents[1] / "tests/notation/cases/homework.jsonl"
CASES = Path(__file__).parents[1] / "tests/notation/cases/notation.jsonl"
Checker = Callable[[str, str], bool | None]
Case = dict[str, object]
Outcome = tuple[bool | None, float]


def forget() -> None:
    """Empties every cache in the notation package but those that hold a parser or a library."""
    for name, module in list(sys.modules.items()):
        if name.startswith("bpl_kernel.notation") and not name.endswith(".syntax"):
            for member in vars(module).values():
                if hasattr(member, "cache_clear") and member.__name__ != "mp":
                    member.cache_clear()


def chambers(key: str, answer: str) -> bool | None:
    found = compare(key, answer)
    return found.equivalent if found.decided else None


def math_verify(key: str, answer: str) -> bool | None:
    from math_verify import parse, verify

    read = [parse(f"${text.strip('$')}$") for text in (key, answer)]
    is_same = bool(verify(*read))
    # Where it cannot parse a text it keeps the text, and compares that.
    is_unread = any(all(isinstance(form, str) for form in forms) for forms in read)
    return None if is_unread and not is_same else is_same


def sympy(key: str, answer: str) -> bool:
    from sympy import simplify
    from sympy.parsing.latex import parse_latex

    first, second = (parse_latex(text.strip("$")) for text in (key, answer))
    return bool(first == second or simplify(first - second) == 0)


def timed(checker: Checker, case: Case) -> Outcome:
    forget()
    start = time.perf_counter()
    try:
        verdict = checker(str(case["key"]), str(case["answer"]))
    except Exception:  # the peers raise errors of many kinds
        verdict = None
    return verdict, time.perf_counter() - start


def measure(checkers: dict[str, Checker], cases: list[Case]) -> list[float]:
    """Each checker's median seconds. They take turns at each pair, so that they share any noise."""
    for checker in checkers.values():
        checker("1", "2")  # imports, and building the parser
    rounds = [[timed(checker, case) for checker in checkers.values()] for case in cases]
    columns = zip(*rounds, strict=True)
    return [report(name, outcomes, cases) for name, outcomes in zip(checkers, columns, strict=True)]


def report(name: str, outcomes: Sequence[Outcome], cases: list[Case]) -> float:
    right = accepted = unread = 0
    for (verdict, _), case in zip(outcomes, cases, strict=True):
        right += verdict == case["equivalent"]
        accepted += verdict is True and not case["equivalent"]
        unread += verdict is None
    times = [seconds for _, seconds in outcomes]
    median = statistics.median(times)
    print(
        f"{name:12}{right / len(cases):7.1%}{accepted:18}{len(cases) - right - accepted - unread:18}"
        f"{unread:9}{median * 1e3:11.2f}{max(times) * 1e3:9.1f}"
    )
    return median


def homework_times() -> list[float]:
    times = []
    for line in HOMEWORK.read_text("utf-8").splitlines():
        case = json.loads(line)
        forget()
        start = time.perf_counter()
        compare(case["key"], case["answer"], case["given"], case["symbols"])
        times.append(time.perf_counter() - start)
    return times


def main() -> None:
    logging.disable(logging.CRITICAL)
    warnings.simplefilter("ignore")
    path = Path(sys.argv[1]) if sys.argv[1:] else CASES
    cases = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    print(
        f"{len(cases)} pairs\n{'':12}  right  wrongly accepted  wrongly rejected  refused  median ms  most ms"
    )
    ours, theirs, _ = measure({"Chambers": chambers, "math-verify": math_verify, "SymPy": sympy}, cases)
    slow = statistics.quantiles(homework_times(), n=20)[-1]
    print(f"Our median time is {ours / theirs:.2f} of math-verify's (target: at most 0.6).")
    print(f"Our 95th percentile on the homework is {slow / theirs:.1f} times it (target: at most 40).")
    sys.exit(ours > 0.6 * theirs or slow > 40 * theirs)


if __name__ == "__main__":
    main()
