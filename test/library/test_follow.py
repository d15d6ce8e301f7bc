import csv
import signal
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest
from harness.footage import SIZE, street

from heel.geometry import Box
from heel.sources import open_source
from support.commands import run_heel, write_street

FRAMES = 30
FIRST_BOX = next(street())[1]
ALONE = "--detector", "none", "--box", ",".join(map(str, FIRST_BOX))


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("follow") / "街 1"
    boxes = write_street(folder, FRAMES)
    return folder / "video.mp4", boxes


@pytest.fixture
def follow(footage, tmp_path, capsys):
    def run(*options, source=footage[0]):
        return run_heel(capsys, "follow", source, "--out", tmp_path, *options)

    return run


def rows_in(folder):
    with (folder / "track.csv").open() as file:
        return list(csv.DictReader(file))


def box_of(row):
    return Box(*(float(row[name]) for name in "xywh"))


def frames_in(video):
    with open_source(video) as source:
        return sum(1 for _ in source)


def test_it_finds_a_person_follows_him_and_turns_his_way(follow, footage, tmp_path):
    outcome = follow("--report")
    assert outcome.status == 0, outcome.err
    assert "never lost sight" in outcome.out
    rows = rows_in(tmp_path)
    assert [int(row["frame"]) for row in rows] == list(range(FRAMES))
    for row, truth in zip(rows[5:], footage[1][5:], strict=True):
        assert row["state"] == "tracking"
        assert box_of(row).iou(truth) > 0.5
    assert footage[1][-1].cx < SIZE[0] / 2 - 100
    assert float(rows[-1]["angular"]) > 0
    assert frames_in(tmp_path / "annotated.mp4") == FRAMES
    assert "<svg" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_point_chooses_the_person_under_it(follow, tmp_path):
    assert follow("--point", "380,170", "--frames", 5).status == 0
    box = box_of(rows_in(tmp_path)[-1])
    assert box.x < 360 < box.right
    assert box.iou(FIRST_BOX) < 0.5


def test_frames_count_from_the_start_of_the_input(follow, tmp_path):
    options = "--detector", "none", "--box", "-5.5,100,80,200", "--start", 3, "--frames", 2
    assert follow(*options).status == 0
    first, second = rows_in(tmp_path)
    assert (first["frame"], second["frame"], float(first["time"])) == ("3", "4", 0.1)
    assert box_of(first) == (0, 100, 74.5, 200)


def test_it_says_when_nobody_was_found(follow, tmp_path):
    (tmp_path / "wall").mkdir()
    for index in range(2):
        cv2.imwrite(str(tmp_path / "wall" / f"{index}.png"), np.full((90, 160, 3), 128, np.uint8))
    outcome = follow("--fps", 4, "--report", source=tmp_path / "wall")
    assert outcome.status == 0
    assert "nobody was found" in outcome.out
    last = rows_in(tmp_path)[-1]
    assert (float(last["time"]), last["x"], float(last["linear"])) == (0.25, "", 0)


def test_expect_compares_with_the_file_that_it_replaces(follow, tmp_path):
    track = tmp_path / "track.csv"
    follow(*ALONE)
    baseline = track.read_text()
    assert follow(*ALONE, "--expect", track, "--tolerance", "iou=1").status == 0
    outcome = follow(*ALONE, "--box", "10,10,50,50", "--expect", track)
    assert outcome.status == 1
    assert "first in frame 0" in outcome.out
    assert (tmp_path / "track.previous.csv").read_text() == baseline


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--detector", "none"], "needs --box"),
        ([*ALONE, "--tracker", "dfc"], "unknown tracker 'dfc'"),
        ([*ALONE, "--box", "1,2,3"], "not 4 numbers"),
        ([*ALONE, "--box", "1,2,nan,4"], "not 4 numbers"),
        ([*ALONE, "--box", "1,2,0,4"], "width and height"),
        ([*ALONE, "--box", "700,2,30,40"], "outside the 640x360 image"),
        (["--point", "700,2"], "outside the 640x360 image"),
        ([*ALONE, "--point", "1,2"], "not allowed with"),
        ([*ALONE, "--start", 99], "has no frame 99"),
        ([*ALONE, "--frames", 0], "--frames"),
        ([*ALONE, "--set", "threads=many"], "threads is 'many'"),
        ([*ALONE, "--expect", "absent.csv"], "absent.csv"),
        ([*ALONE, "--tolerance", "iou=1"], "needs --expect"),
    ],
)
def test_a_refused_run_says_why_and_writes_nothing(follow, tmp_path, options, cause):
    (tmp_path / "track.csv").write_text("earlier")
    outcome = follow("--report", *options)
    assert outcome.refused(cause), outcome.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_unusable_inputs_are_refused(follow, footage, tmp_path):
    video, whole = tmp_path / "annotated.mp4", footage[0].read_bytes()
    assert follow(*ALONE, source=video).refused("does not exist")
    video.touch()
    assert follow(*ALONE, source=video).refused("is empty")
    video.write_bytes(whole)
    assert follow(*ALONE, "--report", source=video).refused("its own input")
    assert video.read_bytes() == whole
    assert not (tmp_path / "track.csv").exists()
    video.write_bytes(whole[: len(whole) * 9 // 10])
    assert follow(*ALONE, source=video).refused("cut off")
    assert 0 < len(rows_in(tmp_path)) < FRAMES


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_keeps_what_it_wrote(tmp_path, stop):
    (tmp_path / "long").mkdir()
    cv2.imwrite(str(tmp_path / "frame.jpg"), next(street())[0])
    for index in range(5000):
        (tmp_path / "long" / f"{index:04}.jpg").hardlink_to(tmp_path / "frame.jpg")
    command = [sys.executable, "-m", "heel", "follow", "long", "--out", ".", "--report", *ALONE]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
    ) as child:
        while not ((tmp_path / "track.csv").exists() and len(rows_in(tmp_path)) > 10):
            assert child.poll() is None, child.stderr.read()
            time.sleep(0.02)
        child.send_signal(stop)
        errors = child.communicate()[1]
    rows = rows_in(tmp_path)
    assert 10 < len(rows) < 5000
    assert (tmp_path / "track.csv").read_text().endswith("\n")
    assert rows[-1]["frame"] == str(len(rows) - 1)
    if stop != signal.SIGKILL:
        assert (child.returncode, errors) == (130, "heel: interrupted\n")
        assert len(rows) - 1 <= frames_in(tmp_path / "annotated.mp4") <= len(rows)
        assert (tmp_path / "report.html").exists()


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "heel", "--help"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "follow" in shown.stdout
    loaded = {line.split("|")[-1].strip() for line in shown.stderr.splitlines()}
    assert "argparse" in loaded
    assert not loaded & {"numpy", "cv2", "av", "tqdm", "rclpy"}
