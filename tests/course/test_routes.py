"""A course's service over HTTP: who may ask for what, and what its forms do."""

import io
import os
import re
import signal
import subprocess
import sys
import zipfile
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import pytest
from classroom import ESSAY, TEN, Classroom, varied
from courses import ROSTER, fetched, handed_in, table, write_course, write_week
from hand_in import Service, Site, form_in, packed, text_of
from support import CHAMBERS, chambers, grades, lay_out

from bpl_kernel.course.service.app import ROUTES

WEEK = "chambers/week1"
ROLES = ("nobody", "s1", "s2", "m1", "t1", "instructor")
ALL, OWNER, STAFF, INSTRUCTORS = ROLES[1:], ("s1", "t1", "instructor"), ROLES[3:], ROLES[4:]
# Each route with who may use it. s1 owns the work. A form is posted empty, which changes nothing.
ALLOWED = {
    "GET ": ALL,
    "GET mark": STAFF,
    f"GET {WEEK}/mark/essay": STAFF,
    f"GET {WEEK}/mark/essay/rubric": STAFF,
    f"POST {WEEK}/mark/essay/rubric": STAFF,
    f"GET {WEEK}/mark/essay/KEY": STAFF,
    f"POST {WEEK}/mark/essay/KEY": STAFF,
    "GET queries": STAFF,
    f"GET {WEEK}/queries/1": STAFF,
    f"POST {WEEK}/queries/1": STAFF,
    "GET students/s1": OWNER,
    f"GET {WEEK}/students/s1": OWNER,
    f"GET {WEEK}/students/s1/1": OWNER,
    f"GET {WEEK}/students/s1/1.zip": OWNER,
    f"POST {WEEK}/students/s1/1/query": ("s1",),
    f"POST {WEEK}/students/s1/1/manual": INSTRUCTORS,
    f"POST {WEEK}/students/s1/1/admission": INSTRUCTORS,
    f"POST {WEEK}/students/s1/extension": INSTRUCTORS,
    f"POST {WEEK}/release": INSTRUCTORS,
    "GET class": INSTRUCTORS,
    "POST class": INSTRUCTORS,
    f"GET {WEEK}/class": INSTRUCTORS,
    f"POST {WEEK}/class": INSTRUCTORS,
    "GET grades.csv": INSTRUCTORS,
    f"GET {WEEK}/grades.csv": INSTRUCTORS,
    "GET moved.csv": INSTRUCTORS,
    f"GET {WEEK}/moved.csv": INSTRUCTORS,
    "GET export": INSTRUCTORS,
    "POST export": INSTRUCTORS,
    "POST api/attempts": ALL,
    "GET api/attempts/1": ALL,
    "GET api/terms": ALL,
    "GET api/chambers": ALL,
    "GET api/chambers/week1.zip": ALL,
}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    root = lay_out(tmp_path_factory.mktemp("course"), {"class.csv": ROSTER})
    write_week(root, "week1", TEN, varied(*range(11, 30)), ESSAY)
    write_course(
        root,
        week1='due = "2020-01-01"\nlate_percent_per_day = 50\nlate_percent_limit = 50',
        week2='opens = "2999-01-01"',
    )
    with pytest.MonkeyPatch.context() as patch, Service(root, root, roster="class.csv") as running:
        patch.setenv("XDG_CONFIG_HOME", str(root / "config"))
        running.root = root
        for student in ("s1", "s2"):
            fetched(running, student, root / student)
            handed_in(running, student, root / student / "week1", ten="10", essay=f"Essay {student[1]}.")
        running.post("s1", f"{WEEK}/students/s1/1/query", {"exercise": "double", "comment": "<i>Why?"})
        yield running


def status_of(service, who, method, path, xsrf=True):
    """With no redirect followed."""
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Cookie": "_xsrf=ab"}
    headers |= {"Authorization": f"Bearer {service.tokens[who]}"} if who != "nobody" else {}
    connection = HTTPConnection(urlsplit(service.address).netloc, timeout=60)
    connection.request(method, f"/{path}", "_xsrf=ab" * xsrf if method == "POST" else None, headers)
    with connection.getresponse() as reply:
        return "login" if reply.getheader("Location", "").startswith("/login") else reply.status


def test_every_route_as_each_role_and_as_nobody(service):
    key = form_in(service.ask("m1", f"{WEEK}/mark/essay")[1], "mark")[0][-16:]
    asked = {tuple(route.replace("KEY", key).split(" ")): allowed for route, allowed in ALLOWED.items()}
    for pattern, handler in ROUTES:
        for method in {"GET", "POST"} & {name.upper() for name in vars(handler)}:
            assert any(verb == method and re.fullmatch(pattern, path) for verb, path in asked), (
                method,
                pattern,
            )
    for (method, path), allowed in asked.items():
        for who in ROLES:
            status = status_of(service, who, method, path)
            if who in allowed:
                is_page = method == "GET" and path != "api/attempts/1"
                assert status in ((200, 302) if is_page else (200, 302, 400, 404, 409)), (method, path, who)
            elif who == "nobody":
                assert status == (401 if method == "POST" or path.startswith("api") else "login"), path
            else:
                assert status == 403, (method, path, who)
        if method == "POST" and not path.startswith("api"):
            assert status_of(service, allowed[0], method, path, xsrf=False) == 403, path


def test_a_script_with_a_wrong_token_is_refused_and_not_given_the_login_page(service, monkeypatch):
    monkeypatch.setitem(service.tokens, "stranger", "t0")
    assert status_of(service, "stranger", "GET", "grades.csv") == 401


def test_nothing_of_a_chamber_can_be_had_before_it_opens(service, tmp_path):
    for route, allowed in ALLOWED.items():
        method, path = route.replace("KEY", "0" * 16).split(" ")
        for who in {"s1", "m1"} & set(allowed):
            if "week1" in path:
                assert status_of(service, who, method, path.replace("week1", "week2")) == 404, (path, who)
            elif method == "GET":
                assert not re.search("week ?2", service.ask(who, path)[1], re.IGNORECASE), (path, who)
    assert service.ask("s1", "api/terms?chamber=week2")[0] == 404
    assert service.hand_in("s1", packed(service.root / "week2", tmp_path, ten="10"))[0] == 400
    assert "Opens Tue 1 Jan 2999" in service.text("t1", "chambers/week2/class")


def test_one_token_fetches_and_hands_in_a_students_own_numbers(service, tmp_path):
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path / "config")}
    options = ("--service", service.address, "--token", service.tokens["s3"])
    assert "week1 is new" in chambers("fetch", tmp_path, *options, env=environment).stdout
    assert "up to date" in chambers("fetch", cwd=tmp_path / "week1", env=environment).stdout
    assert "for=s3" in (tmp_path / "week1/hw.ipynb").read_text(encoding="utf-8")
    assert "A guide" not in "".join(file.read_text(encoding="utf-8") for file in tmp_path.glob("week1/*"))
    assert f"{WEEK}/students/s3/1" in chambers("submit", tmp_path / "week1", env=environment).stdout
    with pytest.raises(Exception, match="holds the work of s3, and you are s1"):
        fetched(service, "s1", tmp_path)


def test_two_markers_get_different_answers_and_never_overwrite_each_other_unawares(service):
    first, second = (service.ask(who, f"{WEEK}/mark/essay")[1] for who in ("m1", "m2"))
    (path, _), (other, _) = form_in(first, "mark"), form_in(second, "mark")
    assert path != other
    assert not re.search(r"\bs[12]\b|One|Two", text_of(first))
    assert re.search(r"One \(s1\)|Two \(s2\)", service.text("m1", f"{path}?names=show"))
    same = service.ask("m2", path)[1]
    assert "m1 has this answer open too" in same
    status, page = service.fill("m1", first, "mark", {"score": "3", "comment": "Mine"})
    assert (status, form_in(page, "mark")[1]["comment"]) == (400, ["Mine"])
    assert service.fill("m1", page, "mark", {"score": "1"})[0] == 200
    status, page = service.fill("m2", same, "mark", {"score": "2"})
    assert (status, form_in(page, "mark")[1]["score"]) == (409, ["2"])
    assert "m1 gave this 1" in page
    service.fill("m2", page, "mark", {})
    assert "2 of 2 points Marked by m2" in service.text("m1", path)


def test_a_students_page_saves_every_form_and_marks_show_only_once_released(service):
    here = f"{WEEK}/students/s2/1"
    typed = {"score-essay": "1,5", "comment-essay": "Held <b>back", "score-ten": "11", "comment-ten": "Kept"}
    status, page = service.fill("t1", service.ask("t1", here)[1], "manual", typed)
    fields = form_in(page, "manual")[1]
    assert (status, fields["comment-ten"], fields["score-ten"], fields["was-essay"]) == (
        400,
        ["Kept"],
        ["11"],
        ["1.5"],
    )
    assert "from 0 to 10" in page
    assert service.marks("s2", 1, "week1")["score"] == 5
    assert "Held" not in service.text("s2", here)
    service.post("t1", f"{WEEK}/release", {"release": "marks"})
    assert service.marks("s2", 1, "week1")["score"] == 5.75
    assert "Held <b>back" in service.text("s2", here)
    assert "A guide" not in service.text("s2", here)
    assert service.post("t1", f"{WEEK}/students/s2/extension", {"until": "3/4/2999"})[0] == 400
    service.post("t1", f"{WEEK}/students/s2/extension", {"until": "2999-04-03"})
    assert table(service.ask("t1", "grades.csv")[1])["s2"]["week1"] == "11.5"
    service.post("t1", f"{WEEK}/release", {"release": "answers"})
    assert ["A guide" in service.text(who, f"{WEEK}/students/{who}/1") for who in ("s1", "s2")] == [
        True,
        False,
    ]


def test_a_query_has_one_reply_which_its_student_sees(service):
    asking = {"exercise": "double", "comment": "Again"}
    assert service.post("s1", f"{WEEK}/students/s1/1/query", asking)[0] == 400
    page = service.ask("m1", f"{WEEK}/queries/1")[1]
    assert "<i>Why?" in text_of(page)
    assert service.fill("m1", page, "queries", {"reply": "It was blank.", "score": "9"})[0] == 400
    assert service.fill("m1", page, "queries", {"reply": "It was blank."})[0] == 200
    assert "m1 replied while" in service.fill("m2", page, "queries", {"reply": "No."})[1]
    assert "It was blank." in service.text("s1", f"{WEEK}/students/s1/1")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_large_work_is_stored_whole_and_never_held_in_memory(service):
    buffer = io.BytesIO((service.root / "s2/week1/week1-submission.zip").read_bytes())
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.writestr("scan.png", os.urandom(15 << 20))

    def peak():
        status = Path(f"/proc/{service.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) << 10

    before = peak()
    status, receipt = service.hand_in("s2", buffer.getvalue())
    assert (status, service.marks("s2", receipt["attempt"], "week1")["status"]) == (201, "graded")
    headers = {"Authorization": f"Bearer {service.tokens['s2']}"}
    with urlopen(Request(f"{service.address}/{receipt['feedback']}.zip", None, headers)) as reply:
        assert reply.read() == buffer.getvalue()
    assert peak() - before < 10 << 20


def test_mark_serves_a_marking_folder_and_keeps_its_files_up_to_date(tmp_path):
    room = Classroom(tmp_path, TEN, ESSAY)
    for student in ("s1", "s2"):
        room.answer(student, essay="Because.")
    room.grade()
    room.chamber.folder.rename(tmp_path / "elsewhere")
    with subprocess.Popen([CHAMBERS, "mark", room.marks], stdout=subprocess.PIPE, text=True) as process:
        try:
            address, token = re.search(
                r"(http://127.0.0.1:\d+)/login\?token=(\w+)", process.stdout.readline()
            ).groups()
            site = Site(address, {"me": token, "other": "0" * 40})
            assert site.ask("other", "mark")[0] == 401
            assert [site.ask("me", path)[0] for path in ("", "class", "students/s1", "students/s1/1")] == [
                200
            ] * 4
            site.fill("me", site.ask("me", "mark/essay")[1], "mark", {"score": "2", "comment": "Yes."})
            site.fill("me", site.ask("me", "students/s3/0")[1], "manual", {"score-ten": "7"})
        finally:
            process.send_signal(signal.SIGTERM)
    scores = {"s1": "2", "s2": "2", "s3": "7"}
    assert {student: row["score"] for student, row in grades(room.marks).items()} == scores
    assert "Yes." in (room.marks / "feedback/s2.html").read_text(encoding="utf-8")
    (tmp_path / "elsewhere").rename(room.chamber.folder)
    room.answer("s0", essay="Because.")
    assert room.scores() == scores | {"s0": "2"}


def test_what_was_not_saved_is_never_shown_as_another_markers(service):
    path = form_in(service.ask("m1", f"{WEEK}/mark/essay")[1], "mark")[0]
    for here, action, mine, theirs, saved in (
        (
            f"{WEEK}/students/s1/1",
            "manual",
            {"score-ten": "1"},
            {"score-ten": "3"},
            "Saved now: 3 of 10, by t1",
        ),
        (
            f"{WEEK}/mark/double/rubric",
            "rubric",
            *({"points": "1", "text": t} for t in "AB"),
            "Saved now, by t1",
        ),
        (path, "mark", {"score": "0.25"}, {"score": "0.75"}, "Saved now: 0.75 of 2, by t1"),
    ):
        stale = service.ask("instructor", here)[1]
        service.fill("t1", service.ask("t1", here)[1], action, theirs)
        status, page = service.fill("instructor", stale, action, mine)
        assert (status, saved in text_of(page)) == (409, True)
        assert not re.search("(Marked|Last saved|Given) by t1", text_of(page))
