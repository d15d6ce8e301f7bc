"""The command topic, of either type."""

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import Header

from heel_ros import topics
from heel_ros.sensor_subscription import type_name


class CmdVelPublisher:
    def __init__(self, node: Node, *, stamped: bool) -> None:
        self._node, self._stamped = node, stamped
        self._kind = TwistStamped if stamped else Twist
        self._publisher = node.create_publisher(self._kind, topics.COMMAND, 1)
        self.topic: str = self._publisher.topic_name

    def send(self, linear: float, angular: float, header: Header) -> None:
        twist = Twist()
        twist.linear.x, twist.angular.z = float(linear), float(angular)
        self._publisher.publish(
            TwistStamped(header=header, twist=twist) if self._stamped else twist
        )

    def stop(self, header: Header) -> None:
        """Send a zero, and see it delivered before the process ends."""
        self.send(0.0, 0.0, header)
        self._publisher.wait_for_all_acked(Duration(seconds=0.3))

    def trouble(self) -> str:
        """Why the commands reach no base, if they do not."""
        listeners = self._node.get_subscriptions_info_by_topic(self.topic)
        kinds = {each.topic_type for each in listeners if each.node_name != "heel_recorder"}
        if type_name(self._kind) in kinds or self.topic.endswith(topics.REPLAYED_COMMAND):
            return ""
        if kinds:
            return (
                f"the base wants {kinds.pop()} on {self.topic}, not {self._kind.__name__}; "
                f"set stamped to {str(not self._stamped).lower()}"
            )
        return f"nothing subscribes to {self.topic}; start the base, or set base or cmd_vel"
