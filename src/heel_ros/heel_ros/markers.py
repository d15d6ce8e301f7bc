"""The controller's status as RViz markers."""

from geometry_msgs.msg import Point, Vector3
from heel_msgs.msg import Status
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

_PERSON = Vector3(x=0.4, y=0.4, z=1.7)
_GREEN = ColorRGBA(r=0.2, g=0.8, b=0.3, a=0.8)
_WHITE = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
_LIFETIME_NS = 500_000_000


def to_markers(status: Status) -> MarkerArray:
    """The mode above the robot, a second's travel as an arrow, and the person."""

    def marker(name: str, kind: int, scale: Vector3, colour: ColorRGBA, at: Point) -> Marker:
        made = Marker(ns=name, type=kind, scale=scale, color=colour)
        made.header.frame_id = status.header.frame_id  # With no stamp, RViz takes the newest pose.
        made.pose.position = at
        made.lifetime.nanosec = _LIFETIME_NS
        return made

    label = marker("mode", Marker.TEXT_VIEW_FACING, Vector3(z=0.15), _WHITE, Point(z=1.1))
    label.text = f"{status.mode}\n{status.reason}".strip()
    markers = [label]
    if status.linear or status.angular:
        arrow = marker("command", Marker.ARROW, Vector3(x=0.03, y=0.08), _WHITE, Point(z=0.1))
        arrow.points = [Point(), Point(x=status.linear, y=status.angular / 2)]
        markers.append(arrow)
    for position in status.position:
        middle = Point(x=position.x, y=position.y, z=_PERSON.z / 2)
        markers.append(marker("target", Marker.CYLINDER, _PERSON, _GREEN, middle))
    return MarkerArray(markers=markers)
