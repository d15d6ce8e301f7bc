"""The graph's topics and services. Heel's own are relative, so that a namespace moves them."""

import re

from heel.errors import ParameterError

IMAGE = "camera/image"
DEPTH = "camera/depth"
INFO = "camera/camera_info"
ODOMETRY = "odom"
SCAN = "scan"
TRANSFORMS = "/tf_static"
MOVING_TRANSFORMS = "/tf"
COMMAND = "cmd_vel"
REPLAYED_COMMAND = "heel/replay/cmd_vel"
REPLAYED_TRANSFORMS = "heel/replay/tf_static"
REPLAYED_ORDERS = "heel/replay/orders"

TRACKS = "heel/tracks"
RESET = "heel/reset"
REQUEST = "heel/detection_request"
DETECTIONS = "heel/detections"
TARGET = "heel/target"
STATUS = "heel/status"
PROGRESS = "heel/progress"
HEARTBEAT = "heel/heartbeat"
ORDERS = "heel/orders"

TARGET_POSE = "heel/target_pose"
TARGET_IN_ODOMETRY = "heel/target_odom"
LAST_SEEN = "heel/last_seen"
TRAIL = "heel/trail"
PLAN = "heel/plan"
OBSTACLES = "heel/obstacles"
ANNOTATED = "heel/annotated"
MARKERS = "heel/markers"
DIAGNOSTICS = "/diagnostics"
CLOCK = "/clock"

CHOOSE_BOX = "heel/choose_box"
CHOOSE_NEAREST = "heel/choose_nearest"
CHOOSE_POINT = f"{ANNOTATED}_mouse_left"  # Where rqt_image_view publishes a click on that image.

EMERGENCY_STOP = "heel/emergency_stop"
CONTACT = "contact"
JOYSTICK = "joy"
BUMPER = "events/bumper"
CLIFF = "events/cliff"
WHEEL_DROP = "events/wheel_drop"
KOBUKI_STATE = "sensors/core"
KOBUKI_BUTTON = "events/button"
KOBUKI_LED = "commands/led1"
KOBUKI_SOUND = "commands/sound"
CREATE3_HAZARDS = "hazard_detection"

SENT_IMAGE = "heel/link/image/compressed"
SENT_DEPTH = "heel/link/depth/compressedDepth"
RECEIVED_IMAGE = "heel/workstation/image"

CHOOSE = "heel/choose"
REMEMBER = "heel/remember"
PEOPLE = "heel/people"
FORGET = "heel/forget"
ENABLE = "heel/enable"
DISABLE = "heel/disable"
STOP = "heel/stop"
RELEASE = "heel/release"
FOLLOW = "heel/follow"


def check_name(name: str) -> None:
    if name and not re.fullmatch(r"(/?[A-Za-z_]\w*)(/[A-Za-z_]\w*)*", name, re.ASCII):
        raise ParameterError(f"'{name}' is not a ROS name: use letters, digits, _ and /")
