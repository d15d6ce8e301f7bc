"""One person on the map, and how long they are remembered."""

import cmath

from heel.mapping.walker_filter import WalkerFilter

CURRENT_SEC = 0.6
"""Someone unseen for longer than this is out of view."""

# What the detector has never named is a person only if it goes this far in this time.
_PROOF_M, _PROOF_SEC = 0.4, 1.5
# Someone who has stayed within this for this long is standing.
_STANDING_M, _STANDING_SEC = 0.25, 0.5
# A walker is kept this long: with depth, without it, and on glimpses alone.
_WALKER_MEMORY_SEC, _NO_DEPTH_MEMORY_SEC, _GLIMPSE_MEMORY_SEC = 3.0, 1.0, 6.0
# Someone who plainly stood is kept until odometry has had this far to drift.
_STANDER_MEMORY_M, _ANCHOR_M = 8.0, 0.35
# A part of a wall that the detector does not name for this long is no person.
_MERGED_SEC = 5.0
_STOPPING_SEC = 0.25
# A partial view places someone only to within this. One that is this much nearer shows a step.
_GLIMPSE_M, _STEP_M = 0.1, 0.17


class MappedPerson:
    def __init__(self, place: complex, when: float) -> None:
        self.motion = WalkerFilter(place, when)
        self.seen_at, self.driven_m = when, 0.0
        self.confirmed_at = when
        """When the detector last named them, or depth showed their whole width."""
        self.proven = self.standing = False
        self.unmapped = False
        """Whether the cells that they filled before they were known have been erased."""
        self._birth = self._rest = place, when
        self._anchor: complex | None = None
        self._placed, self._blur_m, self._merged_sec = False, _GLIMPSE_M, 0.0

    def see(self, place: complex, eye: complex, when: float, *, sure: bool) -> None:
        """A glimpse that is not `sure` moves someone who plainly stood only if it is nearer."""
        self.seen_at = when
        nearer = abs(self.motion.place - eye) - abs(place - eye) > _STEP_M
        if self.anchored and not (sure or nearer):
            self.halt(self.motion.place, when)
            return
        self.motion.update(place, eye, when, measured=True)
        self._placed, self._blur_m = sure, 0.0 if sure else _GLIMPSE_M
        self.proven |= abs(place - self._birth[0]) > _PROOF_M
        if abs(place - self._rest[0]) > _STANDING_M:
            self._rest, self.standing = (place, when), False
        elif when - self._rest[1] >= _STANDING_SEC and not self.motion.walking:
            self._rest, self.standing = (self.motion.place, self._rest[1]), True
        if sure:
            self.confirm(when)

    def confirm(self, when: float) -> None:
        self.confirmed_at, self._anchor, self._merged_sec = when, self.motion.place, 0.0

    @property
    def anchored(self) -> bool:
        """Whether they stand where a whole view placed them."""
        return self.standing and self._placed

    @property
    def plain(self) -> bool:
        """Whether they have ever been named, or shown whole."""
        return self._anchor is not None

    def doubt(self) -> None:
        """Odometry has been wrong, so their place is rough until they are plainly seen again."""
        self._placed, self._blur_m = False, 2 * _GLIMPSE_M

    def note_merged(self, seconds: float) -> None:
        """Their place is in view, and filled by something that is wider than a person."""
        self._merged_sec += seconds

    def halt(self, place: complex, when: float) -> None:
        self.motion.place, self.motion.velocity, self.motion.when = place, 0j, when
        self.seen_at, self.standing, self._rest = when, True, (place, when - _STANDING_SEC)

    def is_kept(self, now: float, driven_m: float, *, has_depth: bool) -> bool:
        """Someone who stood stays until depth shows their place empty. A walker has moved on."""
        if not self.proven:
            return now - self._birth[1] < _PROOF_SEC
        if self._merged_sec > _MERGED_SEC:
            return False
        if not has_depth:
            return now - self.seen_at < _NO_DEPTH_MEMORY_SEC
        if self.standing and self._anchor and abs(self._anchor - self.motion.place) < _ANCHOR_M:
            return driven_m - self.driven_m < _STANDER_MEMORY_M
        plain = now - self.confirmed_at < _GLIMPSE_MEMORY_SEC
        return plain and now - self.seen_at < _WALKER_MEMORY_SEC

    def velocity(self, now: float) -> complex:
        resting = self.standing and now - self.seen_at > CURRENT_SEC
        return self.motion.velocity if self.motion.walking and not resting else 0j

    def at(self, now: float) -> complex:
        return self.motion.predict(now) if self.velocity(now) else self.motion.place

    def nearest(self, now: float, robot: complex) -> complex:
        """The nearest that they can be to the robot, if they stopped as soon as they could."""
        place = self.at(min(now, self.seen_at + _STOPPING_SEC))
        return place + cmath.rect(self._blur_m, cmath.phase(robot - place))
