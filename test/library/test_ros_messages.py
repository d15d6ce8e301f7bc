import struct
from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rosbags.rosbag1 import Reader

from heel.camera import Intrinsics
from heel.errors import InputError
from heel.sources.ros_colour import decode_colour
from heel.sources.ros_messages import decode_depth, decode_intrinsics
from support.bags import ROS1, compressed, image, info

ORANGE = (20, 120, 230)
SHAPE = (8, 12)


def flat(values, dtype=np.uint8):
    return np.full((*SHAPE, len(values)), values, dtype)


def tiled(block, dtype=np.uint8):
    block = np.array(block, dtype)
    return np.tile(block, (SHAPE[0] // len(block), SHAPE[1] // 2, *[1] * (block.ndim - 2)))


B, G, R = ORANGE
Y, U, V = cv2.cvtColor(flat(ORANGE), cv2.COLOR_BGR2YUV_I420).ravel()[[0, 96, 120]]
ENCODED = {
    "bgr8": flat(ORANGE),
    "8UC3": flat(ORANGE),
    "rgb8": flat((R, G, B)),
    "bgra8": flat((*ORANGE, 0)),
    "rgba8": flat((R, G, B, 255)),
    "rgb16": flat((R * 257, G * 257, B * 257), "<u2"),
    "bgr16": flat((B * 256, G * 256, R * 256), ">u2"),
    "bayer_rggb8": tiled([[R, G], [G, B]]),
    "bayer_bggr8": tiled([[B, G], [G, R]]),
    "bayer_gbrg8": tiled([[G, B], [R, G]]),
    "bayer_grbg8": tiled([[G, R], [B, G]]),
    "bayer_grbg16": tiled([[G, R], [B, G]], np.uint16) * 256,
    "yuv422": tiled([[[U, Y], [V, Y]]]),
    "yuv422_yuy2": tiled([[[Y, U], [Y, V]]]),
}


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("encoding", ENCODED)
def test_each_encoding_gives_the_same_colour(encoding, padding):
    decoded = decode_colour(image(ENCODED[encoding], encoding, padding=padding))
    assert decoded.dtype == np.uint8 and decoded.flags.c_contiguous
    np.testing.assert_allclose(decoded, flat(ORANGE).astype(int), atol=2)


def test_nv12_has_a_colour_plane_below_its_height():
    message = image(np.vstack([np.full(SHAPE, Y), tiled([[U, V]])[:4]]), "nv12")
    message.height = SHAPE[0]
    np.testing.assert_allclose(decode_colour(message), flat(ORANGE).astype(int), atol=2)


@pytest.mark.parametrize(
    "message",
    [
        image(flat([77]), "mono8"),
        image(flat([77]), "8UC1"),
        image(flat([77 * 256], np.uint16), "mono16"),
        compressed(flat([77]), "mono8; jpeg compressed "),
    ],
)
def test_grey_gets_three_channels(message):
    np.testing.assert_array_equal(decode_colour(message), flat([77] * 3))


@pytest.mark.parametrize(
    ("format_name", "encoding"),
    [
        ("jpeg", "bgr8"),
        ("rgb8; jpeg compressed bgr8", "bgr8"),
        ("rgb8; png compressed rgb8", "rgb8"),
        ("bayer_rggb8; png compressed ", "bayer_rggb8"),
    ],
)
def test_compressed_colour(format_name, encoding):
    decoded = decode_colour(compressed(ENCODED[encoding], format_name))
    np.testing.assert_allclose(decoded, flat(ORANGE).astype(int), atol=3)


def test_bgr8_is_not_copied():
    message = image(flat(ORANGE), "bgr8")
    assert np.shares_memory(decode_colour(message), message.data)


def inverse_depth(metres, far=10.0, quantisation=100.0):
    scale = quantisation * (quantisation + 1)
    offset = 1 - scale / far
    pixels = np.where(metres > 0, scale / np.maximum(metres, 0.1) + offset, 0).astype(np.uint16)
    return compressed(
        pixels, "32FC1; compressedDepth png", prefix=struct.pack("<iff", 0, scale, offset)
    )


METRES = np.array([[0, 0.5], [1.5, 4.0]], np.float32)
MILLIMETRES = (METRES * 1000).astype(np.uint16)


@pytest.mark.parametrize(
    "message",
    [
        image(MILLIMETRES, "16UC1", padding=3),
        image(MILLIMETRES.astype(">u2"), "mono16"),
        image(METRES, "32FC1"),
        image(METRES * 1000, "32FC1"),
        compressed(MILLIMETRES, "16UC1; compressedDepth", prefix=bytes(12)),
        compressed(MILLIMETRES, "16UC1; compressedDepth png", prefix=bytes(12)),
        compressed(MILLIMETRES, "16UC1; png compressed "),
        inverse_depth(METRES),
    ],
)
def test_depth_is_never_off_by_a_thousand(message):
    depth = decode_depth(message)
    assert depth.dtype == np.float32
    np.testing.assert_allclose(depth, METRES, atol=0.002)


def test_missing_readings_become_zero_and_the_message_is_left_alone():
    message = image(np.array([[np.nan, np.inf, -np.inf, -1, 2]], np.float32), "32FC1")
    before = message.data.copy()
    assert decode_depth(message).tolist() == [[0, 0, 0, 0, 2]]
    np.testing.assert_array_equal(message.data, before)


def test_large_depth_is_thinned_without_blending_near_and_far():
    pixels = np.full((1080, 1920), 4000, np.uint16)
    pixels[:, :961] = 1000
    depth = decode_depth(image(pixels, "16UC1"))
    assert depth.shape == (180, 320)
    assert (depth[:, :160] == 1).all() and (depth[:, 160:] == 4).all()


def test_real_compressed_depth_equals_the_raw_image(data):
    def depth_in(name):
        with Reader(data / "bags" / f"ros1_ctu_{name}.bag") as reader:
            [(link, _, raw)] = (item for item in reader.messages() if "/depth/" in item[0].topic)
            return decode_depth(ROS1.deserialize_ros1(raw, link.msgtype))

    assert 0.3 < np.median(depth_in("raw")[depth_in("raw") > 0]) < 5
    np.testing.assert_array_equal(depth_in("compressedDepth"), depth_in("raw"))


def shortened(message):
    message.data = message.data[: len(message.data) // 2]
    return message


NOISE = np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8)


@pytest.mark.parametrize(
    ("decode", "message", "cause"),
    [
        (decode_colour, shortened(image(flat(ORANGE), "bgr8")), "needs 288 bytes, but has 144"),
        (decode_colour, shortened(compressed(NOISE, "jpeg")), "cut off"),
        (decode_colour, image(flat(ORANGE), "hsv8"), "'hsv8'"),
        (decode_colour, image(METRES, "32FC1"), "which is depth"),
        (decode_colour, image(np.zeros((1, 9000), np.uint8), "mono8"), "from 1 to 8192"),
        (decode_depth, image(flat(ORANGE), "rgb8"), "must be 16UC1 or 32FC1"),
        (decode_depth, compressed(flat([1]), "16UC1; jpeg compressed "), "lost its 16-bit"),
        (decode_colour, compressed(NOISE, "h264"), "'h264' video, .* only from a bag"),
    ],
)
def test_refusals_name_the_cause(decode, message, cause):
    with pytest.raises(InputError, match=cause):
        decode(message)


@given(
    st.sampled_from([*ENCODED, "nv21", "mono16", "16UC1", "32FC1", "8UC0", "32FC3", "8SC3", ""]),
    st.tuples(*[st.integers(0, 5)] * 2, st.integers(0, 20)),
    st.binary(min_size=0, max_size=120),
)
def test_any_message_is_decoded_well_or_refused(encoding, layout, content):
    message = image(flat(ORANGE), encoding)
    message.width, message.height, message.step = layout
    message.data = np.frombuffer(content, np.uint8)
    with suppress(InputError):
        colour = decode_colour(message)
        assert colour.dtype == np.uint8 and colour.shape[1:] == (message.width, 3)
    with suppress(InputError):
        depth = decode_depth(message)
        assert np.isfinite(depth).all() and (depth >= 0).all()


def test_intrinsics():
    expected = Intrinsics((640, 480), 500, 500, 320, 240)
    assert decode_intrinsics(info((640, 480), 500)) == expected
    assert decode_intrinsics(info((640, 480), 500, store=ROS1)) == expected
    assert decode_intrinsics(info((640, 480), 0)) is None
    assert decode_intrinsics(info((640, 480), np.nan)) is None
    cropped = info((640, 480), 500)
    cropped.roi.x_offset, cropped.roi.width, cropped.roi.height = 100, 300, 480
    assert decode_intrinsics(cropped) == Intrinsics((300, 480), 500, 500, 220, 240)
