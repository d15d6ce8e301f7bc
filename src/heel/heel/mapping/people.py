"""Where people are. The detector or their own motion names them, and depth keeps up with them."""

import cmath
import math

import numpy as np

from heel.mapping.bodies import BLIND_M, Body, find_bodies
from heel.mapping.depth_kernels import BLOB, HIDDEN, HIGH, KNEE_M, PAST, THERE
from heel.mapping.depth_view import DepthView
from heel.mapping.grid import OccupancyGrid
from heel.mapping.mapped_person import CURRENT_SEC, MappedPerson
from heel.mapping.sighting import Sighting
from heel.types import Array

MAX_PEOPLE = 32

_SETTLED_SHARE = 0.3
_GATE_M, _SAME_PLACE_M = 0.55, 0.35
# A moving body starts a track if it shows this much for each metre of range.
_MOVER_AREA_M = 0.03
# What shows for the first time at the edge of the view, and this near, is taken to move.
_LOOMING_M = 1.3
# Someone who vanishes this near in front has stepped into the sensor's blind range.
_BLIND_M, _BLIND_RAD = 0.7, 0.45
_NEAREST_M, _BESIDE_M, _BESIDE_SEC = 0.5, 0.9, 2.5
# A walker is clear of the robot this far from its centre. A glimpse understates their speed.
_PASSING_M, _STROLL_MPS = 0.75, 0.45
# Feet are within these of the axis: to each side, and along a walker's stride.
_TRUNK_M, _FEET_M, _STRIDE_M, _STEP_M = 0.28, 0.36, 0.65, 0.75
# A shin stays within this of the knee, plus this for each metre below it.
_SHIN_M, _SHIN_SLANT = 0.05, 0.6
# What has not been plainly a person for this long goes on the map as well.
_MASK_SEC = 1.0
_PROBE_HEIGHTS_M, _PROBE_HALF_M = (0.15, 1.2), 0.12


class People:
    def __init__(self) -> None:
        self.tracks: list[MappedPerson] = []
        self._viewed_at = self.beside_until = -math.inf
        """Until when someone who left the view close by may be beside the robot."""

    def add_sighting(self, sighting: Sighting, when: float, driven_m: float) -> MappedPerson:
        """Someone whom the detector or the tracker has named."""
        axis = sighting.axis
        outward = cmath.rect(1, cmath.phase(axis - sighting.eye))
        # A range from the box's height is rough, so the bearing counts for more.
        leniency = 1.0 if sighting.measured else 4.0

        def distance(track: MappedPerson) -> float:
            apart = (track.at(when) - axis) / outward
            return abs(complex(apart.real / leniency, apart.imag))

        track = min(self.tracks, key=distance, default=None)
        if track is None or distance(track) > (_SAME_PLACE_M if track.anchored else _GATE_M):
            track = self._add(axis, sighting.eye, when)
        elif when - track.seen_at > 0.05:  # Else depth has just placed them, and better.
            if not sighting.measured and (sighting.cut or track.anchored):
                axis = sighting.eye + outward * abs(track.at(when) - sighting.eye)
            track.see(axis, sighting.eye, when, sure=False)
        track.confirm(when)
        track.proven, track.driven_m = True, driven_m
        return track

    def add_depth(
        self, view: DepthView, grid: OccupancyGrid, driven_m: float
    ) -> tuple[Array, Array]:
        """Move the tracks on. Returns the view's cells that are someone's, and that may be."""
        bodies, in_body = find_bodies(view, grid)
        when, unmatched, spare = view.when, list(self.tracks), list(bodies)
        pairs = [
            (apart, body, track)
            for track in unmatched
            for body in bodies
            if (apart := abs(body.axis - track.at(when))) < _gate_m(track, body)
        ]
        for _, body, track in sorted(pairs, key=lambda pair: pair[0]):
            if body in spare and track in unmatched:
                spare.remove(body)
                unmatched.remove(track)
                if abs(body.axis - view.eye) < BLIND_M and track.plain:
                    _halt_short(track, view)  # Only an arm may show, and it would mislead.
                else:
                    track.see(body.axis, view.eye, when, sure=body.whole)
                track.driven_m = driven_m
                if track.proven and body.whole and not track.unmapped:
                    track.unmapped = True
                    if body.settled_share > _SETTLED_SHARE:
                        grid.erase(body.axis, _FEET_M)
                    grid.erase(body.axis, _STRIDE_M, glimpsed_since=when - CURRENT_SEC)
        self._look_for(unmatched, view)
        self._note_passers(unmatched, view)
        self._viewed_at = when
        for body in spare:
            big = body.area_m2 > _MOVER_AREA_M * abs(body.axis - view.eye)
            new = all(abs(body.axis - track.at(when)) > _SAME_PLACE_M for track in self.tracks)
            looms = not body.whole and abs(body.axis - view.eye) < _LOOMING_M
            if (
                (body.moved_share > 0.6 or looms)
                and body.settled_share < _SETTLED_SHARE
                and big
                and new
            ):
                grid.erase(body.axis, _STRIDE_M, glimpsed_since=when - CURRENT_SEC)
                # What steps out from someone's place is that person.
                known = any(
                    track.proven and abs(body.axis - track.at(when)) < _STRIDE_M
                    for track in self.tracks
                )
                mover = self._add(body.axis, view.eye, when)
                mover.proven, mover.driven_m = known, driven_m

        low = view.cells[:, BLOB] < 0
        theirs = self.covers(view.places, when, limbs=in_body) & ~low
        # What is low and near someone is a shin if it is under them, and a foot if the floor there
        # was bare before. Anything else may be a foot, or a box that they step over.
        recent = [track.at(when) for track in self.tracks if when - track.seen_at < _MASK_SEC]
        underfoot = low & (_distances(view.places, np.array(recent, complex)) < _STEP_M)
        places = view.places[underfoot]
        shin_m = _SHIN_M + _SHIN_SLANT * (KNEE_M - view.cells[underfoot, HIGH])
        theirs[underfoot] = (_distances(places, view.places[theirs]) < shin_m) | grid.seen_bare(
            places
        )
        return theirs, underfoot & ~theirs

    def _look_for(self, tracks: list[MappedPerson], view: DepthView) -> None:
        """Drop those whose place is plainly empty."""
        if not tracks:
            return
        places = [track.at(view.when) for track in tracks]
        uprights = np.array([(at.real, at.imag, *_PROBE_HEIGHTS_M) for at in places])
        answers = view.probe(uprights, _PROBE_HALF_M) & (1 << PAST | 1 << THERE | 1 << HIDDEN)
        for track, place, answer in zip(tracks, places, answers, strict=True):
            away_m, bearing = cmath.polar(view.pose.to_local(place) - view.camera.place)
            if answer == 1 << PAST or (answer & 1 << THERE and not track.proven):
                self.tracks.remove(track)
                if track.proven and abs(place - view.pose.place) < _BESIDE_M:
                    self.beside_until = max(self.beside_until, track.seen_at + _BESIDE_SEC)
            elif answer & 1 << THERE:
                track.note_merged(min(view.when - self._viewed_at, 0.3))
            elif away_m < _BLIND_M and abs(bearing) < _BLIND_RAD and track.plain and not answer:
                _halt_short(track, view)

    def _note_passers(self, unseen: list[MappedPerson], view: DepthView) -> None:
        """Someone who leaves by the view's side, near and coming nearer, needs time to get past."""
        for track in unseen:
            apart, velocity = track.motion.place - view.pose.place, track.velocity(view.when)
            just_left = track.seen_at >= self._viewed_at and track in self.tracks
            aside = abs(view.pose.bearing(track.motion.place)) > _BLIND_RAD
            if just_left and aside and track.proven and velocity and abs(apart) < _LOOMING_M:
                ahead = -apart * cmath.rect(1, -cmath.phase(velocity))
                # Glimpses alone say little about where someone is heading.
                if ahead.real > 0 and (abs(ahead.imag) < _PASSING_M or not track.plain):
                    passing_sec = (ahead.real + _PASSING_M) / max(abs(velocity), _STROLL_MPS)
                    self.beside_until = max(self.beside_until, track.seen_at + passing_sec)

    def covers(self, places: Array, when: float, *, limbs: Array | bool = True) -> Array:
        """Which places are a part of someone. Those that are not `limbs` can only be a trunk."""
        covered = np.zeros(len(places), bool)
        for track in self.tracks:
            if when - track.seen_at < CURRENT_SEC and when - track.confirmed_at < _MASK_SEC:
                velocity = track.motion.velocity
                local = (places - track.at(when)) * cmath.rect(1, -cmath.phase(velocity))
                length_m = _FEET_M + (_STRIDE_M - _FEET_M) * min(abs(velocity) / 0.25, 1)
                reach = (local.real / length_m) ** 2 + (local.imag / _FEET_M) ** 2 < 1
                covered |= (np.abs(local) < _TRUNK_M) | (reach & limbs)
        return covered

    def expire(self, now: float, driven_m: float, *, has_depth: bool) -> None:
        self.tracks = [
            track for track in self.tracks if track.is_kept(now, driven_m, has_depth=has_depth)
        ]

    def _add(self, place: complex, eye: complex, when: float) -> MappedPerson:
        if len(self.tracks) == MAX_PEOPLE:
            self.tracks.remove(max(self.tracks, key=lambda track: abs(track.at(when) - eye)))
        self.tracks.append(MappedPerson(place, when))
        return self.tracks[-1]


def _halt_short(track: MappedPerson, view: DepthView) -> None:
    """They have come into the sensor's blind range, and stand there until depth says otherwise."""
    away_m, bearing = cmath.polar(track.at(view.when) - view.eye)
    track.halt(view.eye + cmath.rect(min(max(away_m, _NEAREST_M), BLIND_M), bearing), view.when)
    track.confirm(view.when)
    track.proven = True


def _distances(places: Array, others: Array) -> Array:
    """From each place to the nearest of the others."""
    return np.abs(places[:, None] - others).min(axis=1, initial=np.inf)


def _gate_m(track: MappedPerson, body: Body) -> float:
    """What has long been on the map can only be someone who stands just there."""
    if track.anchored and not body.whole:
        return _SAME_PLACE_M
    if body.settled_share < 0.5:
        return _GATE_M
    return 0.0 if track.motion.walking else _SAME_PLACE_M
