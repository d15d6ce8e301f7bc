"""The whole controller in a closed loop, on the fast back end."""

from dataclasses import replace

import numpy as np
import pytest

from heel.command import Mode
from heel.control.local_planner import LocalPlanner
from heel.mapping.local_map import LocalMap
from heel_sim.fast import run_fast
from heel_sim.fields import built_in
from heel_sim.random_site import random_scenario
from heel_sim.scenario import load_scenario, read_scenario


def drive(name, changes=None, *, profile="default", **overrides):
    """The summary, and each frame's moment."""
    scenario, moments = replace(load_scenario(name, 0), **overrides), []
    return run_fast(scenario, changes, profile=profile, on_frame=moments.append), moments


def modes(moments):
    return {moment.command.mode for moment in moments}


@pytest.mark.parametrize("name", built_in("scenario"))
def test_each_built_in_scenario_ends_safely_beside_the_target(name):
    summary, _ = drive(name)
    assert summary["collisions"] == 0 and summary["min_clearance_m"] >= 0.3
    assert summary["final_distance_m"] <= 3 and summary["fault_s"] < 0.5


@pytest.mark.parametrize("seed", [10216, 10230, 10240])
def test_it_clears_a_low_box_although_odometry_drifts(seed):
    assert run_fast(random_scenario(seed))["collisions"] == 0


@pytest.mark.parametrize("wheel_error", [0.0, 0.01])
def test_the_walls_take_the_veer_out_of_odometry(monkeypatch, wheel_error):
    monkeypatch.setattr("heel_sim.bridge._WHEEL_ERROR", wheel_error)
    moments = []
    run_fast(random_scenario(1), on_frame=moments.append)
    poses = moments[-1].controller.poses
    error = poses.latest[1].yaw - moments[-1].pose.yaw
    assert abs(error) < 0.05
    assert (abs(error + poses.veered_rad) > 0.1) == bool(wheel_error)


def test_thirty_random_sites():
    runs = [run_fast(random_scenario(seed)) for seed in range(2000, 2030)]
    assert sum(run["collisions"] for run in runs) == 0
    assert max(run["fault_s"] for run in runs) < 0.5
    assert sum(run["success"] for run in runs) >= 27
    assert np.mean([run["rms_jerk_mps3"] for run in runs]) <= 2.5


def test_a_faster_base_keeps_up_with_someone_who_never_waits():
    entries = {"target": {"speed_mps": 1.2, "path": [[1.7, 0, 1], [15, 0], [15, 12]]}}
    moments = []
    scenario = read_scenario({**entries, "world": "corridor", "linger_sec": 3}, 0)
    summary = run_fast(scenario, {"control.max_linear_mps": 1.5}, on_frame=moments.append)
    assert summary["success"] and max(moment.command.linear for moment in moments) > 1.2


def test_steady_walking_with_a_tilted_camera():
    mounting = {"control.camera_tilt_deg": 12, "control.camera_height_m": 1.0}
    summary, _ = drive("walker1", mounting, latency_sec=0.3)
    assert summary["steady_distance_error_m"] < 0.25 and summary["steady_bearing_deg"] < 10


def test_in_the_open_it_needs_no_route(monkeypatch):
    monkeypatch.setattr(LocalPlanner, "_along", None)
    assert drive("walker1")[0]["success"]


def test_it_goes_through_the_door_after_someone_out_of_sight():
    summary, moments = drive("doorway-normal")
    assert summary["success"] and {Mode.PURSUING, Mode.SEARCHING} <= modes(moments)


def test_it_pursues_at_full_speed_however_far():
    summary, moments = drive("one-corner")
    speeds = [each.command.linear for each in moments if each.command.mode is Mode.PURSUING]
    assert summary["final_distance_m"] < 2 and sum(speeds) * 0.1 > 5 and np.median(speeds) > 0.6


def test_the_box_lies_in_the_way(monkeypatch):
    monkeypatch.setattr(
        "heel.mapping.grid.OccupancyGrid.obstacles", lambda *_: LocalMap().obstacles
    )
    monkeypatch.setattr("heel.mapping.grid.OccupancyGrid.boxes", lambda *_: LocalMap().obstacles)
    assert drive("detour-box")[0]["collisions"]


def test_it_says_when_it_cannot_get_through():
    entries = {
        "world": "corridor",
        "things": [{"kind": "crate", "at": [3.3, 0], "size": [0.15, 2], "height_m": 0.3}],
        "target": {"path": [[1.7, 0, 1], [6, 0]]},
        "linger_sec": 8,
    }
    summary = run_fast(read_scenario(entries, 0))
    assert summary["collisions"] == 0
    assert (summary["last_mode"], summary["last_reason"]) == ("blocked", "something is in the way")


def test_it_says_when_it_falls_behind():
    summary, _ = drive("fast-walker")
    assert summary["success"] and 3 < summary["falling_behind_s"] < 8


def test_the_papers_law_is_stable_at_the_reference_size_and_not_at_twice_it():
    def worst_turn(width_px):
        changes = {"control.reference_width_px": width_px}
        _, moments = drive("walker1", changes, profile="paper", latency_sec=0.3)
        return max(abs(moment.command.angular) for moment in moments)

    assert worst_turn(960) < 0.6 < 1.2 < worst_turn(1920)
