"""Cameras faked at their SDKs' edges, with the habits that the SDKs' sources show.

Each sees one scene: a red post 1.5 m away on the robot's left, before a grey wall 4 m away.
"""

import json
import os
import sys
import time
from enum import IntEnum
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np

from heel.sources.kinect2 import working_pipeline

RED, POST = (0, 0, 255), (0.25, 0.35)  # The post's edges, as shares of the image's width.
FRAME_SEC = 0.01


def scene(size, post, wall, dtype):
    pixels = np.full((size[1], size[0], *np.shape(post)), wall, dtype)
    pixels[:, round(POST[0] * size[0]) : round(POST[1] * size[0])] = post
    return pixels


class CameraState:
    """What a test can do to a fake camera, and what it can see of it."""

    def __init__(self):
        self.plugged = True
        self.frozen = False
        self.busy = False
        self.lag_sec = 0.0
        self.depth_lag_sec = 0.0
        self.pipeline = None
        self.sent = 0
        self.opened = 0
        self.closed = 0

    def connect(self):
        self.opened += 1
        self.frozen = False

    def disconnect(self):
        self.closed += 1

    def next_frame(self):
        """When it was taken on the monotonic clock, or None for a time-out."""
        time.sleep(FRAME_SEC)
        if self.frozen or not self.plugged:
            return None
        self.sent += 1
        return time.monotonic() - self.lag_sec


def fake_webcam(monkeypatch):
    """Gives the rig and the input's name. Any character device will do for that."""
    rig = CameraState()

    class VideoCapture:
        def __init__(self, device, backend):
            self.open = rig.plugged and not rig.busy
            if self.open:
                rig.connect()

        def isOpened(self):
            return self.open

        def read(self):
            self.taken = rig.next_frame()
            return (True, scene((640, 480), RED, 128, np.uint8)) if self.taken else (False, None)

        def get(self, key):
            return 30.0 if key == cv2.CAP_PROP_FPS else self.taken * 1000

        def release(self):
            rig.disconnect()

    monkeypatch.setattr(cv2, "VideoCapture", VideoCapture)
    return rig, "/dev/null"


def fake_kinect2(monkeypatch, built=("gl",), working=()):
    """libfreenect2 was `built` with these pipelines beside the CPU's. Those `working` can run."""
    rig = CameraState()
    working_pipeline.cache_clear()
    mirrored = scene((1920, 1080), (*RED, 0), 128, np.uint8)[:, ::-1].copy()
    aligned = scene((1920, 1082), 1500, 4000, np.float32)[:, ::-1].copy()
    aligned[:, :200], aligned[:, -200:], aligned[[0, -1]] = np.inf, np.nan, 1

    class Frame:
        def __init__(self, width, height, bytes_per_pixel, timestamp=0):
            self.shape, self.timestamp, self.pixels = (height, width), timestamp, None

        def asarray(self, dtype):
            assert self.pixels.dtype == dtype
            return self.pixels

    class Listener:
        held = None

        def __init__(self, types):
            assert types == 5

        def waitForNewFrame(self, frame_map=None, milliseconds=-1):
            assert milliseconds >= 0, "this would wait for ever"
            assert self.held is None, "the last frames were leaked"
            if taken := rig.next_frame():
                colour = Frame(1920, 1080, 4, int((taken + 1234) * 8000) % 2**32)
                colour.pixels = mirrored.copy()
                depth_ticks = (colour.timestamp - round(rig.depth_lag_sec * 8000)) % 2**32
                self.held = {"color": colour, "depth": Frame(512, 424, 4, depth_ticks)}
            return self.held

        def release(self, frames):
            frames["color"].pixels[:] = 0  # The memory is freed.
            self.held = None

    def apply(rgb, depth, undistorted, registered, enable_filter=True, bigdepth=None):
        assert enable_filter and undistorted.shape == registered.shape == (424, 512)
        assert bigdepth.shape == aligned.shape
        bigdepth.pixels = aligned

    class Device:
        lens = SimpleNamespace(fx=0, fy=0, cx=0, cy=0)

        def start(self):
            rig.connect()
            self.lens = SimpleNamespace(fx=1080, fy=1080, cx=939, cy=530)

        def getColorCameraParams(self):
            return self.lens

        def close(self):
            rig.disconnect()

        def ignore(self, *listener):
            pass

        setColorFrameListener = setIrAndDepthFrameListener = getIrCameraParams = stop = ignore

    class NullDevice:
        __slots__ = ("pointer",)  # Unset, this is laid out as the compiled class with a null one.

    def pipeline(name):
        if name not in (*working, "cpu"):
            os._exit(255)  # OpenGL's exits with no display, and CUDA's crashes with no GPU.
        return name

    def default_pipeline():
        asked = os.environ.get("LIBFREENECT2_PIPELINE")
        if asked in (*built, "cpu"):
            return pipeline(asked)
        if asked and rig.log_level >= 2:
            print(f"[Warning] `{asked}' pipeline is not available.")
        return pipeline(
            next(name for name in ("gl", "cuda", "cl", "cpu") if name in (*built, "cpu"))
        )

    def open_device(given=None):
        rig.pipeline = given or default_pipeline()
        return NullDevice() if rig.busy else Device()

    classes = {"gl": "OpenGL", "cl": "OpenCL", "cpu": "Cpu"}
    sdk = SimpleNamespace(
        **{
            f"{classes[n]}PacketPipeline": partial(pipeline, n)
            for n in classes.keys() & {*built, "cpu"}
        },
        Freenect2=lambda: SimpleNamespace(
            enumerateDevices=lambda: int(rig.plugged),
            openDefaultDevice=open_device,
        ),
        Frame=Frame,
        FrameType=SimpleNamespace(Color=1, Depth=4),
        SyncMultiFrameListener=Listener,
        Registration=lambda ir, colour: SimpleNamespace(apply=apply),
        LoggerLevel=SimpleNamespace(Error=1, Warning=2),
        createConsoleLogger=lambda level: setattr(rig, "log_level", level),
        setGlobalLogger=lambda logger: None,
    )
    monkeypatch.setitem(sys.modules, "pylibfreenect2", sdk)
    return rig, "kinect2"


def install_kinect2(monkeypatch, folder, depth_lag_sec=0.0, frame_sec=FRAME_SEC, **pipelines):
    """Put the fake where child processes import it."""
    (folder / "pylibfreenect2.py").write_text(
        "import pytest\n"
        "from support import cameras\n"
        f"cameras.FRAME_SEC = {frame_sec}\n"
        f"rig, _ = cameras.fake_kinect2(pytest.MonkeyPatch(), **{pipelines})\n"
        f"rig.depth_lag_sec = {depth_lag_sec}\n"
    )
    paths = os.pathsep.join([str(folder), str(Path(__file__).parents[1])])
    monkeypatch.setenv("PYTHONPATH", paths, prepend=os.pathsep)


def azure_calibration(shift_m=0.0):
    """Two lenses with no distortion, and with 90 degrees across the sensor."""

    def camera(height, shift):
        return {
            "Intrinsics": {"ModelParameters": [0.5, 0.5, 0.5, 0.5 * 1024 / height] + [0] * 10},
            "Rt": {"Rotation": [1, 0, 0, 0, 1, 0, 0, 0, 1], "Translation": [shift, 0, 0]},
            "SensorWidth": 1024,
            "SensorHeight": height,
        }

    cameras = [camera(1024, 0), camera(768, shift_m)]
    return json.dumps({"CalibrationInformation": {"Cameras": cameras}})


def fake_azure(monkeypatch):
    rig = CameraState()
    colour = scene((1280, 720), (*RED, 255), 128, np.uint8)
    depth = scene((512, 512), 1500, 4000, np.uint16)[90:378, 96:416]

    class Failure(Exception):
        pass

    class Timeout(Failure):
        pass

    class PyK4A:
        opened = False
        calibration_raw = azure_calibration()

        def __init__(self, config):
            self.captures = 0

        def open(self):
            if rig.busy or not rig.plugged:
                raise Failure
            self.opened = True

        def start(self):
            rig.connect()

        def stop(self):
            rig.disconnect()

        def get_capture(self, timeout=-1):
            assert timeout >= 0, "this would wait for ever"
            self.captures += 1
            if self.captures == 1:
                return SimpleNamespace(color=None, depth=depth)
            if not (taken := rig.next_frame()):
                raise Timeout if rig.plugged else Failure
            return SimpleNamespace(
                color=colour, depth=depth, color_system_timestamp_nsec=taken * 1e9
            )

    sdk = SimpleNamespace(
        PyK4A=PyK4A,
        Config=dict,
        K4AException=Failure,
        K4ATimeoutException=Timeout,
        connected_device_count=lambda: int(rig.plugged),
        ColorResolution=IntEnum("ColorResolution", "RES_720P"),
        ImageFormat=IntEnum("ImageFormat", "COLOR_BGRA32"),
        DepthMode=IntEnum("DepthMode", "NFOV_2X2BINNED"),
        FPS=IntEnum("FPS", "FPS_30"),
    )
    monkeypatch.setitem(sys.modules, "pyk4a", sdk)
    return rig, "azure"
