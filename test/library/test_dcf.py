import math

import cv2
import numpy as np
import pytest
from harness.footage import street

from heel import create_tracker
from heel.crops import crop
from heel.geometry import Box
from heel.trackers.dcf import kernels
from support.stage import SCREEN, START, TARGET, WALL, moved, paste, pattern, scene


def started(image=None, box=START, **options):
    tracker = create_tracker("dcf", **options)
    tracker.init(scene(box) if image is None else image, box)
    return tracker


def last(tracker, images):
    return [tracker.update(image) for image in images][-1]


def test_follows_a_real_person():
    first, *rest = street(60)
    tracker = started(*first)
    for image, box in rest:
        estimate = tracker.update(image)
        assert estimate.box.iou(box) > 0.85
        assert estimate.confidence > 0.8


def test_follows_a_person_who_comes_so_near_that_the_frame_cuts_them():
    photo, man = next(street(1))
    size, tracker = (640, 360), None
    for step in range(80):
        zoom = 1 + 1.5 * math.sin(step * math.pi / 80)
        view = Box.around(man.cx + 25 * math.sin(step / 6), man.cy, 640 / zoom, 360 / zoom)
        image = crop(photo, view, size)
        box = Box(*(zoom * value for value in (man.x - view.x, man.y - view.y, man.w, man.h)))
        tracker = tracker or started(image, box)
        estimate = tracker.update(image)
        assert estimate.box.clipped(size).iou(box.clipped(size)) > 0.75
        assert estimate.confidence > 0.5


@pytest.mark.parametrize("factors", [(2, 2), (0.5, 0.5), (1.5, 1)], ids=str)
def test_follows_scale_and_aspect(factors):
    boxes = [START.grown(*np.power(factors, step / 50)) for step in range(1, 51)]
    assert last(started(), map(scene, boxes)).box.iou(boxes[-1]) > 0.8


def test_keeps_up_with_a_target_that_moves_more_than_its_width_a_frame():
    start = Box(5, 100, 20, 40)
    boxes = [moved(start, dx) for dx in np.cumsum([6, 12, 18, 24, 28, 32, 34, 34, 34, 34])]
    assert last(started(box=start, sweep=0), map(scene, boxes)).box.iou(boxes[-1]) > 0.7


def test_does_not_learn_what_covers_the_target():
    tracker = started()
    assert last(tracker, [scene(covered=True)] * 100).confidence < 0.25
    estimate = tracker.update(scene())
    assert estimate.confidence > 0.8
    assert estimate.box.iou(START) > 0.85


@pytest.mark.parametrize(("sweep", "found"), [(2, True), (0, False)])
def test_the_sweep_finds_a_target_that_comes_back_elsewhere(sweep, found):
    tracker = started(sweep=sweep)
    last(tracker, [scene()] * 3 + [WALL] * 5)
    far = moved(START, -125, 10)
    estimate = last(tracker, [scene(far)] * 24)
    assert (estimate.box.iou(far) > 0.8) == found
    assert (estimate.confidence > 0.25) == found


def test_the_sweep_passes_over_a_stranger_in_the_same_colours():
    stranger = paste(WALL, pattern(9, (80, 160), (60, 70, 190), grain_px=16), moved(START, -110))
    tracker = started()
    last(tracker, [scene()] * 3)
    estimate = last(tracker, [stranger] * 30)
    assert estimate.confidence < 0.25
    assert estimate.box.iou(START) > 0.5


def test_a_dark_noisy_picture_gives_no_confidence():
    rng, tracker = np.random.default_rng(0), started()
    for _ in range(40):
        assert tracker.update(rng.integers(0, 20, WALL.shape, np.uint8)).confidence < 0.25


@pytest.mark.parametrize("gain", [0.5, 1.5])
def test_survives_a_jump_in_exposure(gain):
    first, *rest = street(30)
    tracker = started(*first)
    last(tracker, [image for image, _ in rest[:10]])
    estimate = last(tracker, [cv2.convertScaleAbs(image, alpha=gain) for image, _ in rest[10:]])
    assert estimate.box.iou(rest[-1][1]) > 0.8
    assert estimate.confidence > 0.5


def test_correct_takes_the_box_and_learns_a_new_look_without_losing_the_old():
    tracker = started()
    box = moved(START, 60).grown(1.4, 1.1)
    turned = paste(WALL, SCREEN, box)
    tracker.correct(turned, box)
    tracker.correct(turned, box)
    for image in (turned, paste(WALL, TARGET, box)):
        estimate = tracker.update(image)
        assert estimate.box.iou(box) > 0.85
        assert estimate.confidence > 0.5


def test_each_kernel_is_compiled_once_whatever_the_input():
    locked = scene()
    locked.flags.writeable = False
    tracker = started(locked, Box(0, 0, 40, 80))
    tracker.correct(scene(), Box(140, 80, 40, 80))
    last(tracker, [locked, scene(), scene()[::-1], scene()[..., 0]])
    for kernel in (kernels.resample, kernels.describe, kernels.taper, kernels.blend):
        assert len(kernel.signatures) == 1
