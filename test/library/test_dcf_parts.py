"""Each mechanism of dcf against an independent reference or a constructed case."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from heel.crops import crop
from heel.geometry import Box
from heel.trackers.dcf import kernels
from heel.trackers.dcf.colour import ColourModel
from heel.trackers.dcf.fourier import Fourier
from heel.trackers.dcf.grid import CELLS, GRID, SHIFTS, Footprint
from heel.trackers.dcf.position import LABEL_SIGMA, PositionFilter, sample_of
from heel.trackers.dcf.size import ASPECT, SCALE, SizeFilter
from support.stage import START, WALL, scene

WHOLE = Fourier(CELLS, CELLS)


def noise(seed, *shape):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


def read_only(image):
    image = image.copy()
    image.flags.writeable = False
    return image


def test_the_transform_is_numpys_and_inverts():
    cells, places = noise(0, GRID, GRID, 3), np.arange(GRID)
    fourier = Fourier(places, places)
    spectrum = fourier.forward(cells)
    expected = np.fft.rfftn(cells, axes=(1, 0)).reshape(-1, 3)
    assert np.allclose(spectrum[:, 0] + 1j * spectrum[:, 1], expected, atol=1e-3)
    assert np.allclose(fourier.inverse(spectrum), cells, atol=1e-4)


def test_a_map_on_part_of_the_grid_transforms_as_if_padded():
    padded = np.zeros((GRID, GRID, 2), np.float32)
    padded[4:15, 20:25] = part = noise(1, 11, 5, 2)
    spectrum = Fourier(CELLS[4:15], CELLS[20:25]).forward(part)
    assert np.allclose(spectrum, WHOLE.forward(padded), atol=1e-4)


def test_the_filter_is_the_least_squares_solution_over_all_its_samples():
    footprint = Footprint(3.0, 5.0)
    position = PositionFilter(footprint)
    rows, columns, _ = position.weights.shape
    top, left = (GRID - rows) // 2, (GRID - columns) // 2
    # The label's spectrum is a Gaussian, cut off at the grid's highest frequency.
    variance, turns = (LABEL_SIGMA * footprint.side) ** 2, 2 * np.pi * np.fft.fftfreq(GRID)
    bump = np.fft.ifft(np.sqrt(2 * np.pi * variance) * np.exp(-variance * turns**2 / 2)).real
    matrix, wanted = np.diag(position.penalty.ravel().astype(float)), 0
    for seed, (dx, dy), rate, weight in [(2, (0, 0), 1.0, 0.75), (3, (2, -3), 0.25, 0.25)]:
        cells = 0.2 * noise(seed, GRID, GRID, kernels.CHANNELS)
        position.learn(WHOLE.forward(cells), dx, dy, rate, steps=40)
        patches = np.array(
            [
                np.roll(cells, (-top - y, -left - x), (0, 1))[:rows, :columns].ravel()
                for y, x in np.ndindex(GRID, GRID)
            ]
        )
        matrix += weight * patches.T @ patches
        wanted += weight * patches.T @ np.outer(np.roll(bump, dy), np.roll(bump, dx)).ravel()
    expected = np.linalg.solve(matrix, wanted)
    assert np.abs(position.weights.ravel() - expected).max() < 0.01 * np.abs(expected).max()


def test_what_lies_outside_the_image_does_not_count():
    cells = noise(4, GRID, GRID, kernels.CHANNELS)
    changed = cells.copy()
    changed[:, : GRID // 4] += 5
    over_the_edge, inside = Box(-25, 0, 100, 100), Box(0, 0, 100, 100)
    assert np.allclose(*(sample_of(c, over_the_edge, (200, 200)) for c in (cells, changed)))
    assert not np.allclose(*(sample_of(c, inside, (200, 200)) for c in (cells, changed)))


@given(st.floats(-80, 380), st.floats(-80, 300), st.floats(1, 60), st.floats(1, 45))
def test_resampling_agrees_with_opencv(x, y, w, h):
    (patch,) = kernels.resample(read_only(WALL), np.array([[x, y, w, h]]), 32, 24)
    assert np.abs(patch.astype(int) - crop(WALL, Box(x, y, w, h), (32, 24))).max() <= 2


def test_shrinking_averages_stripes_that_single_samples_would_alias():
    stripes = np.zeros((64, 64, 3), np.uint8)
    stripes[:, np.arange(64) % 8 >= 4] = 200
    (patch,) = kernels.resample(read_only(stripes), np.array([[2.0, 0, 56, 56]]), 7, 7)
    assert np.abs(patch.astype(int) - 100).max() <= 25


@pytest.mark.parametrize("orientation", range(kernels.ORIENTATIONS))
def test_a_ramp_votes_for_its_own_direction_whatever_its_contrast(orientation):
    angle = 2 * np.pi * orientation / kernels.ORIENTATIONS
    y, x = np.mgrid[-10:10, -10:10]
    patches = np.full((2, 20, 20, 3), 128, np.uint8)
    for patch, slope in zip(patches, (4, 8), strict=True):
        patch[..., orientation % 3] = np.rint(128 + slope * (x * np.cos(angle) + y * np.sin(angle)))
    faint, strong = kernels.describe(patches)[:, 2, 2, : kernels.ORIENTATIONS]
    assert strong.argmax() == orientation
    assert strong[orientation] > 0.8 * strong.sum()
    assert faint[orientation] == pytest.approx(strong[orientation], rel=0.05)


def test_colour_finds_the_target_and_discounts_what_the_background_shares():
    def window(x_cells, colour):
        patch = np.full((GRID * 4, GRID * 4, 3), (90, 90, 90), np.uint8)
        left = 48 + 4 * x_cells
        patch[48:80, left : left + 32] = colour
        return kernels.colour_bins(patch)

    model = ColourModel(Footprint(8.0, 8.0))
    model.learn(window(-2, (20, 20, 200)), -2, 0, 1.0)
    response = model.respond(window(5, (20, 20, 200)))
    row, column = np.unravel_index(response.argmax(), response.shape)
    assert (SHIFTS[column], SHIFTS[row]) == pytest.approx((5, 0), abs=0.5)
    assert response.max() > 0.95
    assert response[0, 0] < 0.01
    assert model.respond(window(5, (200, 20, 20))).max() < 0.25


@pytest.mark.parametrize(
    ("powers", "factors"),
    [(SCALE, (1.08, 1.08)), (SCALE, (0.93, 0.93)), (ASPECT, (1.07, 1 / 1.07))],
)
def test_the_ladder_measures_a_change_of_size(powers, factors):
    size = SizeFilter(Footprint.of(START), powers)
    size.learn(size.sample(read_only(scene()), START), 0.0, 1.0)
    grown = START.grown(*factors)
    found = size.resized(START, size.locate(size.sample(read_only(scene(grown)), START)))
    assert (found.w, found.h) == pytest.approx((grown.w, grown.h), rel=0.03)
