"""A scenario file, and the one run of it that a seed chooses."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml

from heel.errors import InputError
from heel.mounting import Mounting
from heel.yaml_file import read_mapping
from heel_sim import world as worlds
from heel_sim.faults import Fault, read_faults
from heel_sim.fields import Fields, locate
from heel_sim.outfits import MAX_PEOPLE, Outfit, choose_outfits, is_twin
from heel_sim.walker import Stance, Walk, Waypoint, plan_walk
from heel_sim.world import EXTENT_M, FLOORS, World, read_things, read_world

MAX_DURATION_SEC = 600.0
MAX_SEED = 10**9
RANDOM = "random"
"""In place of a scenario's name, it stands for a generated site."""

_ENTRIES = (
    *("name", "seed", "about", "world", "floor", "things", "target", "others", "reactive"),
    *("depth", "odometry", "camera", "laser", "latency_sec", "faults"),
    *("linger_sec", "settled_sec", "set"),
)
_PERSON = ("path", "speed_mps", "height_m", "wander_m", "bend_m", "clothes")


@dataclass(frozen=True)
class Person:
    walk: Walk
    delay_sec: float
    height_m: float
    outfit: Outfit

    def at(self, time_sec: float) -> Stance:
        """By their timetable, which someone who reacts or waits departs from."""
        return self.walk.at(time_sec - self.delay_sec)


class Waiting(NamedTuple):
    """The target stands while the robot is over `behind_m` away by path, for up to `for_sec`."""

    behind_m: float
    for_sec: float


class LaserSpec(NamedTuple):
    rate_hz: float = 5.5
    range_m: float = 12.0
    height_m: float = 0.3
    forward_m: float = 0.0
    yaw_deg: float = 0.0
    upside_down: bool = False

    @property
    def mounting(self) -> Mounting:
        roll, yaw = math.pi * self.upside_down, math.radians(self.yaw_deg)
        return Mounting.of_angles((self.forward_m, 0.0, self.height_m), roll, yaw=yaw)


@dataclass(frozen=True)
class Scenario:
    name: str
    seed: int
    about: str
    world: World
    people: tuple[Person, ...]
    """The target comes first."""
    reactive: bool
    waiting: Waiting | None
    duration_sec: float
    """Of the target's timetable and the lingering after it."""
    settled_sec: float | None
    """After the walk, the run ends once the robot has stood by the target for this long."""
    depth: bool
    odometry: bool
    laser: LaserSpec | None
    latency_sec: float
    faults: tuple[Fault, ...]
    image_width: int
    frame_rate: int
    settings: dict[str, object]
    """Changes to the profile, by dotted name."""
    document: dict[str, Any]
    """The entries that give this run again, with its name, seed and world among them."""

    @property
    def image_size(self) -> tuple[int, int]:
        return self.image_width, round(self.image_width * 9 / 16)

    def save(self, path: Path, changes: Mapping[str, object] | None = None) -> None:
        """Write a file that replays this run, with `changes` to the profile among its settings."""
        document = self.document | {"set": {**self.settings, **(changes or {})}}
        text = yaml.safe_dump(
            document, default_flow_style=None, sort_keys=False, allow_unicode=True, width=100
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def load_scenario(name: str, seed: int | None = None) -> Scenario:
    """A built-in scenario by name, `random`, or a YAML file. The file's own seed is the default."""
    if name == RANDOM:
        from heel_sim.random_site import random_scenario

        return random_scenario(seed or 0)
    path = locate("scenario", name, also=[RANDOM])
    return read_scenario(read_mapping(path), seed, path)


def read_scenario(
    entries: dict[str, Any], seed: int | None = None, path: Path = Path("scenario")
) -> Scenario:
    """From a file's entries. `path` names it, and a world file is looked for beside it."""
    fields = Fields(entries, str(path), _ENTRIES)
    name = fields.text("name", path.stem)
    seed = fields.whole("seed", 0, MAX_SEED, 0) if seed is None else seed
    # The name is part of the seed, so that five seeds do not give every scenario the same clothes.
    random = np.random.default_rng([seed, *name.encode(errors="replace")])
    others = fields.groups("others", (*_PERSON, "cue"), MAX_PEOPLE - 1)
    leader = fields.group("target", (*_PERSON, "waits"))
    outfits = choose_outfits([leader, *others], random)
    target = _person(leader, outfits[0], random, None)
    rest = [_person(one, outfits[i + 1], random, target) for i, one in enumerate(others)]

    site, place = fields.raw("world", "office"), f"{path}, world"
    if not isinstance(site, dict):
        file = locate("world", fields.text("world", "office"), path.parent)
        site, place = read_mapping(file), str(file)
    world = read_world(Fields(site, place, worlds.ENTRIES))
    x0, y0, x1, y1 = world.room
    for x, y in ((person.walk.places.real, person.walk.places.imag) for person in (target, *rest)):
        if not (x0 < x.min() and x.max() < x1 and y0 < y.min() and y.max() < y1):
            raise InputError(f"{path}: a path goes outside the room, which is {list(world.room)}")
    camera = Fields(fields.raw("camera", {}), f"{path}, camera", ("width_px", "rate_hz"))
    rate = camera.whole("rate_hz", 5, 20, 10)
    if 20 % rate:
        raise InputError(f"{camera.place}: rate_hz must be 5, 10 or 20")
    floor = fields.text("floor", world.floor, FLOORS)
    identity = {"name": name, "seed": seed}
    return Scenario(
        name=name,
        seed=seed,
        about=fields.text("about", ""),
        world=replace(world, floor=floor, blocks=(*world.blocks, *read_things(fields))),
        people=(target, *rest),
        reactive=fields.flag("reactive", False),
        duration_sec=target.walk.duration_sec + fields.number("linger_sec", 0, 180, 2),
        settled_sec=fields.number("settled_sec", 0.1, 60) if "settled_sec" in fields else None,
        depth=fields.flag("depth", True),
        odometry=fields.flag("odometry", True),
        laser=_laser(fields.group("laser", LaserSpec._fields)) if "laser" in fields else None,
        latency_sec=float(random.uniform(*fields.span("latency_sec", 0, 2, (0.1, 0.3)))),
        waiting=_waiting(leader, random),
        faults=tuple(read_faults(fields)),
        image_width=camera.whole("width_px", 160, 1920, 384),
        frame_rate=rate,
        settings=_settings(fields),
        document={**identity, **entries, **identity, "world": site},
    )


def _laser(fields: Fields) -> LaserSpec:
    usual = LaserSpec()
    return LaserSpec(
        fields.number("rate_hz", 1, 20, usual.rate_hz),
        fields.number("range_m", 1, 30, usual.range_m),
        fields.number("height_m", 0.05, 2, usual.height_m),
        fields.number("forward_m", -0.5, 0.5, usual.forward_m),
        fields.number("yaw_deg", -360, 360, usual.yaw_deg),
        fields.flag("upside_down", usual.upside_down),
    )


def _waiting(target: Fields, random: np.random.Generator) -> Waiting | None:
    if "waits" not in target:
        return None
    fields = target.group("waits", Waiting._fields)
    spans = fields.span("behind_m", 3, 50, (4, 7)), fields.span("for_sec", 1, 120, (15, 25))
    return Waiting(*(float(random.uniform(*span)) for span in spans))


def _settings(fields: Fields) -> dict[str, object]:
    given = fields.raw("set", {})
    if not isinstance(given, dict) or any(isinstance(v, list | dict) for v in given.values()):
        raise InputError(f"{fields.place}: set must hold lines such as 'control.distance_m: 2'")
    return {str(name): value for name, value in given.items()}


def _person(
    fields: Fields, outfit: Outfit, random: np.random.Generator, target: Person | None
) -> Person:
    wander_m = fields.number("wander_m", 0, 2, 0.1)
    waypoints = []
    for point in fields.items("path"):
        if not isinstance(point, list) or len(point) not in (2, 3):
            raise InputError(f"{fields.place}: each point of path is [x, y] or [x, y, seconds]")
        x, y = (fields.checked("a coordinate", value, -EXTENT_M, EXTENT_M) for value in point[:2])
        wait_sec = fields.checked("a wait", point[2], 0, MAX_DURATION_SEC) if point[2:] else 0.0
        shift = complex(*random.uniform(-wander_m, wander_m, 2))
        waypoints.append(Waypoint(complex(x, y) + shift, wait_sec * random.uniform(0.85, 1.15)))
    if not waypoints:
        raise InputError(f"{fields.place}: path needs at least one point")

    speed_mps = float(random.uniform(*fields.span("speed_mps", 0.1, 3, (0.3, 0.55))))
    length_m = np.abs(np.diff([point.place for point in waypoints])).sum()
    if length_m / speed_mps + sum(point.wait_sec for point in waypoints) > MAX_DURATION_SEC:
        raise InputError(f"{fields.place}: the walk takes over {MAX_DURATION_SEC:g} s")
    walk = plan_walk(waypoints, speed_mps, fields.number("bend_m", 0, 10, 0.8))

    delay_sec = 0.0
    if target and "cue" in fields:
        cue = fields.group("cue", ("point", "target_point", "after_sec"))
        arrivals_sec = target.walk.arrivals_sec
        theirs = arrivals_sec[cue.whole("target_point", 0, len(arrivals_sec) - 1)]
        own = walk.arrivals_sec[cue.whole("point", 0, len(waypoints) - 1, 0)]
        delay_sec = theirs + random.uniform(*cue.span("after_sec", -60, 60, (0, 0))) - own
    usual_m = (target.height_m, target.height_m) if target and is_twin(fields) else (1.6, 1.85)
    height_m = float(random.uniform(*fields.span("height_m", 0.9, 2.1, usual_m)))
    return Person(walk, delay_sec, height_m, outfit)
