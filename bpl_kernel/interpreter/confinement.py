"""Starts a child that can reach nothing: no files, no environment, no network.

Landlock and seccomp bind the thread that asks for them, and what that thread starts. So a throwaway
thread confines itself and starts the child, which avoids forking a large or threaded parent.
"""

import ctypes
import fcntl
import os
import platform
import resource
import shutil
import signal
import struct
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

_LINUX = sys.platform == "linux"
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_EXECUTE, _READ_FILE = 1, 4
_NO_NEW_PRIVS, _SET_SECCOMP, _FILTER = 38, 22, 2
_SYSTEM_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache")
# Landlock leaves a file's size, dates and link target readable. For each machine: the calls that give them
# by path alone, then those that do unless a flag argument says that a descriptor is meant.
_METADATA_CALLS = {
    "x86_64": ((4, 6, 21, 89, 267, 269, 439), ((262, 3), (332, 2))),
    "aarch64": ((48, 78, 439), ((79, 3), (291, 2))),
}


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


@cache
def _landlock_version() -> int:
    return max(0, int(_libc().syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), 1))) if _LINUX else 0


def gaps() -> list[str]:
    """What a confined child can still do on this machine; empty where confinement is complete."""
    if not _LINUX:
        return ["read, write, rename and remove your files", "use the network", "use any amount of memory"]
    return [] if _landlock_version() else ["rename and remove your files (this Linux has no Landlock)"]


def confinable(binary: Path, name: str, mounts: Path = Path("/proc/self/mounts")) -> Path:
    """`binary`, or a cached copy if it is on a Windows drive under WSL, where Landlock's rules fail."""
    table = [line.split() for line in mounts.read_text(errors="replace").splitlines()] if _LINUX else []
    _, kind = max(((len(row[1]), row[2]) for row in table if binary.is_relative_to(row[1])), default=(0, ""))
    if kind not in ("9p", "drvfs"):
        return binary
    copy = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "chambers", name)
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        Path(shutil.copy(binary, f"{copy}.{os.getpid()}")).replace(copy)
    return copy


def spawn(binary: Path, arguments: Sequence[str], channel: int, readable: Sequence[Path]) -> "Child":
    """Start `binary` on the socket `channel`. Until `Child.seal`, it can read the folders `readable`."""
    watched, held = os.pipe()

    def start() -> "subprocess.Popen[bytes]":
        if _landlock_version():
            _restrict_files(binary, readable)
            _hide_metadata()
        return subprocess.Popen(
            [str(binary), *arguments],
            stdin=channel,
            stdout=channel,
            stderr=null,
            env={},
            cwd="/",
            pass_fds=[watched],
            start_new_session=True,
        )

    null, watcher = os.open(os.devnull, os.O_WRONLY), None
    try:
        with ThreadPoolExecutor(1) as thread:
            process = thread.submit(start).result()
        if _LINUX:
            # Nothing is written to this pipe. When we die it closes, and the system kills the child.
            fcntl.fcntl(watched, fcntl.F_SETOWN, process.pid)
            fcntl.fcntl(watched, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(watched, fcntl.F_SETFL, os.O_ASYNC)
        else:
            # Other systems cannot be asked for that, so a shell waits for the pipe to close.
            command = ["/bin/sh", "-c", f"read line; kill -KILL {process.pid}"]
            watcher = subprocess.Popen(
                command, stdin=watched, stdout=null, stderr=null, start_new_session=True
            )
    except BaseException:
        os.close(held)
        raise
    finally:
        os.close(watched)
        os.close(null)
    return Child(process, held, watcher)


class Child:
    """A confined process."""

    def __init__(
        self, process: "subprocess.Popen[bytes]", lifeline: int, watcher: "subprocess.Popen[bytes] | None"
    ) -> None:
        self._watcher = watcher
        self._process = process
        self._lifeline = lifeline

    def seal(self, memory: int) -> None:
        """Take away the power to open anything, and cap memory at `memory` bytes."""
        if _LINUX:
            caps = {resource.RLIMIT_NOFILE: 0, resource.RLIMIT_CORE: 0, resource.RLIMIT_AS: memory}
            for kind, cap in caps.items():
                resource.prlimit(self._process.pid, kind, (cap, cap))

    def processor_time(self) -> float:
        """Seconds that the child has spent computing. Other systems than Linux give the time of day."""
        try:
            return time.clock_gettime(~self._process.pid << 3 | 2) if _LINUX else time.monotonic()
        except OSError:
            return 0.0

    def is_asleep(self) -> bool:
        """Whether every thread is waiting by choice, rather than working or queued for a processor."""
        try:
            tasks = Path(f"/proc/{self._process.pid}/task").glob("*/stat")
            return _LINUX and all(task.read_text().rpartition(")")[2].split()[0] == "S" for task in tasks)
        except OSError:
            return False

    def was_killed(self) -> bool:
        """Whether a child that has hung up was killed. One that passes its own limits aborts instead."""
        try:
            return self._process.wait(5) in (-signal.SIGKILL, -signal.SIGTERM)
        except subprocess.TimeoutExpired:
            return False

    def kill(self) -> None:
        for process in filter(None, (self._watcher, self._process)):
            process.kill()
            process.wait()
        os.close(self._lifeline)


def _call(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), f"cannot confine the worker: {os.strerror(ctypes.get_errno())}")
    return result


def _restrict_files(binary: Path, readable: Sequence[Path]) -> None:
    libc, version = _libc(), _landlock_version()
    file_rights = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(version, 16)) - 1
    handled = struct.pack("QQ", file_rights, 3) if version >= 4 else struct.pack("Q", file_rights)
    ruleset = _call(libc.syscall(_CREATE_RULESET, handled, ctypes.c_size_t(len(handled)), 0))
    try:
        rules = [(Path(path), _READ_FILE | _EXECUTE) for path in (binary, *_SYSTEM_LIBRARIES)]
        for path, rights in [*rules, *((path, _READ_FILE) for path in readable)]:
            if path.exists():
                descriptor = os.open(path, os.O_PATH)
                try:
                    _call(libc.syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, descriptor), 0))
                finally:
                    os.close(descriptor)
        _call(libc.prctl(_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0))))
        _call(libc.syscall(_RESTRICT_SELF, ruleset, 0))
    finally:
        os.close(ruleset)


def _hide_metadata() -> None:
    if platform.machine() not in _METADATA_CALLS:
        return
    load, equal, has_bit, give = 0x20, 0x15, 0x45, 0x06
    allow, refuse, empty_path = (give, 0, 0, 0x7FFF0000), (give, 0, 0, 0x00050000 | 2), 0x1000
    by_path, by_flag = _METADATA_CALLS[platform.machine()]
    steps = [(load, 0, 0, 0)]
    for call in by_path:
        steps += [(equal, 0, 1, call), refuse]
    for call, flags in by_flag:
        steps += [
            (equal, 0, 4, call),
            (load, 0, 0, 16 + 8 * flags),
            (has_bit, 0, 1, empty_path),
            allow,
            refuse,
        ]
    steps.append(allow)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    _call(_libc().prctl(_SET_SECCOMP, ctypes.c_ulong(_FILTER), program))
