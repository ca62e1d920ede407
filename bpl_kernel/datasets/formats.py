"""Reads single IDX, CIFAR-10 and .flo files, and names the fault in one that is truncated or wrong."""

import gzip
import math
import struct
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .examples import DataError, Floats

MAX_BYTES = 1 << 30
CIFAR_RECORD = 1 + 3 * 32 * 32
FLO_TAG = b"PIEH"


def read_idx(path: Path, axes: int) -> NDArray[np.uint8]:
    """The bytes of an IDX file, which must have this many axes: 3 for images, 1 for labels."""
    data = _contents(path)
    header = 4 + 4 * axes
    if len(data) >= 4:
        if data[:2] != b"\0\0":
            raise DataError(f"{path} is not an IDX file: it starts with {data[:4]!r}, not two zero bytes.")
        if data[2] != 0x08:
            raise DataError(f"{path} has IDX type 0x{data[2]:02X}; only unsigned bytes (0x08) are read.")
        if data[3] != axes:
            holding = "images" if axes == 3 else "labels"
            raise DataError(f"{path} has {data[3]} axes, and a file of {holding} has {axes}.")
    if len(data) < header:
        raise DataError(f"{path} is truncated: it has {len(data)} bytes, and the header alone is {header}.")
    shape = struct.unpack(f">{axes}I", data[4:header])
    if 0 in shape:
        raise DataError(f"{path} holds nothing: its header gives the shape {_times(shape)}.")
    _check_length(path, len(data), header + math.prod(shape), shape)
    return np.frombuffer(data, np.uint8, offset=header).reshape(shape)


def read_cifar(path: Path) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The images (example, row, column, channel) and labels of one CIFAR-10 binary batch."""
    data = _contents(path)
    if not data:
        raise DataError(f"{path} is empty.")
    if extra := len(data) % CIFAR_RECORD:
        raise DataError(
            f"{path} is truncated or is not a CIFAR-10 binary batch: it ends {extra:,} bytes into "
            f"record {len(data) // CIFAR_RECORD + 1:,}, and a record is {CIFAR_RECORD:,} bytes."
        )
    records = np.frombuffer(data, np.uint8).reshape(-1, CIFAR_RECORD)
    labels = records[:, 0]
    if (labels > 9).any():
        bad = int(np.argmax(labels > 9))
        raise DataError(
            f"{path} is not a CIFAR-10 binary batch: "
            f"record {bad + 1:,} has the label {labels[bad]}, not 0 to 9."
        )
    return records[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1), labels


def read_flo(path: Path) -> Floats:
    """The flow in a Middlebury .flo file: row, column, then right and down. An unknown flow is NaN."""
    data = _contents(path)
    if len(data) >= 4 and data[:4] != FLO_TAG:
        raise DataError(f"{path} is not a .flo file: it starts with {data[:4]!r}, not {FLO_TAG!r}.")
    if len(data) < 12:
        raise DataError(f"{path} is truncated: it has {len(data)} bytes, and the header alone is 12.")
    width, height = struct.unpack("<2i", data[4:12])
    if width < 1 or height < 1:
        raise DataError(f"{path} has an impossible size: {width} wide and {height} high.")
    _check_length(path, len(data), 12 + 8 * width * height, (height, width))
    flow = np.frombuffer(data, "<f4", offset=12).reshape(height, width, 2).astype(np.float32)
    # The format marks an unknown flow with a component above 10⁹.
    flow[~(np.abs(flow) <= 1e9).all(axis=-1)] = np.nan
    return flow


def _contents(path: Path) -> bytes:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = b"" if path.stat().st_size > MAX_BYTES else file.read(MAX_BYTES + 1)
            if max(len(data), path.stat().st_size) > MAX_BYTES:
                raise DataError(f"{path} holds more than {MAX_BYTES:,} bytes, the most that is read.")
    except EOFError:
        raise DataError(f"{path} is truncated: its gzip stream ends early. Download it again.") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise DataError(f"{path} is not valid gzip data: {error}.") from None
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from None
    return data


def _check_length(path: Path, found: int, expected: int, shape: tuple[int, ...]) -> None:
    if found != expected:
        fault = "is truncated" if found < expected else "is too long"
        raise DataError(
            f"{path} {fault}: it has {found:,} bytes, and its header's {_times(shape)} needs {expected:,}."
        )


def _times(shape: tuple[int, ...]) -> str:
    return "×".join(map(str, shape))
