"""Keys that released copies hold keep their meaning: a change to the worlds must raise `GENERATOR`."""

import base64
import json
import zlib
from pathlib import Path

import pytest

from bpl_kernel.notation.comparing.comparison import Comparison
from bpl_kernel.notation.comparing.probe import Probe
from bpl_kernel.notation.comparing.question import question_for
from bpl_kernel.notation.comparing.seen import Match
from bpl_kernel.notation.comparing.stored import opened, stored, unpacked
from bpl_kernel.notation.errors import NotComputable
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


def test_a_copy_whose_sample_lacked_its_distribution_leaves_the_answer_to_marking():
    given = ("X_i iid", "X_i ~ Bernoulli(p)")
    data = unpacked(stored(question_for("E[X_1 X_2]", given)))
    data.pop("samples", None)
    with pytest.raises(NotComputable, match="another version"):
        opened(base64.b64encode(zlib.compress(json.dumps(data).encode())).decode(), given)
