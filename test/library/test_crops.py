import cv2
import numpy as np
import pytest

from heel.crops import crop, quick_crop
from heel.geometry import Box
from heel.trackers.crops import grey_crop
from support.stage import WALL


def test_whole_pixels_at_full_size_are_a_slice():
    assert np.array_equal(crop(WALL, Box(10, 20, 30, 40), (30, 40)), WALL[20:60, 10:40])


def test_edge_pixels_repeat_outside():
    padded = np.pad(WALL, ((5, 0), (7, 0), (0, 0)), mode="edge")
    assert np.array_equal(crop(WALL, Box(-7, -5, 20, 20), (20, 20)), padded[:20, :20])


@pytest.mark.parametrize("width", [5.0, 16.0, 100.5])
def test_each_sample_is_centred_on_its_share_of_the_box(width):
    columns = np.tile(np.arange(200, dtype=np.float32) + 0.5, (200, 1))
    patch = crop(columns, Box(20.25, 30, width, width), (16, 16))
    assert np.allclose(patch, 20.25 + (np.arange(16) + 0.5) * width / 16, atol=1 / 32)


def test_shrinking_by_four_is_the_mean_of_each_block():
    image = np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8)
    means = image.reshape(16, 4, 16, 4).mean(axis=(1, 3))
    assert np.abs(crop(image, Box(0, 0, 64, 64), (16, 16)) - means).max() <= 1


@pytest.mark.parametrize("size", [(16, 48), (60, 90)])
def test_a_quick_crop_is_a_crop_of_the_whole_pixels_in_view(size):
    quick = quick_crop(WALL, Box(-9, 20.3, 99.4, 150), size)
    assert np.abs(quick.astype(int) - crop(WALL, Box(0, 20, 90, 150), size)).max() <= 2
    assert (quick_crop(WALL, Box(900, -50, 0.1, 0.1), size) == WALL[0, -1]).all()


def test_grey_crop():
    grey = cv2.cvtColor(WALL, cv2.COLOR_BGR2GRAY)
    assert np.array_equal(grey_crop(WALL, Box(3, 4, 10, 12), (10, 12)), grey[4:16, 3:13])
