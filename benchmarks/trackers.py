"""Every tracker alone, and what each one's paper claims."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.bench import Bench, alone
from benchmarks.colour_particle_filter import ColourParticleFilter
from benchmarks.tables import Cell, Figure, Table
from heel.errors import unknown_name
from heel.evaluation.contenders import TrackerAlone
from heel.evaluation.metrics import pool
from heel.evaluation.trials import Scores
from heel.trackers import TRACKERS
from heel.types import Frame, Image

SUITES = ("otb", "otb2", "uav")

HELD_OUT = {
    "otb": ("CarScale", "David", "FaceOcc2", "Jogging-2", "TLD_pedestrian2", "Woman"),
    "otb2": ("Bolt", "Surfer"),
    "uav": ("truck4_1", "wakeboard7"),
}
"""A third of the sequences, the same for every tracker. Do not run these while tuning."""


class Targets(NamedTuple):
    otb: float | None = None
    otb2: float | None = None
    speed: float | None = None
    """As a multiple of NanoTrack's. The others are success."""


TARGETS = {
    "dcf": Targets(0.70, 0.71, 2),
    "rtmdnet": Targets(0.63, 0.60, 0.4),
    "siamese": Targets(0.72, 0.66, 0.4),
    "mft": Targets(0.65, 0.50, 0.4),
    "pls": Targets(0.58, 0.50, 0.4),
    "shog": Targets(0.52, 0.45, 0.4),
}

PEERS = {"csrt": 0.554, "kcf": 0.320, "nano": 0.674}
"""Success on otb as measured without Heel (NanoTrack's on OpenCV 4.13): a check on the scoring."""

PEDESTRIANS = ("Couple", "Crossing", "Human7", "Jogging-1", "Jogging-2", "TLD_pedestrian2", "Woman")
PLAIN_SIAMESE = "siamese:select_channels=false:update_template=false"

Claim = tuple[str, Figure]


def run(bench: Bench) -> Iterator[Table]:
    for name in set(bench.trackers or ()) - set(TRACKERS):
        raise unknown_name("tracker", name, TRACKERS)
    names = bench.wanted(TRACKERS)
    otb = bench.pooled("otb", alone(*names, "nano"))
    each = {suite: bench.each(suite, alone(*names)) for suite in SUITES}
    header = ["tracker", *SUITES, "tuned on", "held out", "fps on otb", "× NanoTrack"]
    rows = [_row(name, each, otb[name].cpu_fps, otb["nano"].cpu_fps) for name in names]
    note = (
        "Success on each suite, then on all three split into the sequences that were tuned on and "
        "those held out. Speeds are in processor time, first frames included."
    )
    yield Table("Trackers", header, rows, note)

    claims: list[list[Cell]] = [
        [name, *claim] for name in bench.wanted(_CLAIMS) for claim in _CLAIMS[name](bench)
    ]
    claims += [
        [
            name,
            f"otb success, off {known}",
            Figure(abs(otb[name].success - known), ".3f", "≤", 0.02),
        ]
        for name, known in PEERS.items()
        if name in otb
    ]
    yield Table("The papers' claims, and the peers' scores", ["tracker", "claim", "here"], claims)

    rows = [
        [
            suite,
            task,
            "yes" if task in HELD_OUT[suite] else "",
            *(Figure(each[suite][name][task].success) for name in names),
        ]
        for suite in SUITES
        for task in each[suite][names[0]]
    ]
    yield Table("Success on each sequence", ["suite", "sequence", "held out", *names], rows)


def _row(name: str, each: Mapping[str, Scores], fps: float, nano_fps: float) -> list[Cell]:
    def success(suites: Iterable[str], held_out: bool | None = None) -> float:
        chosen = [
            score
            for suite in suites
            for task, score in each[suite][name].items()
            if held_out in (None, task in HELD_OUT[suite])
        ]
        return pool(chosen).success if chosen else math.nan

    targets = TARGETS.get(name, Targets())
    return [
        name,
        Figure(success(["otb"]), target=targets.otb),
        Figure(success(["otb2"]), target=targets.otb2),
        Figure(success(["uav"])),
        Figure(success(SUITES, held_out=False)),
        Figure(success(SUITES, held_out=True)),
        Figure(fps, ".0f"),
        Figure(fps / nano_fps, ".2f", target=targets.speed),
    ]


def _mft(bench: Bench) -> Iterator[Claim]:
    sequences = ("FaceOcc1", "FaceOcc2", "TLD_car", "Tiger2", "Woman")
    score = bench.pooled("otb", alone("mft"), sequences)["mft"]
    yield f"overlap on {', '.join(sequences)}", Figure(score.overlap, target=0.64)
    yield "centre error on those, px", Figure(score.centre_error_px, ".2f", "≤", 9.35)
    times = bench.pooled("otb", alone("mft"), ["TLD_car"])["mft"].refind_times_sec
    found = sum(map(math.isfinite, times))
    yield "times that the hidden car is re-found", Figure(found, ".0f", target=max(len(times), 1))


def _pls(bench: Bench) -> Iterator[Claim]:
    sequences = ("Car4", "CarScale", "FaceOcc1", "MotorRolling")
    error = bench.pooled("otb", alone("pls"), sequences)["pls"].centre_error_px
    yield f"centre error on {', '.join(sequences)}, px", Figure(error, ".2f", "<", 10)


def noisy(frame: Frame) -> Image:
    """Gaussian noise of variance 0.01, on a scale of 0 to 1."""
    noise = np.random.default_rng(frame.index).standard_normal(frame.image.shape, np.float32)
    return np.clip(frame.image + noise * (0.1 * 255) + 0.5, 0, 255).astype(np.uint8)


def blurred(frame: Frame) -> Image:
    return cv2.GaussianBlur(frame.image, (0, 0), 3)


class _ColourFilterAlone(TrackerAlone):
    def __init__(self) -> None:
        self.tracker = ColourParticleFilter(ColourParticleFilter.params)


def _shog(bench: Bench) -> Iterator[Claim]:
    rivals = {**alone("shog"), "colour": _ColourFilterAlone}
    for name, transform in {"clean": None, "noisy": noisy, "blurred (σ 3 px)": blurred}.items():
        ours, theirs = bench.pooled("otb", rivals, PEDESTRIANS, transform).values()
        claim = f"success on {name} pedestrians, above a colour particle filter's"
        yield claim, Figure(ours.success, ".3f", ">", theirs.success)


def _siamese(bench: Bench) -> Iterator[Claim]:
    full, plain = bench.pooled("uav", alone("siamese", PLAIN_SIAMESE)).values()
    yield "success on uav", Figure(full.success, target=0.551)
    yield "precision on uav", Figure(full.precision, target=0.762)
    gain = full.success - plain.success
    yield "success gained by channel choice and update", Figure(gain, "+.3f", target=0.03)


_CLAIMS = {"mft": _mft, "shog": _shog, "pls": _pls, "siamese": _siamese}
