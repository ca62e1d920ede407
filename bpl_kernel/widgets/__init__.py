"""What labs are made of. Importing this package imports matplotlib."""

from bpl_kernel.controls.settings import (
    Button,
    Choice,
    LabError,
    Play,
    Slider,
    Toggle,
    read_count,
    read_number,
)
from bpl_kernel.widgets.catalogue import open_lab, summaries
from bpl_kernel.widgets.lab import Frame, Lab
from bpl_kernel.widgets.palette import BLUE, GREEN, GREY, INK, ORANGE, PALE, PURPLE
from bpl_kernel.widgets.panel import Panel
from bpl_kernel.widgets.picture import Picture
from bpl_kernel.widgets.student import Use
from bpl_kernel.widgets.text import exact, number, percent

__all__ = [
    "BLUE",
    "GREEN",
    "GREY",
    "INK",
    "ORANGE",
    "PALE",
    "PURPLE",
    "Button",
    "Choice",
    "Frame",
    "Lab",
    "LabError",
    "Panel",
    "Picture",
    "Play",
    "Slider",
    "Toggle",
    "Use",
    "exact",
    "number",
    "open_lab",
    "percent",
    "read_count",
    "read_number",
    "summaries",
]
