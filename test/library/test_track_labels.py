import json

import numpy as np
import pytest

from heel.errors import InputError
from heel.evaluation.sequences import find_tasks
from heel.recording.bag_writer import BagWriter
from heel.types import Frame
from support.commands import run_heel, write_street

HEADER = "frame,time,state,x,y,w,h,confidence,range,linear,angular\n"
ROWS = [
    "2,0.2,choosing,,,,,0,,0,0\n",
    "3,0.3,tracking,0,1.5,4,5,1,2,0,0\n",
    "4,0.4,tracking,,,,,0.5,,0,0\n",
    "5,0.5,tracking,2,1,4,5,,,,\n",
]


def sequence(folder, rows=ROWS):
    """A bag whose images are as bright as their numbers, as `heel sim --bag` lays it out."""
    with BagWriter(folder / "bag") as bag:
        for index in range(8):
            bag.write_frame(Frame(np.full((8, 8, 3), index, np.uint8), index / 10))
    (folder / "annotated.mp4").touch()
    (folder / "track.csv").write_text(HEADER + "".join(rows))
    return folder


@pytest.mark.parametrize("rows", [ROWS, ROWS[::-1]], ids=["in order", "sorted otherwise"])
@pytest.mark.parametrize("given", ["", "walk", "walk/track.csv"])
def test_the_task_runs_from_the_first_box_with_pixels_from_zero(tmp_path, given, rows):
    sequence(tmp_path / "walk", rows)
    [task] = find_tasks(tmp_path / given)
    np.testing.assert_array_equal(task.labels, [[0, 1.5, 4, 5, 1], [np.nan] * 5, [2, 1, 4, 5, 1]])
    assert task.name == "walk" and [frame.image[0, 0, 0] for frame in task.frames()] == [3, 4, 5]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "has no rows"),
        (ROWS[:1], "no labelled sequence"),
        (ROWS[:2] + ROWS[3:], "frame 4 has no row"),
        (ROWS + ROWS[3:], "frame 5 has two rows"),
        (["3,0.3,lost,0,1,4,5,1,2,0,0\n"], "frame 3 has a box, but its state is lost"),
        (["3,0.3,tracking,0,1,4,,1,2,0,0\n"], "frame 3: give x, y and a positive w and h"),
    ],
)
def test_a_correction_that_is_unclear_is_named(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        find_tasks(sequence(tmp_path, rows))


def test_a_run_is_scored_against_its_own_corrected_file(tmp_path, capsys):
    first = write_street(tmp_path / "suite" / "street", 10)[0]
    video, out = tmp_path / "suite" / "street" / "video.mp4", tmp_path / "suite" / "out"
    follow = "follow", video, "--detector", "none", "--box", ",".join(map(str, first))
    assert run_heel(capsys, *follow, "--out", out).status == 0
    assert [task.name for task in find_tasks(tmp_path / "suite")] == ["street"]
    assert run_heel(capsys, "bench", out / "track.csv").refused("and has 0; a link will do")

    (out / "walk.mp4").symlink_to(video)
    lines = (out / "track.csv").read_text().splitlines()
    lines[-2:] = [f"{frame},0.3,lost,,,,,0,,0,0" for frame in (8, 9)]
    (out / "track.csv").write_text("\n".join(lines))
    assert run_heel(capsys, "bench", out, "--out", tmp_path).status == 0
    score = json.loads((tmp_path / "scores.json").read_text())["out"]["dcf"]
    assert (score["recall"], score["wrong"]) == (1, pytest.approx(0.2))
