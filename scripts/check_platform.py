"""Stops `make` at once where the BPL interpreter has no wheel, and pip would try to compile it."""

import platform
import sys

WAYS_ROUND = """\
It has builds for Linux with glibc on x86-64 or Arm, and for macOS 15 or later on Apple silicon. You can:
  - open this folder in its dev container (.devcontainer/), with VS Code and Docker, or in a codespace;
  - on Windows, run this in WSL 2;
  - use a JupyterHub that has Chambers installed (docs/jupyterhub.md)."""


def unsupported(system: str, machine: str, mac: str, libc: str) -> str:
    """What this machine is, if there is no wheel for it; or else ""."""
    if system == "Darwin":
        is_recent = int(mac.partition(".")[0] or 0) >= 15
        return "" if machine == "arm64" and is_recent else f"macOS {mac} with a Python for {machine}"
    if system == "Linux":
        return "" if machine in ("x86_64", "aarch64") and libc == "glibc" else f"this Linux on {machine}"
    return system


if __name__ == "__main__":
    if here := unsupported(
        platform.system(), platform.machine(), platform.mac_ver()[0], platform.libc_ver()[0]
    ):
        sys.exit(f"The BPL interpreter has no build for {here}.\n{WAYS_ROUND}")
