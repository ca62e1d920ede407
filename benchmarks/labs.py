"""What every lab costs: a frame against `savefig`, many samples against few, drags, animation and memory.

    python benchmarks/labs.py [LAB ...]

Frames are timed in CPU seconds, and compared within one run. Naming labs measures only their frames.
"""

import contextlib
import io
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from typing import Any

import psutil
from jupyter_client.manager import start_new_kernel
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from targets import Targets

from bpl_kernel.controls.files import lab_files
from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.widgets import Button, Choice, Lab, Play, Slider, Toggle, open_lab
from bpl_kernel.widgets.layout import CSS_DPI, HEIGHT, WIDTH, plot_area
from bpl_kernel.widgets.picture import DENSITY
from bpl_kernel.widgets.view import BEAT_MS, View

ROUNDS = 5
MOST_BEATS = 100
TIMES_FASTER = 3


def seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def medians(*jobs: Callable[[], object]) -> list[float]:
    """Each job's median seconds, with the jobs taking turns so that they share any noise."""
    rounds = [[seconds(job) for job in jobs] for _ in range(3 * ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def savefig(view: View) -> float:
    """Seconds to save the view's marks on matplotlib's own axes, in a figure that has been saved before."""
    panels = view.frame.panels
    figure = Figure((len(panels) * WIDTH / CSS_DPI, HEIGHT / CSS_DPI), CSS_DPI * DENSITY)
    FigureCanvasAgg(figure)
    for index, panel in enumerate(panels):
        x, y, w, h = plot_area(panel).bounds
        across = len(panels) * WIDTH
        axes = figure.add_axes(((index * WIDTH + x) / across, y / HEIGHT, w / across, h / HEIGHT))
        axes.set(xscale="log" if panel.logx else "linear", xlabel=panel.xlabel, ylabel=panel.ylabel)
        for axis, ticks in ((axes.xaxis, panel.xticks), (axes.yaxis, panel.yticks)):
            if ticks is not None:
                axis.set_ticks(list(ticks), list(ticks.values()))
        axes.set(title=panel.title, xlim=panel.x, ylim=panel.y)
        axes.minorticks_off()
        axes.axison = not panel.bare
        for mark in panel.marks:
            mark._parent_figure = None  # matplotlib has no public way to move a mark to another figure
            mark.set_transform(axes.transData)
            mark.set_clip_box(None)
            axes.add_artist(mark)
        if panel.legend:
            axes.legend(handles=[mark for mark in panel.marks if mark.get_label()], loc="upper left")
    save = partial(figure.savefig, format="png", dpi="figure")
    return min(seconds(lambda: save(io.BytesIO())) for _ in range(2))


def settings(lab: Lab) -> Iterator[dict[str, Any]]:
    """The lab as it opens, and then with each menu at each of its other values, and in sight."""
    controls = {control.name: control for control in lab.controls}

    def showing(name: str) -> dict[str, Any]:
        when = controls[name].when
        return showing(str(when[0])) | {str(when[0]): when[1]} if when else {}

    opening = {name: lab[name] for name, control in controls.items() if not isinstance(control, Button)}
    yield opening
    for name, control in controls.items():
        if isinstance(control, Choice):
            yield from (opening | showing(name) | {name: v} for v in control.options if v != opening[name])


def moves(view: View, control: Any) -> Iterator[Callable[[], None]]:
    """Ways to work a control as a browser would, so that BPL, drawing, PNG and words all follow."""
    widget, start = view.controls[control.name], partial(view.lab.__getitem__, control.name)
    if isinstance(control, Play):
        widget.click()
        for _ in range(MOST_BEATS):
            if view.clock.playing:
                yield partial(setattr, view.clock, "value", view.clock.value + 1)
        if view.clock.playing:
            widget.click()
    elif isinstance(control, Button):
        yield from [widget.click] * ROUNDS
    else:
        if isinstance(control, Slider):
            span = control.high - control.low
            values = [control.nearest(control.low + span * share) for share in (0.1, 0.9, 0.3, 0.7, 0.5)]
        else:
            values = [False, True] * 2 if isinstance(control, Toggle) else list(control.options) * 2
        for value in [*values, control.nearest(start()) if isinstance(control, Slider) else start()]:
            if value != widget.value:
                yield partial(setattr, widget, "value", value)


def frames_of(name: str, workspace: Workspace) -> dict[str, list[tuple[float, float, str]]]:
    """For each kind of frame, and each control that makes it: its median seconds, savefig's, and where."""
    with contextlib.redirect_stdout(io.StringIO()):
        view = View(open_lab(name, workspace))
    found, tried = defaultdict(list), set()
    for setting in list(settings(view.lab)):
        for control, value in setting.items():
            if view.lab[control] != value:
                view.lab.move(control, value)
        view._refresh()
        shown = [control for control in view.lab.controls if view.lab.is_shown(control)]
        layout = tuple(control.name for control in shown), *(panel.title for panel in view.frame.panels)
        if layout in tried:
            continue
        tried.add(layout)
        for control in shown:
            times, peers = defaultdict(list), defaultdict(list)
            for move in moves(view, control):
                before = view.frame
                taken = seconds(move)
                if view.frame is before:
                    continue  # The lab has no picture at this setting.
                kind = "same axes" if list(before.panels) == list(view.frame.panels) else "new axes"
                times[kind := "animation" if isinstance(control, Play) else kind].append(taken)
                if len(times[kind]) in (1, 3) or len(times[kind]) % 20 == 0:
                    peers[kind].append(savefig(view))
            for kind in times:
                found[kind].append(
                    (statistics.median(times[kind]), statistics.median(peers[kind]), control.name)
                )
    view.close()
    return found


def frames(names: list[str], targets: Targets) -> None:
    workspace = Workspace()
    print(f"savefig on a reused figure, over a whole frame, at the worst control (at least {TIMES_FASTER})")
    for name in names:
        for kind, measured in sorted(frames_of(name, workspace).items(), reverse=True):
            frame, peer, control = min(measured, key=lambda each: each[1] / each[0])
            targets.hold(
                peer >= TIMES_FASTER * frame,
                f"{name:13} {kind:9} {peer / frame:5.1f}   "
                f"({control}: {frame * 1000:.0f} ms against {peer * 1000:.0f} ms)",
            )


def growth(targets: Targets) -> None:
    workspace = Workspace()
    views = [View(open_lab("lln", workspace, {"dist": "normal", "n": n})) for n in ("1001", "1000001")]
    few, many = medians(*(view.controls["draw_1"].click for view in views))
    targets.hold(
        many <= 2 * few, f"a frame at a million samples, over one at a thousand (at most 2): {many / few:.2f}"
    )
    for view in views:
        view.close()

    view, priors = View(open_lab("bayes", workspace)), cycle(k / 100 for k in range(2, 50))
    (alone,) = medians(move := lambda: setattr(view.controls["prior"], "value", next(priors)))
    others = [View(open_lab(name, workspace)) for name in ("lln", "kl", "dropout") * 3]
    print(f"     a frame with {len(others) + 1} labs open, over one alone: {medians(move)[0] / alone:.2f}")


class Kernel:
    def __init__(self, folder: str) -> None:
        self.manager, self.client = start_new_kernel(kernel_name="bpl-chambers", cwd=folder)
        # A drag is read only once it is over, and a full queue would drop its last frames.
        self.client.iopub_channel.socket.rcvhwm = 0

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

    def move(self, widget: str, value: float) -> None:
        state = {"method": "update", "state": {"value": value}, "buffer_paths": []}
        self.send("comm_msg", {"comm_id": widget, "data": state})

    def play(self, button: str, clock: str) -> list[float]:
        """The seconds from each beat to its frame. Unlike a browser, this never waits for an answer."""
        self.send(
            "comm_msg", {"comm_id": button, "data": {"method": "custom", "content": {"event": "click"}}}
        )
        sent = []
        for beat in range(1, 61):
            time.sleep(BEAT_MS / 1000)
            sent.append(time.time())
            self.move(clock, beat)
        self.send(
            "comm_msg", {"comm_id": button, "data": {"method": "custom", "content": {"event": "click"}}}
        )
        drawn, state = [], {}
        while state.get("description") != "Play":
            message = self.client.get_iopub_msg(timeout=60)
            state = message["content"].get("data", {}).get("state", {})
            if "the mean is" in str(state.get("value")):
                drawn.append(message["header"]["date"].timestamp())
        return [next((at for at in drawn if at > beat), drawn[-1]) - beat for beat in sent]

    def drag(self, slider: str, priors: list[float], gap: float) -> tuple[int, float]:
        """How many frames the moves drew, and the seconds from the last move to its own frame."""
        for prior in priors:
            time.sleep(gap)
            self.move(slider, prior)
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


def widget(messages: list[dict[str, Any]], trait: str, value: str) -> str:
    opened = (message["content"] for message in messages if message["msg_type"] == "comm_open")
    return next(each["comm_id"] for each in opened if each["data"]["state"].get(trait) == value)


def in_a_kernel(kernel: Kernel, targets: Targets) -> None:
    lines = {"lln": "]lab lln runs=40 n=1"} | {name: f"]lab {name}" for name in ("bayes", "kl", "dropout")}
    opened = {name: kernel.run(line, name) for name, line in lines.items()}
    targets.hold(
        kernel.megabytes < 250, f"kernel memory with four labs open (under 250 MB): {kernel.megabytes:.0f} MB"
    )

    slider = widget(opened["bayes"], "description", "prior P(sick)")
    one = statistics.median(kernel.drag(slider, [0.9 + k / 1000], 0.1)[1] for k in range(9))
    print("wait for the picture after a drag's last move, over the wait after a single move (at most 5)")
    for count in (60, 600):
        drawn, wait = kernel.drag(slider, [k / 1000 for k in range(1, count + 1)], 1 / 120)
        targets.hold(
            wait <= 5 * one, f"{count:3} moves at 120 a second: {wait / one:.1f}   ({drawn} frames drawn)"
        )

    waits = kernel.play(
        widget(opened["lln"], "description", "Play"), widget(opened["lln"], "_model_name", "PlayModel")
    )
    first, last = (1000 * statistics.median(part) for part in (waits[:10], waits[-10:]))
    targets.hold(
        last < BEAT_MS,
        f"wait for a frame of 40 animated runs (under one beat, {BEAT_MS} ms): "
        f"{first:.0f} ms at first, {last:.0f} ms after {len(waits)} beats",
    )

    sizes = []
    for reruns in (10, 100):
        for _ in range(reruns):
            kernel.run("]lab kl", "kl")
        sizes.append(kernel.megabytes)
    grown = sizes[1] / sizes[0]
    targets.hold(
        grown < 1.1, f"memory after 100 more reruns of a lab's cell, over before (under 1.1): {grown:.3f}"
    )


if __name__ == "__main__":
    held = Targets()
    frames(sys.argv[1:] or list(lab_files()), held)
    if not sys.argv[1:]:
        growth(held)
        with tempfile.TemporaryDirectory() as scratch:
            running = Kernel(scratch)
            try:
                in_a_kernel(running, held)
            finally:
                running.client.stop_channels()
                running.manager.shutdown_kernel(now=True)
    held.exit()
