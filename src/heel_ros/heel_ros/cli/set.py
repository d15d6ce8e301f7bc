"""Change parameters of a running graph, such as control.distance_m=2."""

from __future__ import annotations

import argparse
from collections import defaultdict
from typing import TYPE_CHECKING

from heel.errors import unknown_name
from heel.params import Declaration, Value, parse_settings
from heel_ros.cli.orders import add_graph_options, give

if TYPE_CHECKING:
    from heel_ros.operating.client import Outcome
    from heel_ros.operating.operator import Operator


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("settings", nargs="+", metavar="NAME=VALUE", help="see docs/parameters.md")
    add_graph_options(parser)


def run(args: argparse.Namespace) -> int:
    known, values = _declarations(), {}
    for name, text in parse_settings(
        [each.replace(":=", "=", 1) for each in args.settings]
    ).items():
        if name not in known:
            in_a_group = [full for full in known if full.endswith(f".{name}")]
            raise unknown_name("parameter", name, in_a_group or known)
        values[name] = known[name][1].accept(name, text)

    def change(operator: Operator) -> Outcome:
        from heel_ros.operating.client import Outcome

        by_node: dict[str, dict[str, Value]] = defaultdict(dict)
        for name, value in values.items():
            node, declaration = known[name]
            if not (node and declaration.live):
                return Outcome(False, f"{name} cannot change while the graph runs")
            by_node[node][name] = value
        changed: list[str] = []
        for node, changes in by_node.items():
            if not (outcome := operator.set(f"heel_{node}", changes)).done:
                kept = f" ({', '.join(changed)} had been set)" if changed else ""
                return Outcome(False, outcome.message + kept)
            changed += [f"{name}={value}" for name, value in changes.items()]
        return Outcome(True, " ".join(changed))

    return give(args, change, "set")


def _declarations() -> dict[str, tuple[str, Declaration]]:
    """Each name with the node that takes its changes, if one does."""
    from heel.profile import Profile
    from heel_ros.options import ControllerOptions, GraphOptions, SourceOptions, UplinkOptions

    groups = {"control": "controller", "arbiter": "arbiter"}
    known = {
        name: (groups.get(name.partition(".")[0], ""), declaration)
        for name, _, declaration in (*Profile().declared(), *GraphOptions().declared())
    }
    owners = {"controller": ControllerOptions, "source": SourceOptions, "uplink": UplinkOptions}
    for node, options in owners.items():
        known |= {name: (node, declaration) for name, _, declaration in options().declared()}
    return known
