"""What a lab costs: a frame against `savefig`, many samples against few, a dragged slider, and memory.

Run `python benchmarks/labs.py`. Times are compared within one run.
"""

import io
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle
from typing import Any

import psutil
from jupyter_client.manager import start_new_kernel

from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.widgets import open_lab
from bpl_kernel.widgets.view import View

ROUNDS = 15
MOVES = {
    "lln": ("mu", [k / 10 for k in range(-10, 11)], {"dist": "normal", "n": "1000"}),
    "bayes": ("prior", [k / 100 for k in range(2, 50)], {}),
    "kl": ("q1", [k / 100 for k in range(30, 70)], {}),
    "dropout": ("p", [k / 100 for k in range(30, 90)], {}),
    "events": ("a", ["odd", "prime", "six"], {}),
    "gan": ("mu", [k / 10 for k in range(-20, 9)], {}),
}


def medians(*jobs: Callable[[], object]) -> list[float]:
    """Each job's median seconds, with the jobs taking turns so that they share any noise."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(ROUNDS):
        for job, taken in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]


def mover(name: str, workspace: Workspace) -> tuple[View, Callable[[], None]]:
    """A lab, and a function that moves one of its controls: BPL, drawing, PNG and words all follow."""
    control, values, options = MOVES[name]
    view, positions = View(open_lab(name, workspace, options)), cycle(values)
    return view, lambda: setattr(view.controls[control], "value", next(positions))


def savefig(view: View) -> None:
    """The same marks, on matplotlib's own axes."""
    for axes, panel in zip(view.picture.figure.axes, view.frame.panels, strict=True):
        axes.axison = not panel.bare
        axes.minorticks_off()
    view.picture.figure.savefig(io.BytesIO(), format="png", dpi="figure")


def frames() -> None:
    workspace = Workspace()
    print("savefig on the same reused figure, over a whole frame (wanted: at least 3)")
    for name in MOVES:
        view, move = mover(name, workspace)
        frame, peer = medians(move, partial(savefig, view))
        print(f"  {name:8} {peer / frame:5.1f}   ({frame * 1000:.0f} ms against {peer * 1000:.0f} ms)")
        view.close()

    views = [View(open_lab("lln", workspace, {"dist": "normal", "n": n})) for n in ("1001", "1000001")]
    few, many = medians(*(view.controls["draw_1"].click for view in views))
    print(f"a frame at a million samples, over one at a thousand (wanted: at most 2): {many / few:.2f}")
    for view in views:
        view.close()

    view, move = mover("bayes", workspace)
    alone = medians(move, partial(savefig, view))
    others = [mover(name, workspace)[0] for name in [*MOVES, *MOVES][:9]]
    crowded = medians(move, partial(savefig, view))
    slowing = (crowded[0] / crowded[1]) / (alone[0] / alone[1])
    print(
        f"a frame with {len(others) + 1} labs open, over one alone, each relative to savefig: {slowing:.2f}"
    )


class Kernel:
    def __init__(self, folder: str) -> None:
        self.manager, self.client = start_new_kernel(kernel_name="bpl-chambers", cwd=folder)

    def send(self, kind: str, content: dict[str, Any], **metadata: str) -> str:
        message = self.client.session.msg(kind, content, metadata=metadata)
        self.client.shell_channel.send(message)
        return message["header"]["msg_id"]

    def run(self, code: str, cell: str) -> list[dict[str, Any]]:
        request = self.send("execute_request", {"code": code, "silent": False}, cellId=cell)
        messages = []
        while True:
            messages.append(message := self.client.get_iopub_msg(timeout=60))
            if message["msg_type"] == "error":
                raise RuntimeError(message["content"]["evalue"])
            if message["parent_header"].get("msg_id") == request and (
                message["content"].get("execution_state") == "idle"
            ):
                return messages

    def drag(self, slider: str, priors: list[float], gap: float) -> tuple[int, float]:
        """How many frames the moves drew, and the seconds from the last move to its own frame."""
        for prior in priors:
            time.sleep(gap)
            state = {"method": "update", "state": {"value": prior}, "buffer_paths": []}
            self.send("comm_msg", {"comm_id": slider, "data": state})
        start, drawn, words = time.time(), 0, ""
        while f"about {round(1000 * priors[-1])} are sick" not in words:
            message = self.client.get_iopub_msg(timeout=60)
            words = str(message["content"].get("data", {}).get("state", {}).get("value"))
            drawn += "are sick" in words
        # The kernel's own time stamp, because this client reads nothing until the drag is over.
        return drawn, message["header"]["date"].timestamp() - start

    @property
    def megabytes(self) -> float:
        return psutil.Process(self.manager.provisioner.pid).memory_info().rss / 1e6


def in_a_kernel(kernel: Kernel) -> None:
    opened = {name: kernel.run(f"]lab {name}", name) for name in ("lln", "bayes", "kl", "dropout")}
    print(f"kernel memory with four labs open (wanted: under 250 MB): {kernel.megabytes:.0f} MB")

    slider = next(
        message["content"]["comm_id"]
        for message in opened["bayes"]
        if message["msg_type"] == "comm_open"
        and message["content"]["data"]["state"].get("description") == "prior P(sick)"
    )
    one = statistics.median(kernel.drag(slider, [0.9 + k / 1000], 0.1)[1] for k in range(9))
    print("wait for the picture after a drag's last move, over the wait after a single move")
    for moves in (60, 600):
        drawn, wait = kernel.drag(slider, [k / 1000 for k in range(1, moves + 1)], 1 / 120)
        print(f"  {moves:3} moves at 120 a second: {wait / one:.1f}   ({drawn} frames drawn)")

    sizes = []
    for reruns in (10, 100):
        for _ in range(reruns):
            kernel.run("]lab kl", "kl")
        sizes.append(kernel.megabytes)
    print(f"memory after 100 more reruns of a lab's cell, over before: {sizes[1] / sizes[0]:.3f}")


if __name__ == "__main__":
    frames()
    with tempfile.TemporaryDirectory() as scratch:
        running = Kernel(scratch)
        try:
            in_a_kernel(running)
        finally:
            running.client.stop_channels()
            running.manager.shutdown_kernel(now=True)
