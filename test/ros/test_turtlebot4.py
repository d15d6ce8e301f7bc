"""The TurtleBot 4's presets, against its drivers' topics, types and QoS, in a namespace."""

import math

from geometry_msgs.msg import TwistStamped
from harness.scene import TRACKER_ALONE, is_following, scene
from irobot_create_msgs.msg import HazardDetection, HazardDetectionVector
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image, LaserScan
from tf2_msgs.msg import TFMessage

from heel.mounting import Mounting
from heel.recording.messages import millimetres
from heel_ros import topics
from heel_ros.mountings import LATCHED
from heel_ros.sensors import messages
from support.graph import Rig

CAMERA_FRAME = "oakd_rgb_camera_optical_frame"


class TurtleBot4:
    def __init__(self, node):
        self.hazards = []
        self._info = node.create_publisher(CameraInfo, "oakd/rgb/camera_info", 10)
        self._depth = node.create_publisher(Image, "oakd/stereo/image_raw", 10)
        self._image = node.create_publisher(Image, "oakd/rgb/image_raw", 10)
        self._scan = node.create_publisher(LaserScan, "scan", 10)
        self._base = node.create_publisher(
            HazardDetectionVector, "hazard_detection", qos_profile_sensor_data
        )
        camera = messages.static_transform(Mounting((-0.06, 0.0, 0.8)).optical(), CAMERA_FRAME)
        laser = messages.static_transform(
            Mounting.of_angles((0, 0, 0.19), yaw=math.pi / 2), "rplidar_link"
        )
        links = [*camera.transforms, *laser.transforms]
        for link in links:
            link.header.frame_id = "base_link"
        node.create_publisher(TFMessage, "tf_static", LATCHED).publish(TFMessage(transforms=links))

    def publish(self, frame):
        if self.hazards is not None:
            detections = [HazardDetection(type=kind) for kind in self.hazards]
            self._base.publish(HazardDetectionVector(detections=detections))
        ranges = [6 + 0.002 * math.sin(beam + 50 * frame.stamp) for beam in range(360)]
        sweep = {"angle_min": -math.pi, "angle_increment": math.radians(1), "range_max": 12.0}
        header = messages.header(frame.stamp, "rplidar_link")
        self._scan.publish(LaserScan(header=header, ranges=ranges, **sweep))
        header = messages.header(frame.stamp, CAMERA_FRAME)
        self._info.publish(messages.info(frame.intrinsics, header))
        self._depth.publish(messages.image(millimetres(frame.depth), "16UC1", header))
        self._image.publish(messages.image(frame.image, "bgr8", header))


def test_it_follows_within_the_bases_limits_and_stops_for_its_hazards():
    presets = "--camera", "turtlebot4", "--base", "turtlebot4", "--namespace", "tb4"
    options = "--enable", "--no-view", *TRACKER_ALONE, *presets
    commands = TwistStamped, "cmd_vel"
    with Rig(*options, camera=TurtleBot4, commands=commands, namespace="tb4") as rig:
        robot = rig.ready().camera
        robot.hazards = [HazardDetection.OBJECT_PROXIMITY, HazardDetection.BACKUP_LIMIT]
        assert is_following(rig.play(scene, 15))
        assert 0.2 < max(command.twist.linear.x for command in rig.commands) <= 0.306
        assert f"the camera is at {CAMERA_FRAME}" in rig.up.output

        robot.hazards = None
        assert "nothing comes on /tb4/hazard_detection" in rig.play(scene, 8).reason
        for kind, cause in (
            (HazardDetection.BUMP, "bumper"),
            (HazardDetection.CLIFF, "cliff"),
            (HazardDetection.STALL, "wheel stall"),
            (HazardDetection.WHEEL_DROP, "wheel drop"),
        ):
            robot.hazards = [kind]
            status = rig.play(scene, 2)
            assert (status.mode, status.reason, status.linear) == ("latched", cause, 0)
            assert not rig.call(topics.RELEASE).success
            robot.hazards = []
            rig.play(scene, 2)
            assert rig.call(topics.RELEASE).success
