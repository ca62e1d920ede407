import hashlib
import os
import resource
import sys
import time
from datetime import UTC, datetime

import pytest
from hand_in import Service, free_port, packed, request
from support import RIGHT, SMALL, chambers, write_chamber

from bpl_kernel.course.student import client
from bpl_kernel.course.student.submit import submit

ONLY_VISIBLY_RIGHT = RIGHT | {"mean": "{(+/|⍵)÷≢⍵}"}


@pytest.fixture
def chamber(tmp_path):
    return write_chamber(tmp_path / "small", *SMALL)


@pytest.fixture
def service(chamber, tmp_path):
    with Service(chamber, tmp_path) as running:
        yield running


def test_submit_shows_a_receipt_then_marks_and_twice_is_one_attempt(service, chamber, tmp_path):
    work = packed(chamber, tmp_path / "copy", **RIGHT)
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path / "config")}
    command = ("submit", tmp_path / "copy", "--service", service.address)
    assert "token" in chambers(*command, "--token", "wrong", env=environment, ok=False).stdout
    first = chambers(*command, "--token", service.tokens["s1"], env=environment).stdout
    assert hashlib.sha256(work).hexdigest() in first
    assert first.index("Receipt: attempt 1") < first.index("Marks: 3 of 5")
    assert "the same attempt" in chambers(*command, env=environment).stdout
    stored = b"".join(file.read_bytes() for file in service.data.glob("hand-in.sqlite*"))
    assert not any(token.encode() in stored for token in service.tokens.values())


def test_an_unreachable_service_leaves_the_packed_file(chamber, tmp_path):
    packed(chamber, tmp_path / "copy")
    options = ("--service", f"http://127.0.0.1:{free_port()}", "--token", "t")
    assert "could not be reached" in chambers("submit", tmp_path / "copy", *options, ok=False).stdout
    assert (tmp_path / "copy/small-submission.zip").exists()


def test_a_student_sees_only_their_own_work_and_no_hidden_result_early(service, chamber, tmp_path):
    service.hand_in("s1", packed(chamber, tmp_path / "copy", **ONLY_VISIBLY_RIGHT))
    assert service.marks("s1", 1)["score"] == 3
    for path in ("students/s1", "students/s1/1", "students/s1/1.zip", "class", "grades.csv"):
        assert (service.ask("s2", path)[0], service.ask("instructor", path)[0]) == (403, 200)
    assert service.ask("s2", "api/attempts/1")[0] == 404
    assert "s1,graded,2,5" in service.ask("instructor", "grades.csv")[1]
    assert "only at marking" not in service.ask("s1", "students/s1/1")[1]
    (service.data / "rules.toml").write_text('due = "2001-01-01"')
    assert service.marks("s1", 1)["score"] == 2
    page = service.ask("s1", "students/s1/1")[1]
    assert "only at marking" in page
    assert not any(secret in page for secret in ("7779", "Model answer", "<i>"))


def test_the_rules_choose_the_attempt_that_counts(service, chamber, tmp_path):
    def counted(rules):
        (service.data / "rules.toml").write_text(rules)
        return service.ask("instructor", "grades.csv")[1].splitlines()[1].split(",")[2]

    (service.data / "rules.toml").write_text("attempts = 2")
    works = [packed(chamber, tmp_path / "copy", **RIGHT | {"half": text}) for text in ("1/2", "2", "3")]
    assert [service.hand_in("s1", work)[0] for work in works] == [201, 201, 409]
    service.marks("s1", 2)
    assert [counted(rules) for rules in ("", 'counts = "best"', "counts = oops")] == ["2", "3", "3"]
    assert counted('due = "2001-01-01"\nlate_percent_per_day = 1\nlate_percent_limit = 50') == "1"
    (service.data / "dates.csv").write_text("student,extension\nS1,2999-01-01")
    assert counted('due = "2001-01-01"\nlate_percent_per_day = 1') == "2"
    assert service.hand_in("s1", works[0])[1]["attempt"] == 1
    assert counted("") == "3"


def test_marking_resumes_after_a_crash_on_the_corrected_chamber(chamber, tmp_path):
    service = Service(chamber, tmp_path)
    with service:
        assert service.hand_in("s1", packed(chamber, tmp_path / "copy", half="1/3"))[0] == 201
    write_chamber(chamber, *(cell.replace("answer: 1/2", "answer: 1/3") for cell in SMALL))
    with service:
        assert service.marks("s1", 1)["score"] == 1


def test_refusals(service, chamber, tmp_path):
    assert service.hand_in("s1", b"x" * (17 << 20))[0] == 413
    assert service.hand_in("s1", b"not a zip")[0] == 400
    other = packed(write_chamber(tmp_path / "other", *SMALL), tmp_path / "copy")
    assert "takes small" in service.hand_in("s1", other)[1]["error"]
    assert [service.hand_in("s1", b"")[0] for _ in range(8)] == [400] * 7 + [429]
    assert service.hand_in("s2", b"")[0] == 400
    # What another site could make a logged-in browser send.
    cookie = {"Cookie": f"chambers-token={service.tokens['instructor']}"}
    assert request(f"{service.address}/class", headers=cookie)[0] == 200
    assert request(f"{service.address}/class", body=b"", headers=cookie)[0] == 403
    assert request(f"{service.address}/api/attempts", body=other, headers=cookie)[0] == 401


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_disk_that_takes_no_more_gives_an_error_and_no_receipt(service, chamber, tmp_path):
    work = packed(chamber, tmp_path / "copy", **RIGHT)
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    status, reply = service.hand_in("s1", work)
    assert (status, list(reply)) == (507, ["error"])
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert service.hand_in("s1", work)[0] == 201


def test_a_second_student_on_one_account_is_asked_and_a_late_one_is_warned(
    service, chamber, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    replies = []
    monkeypatch.setattr(client, "ask", lambda _, question: replies.pop() if replies else None)

    def said(copy, token="", **answers):
        lines = []
        packed(chamber, tmp_path / copy, **answers)
        submit(tmp_path / copy, lines.append, service=service.address, token=token)
        return "\n".join(lines)

    assert "This is the attempt that counts" in said("one", service.tokens["s1"], **RIGHT)
    assert "needs the token" in said("two")
    due = datetime.now(UTC).isoformat()
    (service.data / "rules.toml").write_text(f'due = "{due}"\nlate_percent_per_day = 10')
    time.sleep(1.1)
    replies.append("no")
    assert "attempt 1 still counts" in said("one", half="7")
    assert "they replace attempt 1 and lose 10%" in said("one", half="7")
    assert "**This attempt does not count.** Attempt 2 does, with 1.8" in said("one", **RIGHT)

    other = chambers(
        "serve", chamber, "--data", service.data, "--roster", tmp_path / "roster.csv", "--port=0", ok=False
    )
    assert "another `chambers serve`" in other.stderr
    (service.data / "rules.toml").write_text('due = ""')
    assert "Receipt" in said("two", service.tokens["s2"])


def test_teammates_see_the_work_that_counts_for_them_and_nobody_elses(chamber, tmp_path):
    (tmp_path / "teams.csv").write_text("id,group\ns1,Red\ns2,Red\ns3,Blue")
    with Service(chamber, tmp_path, roster="teams.csv") as service:
        service.hand_in("s1", packed(chamber, tmp_path / "copy", **RIGHT))
        service.marks("s1", 1)
        assert "Attempt 1 by s1 counts" in service.text("s2", "students/s2")
        assert [service.ask(who, "students/s1/1")[0] for who in ("s2", "s3")] == [200, 403]
        assert "s2,graded,3,5" in service.ask("instructor", "grades.csv")[1]
        (service.data / "rules.toml").write_text("group_work = false")
        assert "s2,3 of 5,missing" in service.ask("instructor", "moved.csv")[1]
        assert [service.ask("s2", path)[0] for path in ("students/s1/1", "moved.csv")] == [403, 403]
