import os
import struct
import subprocess
import sys
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from heel.camera import is_camera
from heel.errors import InputError
from heel.recording.video_writer import VideoWriter
from heel.sources import open_source
from support.reading import cut, read, read_until_refused

NOISE = np.random.default_rng(0).integers(0, 255, (40, 24, 64, 3), np.uint8)


def numbered(index):
    """The top half tells the number, and the bottom half gives every frame some bulk."""
    return np.vstack([np.full((24, 64, 3), 6 * index, np.uint8), NOISE[index]])


def number_of(frame):
    return round((frame.image[:16].mean() + 1.7) / 6)  # The trip through YUV loses up to 4 levels.


def write_video(path, times_ms=range(0, 1600, 40), codec="libx264", sound_sec=0):
    options = {"movflags": "+faststart"} if path.suffix == ".mp4" else {}
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(
            codec, 25, width=64, height=48, options={"g": "12", "qp": "4"}
        )
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        if path.suffix != ".avi":
            stream.codec_context.time_base = Fraction(1, 1000)
        if sound_sec:
            sound = container.add_stream("aac", 8000, layout="mono")
            silence = np.zeros((1, 8000 * sound_sec), np.float32)
            samples = av.AudioFrame.from_ndarray(silence, "fltp", "mono")
            samples.sample_rate, samples.pts = 8000, 0
            container.mux([*sound.encode(samples), *sound.encode(None)])
        for index, time in enumerate(times_ms):
            picture = av.VideoFrame.from_ndarray(numbered(index), "bgr24")
            picture.pts, picture.time_base = time, Fraction(1, 1000)
            container.mux(stream.encode(picture))
        container.mux(stream.encode(None))
    return path


FORMATS = [("a.mp4", "libx264"), ("a.mkv", "libx264"), ("a.avi", "mjpeg")]


@pytest.mark.parametrize(("name", "codec"), [*FORMATS, ("a.ts", "libx264")])
def test_start_is_exact_between_key_frames(tmp_path, name, codec):
    with open_source(write_video(tmp_path / name, codec=codec), start=17) as source:
        frames = list(source)
        assert source.length == 23 and source.fps == pytest.approx(25, rel=0.03) and not source.live
    assert [frame.index for frame in frames] == list(map(number_of, frames)) == [*range(17, 40)]
    assert [frame.stamp for frame in frames] == pytest.approx(np.arange(17, 40) / 25)


def test_a_variable_rate_keeps_its_times_and_longer_sound_is_no_damage(tmp_path):
    times = [0, 33, 66, 200, 210, 900, 933]
    for name in ("phone.mp4", "phone.mkv"):
        frames = read(write_video(tmp_path / name, times, sound_sec=3))
        assert [frame.stamp * 1000 for frame in frames] == pytest.approx(times, abs=0.1)


def test_a_bare_stream_gets_evenly_spaced_times(tmp_path):
    steps = np.diff([frame.stamp for frame in read(write_video(tmp_path / "a.h264"))])
    assert len(steps) == 39 and steps[0] > 0 and steps == pytest.approx(steps[0])


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((0, 1, -1, 0), lambda image: cv2.rotate(image, cv2.ROTATE_90_CLOCKWISE)),
        ((0, -1, 1, 0), lambda image: cv2.rotate(image, cv2.ROTATE_90_COUNTERCLOCKWISE)),
        ((-1, 0, 0, -1), lambda image: cv2.rotate(image, cv2.ROTATE_180)),
        ((-1, 0, 0, 1), np.fliplr),
        ((1, 0, 0, -1), np.flipud),
        ((0, 1, 1, 0), cv2.transpose),
        ((0, -1, -1, 0), lambda image: cv2.rotate(cv2.transpose(image), cv2.ROTATE_180)),
    ],
)
def test_a_phones_tag_turns_or_mirrors_the_picture(tmp_path, matrix, shown):
    path = write_video(tmp_path / "a.mp4", [0, 40])
    [stored] = read(path, frames=1)
    content = bytearray(path.read_bytes())
    a, b, c, d = (term << 16 for term in matrix)
    struct.pack_into(">9i", content, content.index(b"tkhd") + 44, a, b, 0, c, d, 0, 0, 0, 1 << 30)
    path.write_bytes(content)
    [upright] = read(path, frames=1)
    np.testing.assert_array_equal(upright.image, shown(stored.image))


def test_a_picture_with_exif_data_is_turned_too(tmp_path):
    tags = Image.Exif()
    tags[0x0112] = 6  # Orientation: a quarter turn clockwise.
    Image.fromarray(numbered(20)).save(tmp_path / "a.jpg", exif=tags)
    [frame] = read(tmp_path / "a.jpg")
    assert frame.size == (48, 64) and frame.image[:, -16:].std() < 2


@pytest.mark.parametrize("share", [0.5, 0.93])
@pytest.mark.parametrize(("name", "codec"), FORMATS)
def test_a_cut_off_video_gives_what_it_has_and_then_says_so(tmp_path, name, codec, share):
    path = cut(write_video(tmp_path / name, codec=codec), share)
    frames = read_until_refused(path, r"cut off or damaged after \d+ frames")
    assert 10 < len(frames) < 40
    assert list(map(number_of, frames[:10])) == [*range(10)]
    assert len(read(path, frames=5)) == 5


def test_bad_files_and_ranges(tmp_path):
    video = write_video(tmp_path / "a.mp4")
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "labels.txt").write_text("1,2,3,4\n" * 500)
    (tmp_path / "stub.mp4").write_bytes(video.read_bytes()[:30])
    os.mkfifo(tmp_path / "pipe")
    for name, cause, options in [
        ("gone.mp4", "does not exist", {}),
        ("empty.mp4", "is empty", {}),
        ("labels.txt", "no video|not a video", {}),
        ("stub.mp4", "cut off", {}),
        ("pipe", "is a pipe", {}),
        (".", "neither images nor a bag", {}),
        ("a.mp4", "has no frame 40; it has 40", {"start": 40}),
        ("a.mp4", "start is -1", {"start": -1}),
        ("a.mp4", "frames is 0", {"frames": 0}),
        ("a.mp4", "fps is nan", {"fps": float("nan")}),
        ("a.mp4", "is not a bag", {"image_topic": "/camera"}),
    ]:
        assert not read_until_refused(tmp_path / name, cause, **options)


def test_the_writer_makes_h264_for_browsers_under_any_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "12:30 走廊 100%d.mp4"
    with VideoWriter(name, 30000 / 1001) as writer:
        for shape in [(45, 63), (45, 63), (90, 20)]:
            writer.write(np.full((*shape, 3), (20, 120, 230), np.uint8))
    frames = read(name)
    assert [frame.stamp for frame in frames] == pytest.approx(np.arange(3) * 1001 / 30000)
    for frame in frames:
        np.testing.assert_allclose(frame.image, np.full((46, 64, 3), (20, 120, 230)), atol=5)
    assert not np.shares_memory(frames[0].image, frames[1].image)
    content = (tmp_path / name).read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    with av.open(str(tmp_path / name)) as container:
        assert (container.streams[0].name, container.streams[0].pix_fmt) == ("h264", "yuv420p")


def test_the_writer_names_a_path_that_it_cannot_write(tmp_path):
    with pytest.raises(InputError, match="cannot write"), VideoWriter(tmp_path, 30) as writer:
        writer.write(numbered(0))


@pytest.mark.parametrize("inner", ["", "img", "img1"])
def test_a_folder_goes_in_natural_order_past_stray_files(tmp_path, inner):
    folder = tmp_path / "走廊 1"
    (folder / inner / "old.jpg").mkdir(parents=True)
    for index, name in enumerate(["f1.jpg", "f2.PNG", "F10.jpeg", "f100.bmp"]):
        Image.fromarray(numbered(index)).convert("L" if index else "RGB").save(
            folder / inner / name
        )
    for stray in ("._f1.jpg", "Thumbs.db", "groundtruth_rect.txt", "metadata.yaml"):
        (folder / inner / stray).write_text("x")
    frames = read(folder, start=1, fps=10)
    assert [(frame.index, number_of(frame), frame.stamp) for frame in frames] == [
        (index, index, index / 10) for index in (1, 2, 3)
    ]
    assert frames[0].image.shape == (48, 64, 3)


def test_a_photo_is_turned_upright_and_a_cut_off_one_is_named(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # Shown a quarter turn clockwise, so that the plain top half is on the right.
    for name in ("1.jpg", "2.jpg"):
        Image.fromarray(numbered(10)).save(tmp_path / name, exif=exif)
    cut(tmp_path / "2.jpg", 0.7)
    [frame] = read_until_refused(tmp_path, r"2\.jpg is cut off")
    assert frame.size == (48, 64) and frame.image[:, -16:].std() < 2


def test_telling_a_camera_from_a_file_loads_no_decoder():
    assert all(map(is_camera, ["0", "12", "kinect2", "azure", "/dev/video3", "/dev/v4l/by-id/x"]))
    assert not any(map(is_camera, ["./0", "0001", "azure.mkv", "run/kinect2"]))
    code = "import sys, heel.sources; print({'cv2', 'av', 'rosbags'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_tilde_that_names_no_user_is_part_of_the_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "~walk.mp4")
    assert open_source("~walk.mp4").length == 40
    with pytest.raises(InputError, match="does not exist"):
        open_source("~videos/walk.mp4")
