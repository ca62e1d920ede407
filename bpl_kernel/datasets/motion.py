"""Makes pairs of pictures with a known flow, by moving photographs, and shrinks measured pairs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from .examples import DataError, Examples, Floats

# The most that a picture slides each way, in pixels.
SHIFT = 1.5
# The most that rotation, zoom and shear each add at a picture's edge, in pixels.
WARP = 0.25
# The standard deviation of the camera noise that each picture gets, about one grey level.
NOISE = 0.004
# A flow network halves a picture twice, so the sides of its input are multiples of 4.
MULTIPLE = 4


def moved(photographs: Sequence[Floats], count: int, size: int, seed: int) -> Examples:
    """Square patches of the photographs in turn, each before and after a random affine motion."""
    random = np.random.default_rng(seed)
    x = np.empty((count, size, size, 2), np.float32)
    grid = np.moveaxis(np.indices((size, size))[::-1], 0, -1)
    from_centre = (grid - (size - 1) / 2) / (size / 2)
    flow = random.uniform(-SHIFT, SHIFT, (count, 1, 1, 2)) + from_centre @ random.uniform(
        -WARP, WARP, (count, 1, 2, 2)
    )
    margin = SHIFT + 2 * WARP + 1
    for index, photograph in enumerate(photographs):
        mine = slice(index, None, len(photographs))
        room = np.array(photograph.shape[::-1]) - size - margin
        places = grid + random.uniform(margin, room, (len(x[mine]), 1, 1, 2))
        # What the first picture shows at p, the second shows at p + flow.
        both = np.stack([places + flow[mine], places], axis=-2)
        x[mine] = ndimage.map_coordinates(photograph, [both[..., 1], both[..., 0]], order=3, mode="mirror")
    x += random.normal(0, NOISE, x.shape).astype(np.float32)
    return Examples(x.clip(0, 1), flow.astype(np.float32))


def shrunk(first: Floats, second: Floats, flow: Floats, factor: int) -> Examples:
    """One measured pair, `factor` times smaller. A block whose flow is mostly NaN stays unknown."""
    rows, columns = (side // (factor * MULTIPLE) * MULTIPLE for side in first.shape)
    if not rows or not columns:
        raise DataError(
            f"A {first.shape[1]}×{first.shape[0]} picture shrunk {factor} times "
            f"has a side under {MULTIPLE} pixels."
        )

    def block_means(picture: NDArray[np.floating]) -> Floats:
        blocks = picture[: rows * factor, : columns * factor].reshape(rows, factor, columns, factor, -1)
        return np.asarray(blocks.mean(axis=(1, 3)), np.float32)

    measured = block_means(np.asarray(np.isfinite(flow).all(axis=-1), np.float32))
    known = measured[..., 0] >= 0.5
    y = block_means(np.nan_to_num(flow)) / np.maximum(measured, 0.5) / factor * known[..., None]
    # Blurring first keeps fine texture from turning into false patterns that move the wrong way.
    blurred = [ndimage.gaussian_filter(picture, (factor - 1) / 2) for picture in (first, second)]
    return Examples(block_means(np.stack(blurred, axis=-1))[None], y[None].astype(np.float32), known[None])


def grey(picture: NDArray[np.uint8]) -> Floats:
    """The brightness of a grey or colour picture, from 0 to 1."""
    levels = picture @ np.array([0.299, 0.587, 0.114]) if picture.ndim == 3 else picture
    return np.asarray(levels / 255, np.float32)
