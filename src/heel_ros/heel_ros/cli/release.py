"""Undo a latched stop, if its cause has gone."""

import argparse

from heel_ros import topics
from heel_ros.cli.orders import add_graph_options, trigger

add_arguments = add_graph_options


def run(args: argparse.Namespace) -> int:
    return trigger(args, topics.RELEASE, "released; `heel enable` lets it move again")
