"""The safety rules of docs/control.md, as far as they are the library's."""

import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from heel.camera import Intrinsics
from heel.command import Mode
from heel.geometry import Box
from heel.mounting import Mounting
from heel.types import Odometry, Scan, State, Target
from support.driving import SIZE, Stand, depth_of, person, still

LAWS = st.sampled_from(["default", "paper"])
SCENES = st.lists(
    st.tuples(st.sampled_from(list(State)), st.floats(0.3, 6), st.floats(-1, 1), st.booleans()),
    min_size=1,
    max_size=6,
)


def play(stand, scenes):
    commands = []
    for state, range_m, side, has_depth in scenes:
        depth = True if has_depth else None
        commands += stand.frames(0.4, range_m, 0.8 * side * range_m, state=state, depth=depth)
    return commands


@given(LAWS, st.booleans(), SCENES)
def test_speed_and_acceleration_are_limited(law, opted_in, scenes):
    stand = Stand(law=law, drive_without_depth=opted_in)
    for before, after in pairwise(stand.frames(0.5) + play(stand, scenes)):
        assert 0 <= after.linear <= 0.65 and abs(after.angular) <= 3.14
        assert after.linear - before.linear <= 1.0 * 0.05 + 1e-9
        assert after.reason or still(after) or before.linear - after.linear <= 1.0 * 0.05 + 1e-9
        assert still(after) or abs(after.angular - before.angular) <= 2.0 * 0.05 + 1e-9


@given(LAWS, st.lists(st.lists(st.floats(width=32), min_size=5, max_size=5), max_size=8))
def test_no_input_makes_a_nan(law, rows):
    stand = Stand(law=law, drive_without_depth=True)
    controller = stand.controller
    for row in rows:
        controller.on_intrinsics(Intrinsics(SIZE, *row[:4]))
        controller.on_odometry(Odometry(stand.now + 0.01, *row), stand.now + 0.01)
        controller.on_scan(Scan(stand.now, np.array(row), 0, 0.1, 0.1, 8), stand.now)
        depth = np.resize(np.float32(row), (9, 16))
        for command in stand.frames(0.1, box=Box(*row[:4]), depth=depth) + stand.frames(0.1):
            assert 0 <= command.linear <= 0.65 and abs(command.angular) <= 3.14
            assert command.range_m is None or math.isfinite(command.range_m)


@given(LAWS, SCENES)
def test_nothing_moves_until_enabled(law, scenes):
    assert still(*play(Stand(enable=False, law=law), scenes))


@pytest.mark.parametrize("state", [State.IDLE, State.CHOOSING, State.LOST])
def test_nothing_moves_until_someone_is_chosen(state):
    assert still(*Stand().frames(2, state=state))


def test_forgetting_stops_at_once():
    stand = Stand()
    assert stand.last(1).linear > 0.3
    assert still(*stand.frames(1, state=State.IDLE))


@given(LAWS, SCENES, st.sampled_from([0.0, 1e9, -90.0]))
def test_silence_gives_zero_within_the_limit(law, scenes, skew):
    stand = Stand(law=law)
    stand.skew = skew
    assert stand.last(0.5).linear > 0
    play(stand, scenes)
    assert still(*stand.silence(1)[6:])


def test_a_frozen_camera_is_a_fault():
    stand = Stand(drive_without_depth=True)
    assert stand.last(1, 3.5, depth=None).linear > 0.3
    frozen = Target(stand.now, SIZE, State.TRACKING, person(3.5))
    for _ in range(7):
        stand.controller.on_target(frozen, stand.now)
        (command,) = stand.silence(0.05)
    assert still(command) and command.reason == "tracking is stale"


@pytest.mark.parametrize(
    "age, cause",
    [(0.5, "0.5 s late"), (6, "6.0 s late"), (1e6, "own_clock"), (-60, "60.0 s ahead")],
)
def test_mistimed_frames_are_a_fault_however_often_it_is_enabled(age, cause):
    stand = Stand(odometry=False)
    for _ in range(2):
        commands = stand.frames(4, age=age)
        assert still(*commands) and cause in commands[-1].reason
        stand.controller.disable()
        stand.controller.enable(stand.now)


def test_on_a_declared_clock_of_its_own_only_a_growing_delay_is_a_fault():
    stand = Stand(odometry=False, own_clock=True)
    assert stand.last(1, age=1e6).linear > 0.3
    stand.frames(1, age=1e6 + 0.3)
    assert "0.6 s late" in stand.last(1, age=1e6 + 0.6).reason


def test_ages_can_run_on_a_monotonic_clock():
    stand = Stand(odometry=False)
    stand.skew = stand.controller.stamp_offset_sec = 1.7e9
    assert stand.last(1).linear > 0.3
    stand.skew = stand.controller.stamp_offset_sec = 1.7e9 + 3600
    assert all(command.linear > 0.3 for command in stand.frames(1))


@pytest.mark.parametrize("watchdog", [True, False])
@pytest.mark.parametrize("gap_sec, resumes", [(0.5, True), (3.0, True), (3.3, False), (900, False)])
def test_it_resumes_by_itself_only_after_a_short_gap(gap_sec, resumes, watchdog):
    stand = Stand()
    stand.frames(1)
    if watchdog:
        stand.silence(min(gap_sec, 5))
    else:
        stand.now += gap_sec
    command = stand.last(0.5)
    assert (command.linear > 0.2) == stand.controller.enabled == resumes
    if not resumes:
        assert "enable again" in command.reason
        stand.controller.enable(stand.now)
        assert stand.last(0.5).linear > 0.2


def test_a_slow_start_is_no_gap():
    stand = Stand()
    stand.silence(10)
    stand.frames(5, state=State.CHOOSING, detector_wait_sec=9)
    assert stand.last(1).linear > 0.3


@pytest.mark.parametrize(
    "clock, stamps", [(-60, 0), (-1, 0), (0, -60), (0, -2), (0, 60), (-60, 60)]
)
def test_a_recording_is_followed_on_after_a_clock_jumps(clock, stamps):
    stand = Stand()
    stand.frames(1)
    stand.now += clock
    stand.skew += stamps
    assert stand.last(1).linear > 0.3
    assert still(*stand.silence(1)[6:])


def test_a_clock_that_jumps_back_does_not_keep_old_input_fresh():
    stand = Stand(odometry=False)
    stand.frames(1)
    stand.now -= 50
    assert still(*stand.silence(1)[7:])


def test_a_stalled_detector_has_a_limit_of_its_own():
    stand = Stand()
    assert stand.last(1, detector_wait_sec=1.5).linear > 0.3
    stalled = stand.frames(1, detector_wait_sec=2.1)
    assert still(*stalled) and "detector" in stalled[0].reason
    assert stand.last(1).linear > 0.3


@pytest.mark.parametrize("value", [np.nan, np.inf, 0.0, -1.0, None])
def test_depth_that_fails_is_a_fault(value):
    stand = Stand()
    stand.frames(1, 2.5, 0.5)
    depth = None if value is None else np.full((90, 160), value, np.float32)
    commands = stand.frames(1, 2.5, 0.5, depth=depth)
    assert still(*commands[6:]) and commands[-1].mode is Mode.FAULT
    assert commands[-1].reason == ("depth is stale" if value is None else "depth has no readings")
    assert stand.last(1).linear > 0.3


@pytest.mark.parametrize("x, cause", [(math.nan, "not finite"), (None, "stale")])
def test_odometry_that_fails_is_a_fault(x, cause):
    stand = Stand()
    stand.frames(1)
    stand.odometry = False
    for _ in range(12):
        if x is not None:
            stand.controller.on_odometry(Odometry(stand.now, x, 0, 0), stand.now)
        command = stand.last(0.05)
    assert still(command) and command.reason == f"odometry is {cause}"


def test_a_reported_fault_holds_until_it_is_withdrawn():
    stand = Stand()
    stand.controller.set_fault("base", "the base is silent")
    commands = stand.frames(1)
    assert still(*commands) and commands[-1].reason == "the base is silent"
    stand.controller.set_fault("base", "")
    assert stand.last(1).linear > 0.3


@pytest.mark.parametrize(
    "angles, cause",
    [
        ({"roll": math.pi}, "upside down"),
        ({"roll": 0.4}, "leaning 23°"),
        ({"yaw": math.pi}, "turned 180°"),
        ({"pitch": 1.2}, "69° from level"),
        ({"yaw": math.nan}, "not finite"),
    ],
)
def test_an_unusable_mounting_is_refused_by_name(angles, cause):
    stand = Stand()
    stand.controller.on_mounting(Mounting.of_angles((0, 0, 0.8), **angles).optical())
    commands = stand.frames(1)
    assert still(*commands) and cause in commands[-1].reason


def test_a_camera_that_is_off_centre_and_turned_places_the_target():
    stand = Stand()
    stand.controller.on_mounting(Mounting.of_angles((0.1, 0.15, 0.8), yaw=0.2).optical())
    command = stand.last(1, 2.5)
    expected = 0.1 + 2.5 * math.cos(0.2), 0.15 + 2.5 * math.sin(0.2)
    assert command.position == pytest.approx(expected, abs=0.03)
    assert command.linear > 0.3 and command.angular > 0.3


@pytest.mark.parametrize("scale, cause", [(4, "4.0 times too far"), (0.5, "too near")])
def test_a_floor_in_the_wrong_place_is_a_fault_from_the_first_frame(scale, cause):
    commands = Stand(odometry=False).frames(1, depth=scale * depth_of())
    assert still(*commands) and cause in commands[-1].reason and "scale" in commands[-1].reason


@pytest.mark.parametrize(
    "state, reason",
    [(State.IDLE, "nobody is chosen"), (State.CHOOSING, "nobody who fits the choice is in view")],
)
def test_it_says_truly_why_it_waits(state, reason):
    assert Stand().last(0.5, state=state).reason == reason


def test_it_does_not_advise_a_parameter_that_is_already_set():
    stand = Stand(drive_without_depth=True)
    stand.frames(1, 4.0, depth=None)
    reason = stand.last(0.5, state=State.LOST, depth=None).reason
    assert "no depth" in reason and "drive_without_depth" not in reason


def test_a_still_camera_on_a_still_robot_is_no_fault():
    stand = Stand(odometry=False)
    stand.noisy = lambda depth: depth
    commands = stand.frames(5, 1.5, fingerprint=7)
    assert still(*commands) and {command.mode for command in commands} == {Mode.FOLLOWING}


@pytest.mark.parametrize("offset_sec", [-0.2, 0.2])
@pytest.mark.parametrize("size", [(64, 36), (512, 424), (1920, 1082)])
def test_depth_may_differ_in_size_and_stamp(size, offset_sec):
    stand = Stand()
    depth = depth_of((3.0, 0, 0.6, 1.7), size=size)
    for _ in range(20):
        stand.controller.on_depth(depth, stand.now + offset_sec, stand.now)
        command = stand.last(0.05, 2.5, depth=None)
    assert command.range_m == pytest.approx(3.0, abs=0.05) and command.linear > 0.3


def test_a_stop_latches_until_released_and_enabled():
    stand = Stand()
    stand.frames(1)
    controller = stand.controller
    controller.latch("bumper")
    controller.enable(stand.now)
    latched = stand.frames(0.5)
    assert still(*latched) and (latched[0].mode, latched[0].reason) == (Mode.LATCHED, "bumper")
    controller.release()
    assert still(*stand.frames(0.5))
    controller.enable(stand.now)
    assert stand.last(0.5).linear > 0.2


def test_the_dead_man_button_must_be_held():
    stand = Stand(dead_man=True)
    assert still(*stand.frames(4))
    for _ in range(5):
        stand.controller.on_dead_man(stand.now)
        command = stand.last(0.2)
    assert command.linear > 0.3
    assert still(*stand.frames(1)[2:])


def test_pressing_the_dead_man_button_does_not_revive_an_old_search():
    stand = Stand(dead_man=True, pursuit_sec=8, search_sec=12)
    stand.frames(0.5)
    stand.frames(30, state=State.LOST, depth=depth_of(size=(32, 18)), period=0.25)
    stand.controller.on_dead_man(stand.now)
    assert still(*stand.frames(0.2, state=State.LOST))


def test_slow_input_slows_it_down_and_it_says_so():
    commands = Stand().frames(5, 3.5, period=0.25)[30:]
    assert all(0.2 < command.linear < 0.45 and command.slow_input for command in commands)
    assert "slow" in commands[-1].reason
    assert Stand().last(2, 3.5, period=0.1).linear == pytest.approx(0.65, abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_input_at_the_limit_does_not_make_it_stutter(seed):
    stand = Stand()
    commands = stand.frames(1, 3.5)
    for period in np.random.default_rng(seed).choice([0.15, 0.25, 0.4], 60):
        commands += stand.frames(period, 3.5, period=period)
    starts = sum(a.linear == 0 < b.linear for a, b in pairwise(commands[5:]))
    assert starts <= 3
    assert stand.last(8, 3.5).linear == pytest.approx(0.65, abs=0.01)


@settings(max_examples=10)
@given(LAWS, st.floats(1.2, 4), st.floats(-0.7, 0.7))
def test_without_depth_a_search_only_turns_and_ends(law, range_m, side):
    stand = Stand(law=law, odometry=False, drive_without_depth=True, search_sec=12)
    stand.frames(0.5, range_m, side * range_m, depth=None)
    commands = stand.frames(15, state=State.LOST, depth=None, period=0.25)
    assert all(command.linear == 0 for command in commands[15:])
    assert still(commands[-1]) and commands[-1].mode is Mode.GAVE_UP


def test_after_a_loss_it_holds_pursues_searches_and_stops_within_its_bounds():
    stand = Stand(odometry=False, pursuit_m=2.0, search_sec=15)
    stand.frames(0.2, 4.0)
    commands = stand.frames(25, state=State.LOST, depth=depth_of(size=(96, 54)))
    modes = list(dict.fromkeys(command.mode for command in commands))
    assert modes == [Mode.HOLDING, Mode.PURSUING, Mode.SEARCHING, Mode.GAVE_UP]
    assert 3 < sum(command.linear for command in commands) * 0.05 <= 4.0 + 2.0
    assert max(command.linear for command in commands) > 0.6 and still(commands[-1])


@pytest.mark.parametrize("law", ["default", "paper"])
def test_without_depth_it_only_turns_unless_opted_in(law):
    command = Stand(law=law).last(1, 4.0, 1.0, depth=None)
    assert command.linear == 0 and command.angular > 0.2 and "no depth" in command.reason
    opted_in = Stand(law=law, drive_without_depth=True)
    assert opted_in.last(1, 4.0, depth=None).linear > 0.3
    assert not any(command.linear for command in opted_in.frames(3, 1.6, depth=None)[25:])


def test_it_reverses_only_if_allowed():
    assert Stand().last(1, 0.8).linear == 0
    assert Stand(max_reverse_mps=0.1).last(2, 0.8).linear == pytest.approx(-0.1, abs=1e-3)
