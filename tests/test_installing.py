import runpy
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parent.parent / "scripts"


@pytest.mark.parametrize(
    ("machine", "has_a_wheel"),
    [
        (("Linux", "x86_64", "", "glibc"), True),
        (("Linux", "aarch64", "", "glibc"), True),
        (("Darwin", "arm64", "26.1", ""), True),
        (("Darwin", "arm64", "14.7", ""), False),
        (("Darwin", "x86_64", "15.1", ""), False),
        (("Linux", "x86_64", "", ""), False),
        (("Linux", "armv7l", "", "glibc"), False),
        (("Windows", "AMD64", "", ""), False),
    ],
)
def test_a_machine_with_no_wheel_is_told_so(machine, has_a_wheel):
    unsupported = runpy.run_path(SCRIPTS / "check_platform.py")["unsupported"]
    assert (not unsupported(*machine)) == has_a_wheel
