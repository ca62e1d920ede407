"""Finds a user's own data set in a folder, under the file names that it is published with."""

import re
from pathlib import Path

import numpy as np
from PIL import Image

from .examples import DataError, Examples, Floats, pixels
from .formats import read_cifar, read_flo, read_idx
from .motion import grey, shrunk

# The most numbers that one part of a data set may hold: 1 GB of 32-bit floats.
MAX_NUMBERS = 1 << 28
PICTURES = (".png", ".ppm", ".jpg", ".jpeg")
# Sintel and Middlebury keep a scene's flows in one folder and its pictures in another beside it.
PICTURE_FOLDERS = {"flow": ("clean", "final"), "other-gt-flow": ("other-data", "other-data-gray")}
FLOW_DEPTH = 3  # as in training/flow/SCENE


def idx(folder: Path, limit: int | None = None) -> dict[str, Examples]:
    """MNIST or its like: `train-images-idx3-ubyte`, `t10k-labels-idx1-ubyte` and so on, gzipped or not."""
    files = _files(folder)
    parts = {}
    for part, word in {"train": "train", "test": "(?:t10k|test)"}.items():
        images = _only(files, rf"{word}-images[-.]idx3-ubyte(\.gz)?$")
        labels = _only(files, rf"{word}-labels[-.]idx1-ubyte(\.gz)?$")
        if images and labels:
            x, y = read_idx(images, axes=3), read_idx(labels, axes=1)
            if len(x) != len(y):
                raise DataError(f"{images} has {len(x):,} images, but {labels} has {len(y):,} labels.")
            _check_size(folder, x[:limit].size)
            if images.name.lower().startswith("emnist"):
                x = x.transpose(0, 2, 1)  # EMNIST alone stores each image column by column
            parts[part] = Examples(pixels(x[:limit, :, :, None]), y[:limit].astype(np.int64))
        elif images or labels:
            missing = "labels" if images else "images"
            raise DataError(f"{images or labels} has no file of {missing} beside it.")
    if not parts:
        raise DataError(f"{folder} has no IDX files with names like train-images-idx3-ubyte.gz.")
    return parts


def cifar(folder: Path, limit: int | None = None) -> dict[str, Examples]:
    """The binary version of CIFAR-10: `data_batch_1.bin` and its fellows, and `test_batch.bin`."""
    inner = folder / "cifar-10-batches-bin"
    files = _files(inner if inner.is_dir() else folder)
    parts = {}
    for part, pattern in {"train": r"data_batch_\d+\.bin", "test": r"test_batch\.bin"}.items():
        if batches := [read_cifar(file) for file in files if re.fullmatch(pattern, file.name)]:
            x, y = (np.concatenate(column)[:limit] for column in zip(*batches, strict=True))
            _check_size(folder, x.size)
            parts[part] = Examples(pixels(x), y.astype(np.int64))
    if not parts:
        raise DataError(
            f"{folder} has no data_batch_1.bin or test_batch.bin. Use CIFAR-10's binary version, unpacked."
        )
    return parts


def flo(folder: Path, limit: int | None = None, shrink: int = 1) -> dict[str, Examples]:
    """The nearest .flo files in or below `folder`, with their pictures, all cut to the smallest's size."""
    found = (
        [f for f in _files(folder, depth) if f.suffix.lower() == ".flo"] for depth in range(FLOW_DEPTH + 1)
    )
    flows = next(filter(None, found), [])[:limit]
    if not flows:
        raise DataError(f"{folder} has no .flo files.")
    pairs = []
    for path in flows:
        flow = read_flo(path)
        first, second = (_picture(file, path, flow.shape[:2]) for file in _frames(path))
        pairs.append(shrunk(first, second, flow, shrink))
        _check_size(folder, len(flows) * min(pair.x.size for pair in (pairs[0], pairs[-1])))
    rows, columns = np.min([pair.x.shape[1:3] for pair in pairs], axis=0)
    x, y, known = (
        np.concatenate([getattr(pair, field)[:, :rows, :columns] for pair in pairs])
        for field in ("x", "y", "known")
    )
    return {"test": Examples(x, y, known)}


def _frames(flow: Path) -> list[Path]:
    """The two pictures of a flow, as FlyingChairs, Middlebury or Sintel names them."""
    if flow.stem.endswith("_flow"):
        stems = [flow.stem.removesuffix("flow") + name for name in ("img1", "img2")]
    elif match := re.fullmatch(r"(.*?)(\d+)", flow.stem):
        prefix = "frame" if match[1] == "flow" else match[1]
        stems = [f"{prefix}{int(match[2]) + step:0{len(match[2])}}" for step in (0, 1)]
    else:
        raise DataError(
            f"Cannot tell which pictures go with {flow}. "
            "Name it like 00001_flow.flo, flow10.flo or frame_0001.flo."
        )
    scene = flow.absolute().parent
    apart = [scene.parent.with_name(name) / scene.name for name in PICTURE_FOLDERS.get(scene.parent.name, ())]
    frames = []
    for stem in stems:
        paths = (place / (stem + suffix) for place in (flow.parent, *apart) for suffix in PICTURES)
        if not (found := [path for path in paths if path.is_file()]):
            elsewhere = "".join(f", or one in {place}," for place in apart[:1])
            raise DataError(f"{flow} needs a picture beside it{elsewhere} named {stem}.png, .ppm or .jpg.")
        frames.append(found[0])
    return frames


def _picture(path: Path, flow: Path, shape: tuple[int, ...]) -> Floats:
    try:
        with Image.open(path) as image:
            if image.size != shape[::-1]:
                raise DataError(
                    f"{path} is {image.width}×{image.height}, but {flow} is {shape[1]}×{shape[0]}."
                )
            if image.mode.startswith("I"):
                return np.asarray(image, np.float32) / np.float32(65535)
            return grey(np.asarray(image.convert("RGB")))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise DataError(f"Cannot read the picture {path}: {error}.") from None


def _files(folder: Path, depth: int = 0) -> list[Path]:
    """The files in `folder`, and in its folders to `depth` levels."""
    try:
        # Archives made on a Mac leave a hidden file of metadata beside each real one.
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise DataError(f"Cannot open the folder {folder}: {error.strerror}.") from None
    files = [path for path in paths if path.is_file()]
    return files + [file for path in paths if depth and path.is_dir() for file in _files(path, depth - 1)]


def _only(files: list[Path], pattern: str) -> Path | None:
    """The one file that matches. A file and its gzipped copy count as one."""
    found = [file for file in files if re.search(pattern, file.name)]
    if len({file.name.removesuffix(".gz") for file in found}) > 1:
        raise DataError(f"{found[0]} and {found[-1]} are from different data sets. Give each its own folder.")
    return found[0] if found else None


def _check_size(folder: Path, numbers: int) -> None:
    if numbers > MAX_NUMBERS:
        raise DataError(
            f"{folder} holds {numbers:,} pixel values, and the most that is loaded is {MAX_NUMBERS:,}. "
            "Add limit=N to take the first N examples."
        )
