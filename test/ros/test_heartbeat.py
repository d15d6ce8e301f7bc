"""A node that hears nothing says so and is started again. No other node is."""

from harness.probe import Probe
from harness.scene import TRACKER_ALONE

from heel_ros import heartbeat
from support.graph import deafened


def test_with_no_camera_only_the_deaf_node_is_started_again():
    with Probe() as probe:
        up = probe.heel("up", "--no-view", *TRACKER_ALONE)
        probe.wait(lambda: {"tracker", "arbiter", "controller"} <= probe.health.keys())
        probe.pause(3 * heartbeat.PERIOD_SEC)
        before = up.nodes()
        with deafened(probe, before["arbiter"]):
            probe.wait(lambda: "heel_arbiter heard nothing; starting it again" in up.output)
        assert "arbiter: this node receives nothing" in up.output
        probe.wait(lambda: up.nodes().get("arbiter", before["arbiter"]) != before["arbiter"])
        probe.health.clear()
        probe.wait(lambda: "arbiter" in probe.health)
        assert probe.call("heel/forget").success
        assert up.output.count("starting it again") == 1
