"""The settings at which a lab tries a student's function, besides the one on screen."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

from bpl_kernel.controls.settings import Choice, Control, Slider, Toggle

MIXED = 24


def trials(controls: Sequence[Control], across: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Changes to a lab's settings, the plainest first: one menu, all controls at once, one slider's end.

    A menu or toggle may choose which function is wanted, so only those named in `across` change.
    """
    menus: dict[str, list[Any]] = {
        control.name: list(control.options) if isinstance(control, Choice) else [False, True]
        for control in controls
        if isinstance(control, Choice | Toggle) and control.name in across
    }
    sliders = [control for control in controls if isinstance(control, Slider)]
    yield from ({name: value} for name in across for value in menus[name])
    chance = random.Random(0)
    for _ in range(MIXED):
        yield {name: chance.choice(values) for name, values in menus.items()} | {
            slider.name: slider.nearest(slider.low + (slider.high - slider.low) * chance.uniform(0.05, 0.95))
            for slider in sliders
        }
    yield from ({slider.name: end} for slider in sliders for end in (slider.low, slider.high))
