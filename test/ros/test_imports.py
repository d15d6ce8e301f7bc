"""The graph's memory and the commands' speed depend on what each process leaves unloaded."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("module", "unloaded"),
    [
        ("heel_ros.graph.supervisor", "numpy"),
        ("heel_ros.operating.client", "numpy"),
        ("heel_ros.nodes.arbiter", "cv2"),
        ("heel_ros.nodes.source", "cv2"),
        ("heel_ros.nodes.view", "cv2"),
        ("heel_ros.nodes.detector", "heel.drawing"),
        ("heel_ros.nodes.controller", "scipy.linalg"),
    ],
)
def test_a_process_loads_no_library_that_it_does_without(module, unloaded):
    program = f"import sys, {module}; print({unloaded!r} in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["False"]
