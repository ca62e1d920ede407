import pytest
from support import Kernel


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """A running kernel in an empty folder, shared by a module's tests."""
    with Kernel(tmp_path_factory.mktemp("kernel")) as running:
        yield running
