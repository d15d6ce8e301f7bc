import cv2
import numpy as np
import pytest
from benchmarks.colour_particle_filter import ColourParticleFilter
from harness.footage import street
from sklearn.decomposition import PCA

from heel import create_tracker
from heel.cli.main import main
from heel.errors import InputError
from heel.geometry import Box
from heel.trackers.shog import kernels
from heel.trackers.shog.basis import PEOPLE, Basis
from heel.trackers.shog.descriptor import IntegralHistogram, describe, gradients, noise_level
from heel.trackers.shog.particles import Particles
from heel.trackers.shog.tracker import CONTEXT, IN_SHARPNESS, OUT_SHARPNESS, log_likelihood
from support.stage import START, TARGET, WALL, moved, paste, pattern, scene


def direct_histogram(grey, top, left, bottom, right):
    """Each pixel's central differences, shared between the two nearest of nine 20° bins."""
    down, across = (2 * part[top:bottom, left:right].ravel() for part in np.gradient(grey))
    degrees = np.degrees(np.arctan2(down, across))[:, None]
    apart = np.abs((degrees - 20 * np.arange(9) + 90) % 180 - 90)
    return np.hypot(across, down) @ np.maximum(1 - apart / 20, 0)


@pytest.fixture
def grey():
    return WALL[:90, :70, 0].astype(np.float32)


@pytest.mark.parametrize("corners", [(1, 1, 89, 69), (20, 31, 27, 60), (5, 5, 6, 6)])
def test_the_integral_histogram_equals_direct_sums(grey, corners):
    total = kernels.integrate(*gradients(grey))
    top, left, bottom, right = corners
    read = total[bottom, right] + total[top, left] - total[top, right] - total[bottom, left]
    np.testing.assert_allclose(read, direct_histogram(grey, *corners), rtol=2e-3, atol=0.1)


def test_each_block_is_its_own_normalised_histogram(grey):
    box = np.array([[4.0, 7, 17 * 3, 17 * 4]])
    blocks = kernels.block_histograms(kernels.integrate(*gradients(grey)), box, 0.0)
    for row, column in [(0, 0), (3, 11), (15, 15)]:
        top, left = 7 + 4 * row, 4 + 3 * column
        direct = direct_histogram(grey, top, left, top + 8, left + 6)
        expected = direct / np.linalg.norm(direct)
        np.testing.assert_allclose(blocks[0, :, 16 * row + column], expected, atol=3e-3)


def test_the_correlations_equal_those_of_each_shifted_box():
    gradients, target = IntegralHistogram(scene(), START, 0.8), describe(scene(), START)
    correlations = gradients.correlations(target)
    cells = np.array([(0, 0), (7, 3), cv2.minMaxLoc(correlations)[3]])
    boxes = np.array([moved(START, *shift) for shift in gradients.shifts_at(cells)])
    expected = gradients.describe(boxes) @ target
    np.testing.assert_allclose(correlations[cells[:, 1], cells[:, 0]], expected, atol=0.01)
    np.testing.assert_allclose(boxes[-1], START)


def test_a_basis_with_context_fits_the_descriptor_of_the_larger_box():
    image = paste(np.full_like(WALL, 128), TARGET, START)
    tight, outer = describe(image, START), describe(image, START.grown(1.3, 1.3))
    basis = Basis(tight[:, None], np.ones(1))
    assert abs(outer @ basis.with_context(1.3).vectors) > 0.75 > abs(outer @ basis.vectors)


def test_it_follows_a_jump_of_a_whole_side():
    tracker = create_tracker("shog")
    tracker.init(scene(), START)
    assert tracker.update(scene(moved(START, 50, -25))).box.iou(moved(START, 50, -25)) > 0.8


def test_the_descriptor_ignores_the_sign_and_strength_of_the_light():
    image = scene()
    own = describe(image, START)
    assert own @ describe(255 - image, START) > 0.99
    assert own @ describe(image // 2 + 30, START) > 0.97
    assert own @ describe(WALL, START) < 0.3


@pytest.mark.parametrize("deviation", [0, 8, 20])
def test_the_noise_level_is_that_of_the_noise_and_not_of_the_scene(deviation):
    noise = np.random.default_rng(0).normal(0, deviation, (*WALL.shape[:2], 1))
    noisy = (scene() + noise).clip(0, 255).astype(np.uint8)
    assert noise_level(noisy) == pytest.approx(deviation, abs=1.5)


@pytest.mark.parametrize("shape", [(40, 90), (90, 40)])
def test_the_basis_equals_scikit_learns_pca(shape):
    samples = np.random.default_rng(0).normal(3, 1, shape) * 0.9 ** np.arange(shape[1])
    basis, reference = Basis.learn(samples, 6), PCA(6, svd_solver="full").fit(samples)
    np.testing.assert_allclose(np.abs(reference.components_ @ basis.vectors), np.eye(6), atol=1e-6)
    np.testing.assert_allclose(basis.deviations, reference.singular_values_ / shape[0] ** 0.5)


def test_the_likelihood_is_a_gaussian_out_of_the_subspace_times_one_within_it():
    basis = Basis(np.eye(4)[:, :2], deviations=np.array([4.0, 1.0]))
    target = np.array([0.5, -0.2, 0.1, 0.3])
    steps = np.vstack([np.zeros(4), 0.1 * np.eye(4)[:3], [0.1, 0, 0.1, 0]])
    wide, narrow, out = IN_SHARPNESS / 16, IN_SHARPNESS, OUT_SHARPNESS
    expected = -0.01 * np.array([0, wide, narrow, out, wide + out])
    np.testing.assert_allclose(log_likelihood(target + steps, basis, target), expected, atol=1e-9)


def test_resampling_copies_each_particle_in_proportion_to_its_weight():
    cloud = Particles(START, 10, np.random.default_rng(0))
    cloud.centres[:, 0] = np.arange(10)
    cloud.resample(np.log(np.array([5, 0, 3, 0, 0, 1, 0, 0, 0, 1]) + 1e-12) - 900)
    assert cloud.centres[:, 0].tolist() == [0] * 5 + [2] * 3 + [5, 9]


def test_the_particles_learn_a_steady_velocity():
    cloud, lags = Particles(START, 200, np.random.default_rng(0)), []
    for step in range(1, 30):
        goal = moved(START, 6 * step)
        cloud.predict()
        lags.append(goal.x - cloud.mean.x)
        proposals = np.array([(-20, 10), (round(lags[-1]), 0), (30, 0)])
        box = cloud.filter(lambda boxes, goal=goal: -((boxes - goal) ** 2).sum(axis=1), proposals)
    assert box.iou(goal) > 0.9
    assert 0 < np.mean(lags[10:]) < 0.6 * lags[0]


@pytest.mark.parametrize(
    ("choice", "box", "people"),
    [
        ("auto", START, True),
        ("auto", START.grown(2, 1), False),
        ("people", START.grown(2, 1), True),
        ("first-frame", START, False),
    ],
)
def test_a_tall_box_gets_the_basis_for_people_and_others_their_own(choice, box, people):
    tracker = create_tracker("shog", basis=choice)
    tracker.init(scene(box), box)
    vectors = tracker.basis.vectors
    assert np.array_equal(vectors, Basis.load(PEOPLE).with_context(CONTEXT).vectors) == people
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(25), atol=0.01)


def overlap_at_the_end(tracker, spoil):
    (first, box), *rest = street(15)
    tracker.init(first, box)
    return [tracker.update(spoil(image)).box.iou(box) for image, box in rest][-1]


def test_it_holds_a_person_through_noise_and_a_change_of_light_that_a_colour_filter_cannot():
    rng = np.random.default_rng(0)

    def spoil(image):
        tinted = cv2.blur(image, (5, 5)) * (0.4, 0.6, 1.0) + rng.normal(0, 25.5, image.shape)
        return tinted.clip(0, 255).astype(np.uint8)

    colour = ColourParticleFilter(ColourParticleFilter.params)
    assert overlap_at_the_end(create_tracker("shog"), spoil) > 0.7
    assert overlap_at_the_end(colour, np.copy) > 0.6
    assert overlap_at_the_end(colour, spoil) < 0.5


@pytest.fixture
def crops(tmp_path):
    folder = tmp_path / "行人 crops"
    folder.mkdir()
    for seed in range(30):
        picture = pattern(seed, (30 + seed, 90), (120, 120, 120))
        picture = picture[..., 0] if seed % 2 else picture
        (folder / f"{seed}.PNG").write_bytes(cv2.imencode(".png", picture)[1])
    return folder


def test_train_writes_the_basis_that_the_tracker_then_uses(crops, tmp_path, capsys):
    out = tmp_path / "new folder" / "基.npz"
    assert main(["train", "shog", str(crops), "--out", str(out), "--dimensions", "5"]) == 0
    tracker = create_tracker(capsys.readouterr().out.split("--tracker ")[1].strip())
    tracker.init(scene(), START)
    images = [cv2.imdecode(np.fromfile(path, np.uint8), 1) for path in crops.iterdir()]
    samples = [describe(image, Box(0, 0, *image.shape[1::-1])) for image in images]
    components = PCA(5, svd_solver="full").fit(samples).components_
    saved = Basis.load(out)
    np.testing.assert_allclose(np.abs(components @ saved.vectors), np.eye(5), atol=0.01)
    assert np.array_equal(tracker.basis.vectors, saved.with_context(CONTEXT).vectors)
    assert tracker.update(scene(moved(START, 5))).box.iou(moved(START, 5)) > 0.8


def make_alike(crops):
    for path in crops.iterdir():
        path.write_bytes((crops / "0.PNG").read_bytes())


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (lambda crops: crops.rename(crops.with_name("other")), [], "is not a folder"),
        (lambda crops: (crops / "7.PNG").write_bytes(b""), [], "7.PNG is cut off"),
        (make_alike, [], "too alike"),
        (str, ["--dimensions", "30"], "holds 30 images"),
        (str, ["--out", "walk.mp4"], "ends in .npz"),
    ],
)
def test_train_refuses_bad_input_and_keeps_the_old_file(crops, capsys, spoil, options, message):
    out = crops.with_name("old.npz")
    out.write_text("old")
    spoil(crops)
    assert main(["train", "shog", str(crops), "--out", str(out), *options]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert out.read_text() == "old"


def saved(**changes):
    with np.load(PEOPLE) as file:
        arrays = dict(file) | changes
    return lambda path: np.savez(path, **arrays)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (str, "cannot read"),
        (lambda path: path.write_bytes(b""), "not a basis"),
        (lambda path: path.write_text("25"), "not a basis"),
        (lambda path: path.write_bytes(PEOPLE.read_bytes()[:5000]), "not a basis"),
        (lambda path: np.savez(path, other=1), "not a basis"),
        (saved(version=2), "version 2"),
        (saved(vectors=np.ones((9, 25))), "damaged"),
        (saved(deviations=np.full(25, np.nan)), "damaged"),
    ],
)
def test_a_bad_basis_file_is_refused_when_the_tracker_is_made(tmp_path, write, message):
    write(tmp_path / "basis.npz")
    with pytest.raises(InputError, match=message):
        create_tracker("shog", basis=str(tmp_path / "basis.npz"))
