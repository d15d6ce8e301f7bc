"""The arbiter's policies, frame by frame. Actor 1 is always the target."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from heel.arbiter.choosing import DefaultChoice
from heel.arbiter.machine import TRANSITIONS, Event, advance
from heel.errors import InputError
from heel.geometry import Box
from heel.types import Choice, Detection, Detections, Estimate, State, Track
from support.scripted_scene import FPS, SIZE, Actor, ScriptedScene, appearance, new_arbiter, on

TARGET = Actor(1, 320)
DELAYS = pytest.mark.parametrize("delay", [0, 4])


def following(others=(), **options):
    scene = ScriptedScene(**options)
    scene.arbiter.choose(Choice())
    assert on(scene.play(3, [TARGET, *others])[-1], TARGET)
    return scene


def walk_out(scene, to=-100):
    return scene.play(2, lambda t: [Actor(1, 320 + (to - 320) * t)])


def boxes(targets):
    return [target.box for target in targets if target.box]


def test_nothing_is_followed_or_detected_before_a_choice():
    scene = ScriptedScene()
    assert {target.state for target in scene.play(1, [TARGET])} == {State.IDLE}
    assert scene.requests == []


def test_only_a_choice_leads_out_of_idle_and_only_a_sighting_into_tracking():
    assert {advance(State.IDLE, event) for event in Event} == {State.IDLE, State.CHOOSING}
    rows = TRANSITIONS.values()
    assert {e for row in rows for e, to in row.items() if to is State.TRACKING} == {Event.FOUND}


def test_the_default_choice_weighs_nearness_against_being_central():
    scene = ScriptedScene()
    scene.arbiter.choose(Choice())
    crowd = [Actor(2, 70, height=300), Actor(3, 320, height=70), Actor(1, 420)]
    assert on(scene.step(crowd), crowd[2])


@pytest.mark.parametrize("choice", [Choice(point=(105, 150)), Choice(box=Actor(2, 100).box)])
def test_choosing_again_drops_the_old_target(choice):
    other = Actor(2, 100)
    scene = following([other])
    before = scene.arbiter.target.choice
    scene.arbiter.choose(choice)
    assert all(on(target, other) for target in scene.play(1, [TARGET, other]))
    assert scene.arbiter.target.choice > before
    assert boxes(scene.play(3, [TARGET])[FPS:]) == []


def test_a_click_on_nobody_does_not_catch_a_later_passer_by():
    scene = ScriptedScene()
    scene.arbiter.choose(Choice(point=(320, 170)))
    scene.play(1, [])
    assert {target.state for target in scene.play(1, [TARGET])} == {State.IDLE}


def test_a_late_answer_does_not_undo_forgetting():
    scene = ScriptedScene(delay=5)
    scene.arbiter.choose(Choice())
    scene.step([TARGET])
    scene.arbiter.forget()
    assert {target.state for target in scene.play(1, [TARGET])} == {State.IDLE}


@pytest.mark.parametrize("choice", [Choice(Box(700, 0, 9, 9)), Choice(point=(math.nan, 3))])
def test_a_bad_choice_is_refused_and_leaves_the_target_alone(choice):
    scene = following()
    with pytest.raises(InputError, match="outside the 640x360 image"):
        scene.arbiter.choose(choice)
    assert on(scene.step([TARGET]), TARGET)


@DELAYS
def test_it_keeps_the_target_when_someone_crossing_carries_the_tracker_off(delay):
    scene = following(delay=delay)
    targets = scene.play(3, lambda t: [TARGET, Actor(2, 50 + 540 * t, 260, range_m=1.2)])
    assert all(box.iou(TARGET.box) > 0.1 for box in boxes(targets))
    assert all(on(target, TARGET) for target in targets[-FPS:])


@DELAYS
def test_a_target_who_leaves_on_the_left_is_found_on_the_right(delay):
    scene = following(delay=delay)
    assert walk_out(scene)[-1].state is State.LOST
    assert boxes(scene.play(20, [])) == []
    back = Actor(1, 560, height=120)
    assert on(scene.play(0.5, [back])[-1], back)


@DELAYS
@pytest.mark.parametrize("x", [60, 320])
def test_no_stranger_is_taken_though_nobody_else_was_ever_seen(delay, x):
    scene = following(delay=delay)
    walk_out(scene)
    for who in range(2, 8):
        assert boxes(scene.play(2, [Actor(who, x)])) == []


def test_a_stranger_who_steps_into_the_targets_very_place_is_dropped_at_the_next_check():
    scene = following()
    assert boxes(scene.play(5, [Actor(2, 320)])[8:]) == []


@pytest.mark.parametrize(("remember", "taken"), [(True, False), (False, True)])
def test_a_twin_who_was_seen_beside_the_target_is_not_taken_for_them(remember, taken):
    twin = Actor(1, 540)
    scene = following([twin], arbiter__remember_bystanders=remember, identity__others=0)
    targets = scene.play(1.5, lambda t: [Actor(1, 320 - 420 * t), twin]) + scene.play(5, [twin])
    assert any(on(target, twin) for target in targets) == taken


def test_a_twin_who_leaves_and_comes_back_alone_is_not_taken():
    scene = following([Actor(1, 540)])
    walk_out(scene)
    scene.play(5, [])
    assert boxes(scene.play(3, [Actor(1, 400)])) == []


@pytest.mark.parametrize("x", [420, 480])
def test_the_track_of_a_twin_whom_the_detector_misses_does_not_take_the_target(x):
    scene = following([Actor(1, x)])
    assert all(on(target, TARGET) for target in scene.play(3, [TARGET]))


def test_a_twin_who_walks_into_an_abandoned_trackers_box_is_not_taken():
    scene = following([Actor(1, 560)])
    scene.play(1.3, [])
    assert boxes(scene.play(1, [Actor(1, 345, height=270)])) == []


def test_a_leg_at_the_edge_is_not_taken_however_alike_it_looks():
    scene = following()
    walk_out(scene)
    scene.play(5, [])
    assert boxes(scene.play(2, [Actor(1, SIZE[0] + 18)])) == []
    assert on(scene.play(0.5, [TARGET])[-1], TARGET)


def test_a_first_box_that_shows_a_passer_by_follows_whoever_stays_in_it():
    scene = ScriptedScene()
    scene.arbiter.choose(Choice(TARGET.box))
    scene.play(1.5, lambda t: [TARGET, Actor(2, 335 + 250 * t, 280, range_m=1.2)])
    assert on(scene.play(0.5, [TARGET, passer := Actor(2, 585, 280)])[-1], TARGET)
    assert boxes(scene.play(3, [passer])[FPS:]) == []


def test_the_cameras_own_turning_tells_twins_apart():
    scene = following([Actor(1, 440)])
    for _ in range(4):  # The twin ends up just where the target was in the image.
        scene.pan -= 30
        scene.step([Actor(1, 320 + scene.pan), Actor(1, 440 + scene.pan)])
    assert on(scene.play(1, [Actor(1, 200), Actor(1, 320)])[-1], Actor(1, 200))


@pytest.mark.parametrize("delay", [0, 8])
def test_everyone_seen_has_a_probability_and_nobody_lingers(delay):
    other = Actor(2, 560)
    scene = following([other], delay=delay)
    targets = scene.play(1.5, [TARGET, other])
    mine, theirs = next(target.candidates for target in targets if target.bystanders)
    assert mine.probability > 0.99 > 0.01 > theirs.probability
    assert theirs.box.iou(other.box) > 0.9
    assert not any(target.bystanders for target in scene.play(3, [TARGET])[FPS:])


def test_the_default_choice_waits_for_a_weak_detection_of_someone_nearer():
    arbiter, rng = new_arbiter(), np.random.default_rng(0)
    arbiter.choose(Choice())
    for frame, score in enumerate((0.3, 0.8)):
        arbiter.observe(Track("t", frame / FPS, SIZE, None, 0))
        near = Detection(TARGET.box, score, appearance(1, rng))
        far = Detection(Actor(2, 200, 90).box, 0.9, appearance(2, rng))
        arbiter.judge(Detections(frame / FPS, Box(0, 0, *SIZE), (near, far), "osnet"))
    assert arbiter.target.box == TARGET.box


@pytest.mark.parametrize(("share", "taken"), [(0.3, False), (0.7, True)])
def test_a_weak_detection_holds_the_choice_for_good_only_if_it_is_far_nearer(share, taken):
    near = Detection(Box.around(SIZE[0] / 2, 200, 100, 300), 0.3)
    far = Detection(Box.around(SIZE[0] / 2, 200, 40, 300 * share), 0.9)
    choice = DefaultChoice()
    for items in [near, far], [far]:
        assert choice.pick(items, SIZE, patient=False) == (far if taken else None)
    assert [choice.pick([far], SIZE, patient=False) for _ in range(10)][-1] == far


def test_it_stays_lost_between_two_who_both_look_right():
    scene = following()
    walk_out(scene)
    assert boxes(scene.play(3, [Actor(1, 150), Actor(1, 500)])) == []


@pytest.mark.parametrize(("depth", "held"), [(True, True), (False, False)])
def test_depth_vouches_for_a_target_whom_the_detector_misses(depth, held):
    scene = following(depth=depth)
    scene.detector_sees = False
    assert on(scene.play(2, [TARGET])[-1], TARGET) == held
    assert scene.play(3, [TARGET])[-1].state is State.LOST


def test_a_tracker_that_is_sure_again_resumes_before_the_detector_answers():
    scene = following()
    scene.detector_works, scene.confidence = False, 0.1
    assert boxes(scene.play(0.2, [TARGET])) == []
    scene.confidence = 1.0
    assert on(scene.step([TARGET]), TARGET)


def test_a_new_descriptor_drops_the_target_whose_embeddings_no_longer_compare(caplog):
    scene = following()
    scene.descriptor = "colour"
    assert scene.play(1, [TARGET])[-1].state is State.IDLE
    assert "came back with 'colour' embeddings" in caplog.text


def test_an_empty_room_is_admitted_though_the_tracker_stays_sure():
    scene = following(depth=True)
    assert boxes(scene.play(3, [])[round(0.6 * FPS) :]) == []


def test_the_detector_looks_at_crops_while_all_is_well_and_everywhere_when_lost():
    scene = following()
    whole = [request.region == Box(0, 0, *SIZE) for request in scene.requests]
    assert 0 < np.mean(whole) < 1 / 3
    walk_out(scene)
    scene.play(1, [])
    scene.requests.clear()
    scene.play(1, [])
    assert {request.region for request in scene.requests} == {Box(0, 0, *SIZE)}


@pytest.mark.parametrize(("others", "largest"), [([], 320), ([Actor(2, 320, range_m=1)], 224)])
def test_a_missed_target_gets_closer_looks_but_the_closest_only_if_nobody_is_there(others, largest):
    scene = following(depth=True)
    scene.requests.clear()
    scene.detector_sees = bool(others)
    scene.play(1, [TARGET, *others])
    assert max(one.side for one in scene.requests if one.region.w < SIZE[0]) == largest


def test_a_silent_detector_is_reported_and_asked_again():
    scene = following()
    scene.detector_works = False
    assert scene.play(3, [TARGET])[-1].detector_wait_sec == pytest.approx(3, abs=0.3)
    scene.detector_works = True
    assert scene.play(1.2, [TARGET])[-1].detector_wait_sec == 0


def test_the_same_person_is_found_again_after_time_jumps_back():
    scene = following()
    scene.frame = 0
    assert boxes(scene.play(1, [Actor(2, 320)])) == []
    assert on(scene.play(0.5, [TARGET])[-1], TARGET)


def test_a_box_around_no_person_says_why_it_is_dropped(caplog):
    scene = ScriptedScene()
    scene.arbiter.choose(Choice(Box(10, 10, 50, 50)))
    assert scene.play(2, [])[-1].state is State.LOST
    assert caplog.text.count("finds no person in the chosen box") == 1


def test_the_paper_detects_every_tenth_frame_and_takes_whoever_is_there():
    scene = following(arbiter__policy="paper")
    assert np.diff([request.stamp * FPS for request in scene.requests]) == pytest.approx(10)
    assert walk_out(scene)[-1].state is State.LOST
    stranger = Actor(2, 500)
    assert on(scene.play(0.4, [stranger])[-1], stranger)


@pytest.mark.parametrize(("shift", "reset"), [(29, False), (31, True)])
def test_the_papers_threshold_is_on_the_box_of_the_detections_own_frame(shift, reset):
    arbiter = new_arbiter({"arbiter.policy": "paper"})
    arbiter.choose(Choice(TARGET.box))
    arbiter.observe(Track("t", 0, SIZE, None, 0))
    generation = arbiter.take_reset().generation
    for frame in range(1, 6):
        estimate = Estimate(Actor(1, 320 + 40 * (frame - 1)).box, 1)
        arbiter.observe(Track("t", frame / FPS, SIZE, estimate, generation))
    found = Detection(Actor(1, 320 + shift).box, 0.9)  # A 70 px box has IoU 0.4 at 30 px.
    arbiter.judge(Detections(1 / FPS, Box(0, 0, *SIZE), (found,)))
    order = arbiter.take_reset()
    assert (order is not None) == reset
    assert not reset or (order.stamp, order.box) == (1 / FPS, found.box)


def alone(*reports):
    """The targets of an arbiter with no detector. Each report maps trackers to estimates."""
    arbiter = new_arbiter({"detector.model": "none"})
    arbiter.choose(Choice(TARGET.box))
    arbiter.observe(Track(next(iter(reports[0])), 0, SIZE, None, 0))
    generation = arbiter.take_reset().generation
    targets = []
    for frame, report in enumerate(reports, start=1):
        for name, estimate in report.items():
            arbiter.observe(Track(name, frame / FPS, SIZE, estimate, generation))
        targets.append(arbiter.target)
    return targets


def test_with_no_detector_confidence_decides_with_hysteresis():
    targets = alone(*({"t": Estimate(TARGET.box, c)} for c in (0.9, 0.3, 0.1, 0.3, 0.6)))
    assert [target.box is not None for target in targets] == [True, True, False, False, True]


@pytest.mark.parametrize(("x", "state"), [(1, State.TRACKING), (-1, State.LOST)])
def test_the_area_check_fails_at_half_out_of_view(x, state):
    assert alone({"t": Estimate(Actor(1, x).box, 1)})[0].state is state


def test_of_several_trackers_the_surer_leads_and_a_silent_one_is_replaced():
    first, second = Actor(1, 300), Actor(1, 400)
    close = {"a": Estimate(first.box, 0.8), "b": Estimate(second.box, 0.85)}
    apart = {"a": Estimate(first.box, 0.6), "b": Estimate(second.box, 0.9)}
    targets = alone(close, apart, *[{"a": apart["a"]}] * 6)
    assert on(targets[0], first)
    assert on(targets[1], second)
    assert on(targets[-1], first)
    assert targets[-1].stamp == 8 / FPS


def test_a_sure_tracker_that_disagrees_with_the_detector_loses_the_lead():
    arbiter, rng, generation = new_arbiter(), np.random.default_rng(0), 0
    arbiter.choose(Choice(TARGET.box))
    estimates = {"astray": Estimate(Actor(1, 345).box, 1.0), "right": Estimate(TARGET.box, 0.8)}
    for frame in range(60):
        for name, estimate in estimates.items():
            arbiter.observe(Track(name, frame / FPS, SIZE, estimate, generation))
        if request := arbiter.take_request():
            scores = (0.9, 0.0) if request.embed_focus else (0.9,)
            items = tuple(Detection(TARGET.box, score, appearance(1, rng)) for score in scores)
            arbiter.judge(Detections(request.stamp, request.region, items, "osnet"))
        if reset := arbiter.take_reset():
            generation = reset.generation
    assert arbiter.target.box == TARGET.box


def actors(least):
    return st.lists(
        st.builds(
            Actor, st.integers(least, 6), st.floats(-50, 700), st.floats(20, 500), st.floats(0.5, 5)
        ),
        max_size=4,
    )


@given(
    st.lists(st.tuples(actors(1), st.integers(-40, 40)), max_size=12),
    st.sampled_from(["identity", "paper"]),
    st.integers(0, 6),
)
def test_whatever_happens_a_box_is_in_the_image_and_only_while_tracking(scenes, policy, delay):
    scene = ScriptedScene(arbiter__policy=policy, delay=delay, depth=delay == 1)
    scene.arbiter.choose(Choice())
    for crowd, jump in scenes:
        scene.frame += jump
        for target in scene.play(0.2, crowd):
            assert (target.box is not None) == (target.state is State.TRACKING)
            assert target.box is None or target.box.share_in_view(SIZE) == pytest.approx(1)
            assert 0 <= target.confidence <= 1
            assert target.detector_wait_sec >= 0
            assert all(0 <= one.probability <= 1 for one in target.candidates)
            if policy == "identity" and target.candidates:
                people = {*target.bystanders, target.box} - {None}
                assert {one.box for one in target.candidates} == people


@settings(max_examples=20)
@given(st.lists(actors(2), min_size=1, max_size=6), st.integers(0, 4))
def test_once_the_target_has_left_no_crowd_of_strangers_gets_a_box(crowds, delay):
    scene = following(delay=delay)
    walk_out(scene)
    assert [box for crowd in crowds for box in boxes(scene.play(0.5, crowd))] == []


@settings(max_examples=20)
@given(st.lists(actors(2), max_size=4), st.floats(80, 560), st.floats(60, 330), st.integers(0, 8))
def test_after_any_crowd_the_target_is_found_within_a_second(crowds, x, height, delay):
    scene = following(delay=delay)
    walk_out(scene)
    for crowd in crowds:
        scene.play(0.5, crowd)
    back = Actor(1, x, height)
    assert on(scene.play(1, [back])[-1], back)
