"""`heel sim random`: a site, a tour, bystanders and a robot, all chosen by one seed."""

import cmath
import copy
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from heel.pose import clamp
from heel_sim import world as worlds
from heel_sim.fields import MAX_ITEMS, Fields
from heel_sim.floor_grid import FloorGrid
from heel_sim.floor_plan import FloorPlan, Thing, footprint, generate_floor, thing
from heel_sim.outfits import PATTERNS
from heel_sim.scenario import RANDOM, Scenario, read_scenario
from heel_sim.tour import START_M, Footpaths, Tour, choose_tour, is_drivable
from heel_sim.walker import HEADROOM_M
from heel_sim.world import Block, read_things

SLOW_MPS, FAST_MPS = (0.4, 0.65), (1.0, 1.4)

_ROLES = ("stands", "crosses", "cuts in", "comes head on")
_PATTERNED_SHARE = 0.4
_TRIES = 12
_BEND_M = 0.4
# Time for a robot that is far behind to arrive, and then to search.
_LINGER_SEC = 80


def random_scenario(seed: int, *, pace_mps: float | None = None, waits: bool = True) -> Scenario:
    """Even seeds stroll, and odd ones walk fast. Neither option changes the floor or the tour."""
    random = np.random.default_rng([seed, *RANDOM.encode()])
    site = _Site(random)
    drawn_mps = round(random.uniform(*(FAST_MPS if seed % 2 else SLOW_MPS)), 2)
    pace_mps = pace_mps or drawn_mps
    pauses = site.choose_pauses(int(random.integers(1, 4) if seed % 2 else random.integers(2)))
    for _ in range(random.choice([0, 1, 1, 2])):
        site.add_low_box()
    roles = [_ROLES[role] for role in random.integers(len(_ROLES), size=random.integers(5))]
    others = [(role, entry) for role in roles if (entry := site.add_bystander(role, pace_mps))]
    waiting = {"behind_m": _draw(random, 4, 7), "for_sec": _draw(random, 15, 25)}
    target = {"path": site.target_path(pauses), "speed_mps": pace_mps, "wander_m": 0}
    target |= {"bend_m": _BEND_M} | ({"waits": waiting} if waits else {})

    height_m = _draw(random, 0.5, 1.2)
    # A higher camera looks further down, so that the view at the following distance is much alike.
    tilt_deg = round(max(25 * (height_m - 0.8) + random.uniform(-3, 4), -5), 1)
    laser = {
        "rate_hz": float(random.choice([5.5, 10])),
        "height_m": _draw(random, 0.18, 0.45),
        "yaw_deg": int(random.choice([0, 0, 180])),
    }
    about = f"A tour of {site.tour.length_m:.0f} m at {pace_mps:g} m/s"
    about += " with a U-turn." if site.tour.u_turns else "."
    about += "".join(f" Bystander {n} {role}." for n, (role, _) in enumerate(others, 1))
    entries = {
        "name": RANDOM,
        "about": about,
        "target": target,
        "others": [entry for _, entry in others],
        "reactive": True,
        **({"laser": laser} if random.random() < 1 / 3 else {}),
        "linger_sec": _LINGER_SEC,
        "settled_sec": 2,
        "set": {"control.camera_height_m": height_m, "control.camera_tilt_deg": tilt_deg},
        "world": site.world(str(random.choice(["planks", "tiles"]))),
    }
    for person in (target, *(entry for _, entry in others)):
        if random.random() < _PATTERNED_SHARE:
            person["clothes"] = {"pattern": str(random.choice(PATTERNS[1:]))}
    return read_scenario(entries, seed)


def _draw(random: np.random.Generator, least: float, most: float) -> float:
    return round(float(random.uniform(least, most)), 2)


def _blocks(things: list[Thing]) -> list[Block]:
    blocks = read_things(Fields({"things": things}, RANDOM, worlds.ENTRIES))
    return [block for block in blocks if block.low[2] < HEADROOM_M]


def _floor_with_tour(random: np.random.Generator) -> tuple[FloorPlan, Footpaths, Tour]:
    while True:
        plan = generate_floor(random)
        if len(plan.things) > MAX_ITEMS - 2:
            continue
        x0, y0, x1, y1 = plan.room
        edges = (x0, y0, x0, y1), (x1, y0, x1, y1), (x0, y0, x1, y0), (x0, y1, x1, y1)
        outer = [Block((a, b, 0), (c, d, 1), "") for a, b, c, d in edges]
        paths = Footpaths(FloorGrid(plan.room, outer + _blocks(plan.things)))
        for _ in range(_TRIES):
            tour = choose_tour(paths, plan.room, plan.doors, random)
            if tour and is_drivable(tour, paths.grid, ()):
                return plan, paths, tour


class _Site:
    """Works in the floor plan's frame, and hands out entries in the robot's.

    Whatever is added is kept only if the tour can still be driven.
    """

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        self._plan, self._paths, self.tour = _floor_with_tour(random)
        self._grid = self._paths.grid
        self._origin = self.tour.at(0) - START_M
        self._stops = [self.tour.points[-1], *self.tour.u_turns]
        self._standing: list[complex] = []
        self._cues: list[tuple[float, dict[str, Any]]] = []

    def choose_pauses(self, count: int) -> dict[float, float]:
        """Seconds to wait, by metres along the tour. The target also stops to turn back."""
        tour, random = self.tour, self._random
        pauses = {0.0: 1.0}
        for at in tour.u_turns:
            pauses[float(tour.marks_m[tour.points.index(at)])] = _draw(random, 1.5, 3)
        for along_m in random.uniform(3, tour.length_m - 2, count).tolist():
            if all(abs(along_m - other) > 2 for other in pauses):
                pauses[along_m] = _draw(random, 2, 5)
                self._stops.append(tour.at(along_m))
        return pauses

    def add_low_box(self) -> None:
        """One that lies on the tour."""
        random = self._random
        for _ in range(_TRIES):
            along_m = random.uniform(2.5, self.tour.length_m - 2)
            centre, way = self.tour.at(along_m), self.tour.direction(along_m)
            centre += 1j * way * random.uniform(-0.15, 0.15)
            size = _draw(random, 0.25, 0.45), _draw(random, 0.3, 0.9)
            bounds = footprint(centre, *(size if abs(way.real) > abs(way.imag) else size[::-1]))
            box = thing("crate", bounds, height_m=random.uniform(0.15, 0.35))
            if self._grid.at(centre) < 0.55 or not self._is_apart(centre, 1.3):
                continue
            grid = copy.deepcopy(self._grid)
            grid.add(_blocks([box]))
            if is_drivable(self.tour, grid, self._standing):
                self._grid = grid
                self._plan.things.append(box)
                return

    def add_bystander(self, role: str, pace_mps: float) -> dict[str, Any] | None:
        """Their entry, or None if there is no room for them."""
        tour, random = self.tour, self._random
        for _ in range(_TRIES):
            along_m = random.uniform(3, tour.length_m - 2)
            meeting = tour.at(along_m)
            left = 1j * tour.direction(along_m) * random.choice([1, -1])
            speed_mps = _draw(random, 0.7, 1.3)
            # They get to the meeting point when the target is this far past it.
            after_sec = random.uniform(0.7, 1.5) / pace_mps
            if role == "stands":
                ends, shared = [meeting + left * random.uniform(0.2, 1.1)], []
            elif role == "crosses":
                ends, shared = (
                    [self._beside(meeting, left), self._beside(meeting, -left)],
                    [meeting],
                )
            elif role == "cuts in":
                shared = tour.between(
                    along_m, min(along_m + random.uniform(2, 5), tour.length_m - 2)
                )
                ends = [self._beside(meeting, left), self._beside(shared[-1], left)]
                speed_mps = round(pace_mps * random.uniform(0.85, 1), 2)
            else:
                shared = tour.between(along_m, max(along_m - random.uniform(4, 7), 0))
                ends = [self._beside(meeting, left), self._beside(shared[-1], left)]
                after_sec = -random.uniform(2, 4) * (1 / pace_mps + 1 / speed_mps)
            if not self._can_stand(ends):
                continue
            entry: dict[str, Any] = {"path": self._path(ends)}
            if shared:
                come = self._paths.between(ends[0], shared[0])
                go = self._paths.between(shared[-1], ends[1])
                if not (come and go) or Tour(come).length_m + Tour(go).length_m > 14:
                    continue
                # Nobody is under way at the start, where they could be taken for the target.
                after_sec = max(after_sec, Tour(come).length_m / speed_mps - along_m / pace_mps)
                cue = {"point": len(come) - 1, "after_sec": round(clamp(after_sec, 60), 2)}
                self._cues.append((along_m, cue))
                path = self._path([*come[:-1], *shared, *go[1:]])
                entry = {"path": path, "speed_mps": max(speed_mps, 0.1), "cue": cue}
            self._standing += ends
            return entry | {"wander_m": 0, "bend_m": _BEND_M}
        return None

    def target_path(self, pauses: dict[float, float]) -> list[list[float]]:
        """It has a point for each pause and each cue, and it sets each cue's `target_point`."""
        wanted = sorted([*pauses, *(along_m for along_m, _ in self._cues)])
        marks = sorted({*self.tour.marks_m.tolist(), *wanted})
        for along_m, cue in self._cues:
            cue["target_point"] = marks.index(along_m)
        path = self._path([self.tour.at(along_m) for along_m in marks])
        for along_m, wait_sec in pauses.items():
            path[marks.index(along_m)].append(wait_sec)
        return path

    def world(self, floor: str) -> dict[str, Any]:
        x0, y0, x1, y1 = self._plan.room
        low, high = self._path([complex(x0, y0), complex(x1, y1)])
        things = [one | {"at": self._path([complex(*one["at"])])[0]} for one in self._plan.things]
        return {"room": low + high, "floor": floor, "things": things}

    def _path(self, places: Sequence[complex]) -> list[list[float]]:
        local = (complex(place - self._origin) for place in places)
        return [[round(at.real, 3) + 0.0, round(at.imag, 3) + 0.0] for at in local]

    def _beside(self, place: complex, side: complex) -> complex:
        """A place off the tour, more or less to one side, if a few tries find one."""
        samples = self.tour.samples(0.25)
        for _ in range(_TRIES):
            turn = self._random.uniform(-math.pi / 3, math.pi / 3)
            spot = place + side * cmath.rect(self._random.uniform(1.3, 4), turn)
            if self._is_free(spot) and np.abs(samples - spot).min() > 1:
                break
        return spot

    def _is_apart(self, place: complex, gap_m: float) -> bool:
        """From every door, and from wherever the target or a bystander stands."""
        taken = (*self._plan.doors, *self._stops, *self._standing, self.tour.at(0), self._origin)
        return all(abs(place - other) > gap_m for other in taken)

    def _is_free(self, place: complex) -> bool:
        # Nobody near the start could be chosen in place of the target.
        far = abs(place - self._origin) > 3.5
        return far and self._grid.at(place) >= 0.4 and self._is_apart(place, 1.3)

    def _can_stand(self, places: Sequence[complex]) -> bool:
        standing = [*self._standing, *places]
        return all(map(self._is_free, places)) and is_drivable(self.tour, self._grid, standing)
