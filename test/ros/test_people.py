"""Remembering and choosing people in a running graph, from the command line."""

import numpy as np
import pytest
from harness.probe import Probe
from harness.scene import BOX, BOX_OPTION, IMAGE, scene
from heel_msgs import msg

from heel.arbiter import person_store
from heel.geometry import Box
from heel.types import Appearance, DetectionRequest
from heel_ros import convert, topics
from support.graph import Rig


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("people")))
        with Rig("--no-view", "--set", "identity.descriptor=colour") as graph:
            graph.ready().play(scene, 3)
            yield graph


def command(probe, *arguments):
    run = probe.heel(*arguments)
    while isinstance(probe, Rig) and run.process.poll() is None:
        probe.play(scene)  # A choice needs a live camera.
        probe.pause(0.1)
    return probe.ended(run), run.output


def has_the_man(rig):
    rig.play(scene, 10)
    target = convert.from_target(rig.targets[-1])
    return bool(target.box and target.box.iou(BOX) > 0.4 and target.candidates[0].probability > 0.9)


def test_someone_who_was_remembered_is_chosen_by_name(rig):
    patience = "--seconds", 60
    status, output = command(rig, "remember", "ada", *patience)
    assert (status, "nobody to remember" in output) == (1, True)
    assert command(rig, "choose", "--box", BOX_OPTION, *patience)[0] == 0
    assert has_the_man(rig)
    assert command(rig, "remember", "ada", *patience)[0] == 0
    rig.call(topics.FORGET)
    assert not has_the_man(rig)
    assert command(rig, "choose", "--person", "ada", *patience)[0] == 0
    assert has_the_man(rig)

    person_store.remember("bob", Appearance("osnet", np.eye(2, dtype=np.float32)))
    status, output = command(rig, "choose", "--person", "bob", *patience)
    assert (status, "'osnet', but 'colour' is in use" in output) == (1, True)
    assert has_the_man(rig)


def test_a_restart_brings_back_nobody_who_was_forgotten(rig):
    rig.call(topics.FORGET)
    rig.restart("arbiter")
    rig.play(scene, 5)
    assert rig.targets[-1].state == "idle"


def test_an_answer_carries_the_stamp_of_the_frame_that_was_searched(rig):
    rig.call(topics.FORGET)
    rig.play(scene, 15)
    answers = rig.listen(msg.Detections, topics.DETECTIONS, convert.from_detections)
    dropped = DetectionRequest(rig.now - 5, Box(0, 0, *IMAGE.shape[1::-1]), 160)
    rig.say(topics.REQUEST, convert.to_request(dropped))
    rig.wait(lambda: any(answer.region.area for answer in answers))
    assert rig.now - 1 < max(answer.stamp for answer in answers) <= rig.now


def test_with_no_graph_or_a_bad_name_the_status_is_two():
    with Probe() as probe:
        for arguments, cause in (
            (("choose", "--seconds", 1), "no graph offers /heel/choose"),
            (("remember", "a b"), "is not a name"),
        ):
            status, output = command(probe, *arguments)
            assert (status, cause in output, output.count("\n")) == (2, True, 1)
