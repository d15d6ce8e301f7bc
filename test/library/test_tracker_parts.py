"""The small parts that mft, shog and pls share."""

import cv2
import numpy as np

from heel.geometry import Box
from heel.trackers.channels import channels
from heel.trackers.correlation import correlate
from heel.trackers.prediction import MovingBox
from heel.trackers.presence import Levels, Presence
from heel.trackers.warps import warped_patches
from heel.trackers.window import Window, local_maxima
from support.stage import START, WALL, moved, scene

LEVELS = Levels(usual=0.8, lost=0.5, clear=0.7, found=0.85)


def test_warped_patches_equal_opencvs_even_beyond_the_edge():
    image = WALL.astype(np.float32)
    for cx, cy, turn in [(100.3, 80.7, 0.4), (2, 238, -2.0)]:
        pose = np.array([[cx, cy, np.log(1.5), np.log(0.8), turn]])
        linear = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]) * (
            1.5,
            0.8,
        )
        warp = np.column_stack([linear, (cx - 0.5, cy - 0.5) - linear @ (9.5, 14.5)])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        expected = cv2.warpAffine(image, warp, (20, 30), None, flags, cv2.BORDER_REPLICATE)
        np.testing.assert_allclose(warped_patches(image, pose, 20, 30)[0], expected, atol=0.5)


def test_correlate_equals_opencvs_template_matching():
    field = np.float32(WALL[:40, :50] / 255)
    template = field[5:17, 20:28].copy()
    expected = cv2.matchTemplate(field, template, cv2.TM_CCORR)
    np.testing.assert_allclose(correlate(field, template), expected, rtol=1e-4)


def test_the_channels_hardly_change_with_shadow_or_a_colour_cast():
    def likeness(image):
        own, other = (channels(each)[80:160, 140:180].ravel() for each in (scene(), image))
        return own @ other / np.linalg.norm(own) / np.linalg.norm(other)

    assert likeness(scene() // 4) > 0.95
    assert likeness(np.uint8(scene() * (0.7, 0.9, 1.0))) > 0.95
    assert likeness(WALL) < 0.3
    assert np.abs(channels(np.full_like(WALL, (30, 90, 200)))).max() < 0.01


def test_a_moving_box_is_expected_to_go_on_and_then_to_rest():
    track = MovingBox(START)
    for step in range(1, 20):
        track.move_to(moved(START, 8 * step, -4 * step))
    np.testing.assert_allclose(track.predicted, moved(track.box, 4, -2), atol=0.01)
    for _ in range(20):
        track.move_to(track.box)
    np.testing.assert_allclose(track.predicted, track.box, atol=0.01)


def test_a_window_puts_the_box_inside_its_margin():
    window = Window.around(Box(10, 20, 60, 80), target=(30, 20), margin=(5, 7))
    corners = np.array([[10, 20], [70, 100]])
    np.testing.assert_allclose(window.from_image(corners), [[5, 7], [35, 27]])
    np.testing.assert_allclose(window.to_image(window.from_image(corners)), corners)


def test_local_maxima_skip_the_shoulder_of_a_higher_peak():
    scores = np.zeros((9, 12), np.float32)
    scores[2, 3], scores[3, 4], scores[7, 10], scores[8, 0] = 5, 4, 6, 1
    assert local_maxima(scores, radius=2, count=5, above=2).tolist() == [[10, 7], [3, 2]]


def confidences(scores):
    presence = Presence(LEVELS)
    return [presence.judge(score) or presence.confidence for score in scores]


def test_a_score_that_ends_a_jolt_does_not_end_a_loss():
    assert confidences([0.1, 0.6])[-1] > 0.5
    *hidden, back = confidences([0.1] * 3 + [0.6] * 200 + [0.7])
    assert max(hidden) < 0.25 < 0.5 < back


def test_a_target_is_held_to_its_own_usual_score():
    assert confidences([0.6] * 50 + [0.45])[-1] > 0.5
    assert confidences([1.0] * 50 + [0.45])[-1] < 0.25


def test_the_reach_grows_during_a_loss_up_to_a_limit():
    presence = Presence(LEVELS)
    reaches = [presence.judge(score) or presence.reach(1.5) for score in [0.8, *[0.1] * 7, 0.8]]
    np.testing.assert_allclose(reaches, [1.5, 1.6, 1.7, 1.8, 1.9, 2, 2, 2, 1.5])


def test_a_faint_match_is_worth_following_during_a_loss():
    presence = Presence(LEVELS)
    for score, worth in (0.1, False), (0.25, True), (0.2, False):
        presence.judge(score)
        assert presence.lost_frames
        assert presence.worth_following == worth
