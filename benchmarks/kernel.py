"""The kernel's start and cell round trip, beside the Python kernel's.

python benchmarks/kernel.py
"""

import os
import statistics
import subprocess
import time
from itertools import pairwise

from jupyter_client.manager import start_new_kernel
from targets import Targets

OURS, PEER = "bpl-chambers", "python3"
STARTS, CELLS = 7, 100


def measure(name: str) -> tuple[float, float]:
    """Seconds to the first result, and the median for a cell after that."""
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    began = time.perf_counter()
    manager, client = start_new_kernel(kernel_name=name, env=environment, stderr=subprocess.DEVNULL)
    stamps = []
    for _ in range(1 + CELLS):
        assert client.execute_interactive("1+1", output_hook=lambda _: None)["content"]["status"] == "ok"
        stamps.append(time.perf_counter())
    client.stop_channels()
    manager.shutdown_kernel(now=True)
    return stamps[0] - began, statistics.median(b - a for a, b in pairwise(stamps))


def main() -> None:
    runs = [{name: measure(name) for name in (OURS, PEER)} for _ in range(1 + STARTS)][1:]
    targets = Targets()
    for index, (what, most) in enumerate([("start", 1.1), ("cell round trip", 1.0)]):
        ours, peer = (statistics.median(run[name][index] for run in runs) for name in (OURS, PEER))
        times = f"{1000 * ours:.1f} ms against {1000 * peer:.1f} ms"
        targets.hold(ours <= most * peer, f"{what}: {ours / peer:.2f} of Python's ({times}); at most {most}")
    targets.exit()


if __name__ == "__main__":
    main()
