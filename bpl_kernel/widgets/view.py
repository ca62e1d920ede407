"""A lab as live widgets: its controls, its picture and its words, kept in step."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets
from traitlets import Unicode

from bpl_kernel.controls.settings import Button, Choice, LabError, Play, Setting, Slider
from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.widgets.catalogue import fault
from bpl_kernel.widgets.lab import Frame, Lab
from bpl_kernel.widgets.layout import HEIGHT, WIDTH
from bpl_kernel.widgets.picture import Picture
from bpl_kernel.widgets.report import (
    STYLE,
    asleep_html,
    notice_html,
    offer_html,
    report_html,
    still,
    title_html,
)

# Moves that queue up behind a frame share the next one. It waits REST seconds, and then until no move has
# come for QUIET, which shows that the queue is empty; but a picture is never older than STALE.
REST, QUIET, STALE = 0.02, 0.005, 0.25
BEAT_MS = 100


class _Image(ipywidgets.Image):  # type: ignore[misc]
    """The image widget has no alt text, so screen readers take its tooltip, which needs a `description`."""

    description = Unicode("").tag(sync=True)


def explained(error: BaseException) -> str:
    """What to tell a person about an error from a lab."""
    if not isinstance(error, Exception) or (isinstance(error, BplError) and error.kind == "INTERRUPT"):
        return "The lab was interrupted. Move a control to go on."
    return str(error) if isinstance(error, LabError | BplError) else f"The lab has a fault. {fault(error)}"


class View:
    def __init__(self, lab: Lab, name: str = "NAME", exercise: str = "") -> None:
        self.lab = lab
        self._name, self._exercise = name, exercise
        self.picture = Picture()
        self.frame = self._draw()  # first, so that a lab which cannot open leaves no widgets behind
        self._made: list[Any] = []
        self._drawn_at, self._offers = 0.0, 0
        self._timer: asyncio.TimerHandle | None = None
        # The browser beats time, and sends no beat until the kernel has answered the last. So a busy kernel
        # or a slow line makes an animation slower but never behind, and a closed page stops it.
        self.clock = self._make(ipywidgets.Play, "chambers-clock", interval=BEAT_MS, max=10**9)
        self.clock.observe(lambda _: self._beat(), "value")
        self._playing: Play | None = None
        self.controls = {control.name: self._control(control) for control in lab.controls}
        self.boxes = {each.name: self._box(each) for each in lab.controls if isinstance(each, Slider)}
        self.rows = self.controls | {
            name: self._make(ipywidgets.Box, "chambers-slider", children=[self.controls[name], box])
            for name, box in self.boxes.items()
        }
        self._asleep = self._make(ipywidgets.HTML, "chambers-asleep-note")
        self.images: list[Any] = []
        self.words = self._make(ipywidgets.HTML)
        buttons = [self.controls[each.name] for each in lab.controls if isinstance(each, Button)]
        settings = [widget for widget in self.rows.values() if widget not in buttons]
        self.offer = self._make(ipywidgets.HTML, "chambers-offer")
        if exercise:
            self.use = self._make(
                ipywidgets.Button, "chambers-use", description="Use as my answer", button_style="primary"
            )
            self.use.on_click(lambda _: self._offer())
            buttons += [self.use, self.offer]
        self._panels = self._make(ipywidgets.Box, "chambers-row", "chambers-panels")
        self._publish()
        parts = [
            self._make(ipywidgets.HTML, value=STYLE + title_html(lab.title)),
            self._asleep,
            self._make(ipywidgets.Box, "chambers-row", "chambers-controls", children=settings),
            self._make(ipywidgets.Box, "chambers-row", "chambers-controls", children=buttons),
            self._panels,
            self.words,
            self.clock,
        ]
        self._root = self._make(ipywidgets.VBox, "chambers-lab", "chambers-live", children=parts)

    def bundles(self) -> list[dict[str, Any]]:
        """Two outputs: the widgets, then a still picture.

        An exporter that knows of widgets drops the rest of their bundle, even where it cannot run them.
        """
        live = self._root._repr_mimebundle_() | {"text/plain": "Run this cell in JupyterLab to move the lab."}
        return [live, still(self.lab.title, self.frame, self.picture)]

    def close(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        for widget in reversed(self._made):
            for part in (widget, widget.layout, getattr(widget, "style", None)):
                if part is not None:
                    part.close()
        self._made.clear()

    def _offer(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._refresh()
        self._offers += 1
        self.offer.value = offer_html(self._exercise, self.lab.typed_settings(), self._offers)

    def _make(self, kind: Any, *classes: str, **traits: Any) -> Any:
        self._made.append(kind(_dom_classes=classes, **traits))
        return self._made[-1]

    def _control(self, control: Setting | Button) -> Any:
        if isinstance(control, Play):
            button = self._make(ipywidgets.Button, description=control.label)
            button.on_click(lambda _: self._play(None if self._playing == control else control))
            return button
        if isinstance(control, Button):
            button = self._make(ipywidgets.Button, description=control.label)
            button.on_click(lambda _: self._act(partial(self.lab.press, control.name)))
            return button
        traits: dict[str, Any] = {"description": control.label, "value": self._position(control)}
        if isinstance(control, Slider):
            kind = ipywidgets.IntSlider if isinstance(control.step, int) else ipywidgets.FloatSlider
            traits |= {"min": control.low, "max": control.high, "step": control.step, "readout": False}
        elif isinstance(control, Choice):
            kind = ipywidgets.Dropdown
            traits["options"] = [(words, value) for value, words in control.options.items()]
        else:
            kind, traits["indent"] = ipywidgets.Checkbox, False
        widget = self._make(kind, style={"description_width": "120px"}, **traits)
        widget.observe(lambda change: self._moved(control, change["new"]), "value")
        return widget

    def _play(self, playing: Play | None) -> None:
        self._playing, self.clock.playing = playing, playing is not None
        for control in self.lab.controls:
            if isinstance(control, Play):
                self.controls[control.name].description = "Pause" if control == playing else control.label

    def _beat(self) -> None:
        def step(control: Play) -> None:
            if not (self.lab.is_shown(control) and self.lab.press(control.name)):
                self._play(None)

        if self._playing:
            self._act(partial(step, self._playing))

    def _box(self, slider: Slider) -> Any:
        """Where a slider's number is shown and typed. Its own readout would round what is typed to a step."""
        text = slider.written(self.lab[slider.name])
        box = self._make(ipywidgets.Text, description=slider.label, value=text, continuous_update=False)
        box.observe(lambda change: self._typed(slider, change["new"]), "value")
        return box

    def _typed(self, slider: Slider, text: str) -> None:
        if text == slider.written(self.lab[slider.name]):
            return
        try:
            value = slider.read(text.strip())
        except LabError as error:
            self._sync_controls()
            self.words.value = notice_html(str(error)) + report_html(self.frame)
        else:
            self._act(partial(self.lab.move, slider.name, value))

    def _position(self, control: Setting) -> Any:
        """A browser would round a value between a slider's steps, and report that as a move."""
        value = self.lab[control.name]
        return control.nearest(value) if isinstance(control, Slider) else value

    def _is_at(self, control: Setting, value: Any) -> bool:
        """A browser also sends back a slider's own position, changed in its last bits."""
        if isinstance(control, Slider):
            return bool(abs(value - self._position(control)) < control.step * 1e-6)
        return bool(value == self.lab[control.name])

    def _moved(self, control: Setting, value: Any) -> None:
        if not self._is_at(control, value):
            self._act(partial(self.lab.move, control.name, value))

    def _act(self, action: Callable[[], object]) -> None:
        if self._timer is not None:
            self._timer.cancel()
        waiting, self._timer = self._timer is not None, None
        if not self._guarded(action):
            return
        age = time.monotonic() - self._drawn_at
        if age < (STALE if waiting else REST) and (loop := _running_loop()):
            self._timer = loop.call_later(max(REST - age, QUIET), self._refresh)
        else:
            self._refresh()

    def _refresh(self) -> None:
        def redraw() -> None:
            self.frame = self._draw()
            self._publish()

        self._timer = None
        if not self._guarded(redraw):
            self._sync_controls()
        self._drawn_at = time.monotonic()

    def _guarded(self, action: Callable[[], object]) -> bool:
        """An error in a callback would reach only the server's log, so it is shown in the lab."""
        try:
            action()
        except (Exception, KeyboardInterrupt) as error:
            self.words.value = notice_html(explained(error))
            self._panels.layout.visibility = "hidden"
            self._play(None)
            return False
        return True

    def _draw(self) -> Frame:
        frame = self.lab.show()
        self.picture.draw(frame.panels)
        return frame

    def _publish(self) -> None:
        self._sync_controls()
        frame = self.frame
        for index, panel in enumerate(frame.panels):
            png, words = self.picture.png(index), f"{panel.title}. {frame.description}"
            if index == len(self.images):
                self.images.append(self._make(_Image, value=png, tooltip=words, width=WIDTH, height=HEIGHT))
            with self.images[index].hold_sync():
                self.images[index].value, self.images[index].tooltip = png, words
        self._panels.children = self.images[: len(frame.panels)]
        self._panels.layout.visibility = None
        self.words.value = report_html(frame)

    def _sync_controls(self) -> None:
        for control in self.lab.controls:
            widget = self.controls[control.name]
            self.rows[control.name].layout.display = None if self.lab.is_shown(control) else "none"
            if not isinstance(control, Button) and not self._is_at(control, widget.value):
                widget.value = self._position(control)
            if isinstance(control, Slider):
                self.boxes[control.name].value = control.written(self.lab[control.name])
        self.offer.value = ""
        self._asleep.value = asleep_html(self._name, self.lab.reopening(), self._exercise)


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
