import pytest

from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.widgets import open_lab


@pytest.fixture(scope="module")
def workspace():
    return Workspace()


@pytest.fixture
def lab(workspace):
    """Opens a lab from what would follow `]lab`."""

    def opened(line):
        name, *options = line.split()
        return open_lab(name, workspace, dict(option.split("=") for option in options))

    return opened


@pytest.fixture
def define(workspace):
    """Defines `mine`, as a student's cell would."""
    yield lambda source: workspace.run(f"mine←{source}", print)
    workspace.value('•ex "mine"')
