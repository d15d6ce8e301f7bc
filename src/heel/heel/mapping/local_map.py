"""All that the robot knows of its surroundings."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from heel.mapping.depth_view import DepthView
from heel.mapping.grid import OccupancyGrid
from heel.mapping.laser_view import LaserView
from heel.mapping.people import People
from heel.mapping.sighting import Sighting
from heel.mapping.walls import is_bare_wall
from heel.pose import Pose
from heel.types import Array

NOTHING = np.empty(0, complex)

# What is this far above the camera passes over the robot.
_HEADROOM_M, _LEAST_TOP_M = 0.2, 0.6
# The robot is put down in free space.
_START_M = 0.5
# The floor is dark once the way ahead has given few readings, and none of it, for this far.
_DARK_M, _DARK_LANE_SHARE, _DARK_FLOOR_SHARE = 0.7, 0.7, 0.03
# The way ahead is covered if this share of it loses its readings within about this long.
_COVERED_SHARE, _COVERED_SEC = 0.5, 0.5
# Legs come and go in the way ahead, so a gain in readings counts only over this long.
_LANE_RISE_SEC = 1.0
# A post of the robot's own hides no more of a scan than this, and from the first scan on.
_POST_RAD = math.radians(12)


class Surroundings(NamedTuple):
    """What matters to the next command, in the base's frame."""

    obstacles: Array = NOTHING
    unseen: Array = NOTHING
    """The edge of what the camera has seen free."""
    people: Array = NOTHING
    velocities: Array = NOTHING
    unseen_sec: Array = np.empty(0)
    """How long ago each person was seen."""
    someone_beside: bool = False
    """Someone has just stepped out of the view, close by."""
    covered: bool = False
    """The way ahead went blank at once: something is inside the sensor's blind range."""
    lane_share: float = 1.0
    """The share of the way ahead that has lately given readings."""


class LocalMap:
    def __init__(self) -> None:
        self.grid, self.people = OccupancyGrid(), People()
        self.obstacles = NOTHING
        """The places that the robot could hit, in `PoseHistory`'s frame."""
        self.mapped_at = -math.inf
        self.dark_floor = False
        """Whether the floor has given no readings for some way."""
        self._top_m = _LEAST_TOP_M
        self._covered = False
        self._lane_share = self._usual_share = 0.0
        self._floor_at_m = -math.inf
        self._posts: Array | None = None
        self._touching = NOTHING
        self._view: DepthView | None = None

    def add_depth(self, view: DepthView, radius_m: float, driven_m: float) -> None:
        self.grid.stand_at(view.pose.place, radius_m, driven_m)
        if self.mapped_at == -math.inf:
            self.grid.free_around(view.pose.place, _START_M)
        self._view = view
        self._watch_lane(view)
        if view.floor_share > _DARK_FLOOR_SHARE or view.lane_share > _DARK_LANE_SHARE:
            self._floor_at_m = driven_m
        theirs, underfoot = self.people.add_depth(view, self.grid, driven_m)
        self.dark_floor = driven_m - self._floor_at_m > _DARK_M
        self.grid.add_depth(view, ~theirs, underfoot, dark_floor=self.dark_floor)
        self._top_m = max(view.camera.height_m + _HEADROOM_M, _LEAST_TOP_M)
        self.obstacles, self.mapped_at = self.grid.obstacles(self._top_m), view.when

    def add_scan(self, view: LaserView, pose: Pose, radius_m: float, driven_m: float) -> None:
        self.grid.stand_at(pose.place, radius_m, driven_m)
        self.grid.add_scan(view, ~self.people.covers(view.places, view.when))
        self.obstacles = self.grid.obstacles(self._top_m)
        if self._posts is None or len(self._posts) != len(view.too_close):
            self._posts = _narrow_runs(view.too_close, view.directions)
        self._touching = view.nearest_places(view.too_close & ~self._posts, radius_m)

    def shows_bare_wall(self, sighting: Sighting) -> bool:
        """Whether depth shows that the detector has taken a wall, or a poster, for someone."""
        view = self._view
        return view is not None and sighting.measured and is_bare_wall(view, sighting.place)

    def drop_scan(self) -> None:
        """The laser is no longer in use."""
        self._touching = NOTHING

    def trust_blank_lane(self) -> None:
        self._covered, self._usual_share = False, 0.0

    def surroundings(
        self, pose: Pose, now: float, reach_m: float, *, has_depth: bool
    ) -> Surroundings:
        near = self.obstacles[np.abs(self.obstacles - pose.place) < reach_m]
        tracks, back = self.people.tracks, cmath.rect(1, -pose.yaw)
        known = Surroundings(
            np.concatenate([pose.to_local(near), self._touching]),
            people=np.array(
                [pose.to_local(track.nearest(now, pose.place)) for track in tracks], complex
            ),
            velocities=np.array([track.velocity(now) * back for track in tracks], complex),
            unseen_sec=np.array([now - track.seen_at for track in tracks], float),
            someone_beside=now < self.people.beside_until,
        )
        if not has_depth:
            return known
        unseen = pose.to_local(self.grid.frontier(pose.place, reach_m))
        return known._replace(unseen=unseen, covered=self._covered, lane_share=self._lane_share)

    def _watch_lane(self, view: DepthView) -> None:
        """A black floor takes the readings away slowly, or never gave any."""
        share, seconds = view.lane_share, view.when - self.mapped_at
        rise = min(seconds / _LANE_RISE_SEC, 1.0)
        self._lane_share = min(share, self._lane_share + rise * (share - self._lane_share))
        self._covered = share < self._usual_share - _COVERED_SHARE / (2 if self._covered else 1)
        if not self._covered:
            rate = min(seconds / _COVERED_SEC, 1.0)
            self._usual_share = max(share, self._usual_share + rate * (share - self._usual_share))


def _narrow_runs(beams: Array, directions: Array) -> Array:
    """The runs of these beams that are narrow enough to be posts, and a beam more on each side."""
    step = abs(np.angle(directions[1] / directions[0])) if len(beams) > 1 else math.tau
    posts = np.zeros(len(beams), bool)
    for start, end in np.flatnonzero(np.diff(beams, prepend=False, append=False)).reshape(-1, 2):
        posts[max(start - 1, 0) : end + 1] = (end - start) * step <= _POST_RAD
    return posts
