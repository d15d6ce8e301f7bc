"""One HTML page that plots a run beneath its video."""

from __future__ import annotations

import html
import io
from collections.abc import Mapping, Sequence
from enum import Enum
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Any

import numpy as np

from heel.command import Mode
from heel.drawing import STATE_COLOURS
from heel.recording.timeline import MAX_CHANGES, PlotPoint, Timeline

if TYPE_CHECKING:
    from matplotlib.axes import Axes

VIDEO_NAME = "annotated.mp4"
PAGE_NAME = "report.html"

_LEFT, _RIGHT = 0.075, 0.99
"""The plots' edges, as shares of the width. The page's cursor moves between them."""
_PLOTS = (
    ("centre\n(share of image)", {"x": "across", "y": "down"}, (0, 1)),
    ("IoU", {"iou": "IoU with the last detection", "confidence": "confidence"}, (0, 1.05)),
    ("range (m)", {"range_m": ""}, (0, None)),
    ("v (m/s)", {"linear": ""}, (None, None)),
    ("ω (rad/s)\nleft is +", {"angular": ""}, (None, None)),
)
_STATE_COLOURS = {state: "#" + bytes(bgr[::-1]).hex() for state, bgr in STATE_COLOURS.items()}
_MODE_COLOURS = {
    Mode.DISABLED: "#555555",
    Mode.WAITING: "#b8c0cc",
    Mode.FOLLOWING: "#2e9e4f",
    Mode.HOLDING: "#a5d66f",
    Mode.PURSUING: "#58a6e8",
    Mode.SEARCHING: "#1d5fb0",
    Mode.BLOCKED: "#f4c430",
    Mode.GAVE_UP: "#ff8a1f",
    Mode.FAULT: "#d42a23",
    Mode.LATCHED: "#7a1290",
}


def report_page(
    title: str, timeline: Timeline, fps: float, verdict: tuple[bool, str], facts: Mapping[str, str]
) -> str:
    """`verdict` is whether the run succeeded, and why. `facts` are rows for the page's table."""
    shares = (f"{s.value} {n / timeline.frames:.1%}" for s, n in timeline.states.most_common())
    facts = {"Tracking": timeline.summary(), "States": ", ".join(shares), **facts}
    if timeline.stride > 1:
        facts["Plots"] = f"one frame in {timeline.stride}, with every loss kept"
    rows = (f"<tr><th>{html.escape(k)}<td>{html.escape(v)}" for k, v in facts.items())
    passed, cause = verdict
    template = Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
    return template.substitute(
        title=html.escape(title),
        outcome="passed" if passed else "failed",
        verdict=html.escape(f"{'Succeeded' if passed else 'Failed'}: {cause}"),
        video=VIDEO_NAME,
        changes="\n".join(_changes(timeline, fps)),
        facts="\n".join(rows),
        plots=_plots(timeline, fps),
        left=_LEFT,
        right=_RIGHT,
    )


def _changes(timeline: Timeline, fps: float) -> list[str]:
    changes = timeline.changes
    rows = [f"<tr><td colspan=3>Only the last {MAX_CHANGES}"] * (len(changes) == MAX_CHANGES)
    for frame, command in changes:
        seconds = frame / fps
        cells = f"<td>{seconds:.1f} s<td>{command.mode.value}<td>{html.escape(command.reason)}"
        rows.append(f'<tr data-seconds="{seconds:.3f}">{cells}')
    return rows


def _plots(timeline: Timeline, fps: float) -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    columns = dict(zip(PlotPoint._fields, zip(*timeline.samples, strict=True), strict=True))
    seconds = np.array(columns["frame"]) / fps
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "heel", "font.size": 9}):
        figure = Figure(figsize=(11, 7.2))
        figure.subplots_adjust(left=_LEFT, right=_RIGHT, top=0.96, bottom=0.07, hspace=0.42)
        heights = [0.35, 0.35] + [1] * len(_PLOTS)
        modes, states, *others = figure.subplots(len(heights), sharex=True, height_ratios=heights)
        _plot_band(modes, "mode", columns["mode"], _MODE_COLOURS, timeline.stride / fps)
        _plot_band(states, "state", columns["state"], _STATE_COLOURS, timeline.stride / fps)
        for axes, (title, lines, limits) in zip(others, _PLOTS, strict=True):
            for name, label in lines.items():
                axes.plot(seconds, columns[name], label=label, linewidth=1.1)
            axes.set(ylabel=title, ylim=limits)
            axes.grid(alpha=0.25)
            if len(lines) > 1:
                axes.legend(loc="lower right", ncols=2, fontsize=8)
        others[-1].set(xlabel="seconds of the video", xlim=(0, timeline.frames / fps))
        figure.align_ylabels()
        svg = io.StringIO()
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()[svg.getvalue().index("<svg") :]


def _plot_band(
    axes: Axes, title: str, values: Sequence[Enum], colours: Mapping[Any, str], step_sec: float
) -> None:
    for value, colour in colours.items():
        held = [False, *(each is value for each in values), False]
        edges = np.flatnonzero(np.diff(held)).reshape(-1, 2) * step_sec
        if len(edges):
            spans = [(begin, end - begin) for begin, end in edges.tolist()]
            axes.broken_barh(spans, (0, 1), color=colour, label=value.value, linewidth=0.5)
    axes.set(ylabel=title, yticks=[], ylim=(0, 1))
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=10, frameon=False, borderaxespad=0)
