"""Keys that released copies hold keep their meaning: a change to the worlds must raise `GENERATOR`."""

import json
from pathlib import Path

import pytest

from bpl_kernel.notation.comparing.comparison import Comparison
from bpl_kernel.notation.comparing.probe import Probe
from bpl_kernel.notation.comparing.seen import Match
from bpl_kernel.notation.comparing.stored import opened
from bpl_kernel.notation.reading.reader import read

STORED = Path(__file__).with_name("cases") / "stored.jsonl"
KEYS = [json.loads(line) for line in STORED.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", KEYS, ids=lambda case: case["key"][:30])
def test_todays_worlds_give_every_stored_value_and_verdict(case):
    question = opened(case["points"], tuple(case["given"]))
    key, symbols = question.key, question.setting.symbols
    probe = Probe(question.lowered(read(case["key"], symbols).tree, symbols), question.setting, key.plan)
    points = [*key.generic(), *key.special(), *key.on_paper()]
    matches = {key.matches(value, probe.guest(trial)) for trial, value in points}
    assert matches - {Match.UNCLEAR} == {Match.SAME}
    for answer, verdict in case["verdicts"].items():
        found = Comparison(question, answer)
        assert (found.equivalent, found.decided) == (verdict == "=", verdict != "…"), answer
