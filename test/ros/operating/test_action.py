"""`heel/follow` through rclpy's own client, and what Nav2 is told."""

import sys
from pathlib import Path

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Point, PoseStamped
from harness.scene import RANGE_M
from heel_msgs.action import Follow
from nav_msgs.msg import Path as PathMessage
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from sensor_msgs.msg import PointCloud2

from heel.pose import Pose
from heel_ros import topics
from support.graph_site import NAMESPACE

Result = Follow.Result


class Client:
    def __init__(self, site):
        self.site, self.feedback = site, []
        self.node = Node("client", namespace=NAMESPACE, context=site.node.context)
        self._executor = SingleThreadedExecutor(context=site.node.context)
        self._executor.add_node(self.node)
        self._action = ActionClient(self.node, Follow, topics.FOLLOW)
        site.wait(self._action.server_is_ready)

    def until(self, done):
        def spun():
            for _ in range(5):
                self._executor.spin_once(0)
            return done()

        self.site.until(spun)

    def send(self, **fields):
        self.feedback = heard = []
        sent = self._action.send_goal_async(
            Follow.Goal(**fields), lambda message: heard.append(message.feedback)
        )
        self.until(sent.done)
        return sent.result()

    def follow(self, **fields):
        handle = self.send(**fields)
        self.until(lambda: self.feedback and self.feedback[-1].mode == "following")
        return handle

    def answer(self, handle):
        answer = handle.get_result_async()
        self.until(answer.done)
        return answer.result()

    def code(self, handle):
        """Whatever it is, the robot must be disabled by the time that it comes."""
        result = self.answer(handle).result
        self.site.play(self.site.frame)
        assert not self.site.status.enabled and self.site.stays_still()
        return result.code


@pytest.fixture(scope="module")
def connected(graph):
    client = Client(graph)
    yield client
    client.node.destroy_node()


@pytest.fixture
def client(connected, site):
    return connected


def test_an_empty_goal_follows_until_it_is_cancelled(client, site):
    handle = client.follow()
    client.until(lambda: site.status.linear > 0)
    assert client.feedback[-1].range[0] == pytest.approx(RANGE_M, abs=0.4)
    handle.cancel_goal_async()
    assert client.code(handle) == Result.CANCELLED


def test_a_goal_has_its_own_distance_and_duration(client, site):
    usual_m = site.status.distance_m
    handle = client.follow(distance_m=1.8, duration_sec=1.5)
    began = site.now
    assert site.status.distance_m == 1.8
    answer = client.answer(handle)
    assert (answer.status, answer.result.code) == (GoalStatus.STATUS_SUCCEEDED, Result.TIMED_OUT)
    assert site.now - began > 0.5 and site.stays_still()
    assert site.status.distance_m == usual_m


def test_a_new_goal_replaces_the_last_and_so_does_a_new_choice(client, site):
    first = client.follow()
    second = client.follow(keep_target=True)
    assert client.answer(first).result.code == Result.REPLACED
    assert site.status.enabled
    assert site.choose(site.frame).success
    assert client.code(second) == Result.REPLACED


@pytest.mark.parametrize("service", [topics.STOP, topics.DISABLE, topics.FORGET])
def test_an_order_ends_the_goal(client, site, service):
    handle = client.follow()
    site.call(service)
    assert client.code(handle) == Result.STOPPED


def test_a_goal_does_not_undo_a_stop(client, site):
    site.call(topics.STOP)
    assert client.code(client.send()) == Result.STOPPED
    assert site.status.mode == "latched"


def test_a_place_is_tried_once_however_long_the_goal_may_wait(client):
    handle = client.send(point=[Point(x=20.0, y=20.0)], find_sec=np.inf)
    assert client.code(handle) == Result.NOBODY_THERE


def test_nobody_there(client, site):
    assert client.code(client.send(point=[Point(x=20.0, y=20.0)])) == Result.NOBODY_THERE
    assert client.code(client.send(person="stranger")) == Result.NOBODY_THERE
    site.man = False
    site.play(site.frame)
    assert client.code(client.send(find_sec=0.5)) == Result.NOBODY_THERE


@pytest.mark.parametrize(
    "fields", [{"distance_m": 99.0}, {"duration_sec": np.nan}, {"person": "a", "keep_target": True}]
)
def test_a_bad_goal_is_rejected(client, fields):
    assert not client.send(**fields).accepted


def test_a_dead_camera_is_a_fault(client, site):
    handle = client.follow()
    site.filming = False
    assert client.answer(handle).result.code == Result.FAULT
    site.filming = True
    assert site.stays_still()


def test_nav2_is_told_where_they_are_and_then_where_they_were_lost(client, site):
    poses = site.listen(PoseStamped, topics.TARGET_IN_ODOMETRY)
    sightings = site.listen(PoseStamped, topics.LAST_SEEN)
    trails = site.listen(PathMessage, topics.TRAIL)
    plans = site.listen(PathMessage, topics.PLAN)
    clouds = site.listen(PointCloud2, topics.OBSTACLES)
    handle = client.follow()
    client.until(lambda: poses and plans and clouds and trails and len(trails[-1].poses) > 2)
    site.play(site.frame)
    site.wait(lambda: poses[-1].header.stamp == site.status.header.stamp)

    def place(pose):
        assert pose.header.frame_id == "odom"
        return complex(pose.pose.position.x, pose.pose.position.y)

    robot, [seen] = (
        Pose(complex(site.wheels.x, site.wheels.y), site.wheels.yaw),
        site.status.position,
    )
    there = robot.to_world(complex(seen.x, seen.y))
    assert abs(place(poses[-1]) - there) < 0.2
    assert min(abs(place(trails[-1].poses[-1]) - place(pose)) for pose in poses) < 0.2
    points = np.frombuffer(clouds[-1].data, "<f4").reshape(-1, 3)
    assert (np.abs(points[:, 0] - 4.3) < 0.6).any(), "the far wall is on the map"
    assert not sightings

    site.man = False
    assert client.code(handle) == Result.LOST
    assert abs(place(sightings[0]) - place(poses[-1])) < 1.5


def test_the_example_client(site):
    example = Path(__file__).parents[3] / "examples" / "follow_client.py"
    run = site.start(sys.executable, example, 2, "--ros-args", "-r", f"__ns:=/{NAMESPACE}")
    site.until(lambda: run.process.poll() is not None)
    assert run.process.returncode == 0, run.output
    assert "following" in run.output and "last seen at" in run.output


def test_a_way_that_stays_blocked(client, site):
    handle = client.follow(blocked_sec=0.3)
    site.fence_m = 0.4
    assert client.code(handle) == Result.BLOCKED
