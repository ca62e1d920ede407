import hashlib
import os
import resource
import sys

import pytest
from hand_in import Service, free_port, packed, request
from support import RIGHT, SMALL, chambers, write_chamber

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
    assert service.hand_in("s1", b"x" * (3 << 20))[0] == 413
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
