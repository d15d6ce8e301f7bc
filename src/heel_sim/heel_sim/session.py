"""Put a scenario, Gazebo, a driver and the output files together, and run them."""

import logging
import os
import tempfile
import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from tqdm import tqdm

from heel.errors import InputError, ParameterError
from heel.profile import Profile, load_profile
from heel.threads import limit_threads
from heel_sim.bridge import TICK_SEC
from heel_sim.direct import DirectDriver
from heel_sim.domain import claim_domain, enter_domain
from heel_sim.gazebo import Gazebo
from heel_sim.outputs import Outputs
from heel_sim.playground import play
from heel_sim.robot import Robot, build_robot
from heel_sim.scenario import Scenario
from heel_sim.score import Summary
from heel_sim.trial import Driver, Trial

_log = logging.getLogger("heel")


@dataclass(frozen=True)
class RunOptions:
    out: Path
    ros: bool
    join: int | None
    window: bool
    video: bool
    bag: bool


def simulate(
    scenario: Scenario, profile_name: str, changes: Mapping[str, object], options: RunOptions
) -> Summary:
    changes = {**scenario.settings, **changes}
    profile = _prepare(profile_name, changes, options)
    robot = build_robot(scenario.image_size, profile.control)

    with ExitStack() as stack:
        driver: Driver
        if options.ros or options.join is not None:
            settings = {"profile": profile_name, **changes, "enable": True}
            driver = _ros_driver(stack, scenario, settings, options.join)
        else:
            driver = DirectDriver(profile)
        outputs = Outputs(stack, options.out, scenario, robot, video=options.video, bag=options.bag)
        trial = Trial(scenario, robot, _gazebo(stack, scenario, robot, options), profile.control)
        total = round(scenario.duration_sec)
        bar = stack.enter_context(tqdm(total=total, unit="s", disable=None, leave=False))
        watched = options.window or options.join is not None
        began = time.monotonic()
        for answered in trial.run(driver):
            if answered:
                outputs.add(*answered)
            bar.update(int(trial.bridge.crowd.script_sec) - bar.n)
            if watched:
                time.sleep(max(began + TICK_SEC - time.monotonic(), 0))
                began = time.monotonic()
        summary = trial.summary()
        outputs.finish(summary)
    return summary


def simulate_with_page(
    scenario: Scenario,
    profile_name: str,
    changes: Mapping[str, object],
    options: RunOptions,
    page: Mapping[str, object],
) -> NoReturn:
    """`page` holds the graph's `web_*` options. Only an interruption ends this."""
    changes = {**scenario.settings, **changes}
    profile = _prepare(profile_name, changes, options)
    robot = build_robot(scenario.image_size, profile.control)
    with ExitStack() as stack:
        settings = {"profile": profile_name, **changes, **page, "web": True}
        driver = _ros_driver(stack, scenario, settings, options.join)
        trial = Trial(scenario, robot, _gazebo(stack, scenario, robot, options), profile.control)
        _log.info("open the page and press Follow; Ctrl-C ends the simulation")
        play(scenario, trial, driver)


def _prepare(profile_name: str, changes: Mapping[str, object], options: RunOptions) -> Profile:
    profile = load_profile(profile_name, changes)
    if profile.detector.model == "none":
        raise ParameterError("a simulation needs a detector, to find the target at the start")
    if options.window and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise InputError("Gazebo's window needs a screen, but DISPLAY is not set")
    limit_threads(profile.threads)
    return profile


def _gazebo(stack: ExitStack, scenario: Scenario, robot: Robot, options: RunOptions) -> Gazebo:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="heel-sim-")))
    return stack.enter_context(Gazebo(scenario, robot, folder, window=options.window))


def _ros_driver(
    stack: ExitStack, scenario: Scenario, settings: Mapping[str, object], join: int | None
) -> Driver:
    from heel_ros.graph.description import describe
    from heel_ros.graph.supervisor import Supervisor
    from heel_sim.ros_driver import RosDriver

    domain = claim_domain() if join is None else join
    enter_domain(domain)
    _log.info("the simulated robot is on ROS_DOMAIN_ID=%d, on this host only", domain)
    if join is not None:
        return RosDriver(stack, scenario, None)
    nodes = describe({**settings, "use_sim_time": True})
    return RosDriver(stack, scenario, stack.enter_context(Supervisor(nodes)))
