import math

import numpy as np
import pytest

from heel.camera import Intrinsics
from heel.command import Mode
from heel.control import laws
from heel.controller_params import ControlParams
from heel.geometry import Box
from heel.mapping.pose_history import PoseHistory
from heel.mapping.walker_filter import WalkerFilter
from heel.types import Odometry, State, Target
from support.driving import CAMERA, Stand, depth_of, person, still

FOCAL = 480 / math.tan(math.radians(84.1 / 2))


def test_default_law_has_the_papers_gains():
    command = Stand(odometry=False).last(2, 2.0, 0.0)
    assert command.linear == pytest.approx(FOCAL * 1.7 * (1 / 1.5 - 1 / 2.0) / 435, abs=0.005)
    assert command.range_m == pytest.approx(2.0, abs=0.005)
    turning = Stand().last(2, 1.4, 0.3)
    assert turning.angular == pytest.approx(FOCAL * 0.3 / 1.4 / 275, abs=0.005)
    assert turning.position == pytest.approx((1.4 - 0.087, 0.3), abs=0.01)


def test_it_turns_no_faster_than_it_can_brake():
    params = ControlParams(reference_width_px=3840)
    assert laws.turn_speed(-0.3, params) == pytest.approx(-math.sqrt(2 * 2.0 * 0.3))


@pytest.mark.parametrize(
    "size, fov_deg", [((320, 240), 58), ((1920, 1080), 84.1), ((1280, 720), 100)]
)
@pytest.mark.parametrize("law", ["default", "paper"])
def test_gains_mean_the_same_on_every_camera(size, fov_deg, law):
    camera = Intrinsics.from_fov(size, math.radians(fov_deg))
    stand = Stand(law=law, drive_without_depth=True, odometry=False)
    stand.controller.on_intrinsics(camera)
    for _ in range(40):
        stand.now += 0.05
        target = Target(stand.now, size, State.TRACKING, person(4.0, -0.5, camera))
        stand.controller.on_target(target, stand.now)
        command = stand.controller.command(stand.now)
    assert command.angular == pytest.approx(-FOCAL * 0.5 / 4 / 275, rel=0.03)


def test_papers_law_changes_every_24_frames():
    law, params, speeds = laws.PaperLaw(), ControlParams(), []
    for frame in range(60):
        law.observe(Box.around(400 + frame, 250, 50, 200), CAMERA, frame / 30, params)
        speeds.append(law.speeds)
    assert [i for i in range(1, 60) if speeds[i] != speeds[i - 1]] == [24, 48]
    assert speeds[0] == pytest.approx((0.5 + 20 / 435, 80 / 275))


def test_papers_law_holds_its_last_command_but_not_for_ever():
    stand = Stand(law="paper")
    before = stand.last(2, 3.0, 0.4)
    commands = stand.frames(6, state=State.LOST, depth=depth_of())
    assert (commands[20].linear, commands[20].angular) == pytest.approx(
        (before.linear, before.angular), abs=1e-3
    )
    assert still(commands[-1]) and commands[-1].mode is Mode.GAVE_UP


def test_the_persons_speed_is_fed_forward_only_with_odometry():
    def speed(odometry):
        stand = Stand(odometry=odometry)
        return [stand.last(0.05, 1.0 + 0.02 * step) for step in range(31)][-1].linear

    assert speed(True) - speed(False) == pytest.approx(0.4, abs=0.08)


def test_turning_is_compensated_for_the_frames_age():
    """The robot has turned 0.2 rad since the frame, and so already faces the person."""
    stand = Stand(odometry=False)
    controller = stand.controller
    for step in range(7):
        now = 100 + step * 0.05
        controller.on_odometry(Odometry(now, 0, 0, 0.2 * step / 6), now)
    box = person(2.5, 2.413 * math.tan(0.2))
    controller.on_target(Target(100.0, CAMERA.size, State.TRACKING, box), now)
    assert controller.command(now).position[1] == pytest.approx(0, abs=0.01)


def test_range_ignores_someone_who_passes_in_front():
    stand = Stand()
    stand.frames(1, 2.5)
    covered = stand.frames(0.6, 2.5, depth=depth_of((2.5, 0, 0.5, 1.7), (1.2, 0, 0.5, 1.7)))
    assert [command.range_m for command in covered] == pytest.approx([2.5] * 12, abs=0.05)


def test_range_recovers_from_a_wrong_lock():
    stand = Stand()
    stand.frames(1, 4.0)
    assert stand.last(1.5, 2.0).range_m == pytest.approx(2.0, abs=0.05)


def test_a_new_choice_drops_the_old_persons_motion():
    stand = Stand()
    for step in range(20):
        stand.frames(0.05, 2.0 + 0.03 * step)
    assert stand.last(0.05, 2.2, choice=1).range_m == pytest.approx(2.2, abs=0.005)


def test_filter_finds_velocity_in_noise():
    random = np.random.default_rng(0)
    target = WalkerFilter(2 + 0j, 0.0)
    for when in np.arange(1, 90) / 30:
        seen = 2 + (0.3 + 0.4j) * when + complex(*random.normal(0, 0.03, 2))
        target.update(seen, 0j, when, measured=True)
    assert abs(target.velocity - (0.3 + 0.4j)) < 0.1


def test_motion_survives_an_odometry_reset():
    motion = PoseHistory()
    for step, x in enumerate([50.0, 50.05, 50.1, 0.05, 0.1]):
        motion.on_odometry(Odometry(step / 10, x, 0, 0, 0.5), step / 10, step / 10)
    assert motion.pose_at(0.4).place == pytest.approx(0.2)
