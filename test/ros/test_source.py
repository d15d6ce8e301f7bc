"""The source node on a live camera, faked at its SDK's edge."""

import signal
import sys
import time

from harness.probe import Probe
from sensor_msgs.msg import CameraInfo, Image

from heel_ros import topics
from heel_ros.convert import from_time
from support.cameras import install_kinect2

NODE = """
import signal, sys, pytest
sys.path[:0] = {path!r}
from heel_ros.process import main
from support.cameras import fake_kinect2
rig, name = fake_kinect2(pytest.MonkeyPatch())
signal.signal(signal.SIGUSR1, lambda *_: setattr(rig, "plugged", not rig.plugged))
sys.argv = ["source", "--ros-args", "-p", "input:=" + name]
sys.exit(main())
"""


def test_a_kinect_is_published_through_an_unplugging_and_ends_while_unplugged():
    def summary(image):
        return image.width, image.encoding, from_time(image.header.stamp)

    with Probe() as probe:
        images = probe.listen(Image, topics.IMAGE, summary)
        depths = probe.listen(Image, topics.DEPTH, summary)
        infos = probe.listen(CameraInfo, topics.INFO)
        began = time.time()
        node = probe.start(sys.executable, "-c", NODE.format(path=sys.path))
        probe.wait(lambda: infos and {at for *_, at in images} & {at for *_, at in depths})
        assert images[0][:2] == (infos[0].width, "bgr8") and depths[0][1] == "16UC1"
        assert began < images[0][2] < time.time()
        assert not probe.node.count_publishers(topics.ODOMETRY)

        node.process.send_signal(signal.SIGUSR1)
        probe.wait(lambda: "trying to reconnect" in node.output)
        replugged = time.time()
        node.process.send_signal(signal.SIGUSR1)
        probe.wait(lambda: images[-1][2] > replugged)

        node.process.send_signal(signal.SIGUSR1)
        probe.wait(lambda: node.output.count("trying to reconnect") == 2)
        node.process.terminate()
        assert probe.ended(node) == 0


def test_slow_depth_is_stamped_as_old_and_the_doctor_names_it(monkeypatch, tmp_path):
    install_kinect2(monkeypatch, tmp_path, depth_lag_sec=0.4, frame_sec=0.25)
    with Probe() as probe:
        images, depths = (
            probe.listen(Image, topic, lambda image: from_time(image.header.stamp))
            for topic in (topics.IMAGE, topics.DEPTH)
        )
        up = probe.heel("up", "--input", "kinect2", "--detector", "none", "--no-view")
        probe.wait(lambda: any(abs(a - b - 0.4) < 1e-3 for a in images for b in depths))
        assert "depth pipeline is cpu" in up.output
        doctor = probe.heel("doctor", "--seconds", "60")
        assert probe.ended(doctor) == 1
        assert "PROBLEM depth is too slow" in doctor.output
        assert "0.40 s older than colour: the Kinect v2 computes it on the CPU" in doctor.output
