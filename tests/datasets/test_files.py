"""Users' own files are read exactly, and a faulty one is named with its fault."""

import gzip
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from bpl_kernel import datasets
from bpl_kernel.datasets import DataError, folders, formats

random = np.random.default_rng(0)
IMAGES = random.integers(0, 256, (5, 4, 3), np.uint8)
LABELS = np.array([3, 1, 4, 1, 5], np.uint8)
COLOUR = random.integers(0, 256, (5, 32, 32, 3), np.uint8)
CIFAR = b"".join(
    bytes([label]) + image.transpose(2, 0, 1).tobytes() for image, label in zip(COLOUR, LABELS, strict=True)
)
FLOW = random.normal(size=(8, 12, 2)).astype(np.float32)


def idx(array):
    return bytes([0, 0, 8, array.ndim]) + struct.pack(f">{array.ndim}I", *array.shape) + array.tobytes()


def flo(flow):
    return struct.pack("<f2i", 202021.25, flow.shape[1], flow.shape[0]) + flow.astype("<f4").tobytes()


def pair(folder, names=("1_flow.flo", "1_img1.png", "1_img2.png"), flow=FLOW):
    (folder / names[0]).write_bytes(flo(flow))
    for name, level in zip(names[1:], (51, 102), strict=True):
        Image.new("RGB", flow.shape[1::-1], (level,) * 3).save(folder / name)


def test_idx_files_are_read_gzipped_or_not(tmp_path):
    (tmp_path / "train-images-idx3-ubyte.gz").write_bytes(gzip.compress(idx(IMAGES)))
    (tmp_path / "train-labels.idx1-ubyte").write_bytes(idx(LABELS))
    (tmp_path / "._train-labels.idx1-ubyte").write_bytes(b"metadata")
    parts = datasets.idx(tmp_path)
    assert list(parts) == ["train"]
    assert_allclose(parts["train"].x[..., 0], IMAGES / 255, rtol=1e-6)
    assert_array_equal(parts["train"].y, LABELS)
    assert len(datasets.idx(tmp_path, limit=2)["train"]) == 2


@pytest.mark.parametrize(
    ("suffix", "images", "fault"),
    [
        ("", b"", "truncated.*header alone"),
        ("", idx(IMAGES)[:-1], "truncated.*5×4×3 needs 76"),
        ("", idx(IMAGES) + b"x", "too long"),
        ("", b"<html>", "not an IDX file"),
        ("", idx(LABELS), "has 1 axes"),
        ("", b"\0\0\x0d\x03", "only unsigned bytes"),
        ("", b"\0\0\x08\x03" + b"\xff" * 12, "truncated"),
        ("", idx(IMAGES[:0]), "holds nothing"),
        ("", idx(IMAGES[:4]), "4 images, but .* 5 labels"),
        (".gz", gzip.compress(idx(IMAGES), mtime=0)[:-12], "gzip stream ends early"),
        (".gz", idx(IMAGES), "not valid gzip"),
    ],
)
def test_a_faulty_idx_file_is_named(tmp_path, suffix, images, fault):
    (tmp_path / f"t10k-images-idx3-ubyte{suffix}").write_bytes(images)
    (tmp_path / "t10k-labels-idx1-ubyte").write_bytes(idx(LABELS))
    with pytest.raises(DataError, match=f"t10k-images-idx3-ubyte.*{fault}"):
        datasets.idx(tmp_path)


def test_images_without_labels_are_refused(tmp_path):
    (tmp_path / "train-images-idx3-ubyte").write_bytes(idx(IMAGES))
    with pytest.raises(DataError, match="no file of labels"):
        datasets.idx(tmp_path)


@pytest.mark.parametrize("load", [datasets.idx, datasets.cifar, datasets.flo])
def test_a_missing_or_empty_folder_is_named(tmp_path, load):
    with pytest.raises(DataError, match=r"Cannot open the folder .*absent"):
        load(tmp_path / "absent")
    with pytest.raises(DataError, match="has no"):
        load(tmp_path)


def test_too_much_data_is_refused(tmp_path, monkeypatch):
    (tmp_path / "test_batch.bin").write_bytes(CIFAR)
    monkeypatch.setattr(folders, "MAX_NUMBERS", 10_000)
    with pytest.raises(DataError, match="limit=N"):
        datasets.cifar(tmp_path)
    assert len(datasets.cifar(tmp_path, limit=3)["test"]) == 3
    (tmp_path / "zeros.gz").write_bytes(gzip.compress(bytes(100_000)))
    monkeypatch.setattr(formats, "MAX_BYTES", 10_000)
    with pytest.raises(DataError, match="more than 10,000 bytes"):
        formats.read_idx(tmp_path / "zeros.gz", 3)


def test_cifar_batches_are_joined_with_the_channels_last(tmp_path):
    for name in ("data_batch_1.bin", "data_batch_2.bin", "test_batch.bin"):
        (tmp_path / name).write_bytes(CIFAR)
    parts = datasets.cifar(tmp_path)
    assert_allclose(parts["test"].x, COLOUR / 255, rtol=1e-6)
    assert_array_equal(parts["train"].y, np.tile(LABELS, 2))


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        (b"", "empty"),
        (CIFAR[:-73], "3,000 bytes into record 5"),
        (b"\x2a" + CIFAR[1:], "record 1 has the label 42"),
    ],
    ids=["empty", "truncated", "label"],
)
def test_a_faulty_cifar_batch_is_named(tmp_path, data, fault):
    (tmp_path / "test_batch.bin").write_bytes(data)
    with pytest.raises(DataError, match=rf"test_batch\.bin.*{fault}"):
        datasets.cifar(tmp_path)


@pytest.mark.parametrize(
    "names",
    [
        ("00001_flow.flo", "00001_img1.ppm", "00001_img2.ppm"),
        ("flow10.flo", "frame10.png", "frame11.png"),
        ("frame_0009.flo", "frame_0009.png", "frame_0010.png"),
    ],
)
def test_a_flow_is_paired_with_its_pictures(tmp_path, names):
    pair(tmp_path, names)
    found = datasets.flo(tmp_path)["test"]
    assert_allclose(found.x[0, 0, 0], [0.2, 0.4], rtol=1e-6)
    assert_array_equal(found.y[0], FLOW)


@pytest.mark.parametrize(
    ("flows", "pictures", "names"),
    [
        ("training/flow", "training/clean", ("frame_0001.flo", "frame_0001.png", "frame_0002.png")),
        ("other-gt-flow", "other-data", ("flow10.flo", "frame10.png", "frame11.png")),
    ],
)
def test_published_layouts_load_from_any_level(tmp_path, flows, pictures, names):
    for scene in ("alley", "cave"):
        for folder in (flows, pictures):
            (tmp_path / folder / scene).mkdir(parents=True)
        pair(tmp_path / pictures / scene, names)
        (tmp_path / pictures / scene / names[0]).rename(tmp_path / flows / scene / names[0])
    for start, count in (("", 2), (flows, 2), (f"{flows}/cave", 1)):
        assert_array_equal(datasets.flo(tmp_path / start)["test"].y, [FLOW] * count)


def test_emnist_is_turned_upright(tmp_path):
    (tmp_path / "emnist-letters-test-images-idx3-ubyte").write_bytes(idx(IMAGES.transpose(0, 2, 1)))
    (tmp_path / "emnist-letters-test-labels-idx1-ubyte").write_bytes(idx(LABELS))
    assert_allclose(datasets.idx(tmp_path)["test"].x[..., 0], IMAGES / 255, rtol=1e-6)


def test_shrinking_scales_the_flow_and_skips_unknown_pixels(tmp_path):
    flow = np.full((8, 8, 2), [4, -2], np.float32)
    flow[0, 0, 0] = flow[2:4, 2:4, 1] = 1e10
    pair(tmp_path, flow=flow)
    found = datasets.flo(tmp_path, shrink=2)["test"]
    assert np.argwhere(~found.known[0]).tolist() == [[1, 1]]
    assert_allclose(found.y[found.known], [[2, -1]] * 15)
    with pytest.raises(DataError, match="shrunk 3 times"):
        datasets.flo(tmp_path, shrink=3)


def test_pairs_of_different_sizes_are_cut_to_the_smallest(tmp_path):
    pair(tmp_path)
    pair(tmp_path, ("2_flow.flo", "2_img1.png", "2_img2.png"), FLOW.transpose(1, 0, 2))
    assert datasets.flo(tmp_path)["test"].y.shape == (2, 8, 8, 2)


@pytest.mark.parametrize(
    ("name", "data", "fault"),
    [
        ("1_flow.flo", flo(FLOW)[:-4], "truncated"),
        ("1_flow.flo", b"PIE", "header alone"),
        ("1_flow.flo", b"\x89PNG" + bytes(20), r"not a \.flo file"),
        ("1_flow.flo", b"PIEH" + struct.pack("<2i", -1, 4), "impossible size"),
        ("1_flow.flo", flo(FLOW[:4]), "is 12×8, but .* is 12×4"),
        ("1_img2.png", b"not a picture", r"Cannot read the picture .*1_img2\.png"),
        ("2_flow.flo", flo(FLOW), r"needs a picture beside it named 2_img1\.png"),
        ("motion.flo", flo(FLOW), "Cannot tell which pictures"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_flow_is_named(tmp_path, name, data, fault):
    pair(tmp_path)
    (tmp_path / name).write_bytes(data)
    with pytest.raises(DataError, match=fault):
        datasets.flo(tmp_path)
