"""Recordings, through separate node processes."""

from itertools import groupby

import numpy as np
import pytest
from geometry_msgs.msg import Twist
from harness.footage import street
from harness.probe import Probe
from harness.scene import BOX, TRACKER_ALONE, is_still, scene
from heel_msgs.msg import Status, Target
from heel_msgs.srv import Choose
from rosbags.highlevel import AnyReader
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from heel.evaluation.sequences import find_tasks
from heel.geometry import Box
from heel.mounting import Mounting
from heel.recording.bag_writer import BagWriter
from heel.sources import open_source
from heel.types import Frame
from heel_ros import topics
from heel_ros.convert import from_optional, from_time, to_box
from heel_ros.mountings import LATCHED
from heel_ros.sensors import messages
from support.graph import Rig


def replay(bag, *options):
    """Each frame's target, and the turn that was commanded on it."""
    with Probe() as probe:
        targets = probe.listen(Target, topics.TARGET)
        statuses = probe.listen(Status, topics.STATUS)
        replayed = probe.listen(Twist, topics.REPLAYED_COMMAND)
        clock = probe.listen(Clock, topics.CLOCK, lambda tick: from_time(tick.clock))
        to_the_base = probe.listen(Twist, topics.COMMAND)
        up = probe.heel("up", "--input", bag, "--lockstep", "--enable", *options)
        assert probe.ended(up) == 0
    turns = {from_time(status.frame[0]): status.angular for status in statuses if status.frame}
    assert clock == [from_time(target.stamp) for target in targets]
    assert set(turns.values()) <= {twist.angular.z for twist in replayed}
    assert is_still(replayed[-1])
    assert not to_the_base
    return targets, np.array([turns[stamp] for stamp in clock])


def assert_turns_toward(boxes, targets, turns, width):
    assert len(targets) == len(boxes), "a frame was dropped"
    found = [from_optional(target.box) for target in targets]
    assert np.mean([bool(a and a.iou(b) > 0.4) for a, b in zip(found, boxes, strict=True)]) > 0.85
    left = np.array([0.5 - box.cx / width for box in boxes])
    aside = np.abs(left) > 0.08
    assert aside.sum() > 40
    assert np.mean(np.sign(turns[aside]) == np.sign(left[aside])) > 0.85


@pytest.mark.parametrize("name", ["mall.4", "mall.14"])  # One walks on the left, one on the right.
def test_turns_toward_the_labelled_person_in_the_mall(name, data, tmp_path):
    [task] = [task.shortened(75) for task in find_tasks(data / "people/mall") if task.name == name]
    with BagWriter(tmp_path / "bag") as bag:
        for frame in task.frames():
            bag.write_frame(frame)
    box = ",".join(map(str, task.first_box))
    targets, turns = replay(tmp_path / "bag", f"--box={box}")
    boxes = [Box(*row[:4]) for row in task.labels]
    assert_turns_toward(boxes, targets, turns, frame.size[0])


def test_turns_toward_the_man_in_the_street(tmp_path):
    images, boxes = zip(*street(110), strict=True)
    path = tmp_path / "街 上"
    with BagWriter(path) as bag:
        for index, image in enumerate(images):
            bag.write_frame(Frame(image, 1.8e9 + index / 15))
    assert_turns_toward(boxes, *replay(path), images[0].shape[1])


def test_a_looping_bag_is_followed_on_every_lap(tmp_path):
    with BagWriter(tmp_path / "bag") as bag:
        for index in range(25):
            bag.write_frame(scene(50 + index / 15))
    with Probe() as probe:
        statuses = probe.listen(Status, topics.STATUS)
        probe.heel("up", "--input", tmp_path / "bag", "--lockstep", "--loop", "--enable")

        def lap_ends():
            by_frame = groupby((each for each in statuses if each.frame), lambda each: each.frame)
            framed = [next(repeats) for _, repeats in by_frame]
            stamps = [from_time(status.frame[0]) for status in framed]
            return [framed[at] for at in np.flatnonzero(np.diff(stamps) < 0)]

        probe.wait(lambda: len(lap_ends()) >= 3)
        assert all(status.mode == "following" and status.linear > 0 for status in lap_ends())


def test_a_recorded_run_replays(tmp_path):
    with Rig("--enable", *TRACKER_ALONE, "--record", tmp_path / "run") as rig:
        rig.ready().wait(lambda: "recorder" in rig.health)
        rig.pause(1)
        live = rig.play(lambda stamp: scene(stamp, odometry=rig.odometry()), 12)
    with open_source(tmp_path / "run") as source:
        frames = list(source)
    assert len(frames) == 12
    assert np.array_equal(frames[-1].image, scene(rig.now, odometry=frames[-1].odometry).image)
    assert frames[-1].depth is not None and frames[-1].intrinsics and frames[-1].odometry
    _, turns = replay(tmp_path / "run", *TRACKER_ALONE)
    assert live.angular < 0
    assert abs(turns[-1] - live.angular) < 0.05


def test_a_replay_repeats_the_recorded_choices_orders_stops_and_scans(tmp_path):
    def by_frame(statuses):
        """The first answer to each frame. An order changes the later ones."""
        return {from_time(each.frame[0]): each for each in reversed(statuses) if each.frame}

    with Rig("--detector", "none", "--record", tmp_path / "run") as rig:
        heard = rig.listen(Status, topics.STATUS)
        laser = rig.node.create_publisher(LaserScan, topics.SCAN, 1)
        transforms = rig.node.create_publisher(TFMessage, topics.TRANSFORMS, LATCHED)
        transforms.publish(
            messages.static_transform(Mounting.of_angles((0, 0, 0.2), yaw=np.pi), "laser")
        )
        rig.ready().wait(lambda: "recorder" in rig.health and laser.get_subscription_count() == 2)
        rig.pause(1)

        def play(count, wall_m=5.0):
            def make_frame(stamp):
                wall = {"angle_min": 2.64, "angle_increment": 0.02, "ranges": [wall_m] * 50}
                laser.publish(
                    LaserScan(header=messages.header(stamp, "laser"), range_max=8.0, **wall)
                )
                return scene(stamp, odometry=rig.odometry())

            return rig.play(make_frame, count)

        play(3)
        assert rig.call(topics.CHOOSE, Choose, box=[to_box(BOX)]).success
        play(3)
        rig.call(topics.ENABLE)
        play(5)
        rig.set_parameter("control.max_linear_mps", 0.1)
        assert 0 < play(8).linear <= 0.1
        assert play(8, wall_m=0.3).linear == 0
        for service in topics.STOP, topics.RELEASE, topics.ENABLE, topics.FORGET:
            rig.call(service)
            play(3)
        # This listener has a queue of its own, which may be behind the rig's.
        rig.wait(lambda: max(by_frame(heard)) > rig.now - rig.PERIOD_SEC / 2)
    with Probe() as probe:
        again = probe.listen(Status, topics.STATUS)
        up = probe.heel("up", "--input", tmp_path / "run", "--lockstep", "--detector", "none")
        assert probe.ended(up) == 0
    live, replayed = by_frame(heard), by_frame(again)
    assert {each.mode for each in live.values()} >= {"disabled", "following", "latched", "waiting"}
    assert live.keys() == replayed.keys()
    assert [each.mode for each in replayed.values()] == [each.mode for each in live.values()]
    # An order to enable can take effect a frame later, which shifts the ramp.
    assert [replayed[at].linear for at in live] == pytest.approx(
        [each.linear for each in live.values()], abs=0.06
    )
    with AnyReader([tmp_path / "run"]) as bag:
        saved = [bag.deserialize(raw, link.msgtype) for link, _, raw in bag.messages()]
        modes = {each.mode for each in saved if each.__msgtype__ == "heel_msgs/msg/Status"}
        assert modes >= {each.mode for each in live.values()}
        assert bag.topics["/heel/recorded/target"].msgcount == len(live)
