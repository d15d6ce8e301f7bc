"""Which nodes run, with which parameters, topics and environment."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from heel.camera import is_camera
from heel.errors import ParameterError
from heel.params import Params, Value
from heel_ros import topics
from heel_ros.environment import check_environment
from heel_ros.graph.dds import dds_environment, peer_address
from heel_ros.graph.settings import resolve, split_list
from heel_ros.options import (
    ArbiterOptions,
    ControllerOptions,
    GraphOptions,
    RecorderOptions,
    SourceOptions,
    UplinkOptions,
    WebOptions,
)
from heel_ros.process import SUPERVISOR
from heel_ros.run_state import RUN, new_run

_FIRST_START_ONLY = ("enable", "choose", "box", "record")
"""So that a restart moves nothing, chooses nobody and overwrites no bag."""

_ABSOLUTE = (topics.TRANSFORMS, topics.MOVING_TRANSFORMS, topics.CLOCK, topics.DIAGNOSTICS)


@dataclass(frozen=True)
class NodeSpec:
    executable: str
    name: str
    parameters: dict[str, Value]
    remaps: dict[str, str] = field(default_factory=dict)
    namespace: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    finite: bool = False
    """Whether it comes to an end by itself, which ends the graph."""

    def restarted(self) -> "NodeSpec":
        kept = {name: v for name, v in self.parameters.items() if name not in _FIRST_START_ONLY}
        return replace(self, parameters=kept)


def describe(settings: Mapping[str, object]) -> list[NodeSpec]:
    """The graph for these settings: `profile`, and any names from `GraphOptions` or the profile."""
    check_environment()
    options, profile, shared, remaps = resolve(settings)
    replayed = bool(options.input) and not is_camera(options.input)
    if options.lockstep and not replayed:
        raise ParameterError("lockstep needs a bag, video or image folder as the input")
    if options.side != "both" and not options.peer:
        raise ParameterError(f"the {options.side} needs peer, the other machine's address")
    if options.side == "workstation" and options.input:
        raise ParameterError("the workstation takes its images from the robot; give input there")
    if options.side == "workstation" and options.web:
        raise ParameterError("the robot serves the page; give web there")
    peer = peer_address(options.peer)
    boxed = options.first_box()
    options = replace(options, choose=options.choose or options.enable)
    if (
        options.choose
        and not boxed
        and profile.detector.model == "none"
        and options.side != "robot"
    ):
        raise ParameterError("detector none needs a box x,y,w,h: nothing else can find a target")

    if replayed:
        # A recording's transforms are not those of a robot that is running beside it.
        remaps |= {
            topics.COMMAND: topics.REPLAYED_COMMAND,
            topics.TRANSFORMS: topics.REPLAYED_TRANSFORMS,
        }
    if options.side == "workstation":
        remaps |= {topics.IMAGE: topics.RECEIVED_IMAGE, topics.DEPTH: topics.SENT_DEPTH}
    remaps |= _user_remaps(options)
    # A recording's orders never enable a robot, and its boxes fit only if it plays from the start.
    drives = remaps.get(topics.COMMAND) != topics.REPLAYED_COMMAND
    options = replace(options, orders=options.orders and not (drives or boxed or options.start))
    for name in (*remaps, *remaps.values(), options.namespace.strip("/")):
        topics.check_name(str(name))

    run = {RUN: new_run(), SUPERVISOR: str(os.getpid())}

    def node(executable: str, own: Params, dds: str, name: str = "", **more: Value) -> NodeSpec:
        parameters = {key: getattr(options, key) for key, _, _ in own.declared()}
        if executable == "controller":  # The other nodes go by the frames' stamps alone.
            parameters["use_sim_time"] = options.use_sim_time or options.lockstep
        # A source node adds 90 MB, so beside one the detector trades some time for memory.
        frugal = executable == "detector" and bool(options.input)
        return NodeSpec(
            executable,
            f"heel_{name or executable}",
            shared | parameters | more,
            remaps,
            "/" + options.namespace.strip("/"),
            _memory_environment(profile.threads, frugal=frugal) | dds_environment(dds, peer) | run,
        )

    nodes = []
    if options.side != "robot":
        if profile.detector.model != "none":
            nodes.append(node("detector", Params(), "small"))
        if options.view:
            nodes.append(node("view", Params(), "view"))
        for tracker in profile.trackers:
            name = re.sub(r"[\W_]+", "_", f"tracker_{tracker}", flags=re.ASCII)[:100]
            nodes.append(node("tracker", Params(), "small", name, tracker=tracker))
        nodes.append(node("arbiter", ArbiterOptions(), "small"))
    if options.side != "workstation":
        nodes.append(node("controller", ControllerOptions(), "small", recording=replayed))
        if options.input:
            finite = replayed or options.frames > 0
            nodes.append(replace(node("source", SourceOptions(), "images"), finite=finite))
        if options.record.lower() not in ("", "false"):
            nodes.append(node("recorder", RecorderOptions(), "small"))
        if options.web:
            nodes.append(node("web", WebOptions(), "small"))
    if options.side == "robot":
        nodes.append(node("uplink", UplinkOptions(), "network"))
    if options.side == "workstation":
        nodes.append(node("downlink", Params(), "images"))
    return nodes


def _user_remaps(options: GraphOptions) -> dict[str, str]:
    """By Heel's own names, so that a rule for a topic's full name also overrules a preset."""
    remaps, home = {}, f"/{options.namespace.strip('/')}/"
    for rule in split_list(options.remap):
        old, _, new = rule.partition(":=")
        if not (old and new):
            raise ParameterError(f"remap '{rule}' must have the form from:=to")
        remaps[old if old in _ABSOLUTE else old.removeprefix(home).removeprefix("/")] = new
    return remaps | ({topics.COMMAND: options.cmd_vel} if options.cmd_vel else {})


def _memory_environment(threads: int, *, frugal: bool) -> dict[str, str]:
    """What keeps a node small. A variable that the user has set is left in force."""
    # glibc hands a block of the threshold's size back to the kernel, and takes page faults for the
    # next. For the detector's images at 960×540, that saves 15 MB and costs 0.06 of a core.
    threshold = 2**20 if frugal else 2**25
    wanted = {
        "MALLOC_MMAP_THRESHOLD_": str(threshold),
        "MALLOC_TRIM_THRESHOLD_": str(2**24),
        "MALLOC_ARENA_MAX": "1",  # Or each of Fast DDS's threads keeps free memory of its own.
    }
    if threads == 1:
        wanted["MKL_THREADING_LAYER"] = "SEQUENTIAL"  # It then loads no OpenMP.
    return {name: os.environ.get(name, value) for name, value in wanted.items()}
