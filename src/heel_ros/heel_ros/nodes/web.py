"""Serves the phone page. It takes the camera's images only while a page is open."""

from heel_msgs.msg import Target

from heel.paths import user_path
from heel.sources.ros_colour import decode_colour
from heel.threads import limit_threads
from heel_ros import topics
from heel_ros.nodes.base import OK, Diagnosis, HeelNode
from heel_ros.operating.operator import Operator
from heel_ros.options import WebOptions
from heel_ros.sensor_subscription import IMAGES, SensorSubscription
from heel_ros.web import link
from heel_ros.web.latest_image import LatestImage
from heel_ros.web.panel import Panel
from heel_ros.web.server import Server


class WebNode(HeelNode):
    options = WebOptions()

    def __init__(self) -> None:
        super().__init__("web")
        limit_threads(1)
        options = self.options
        listener = link.listen(options.web_host, options.web_port)
        # The graph's folder outlives this node, so a phone's link still works after a restart.
        self._own_key_file = self.state_folder / "web.key"
        key = link.load_key(user_path(options.web_key_file or self._own_key_file))
        self._operator = Operator(f"{self.get_name()}_operator", self.get_namespace())
        self._operator.prepare()
        panel = Panel(self._operator)
        self._picture = LatestImage(lambda message: self._images.decode(decode_colour, message))
        self._images: SensorSubscription = SensorSubscription(
            self, topics.IMAGE, IMAGES, self._picture.put
        )
        self.create_subscription(Target, topics.TARGET, panel.on_target, 1)
        self._server = Server(listener, key, panel, self._picture)
        # Not logged, since the log goes to /rosout and to files.
        print(link.announcement(link.links(listener, key)), flush=True)

    def connect(self) -> None:
        if self._server.viewers:
            self._images.connect()
        else:
            self._images.disconnect()
            self._picture.clear()

    def health(self) -> Diagnosis:
        values: dict[str, object] = {
            "viewers": self._server.viewers,
            "encoded": self._picture.encoded,
        }
        return Diagnosis(OK, "serving", values)

    def close(self) -> None:
        self._server.close()
        self._operator.close()
        if self.loop.interrupted:  # It was asked to end, so no successor needs the key.
            self._own_key_file.unlink(missing_ok=True)
