"""Whom the detection stage finds and embeds, with the real detector on footage of real people."""

from dataclasses import replace

import pytest
from harness.footage import SIZE, street

from heel.arbiter.scheduler import first_look
from heel.detection import osnet
from heel.detection.detector import merged
from heel.detection.identity_params import IdentityParams
from heel.detection.params import DetectorParams
from heel.detection.stage import DetectionStage
from heel.geometry import Box
from heel.models import store
from heel.types import Detection, DetectionRequest, Frame

IMAGE, MAN = next(street())
EVERYONE = DetectionRequest(0.0, Box(0, 0, *SIZE), 416, embed=10)


@pytest.fixture(scope="module")
def stage():
    if not (store.find("yolo11n.pt") and store.find(f"{osnet.NAME}.onnx")):
        pytest.skip("needs YOLO11n and OSNet in HEEL_MODELS")
    return DetectionStage(DetectorParams(model="yolo11n"), IdentityParams(descriptor="osnet"))


def people(stage, request):
    """The man in the light coat, and his neighbour in black."""
    items = stage.answer(Frame(IMAGE, 0.0), request).items
    neighbour = MAN._replace(x=MAN.x + 70)
    return [max(items, key=lambda item: item.box.iou(box)) for box in (MAN, neighbour)]


def test_someone_in_other_colours_is_not_embedded_unless_they_are_in_the_focus(stage):
    known, _ = people(stage, EVERYONE)
    screened = replace(EVERYONE, like=known.embedding)
    man, neighbour = people(stage, screened)
    assert (man.unlike, neighbour.unlike) == (False, True)
    assert man.embedding is not None
    assert neighbour.embedding is None
    assert people(stage, replace(screened, focus=neighbour.box))[1].embedding is not None


def test_the_best_match_is_embedded_though_nobody_has_the_right_colours(stage):
    nobody = -people(stage, EVERYONE)[0].embedding
    items = stage.answer(Frame(IMAGE, 0.0), replace(EVERYONE, like=nobody)).items
    assert len(items) > 1
    assert sum(item.embedding is not None for item in items) == 1


def test_the_first_look_has_the_better_score_of_its_two_sizes(stage):
    both = first_look(0.0, SIZE, 512)
    alone = (replace(both, side=side, coarse_side=0) for side in (both.side, both.coarse_side))
    scores = [[item.score for item in people(stage, request)] for request in alone]
    assert scores[0] != scores[1]
    assert [item.score for item in people(stage, both)] == list(map(max, *scores))


def test_two_looks_give_each_person_once():
    weak, strong = Detection(Box(0, 0, 50, 100), 0.3), Detection(Box(2, 0, 50, 100), 0.8)
    other = Detection(Box(200, 0, 50, 100), 0.5)
    assert merged([weak, other], [strong]) == [strong, other]
    assert merged([], []) == []
