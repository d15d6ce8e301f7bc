"""Files that Heel 0.1.0 wrote. They are never written again: every later release must read them."""

from pathlib import Path

import numpy as np
import pytest
import yaml

from heel import Intrinsics, State, load_profile
from heel.evaluation.sequences import find_tasks
from heel.recording.track_file import read_track
from support.reading import read

FILES = Path(__file__).resolve().parents[1] / "fixtures" / "0.1.0"


def test_each_parameter_keeps_its_value_or_is_named_in_one_log_line(caplog):
    stored = {}
    for key, value in yaml.safe_load((FILES / "profile.yaml").read_text()).items():
        is_group = isinstance(value, dict)
        stored |= {f"{key}.{k}": v for k, v in value.items()} if is_group else {key: value}
    profile = load_profile(FILES / "profile.yaml")
    present = {name: value for name, value, _ in profile.declared() if name in stored}
    dropped = stored.keys() - present.keys()
    assert len(stored) == 60 and present.items() <= stored.items()
    assert len(caplog.records) == bool(dropped) and all(name in caplog.text for name in dropped)
    assert (profile.trackers, profile.seed) == (["dcf:sweep=0", "shog"], 7)
    assert (present["control.distance_m"], present["control.max_linear_mps"]) == (2, 0.4)


def test_a_bag(caplog):
    frames = read(FILES / "bag")
    assert [frame.stamp for frame in frames] == pytest.approx([100, 100.1, 100.2])
    for at, frame in enumerate(frames):
        assert frame.size == (32, 24) and frame.image[0, 0].tolist() == [10 * at, 100, 200]
        np.testing.assert_array_equal(frame.depth, np.full((12, 16), 2.5 + at / 4))
        assert frame.intrinsics == Intrinsics((32, 24), 30, 31, 16, 12) and frame.mounting is None
        expected = [frame.stamp, at / 50, -1, 0.5, 0.2, -0.1]
        assert list(vars(frame.odometry).values()) == pytest.approx(expected)
    assert not caplog.text


def test_a_track_file_as_a_record_and_as_labels():
    first, second, _ = read_track(FILES / "track.csv")
    assert first[:11] == (0, 100, State.TRACKING, 10, 4, 8, 16, 1, 2.506, 0, 0)
    assert second[:11] == (1, 100.1, State.TRACKING, 11.02, 3.94, 8, 16, 0.753, 2.642, 0.1, 0.095)
    [task] = find_tasks(FILES)
    assert task.labels[2].tolist() == [12.09, 3.89, 8.02, 16.04, 1]
    assert len(list(task.frames())) == 3
