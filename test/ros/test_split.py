"""A robot and a workstation, in two network namespaces."""

import os
import subprocess
import sys

import pytest
from harness import network
from harness.scene import is_following, is_still, scene

from heel_ros import topics
from support.graph import Rig


@pytest.mark.skipif(bool(network.unavailable()), reason=network.unavailable())
@pytest.mark.parametrize("loss_percent", [0, 5])
def test_it_follows_across_the_link_and_stops_when_that_is_cut(loss_percent):
    if loss_percent and not network.can_lose_packets():
        pytest.skip("needs nftables")
    # In a new process, since Fast DDS looks at the network's interfaces only once.
    paths = os.pathsep.join(sys.path)
    environment = os.environ | {"PYTHONPATH": paths, "ROS_STATIC_PEERS": network.WORKSTATION}
    subprocess.run([sys.executable, __file__, str(loss_percent)], env=environment, check=True)


def follow_and_cut(loss_percent):
    robot = "--side", "robot", "--peer", network.WORKSTATION, "--enable"
    with network.Cable() as cable, Rig(*robot) as rig:
        if loss_percent:
            cable.lose(loss_percent)
        # The workstation is on the wall clock, decades from the robot's 100 s.
        heel_up = sys.executable, "-m", "heel", "up", "--side", "workstation", "--no-view"
        desk = rig.start(*cable.workstation, *heel_up, "--peer", network.ROBOT)
        rig.wait(lambda: rig.node.count_publishers(topics.TARGET))
        assert rig.ready().choose(scene).success
        assert is_following(rig.play(scene, 40))
        assert not loss_percent or cable.packets_lost() > 0
        assert "controller" in rig.up.nodes() and "controller" not in desk.nodes()

        cable.cut()
        assert rig.coast(0.4, scene).mode == "fault"
        rig.wait(lambda: is_still(rig.commands[-1]))
        cable.mend()
        assert is_following(rig.play(scene, 10))


if __name__ == "__main__":
    follow_and_cut(int(sys.argv[1]))
