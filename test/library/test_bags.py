import shutil
import sqlite3
import tracemalloc
from contextlib import closing, suppress

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from rosbags.highlevel import AnyReader

from heel.camera import Intrinsics
from heel.depth_history import MAX_SKEW_SEC
from heel.errors import InputError
from heel.recording.bag_writer import BagWriter
from heel.sources import open_source
from heel.sources.pairing import Timed, pair_up
from heel.types import Frame, Odometry
from support import bags
from support.bags import ROS1, ROS2, write_bare_mcap, write_ros1, write_ros2
from support.reading import cut, read, read_until_refused

EPOCH = 1_700_000_000.0
NOISE = np.random.default_rng(0).integers(0, 255, (48, 64, 3), np.uint8)


def colour(index, stamp, **options):
    """Its first pixel tells its number."""
    pixels = np.roll(NOISE, index) ^ np.uint8(index % 256)
    pixels[0, 0] = index % 256
    return bags.image(pixels, "bgr8", stamp, **options)


def depth(index, stamp, shape=(24, 32), **options):
    return bags.image(np.full(shape, 1000 + index, np.uint16), "16UC1", stamp, **options)


def recording(indices=range(20), store=ROS2, depth_late=0.0, depth_offset=0.0):
    records = [("/cam/camera_info", EPOCH, bags.info((128, 96), 100, EPOCH, store=store))]
    for index in indices:
        now = EPOCH + index / 10
        records.append(("/cam/image", now + 0.02, colour(index, now, store=store)))
        ranges = depth(index, now + depth_offset, store=store)
        records.append(("/cam/depth", now + 0.021 + depth_late, ranges))
    return sorted(records, key=lambda record: record[1])


def numbers(frames):
    return [int(frame.image[0, 0, 0]) for frame in frames]


def depth_numbers(frames):
    return [None if f.depth is None else round(f.depth[0, 0] * 1000) - 1000 for f in frames]


def split(folder, storage, compression="NONE"):
    folder.mkdir()
    names = []
    for part in range(12):  # Past ten, where the order of names is not that of the alphabet.
        records = recording(range(20 * part // 12, 20 * (part + 1) // 12))[bool(part) :]
        whole = write_ros2(folder.parent / f"run_{part}", records, storage, compression)
        [file] = whole.glob("run_*")
        names.append(file.rename(folder / file.name).name)
    metadata = {"rosbag2_bagfile_information": {"relative_file_paths": names}}
    (folder / "metadata.yaml").write_text(yaml.safe_dump(metadata))
    return folder


def without_metadata(folder):
    (folder / "metadata.yaml").unlink()
    return folder


WRITERS = {
    "mcap": lambda at: write_ros2(at, recording()),
    "mcap, zstd chunks": lambda at: write_ros2(at, recording(), "MCAP", "STORAGE"),
    "mcap, zstd file": lambda at: write_ros2(at, recording(), "MCAP", "FILE"),
    "sqlite": lambda at: write_ros2(at, recording(), "SQLITE3"),
    "sqlite, zstd messages": lambda at: write_ros2(at, recording(), "SQLITE3", "MESSAGE"),
    "metadata.yaml": lambda at: write_ros2(at, recording()) / "metadata.yaml",
    "bare db3": lambda at: next(write_ros2(at, recording(), "SQLITE3", "MESSAGE").glob("*.db3")),
    "bare mcap": lambda at: write_bare_mcap(at.with_suffix(".mcap"), recording()),
    "unchunked": lambda at: write_bare_mcap(at.with_suffix(".mcap"), recording(), use_chunking=0),
    "topic by topic": lambda at: write_bare_mcap(
        at.with_suffix(".mcap"), sorted(recording(), key=lambda record: record[0])
    ),
    "split": lambda at: split(at, "MCAP"),
    "split, zstd files": lambda at: split(at, "MCAP", "FILE"),
    "split, no metadata": lambda at: without_metadata(split(at, "MCAP")),
    "ros1": lambda at: write_ros1(at.with_suffix(".bag"), recording(store=ROS1)),
    "ros1, lz4": lambda at: write_ros1(at.with_suffix(".bag"), recording(store=ROS1), "LZ4"),
    "ros1, bz2": lambda at: write_ros1(at.with_suffix(".bag"), recording(store=ROS1), "BZ2"),
    "ros1 mcap": lambda at: write_bare_mcap(at.with_suffix(".mcap"), recording(store=ROS1), ROS1),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_every_kind_of_bag_gives_the_same_frames(tmp_path, kind, caplog):
    with open_source(WRITERS[kind](tmp_path / "走廊 1"), start=3) as source:
        assert (source.length, source.fps) == (17, pytest.approx(10, rel=1e-4))
        frames = list(source)
    assert [f.index for f in frames] == numbers(frames) == depth_numbers(frames) == [*range(3, 20)]
    assert [f.stamp - EPOCH for f in frames] == pytest.approx(np.arange(3, 20) / 10, abs=1e-5)
    assert frames[0].intrinsics == Intrinsics((64, 48), 50, 50, 32, 24)
    assert frames[0].image.flags.writeable and not caplog.text


@pytest.mark.parametrize("kind", ["bare mcap", "unchunked", "bare db3", "ros1", "ros1, lz4"])
def test_a_cut_off_bag_gives_what_it_has_and_then_says_so(tmp_path, kind):
    path = cut(WRITERS[kind](tmp_path / "run"), 0.7)
    frames = read_until_refused(path, r"cut off or damaged after \d+ frames")
    assert 5 <= len(frames) < 20 and numbers(frames) == [*range(len(frames))]
    assert not read_until_refused(cut(path, 0.001), "cut off")


def test_a_killed_recorder_leaves_its_messages_in_the_write_ahead_log(tmp_path):
    [file] = write_ros2(tmp_path / "run", recording(), "SQLITE3").glob("*.db3")
    with closing(sqlite3.connect(file)) as database:
        rows = database.execute("SELECT * FROM messages").fetchall()
        database.executescript("DELETE FROM messages; VACUUM; PRAGMA journal_mode = WAL")
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
        database.commit()
        killed = without_metadata(shutil.copytree(file.parent, tmp_path / "killed #1?"))
    assert numbers(read(killed)) == [*range(20)]


def test_broken_folders(tmp_path):
    folder = split(tmp_path / "run", "MCAP")
    (folder / "run_11.mcap").write_bytes(b"")
    assert len(read_until_refused(folder, r"run_11\.mcap is cut off")) == 18
    (folder / "run_4.mcap").rename(folder / "other.mcap")
    assert not read_until_refused(folder, r"run_4\.mcap is missing")
    assert not read_until_refused(without_metadata(folder), "several bags")
    (tmp_path / "text.bag").write_text("hello")
    assert not read_until_refused(tmp_path / "text.bag", "not a ROS 1 bag")


@pytest.mark.parametrize("late", [-0.45, 0.2, 0.8])
def test_depth_pairs_by_stamp_whichever_arrives_first(tmp_path, late):
    frames = read(write_ros2(tmp_path / "run", recording(depth_late=late)))
    assert depth_numbers(frames) == [*range(20)]


def test_depth_pairs_when_stamps_are_200_ms_apart_and_camera_info_never_comes(tmp_path):
    records = recording(range(0, 50, 5), depth_offset=0.2)[1:]
    frames = read(write_ros2(tmp_path / "run", records))
    assert depth_numbers(frames) == [*range(0, 50, 5)]
    assert frames[0].depth.shape != frames[0].image.shape[:2] and frames[0].intrinsics is None


def test_depth_from_another_clock_pairs_by_arrival(tmp_path):
    frames = read(write_ros2(tmp_path / "run", recording(depth_offset=3600)))
    assert depth_numbers(frames) == [*range(20)]


def test_old_depth_is_not_passed_off_as_new(tmp_path, caplog):
    records = [r for r in recording() if r[0] != "/cam/depth" or r[1] < EPOCH + 0.5]
    frames = read(write_ros2(tmp_path / "run", records))
    assert depth_numbers(frames)[:5] == [*range(5)] and depth_numbers(frames)[8:] == [None] * 12
    assert caplog.text.count("has no depth within") == 1


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4000), st.integers(0, 600)), max_size=40))
def test_pairing_agrees_with_a_search_of_everything(events):
    delays = dict(zip(("colour", "depth"), [delay for *_, delay in events] + [0, 0], strict=False))
    roles = ((("colour" if is_colour else "depth"), ms) for is_colour, ms, _ in events)
    items = [Timed(role, ms / 1e3, (ms + delays[role]) / 1e3, None) for role, ms in roles]
    items.sort(key=lambda item: item.arrival)
    pairs = list(pair_up(items, ["depth"]))
    assert [pair.colour for pair in pairs] == [item for item in items if item.role == "colour"]
    for image, partners in pairs:
        gaps = [abs(item.stamp - image.stamp) for item in items if item.role == "depth"]
        expected = [gap for gap in sorted(gaps)[:1] if gap <= MAX_SKEW_SEC]
        assert [abs(partner.stamp - image.stamp) for partner in partners.values()] == expected


@pytest.mark.parametrize(
    ("stamps", "expected"),
    [
        ([0, 0, 0], [EPOCH, EPOCH + 1, EPOCH + 2]),
        ([0, 1, 2], [0, 1, 2]),
        ([7, 0, 9], [7, 8, 9]),
        ([7, 8, 3], [7, 8, 3]),
        ([7, 7, 7], [7, 8, 9]),
        ([5, 7, 7, 7, 20], [5, 7, 8, 9, 20]),
    ],
)
def test_a_stamp_that_is_zero_or_stuck_takes_its_time_from_the_bag(tmp_path, stamps, expected):
    records = [("/image", EPOCH + at, colour(at, stamp)) for at, stamp in enumerate(stamps)]
    assert [frame.stamp for frame in read(write_ros2(tmp_path / "run", records))] == expected


@pytest.mark.parametrize(("period", "fps", "cause"), [(0.1, 10, "repeats"), (0, 30, "30 Hz")])
def test_a_bag_whose_stamps_never_change_still_runs_in_time(tmp_path, caplog, period, fps, cause):
    records = [
        (topic, EPOCH + at * period, make(at, 5))
        for at in range(70)
        for topic, make in (("/depth", depth), ("/image", colour))
    ]
    with open_source(write_ros2(tmp_path / "run", records)) as source:
        frames = list(source)
    assert source.fps == pytest.approx(fps, rel=1e-4)
    assert [frame.stamp for frame in frames] == pytest.approx(5 + np.arange(70) / fps, abs=1e-4)
    assert numbers(frames) == depth_numbers(frames) == [*range(70)]
    assert len(caplog.records) == 1 and cause in caplog.text


def test_copies_of_one_depth_image_do_not_pass_for_new_ones(tmp_path):
    records = [
        (topic, arrival, depth(0, EPOCH) if topic == "/cam/depth" else message)
        for topic, arrival, message in recording(range(50))
    ]
    found = depth_numbers(read(write_ros2(tmp_path / "run", records)))
    assert found[:3] == [0] * 3 and found[4:] == [None] * 46


def test_a_corrupt_message_is_skipped_and_keeps_its_number(tmp_path, caplog):
    records = recording(range(6))
    for at in (1, 7, 10):  # Colour 0 and 3, and depth 4.
        records[at][2].data = records[at][2].data[:10]
    frames = read(write_ros2(tmp_path / "run", records))
    assert [frame.index for frame in frames] == numbers(frames) == [1, 2, 4, 5]
    assert depth_numbers(frames) == [1, 2, None, 5] and len(caplog.records) == 2
    assert not read_until_refused(write_ros2(tmp_path / "bad", records[:2]), "needs 9216 bytes")


def test_an_unreadable_first_message_does_not_hide_the_rate(tmp_path):
    with BagWriter(tmp_path / "run") as writer:
        writer.write_raw("camera/image", "sensor_msgs/msg/Image", EPOCH, b"\0\1\0\0")
        for index in range(1, 6):
            writer.write_frame(Frame(NOISE, EPOCH + index / 10))
    assert open_source(tmp_path / "run").fps == pytest.approx(10, abs=0.01)


def test_topics_of_a_realsense(tmp_path, caplog):
    grey = bags.image(NOISE[..., 0], "mono8", frame_id="infra")
    messages = {
        "/camera/aligned_depth_to_color/image_raw": depth(1, 1, frame_id="colour"),
        "/camera/color/camera_info": bags.info((64, 48), 60, frame_id="colour"),
        "/camera/color/image_raw": colour(5, 1, frame_id="colour"),
        "/camera/depth/camera_info": bags.info((64, 48), 40, frame_id="depth"),
        "/camera/depth/image_rect_raw": depth(2, 1, frame_id="depth"),
        "/camera/infra1/image_rect_raw": grey,
    }
    bag = write_ros2(tmp_path / "run", [(topic, 1, message) for topic, message in messages.items()])
    frames = read(bag)
    assert (numbers(frames), depth_numbers(frames), frames[0].intrinsics.fx) == ([5], [1], 60)
    for option in ("--image-topic", "--depth-topic"):
        assert option in caplog.text
    frames = read(
        bag,
        image_topic="camera/infra1/image_rect_raw",
        depth_topic="/camera/depth/image_rect_raw",
        info_topic="/camera/depth/camera_info",
    )
    assert (frames[0].image[..., 1] == NOISE[..., 0]).all()
    assert (depth_numbers(frames), frames[0].intrinsics.fx) == ([2], 40)
    read_until_refused(bag, "no colour on /rgb; .*: /camera/color/image_raw", image_topic="/rgb")


def test_depth_of_another_view_is_left_out_unless_named(tmp_path, caplog):
    rear = depth(1, 1, (32, 32), frame_id="rear")
    bag = write_ros2(tmp_path / "run", [("/a", 1, colour(0, 1, frame_id="front")), ("/b", 1, rear)])
    assert depth_numbers(read(bag)) == [None] and "another view" in caplog.text
    assert depth_numbers(read(bag, depth_topic="/b")) == [1]


@pytest.mark.parametrize("kind", ["MCAP", "SQLITE3"])
def test_memory_is_flat_at_ten_times_the_length(tmp_path, kind):
    def peak(length):
        bag = write_ros2(tmp_path / str(length), recording(range(length)), kind)
        tracemalloc.start()
        try:
            with open_source(bag) as source:
                assert sum(1 for _ in source) == length
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    free_list = 2000 * 72  # CPython keeps this many dead tuples, which may or may not be there yet.
    assert peak(3000) < 1.3 * peak(300) + free_list


def test_what_the_writer_wrote_comes_back_even_after_an_interruption(tmp_path):
    camera = Intrinsics((64, 48), 50, 51, 30, 20)
    ranges = np.array([[0, 1.25]], np.float32)
    sent = [
        Frame(
            NOISE[:, ::-1], at / 4, at, ranges * at, camera, Odometry(at / 4, 1, at, -2.5, 0.3, 1)
        )
        for at in range(4)
    ]
    with suppress(KeyboardInterrupt), BagWriter(tmp_path / "走廊 1") as writer:
        for frame in sent:
            writer.write_frame(frame)
        writer.write_raw("contact", "std_msgs/msg/Bool", 0.5, b"\0\1\0\0\1")
        raise KeyboardInterrupt
    for got, frame in zip(read(tmp_path / "走廊 1"), sent, strict=True):
        assert (got.stamp, got.intrinsics) == (frame.stamp, camera)
        assert vars(got.odometry) == pytest.approx(vars(frame.odometry))
        assert (got.image == frame.image).all() and (got.depth == frame.depth).all()
    with AnyReader([tmp_path / "走廊 1"]) as reader:
        [(link, _, raw)] = reader.messages(reader.topics["/contact"].connections)
        assert reader.deserialize(raw, link.msgtype).data is True
    with pytest.raises(InputError, match="exists already"):
        BagWriter(tmp_path / "走廊 1")


def test_a_topic_that_changes_its_type_is_written_with_both(tmp_path):
    sent = colour(0, 1.0), bags.compressed(NOISE, "png", 2.0)
    with BagWriter(tmp_path / "bag") as writer:
        for at, message in enumerate(sent):
            kind = message.__msgtype__
            writer.write_raw("camera/image", kind, at, ROS2.serialize_cdr(message, kind))
    with AnyReader([tmp_path / "bag"]) as reader:
        got = [reader.deserialize(raw, link.msgtype) for link, _, raw in reader.messages()]
    assert [each.__msgtype__ for each in got] == [each.__msgtype__ for each in sent]


def test_written_depth_keeps_its_own_stamp(tmp_path):
    depth = np.ones((2, 2), np.float32)
    with BagWriter(tmp_path / "bag") as writer:
        writer.write_frame(Frame(np.zeros((2, 2, 3), np.uint8), 5.5, 0, depth, depth_lag_sec=0.25))
    with AnyReader([tmp_path / "bag"]) as reader:
        [(link, _, raw)] = reader.messages(reader.topics["/camera/depth"].connections)
        stamp = reader.deserialize(raw, link.msgtype).header.stamp
    assert (stamp.sec, stamp.nanosec) == (5, 250_000_000)
    assert [frame.depth_stamp for frame in read(tmp_path / "bag")] == [5.25]


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("ros1_ctu_raw.bag", [(640, 480)]),
        ("ros1_ctu_compressed.bag", [(640, 480)]),
        ("ros1_roboto_tiny.bag", [(346, 260)] * 4),
        ("ros2_ait_images", [(2, 2)] * 3),
        ("ros1_ctu_compressedDepth.bag", "depth but no colour"),
        ("rosbag2_mcap_split", "no camera images; its topics: AAA"),
        ("bagel_db3_zstd", "no camera images; its topics: /rosout"),
    ],
)
def test_real_bags(data, name, outcome):
    if isinstance(outcome, str):
        assert not read_until_refused(data / "bags" / name, outcome)
    else:
        assert [frame.size for frame in read(data / "bags" / name)] == outcome
