"""A stop is a state: it is read at the start, outlives the controller, and beats older orders."""

from itertools import cycle, islice

import pytest
from harness.probe import frozen
from harness.scene import TRACKER_ALONE, is_following, is_still, scene
from kobuki_ros_interfaces.msg import BumperEvent, CliffEvent, WheelDropEvent
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from heel_ros import topics
from heel_ros.orders import LastStop, Timing
from heel_ros.rclpy_internals import take_response
from support.graph import Rig
from support.graph_base import KOBUKI_COMMANDS, FakeKobuki

STORED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
ENABLED = ("--enable", "--no-view", *TRACKER_ALONE)


def go_on(rig, make_frame=scene):
    """Release, enable, and follow again."""
    rig.wait(lambda: rig.play(make_frame) and rig.call(topics.RELEASE).success)
    assert rig.call(topics.ENABLE).success
    assert any(is_following(rig.play(make_frame)) for _ in range(80))


def assert_latched(rig, cause, make_frame=scene):
    rig.wait(lambda: rig.status.mode == "latched")
    assert "latched" in rig.call(topics.ENABLE).message
    status = rig.play(make_frame, 3)
    assert (status.mode, status.reason, status.linear, status.angular) == ("latched", cause, 0, 0)


@pytest.mark.parametrize(
    ("topic", "cause"), [(topics.EMERGENCY_STOP, "emergency stop"), (topics.CONTACT, "contact")]
)
def test_a_stop_from_before_the_start_holds_and_one_that_was_taken_back_does_not(topic, cause):
    [other] = {topics.EMERGENCY_STOP, topics.CONTACT} - {topic}
    with Rig(*ENABLED) as rig:
        button, cycled = (rig.node.create_publisher(Bool, name, STORED) for name in (topic, other))
        for publisher, pressed in (cycled, True), (cycled, False), (button, True):
            publisher.publish(Bool(data=pressed))
        rig.ready().play(scene, 10)
        assert_latched(rig, cause)
        assert rig.call(topics.RELEASE).message == f"still active: {cause}"
        assert all(map(is_still, rig.commands))
        button.publish(Bool(data=False))
        go_on(rig)


def test_a_stop_outlives_the_controller_until_it_is_released():
    with Rig(*ENABLED) as rig:
        assert is_following(rig.ready().play(scene, 10))
        rig.call(topics.STOP)
        rig.restart("controller")
        assert_latched(rig, "emergency stop")
        go_on(rig)

        rig.say(topics.CONTACT, Bool(data=True))
        assert_latched(rig, "contact")
        rig.restart("controller")
        assert_latched(rig, "contact")
        assert rig.call(topics.RELEASE).message == "still active: contact"
        rig.say(topics.CONTACT, Bool(data=False))
        go_on(rig)

        rig.restart("controller")
        assert rig.play(scene).mode == "disabled"


@pytest.fixture(scope="module")
def graph():
    """A Kobuki that was at the top of a staircase when Heel started."""
    with Rig(*ENABLED, "--base", "kobuki", commands=KOBUKI_COMMANDS) as rig:
        rig.base = FakeKobuki(rig.node, cliff=2)
        rig.ready().play(rig.base.scene, 10)
        assert_latched(rig, "cliff", rig.base.scene)
        assert rig.call(topics.RELEASE).message == "still active: cliff"
        assert rig.commands and all(map(is_still, rig.commands))
        yield rig


@pytest.fixture
def rig(graph):
    graph.base.state = {}
    go_on(graph, graph.base.scene)
    return graph


@pytest.mark.parametrize(
    ("field", "cause"), [("bumper", "bumper"), ("cliff", "cliff"), ("wheel_drop", "wheel drop")]
)
def test_kobukis_state_latches_a_stop(rig, field, cause):
    rig.base.state = {field: 1}
    rig.play(rig.base.scene)
    assert_latched(rig, cause, rig.base.scene)
    assert rig.call(topics.RELEASE).message == f"still active: {cause}"


@pytest.mark.parametrize(
    ("topic", "kind", "cause"),
    [
        ("events/bumper", BumperEvent, "bumper"),
        ("events/cliff", CliffEvent, "cliff"),
        ("events/wheel_drop", WheelDropEvent, "wheel drop"),
    ],
)
def test_kobukis_events_latch_a_stop(rig, topic, kind, cause):
    rig.say(topic, kind(state=1))
    assert_latched(rig, cause, rig.base.scene)


def test_a_silent_kobuki_is_a_fault_and_even_a_brief_one_is_logged(rig):
    logged = len(rig.up.output)
    status = rig.play(scene, 8)
    assert (status.mode, status.linear, status.angular) == ("fault", 0, 0)
    assert "nothing comes on /sensors/core" in status.reason
    assert any(is_following(rig.play(rig.base.scene)) for _ in range(80))
    rig.wait(lambda: ": following" in rig.up.output[logged:].partition("fault: ")[2])
    assert rig.up.output[logged:].count("fault: nothing comes on /sensors/core") == 1


def test_kobukis_top_speed_cannot_be_raised_live(rig):
    assert "at most 0.65 m/s" in rig.set_parameter("control.max_linear_mps", 0.7).reason
    assert rig.set_parameter("control.max_linear_mps", 0.65).successful


ORDERS = [
    ([topics.ENABLE, topics.ENABLE, topics.DISABLE], "disabled"),
    ([topics.DISABLE, topics.DISABLE, topics.ENABLE], "enabled"),
    ([topics.RELEASE, topics.STOP], "latched"),
    ([topics.RELEASE, topics.RELEASE, topics.ENABLE, topics.STOP], "latched"),
    ([topics.STOP, topics.RELEASE, topics.ENABLE], "enabled"),
]


def test_of_orders_sent_back_to_back_the_last_wins(rig):
    names = topics.ENABLE, topics.DISABLE, topics.STOP, topics.RELEASE
    clients = {name: rig.node.create_client(Trigger, name) for name in names}
    rig.wait(lambda: all(client.service_is_ready() for client in clients.values()))
    controller = rig.up.nodes()["controller"]

    def send(orders):
        for name in orders:
            clients[name].call_async(Trigger.Request())

    def await_answers(orders):
        for name in orders:
            rig.wait(lambda: take_response(clients[name]), name)  # noqa: B023

    for name in names:  # A new client's first request can wait for discovery.
        send([name])
        await_answers([name])
    for turn, (orders, outcome) in enumerate(islice(cycle(ORDERS), 4 * len(ORDERS))):
        if turn < len(ORDERS):
            with frozen(controller):  # So that they are all waiting when it next looks.
                send(orders)
        else:
            send(orders)
        await_answers(orders)
        status = rig.play(rig.base.scene)
        assert ("enabled" if status.enabled else status.mode) == outcome, orders


@pytest.mark.parametrize(
    ("stop", "order", "overruled"),
    [
        ((10.001, 10.002), (10.0, 13.0), True),  # The order was lost, and sent again.
        ((10.0, 10.003), (10.001, 10.004), False),
        ((-50.0, 10.002), (10.0, 10.001), True),  # The stop's sender has a clock that is behind.
        ((10.0, 10.001), (-50.0, 16.0), False),  # The order's has: that must not last for ever.
    ],
)
def test_a_stop_overrules_what_was_sent_before_it(stop, order, overruled):
    last = LastStop()
    last.note(Timing(*stop))
    assert last.overrules(Timing(*order)) == overruled
