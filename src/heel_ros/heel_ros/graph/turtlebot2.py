"""What a Turtlebot2 runs beside Heel: its base's driver and its description."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ament_index_python.packages import PackageNotFoundError, get_package_share_path

from heel.controller_params import ControlParams
from heel.errors import InputError
from heel.params import Value
from heel.recording.messages import FOOTPRINT
from heel_ros.graph.dds import dds_environment
from heel_ros.graph.presets import config_dir
from heel_ros.graph.settings import resolve

PORT = "/dev/kobuki"
"""Made by the makers' udev rule. The driver's own default, /dev/ttyUSB0, may be another device."""


@dataclass(frozen=True)
class ExternalNode:
    """A node of another package."""

    package: str
    executable: str
    parameters: dict[str, Value]
    namespace: str
    environment: dict[str, str]


def for_turtlebot2(settings: Mapping[str, object]) -> dict[str, object]:
    """The Kobuki preset comes first, and the camera is a Kinect v2 unless another is named."""
    bases = ",".join(dict.fromkeys(["kobuki", *str(settings.get("base", "")).split(",")]))
    camera = {} if "camera" in settings else {"input": "kinect2"}
    return {**camera, **settings, "base": bases.strip(",")}


def drivers(settings: Mapping[str, object], port: str = PORT) -> list[ExternalNode]:
    options, profile, _, _ = resolve(settings)
    for package in "kobuki_node", "robot_state_publisher":
        try:
            get_package_share_path(package)
        except PackageNotFoundError as error:
            raise InputError(
                f"{package} is not installed, or its workspace is not sourced; see docs/robot.md"
            ) from error
    if not Path(port).exists():
        raise InputError(
            f"the Kobuki is not at {port}; plug it in and install its udev rule, or give port"
        )
    base: dict[str, Value] = {"device_port": port, "base_frame": FOOTPRINT}
    model = robot_description(profile.control, optical_frames=not options.camera)
    where = "/" + options.namespace.strip("/"), dds_environment("small", options.peer)
    return [
        ExternalNode("kobuki_node", "kobuki_ros_node", base, *where),
        ExternalNode(
            "robot_state_publisher", "robot_state_publisher", {"robot_description": model}, *where
        ),
    ]


def robot_description(control: ControlParams, *, optical_frames: bool = True) -> str:
    """A camera's ROS driver publishes its own optical frames, and a frame may have one parent."""
    import xacro

    mappings = {
        "camera_height": str(control.camera_height_m),
        "camera_forward": str(control.camera_forward_m),
        "camera_tilt_deg": str(control.camera_tilt_deg),
    }
    path = config_dir().parent / "urdf" / "turtlebot2.urdf.xacro"
    robot = xacro.process_file(str(path), mappings=mappings).documentElement
    for part in [*robot.getElementsByTagName("link"), *robot.getElementsByTagName("joint")]:
        if "optical" in part.getAttribute("name") and not optical_frames:
            robot.removeChild(part)
    return str(robot.toxml())
