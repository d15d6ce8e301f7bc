import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from heel.controller_params import ControlParams
from heel.mapping.depth_view import DepthView
from heel.mapping.local_map import LocalMap
from heel.mapping.mounted_camera import MountedCamera, declared_mounting
from heel.mounting import Mounting
from heel.pose import Pose
from heel.types import Scan, State
from support.driving import CAMERA, Stand, depth_of, person

TARGET = (3.5, 0, 0.5, 1.7)
MOUNTED = MountedCamera(CAMERA.resized((160, 90)), declared_mounting(ControlParams()))


def watch(world, depth, start_sec, seconds=0.5, pose=Pose(), driven_m=0.0):  # noqa: B008
    for when in np.arange(start_sec, start_sec + seconds, 0.1):
        world.add_depth(DepthView(depth, MOUNTED, pose, when), 0.178, driven_m)


@given(st.floats(0.55, 1.4), st.floats(-0.2, 0.2))
def test_it_can_always_stop_short_of_what_it_sees(range_m, left_m):
    command = Stand(law="paper").last(
        0.8, 3.5, depth=depth_of(TARGET, (range_m, left_m, 0.2, 0.75))
    )
    # The margin is whole straight ahead, and narrows toward the rim's sides.
    room_m = max(range_m - 0.087 - 0.178 - (0.4 if abs(left_m) < 0.07 else 0.15), 0)
    between_cells_m = 0.005
    assert command.linear**2 / (2 * 1.0) + 0.2 * command.linear <= room_m + between_cells_m


def test_things_beside_the_path_do_not_slow_it():
    door = [(1.0, side * 0.95, 1.0, 2.0) for side in (1, -1)]
    assert Stand(law="paper").last(4, 3.5, depth=depth_of(TARGET, *door)).linear > 0.5


def test_it_waits_for_someone_who_is_about_to_cross():
    stand = Stand()
    stand.frames(1, 3.5)
    for left_m in np.arange(0.95, 0.45, -0.025):
        command = stand.last(0.05, 3.5, depth=depth_of(TARGET, (0.8, left_m, 0.4, 1.7)))
    assert command.linear < 0.05 and command.reason == "someone is passing"
    assert stand.last(5, 3.5).linear > 0.6


@pytest.mark.parametrize(("left_m", "waits"), [(0.55, True), (1.3, False)])
def test_it_waits_for_a_walker_who_leaves_the_view_only_if_they_pass_close_by(left_m, waits):
    world, when = LocalMap(), 0.5
    watch(world, depth_of(), 0)
    for range_m in np.arange(3, 0, -0.05):
        watch(world, depth_of((range_m, left_m, 0.4, 1.7)), when, 0.05)
        when += 0.1
    abreast = world.surroundings(Pose(), when, 2, has_depth=True)
    assert abreast.someone_beside == waits
    assert not world.surroundings(Pose(), when + 3, 2, has_depth=True).someone_beside


def test_a_crate_is_remembered_below_the_view_for_as_long_as_the_robot_waits():
    world = LocalMap()
    watch(world, depth_of((1.6, 0, 0.3, 0.3)), 0)
    watch(world, depth_of(), 60, pose=Pose(0.9 + 0j))
    assert np.abs(world.obstacles - 1.51).max() < 0.2


def test_a_crate_is_remembered_in_the_blank_margin_of_aligned_depth():
    world = LocalMap()
    watch(world, depth_of((1.8, 0, 0.2, 0.3)), 0)
    turned = depth_of()
    turned[:, :25] = 0
    watch(world, turned, 1, pose=Pose(0j, -0.66))
    assert len(world.obstacles)


@pytest.mark.parametrize("range_m", [0.7, 1.5, 2.8])
def test_someone_who_leaves_is_forgotten_though_the_wall_behind_is_out_of_range(range_m):
    world = LocalMap()
    watch(world, depth_of((range_m, 0, 0.5, 1.7)), 0, 2)
    assert len(world.obstacles)
    watch(world, depth_of(), 2, 0.1)
    assert not len(world.obstacles)


def test_a_hand_with_only_a_far_wall_behind_it_is_forgotten_when_it_goes():
    world, reaching = LocalMap(), depth_of()
    reaching[40:48, 70:90] = 0.8
    watch(world, reaching, 0, 2)
    assert len(world.obstacles)
    watch(world, depth_of(), 2, 0.1)
    assert not len(world.obstacles)


def test_something_that_comes_into_the_blind_range_is_still_there():
    stand = Stand(law="paper")  # It does not steer round things.
    stand.frames(1, 3.5, depth=depth_of(TARGET, (0.6, 0, 0.1, 0.7)))
    commands = stand.frames(3, 3.5, depth=depth_of(TARGET, (0.45, 0, 0.12, 0.7)))
    assert not any(command.linear for command in commands)


def test_someone_who_walks_into_the_blind_range_is_still_there():
    stand = Stand()
    for range_m in np.arange(1.2, 0.5, -0.05):
        stand.frames(0.05, 3.5, depth=depth_of(TARGET, (range_m, 0.2, 0.3, 1.7)))
    commands = stand.frames(6, 3.5, depth=depth_of(TARGET, (0.45, 0.2, 0.3, 1.7)))
    assert not any(command.linear for command in commands)
    assert stand.last(5, 3.5).linear > 0.6


def test_a_path_that_goes_blank_stops_it_but_a_black_floor_does_not():
    blank = depth_of(TARGET)
    blank[67:] = 0
    assert Stand().last(2, 3.5, depth=blank).linear > 0.3
    stand = Stand()
    stand.frames(1, 3.5)
    commands = stand.frames(3, 3.5, depth=blank)
    assert not any(command.linear for command in commands[1:]) and "near" in commands[-1].reason
    assert stand.last(2, 3.5).linear > 0.6


def test_lone_flying_pixels_are_not_obstacles():
    depth = depth_of(TARGET)
    depth[50:80:4, 60:100:5] = 0.6
    assert Stand().last(2, 3.5, depth=depth).linear > 0.6


def test_what_it_has_left_far_behind_is_forgotten():
    world = LocalMap()
    watch(world, depth_of((1.6, 0, 0.3, 0.3)), 0)
    watch(world, depth_of(), 1, pose=Pose(-8 + 0j, np.pi), driven_m=8)
    assert len(world.obstacles)
    watch(world, depth_of(), 2, pose=Pose(-16 + 0j, np.pi), driven_m=16)
    assert not len(world.obstacles) and not world.grid.seen_free(np.array([1 + 0j]))[0]


def test_missing_readings_do_not_clear_a_crate():
    world, glared = LocalMap(), depth_of()
    watch(world, depth_of((2.0, 0, 0.3, 0.3)), 0)
    before = len(world.obstacles)
    glared[55:, 65:95] = 0
    watch(world, glared, 1, 5)
    assert len(world.obstacles) == before > 0


def test_a_bystander_stays_a_person_until_depth_shows_their_place_empty():
    stand, beside = Stand(), (2.0, 0.8, 0.4, 1.7)
    stand.frames(0.3, 3.5, depth=depth_of(TARGET, beside), bystanders=(person(2.0, 0.8),))
    stand.frames(20, state=State.IDLE, depth=depth_of(beside))
    (track,) = stand.controller.world.people.tracks
    assert abs(track.at(stand.now) - (2.0 + 0.8j)) < 0.15
    stand.frames(0.3, state=State.IDLE, depth=depth_of())
    assert not stand.controller.world.people.tracks


def speed_with_laser(stand, ranges, mounting=Mounting()):  # noqa: B008
    """The laser has a beam for each degree, from its own zero."""
    for _ in range(30):
        scan = Scan(stand.now, ranges, 0.0, np.radians(1), 0.15, 8.0, mounting)
        stand.controller.on_scan(scan, stand.now)
        command = stand.last(0.05, 3.5)
    return command.linear


def beams(value=np.inf, *spans):
    ranges = np.full(360, np.inf)
    for start, end in spans:
        ranges[np.arange(start, end)] = value
    return ranges


@pytest.mark.parametrize(
    "angles, bearing_deg",
    [({}, 20), ({"yaw": np.pi}, -160), ({"roll": np.pi}, -20), ({"roll": np.pi, "yaw": 1.57}, 70)],
)
def test_a_laser_places_its_returns_however_it_is_mounted(angles, bearing_deg):
    stand, mounting = Stand(), Mounting.of_angles((0, 0, 0.3), **angles)
    speed_with_laser(stand, beams(1.0, (bearing_deg - 2, bearing_deg + 3)), mounting)
    obstacles = stand.controller.world.obstacles
    assert len(obstacles) and np.abs(obstacles - np.exp(1j * np.radians(20))).max() < 0.08
    speed_with_laser(stand, beams(), mounting)
    assert not len(stand.controller.world.obstacles)


def test_a_laser_guards_too_and_is_missed_when_it_stops():
    stand = Stand()
    assert speed_with_laser(stand, beams(0.45, (-90, 90))) == 0
    assert speed_with_laser(stand, beams(np.nan, (-90, 90))) == 0
    assert speed_with_laser(stand, beams(0.16, (-5, 5))) == 0
    assert speed_with_laser(stand, beams(0.5, (170, 190))) > 0.6
    assert stand.last(0.6, 3.5).reason == "the laser scan is stale"


def test_the_robots_own_posts_do_not_stop_it_but_something_new_that_is_too_close_does():
    stand = Stand()
    assert speed_with_laser(stand, beams(-np.inf, (40, 45))) > 0.6
    assert speed_with_laser(stand, beams(-np.inf, (40, 45), (-3, 3))) == 0


def test_a_tilted_laser_is_refused_by_name():
    stand = Stand()
    assert speed_with_laser(stand, beams(), Mounting.of_angles((0, 0, 0.3), pitch=0.5)) == 0
    assert stand.controller.command(stand.now).reason == "the laser is mounted 29° from level"


@pytest.mark.parametrize(("before_m", "people"), [(0.0, 1), (0.2, 2)])
def test_a_box_on_a_bare_wall_is_nobody_but_one_on_someone_against_it_is(before_m, people):
    depth = depth_of(TARGET, (2.0, 1.3, 1.6, 2.0), (2.0 - before_m, 1.0, 0.4, 1.7))
    stand = Stand()
    stand.frames(0.5, 3.5, depth=depth, bystanders=(person(2.0 - before_m, 1.0),))
    assert len(stand.controller.world.people.tracks) == people


@pytest.mark.parametrize(("gap_m", "kept"), [(0.05, True), (0.4, False)])
def test_a_settled_edge_stays_until_the_view_passes_well_clear_of_it(gap_m, kept):
    world, behind = LocalMap(), (4.0, 0, 6.0, 2.0)
    watch(world, depth_of(behind, (3.0, -1.0, 2.0, 2.0)), 0, 1)
    world.grid.erase(2.913 - 0.15j, 0.1)  # So that no neighbour shows the edge's new place.
    watch(world, depth_of(behind, (2.7, -1.0 - gap_m, 2.0, 2.0)), 1, 1)
    assert (np.abs(world.obstacles - 2.913).min() < 0.05) == kept
