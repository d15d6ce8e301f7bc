"""What an operator does to a running graph: choose, enable, stop, tune, watch and ask why."""

import numpy as np
import pytest
from geometry_msgs.msg import Point, PoseStamped
from harness.scene import BOX, RANGE_M, TRACKER_ALONE, is_following, is_still, scene
from heel_msgs.msg import Box, Track
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image, Joy, LaserScan
from std_msgs.msg import Bool, Empty
from visualization_msgs.msg import MarkerArray

from heel.sources.ros_colour import decode_colour
from heel_ros import topics
from heel_ros.convert import from_optional, from_time, to_box
from heel_ros.sensors import messages
from support.graph import Rig

MIDDLE = Point(x=BOX.cx, y=BOX.cy)


@pytest.fixture(scope="module")
def graph():
    with Rig("--tracker", "dcf,kcf") as rig:
        rig.ready().play(scene, 5)
        assert rig.targets[-1].state == "idle"
        assert rig.status.mode == "disabled"
        assert all(map(is_still, rig.commands))
        yield rig


@pytest.fixture
def rig(graph):
    """The one graph, enabled, with nobody chosen."""
    for service in topics.FORGET, topics.RELEASE, topics.ENABLE:
        assert graph.call(service).success
    assert graph.play(scene, 2).mode == "waiting"
    return graph


def follow(rig):
    assert rig.choose(scene, box=[to_box(BOX)]).success
    assert is_following(rig.play(scene, 10))


def has_the_man(rig):
    rig.play(scene, 5)
    box = from_optional(rig.targets[-1].box)
    return bool(box and box.iou(BOX) > 0.4)


@pytest.mark.parametrize("fields", [{}, {"box": [to_box(BOX)]}, {"point": [MIDDLE]}])
def test_choosing_by_service(rig, fields):
    assert rig.choose(scene, **fields).success
    assert has_the_man(rig)


@pytest.mark.parametrize(
    ("topic", "message"),
    [
        ("heel/choose_nearest", Empty()),
        ("heel/choose_box", to_box(BOX)),
        ("heel/annotated_mouse_left", MIDDLE),
    ],
)
def test_choosing_by_topic(rig, topic, message):
    rig.say(topic, message)
    assert any(has_the_man(rig) for _ in range(10))


def test_a_bad_choice_is_refused_and_the_target_is_kept(rig):
    follow(rig)
    for fields, cause in (
        ({"box": [Box(x=900.0, y=0.0, w=50.0, h=50.0)]}, "outside"),
        ({"box": [Box(w=np.nan)]}, "finite"),
        ({"point": [Point(x=-5.0)]}, "outside"),
        ({"box": [to_box(BOX)], "point": [MIDDLE]}, "not both"),
    ):
        answer = rig.choose(scene, **fields)
        assert not answer.success and cause in answer.message
    assert has_the_man(rig)


def test_both_tracker_nodes_track(rig):
    tracks = rig.listen(Track, topics.TRACKS)
    follow(rig)
    assert {track.tracker for track in tracks if track.box} == {"dcf", "kcf"}


@pytest.mark.parametrize("service", [topics.DISABLE, topics.FORGET, topics.STOP])
def test_each_way_to_stop(rig, service):
    follow(rig)
    rig.call(service)
    status = rig.play(scene)
    assert (status.linear, status.angular) == (0, 0)


@pytest.mark.parametrize(
    ("topic", "qos"), [(topics.EMERGENCY_STOP, 10), (topics.CONTACT, qos_profile_sensor_data)]
)
def test_a_stop_latches_until_it_is_cleared_released_and_enabled(rig, topic, qos):
    follow(rig)
    rig.say(topic, Bool(data=True), qos)
    rig.wait(lambda: rig.status.mode == "latched" and is_still(rig.commands[-1]))
    assert "still active" in rig.call(topics.RELEASE).message
    rig.say(topic, Bool(data=False), qos)
    assert rig.play(scene, 3).mode == "latched"
    assert "latched" in rig.call(topics.ENABLE).message
    rig.wait(lambda: rig.call(topics.RELEASE).success)
    assert rig.play(scene).mode == "disabled"
    rig.call(topics.ENABLE)
    assert is_following(rig.play(scene, 5))


def test_parameters_change_live_and_are_checked(rig):
    follow(rig)
    assert "from 0 to 2" in rig.set_parameter("control.max_linear_mps", 3.0).reason
    assert not rig.set_parameter("stamped", True).successful
    assert rig.set_parameter("control.max_linear_mps", 0).successful
    assert rig.play(scene, 15).linear == 0
    assert rig.set_parameter("control.max_linear_mps", 0.65).successful
    assert is_following(rig.play(scene, 3))


def test_it_draws_only_for_a_watcher(rig):
    def image_readers():
        readers = rig.node.get_subscriptions_info_by_topic("/camera/image")
        return {each.node_name.removeprefix("heel_") for each in readers}

    working = {"tracker_dcf", "tracker_kcf", "detector"}
    rig.wait(lambda: "view" in rig.health, "the view node")
    assert image_readers() == working
    others = set(rig.node.subscriptions)
    images = rig.listen(Image, topics.ANNOTATED)
    markers = rig.listen(MarkerArray, topics.MARKERS)
    poses = rig.listen(PoseStamped, topics.TARGET_POSE)
    # Time stands still during discovery, so that the robot is in the same state however long it is.
    rig.wait(lambda: image_readers() == {*working, "view"}, "the view to subscribe")
    follow(rig)
    since = rig.now
    while not (poses and images and from_time(images[-1].header.stamp) > since):
        assert rig.now < since + 3, "nothing was drawn"
        rig.play(scene)
        rig.pause(0.5)
    rig.wait(lambda: len(markers[-1].markers) == 3, "the markers")
    drawn = (decode_colour(images[-1]) != scene(from_time(images[-1].header.stamp)).image).any(2)
    assert drawn[round(BOX.cy), round(BOX.x) - 12 : round(BOX.x) + 12].any()
    assert drawn.mean() < 0.3
    person = poses[-1].pose.position
    assert person.x == pytest.approx(RANGE_M, abs=0.3) and person.y < -0.3
    assert {marker.ns for marker in markers[-1].markers} == {"mode", "command", "target"}
    for watcher in set(rig.node.subscriptions) - others:
        rig.node.destroy_subscription(watcher)
    rig.wait(lambda: image_readers() == working, "the view to unsubscribe")


def test_the_doctor_names_the_cause(rig):
    status, output = rig.doctor(scene)
    assert status == 1 and "PROBLEM nobody is chosen" in output
    follow(rig)
    status, output = rig.doctor(scene)
    assert status == 0 and "as Heel was told" in output


def test_the_dead_man_button_and_a_laser():
    with Rig("--enable", *TRACKER_ALONE, "--dead-man-button", "1") as rig:
        joystick = rig.node.create_publisher(Joy, topics.JOYSTICK, 1)
        laser = rig.node.create_publisher(LaserScan, topics.SCAN, 1)

        def world(buttons, ahead_m=5.0):
            def make_frame(stamp):
                joystick.publish(Joy(header=messages.header(stamp), buttons=buttons))
                wall = {"angle_min": -0.5, "angle_increment": 0.02, "ranges": [ahead_m] * 50}
                laser.publish(LaserScan(header=messages.header(stamp), range_max=8.0, **wall))
                return scene(stamp)

            return make_frame

        assert "dead-man" in rig.ready().play(world([1]), 10).reason
        assert is_following(rig.play(world([0, 1]), 10))
        assert rig.play(world([0, 1], ahead_m=0.4), 15).linear == 0
        assert is_following(rig.play(world([0, 1]), 10))
        status = rig.play(world([1, 0]), 8)
        assert (status.linear, status.angular) == (0, 0)
