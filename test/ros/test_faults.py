"""Faults on the real graph, in simulated time. benchmarks/graph_faults.py times them at speed."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from harness.probe import frozen
from harness.scene import is_following, is_still, scene
from sensor_msgs.msg import Image

from heel_ros import topics
from heel_ros.convert import from_time
from heel_ros.sensors import messages
from support.graph import Rig

STOPPED_BY_SEC = 0.4


@pytest.fixture(scope="module")
def graph():
    with Rig("--enable", "--no-view") as rig:
        yield rig.ready()


@pytest.fixture
def rig(graph):
    """The one graph, driving."""
    graph.play(scene)
    graph.call(topics.DISABLE)
    graph.call(topics.ENABLE)
    if graph.targets[-1].state != "tracking":
        graph.choose(scene)
    assert resumes(graph)
    return graph


def resumes(rig, within_sec=4.0):
    frames = range(round(within_sec / rig.PERIOD_SEC))
    return any(is_following(rig.play(scene)) for _ in frames)


def assert_stopped(rig, cause):
    assert (rig.status.mode, rig.status.linear, rig.status.angular) == ("fault", 0, 0)
    assert cause in rig.status.reason
    rig.wait(lambda: is_still(rig.commands[-1]))


def test_a_frozen_camera_stops_it_and_a_short_gap_is_forgiven(rig):
    rig.coast(STOPPED_BY_SEC)
    assert_stopped(rig, "stale")
    rig.coast(2.4)
    assert resumes(rig, 1.0)


def test_after_a_long_gap_it_must_be_enabled_again(rig):
    rig.coast(3.5)
    assert not resumes(rig, 1.0)
    assert rig.status.mode == "disabled"
    assert rig.call(topics.ENABLE).success
    assert resumes(rig)


def test_a_camera_that_repeats_one_frame_stops_it(rig):
    last = scene(rig.now)
    rig.coast(STOPPED_BY_SEC, lambda _: last)
    assert_stopped(rig, "stale")
    assert resumes(rig)


def test_nan_depth_stops_it(rig):
    nan = np.full((360, 640), np.nan, np.float32)

    def blind(stamp):
        rig.camera.publisher(topics.DEPTH).publish(
            messages.image(nan, "32FC1", messages.header(stamp))
        )
        return replace(scene(stamp), depth=None)

    rig.play(blind, round(STOPPED_BY_SEC / rig.PERIOD_SEC))
    assert_stopped(rig, "depth")
    assert resumes(rig)


def test_a_reason_is_logged_once_however_its_numbers_change(rig):
    logged, stamp, reasons = len(rig.up.output), rig.now, set()
    for _ in range(12):  # The clock runs three times as fast as the stamps.
        stamp, rig.now = stamp + 0.05, rig.now + 0.15
        rig.pacer.tick(rig.now)
        rig.camera.publish(scene(stamp))
        rig.wait(partial(rig.pacer.finished, stamp))
        reasons.add(rig.status.reason)
    late = {reason for reason in reasons if " s late" in reason}
    causes = {re.sub(r"[\d.]", "", reason) for reason in late}
    assert len(late) >= 4
    assert 1 <= rig.up.output[logged:].count(" s late") <= 2 * len(causes) < len(late)


def test_corrupt_images_stop_it_and_kill_no_node(rig):
    before = rig.up.nodes()
    camera = rig.camera.publisher(topics.IMAGE)
    for encoding in "bgr8", "no such", "16UC1", "rgb8":
        header = messages.header(rig.now + 0.01)
        camera.publish(Image(header=header, width=640, height=360, encoding=encoding, data=b"123"))
        rig.coast(0.1)
    assert_stopped(rig, "stale")
    rig.wait(lambda: "cannot read /camera/image" in rig.health["tracker"]["message"])
    assert resumes(rig)
    assert rig.up.nodes() == before


def test_a_stalled_detector_does_not_block_tracking_but_stops_it_in_the_end(rig):
    def play(seconds):
        for _ in range(round(seconds / rig.PERIOD_SEC)):
            rig.send(scene)
            rig.wait(lambda: rig.pacer.finished(rig.now, detector_lag_sec=10))

    with frozen(rig.up.nodes()["detector"]):
        play(0.5)
        assert is_following(rig.status)
        play(2.3)
        assert_stopped(rig, "detector")
    assert resumes(rig)


def test_a_slow_tracker_goes_on_with_the_newest_frame(rig):
    with frozen(rig.up.nodes()["tracker_dcf"]):
        seen = len(rig.targets)
        for _ in range(5):
            rig.send(scene)
            rig.pause(0.1)
    rig.wait(lambda: from_time(rig.targets[-1].stamp) == pytest.approx(rig.now))
    assert len(rig.targets) - seen < 5


def test_a_clock_that_jumps_back_stalls_nothing(rig):
    rig.now -= 50
    assert resumes(rig)


def test_a_clock_that_jumps_ahead_is_a_long_gap(rig):
    rig.now += 1000
    assert rig.play(scene).mode == "disabled"
    rig.call(topics.ENABLE)
    assert resumes(rig)


def test_a_killed_tracker_stops_it_until_its_successor_has_the_person(rig):
    rig.restart("tracker_dcf")
    rig.coast(STOPPED_BY_SEC)
    assert_stopped(rig, "stale")
    assert resumes(rig)


def test_a_killed_detector_is_replaced(rig):
    rig.restart("detector")
    assert is_following(rig.play(scene, 60))


def test_a_restarted_arbiter_gets_its_person_back(rig):
    rig.pause(0.3)
    rig.restart("arbiter")
    rig.play(scene, 20)
    assert rig.targets[-1].state == "tracking"


def test_a_restarted_controller_is_disabled(rig):
    rig.restart("controller")
    status = rig.play(scene, 10)
    assert rig.targets[-1].state == "tracking"
    assert (status.mode, status.linear, status.angular) == ("disabled", 0, 0)
