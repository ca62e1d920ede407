"""Answers to other courses' problems get their labels: compared, on a student's copy, and at marking."""

import json
import os
from collections import defaultdict
from pathlib import Path

import pytest
from classroom import Classroom

from bpl_kernel.notation import NotationError, compare

HOMEWORK = Path(__file__).with_name("cases") / "homework.jsonl"
PEERS = Path(os.environ.get("CHAMBERS_CASES", Path(__file__).parents[3] / "shared/cases")) / "peers.jsonl"


def grouped(file, field):
    groups = defaultdict(list)
    for line in file.read_text("utf-8").splitlines():
        case = json.loads(line)
        groups[case[field]].append(case)
    return groups


def verdict(case):
    try:
        found = compare(case["key"], case["answer"], case.get("given") or (), case.get("symbols"))
    except NotationError as error:
        return error.problem
    return found.equivalent if found.decided else found.reason


@pytest.mark.parametrize("topic", grouped(HOMEWORK, "topic"))
def test_homework(topic):
    cases = grouped(HOMEWORK, "topic")[topic]
    assert {case["id"]: verdict(case) for case in cases} == {case["id"]: case["equivalent"] for case in cases}


@pytest.mark.skipif(not PEERS.exists(), reason="other checkers' cases are kept outside the project")
def test_other_checkers_cases():
    cases = [json.loads(line) for line in PEERS.read_text("utf-8").splitlines()]
    assert [case for case in cases if verdict(case) != case["equivalent"]] == []


def exercise(name, case):
    kinds = "; ".join(f"{symbol} {kind}" for symbol, kind in case["symbols"].items())
    fields = {"given": "; ".join(case["given"]), "symbols": kinds, "answer": case["key"]}
    lines = "".join(f"\n{field}: {text}" for field, text in fields.items() if text)
    return f"]exercise {name}\nkind: formula\nform: any\nask: Work it out.{lines}"


@pytest.mark.slow
def test_homework_set_as_exercises_is_marked_by_its_labels(tmp_path):
    problems = {f"q{at}": cases for at, cases in enumerate(grouped(HOMEWORK, "problem").values())}
    students = [f"s{at}" for at in range(max(map(len, problems.values())))]
    cells = [exercise(name, cases[0]) for name, cases in problems.items()]
    room = Classroom(tmp_path, *cells, roster="\n".join(["id", *students]))
    for at, student in enumerate(students):
        room.answer(student, **{name: cases[at]["answer"] for name, cases in problems.items() if cases[at:]})
    rows = room.grade()
    marks = {
        case["id"]: (float(rows[student][name]), case["equivalent"])
        for name, cases in problems.items()
        for student, case in zip(students, cases, strict=False)
    }
    assert {name: mark for name, (mark, right) in marks.items() if mark != right} == {}
