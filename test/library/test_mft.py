import cv2
import numpy as np
import pytest
from scipy.special import expit

from heel import create_tracker
from heel.evaluation.sequences import find_tasks
from heel.geometry import Box, ious
from heel.trackers.mft import kernels
from heel.trackers.mft.ferns import FernDetector, window_variances
from heel.trackers.mft.fragments import Layout
from heel.trackers.mft.library import VIEWS, Library
from heel.trackers.mft.voting import spreading, vote_weights
from support.stage import SCREEN, SIZE, START, TARGET, WALL, moved, paste, pattern, scene

GREY = np.ascontiguousarray(pattern(5, (90, 70), (128, 128, 128), grain_px=5)[..., 0])
NO_CORNERS = np.empty((0, 2), int)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def bag_likelihood(strong, positives):
    bags = [(1, strong[:positives]), *((0, [value]) for value in strong[positives:])]
    chances = [(label, 1 - np.prod(1 - expit(np.array(bag)))) for label, bag in bags]
    return sum(np.log(chance if label else 1 - chance) for label, chance in chances)


@pytest.mark.parametrize("seed", range(5))
def test_mil_chooses_the_ferns_that_brute_force_does(seed):
    votes = np.random.default_rng(seed).normal(-0.3, 1, (12, 23)).astype(np.float32)
    chosen = []
    for _ in range(6):
        free = [m for m in range(12) if m not in chosen]
        chosen.append(max(free, key=lambda m: bag_likelihood(votes[[*chosen, m]].sum(axis=0), 3)))
    assert kernels.choose_ferns(votes, 3, 6).tolist() == chosen


def test_one_good_instance_is_enough_for_a_positive_bag():
    fair_on_all, sure_of_one = [-1.5, -1.5, -1.5, -2, -2], [-5, 4, -5, -2, -2]
    assert kernels.choose_ferns(np.float32([fair_on_all, sure_of_one]), 3, 1).tolist() == [1]


def test_the_scan_equals_each_window_read_pixel_by_pixel(rng):
    pairs = rng.integers(15, size=(4, 13, 4))
    log_odds = rng.normal(size=(4, 2**13)).astype(np.float32)
    total = kernels.scan(GREY, pairs, log_odds, np.array([3, 1]))
    assert total.shape == (56, 76)
    for x, y in [(0, 0), (75, 0), (31, 17), (75, 55)]:
        window = GREY[y : y + 15, x : x + 15]
        bits = window[pairs[..., 1], pairs[..., 0]] > window[pairs[..., 3], pairs[..., 2]]
        leaves = bits @ 2 ** np.arange(12, -1, -1)
        assert np.array_equal(kernels.leaves_at(GREY, np.array([[x, y]]), pairs)[:, 0], leaves)
        assert total[y, x] == pytest.approx(log_odds[3, leaves[3]] + log_odds[1, leaves[1]])
        assert window_variances(GREY)[y, x] == pytest.approx(window.var(), rel=1e-3)


def test_a_detector_finds_its_fragment_turned_but_not_through_the_variance_gate(rng):
    detector, corner = FernDetector(rng), np.array([40, 25])
    detector.learn(GREY, corner, NO_CORNERS, rounds=10)
    turned = cv2.warpAffine(GREY, cv2.getRotationMatrix2D((47, 32), 6, 1.04), (90, 70))
    assert cv2.minMaxLoc(detector.scan(turned, window_variances(turned)))[3] == (40, 25)
    assert detector.posterior(turned, corner[None]) > 0.5
    assert detector.posterior(turned, corner[None] + 15) < 0.2
    faint = turned // 3
    assert detector.posterior(faint, corner[None]) > 0.5
    assert not detector.scan(faint, window_variances(faint)).any()


def test_nearest_neighbour_refuses_a_patch_that_is_nearer_to_the_background():
    axes = np.eye(3, dtype=np.float32)
    library, patch = Library(axes[:1]), (0.8 * axes[0] + 0.6 * axes[1])[None, None]
    library.add_negatives(axes[None, 2:])
    assert library.confirms(patch).item()
    library.add_negatives((0.6 * axes[0] + 0.8 * axes[1])[None, None])
    assert not library.confirms(patch).item()
    assert library.confirms(axes[None, :1]).item()


def test_the_library_forgets_old_views_but_never_the_first():
    axes = np.eye(3 * VIEWS, dtype=np.float32)
    library = Library(axes[:1])
    for view in axes[1:]:
        library.add_views(view[None], np.array([True]))
    first, second, *_, last = library.similarity(axes[None])[0]
    assert second < 0.05 < 0.4 < min(first, last)


def test_votes_fall_off_exponentially_with_their_distance_from_the_last_centre():
    last = Box(0, 0, 10, 10)
    votes = np.array([last, moved(last, 6, 8), moved(last, -20), last.grown(3, 3)])
    expected = np.exp([0, -1, -2, 0]) * (1, 1, 1, 0.5)
    weights = vote_weights(votes, last, trust=np.array([1, 1, 1, 0.5]))
    np.testing.assert_allclose(weights, expected / expected.sum())


def test_fragments_that_move_apart_grow_the_box_and_a_covered_one_has_no_say():
    places = Layout(START).offsets
    shifts, trust = 0.1 * places + (2, -1), np.ones(8)
    shifts[0], trust[0] = (9, 9), 0
    assert spreading(places, shifts, trust) == pytest.approx(0.1, abs=0.01)


def test_the_tiles_hold_the_box_at_every_place_in_a_large_image(rng):
    tiles = {Layout(START).tile(START, (1920, 1080), index) for index in range(100)}
    assert max(max(tile.size) for tile in tiles) <= 320
    for x, y in rng.uniform(0, (1920, 1080), (200, 2)):
        box = Box.around(x, y, START.w, START.h)
        assert max(box.share_in(tile.region) for tile in tiles) > 0.999


def covering(image, box, fragments):
    for k in fragments:
        w, h = 1.1 * box.w / 2, 1.1 * box.h / 4
        image = paste(image, SCREEN, Box(box.cx + (k % 2 - 1) * w, box.cy + (k // 2 - 2) * h, w, h))
    return image


def test_covered_fragments_are_replaced_one_at_a_time_and_the_box_holds():
    tracker = create_tracker("mft")
    tracker.init(scene(), START)
    first = set(tracker.active)
    for _ in range(6):
        tracker.update(scene())
    assert set(tracker.active) == first

    covered = sorted(first)[:3]
    for step in range(10):
        before, box = set(tracker.active), moved(START, 2 * step)
        estimate = tracker.update(covering(scene(box), box, covered))
        assert len(before - set(tracker.active)) <= 1
        assert estimate.box.iou(box) > 0.8
    assert len(set(tracker.active)) == 4
    assert set(tracker.active) & first == first - set(covered)


@pytest.mark.parametrize("rescan", [True, False])
def test_scanning_the_whole_frame_refinds_a_target_that_returns_elsewhere_and_larger(rescan):
    start, back = Box(20, 20, 40, 80), Box(SIZE[0] - 80, 120, 48, 96)
    tracker = create_tracker("mft", rescan=rescan)
    tracker.init(scene(start), start)
    for _ in range(20):
        assert tracker.update(WALL).confidence < 0.25
    for _ in range(15):
        box, confidence = tracker.update(paste(WALL, TARGET, back))
    assert (box.iou(back) > 0.7) == rescan
    assert (confidence > 0.5) == rescan


def test_it_refinds_the_car_after_each_full_occlusion(data):
    (task,) = find_tasks(data / "otb" / "TLD_car")
    tracker, frames = create_tracker("mft"), iter(task.frames())
    tracker.init(next(frames).image, task.first_box)
    labels = task.labels[1:, :4]
    found = ious([tracker.update(frame.image).box for frame in frames], labels) > 0.5
    hidden = np.isnan(labels[:, 0])
    returns = np.flatnonzero(hidden[:-1] & ~hidden[1:])
    assert len(returns) >= 2
    assert all(found[at : at + 60].any() for at in returns)
