"""Whole runs on the fast back end: the verdict, the command and batches."""

import json

import pytest

from heel.cli.main import main
from heel.command import Command, Mode
from heel.controller_params import ControlParams
from heel.sources import open_source
from heel.types import State, Target
from heel_sim.fast import IMAGE_SIZE, KinematicPlant, run_fast
from heel_sim.robot import build_robot
from heel_sim.scenario import read_scenario
from heel_sim.trial import Answer, Trial

STROLL = "target: {path: [[1.8, 0, 0.5], [4, 0.3]], speed_mps: 0.5}\nlinger_sec: 3\n"
BLIND = STROLL.replace("[4, 0.3]", "[7, 0]") + "faults: [{kind: dropped_frames, start_sec: 0.3}]\n"


def person(*path):
    return {"path": [list(point) for point in path], "wander_m": 0, "speed_mps": 1}


class Straight:
    """Drives at one speed for a time, and boxes the people whom `whom` names for each moment."""

    def __init__(self, speed_mps=0.0, for_sec=0.0, whom=lambda sec: 0, mode=Mode.FOLLOWING):
        self.speed_mps, self.for_sec, self.whom, self.mode = speed_mps, for_sec, whom, mode

    def step(self, trial, exposure):
        sec, target = trial.bridge.run_sec, None
        command = Command(self.speed_mps * (sec < self.for_sec), 0, self.mode, "testing")
        trial.bridge.drive(command.linear, 0)
        if exposure:
            box = exposure.visibilities[self.whom(sec)].box
            target = Target(exposure.frame.stamp, IMAGE_SIZE, State.TRACKING, box)
        return Answer(target, command)


def verdict(driver, **entries):
    scenario = read_scenario({"target": person((2.8, 0, 3)), **entries})
    robot = build_robot(IMAGE_SIZE, ControlParams())
    trial = Trial(scenario, robot, KinematicPlant(scenario, robot), ControlParams())
    for _ in trial.run(driver):
        pass
    summary = trial.summary()
    assert summary["success"] == (not summary["failure"])
    return summary


@pytest.mark.parametrize("odometry", [True, False])
def test_a_frame_comes_with_odometry_only_if_the_scenario_has_it(odometry):
    scenario, moments = read_scenario({"target": person((2, 0)), "odometry": odometry}), []
    run_fast(scenario, on_frame=moments.append)
    assert {moment.exposure.odometry is not None for moment in moments} == {odometry}


@pytest.mark.parametrize(
    "entries, failure",
    [
        ({"others": [person((0.7, 0.75))]}, ""),
        ({"others": [person((0.7, 0.7))]}, "drove within 0.27 m of bystander 1 at 1."),
        ({"others": [person((0.7, 0.4))]}, "hit bystander 1 at 1."),
        ({"things": [{"kind": "crate", "at": [0.7, 0], "size": [0.1, 1]}]}, "hit furniture"),
        ({"target": person((5, 0, 3))}, "ended 3.8 m from the target (following: testing)"),
    ],
)
def test_a_failed_run_says_why(entries, failure):
    said = verdict(Straight(0.5, 2.5), **entries)["failure"]
    assert said.startswith(failure) and bool(said) == bool(failure)


def test_someone_who_walks_into_a_standing_robot_is_not_its_collision():
    summary = verdict(Straight(), others=[person((0, 2), (0, -2))])
    assert summary["success"] and (summary["collisions"], summary["walked_into"]) == (0, 1)


@pytest.mark.parametrize("wrong_sec, success", [(0.4, True), (0.5, False)])
def test_half_a_second_on_a_wrong_person_fails(wrong_sec, success):
    driver = Straight(whom=lambda sec: int(1.01 < sec < 1.01 + wrong_sec))
    summary = verdict(driver, others=[person((3, 1.2))])
    assert (summary["success"], summary["wrong_person_s"]) == (success, wrong_sec)


def test_the_summary_has_the_time_in_a_fault_and_the_last_mode():
    summary = verdict(Straight(mode=Mode.FAULT))
    assert summary["fault_s"] == pytest.approx(summary["duration_s"], abs=0.5)
    assert (summary["first_fault"], summary["last_mode"]) == ("testing", "fault")


def test_a_run_ends_early_only_if_the_file_says_so_and_the_robot_stands_near():
    def lasted(**entries):
        return verdict(Straight(), linger_sec=10, **entries)["duration_s"]

    assert lasted(settled_sec=2) == pytest.approx(lasted() - 8, abs=0.15)
    far = {"target": person((4, 0, 3))}
    assert lasted(settled_sec=2, **far) == lasted(**far)


def test_the_callback_gets_the_truth_of_each_frame():
    moments = []
    scenario = read_scenario({"target": person((1.8, 0, 1), (4, 0)), "linger_sec": 6})
    summary = run_fast(scenario, {"control.max_linear_mps": 0.3}, on_frame=moments.append)
    assert len(moments) == pytest.approx(10 * summary["duration_s"], abs=4)
    assert 0.2 < max(moment.command.linear for moment in moments) <= 0.3
    last = moments[-1]
    assert abs(last.stances[0].place - last.pose.place) == pytest.approx(
        summary["final_distance_m"], abs=0.02
    )


def sim(*arguments):
    return main(["sim", *map(str, arguments)])


def test_a_run_writes_a_video_and_its_status_is_the_verdict(tmp_path, capsys):
    (tmp_path / "good.yaml").write_text(STROLL)
    (tmp_path / "blind.yaml").write_text(BLIND)
    assert sim(tmp_path / "good.yaml", "--fast", "--out", tmp_path) == 0
    with open_source(str(tmp_path / "annotated.mp4")) as video:
        assert next(iter(video)).size == (1000, 360)
    assert sim(tmp_path / "blind.yaml", "--fast", "--no-video", "--out", tmp_path) == 1
    assert "failure: ended" in capsys.readouterr().out


def test_a_random_sites_file_replays_the_same_run(tmp_path):
    options = "--fast", "--no-video", "--out"
    sim("random", "--seed=5", "--set=control.max_linear_mps=1.2", *options, tmp_path / "a")
    sim(tmp_path / "a" / "scenario.yaml", *options, tmp_path / "b")
    for name in ("summary.json", "track.csv"):
        assert (tmp_path / "a" / name).read_text() == (tmp_path / "b" / name).read_text()


def test_a_batch_gives_one_table_and_keeps_each_failure_whatever_the_jobs(tmp_path, capsys):
    (tmp_path / "blind.yaml").write_text(BLIND)
    texts = []
    for jobs in (1, 2):
        options = "--fast", "--seeds=3-5", f"--jobs={jobs}", f"--out={tmp_path / 'out'}"
        assert sim(tmp_path / "blind.yaml", *options) == 1
        texts.append(capsys.readouterr().out)
    assert texts[0] == texts[1] and "0/3" in texts[0] and texts[0].count("| ended") == 3
    sim(tmp_path / "out/blind-4/scenario.yaml", "--fast", "--no-video", "--out", tmp_path)
    listed = (tmp_path / "out/summaries.jsonl").read_text().splitlines()
    assert json.loads(listed[1]) == json.loads((tmp_path / "summary.json").read_text())


@pytest.mark.parametrize(
    "options, cause",
    [
        ("random --seeds 9-3", "not a range such as 0-29"),
        ("random --seeds 0-999999", "at most 100000"),
        ("random --pace nan", "not a speed from 0.2 to 3"),
        ("random --fast --ros", "not allowed with"),
        ("random --fast --bag", "need Gazebo"),
        ("random --seeds 0-1 --window", "for one run"),
        ("random --seeds 0-1 --set control.k9=1", "unknown parameter"),
        ("corner --no-waiting", "are for random"),
        ("randon", "did you mean 'random'"),
    ],
)
def test_bad_options_get_one_line(tmp_path, capsys, options, cause):
    try:
        status = sim(*options.split(), "--out", tmp_path / "out")
    except SystemExit as refusal:
        status = refusal.code
    (line,) = capsys.readouterr().err.splitlines()
    assert status == 2 and cause in line and not (tmp_path / "out").exists()
