"""The graph's memory and the commands' speed depend on what each process leaves unloaded."""

import subprocess
import sys

import pytest


def run(program):
    return subprocess.check_output([sys.executable, "-c", program], text=True).split()


@pytest.mark.parametrize(
    ("module", "unloaded"),
    [
        ("heel_ros.graph.supervisor", "numpy"),
        ("heel_ros.operating.client", "numpy"),
        ("heel_ros.nodes.arbiter", "cv2"),
        ("heel_ros.nodes.source", "cv2"),
        ("heel_ros.nodes.view", "cv2"),
        ("heel_ros.nodes.detector", "heel.drawing"),
    ],
)
def test_a_process_loads_no_library_that_it_does_without(module, unloaded):
    assert run(f"import sys, {module}; print({unloaded!r} in sys.modules)") == ["False"]


def test_cached_kernels_run_without_the_compiler():
    """If a new Numba fails this, check `heel.compiled` against it."""
    program = """
import sys, heel, numpy as np
follower = heel.Follower(heel.load_profile("default", {"detector.model": "none"}))
follower.choose(heel.Choice(heel.Box(60, 30, 30, 60)))
image = np.random.default_rng(0).integers(0, 256, (120, 160, 3), np.uint8)
for n in range(5):
    step = follower.step(heel.Frame(image, n / 30, depth=np.full((120, 160), 3, np.float32)))
print(step.target.state.value, *{"numba.np.arraymath", "scipy.linalg"} & set(sys.modules))
"""
    assert run(program)[0] == "tracking"  # This run may have to fill the cache.
    assert run(program) == ["tracking"]


def test_messages_and_kernels_work_without_the_imports_that_are_skipped():
    program = """
import sys
from heel_ros.unused_imports import skip_unused_imports
skip_unused_imports()
import heel.compiled
from heel_msgs.msg import Box
from rclpy.serialization import deserialize_message, serialize_message
print(deserialize_message(serialize_message(Box(x=2.0)), Box).x)
print(*filter(sys.modules.get, ("em", "lark", "rosidl_parser.parser", "coverage")))
"""
    assert run(program) == ["2.0"]
