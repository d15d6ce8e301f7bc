"""Write a ROS 2 bag, as MCAP, that `ros2 bag play` and Heel both replay."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from rosbags.interfaces import (
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import StoragePlugin, Writer, WriterError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from heel.errors import InputError
from heel.mounting import Mounting
from heel.recording.messages import MessageBuilder
from heel.types import Frame, Odometry

_CDR_HEADER = 4
_STATIC_TOPIC = "/tf_static"
_UNSET = QosTime(0, 0)
# tf2 listens to static transforms only from a transient-local publisher.
_LATCHED = Qos(
    QosHistory.KEEP_LAST,
    1,
    QosReliability.RELIABLE,
    QosDurability.TRANSIENT_LOCAL,
    _UNSET,
    _UNSET,
    QosLiveliness.AUTOMATIC,
    _UNSET,
    False,
)


class BagWriter:
    """`path` is the bag's folder, which must not exist yet."""

    def __init__(self, path: str | Path) -> None:
        self._path = Path(path)
        self._types = get_typestore(Stores.ROS2_JAZZY)
        self._messages = MessageBuilder(self._new)
        self._connections: dict[tuple[str, str], Any] = {}
        self._defined: set[str] = set()
        self._odometry: Odometry | None = None
        self._mounting: Mounting | None = None
        try:
            self._writer = Writer(self._path, version=8, storage_plugin=StoragePlugin.MCAP)
            self._writer.open()
        except WriterError as error:
            raise InputError(f"{path} exists already; a bag needs a new folder") from error
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from error

    def define(self, msgtype: str, text: str) -> None:
        """Make a further type known, from the text of its .msg file."""
        self._types.register(get_types_from_msg(text, msgtype))
        self._defined.add(msgtype)

    def write_raw(self, topic: str, msgtype: str, stamp: float, cdr_bytes: Any) -> None:
        """Add a serialised message of a known type, such as `geometry_msgs/msg/Twist`."""
        topic = "/" + topic.lstrip("/")
        if msgtype in self._defined:
            cdr_bytes = self._trimmed(msgtype, cdr_bytes)
        try:
            if (topic, msgtype) not in self._connections:
                offered = [_LATCHED] if topic.endswith(_STATIC_TOPIC) else []
                self._connections[topic, msgtype] = self._writer.add_connection(
                    topic, msgtype, typestore=self._types, offered_qos_profiles=offered
                )
            self._writer.write(self._connections[topic, msgtype], round(stamp * 1e9), cdr_bytes)
        except OSError as error:
            raise InputError(f"cannot write {self._path}: {error.strerror}") from error

    def write_frame(self, frame: Frame) -> None:
        """Add what the frame has, less a mounting or odometry that was written already."""
        if frame.mounting and frame.mounting != self._mounting:
            self._mounting = frame.mounting
            self._write(_STATIC_TOPIC, frame.stamp, self._messages.static_transform(frame.mounting))
        if frame.odometry == self._odometry:
            frame = replace(frame, odometry=None)
        self._odometry = frame.odometry or self._odometry
        for topic, message in self._messages.frame(frame, exact_depth=True):
            self._write(topic, frame.stamp, message)

    def _trimmed(self, msgtype: str, cdr_bytes: bytes) -> bytes:
        """rclpy can add spare bytes after an empty list of float64, and rosbags refuses those."""
        kind = self._types.get_msgdef(msgtype)
        _, size = kind.deserialize_cdr_le(cdr_bytes[_CDR_HEADER:], 0, kind.cls, self._types)
        return cdr_bytes[: _CDR_HEADER + size]

    def _write(self, topic: str, stamp: float, message: Any) -> None:
        msgtype = message.__msgtype__
        self.write_raw(topic, msgtype, stamp, self._types.serialize_cdr(message, msgtype))

    def _new(self, name: str, **fields: Any) -> Any:
        message_type: Any = self._types.types[name.replace("/", "/msg/")]
        return message_type(**fields)

    def close(self) -> None:
        """Write the index and metadata.yaml. That is done after an exception too."""
        if self._writer.storage:
            self._writer.close()

    def __enter__(self) -> BagWriter:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
