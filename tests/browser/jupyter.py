"""Starting JupyterLab on loopback in a scratch folder, and working a notebook in it as a student would."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

import nbformat
from playwright.sync_api import APIRequestContext, Browser, Locator, Page, expect, sync_playwright

PYTHON = os.environ.get("CHAMBERS_TEST_PYTHON", sys.executable)
PATIENCE = 90
"""Seconds to wait for anything. Only a failing test waits this long."""
KERNEL = "bpl-chambers"
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    # Every cell is in the page, on screen or not.
    "notebook-extension/tracker": {"windowingMode": "none"},
}


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@dataclass
class Notebook:
    page: Page

    @property
    def cells(self) -> Locator:
        return self.page.locator(".jp-NotebookPanel:not(.lm-mod-hidden) .jp-Notebook .jp-Cell")

    def cell(self, which: int | str) -> Locator:
        """A cell by position, or the first code cell whose source has this text."""
        if isinstance(which, int):
            return self.cells.nth(which)
        editor = self.page.locator(".cm-content", has_text=which)
        return self.cells.and_(self.page.locator(".jp-CodeCell")).filter(has=editor).first

    def output(self, which: int | str) -> Locator:
        return self.cell(which).locator(".jp-OutputArea")

    def edit(self, which: int | str, source: str) -> None:
        """Replace a cell's source."""
        self.cell(which).scroll_into_view_if_needed()
        self.cell(which).locator(".cm-content").click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(source)

    def run(self, which: int | str, wait: bool = True) -> Locator:
        """Run a cell from the keyboard, and give its output area."""
        cell = self.cell(which)
        prompt = cell.locator(".jp-InputPrompt")
        cell.scroll_into_view_if_needed()
        cell.locator(".cm-content").click()
        # After a restart, the next count can be the one that the cell already shows.
        self.page.evaluate(
            "window.jupyterapp.shell.currentWidget.content.activeCell.model.executionCount = null"
        )
        self.page.keyboard.press("Control+Enter")
        if wait:
            expect(prompt).to_contain_text(re.compile(r"\d"))
        return self.output(which)

    def command(self, name: str, **arguments: object) -> None:
        """Run a JupyterLab command, such as `notebook:run-all-cells`, to its end."""
        script = "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def wait_until_idle(self) -> None:
        self.page.wait_for_function(
            """() => {
                const kernel = window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel;
                return kernel?.connectionStatus == "connected" && kernel.status == "idle";
            }"""
        )
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def set_theme(self, theme: str) -> None:
        """`light` or `dark`."""
        if self.page.locator("body").get_attribute("data-jp-theme-light") != str(theme == "light").lower():
            self.command("apputils:change-theme", theme=f"JupyterLab {theme.title()}")
            expect(self.page.locator("body")).to_have_attribute(
                "data-jp-theme-name", f"JupyterLab {theme.title()}"
            )
            expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)


@dataclass
class Jupyter:
    folder: Path
    url: str
    token: str
    browser: Browser
    api: APIRequestContext
    pages: list[Page] = field(default_factory=list)

    def chambers(self, *arguments: str | Path) -> None:
        """Run the `chambers` command of the environment under test, in the server's folder."""
        subprocess.run([Path(PYTHON).with_name("chambers"), *arguments], cwd=self.folder, check=True)

    def new(self, sources: Sequence[str], kernel: str = KERNEL, **options: object) -> Notebook:
        """Open a new notebook of these code cells. `options` are those of `open`."""
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
        notebook.metadata.kernelspec = {"name": kernel, "display_name": kernel}
        name = f"notebook-{secrets.token_hex(3)}.ipynb"
        nbformat.write(notebook, self.folder / name)
        return self.open(name, **options)

    def open(
        self,
        path: str | Path,
        *,
        theme: str = "light",
        width: int = 1280,
        height: int = 1000,
        density: int = 1,
        app: str = "lab",
    ) -> Notebook:
        """Open a notebook under `folder`, and wait for its kernel. `app="notebooks"` is Notebook 7."""
        page = self.browser.new_page(viewport={"width": width, "height": height}, device_scale_factor=density)
        self.pages.append(page)
        page.set_default_timeout(PATIENCE * 1000)
        route = f"lab/workspaces/{secrets.token_hex(3)}/tree" if app == "lab" else app
        page.goto(f"{self.url}{route}/{quote(Path(path).as_posix())}?token={self.token}")
        notebook = Notebook(page)
        notebook.wait_until_idle()
        notebook.set_theme(theme)
        return notebook

    def close_notebooks(self) -> None:
        while self.pages:
            self.pages.pop().context.close()
        for session in self.api.get("api/sessions").json():
            self.api.delete(f"api/sessions/{session['id']}")


@contextmanager
def running_jupyter(scratch: Path, chromium: str) -> Iterator[Jupyter]:
    """A server and a browser that keep all their files in `scratch`."""
    folder, token, log = scratch / "notebooks", secrets.token_hex(16), scratch / "server.log"
    folder.mkdir(parents=True, exist_ok=True)
    for name, values in SETTINGS.items():
        file = scratch / "config/lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    homes = {f"JUPYTER_{name.upper()}_DIR": str(scratch / name) for name in ("config", "data", "runtime")}
    command = [
        *(PYTHON, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"),
        "--LabApp.expose_app_in_browser=True",
        "--JupyterNotebookApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with log.open("w") as output:
        environment = (
            os.environ | homes | {"JUPYTER_TOKEN": token, "XDG_CONFIG_HOME": str(scratch / "config")}
        )
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
    try:
        url = _address(server, scratch / "runtime", log)
        expect.set_options(timeout=PATIENCE * 1000)
        with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
            headers = {"Authorization": f"token {token}"}
            api = playwright.request.new_context(base_url=url, extra_http_headers=headers)
            yield Jupyter(folder, url, token, browser, api)
    finally:
        server.terminate()
        try:
            server.wait(20)
        except subprocess.TimeoutExpired:
            server.kill()


def _address(server: subprocess.Popen[bytes], runtime: Path, log: Path) -> str:
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        written = "".join(file.read_text() for file in runtime.glob("jpserver-*.json"))
        if "is running at" in log.read_text() and written.rstrip().endswith("}"):
            return json.loads(written)["url"]
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{log.read_text()}")
