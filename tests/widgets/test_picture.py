import io

import numpy as np
import pytest
from PIL import Image

from bpl_kernel.widgets import ORANGE, LabError, Panel, Picture


def panels(height, top=1):
    left, right = Panel("Left", y=(0, top)), Panel("Right", bare=True)
    left.bars([0.3, 0.7], [height, np.inf], width=0.2, hatch="//", label="bars")
    left.band([0, 1], 0, height, ORANGE)
    right.image([[0, height], [1, 0.5]])
    right.dots(height, 0.5, label="dot")
    right.text(0.5, height, f"${height}\n\nhigh")
    return [left, right]


def pixels(png):
    Image.open(io.BytesIO(png)).verify()
    return np.asarray(Image.open(io.BytesIO(png)))


@pytest.mark.parametrize("top", [1, 2])
def test_a_frame_keeps_nothing_of_the_one_before(top):
    reused, fresh = Picture(), Picture()
    reused.draw(panels(0.9))
    before = reused.png()
    reused.draw(panels(0.2, top))
    fresh.draw(panels(0.2, top))
    assert reused.png() == fresh.png() != before


def test_the_png_holds_the_canvas_at_double_density():
    picture = Picture()
    picture.draw(panels(0.5))
    canvas = picture.pixels()
    assert canvas.shape == (560, 1440, 4)
    assert (pixels(picture.png()) == canvas).all()
    assert (pixels(picture.png(1)) == canvas[:, 720:]).all()


def test_a_frame_without_panels_is_refused():
    with pytest.raises(LabError, match="1 to 4 panels"):
        Picture().draw([])
