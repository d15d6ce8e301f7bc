"""Keeping the right person: hardships, saved people, visitors, ablations and the peers."""

import math
import multiprocessing
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks import ultralytics_peers
from benchmarks.bench import QUICK_FRAMES, Bench, follower
from benchmarks.tables import Cell, Figure, Table
from heel.arbiter.person_file import load_person, save_person
from heel.evaluation.cache import CachedDetectionStage
from heel.evaluation.contenders import Factory, TrackerAlone, WholeFollower
from heel.evaluation.edits import EditedTask, Shot
from heel.evaluation.hardship_scores import failed, prompt_returns, run_hardships
from heel.evaluation.hardships import LATE, PLAIN, scene_of, with_hardships
from heel.evaluation.metrics import CLEAR_SHARE, Score, pool, score
from heel.evaluation.sequences import Task
from heel.evaluation.thresholds import Run, at_best_threshold
from heel.profile import load_profile
from heel.types import Array, Choice

DEFAULT = "Heel"
OSNET = {"detector.model": "yolo11n", "identity.descriptor": "osnet"}

ABLATIONS: dict[str, dict[str, object]] = {
    "a gallery of other people": {"identity.others": 0},
    "counting company against a track": {"arbiter.remember_bystanders": False},
    "more than one view of the target": {"identity.long_term": 1},
    "a lower threshold to release": {"arbiter.release": 0.9},
    "patience at a crossing": {"arbiter.crossing_sec": 0.0},
    "taking out the camera's motion": {"heel.trackers.pan.LEAST_RESPONSE": math.inf},
    "evidence that adds up over looks": {"heel.arbiter.belief.RENEWAL": 1.0},
    "discounting place in a narrow view": {"heel.arbiter.belief.ROOM": 1e-3},
    "a closer look after a miss": {"heel.arbiter.scheduler.ZOOM": 1.0},
    "doubting a find by place": {"heel.arbiter.belief.BY_PLACE": math.inf},
    "screening by colour": {"heel.detection.osnet.UNLIKE": -1.0},
}
"""What each row goes without: changes to the profile, or to constants of `heel`."""
ABLATED_HARDSHIPS, ABLATED_FRAMES = ("10 Hz", LATE, "away, shadow"), 400

UNSEEN = {
    "otb": ("Crossing", "Girl2", "Human7", "Jogging-1", "Jogging-2", "TLD_pedestrian2", "Woman"),
    "otb2": ("Human8",),
    "uav": ("person12_1",),
}
"""Every other task whose target is one pedestrian. The arbiter must not be tuned on them."""

VISITS = {
    "visitors": (610, ((0, 0, 105), (110, 140, 370), (380, 415, 610))),
    "woman-then-man": (465, ((0, 0, 180), (190, 220, 440))),
}
"""Each clip's length, and the frames at which each visitor has yet to come, stands in plain view,
and has gone (model-labelled)."""
CLIP_SIZE, CLIP_HZ = (768, 432), 10.0


def default_follower() -> dict[str, Factory]:
    return {DEFAULT: follower(OSNET)}


def run(bench: Bench) -> Iterator[Table]:
    tasks = bench.tasks("people") + bench.tasks("walks")
    edited = with_hardships(tasks)
    unseen = [task for suite, names in UNSEEN.items() for task in bench.tasks(suite, names)]
    yield hardships(edited, "people and walks")
    yield hardships(with_hardships(unseen), "unseen pedestrians")
    yield visitors(bench)
    yield saved_people(edited[PLAIN])
    yield ablations(edited)
    yield peers(bench, bench.tasks("people"), "people")
    yield peers(bench, unseen, "unseen pedestrians")


@cache
def _detection() -> CachedDetectionStage:
    profile = load_profile("default", OSNET)
    return CachedDetectionStage(profile.detector, profile.identity)


def _cached(changes: Mapping[str, object], scene: str, delay: int = 0) -> WholeFollower:
    profile = load_profile("default", {**OSNET, **changes})
    return WholeFollower(profile, detection_delay=delay, scene=scene, detection=_detection())


def _scores(
    edited: Mapping[str, Sequence[Task]], changes: Mapping[str, object]
) -> dict[str, list[Score]]:
    results = run_hardships(edited, lambda *how: {DEFAULT: partial(_cached, changes, *how)})
    return {name: list(scores[DEFAULT].values()) for name, scores in results.items()}


def hardships(edited: Mapping[str, Sequence[Task]], footage: str) -> Table:
    scores = _scores(edited, {})
    rows: list[list[Cell]] = []
    for name, items in scores.items():
        whole, recall = pool(items), {PLAIN: 0.95, LATE: 0.90}.get(name, 0.92)
        wrong = Figure(whole.wrong, ".4f", "≤", 0.002 if name == PLAIN else 0.005)
        counts = f"{failed(items)} of {len(items)}", "{} of {}".format(*prompt_returns(whole))
        rows.append([name, Figure(whole.recall, target=recall), wrong, *counts])
    items = [item for group in scores.values() for item in group]
    whole = pool(items)
    found, returns = prompt_returns(whole)
    shares = (
        Figure(failed(items) / len(items), ".3f", "≤", 0.02),
        Figure(found / returns if returns else math.nan, target=0.97),
    )
    rows.append(["all", Figure(whole.recall), Figure(whole.wrong, ".4f"), *shares])
    header = ["hardship", "recall", "wrong", "tasks under 0.5 recall", "returns found in 1 s"]
    return Table(f"Hardships, on {footage}", header, rows)


def ablations(edited: Mapping[str, Sequence[Task]]) -> Table:
    short = {task.name for task in edited[PLAIN] if len(task) <= ABLATED_FRAMES}
    subset = {n: [t for t in edited.get(n, ()) if t.name in short] for n in ABLATED_HARDSHIPS}
    rows: list[list[Cell]] = []
    for name, changes in [("nothing", dict[str, object]()), *ABLATIONS.items()]:
        with ExitStack() as stack:
            constants = {key for key in changes if key.startswith("heel.")}
            for key in constants:
                stack.enter_context(patch(key, changes[key]))
            settings = {key: changes[key] for key in changes.keys() - constants}
            scores = _scores({n: tasks for n, tasks in subset.items() if tasks}, settings)
        whole = pool([item for group in scores.values() for item in group])
        rows.append([name, Figure(whole.recall), Figure(whole.wrong, ".4f")])
    note = f"Tasks of up to {ABLATED_FRAMES} frames: {'; '.join(ABLATED_HARDSHIPS)}."
    return Table("What each part adds", ["without", "recall", "wrong"], rows, note)


def _boxes(entrant: WholeFollower, task: Task) -> Array:
    boxes = (entrant.follower.step(frame).target.box for frame in task.frames())
    return np.array([box or [math.nan] * 4 for box in boxes])


def _reel(source: Path, shots: list[Shot]) -> EditedTask:
    labels = np.full((len(shots), 5), np.nan)
    return EditedTask(source.stem, source, 0, labels, None, shots, CLIP_SIZE, CLIP_HZ)


def visitors(bench: Bench) -> Table:
    """Each clip is played once round from each visitor, who is chosen with no box."""
    rows: list[list[Cell]] = []
    for clip, (length, visits) in VISITS.items():
        source, theirs, others = bench.data / "clips" / f"{clip}.mp4", 0, 0
        for mirrored in (False, True):
            for comes, stands, gone in visits:
                entrant = _cached({}, "")
                entrant.follower.choose()
                numbers = [*range(stands, length), *range(comes)]
                shots = [Shot(source, number, mirrored=mirrored) for number in numbers]
                reel = _reel(source, shots[:QUICK_FRAMES] if bench.quick else shots)
                boxed = ~np.isnan(_boxes(entrant, reel)[:, 0])
                theirs += int(boxed[: gone - stands].sum())
                others += int(boxed[gone - stands :].sum())
        rows.append([clip, str(2 * len(visits)), str(theirs), Figure(others, ".0f", "≤", 0)])
    header = ["clip", "runs", "frames on the chosen visitor", "on anyone else"]
    return Table("Visitors, each as the target, also mirrored", header, rows)


def saved_people(tasks: Sequence[EditedTask]) -> Table:
    """Each person is followed through half of their clear frames, and saved."""
    with tempfile.TemporaryDirectory() as folder:
        later = {}
        for index, task in enumerate(tasks):
            clear = np.flatnonzero(task.labels[:, 4] >= CLEAR_SHARE)
            cut, entrant = max(int(clear[len(clear) // 2]), 1), _cached({}, scene_of(task.source))
            entrant.follower.choose(Choice(task.first_box))
            _boxes(entrant, task.shortened(cut))
            save_person(entrant.follower.appearance(), path := Path(folder) / f"{index}.npz")
            later[path] = replace(task, labels=task.labels[cut:], shots=task.shots[cut:])
        longest = {task.source: task for task in sorted(tasks, key=len)}
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
            own, elsewhere = worker.submit(_seek, later, list(longest.values())).result()
    frames = sum(len(boxed) for boxed in elsewhere)
    taken = Figure(sum(boxed.sum() for boxed in elsewhere), ".0f", "≤", 0)
    rows: list[list[Cell]] = [
        [
            "later in their video",
            f"{own.frames:,}",
            Figure(own.recall, target=0.9),
            Figure(own.wrong_frames, ".0f", "≤", 0),
        ],
        ["in the other scenes' videos", f"{frames:,}", "", taken],
    ]
    note = (
        f"A stranger was taken in {sum(b.any() for b in elsewhere)} of {len(elsewhere)} searches."
    )
    return Table(
        "A saved person, in a new process", ["", "frames", "recall", "wrong frames"], rows, note
    )


def _seek(later: Mapping[Path, EditedTask], videos: Sequence[Task]) -> tuple[Score, list[Array]]:
    own, elsewhere = [], []
    for path, task in later.items():
        scene = scene_of(task.source)
        for footage in (task, *(video for video in videos if scene_of(video.source) != scene)):
            entrant = _cached({}, scene)
            entrant.follower.choose(Choice(person=load_person(path)))
            boxes = _boxes(entrant, footage)
            if footage is task:
                own.append(score(task.labels, boxes, np.arange(len(task)) / task.rate_hz))
            else:
                elsewhere.append(~np.isnan(boxes[:, 0]))
    return pool(own), elsewhere


def peers(bench: Bench, tasks: list[Task], footage: str) -> Table:
    variants: dict[str, dict[str, object]] = {
        DEFAULT: {},
        "Heel, colour alone": {"identity.descriptor": "colour"},
        "the paper's arbiter with dcf": {"arbiter.policy": "paper"},
    }

    def entrants(scene: str, _: int) -> dict[str, Factory]:
        profiles = {name: load_profile("default", OSNET | one) for name, one in variants.items()}
        return {name: partial(WholeFollower, one, scene=scene) for name, one in profiles.items()}

    scores = run_hardships({PLAIN: tasks}, entrants, jobs=bench.jobs)[PLAIN]
    rows = [_row(name, math.nan, pool(list(scores[name].values()))) for name in variants]
    rows.append(_row("OpenCV NanoTrack", *at_best_threshold([_alone("nano", t) for t in tasks])))
    for name in ultralytics_peers.PEERS:
        runs = ultralytics_peers.run_peer(name, tasks, bench.jobs)
        rows.append(_row(name, *at_best_threshold(runs)))
    header = ["", "threshold", "recall", "wrong", "returns re-found", "fps"]
    note = (
        "Each peer claims the boxes above the confidence that gives it the most recall less wrong. "
        "Ultralytics' trackers run once through each video, and a task follows the first id "
        "that covers its target at IoU > 0.5. Speeds are in processor time."
    )
    return Table(f"Peers, on {footage}", header, rows, note)


def _alone(name: str, task: Task) -> Run:
    tracker, cpu_sec = TrackerAlone(name), 0.0
    results: list[list[float]] = []
    for frame in task.frames():
        began = time.process_time()
        box, confidence = tracker.step(frame) if results else tracker.start(frame, task.first_box)
        cpu_sec += time.process_time() - began
        results.append([frame.stamp, confidence, *box])
    table = np.array(results)
    return Run(task.labels, table[:, 2:], table[:, 0], table[:, 1], cpu_sec)


def _row(name: str, threshold: float, whole: Score) -> list[Cell]:
    times = whole.refind_times_sec
    return [
        name,
        Figure(threshold, ".2f"),
        Figure(whole.recall),
        Figure(whole.wrong, ".4f"),
        f"{sum(map(math.isfinite, times))} of {len(times)}",
        Figure(whole.cpu_fps, ".0f"),
    ]
