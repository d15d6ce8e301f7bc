from types import SimpleNamespace

import pytest
from harness.probe import Probe

from heel_ros import topics
from heel_ros.sensor_subscription import IMAGES, SensorSubscription


@pytest.mark.parametrize(
    "kind", ["ffmpeg_image_transport_msgs/msg/FFMPEGPacket", "foxglove_msgs/msg/CompressedVideo"]
)
def test_a_live_video_topic_is_named_as_the_cause(kind, monkeypatch):
    with Probe() as probe:
        # Neither package is installed, so only its entry in the graph can be offered.
        offer = [SimpleNamespace(topic_type=kind)]
        monkeypatch.setattr(probe.node, "get_publishers_info_by_topic", lambda _: offer)
        sensor = SensorSubscription(probe.node, topics.IMAGE, IMAGES, print)
        sensor.connect()
        assert (
            f"cannot read /camera/image: it carries video packets ({kind})" in sensor.why_silent()
        )
