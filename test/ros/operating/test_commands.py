"""The commands, each as a process of its own."""

import json

import pytest
from geometry_msgs.msg import Point
from harness.probe import Probe
from harness.scene import BOX, RANGE_M
from heel_msgs.msg import Box, Status
from heel_msgs.srv import Choose

from heel.command import Mode
from heel_ros import topics
from heel_ros.convert import from_optional
from support.commands import run_heel

WALL = Point(x=20.0, y=20.0)


def test_a_whole_session(site):
    status, output = site.command("choose", "--point", f"{BOX.cx},{BOX.cy}")
    assert (status, "chose the person in" in output) == (0, True)
    assert from_optional(site.targets[-1].box).iou(BOX) > 0.4
    assert site.command("set", "control.distance_m=1.3") == (0, "set control.distance_m=1.3\n")
    assert site.command("enable") == (0, "enabled\n")
    said = json.loads(site.command("status", "--json")[1])
    assert (said["mode"], said["target"], said["distance_m"]) == ("following", "tracking", 1.3)
    assert said["range_m"] == pytest.approx(RANGE_M, abs=0.4)

    assert site.command("stop")[0] == 0 and site.stays_still()
    assert site.command("status")[1].startswith("Stopped: emergency stop\n")
    status, output = site.command("enable")
    assert (status, "refused: a stop is latched" in output) == (1, True)
    assert site.command("release")[0] == 0 and site.status.mode == "disabled"
    site.call(topics.ENABLE)
    assert site.command("disable")[0] == 0 and site.stays_still()
    assert site.command("forget")[0] == 0 and site.targets[-1].state == "idle"
    status, output = site.command("set", "control.max_linear_mps=1")
    assert (status, "this base allows at most 0.65" in output) == (1, True)


def test_a_choice_of_nobody_is_refused_and_the_target_is_kept(site):
    assert site.choose(site.frame).success
    site.play(site.frame, 2)
    choice = site.targets[-1].choice
    site.targets.clear()
    for fields, cause in (
        ({"point": [WALL]}, "nobody is at 20,20"),
        ({"box": [Box(w=40.0, h=60.0)]}, "nobody is in that box"),
    ):
        answer = site.choose(site.frame, **fields)
        assert (answer.success, answer.message) == (False, cause)
    assert {(each.state, each.choice) for each in site.targets} == {("tracking", choice)}


def test_a_choice_is_refused_with_no_camera(site):
    site.pause(1.6)
    answer = site.call(topics.CHOOSE, Choose)
    assert (answer.success, answer.no_image, "no image" in answer.message) == (False, True, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("set", "distance_m=2"), "control.distance_m"),
        (("set", "control.distance_m=near"), "must be a number"),
        (("set", "control.distance_m"), "name=value"),
        (("stop", "--namespace", "a b"), "not a ROS name"),
        (("stop", "--peer", "10..2"), "neither an IPv4 address"),
        (("people", "--delete", "../x"), "not a name"),
    ],
)
def test_bad_input_gets_one_line(capsys, arguments, cause):
    assert run_heel(capsys, *arguments).refused(cause)


def test_with_no_graph_the_status_is_two():
    with Probe() as probe:
        run = probe.heel("stop", "--seconds", 1)
        assert probe.ended(run) == 2
        assert run.output.startswith("heel: error: no graph offers /heel/stop")


def test_each_mode_is_a_constant_of_the_status():
    assert all(getattr(Status, mode.name) == mode.value for mode in Mode)
