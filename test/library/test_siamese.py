import numpy as np
import pytest
from harness.footage import street
from scipy.signal import correlate as scipy_correlate

from heel import create_tracker
from heel.trackers.peaks import summit
from heel.trackers.siamese.channels import (
    channel_importance,
    choose_channels,
    fit_ridge,
    gaussian_label,
)
from heel.trackers.siamese.disturbance import disturbance_factor, disturbed
from heel.trackers.siamese.tracker import hann, similarity
from support.stage import START, TARGET, WALL, moved, paste, pattern, scene


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def test_the_fourier_solution_is_the_least_squares_one():
    first, latest, ridge = noise(5, 7, 3), noise(5, 7, 3, seed=1), 4.0
    factor = disturbance_factor(first, latest, ridge)
    for channel in range(3):
        shifts = [np.roll(first[..., channel], shift, (0, 1)).ravel() for shift in np.ndindex(5, 7)]
        circulant = np.column_stack(shifts)
        system = np.vstack([circulant, np.sqrt(ridge) * np.eye(35)])
        best = np.linalg.lstsq(system, np.append(latest[..., channel], np.zeros(35)), rcond=None)[0]
        found = np.fft.irfft2(factor[..., channel], (5, 7), axes=(0, 1))
        np.testing.assert_allclose(found.ravel(), best, atol=1e-5)
        template = disturbed(first, factor)[..., channel]
        np.testing.assert_allclose(template.ravel(), circulant @ best, atol=1e-5)


def test_the_ridge_filter_solves_the_normal_equations():
    features, label = noise(9, 11, 4), gaussian_label(3, 1.0)
    patches = np.array([features[y : y + 3, x : x + 5].ravel() for y, x in np.ndindex(7, 7)])
    best = np.linalg.solve(patches.T @ patches + 5 * np.eye(60), patches.T @ label.ravel())
    np.testing.assert_allclose(fit_ridge(features, label, 5, 100).ravel(), best, atol=1e-5)


def test_importance_is_the_mean_gradient_by_finite_differences():
    features, weights, label = noise(7, 8, 3), noise(3, 4, 3, seed=1), gaussian_label(2, 1.0)

    def loss(change):
        return np.sum((scipy_correlate(features + change, weights, "valid")[..., 0] - label) ** 2)

    nudges = 1e-4 * np.eye(features.size).reshape(-1, *features.shape)
    gradient = np.reshape([(loss(n) - loss(-n)) / 2e-4 for n in nudges], features.shape)
    importance = channel_importance(features, weights, label)
    np.testing.assert_allclose(importance, gradient.mean(axis=(0, 1)), rtol=1e-3)


def test_the_channels_that_mark_the_target_are_chosen():
    features = noise(21, 21, 12)
    for channel, sign in (2, 1), (5, -1), (9, 1):
        features[..., channel] = 0.1 * features[..., channel] + sign * 8 * gaussian_label(10, 1.5)
    assert choose_channels(features, gaussian_label(9, 1.5), 3).tolist() == [2, 5, 9]


def test_similarity_is_a_weighted_cosine():
    features, weights = noise(9, 12, 6), hann(3, 5)[..., None]
    template = 7 * features[4:7, 2:7]
    response = similarity(features, template, weights)
    for y, x in np.ndindex(response.shape):
        a, b = (np.sqrt(weights) * part for part in (template, features[y : y + 3, x : x + 5]))
        cosine = np.vdot(a, b) / np.linalg.norm(a) / np.linalg.norm(b)
        assert response[y, x] == pytest.approx(cosine, abs=1e-5)
    assert response[4, 2] == pytest.approx(1)


def test_summit():
    assert summit(-((np.arange(5) - 2.3) ** 2), 2) == pytest.approx(2.3)
    assert summit(np.array([1.0, 2.0, 4.0]), 1) == 2  # No top: the higher neighbour.
    assert summit(np.array([3.0, 2.0, 1.0]), 0) == 0
    assert summit(np.ones(3), 1) == 1


@pytest.mark.parametrize("growth", [0.985, 1.015])
def test_it_follows_a_change_of_size(growth):
    tracker = create_tracker("siamese")
    tracker.init(scene(), START)
    for step in range(1, 26):
        box = START.grown(growth**step, growth**step)
        estimate = tracker.update(scene(box))
    assert estimate.box.h == pytest.approx(box.h, rel=0.08)


def test_the_disturbance_factor_keeps_up_with_a_changing_target():
    other = pattern(9, (80, 160), (60, 70, 190), grain_px=16)
    looks = [(1 - share) * TARGET + share * other for share in np.linspace(0, 0.8, 50)]
    last = {}
    for update in True, False:
        tracker = create_tracker("siamese", update_template=update)
        tracker.init(scene(), START)
        for look in looks:
            last[update] = tracker.update(paste(WALL, look.astype(np.uint8), START))
    assert last[True].box.iou(START) > 0.8
    assert last[True].confidence > last[False].confidence + 0.05


def test_it_finds_a_target_that_comes_back_beyond_the_usual_search():
    start, back = moved(START, -70), moved(START, 70)
    tracker = create_tracker("siamese")
    tracker.init(scene(start), start)
    estimates = [tracker.update(scene(back)) for _ in range(4)]
    assert estimates[-1].box.iou(back) > 0.8
    assert estimates[-1].confidence > 0.5


def test_the_search_moves_with_the_camera():
    tracker = create_tracker("siamese", reach=0.5)
    tracker.init(scene(), START)
    assert tracker.update(np.roll(scene(), 60, axis=1)).box.iou(moved(START, 60)) > 0.8


def test_a_cover_is_not_learned():
    covered, uncovered = create_tracker("siamese"), create_tracker("siamese")
    for tracker in covered, uncovered:
        tracker.init(scene(), START)
    assert max(covered.update(scene(covered=True)).confidence for _ in range(20)) < 0.25
    back = [covered.update(scene()) for _ in range(4)][-1]
    assert back.box.iou(uncovered.update(scene()).box) > 0.9
    assert back.confidence > 0.9


@pytest.mark.parametrize("options", ["", ":select_channels=false:update_template=false"])
def test_it_follows_a_real_person(options):
    (image, box), *rest = street(25)
    tracker = create_tracker("siamese" + options)
    tracker.init(image, box)
    assert min(tracker.update(image).box.iou(box) for image, box in rest) > 0.8
