import pytest
from basedpl import bpl
from support import Kernel


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """A running kernel in an empty folder, shared by a module's tests."""
    with Kernel(tmp_path_factory.mktemp("kernel")) as running:
        yield running


@pytest.fixture(autouse=True)
def _leaves_full_precision():
    """The interpreter has one set of settings for the process, so a test must put back what it changes."""
    yield
    assert bpl("(•prefs ⍬).float").py == 64
