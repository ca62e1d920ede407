"""The kernelspec with this Python's full path, for a Jupyter that lives in another environment."""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager

from bpl_kernel.course.errors import CourseError

NAME = "bpl-chambers"
EXTENSION = "jupyterlab-chambers"
_PACKAGE = Path(__file__).parents[2]


def _spec() -> dict[str, Any]:
    # A wheel holds the file inside the package; a checkout holds it beside it.
    file = next(f for f in (_PACKAGE / "kernel.json", _PACKAGE.parent / "kernel.json") if f.exists())
    spec: dict[str, Any] = json.loads(file.read_bytes())
    return spec | {"argv": [sys.executable, *spec["argv"][1:]]}


def install(prefix: Path | None) -> str:
    """Register the kernel and the editor extension for this user, or in the environment at `prefix`.

    Gives the kernel's folder.
    """
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, NAME)
        folder.mkdir()
        (folder / "kernel.json").write_text(json.dumps(_spec(), indent=1))
        try:
            written = KernelSpecManager().install_kernel_spec(
                str(folder), NAME, user=prefix is None, prefix=str(prefix) if prefix else None
            )
            _copy_extension(Path(written).parent.parent / "labextensions" / EXTENSION)
        except OSError as error:
            raise CourseError(f"cannot register the kernel at {error.filename}: {error.strerror}") from None
    return written


def built_extension() -> Path:
    return next(f for f in (_PACKAGE / "labextension", _PACKAGE.parent / "labextension/dist") if f.exists())


def _copy_extension(target: Path) -> None:
    # A build's file names change with its content, so an older one is removed rather than overwritten.
    if target.is_symlink():
        target.unlink()
    elif target.exists():
        shutil.rmtree(target)
    shutil.copytree(built_extension(), target)


class _OwnSpecs(KernelSpecManager):
    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        return KernelSpec(**_spec())


def own_kernel() -> AsyncKernelManager:
    """A manager for this installation's kernel, whatever is registered."""
    return AsyncKernelManager(kernel_name=NAME, kernel_spec_manager=_OwnSpecs())
