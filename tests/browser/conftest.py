"""Real JupyterLab in real Chromium.

Set CHAMBERS_TEST_PYTHON to another environment's Python to test what is installed there, such as a wheel.
"""

import os
from collections.abc import Iterator

import pytest
from browser.jupyter import Jupyter, find_chromium, running_jupyter


@pytest.fixture(scope="session")
def chromium_path() -> str:
    path = find_chromium()
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    return path


@pytest.fixture(scope="module")
def jupyter_server(chromium_path: str, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Jupyter]:
    # For one module only: Playwright keeps an event loop running, which other tests' clients cannot share.
    with running_jupyter(tmp_path_factory.mktemp("jupyter"), chromium_path) as server:
        yield server


@pytest.fixture
def jupyter(jupyter_server: Jupyter) -> Iterator[Jupyter]:
    """A server whose pages and kernels are closed after each test."""
    yield jupyter_server
    jupyter_server.close_notebooks()
