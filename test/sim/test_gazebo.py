"""Real Gazebo, with the real detector. Each run is a process of its own."""

import json
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from heel.cli.main import main
from heel.controller_params import ControlParams
from heel.pose import Pose
from heel.recording.track_file import read_track
from heel.sources import open_source
from heel_sim.robot import build_robot
from heel_sim.scenario import load_scenario
from heel_sim.truth import Truth

# Standing still would end over 3 m away, and driving straight on would lose them to the left.
BEND = """
target:
  speed_mps: 0.5
  height_m: 1.6
  path: [[2, 0, 0.3], [3, 0], [4, 1.2]]
linger_sec: 1
"""
# Only the laser, which faces backward, can see the bar: there is no depth.
FAULTS = """
name: bend
target: {path: [[2, 0, 0.3], [2.9, 0, 6]], height_m: 1.6, wander_m: 0}
things: [{kind: crate, at: [0.75, 0], size: [0.05, 6], height_m: 0.2}]
depth: false
set: {control.drive_without_depth: true, control.resume_sec: 1}
laser: {height_m: 0.15, yaw_deg: 180}
faults:
  - {kind: dropped_frames, start_sec: 0.5, duration_sec: 2}
  - {kind: enable, start_sec: 3.5}
linger_sec: 0
"""
# Its clothes stand out from the room. DETR, used where YOLO is not available, misses some outfits.
SEED = 4


@pytest.fixture(scope="module")
def bend(tmp_path_factory):
    path = tmp_path_factory.mktemp("场景 files") / "bend.yaml"
    path.write_text(BEND, encoding="utf-8")
    return path


def command(scenario, out, *options):
    options += (f"--seed={SEED}", f"--out={out}")
    return [sys.executable, "-m", "heel", "sim", str(scenario), *options]


def simulate(scenario, out, *options):
    subprocess.run(command(scenario, out, *options), check=True, timeout=900)
    return json.loads((out / "summary.json").read_text(encoding="utf-8"))


def assert_followed_well(summary, out):
    assert summary["success"] and summary["collisions"] == summary["wrong_person_s"] == 0
    assert summary["min_clearance_m"] >= 0.3 and summary["in_view_share"] > 0.9
    assert max(row.angular for row in read_track(out / "track.csv")) > 0.15


@pytest.fixture(scope="module")
def direct(bend):
    out = bend.parent / "direct"
    return simulate(bend, out, "--bag"), out


def test_it_follows_round_a_bend(direct):
    assert_followed_well(*direct)
    with open_source(str(direct[1] / "annotated.mp4")) as video:
        assert next(iter(video)).size == (1000, 360)


def test_it_follows_through_the_nodes(bend, tmp_path):
    assert_followed_well(simulate(bend, tmp_path, "--ros", "--no-video"), tmp_path)


def test_faults_and_the_laser_reach_the_nodes(tmp_path):
    (tmp_path / "faults.yaml").write_text(FAULTS, encoding="utf-8")
    summary = simulate(tmp_path / "faults.yaml", tmp_path, "--ros", "--no-video")
    # The gap in the frames disables it, and only the operator can undo that.
    assert summary["fault_s"] > 0.5 and summary["last_mode"] in ("following", "blocked")
    assert summary["collisions"] == 0 and summary["final_distance_m"] > 2.2


def test_a_batch_runs_each_seed_in_a_process_of_its_own(bend, direct, tmp_path):
    assert main(["sim", str(bend), f"--seeds={SEED}", f"--out={tmp_path}"]) == 0
    assert json.loads((tmp_path / "summaries.jsonl").read_text(encoding="utf-8")) == direct[0]


def test_the_bag_shows_the_person_where_the_truth_has_them(bend, direct):
    with open_source(str(direct[1] / "bag")) as bag:
        frames = list(bag)
    assert len(frames) == len(list(read_track(direct[1] / "track.csv")))
    scenario = load_scenario(str(bend), SEED)
    truth = Truth(scenario, build_robot(scenario.image_size, ControlParams()))
    stances = [person.at(0) for person in scenario.people]
    box, depth = truth.visibilities(Pose(), stances)[0].box, frames[0].depth
    range_m = stances[0].place.real + 0.087
    rows, columns = np.nonzero(np.abs(depth[: round(box.bottom) - 20] - range_m) < 0.3)
    body = np.abs(columns - box.cx) < box.w
    assert rows[body].min() == pytest.approx(box.y, abs=8)
    assert columns[body].mean() == pytest.approx(box.cx, abs=8)
    assert frames[-1].odometry.x > 1.5 and frames[-1].intrinsics.size == frames[-1].size


def test_a_seed_repeats_exactly_and_an_interrupted_run_keeps_its_rows(bend, direct, tmp_path):
    track = tmp_path / "track.csv"
    with subprocess.Popen(command(bend, tmp_path), stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (
            track.exists() and track.read_text().count("\n") > 20
        ):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=120)[1]
    assert process.returncode == 130 and errors.endswith("heel: interrupted\n")
    assert track.read_text().count("\n") > 20 and not (tmp_path / "summary.json").exists()
    assert (direct[1] / "track.csv").read_text().startswith(track.read_text())
