import subprocess
import sys
import weakref

import numpy as np
import pytest
from harness.footage import street

from heel import Box, Choice, Follower, Frame, State, create_tracker, load_profile, open_source
from heel.errors import InputError
from heel.trackers.runner import TrackerRunner
from heel.types import Reset
from support.driving import depth_of


def follow(profile=None, **options):
    follower, footage = Follower(profile, **options), list(street(24))
    follower.choose(Choice(footage[0][1]))
    steps = [follower.step(Frame(image, n / 30, n)) for n, (image, _) in enumerate(footage)]
    return steps, [box for _, box in footage]


@pytest.mark.parametrize(("tracker", "delay"), [("dcf", 0), ("dcf", 3), ("dcf,shog", 0)])
def test_it_follows_a_man_to_the_left_and_repeats_exactly(tracker, delay):
    profile = load_profile("default", {"tracker": tracker})
    steps, labels = follow(profile, detection_delay=delay)
    assert min(step.target.box.iou(box) for step, box in zip(steps, labels, strict=True)) > 0.5
    assert steps[-1].command.angular > 0.1
    assert follow(profile, detection_delay=delay)[0] == steps


def test_on_a_robot_nothing_moves_until_it_is_enabled():
    steps, _ = follow(load_profile("default", {"detector.model": "none"}), offline=False)
    assert steps[-1].target.state is State.TRACKING
    assert {(step.command.linear, step.command.angular) for step in steps} == {(0, 0)}


def test_a_bare_image_is_refused_by_name():
    with pytest.raises(InputError, match=r"must be heel.Frame\(image, stamp\)"):
        Follower().step(np.zeros((90, 160, 3), np.uint8))


@pytest.mark.parametrize(("lag_sec", "late"), [(0.05, False), (0.8, True)])
def test_depth_is_as_old_as_its_own_stamp(lag_sec, late):
    follower = Follower(load_profile("default", {"detector.model": "none"}), offline=False)
    follower.controller.enable(10)
    for n, (image, box) in enumerate(street(6)):
        if n == 0:
            follower.choose(Choice(box))
        step = follower.step(Frame(image, 10 + n / 30, depth=depth_of(), depth_lag_sec=lag_sec))
    assert (step.command.mode == "fault" and "depth" in step.command.reason) == late


def test_a_camera_that_refills_one_buffer_is_followed_all_the_same():
    follower, buffer = Follower(), np.zeros((360, 640, 3), np.uint8)
    for n, (image, box) in enumerate(street(12)):
        buffer[:] = image
        if n == 0:
            follower.choose(Choice(tuple(box)))
        assert follower.step(Frame(buffer, n / 30)).target.box.iou(box) > 0.5


def test_a_late_order_brings_the_tracker_up_to_the_present():
    runner, footage = TrackerRunner("dcf", create_tracker("dcf")), list(street(14))
    for n, (image, _) in enumerate(footage[:-1]):
        assert runner.step(Frame(image, n / 30)).estimate is None
    runner.reset(Reset(1, 2 / 30, footage[2][1]))
    track = runner.step(Frame(footage[-1][0], 13 / 30))
    assert footage[2][1].iou(footage[-1][1]) < 0.2
    assert (track.generation, track.estimate.box.iou(footage[-1][1]) > 0.7) == (1, True)
    runner.reset(Reset(2, 13 / 30, Box(900, 0, 9, 9)))
    assert runner.step(Frame(footage[-1][0], 14 / 30)).estimate is None


def test_an_order_two_seconds_late_is_carried_out_on_its_own_frame():
    runner, footage = TrackerRunner("dcf", create_tracker("dcf")), list(street(70, sweep=200))
    runner.keep(7 / 30)  # A request may overtake its frame.
    for n, (image, _) in enumerate(footage[:-1]):
        runner.step(Frame(image, n / 30))
    runner.reset(Reset(1, 7 / 30, footage[7][1]))
    assert footage[7][1].iou(footage[-1][1]) < 0.3
    assert runner.step(Frame(footage[-1][0], 69 / 30)).estimate.box.iou(footage[-1][1]) > 0.7


def test_frames_from_before_the_last_requests_are_let_go():
    runner, images = TrackerRunner("dcf", create_tracker("dcf")), []
    for n in range(90):
        image = np.zeros((48, 64, 3), np.uint8)
        images.append(weakref.ref(image))
        runner.step(Frame(image, n / 30))
        if n % 4 == 1:
            runner.keep(n / 30)
    assert [n for n, image in enumerate(images) if image() is not None] == list(range(80, 90))


def test_an_order_that_comes_before_the_first_frame_waits_for_it():
    runner, (image, box) = TrackerRunner("dcf", create_tracker("dcf")), next(street())
    runner.reset(Reset(1, 0.0, box))
    assert runner.step(Frame(image, 0.0)).estimate.box.iou(box) > 0.9


def test_the_library_loads_neither_torch_nor_ros():
    check = "import heel, sys; heel.Follower(); print({'torch', 'rclpy', 'gz'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"


@pytest.mark.parametrize("descriptor", ["auto", "colour"])
def test_only_the_first_visitor_is_followed(data, descriptor):
    follower = Follower(load_profile("default", {"identity.descriptor": descriptor}))
    follower.choose()
    with open_source(data / "clips" / "visitors.mp4") as source:
        followed = [frame.index for frame in source if follower.step(frame).target.box]
    assert len(followed) >= 75
    assert max(followed) < 110
