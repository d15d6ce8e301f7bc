"""Stand-ins for the drivers of real bases, with their topics, types and QoS."""

import sys

from geometry_msgs.msg import Twist
from harness.scene import scene
from kobuki_ros_interfaces.msg import SensorState

from heel_ros.sensors import messages

KOBUKI_COMMANDS = (Twist, "commands/velocity")


class FakeKobuki:
    """`scene` makes a frame, and reports the base's state beside it."""

    def __init__(self, node, **state):
        self.state = state
        self._publisher = node.create_publisher(SensorState, "sensors/core", 100)

    def scene(self, stamp, **view):
        self._publisher.publish(SensorState(header=messages.header(stamp), **self.state))
        return scene(stamp, **view)


_DRIVERS = {"kobuki_node": "kobuki_ros_node", "robot_state_publisher": "robot_state_publisher"}
_DRIVER = """#!{python}
import contextlib, rclpy
rclpy.init()
node = rclpy.create_node({name!r}, automatically_declare_parameters_from_overrides=True)
with contextlib.suppress(BaseException):
    rclpy.spin(node)
"""


def install_drivers(monkeypatch, prefix):
    """A Turtlebot2's other packages, each with a node that only holds its parameters."""
    for package, name in _DRIVERS.items():
        marker = prefix / "share/ament_index/resource_index/packages" / package
        program = prefix / "lib" / package / name
        for folder in marker.parent, program.parent, prefix / "share" / package:
            folder.mkdir(parents=True, exist_ok=True)
        marker.touch()
        program.write_text(_DRIVER.format(python=sys.executable, name=name))
        program.chmod(0o755)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(prefix), prepend=":")
