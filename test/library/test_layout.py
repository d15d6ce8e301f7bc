"""Each folder imports only what comes before it."""

import ast
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
LIBRARY = REPOSITORY / "src" / "heel" / "heel"
STAGES = ["sources", "trackers", "detection", "arbiter", "mapping", "control", "safety"]
FOLDERS = [*STAGES, "recording", "evaluation", "cli"]
ASSEMBLIES = {"controller", "controller_params", "follower"}
"""They join the stages, so only `evaluation` and `cli` may import them."""


def imported(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{name.name}" for name in node.names)
            elif isinstance(node, ast.Import):
                yield from (name.name for name in node.names)


@pytest.mark.parametrize("folder", FOLDERS[:-1])
def test_a_folder_of_the_library_imports_nothing_that_comes_after_it(folder):
    used = {name.split(".")[1] for name in imported(LIBRARY / folder) if name.startswith("heel.")}
    banned = set(FOLDERS[FOLDERS.index(folder) + 1 :])
    if folder != "evaluation":
        banned |= ASSEMBLIES
    if folder == "safety":
        banned |= {"control", "arbiter"}
    assert used and not used & banned


@pytest.mark.parametrize(
    ("folder", "banned"),
    [
        ("src/heel", {"rclpy", "gz", "heel_ros", "heel_sim"}),
        ("src/heel_ros", {"heel_sim"}),
        ("src", {"harness", "benchmarks", "support", "test"}),
        ("harness", {"benchmarks", "support", "test"}),
        ("benchmarks", {"support", "test"}),
        ("test/support", {"benchmarks"}),
    ],
)
def test_a_package_imports_nothing_that_is_built_on_it(folder, banned):
    used = {name.partition(".")[0] for name in imported(REPOSITORY / folder)}
    assert used and not used & banned
