"""Listen to a running graph."""

from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo

from heel.camera import Intrinsics
from heel.sources.ros_messages import decode_depth, decode_intrinsics
from heel.types import size_of
from heel_ros import topics
from heel_ros.doctor.findings import Evidence
from heel_ros.doctor.floor import find_floor
from heel_ros.loop import Loop
from heel_ros.sensor_subscription import IMAGES, SensorSubscription

_EVERY_NODE_SEC = 1.5
"""Each node reports once a second."""


def examine(namespace: str, seconds: float) -> Evidence:
    node = Node("heel_doctor", namespace=namespace, start_parameter_services=False)
    try:
        loop, evidence = Loop(node), Evidence()

        def on_report(report: DiagnosticArray) -> None:
            for status in report.status:
                home, _, name = status.name.rpartition("/")
                if status.hardware_id == "heel" and (home or "/") == namespace:
                    values = {pair.key: pair.value for pair in status.values}
                    evidence.nodes[name] = values | {"message": status.message}

        node.create_subscription(DiagnosticArray, topics.DIAGNOSTICS, on_report, 50)
        loop.until(lambda: not evidence.missing(), seconds)
        loop.until(lambda: False, _EVERY_NODE_SEC if evidence.nodes else 0)
        if controller := evidence.first("controller"):
            _look_at_floor(node, loop, controller, evidence, seconds)
        return evidence
    finally:
        node.destroy_node()


def _look_at_floor(
    node: Node, loop: Loop, controller: dict[str, str], evidence: Evidence, seconds: float
) -> None:
    latest: dict[str, Any] = {}

    def subscribe(
        name: str, kinds: tuple[type, ...], *, latched: bool = False
    ) -> SensorSubscription:
        def keep(message: Any, _: float) -> None:
            latest[name] = message

        made = SensorSubscription(node, controller[f"{name} topic"], kinds, keep, latched=latched)
        loop.every(0.05, made.connect)
        return made

    if not float(controller[f"{topics.DEPTH} rate_hz"]):
        return
    depths, infos = (
        subscribe(topics.DEPTH, IMAGES),
        subscribe(topics.INFO, (CameraInfo,), latched=True),
    )
    loop.until(lambda: depths.count and (infos.count or not infos.connected), seconds)
    depth = depths.decode(decode_depth, latest[topics.DEPTH]) if depths.count else None
    if depth is not None:
        camera = decode_intrinsics(latest[topics.INFO]) if infos.count else None
        size = size_of(depth)
        camera = camera.resized(size) if camera else Intrinsics.from_fov(size)
        evidence.floor = find_floor(depth, camera, float(controller["camera_roll_deg"]))
