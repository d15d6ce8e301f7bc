import numpy as np
import pytest

from heel.command import Command, Mode
from heel.drawing import STATE_COLOURS, annotate
from heel.evaluation.report import Report
from heel.geometry import Box
from heel.recording.timeline import MAX_SAMPLES, Timeline
from heel.sources import open_source
from heel.types import Frame, State, Target

SIZE = (640, 360)
SEEN = Target(0.0, SIZE, State.TRACKING, Box(100, 100, 80, 200), 0.9, iou=0.8)
LOST = Target(0.0, SIZE, State.LOST)
LEFT = Command(0.4, 1.0, Mode.FOLLOWING, "an obstacle", 2.0)
GREEN = STATE_COLOURS[State.TRACKING]


def test_the_box_is_drawn_in_place_on_a_copy_of_any_size():
    image = np.zeros((720, 1280, 3), np.uint8)
    rows, columns = np.nonzero((annotate(image, SEEN)[60:] == GREEN).all(axis=2))
    outline = columns.min(), rows.min() + 60, columns.max(), rows.max() + 60
    assert outline == pytest.approx((200, 200, 359, 599), abs=3)
    assert not image.any()
    assert not annotate(image, LOST)[60:].any()


def test_a_left_turn_points_left():
    picture = annotate(np.zeros((360, 640, 3), np.uint8), LOST, LEFT)
    assert np.nonzero(picture[200:330].any(axis=2))[1].mean() < 300


@pytest.mark.parametrize("shape", [(360, 640), (2, 2), (1, 999), (2161, 1081)])
def test_report_has_every_frame_and_keeps_users_text_as_text(tmp_path, shape):
    with Report(tmp_path, 30, "<script>$plots 行人") as report:
        report.facts["<b>"] = "a & b"
        for index, target in enumerate([SEEN, SEEN, LOST, SEEN]):
            report.add(Frame(np.zeros((*shape, 3), np.uint8), index / 30, index), target, LEFT)
    with open_source(report.video) as video:
        assert len(list(video)) == 4
    page = report.page.read_text(encoding="utf-8")
    assert "<h1>&lt;script&gt;$plots 行人</h1>" in page
    assert "<th>&lt;b&gt;<td>a &amp; b" in page
    assert "followed in 3 of 4 frames, and lost sight once" in page
    for label in ("centre", "IoU", "state", "v (m/s)", "ω (rad/s)", "tracking", "lost", "mode"):
        assert f">{label}</text>" in page


@pytest.mark.parametrize(
    ("last", "command", "given", "verdict"),
    [
        (SEEN, LEFT, None, "Succeeded: it had a target until the end"),
        (LOST, Command(0, 0, Mode.GAVE_UP), None, "Failed: it lost the target at 1.0 s"),
        (
            SEEN,
            Command(0, 0, Mode.FAULT, "<b>"),
            None,
            "Failed: it had stopped by the end (fault: &",
        ),
        (SEEN, LEFT, (False, "the robot hit a table"), "Failed: the robot hit a table"),
    ],
)
def test_a_report_opens_with_its_verdict(tmp_path, last, command, given, verdict):
    with Report(tmp_path, 2, "run") as report:
        report.verdict = given
        for index, step in enumerate([(SEEN, LEFT), (SEEN, LEFT), (last, command)]):
            report.add(Frame(np.zeros((36, 64, 3), np.uint8), index / 2, 40 + index), *step)
    page = report.page.read_text(encoding="utf-8")
    assert verdict in page.partition("<video")[0]
    assert "<td>0.0 s<td>following<td>an obstacle" in page
    assert ">seconds of the video</text>" in page


def test_a_long_run_is_thinned_without_hiding_a_loss():
    timeline, frames, losses = Timeline(), 5 * MAX_SAMPLES, (777, 5 * MAX_SAMPLES - 3)
    for frame in range(frames):
        timeline.add(LOST if frame in losses else SEEN, LEFT)
    assert len(timeline.samples) == frames / timeline.stride <= MAX_SAMPLES
    assert (
        tuple(sample.frame for sample in timeline.samples if sample.state is State.LOST) == losses
    )
    assert (
        timeline.summary() == f"followed in {frames - 2} of {frames} frames, and lost sight 2 times"
    )
