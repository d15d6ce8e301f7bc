"""Decides where the target is, from tracks and detections, and takes the user's choice."""

import logging
from typing import Any

from geometry_msgs.msg import Point
from heel_msgs import msg
from heel_msgs.srv import Choose, People, Remember
from nav_msgs.msg import Odometry as OdometryMessage
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Empty

from heel.arbiter import create_arbiter, person_store
from heel.camera import Intrinsics
from heel.depth_history import DepthHistory
from heel.errors import InputError
from heel.geometry import Box
from heel.sources.ros_messages import decode_depth, decode_intrinsics, decode_odometry
from heel.types import Choice, Depth, DetectionRequest, Odometry, State
from heel_ros import convert, topics
from heel_ros.chooser import Chooser
from heel_ros.journal import Journal
from heel_ros.nodes.base import OK, WARN, Diagnosis, HeelNode
from heel_ros.options import ArbiterOptions
from heel_ros.saved_people import SavedPeople
from heel_ros.sensor_subscription import IMAGES

_log = logging.getLogger(__name__)

_DEPTH_FRAMES = 10


class ArbiterNode(HeelNode):
    options = ArbiterOptions()
    uses = ("arbiter", "identity", "detector", "tracker")

    def __init__(self) -> None:
        super().__init__("arbiter")
        profile = self.profile
        self._arbiter = create_arbiter(profile.arbiter, profile.identity, profile.detector)
        self._people = SavedPeople(self._arbiter, self.state_folder / f"{self.get_name()}.npz")
        self._has_detector = self.profile.detector.model != "none"
        self._journal = Journal(self)
        self._chooser = Chooser(self._arbiter, self._journal, profile)
        if self.options.box or self.options.choose:
            box = Box(*first) if (first := self.options.first_box()) else None
            self._arbiter.choose(Choice(box))
            self._journal.note(msg.Order.CHOOSE, box=box)
        self._tracked: dict[str, float] = {}
        if person := self._people.checkpoint.restore():
            _log.info("restarted: looking for the person who was being followed")
            self._choose_at_once(Choice(person=person))
        self._state = State.IDLE
        self._verdicts = 0
        self._odometry: Odometry | None = None
        self._intrinsics: Intrinsics | None = None
        self._detecting: float | None = None
        self._depths = DepthHistory(_DEPTH_FRAMES)

        self._targets = self.create_publisher(msg.Target, topics.TARGET, 1)
        self._resets = self.create_publisher(msg.Reset, topics.RESET, 1)
        self._requests = self.create_publisher(msg.DetectionRequest, topics.REQUEST, 1)
        self._progress = self.create_publisher(msg.Progress, topics.PROGRESS, 1)
        self._depth = self.subscribe_sensor(topics.DEPTH, IMAGES, self._on_depth)
        self._odometries = self.subscribe_sensor(
            topics.ODOMETRY, (OdometryMessage,), self._on_odometry
        )
        self.subscribe_sensor(topics.INFO, (CameraInfo,), self._on_info, latched=True)
        subscribe, trackers = self.create_subscription, len(self.profile.trackers)
        subscribe(msg.Box, topics.CHOOSE_BOX, self._on_box, 1)
        subscribe(Point, topics.CHOOSE_POINT, self._on_point, 1)
        subscribe(Empty, topics.CHOOSE_NEAREST, self._on_nearest, 1)
        subscribe(msg.Order, topics.REPLAYED_ORDERS, self._on_replayed_order, 100)
        self._detections = subscribe(msg.Detections, topics.DETECTIONS, self._on_detections, 1)
        self._tracks = subscribe(msg.Track, topics.TRACKS, self._on_track, 2 * trackers)
        self.create_service(Choose, topics.CHOOSE, self._serve_choice)
        self.create_service(Remember, topics.REMEMBER, self._people.serve_remember)
        self.create_service(People, topics.PEOPLE, self._people.serve_list)
        self.trigger(topics.FORGET, self._forget)
        self.loop.every(0.1, self._report_progress)
        self.loop.every(0.1, self._people.update_checkpoint)

    def after_messages(self) -> None:
        self._ask(self._chooser.advance())

    def close(self) -> None:
        if self.loop.interrupted:  # It was asked to end. After a crash the person is kept.
            self._people.checkpoint.save(None)

    def reconfigure(self) -> None:
        self._arbiter.configure(self.profile.arbiter)
        self._chooser.profile = self.profile

    def health(self) -> Diagnosis:
        rate_hz = self.rate_hz("verdicts", self._verdicts)
        values: dict[str, object] = {
            "state": self._state.value,
            "rate_hz": rate_hz,
            "detector": self.profile.detector.model,
        }
        if not rate_hz:
            return Diagnosis(WARN, "no tracks", values)
        return Diagnosis(WARN if self._state is State.LOST else OK, self._state.value, values)

    def _on_depth(self, message: Any, stamp: float) -> None:
        depth = self._depth.decode(decode_depth, message)
        if depth is not None:
            self._depths.add(stamp, depth)

    def _on_odometry(self, message: OdometryMessage, _: float) -> None:
        self._odometry = self._odometries.decode(decode_odometry, message)

    def _on_info(self, message: CameraInfo, _: float) -> None:
        self._intrinsics = decode_intrinsics(message)

    def _depth_at(self, stamp: float) -> Depth | None:
        self._depth.drain()
        return self._depths.at(stamp)

    def _on_track(self, message: msg.Track) -> None:
        track = convert.from_track(message)
        self._tracked[track.tracker] = track.stamp
        self._odometries.drain()
        depth = self._depth_at(track.stamp)
        if self._arbiter.observe(track, depth, self._odometry, self._intrinsics):
            self._targets.publish(convert.to_target(self._arbiter.target))
            self._journal.frame = track.stamp
            self._chooser.on_frame()
            self._verdicts += 1
            self._state = self._arbiter.state
        self._send_orders()

    def _on_detections(self, message: msg.Detections) -> None:
        if not message.region.w:  # The detector's greeting, which only names its descriptor.
            self._arbiter.descriptor = message.descriptor
            return
        self._detecting = None
        try:
            detections = convert.from_detections(message)
            if not self._chooser.judge(detections):
                self._arbiter.judge(detections)
        except InputError as error:
            _log.warning("%s", error)
        self._send_orders()

    def _send_orders(self) -> None:
        if reset := self._arbiter.take_reset():
            self._resets.publish(convert.to_reset(reset))
        request = self._arbiter.take_request()
        self._ask(self._chooser.advance() if self._chooser.looking else request)
        self._report_progress()

    def _ask(self, request: DetectionRequest | None) -> None:
        if request:
            self._requests.publish(convert.to_request(request))
            self._detecting = request.stamp

    def _report_progress(self) -> None:
        if not self._progress.get_subscription_count():
            return
        trackers, detectors = len(self.profile.trackers), int(self._has_detector)
        progress = msg.Progress(
            ready=self._tracks.get_publisher_count() >= trackers
            and self._resets.get_subscription_count() >= trackers
            and self._detections.get_publisher_count() >= detectors
            and self._requests.get_subscription_count() >= detectors + trackers
            and self.count_publishers(self.resolve_topic_name(topics.STATUS)) > 0
        )
        if len(self._tracked) >= trackers:
            progress.tracked = [convert.to_time(min(self._tracked.values()))]
        if self._detecting is not None:
            progress.detecting = [convert.to_time(self._detecting)]
        self._progress.publish(progress)

    def _on_nearest(self, _: Empty) -> None:
        self._chooser.choose(Choice())

    def _on_box(self, box: msg.Box) -> None:
        self._chooser.choose(Choice(box=convert.from_box(box)))

    def _on_point(self, point: Point) -> None:
        self._chooser.choose(Choice(point=(point.x, point.y)))

    def _on_replayed_order(self, order: msg.Order) -> None:
        if order.name == msg.Order.FORGET:
            self._forget()
        elif order.name == msg.Order.CHOOSE:
            self._choose_at_once(Choice(convert.from_optional(order.box)), order.text)

    def _serve_choice(self, request: Choose.Request, _: Choose.Response) -> Any:
        point = (request.point[0].x, request.point[0].y) if request.point else None
        choice = Choice(convert.from_optional(request.box), point)
        self._chooser.choose(choice, request.person, self.loop.reply)

    def _forget(self) -> None:
        self._chooser.cancel("a later order to forget overrules this one")
        self._journal.note(msg.Order.FORGET)
        self._arbiter.forget()
        self._people.checkpoint.save(None)

    def _choose_at_once(self, choice: Choice, name: str = "") -> None:
        """For a choice that was checked when it was first made."""
        try:
            self._arbiter.choose(Choice(person=person_store.recall(name)) if name else choice)
        except (InputError, OSError) as error:
            _log.warning("%s", error)
