"""What a run leaves in its folder."""

import json
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from heel.command import Command
from heel.drawing import annotate
from heel.evaluation.report import Report
from heel.recording.track_file import TrackRow, TrackWriter
from heel.types import Frame, Image, Target
from heel_sim.bridge import Exposure
from heel_sim.camera_flaws import DEPTH_RANGE_M
from heel_sim.map_view import MapView
from heel_sim.robot import Robot
from heel_sim.scenario import Scenario
from heel_sim.score import SUMMARY_NAME, Summary

_VIEW_PX = 640, 360


class Outputs:
    """`stack` closes the files, after an interruption too. Only a whole run gets a summary."""

    def __init__(
        self,
        stack: ExitStack,
        folder: Path,
        scenario: Scenario,
        robot: Robot,
        *,
        video: bool,
        bag: bool = False,
        show_depth: bool = False,
    ) -> None:
        self._bag = None
        if bag:
            from heel.recording.bag_writer import BagWriter

            self._bag = stack.enter_context(BagWriter(folder / "bag"))
        self._track = stack.enter_context(TrackWriter(folder))
        self._summary = folder / SUMMARY_NAME
        self._summary.unlink(missing_ok=True)
        self._show_depth, self._frame_rate = show_depth, scenario.frame_rate
        self._map = MapView(scenario, robot, _VIEW_PX[1])
        self.report = None
        if video:
            title = f"{scenario.name}, seed {scenario.seed}"
            self.report = stack.enter_context(Report(folder, scenario.frame_rate, title))
            self.report.verdict = False, "the run was interrupted, so it has no score"
            self.report.facts["Scenario"] = scenario.about

    def add(self, exposure: Exposure, target: Target, command: Command) -> None:
        frame = exposure.frame
        self._track.write(TrackRow.of(frame.index, target, command))
        if self._bag:
            self._bag.write_frame(replace(frame, odometry=exposure.odometry))
        if self.report:
            image = _depth_picture(frame) if self._show_depth else frame.image
            view = annotate(cv2.resize(image, _VIEW_PX), target, command)
            caption = f"{frame.index / self._frame_rate:.1f} s  {command.mode.value}"
            above = self._map.draw(exposure.pose, exposure.stances, caption)
            self.report.add(frame, target, command, np.hstack([view, above]))

    def finish(self, summary: Summary) -> None:
        self._summary.write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
        if self.report:
            success = "it kept clear of everything, stayed with the target, and ended beside them"
            failure = f"the robot {summary['failure']}"
            self.report.verdict = (
                bool(summary["success"]),
                success if summary["success"] else failure,
            )
            self.report.facts |= {name: str(value) for name, value in summary.items()}


def _depth_picture(frame: Frame) -> Image:
    """Near is bright, and black is no reading."""
    if frame.depth is None:
        return np.zeros_like(frame.image)
    nearness = np.clip(1 - frame.depth / DEPTH_RANGE_M[1], 0, 1)
    picture = cv2.applyColorMap((255 * nearness).astype(np.uint8), cv2.COLORMAP_VIRIDIS)
    picture[frame.depth == 0] = 0
    return picture
