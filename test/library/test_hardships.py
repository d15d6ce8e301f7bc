"""Each hardship's labels must still fit its footage."""

from dataclasses import replace

import numpy as np
import pytest

from heel.evaluation import hardships
from heel.evaluation.hardship_scores import prompt_returns
from heel.evaluation.metrics import score
from heel.evaluation.sequences import find_tasks
from heel.evaluation.thresholds import Run, at_best_threshold
from heel.geometry import Box
from heel.recording.video_writer import VideoWriter
from support.commands import run_heel, write_street

FRAMES, GREY = 70, 120


@pytest.fixture(scope="module")
def tasks(tmp_path_factory):
    """Two scenes, in which a white box and a black one cross a grey image."""
    folder = tmp_path_factory.mktemp("hardships")
    for name, level in (("a", 255), ("a-pan", 255), ("b", 0)):
        rows = []
        with VideoWriter(folder / name / "video.mp4", 30) as video:
            for n in range(FRAMES):
                image = np.full((120, 320, 3), GREY, np.uint8)
                image[20:100, 20 + 3 * n : 50 + 3 * n] = level
                video.write(image)
                rows.append(f"{21 + 3 * n},21,30,80,{0.66 if n == 10 else 1}\n")
        (folder / name / "groundtruth_rect.txt").write_text("".join(rows))
    return find_tasks(folder)


@pytest.mark.parametrize("name", hardships.HARDSHIPS)
def test_the_labels_stay_on_the_target(tasks, name):
    task = hardships.with_hardships(tasks)[name][0]
    frames = list(task.frames())
    assert np.diff([frame.stamp for frame in frames]) == pytest.approx(1 / task.rate_hz)
    for frame, label in zip(frames, task.labels, strict=True):
        red = frame.image[..., 2].astype(int)
        if np.isnan(label[0]):
            assert red.max() < GREY + 40
        elif name != "away, shadow":
            rows, columns = np.nonzero(red > 1.5 * np.median(red))
            white = Box(columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1)
            assert white.iou(Box(*label[:4])) > 0.85


def test_each_hardship_does_what_its_name_says(tasks):
    made = {name: group[0] for name, group in hardships.with_hardships(tasks).items()}
    assert made["reversed"].labels[0, 0] == made["plain"].labels[-1, 0]
    assert (made["10 Hz"].rate_hz, len(made["10 Hz"])) == (10, 24)
    assert made["covered start"].labels[0, 4] == 0.66
    assert made["zoomed"].labels[:, 3] == pytest.approx(hardships.ZOOM_SIZE[1])
    assert {shot.source.parent.name for shot in made["away"].shots} == {"a", "b"}
    light, shadow = ([*made[f"away, {n}"].frames()][-1].image for n in ("other light", "shadow"))
    assert light[0, 0] == pytest.approx(np.multiply(GREY, hardships.OTHER_LIGHT), abs=4)
    assert (shadow[0, 0, 0], shadow[60, 242, 0]) == pytest.approx((GREY, 127), abs=5)


def test_one_scene_gives_no_splices_and_one_frame_no_failure(tasks):
    assert "away" not in hardships.with_hardships(tasks[:2])
    short = [replace(task, labels=task.labels[:1]) for task in tasks]
    assert len(hardships.with_hardships(short)["zoomed"][0]) == 1


def test_only_a_return_that_stays_in_plain_view_must_be_prompt():
    shares = [1] * 5 + [np.nan] * 5 + [1] * 3 + [np.nan] * 5 + [1] * 20
    labels = np.array([[0, 0, 9, 9, 1]]) * np.array(shares)[:, None]
    for late, found in ((9, 1), (12, 0)):
        boxes = np.where(np.arange(38)[:, None] >= 18 + late, labels[:, :4], np.nan)
        assert prompt_returns(score(labels, boxes, np.arange(38) / 10)) == (found, 1)


def test_a_peer_gets_the_threshold_that_drops_its_wrong_boxes():
    labels = np.array([[0, 0, 9, 9, 1]] * 6 + [[np.nan] * 5] * 4)
    confidences = np.array([0.7] * 6 + [0.4] * 4)
    run = Run(labels, np.tile([0.0, 0, 9, 9], (10, 1)), np.arange(10.0), confidences)
    threshold, best = at_best_threshold([run])
    assert 0.4 < threshold <= 0.7
    assert (best.recall, best.wrong) == (1, 0)


def test_bench_prints_a_row_for_each_hardship(tmp_path, capsys):
    write_street(tmp_path / "street", 32)
    outcome = run_heel(capsys, "bench", tmp_path, "--hardships", "--detector", "none")
    cells = [[cell.strip() for cell in line.split("|")] for line in outcome.out.splitlines()[2:]]
    recalls = {row[1]: float(row[4]) for row in cells}
    assert {"plain", "mirrored", "reversed", "zoomed", "all"} <= recalls.keys()
    assert min(recalls["plain"], recalls["mirrored"], recalls["reversed"]) > 0.9
