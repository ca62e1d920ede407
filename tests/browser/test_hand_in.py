import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from courses import write_course
from hand_in import Service, eventually, free_port, packed, request
from playwright.sync_api import expect, sync_playwright
from support import RIGHT, SMALL, answer_in, lay_out, notebook, write_chamber

pytestmark = pytest.mark.browser
CONFIG = Path(__file__).parents[2] / "deploy/jupyterhub_config.py"


@pytest.fixture(scope="module")
def new_page(chromium_path):
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium_path) as browser,
    ):
        expect.set_options(timeout=90_000)
        yield lambda: browser.new_context().new_page()


def mark_the_essay(page, student):
    page.get_by_role("link", name=student, exact=True).click()
    page.get_by_role("link", name="Attempt 1").click()
    essay = page.locator("#essay")
    essay.get_by_label("Manual score").fill("1,5")
    essay.get_by_label("Comment").fill("<b>Good</b>")
    essay.get_by_role("button", name="Save").click()
    expect(page.locator(".score")).to_have_text("4.5 of 5 points")


def test_the_students_page_and_the_instructors(new_page, tmp_path):
    chamber = write_chamber(tmp_path / "small", *SMALL)
    with Service(chamber, tmp_path) as service:
        service.hand_in("s1", packed(chamber, tmp_path / "copy", **RIGHT, essay="<script>alert(1)</script>"))
        service.marks("s1", 1)
        student, instructor = new_page(), new_page()
        for page, who in ((student, "s1"), (instructor, "instructor")):
            page.goto(service.address)
            page.get_by_label("Your token").fill(service.tokens[who])
            page.get_by_role("button", name="Log in").click()
        expect(instructor.locator("main")).to_contain_text("1 of 2 graded")
        mark_the_essay(instructor, "s1")
        student.get_by_role("link", name="Attempt 1").click()
        expect(student.locator("#essay .answer")).to_have_text("<script>alert(1)</script>")
        expect(student.locator("#essay .comment")).to_have_text("<b>Good</b>")

        write_chamber(chamber, *(cell.replace("answer: 1/2", "answer: 1/3") for cell in SMALL))
        instructor.goto(service.address)
        instructor.get_by_role("button", name="Regrade").click()
        eventually(lambda: service.marks("s1", 1)["score"] == 3.5)
        student.get_by_role("button", name="Log out").click()
        expect(student.get_by_label("Your token")).to_be_visible()


@pytest.fixture
def hub(tmp_path):
    """The shipped configuration, with logins and servers that need no system accounts."""
    if not shutil.which("configurable-http-proxy"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("configurable-http-proxy is not on PATH")
    address, password = f"http://127.0.0.1:{free_port()}", secrets.token_hex(8)
    settings = {
        "JupyterHub.authenticator_class": "dummy",
        "DummyAuthenticator.password": password,
        "JupyterHub.spawner_class": "simple",
        "SimpleLocalProcessSpawner.home_dir_template": f"{tmp_path}/home/{{username}}",
        "Spawner.args": "--allow-root",
        "Spawner.http_timeout": 180,
        "Spawner.start_timeout": 180,
        "JupyterHub.hub_bind_url": f"http://127.0.0.1:{free_port()}",
        "ConfigurableHTTPProxy.api_url": f"http://127.0.0.1:{free_port()}",
    }
    write_chamber(tmp_path / "small", *SMALL)
    lay_out(tmp_path, {"class.csv": "id,role\ns1,\ns2,\nlisted,marker"})
    environment = {
        "CHAMBERS_CHAMBER": str(write_course(tmp_path, small="", week2='opens = "2999-01-01"')),
        "CHAMBERS_ROSTER": str(tmp_path / "class.csv"),
        "CHAMBERS_STUDENTS": "s1 s2 listed",
        "CHAMBERS_MARKERS": "scoped",
        "CHAMBERS_INSTRUCTORS": "teacher",
        "CHAMBERS_HUB_ADDRESS": address,
        "CHAMBERS_SERVICE_ADDRESS": f"http://127.0.0.1:{free_port()}",
    }
    command = [sys.executable, "-m", "jupyterhub", "-f", CONFIG, *(f"--{k}={v}" for k, v in settings.items())]

    def is_up():
        try:
            return request(f"{address}/services/chambers/api/attempts/1")[0] == 401
        except OSError:
            return False

    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | environment) as process:
        try:
            eventually(is_up)
            yield address, password
        finally:
            process.terminate()


@pytest.mark.slow
def test_a_class_fetches_and_hands_in_from_their_kernels_on_a_real_hub(hub, new_page, tmp_path):
    address, password = hub
    pages = {}

    def log_in(name, path):
        page = pages[name] = new_page()
        page.set_default_timeout(120_000)
        page.goto(address + path)
        page.get_by_label("Username").fill(name)
        page.get_by_label("Password").fill(password)
        page.get_by_label("Password").press("Enter")
        return page

    def run(page, name, path):
        page.goto(f"{address}/hub/spawn?next=/user/{name}/lab/workspaces/{secrets.token_hex(3)}/tree/{path}")
        page.get_by_text("BPL (Chambers) | Idle").wait_for()
        page.locator(".jp-Notebook .cm-content").first.click()
        page.keyboard.press("Control+Enter")
        return page.locator(".jp-Cell-outputArea")

    site = f"{address}/services/chambers"
    for name, answers, score in (("s1", RIGHT | {"essay": "Mine alone."}, 3), ("s2", {"half": "1/2"}, 1)):
        home = lay_out(tmp_path / "home" / name, {"get.ipynb": notebook("]fetch")})
        page = log_in(name, "/services/chambers/")
        expect(run(page, name, "get.ipynb")).to_contain_text("small is new")
        assert not (home / "week2").exists()
        answer_in(home / "small/hw.ipynb", **answers)
        lay_out(home, {"small/send.ipynb": notebook("]submit")})
        output = run(page, name, "small/send.ipynb")
        expect(output).to_contain_text(f"attempt 1 for {name}")
        expect(output).to_contain_text(f"Marks: {score} of 5")
        page.goto(f"{site}/")
        expect(page.locator("main")).to_contain_text(f"{score} of 5")
    for path in ("students/s1", "chambers/small/students/s1/1", "class", "grades.csv", "mark"):
        assert pages["s2"].goto(f"{site}/{path}").status == 403
    for name in ("listed", "scoped"):
        expect(log_in(name, "/services/chambers/").locator("main")).to_contain_text("0 of 1 answer marked")
        assert pages[name].goto(f"{site}/class").status == 403
    # A token with only a notebook server's scope does not carry the roster's role.
    page = pages["listed"]
    page.goto(f"{address}/hub/token")
    page.locator("#token-scopes").fill("access:services!service=chambers")
    page.get_by_role("button", name="Request new API token").click()
    token = eventually(page.locator("#token-result").inner_text)
    assert [request(f"{site}/{path}", token)[0] for path in ("api/chambers", "mark")] == [200, 403]
    teacher = log_in("teacher", "/services/chambers/")
    teacher.get_by_role("link", name="Small", exact=True).click()
    expect(teacher.locator("main")).to_contain_text("2 of 2 graded")
    mark_the_essay(teacher, "s1")
