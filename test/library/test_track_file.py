import math
from contextlib import closing

import pytest

from heel.command import Command, Mode
from heel.errors import InputError
from heel.evaluation.expectation import Expectation, Tolerances
from heel.geometry import Box
from heel.recording.track_file import TrackRow, TrackWriter, read_track
from heel.types import State, Target

SIZE = (640, 360)
SEEN = TrackRow.of(
    7,
    Target(0.25, SIZE, State.TRACKING, Box(10.504, 20, 30, 40), 0.9),
    Command(0.5, -1e-9, Mode.FOLLOWING, range_m=2.0),
)
LOST = TrackRow.of(
    8, Target(0.5, SIZE, State.LOST), Command(0.0, -0.25, Mode.SEARCHING, '=a; b, "c"')
)
TEXT = """frame,time,state,x,y,w,h,confidence,range,linear,angular
7,0.250000,tracking,10.50,20.00,30.00,40.00,0.900,2.000,0.5000,0.0000
8,0.500000,lost,,,,,0.000,,0.0000,-0.2500
"""
EXACT = {"iou": 1, "range_m": 0, "linear": 0, "angular": 0}


def verdict(tmp_path, rows, text=TEXT, **tolerances):
    (tmp_path / "old.csv").write_bytes(text.encode())
    with closing(Expectation(tmp_path / "old.csv", Tolerances(**tolerances))) as expectation:
        for row in rows:
            expectation.check(row)
    return expectation.verdict()


def test_rows_reach_the_file_at_once_and_an_earlier_file_is_kept(tmp_path):
    (tmp_path / "track.csv").write_text("earlier")
    with TrackWriter(tmp_path) as writer:
        writer.write(SEEN)
        writer.write(LOST)
        ends = ",mode,reason", ",following,", ',searching,"\'=a, b, ""c"""'
        lines = [old + new for old, new in zip(TEXT.splitlines(), ends, strict=True)]
        assert writer.path.read_bytes().decode() == "\n".join([*lines, ""])
    read = [(row.mode, row.reason) for row in read_track(writer.path)]
    assert read == [("following", ""), ("searching", '\'=a, b, "c"')]
    assert (tmp_path / "track.previous.csv").read_text() == "earlier"


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n") + ",,,,,,,,,,\r\n",
        "sep=;\n" + TEXT.replace(",", ";").replace(".", ","),
        TEXT.replace(",", "\t").upper(),
        TEXT.replace("10.50", '"10,5"').replace("0.250000", "1.7E+09"),
        "\n".join(",".join(["note", *line.split(",")[::-1]]) for line in TEXT.splitlines()),
    ],
)
def test_a_file_matches_however_a_spreadsheet_saved_it(tmp_path, text):
    assert verdict(tmp_path, [SEEN, LOST], text, **EXACT)[0]
    assert not verdict(tmp_path, [SEEN._replace(x=10.6), LOST], text, **EXACT)[0]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([SEEN._replace(x=20), LOST], "frame 7: the boxes' IoU is 0.519"),
        ([SEEN._replace(x=math.nan), LOST], "only one of the runs has a box"),
        ([SEEN._replace(range=math.nan), LOST], "range is nan"),
        ([SEEN._replace(linear=0.56), LOST], "linear is 0.560, and was 0.500"),
        ([SEEN, LOST._replace(angular=0.25)], "frame 8: angular"),
        ([SEEN, LOST._replace(state=State.OCCLUDED)], "state is occluded, and was lost"),
        ([SEEN], "1 rows, and was 2"),
        ([SEEN, LOST, LOST], "3 rows, and was 2"),
        ([LOST, LOST], "row 1 is frame 8, and was frame 7"),
    ],
)
def test_each_kind_of_difference_fails(tmp_path, rows, cause):
    agree, line = verdict(tmp_path, rows)
    assert not agree
    assert cause in line


def test_differences_within_the_tolerances_pass(tmp_path):
    assert verdict(tmp_path, [SEEN._replace(x=11, range=2.1, linear=0.54), LOST])[0]
    assert verdict(tmp_path, [SEEN._replace(linear=0), LOST], frames=0.5)[0]
    assert not verdict(tmp_path, [SEEN._replace(linear=0), LOST], frames=0.4)[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is not a track.csv"),
        (TEXT.splitlines()[0], "has no rows"),
        (TEXT[:-20], "line 3: 8 values"),
        (TEXT.replace("10.50", "10,50"), "line 2: 12 values"),
        (TEXT.replace("lost", "gone"), "line 3: state 'gone'"),
        (TEXT.replace("10.50", "10-May"), "line 2: '10-May' is not a number"),
    ],
)
def test_an_unusable_file_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        verdict(tmp_path, [], text)
