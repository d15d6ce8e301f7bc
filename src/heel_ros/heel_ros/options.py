"""The nodes' own parameters. They are also the options of `heel up` and the launch arguments."""

import argparse
from dataclasses import dataclass

from heel.cli.numbers import number_list
from heel.errors import ParameterError
from heel.params import Params, param

_MANY = 10**9


@dataclass(frozen=True)
class SourceOptions(Params):
    input: str = param(
        "", "A bag, video or image folder, or a camera: 0, /dev/video0, kinect2, azure.", live=False
    )
    start: int = param(0, "The first frame to play.", high=_MANY, live=False)
    frames: int = param(0, "How many frames to play; 0 for all.", high=_MANY, live=False)
    fps: float = param(
        0.0, "The rate of an image folder or webcam; 0 for its own.", high=1000, live=False
    )
    image_topic: str = param("", "The colour topic, in a bag that has several.", live=False)
    depth_topic: str = param("", "The depth topic, in a bag that has several.", live=False)
    info_topic: str = param("", "The camera_info topic, in a bag that has several.", live=False)
    loop: bool = param(False, "Start a recording again at its end.")
    lockstep: bool = param(
        False, "Play each frame when the graph has finished the last, on /clock.", live=False
    )
    orders: bool = param(
        True, "Give the choices and orders again that a bag has recorded.", live=False
    )


@dataclass(frozen=True)
class ArbiterOptions(Params):
    choose: bool = param(False, "Choose the most central near person at the start.", live=False)
    box: str = param("", "Choose what is in this box of the first frame: x,y,w,h.", live=False)

    def first_box(self) -> tuple[float, ...]:
        try:
            return number_list("x,y,w,h")(self.box) if self.box else ()
        except argparse.ArgumentTypeError as error:
            raise ParameterError(f"box {error}") from error


@dataclass(frozen=True)
class ControllerOptions(Params):
    enable: bool = param(False, "Start enabled. In a whole graph it implies choose.", live=False)
    stamped: bool = param(False, "Publish TwistStamped in place of Twist.", live=False)
    kobuki_events: bool = param(
        False, "Use a Kobuki's bumper, cliff and wheel-drop sensors, and its buttons.", live=False
    )
    create3_hazards: bool = param(
        False, "Latch a stop on the hazards of a TurtleBot 4's base.", live=False
    )
    top_speed_mps: float = param(
        2.0, "The most that control.max_linear_mps may be.", high=2, unit="m/s", live=False
    )
    dead_man_button: int = param(
        -1,
        "Move only while this button on `joy` is held; -1 for none.",
        low=-1,
        high=63,
        live=False,
    )
    base_frame: str = param("base_footprint", "The frame of commands and poses.", live=False)
    use_tf: bool = param(True, "Take the sensors' mountings from /tf_static.", live=False)
    base_height_m: float = param(
        0.0,
        "How far base_frame is above the floor, if /tf_static has no base_footprint.",
        high=2,
        unit="m",
        live=False,
    )
    scan_x_m: float = param(
        0.0,
        "Without a transform, how far ahead of the base's centre the laser is.",
        low=-1,
        unit="m",
    )
    scan_yaw_rad: float = param(
        0.0,
        "Without a transform, where the laser's zero points, to the left.",
        low=-3.15,
        high=3.15,
        unit="rad",
    )

    def check_speed(self, speed_mps: float) -> None:
        if speed_mps > self.top_speed_mps:
            raise ParameterError(
                f"control.max_linear_mps is {speed_mps:g}, "
                f"but this base allows at most {self.top_speed_mps:g} m/s"
            )


@dataclass(frozen=True)
class ControllerNodeOptions(ControllerOptions):
    recording: bool = param(
        False, "The input is replayed, so its clock and its motion are its own.", live=False
    )


@dataclass(frozen=True)
class UplinkOptions(Params):
    link_width: int = param(
        960,
        "Wider images are shrunk to cross the network.",
        low=160,
        high=8192,
        unit="px",
        live=False,
    )
    link_quality: int = param(80, "JPEG quality on the network.", low=10, high=100)


@dataclass(frozen=True)
class RecorderOptions(Params):
    record: str = param(
        "false", "Save the run as a bag: a new folder, or true for a dated one here.", live=False
    )


@dataclass(frozen=True)
class WebOptions(Params):
    web: bool = param(False, "Serve the phone page, and print its link.", live=False)
    web_host: str = param(
        "0.0.0.0", "The page's address; 127.0.0.1 keeps it to this machine.", live=False
    )
    web_port: int = param(8335, "The page's port; 0 for any free one.", high=65535, live=False)
    web_key_file: str = param(
        "", "A file that keeps the page's key, so that its link lasts between runs.", live=False
    )


@dataclass(frozen=True)
class GraphOptions(
    WebOptions,
    RecorderOptions,
    UplinkOptions,
    ControllerOptions,
    ArbiterOptions,
    SourceOptions,
):
    view: bool = param(True, "Offer the annotated image and the markers.", live=False)
    camera: str = param("", "A preset for a camera driver's topics: a name or a YAML file.")
    base: str = param("", "Presets for the base, joined by commas: names or YAML files.")
    cmd_vel: str = param("", "The topic for commands. Only this sends a recording's to a robot.")
    remap: str = param("", "Remapping rules, joined by commas: from:=to.")
    namespace: str = param("", "A namespace for every node, topic and service.")
    use_sim_time: bool = param(False, "Take the time from /clock.")
    side: str = param(
        "both", "Which half of a split to run.", choices=("both", "robot", "workstation")
    )
    peer: str = param("", "The address of the split's other machine.")
