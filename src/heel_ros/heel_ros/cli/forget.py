"""Make a running graph drop its target."""

import argparse

from heel_ros import topics
from heel_ros.cli.orders import add_graph_options, trigger

add_arguments = add_graph_options


def run(args: argparse.Namespace) -> int:
    return trigger(args, topics.FORGET, "nobody is chosen")
