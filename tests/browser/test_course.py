"""A course in a real browser: a fortnight of it, marking by keyboard, and axe on every page."""

from datetime import UTC, datetime, timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from classroom import choice, shown, varied
from courses import ROSTER, fetched, handed_in, table, write_course, write_week
from hand_in import Service, packed
from playwright.sync_api import expect
from support import answer_in, lay_out

from bpl_kernel.course.formats.checks import read_checks
from bpl_kernel.course.student.submit import pack

pytestmark = [pytest.mark.browser, pytest.mark.slow]
ESSAY = "]exercise essay\nkind: written\npoints: 3\nask: Why is $P(A) \\le 1$?\nanswer: A guide."
RUBRIC = ("Says why", "Has an example", "Is brief")


@pytest.fixture(autouse=True)
def _own_tokens(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


def day(offset):
    return (datetime.now(UTC) + timedelta(days=offset)).isoformat()


def logged_in(jupyter, service, who, path=""):
    page = jupyter.browser.new_page()
    jupyter.pages.append(page)
    page.goto(f"{service.address}/{path}")
    page.get_by_label("Your token").fill(service.tokens[who])
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return page


def write_rubric(page):
    page.get_by_role("link", name="Write a rubric").click()
    for number, text in enumerate(RUBRIC, start=1):
        page.get_by_label(f"Points for item {number}").fill("1")
        page.get_by_label(f"Words of item {number}").fill(text)
    page.get_by_role("button", name="Save and rescore").click()
    with page.expect_navigation():
        page.get_by_role("link", name="Go on marking").click()


def press(page, *keys):
    """The last key leads to another page."""
    with page.expect_navigation():
        for key in keys:
            page.keyboard.press(key)
    return len(keys)


def test_a_fortnight(jupyter, tmp_path):
    root, homes = lay_out(tmp_path, {"class.csv": ROSTER}), jupyter.folder
    write_week(root, "week1", varied(11, 12, 13), choice("Wrong", "Right"), ESSAY)
    write_course(root, "late_percent_per_day = 10", week1=f'due = "{day(7)}"')
    essays = {"s1": "It is a share.", "s2": "It is a share.", "s3": "No idea."}
    service = Service(root, root, roster="class.csv")
    with service:
        for student, essay in essays.items():
            fetched(service, student, homes / student)
            double = 2 * int(shown(homes / student / "week1/hw.ipynb", r"Double (\d+)"))
            said = handed_in(
                service, student, homes / student / "week1", double=double, pick="b", essay=essay
            )
            assert "Marks:** 2 of 5" in said

        # A correction, and the second week.
        write_week(root, "week1", varied(*range(11, 20)), choice("Right", "Wrong"), ESSAY)
        teacher = logged_in(jupyter, service, "t1")
        teacher.get_by_role("button", name="Publish").click()
        expect(teacher.locator("main")).not_to_contain_text("You have edited")
        write_course(root, "late_percent_per_day = 10", week1=f'due = "{day(7)}"', week2="weight = 3")
        contents = jupyter.open("s1/Contents.ipynb")
        contents.page.get_by_role("button", name="Fetch chambers and corrections").click()
        contents.page.locator(".jp-Stdin-input").fill(service.tokens["s1"])
        contents.page.keyboard.press("Enter")
        expect(contents.output("]fetch")).to_contain_text("pick: The options have changed")
        expect(contents.output("]fetch")).to_contain_text("week2 is new")
        contents.output("]fetch").get_by_role("link", name="hw").first.click()
        expect(contents.cell("]answer essay")).to_contain_text("It is a share.")
        assert "Marks:** 2 of 5" in handed_in(service, "s1", homes / "s1/week1")
        for student, ten in (("s1", "10"), ("s2", "9")):
            fetched(service, student, homes / student)
            handed_in(service, student, homes / student / "week2", ten=ten)
        write_course(root, "late_percent_per_day = 10", week1=f'due = "{day(-1.5)}"', week2="weight = 3")
        for student in ("s1", "s2"):
            teacher.goto(f"{service.address}/chambers/week1/students/{student}")
            teacher.get_by_label("New due date").fill(day(1))
            teacher.get_by_role("button", name="Grant extension").click()
            expect(teacher.locator("main")).to_contain_text("with an extension")

        marker = logged_in(jupyter, service, "m1")
        marker.get_by_role("link", name="Mark essay in Week 1").click()
        write_rubric(marker)
        for _ in range(2):
            if "share" in marker.locator("#answer").inner_text():
                expect(marker.locator("#answer")).to_contain_text("Given by 2 students")
                for key in "12c":
                    marker.keyboard.press(key)
                marker.keyboard.type("Say 1 more thing.")
                expect(marker.locator("#total")).to_have_text("2")
                press(marker, "Enter")
            else:
                press(marker, "Enter")
                expect(marker.get_by_role("alert")).to_contain_text("tick an item")
                press(marker, "0", "Enter")
        expect(marker.locator("main")).to_contain_text("2 of 2 answers marked, from 3 students")
        with marker.expect_navigation():
            marker.get_by_role("link", name="Review essay in Week 1").click()
        if "share" in marker.locator("#answer").inner_text():
            press(marker, "ArrowRight")
        press(marker, "q", "Enter")

        student = logged_in(jupyter, service, "s3", "chambers/week1/students/s3/1")
        expect(student.locator("#essay")).to_contain_text("A person will mark this")
        teacher.goto(service.address)
        teacher.get_by_role("button", name="Release in Week 1").click()
        expect(teacher.locator("main")).to_contain_text("Released")
        student.reload()
        expect(student.locator("#essay .comment")).to_have_text("Say 1 more thing.")
        student.locator("#essay").get_by_text("Query this mark").click()
        student.locator("#essay textarea").fill("It was brief.")
        student.locator("#essay").get_by_role("button", name="Send query").click()
        expect(student.locator("#essay")).to_contain_text("Waiting for a reply")
        marker.get_by_role("link", name="Queries").click()
        marker.get_by_role("link", name="Reply").click()
        marker.get_by_label("Your reply").fill("So it was.")
        marker.get_by_label("New score").fill("1")
        marker.get_by_role("button", name="Send reply").click()
        expect(marker.locator("main")).to_contain_text("Answered")
        student.reload()
        expect(student.locator("#essay .reply")).to_contain_text("So it was.")

        marker.goto(f"{service.address}/chambers/week1/mark/essay/rubric")
        marker.get_by_label("Points for item 1").fill("2")
        marker.get_by_role("button", name="Save and rescore").click()
        expect(marker.get_by_role("status")).to_contain_text("2 marks moved")

        rows = "".join(
            f"Participant {n},{name},s{n},,200\n" for n, name in enumerate(("One", "Two", "Three"), 1)
        )
        lay_out(root, {"sheet.csv": f"Identifier,Full name,ID number,Grade,Maximum grade\n{rows}"})
        teacher.get_by_role("link", name="Export").click()
        teacher.get_by_label("Moodle").check()
        teacher.get_by_label("Your sheet").set_input_files(root / "sheet.csv")
        teacher.get_by_role("button", name="Fill in").click()
        with teacher.expect_download() as download:
            teacher.get_by_role("link", name="Download upload.csv").click()
        exported = [line.split(",")[3] for line in download.value.path().read_text().splitlines()[1:]]
        before = service.ask("t1", "grades.csv")[1]
    # s1: (5/5 + 3 × 10/12) / 4. s2: (5/5) / 4. s3, two days late: (0.8 × 3/5) / 4.
    assert [row["total"] for row in table(before).values()] == ["87.5", "25", "12"]
    assert exported == ["175", "50", "24"]
    with service:
        assert service.ask("t1", "grades.csv")[1] == before
        student.goto(service.address)
        expect(student.locator(".heading")).to_contain_text("12% so far")
        teacher.get_by_role("link", name="Gradebook").click()
        expect(teacher.locator("tbody strong")).to_have_text(["87.5%", "25%", "12%"])


def test_a_hundred_answers_take_at_most_four_keys_each(jupyter, tmp_path):
    write_week(tmp_path, "week1", ESSAY)
    packed(tmp_path / "week1", copy := tmp_path / "copy")
    students, presses = [f"s{number}" for number in range(100)], []
    with Service(tmp_path / "week1", tmp_path, students) as service:
        for number, student in enumerate(students):
            answer_in(copy / "hw.ipynb", essay=f"Answer {number}")
            service.hand_in(student, pack(copy, read_checks(copy / "checks.json")))
        service.marks(students[-1], 1)
        page = logged_in(jupyter, service, "instructor", "mark/essay")
        write_rubric(page)
        for _ in students:
            number = int(page.locator("#answer .answer").inner_text().split()[1])
            keys = [str(bit + 1) for bit in range(3) if number >> bit & 1] or ["0"]
            presses.append(press(page, *keys, "Enter"))
        expect(page.locator("main")).to_contain_text("100 of 100 answers marked")
        marks = table(service.ask("instructor", "grades.csv")[1])
    print(f"{sum(presses)} key presses, and at most {max(presses)} for one answer")
    assert max(presses) <= 4
    assert [int(marks[student]["essay"]) for student in students] == [(n % 8).bit_count() for n in range(100)]


def test_every_page_is_clean_under_axe_in_both_themes_and_fits_a_phone(jupyter, tmp_path):
    root, week = lay_out(tmp_path, {"class.csv": ROSTER}), "chambers/week1"
    write_week(root, "week1", varied(11, 12, 13), choice("Wrong", "Right"), ESSAY)
    write_course(root, week1=f'due = "{day(-1)}"', week2=f'opens = "{day(1)}"')
    with Service(root, root, roster="class.csv") as service:
        for student in ("s1", "s2"):
            fetched(service, student, root / student)
            handed_in(service, student, root / student / "week1", double="1", pick="b", essay=student * 60)
        service.post("s1", f"{week}/students/s1/1/query", {"exercise": "double", "comment": "Why?"})
        page = logged_in(jupyter, service, "t1", f"{week}/mark/essay")
        write_rubric(page)
        page.get_by_label("Comment").fill("Good.")
        press(page, "Escape", "1", "Enter")
        own = ["", f"{week}/students/s1", f"{week}/students/s1/1"]
        staff = [*own, "class", "mark", "queries", "export", "nowhere", "login", f"{week}/students/s3/0"]
        staff += [f"{week}/{path}" for path in ("class", "mark/essay", "mark/essay/rubric", "queries/1")]
        found = []
        for who, paths in (("t1", staff), ("s1", own)):
            page = logged_in(jupyter, service, who)
            for path in paths:
                page.goto(f"{service.address}/{path}")
                for theme, width in (("light", 1280), ("dark", 360)):
                    page.emulate_media(color_scheme=theme)
                    page.set_viewport_size({"width": width, "height": 900})
                    results = Axe().run(page).response
                    assert "color-contrast" in [rule["id"] for rule in results["passes"]]
                    found += [
                        f"/{path}, {theme}: {r['id']}: {r['nodes'][0]['html']}" for r in results["violations"]
                    ]
                    if page.evaluate("document.documentElement.scrollWidth") > width:
                        found.append(f"/{path} is wider than {width}")
    assert not found, "\n".join(found)
