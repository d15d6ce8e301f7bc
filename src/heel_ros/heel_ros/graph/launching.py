"""The graph as `launch_ros` actions."""

import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from launch.action import Action
from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction, Shutdown
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from heel.params import Value
from heel_ros.graph.description import NodeSpec, describe
from heel_ros.graph.launch_arguments import declared_arguments, refuse_unknown, settings_from
from heel_ros.graph.restarts import Restarts

Settings = dict[str, object]

_RESPAWN_SEC = 2.0


def launch_description(
    side: str = "both",
    required: Collection[str] = (),
    also: Collection[str] = (),
    complete: Callable[[Settings], Settings] = dict,
    beside: Callable[[LaunchContext, Settings], list[Action]] = lambda *_: [],
    **defaults: str,
) -> LaunchDescription:
    """A launch file's whole content. An argument that is left empty keeps its usual value.

    `also` names the arguments that the file declares for itself, `complete` adds to the settings,
    and `beside` gives whatever else starts with the graph.
    """
    docs = declared_arguments()
    arguments = [
        DeclareLaunchArgument(
            name,
            default_value=None if name in required else defaults.get(name, ""),
            description=doc,
        )
        for name, doc in docs.items()
    ]

    def start(context: LaunchContext) -> list[Action]:
        given = context.launch_configurations
        if _is_top_file(context):  # In an included one, other arguments may be the includer's.
            refuse_unknown(context.argv, also)
        settings = complete(settings_from(given))
        settings["side"] = given["side"] if "side" in also else side
        for name in docs:
            if given[name] == "":  # Or it would replace the default of a file included later.
                del given[name]
        graph = actions(describe(settings), context)
        return [*beside(context, settings), *graph]

    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def actions(nodes: Iterable[NodeSpec], context: LaunchContext) -> list[Action]:
    """One action for each node, which restarts it or ends the launch as `heel up` would."""
    restarts = Restarts()
    configurations, environment = dict(context.launch_configurations), dict(context.environment)

    def restore(context: LaunchContext) -> None:
        """By the time of a restart, the includer's group has taken its namespace away."""
        context.launch_configurations.update(configurations)
        context.environment.update(environment)

    def action(node: NodeSpec) -> Action:
        def on_exit(event: Any, context: LaunchContext) -> list[Action]:
            if context.is_shutdown:
                return []
            if successor := restarts.after(node, event.returncode):
                return [GroupAction([OpaqueFunction(function=restore), action(successor)])]
            return [Shutdown(reason="the input has ended")]

        remaps = list(node.remaps.items())
        return _node("heel_ros", node, name=node.name, remappings=remaps, on_exit=on_exit)

    return [action(node) for node in nodes]


def driver_actions(drivers: Iterable[Any]) -> list[Action]:
    """For `turtlebot2.ExternalNode`s. While the base's is away, the controller holds a fault."""
    return [
        _node(driver.package, driver, respawn=True, respawn_delay=_RESPAWN_SEC)
        for driver in drivers
    ]


def _node(package: str, spec: Any, **more: Any) -> Node:
    return Node(
        package=package,
        executable=spec.executable,
        namespace=spec.namespace if spec.namespace != "/" else None,
        parameters=[_typed(spec.parameters)],
        additional_env=spec.environment,
        output="screen",
        **more,
    )


def _typed(parameters: Mapping[str, Value]) -> dict[str, ParameterValue]:
    """Or `input:=0` would become a number."""
    return {name: ParameterValue(v, value_type=type(v)) for name, v in parameters.items()}


def _is_top_file(context: LaunchContext) -> bool:
    """Whether the command line names this very file, and not another that has the same name."""
    file = Path(context.get_locals_as_dict().get("current_launch_file_path", ""))
    by_package = "heel_bringup" in sys.argv and file.name in sys.argv
    return by_package or any(Path(word).resolve() == file.resolve() for word in sys.argv)
