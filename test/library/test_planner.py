"""Routes and the belief, on small maps."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from heel.control.route import Discs, plan_route
from heel.control.smoother import Smoother
from heel.mapping.grid import OccupancyGrid
from heel.pose import Pose

NOBODY = np.empty(0, complex)
OBSTACLE_M, PERSON_M = 0.22, 0.78


def wall(start, end):
    return np.linspace(start, end, int(abs(end - start) / 0.04) + 2)


def route(obstacles, goal, people=NOBODY):
    return plan_route(
        Pose(), goal, 0.1, Discs(obstacles, OBSTACLE_M, people, PERSON_M), OccupancyGrid()
    )


def gap_m(points, obstacles):
    return np.abs(points[:, None] - obstacles).min()


@given(st.floats(1, 3), st.floats(-2.5, 2.5), st.floats(0.6, 1.2))
def test_it_goes_through_the_middle_of_any_door(x, y, width_m):
    ends = complex(x, y - width_m / 2), complex(x, y + width_m / 2)
    walls = np.concatenate([wall(x - 9j, ends[0]), wall(ends[1], x + 9j)])
    found = route(walls, complex(x + 1.5))
    assert found.complete and abs(found.points[-1] - (x + 1.5)) < 0.15
    assert gap_m(found.points, walls) > OBSTACLE_M


def test_with_no_way_through_it_ends_short_on_its_own_side():
    found = route(wall(2 - 9j, 2 + 9j), 4 + 0j)
    assert not found.complete and 1 < found.points[-1].real < 2 - OBSTACLE_M


@pytest.mark.parametrize("width_m, waits", [(1.6, True), (3.0, False)])
def test_it_passes_someone_where_there_is_room_and_else_waits_short_of_them(width_m, waits):
    walls = np.concatenate([wall(-9 + 1j * y, 14 + 1j * y) for y in (width_m / 2, -width_m / 2)])
    found = route(walls, 6 + 0j, np.array([3 + 0j]))
    assert (found.waits_for == 3, found.complete) == (waits, not waits)
    assert gap_m(found.points, np.array([3 + 0j])) > PERSON_M


@given(st.lists(st.floats(0, 0.65), min_size=1, max_size=5))
def test_the_smoother_bounds_jerk_and_comes_to_rest(wanted):
    smoother, speeds = Smoother(), [0.0]
    for tick, speed in enumerate(np.repeat([*wanted, 0, 0, 0, 0], 10)):
        speeds.append(smoother.step(speed, speeds[-1], tick * 0.05, 1.0))
    moving = np.convolve(np.array(speeds) > 0, np.ones(3), "valid") == 3
    assert np.abs(np.diff(speeds, 2)[moving]).max(initial=0) / 0.05**2 <= 4 + 1e-6
    assert min(speeds) == speeds[-1] == 0
