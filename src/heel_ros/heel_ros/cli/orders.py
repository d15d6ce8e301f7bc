"""What the commands that operate a running graph share."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from heel.cli.numbers import whole_number
from heel_ros import topics
from heel_ros.distro import check_distro
from heel_ros.unused_imports import skip_unused_imports

if TYPE_CHECKING:
    from heel_ros.operating.client import Outcome
    from heel_ros.operating.operator import Operator


def add_graph_options(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "The exit status is 0 if it is done, 1 if it is refused, and 2 for bad input or no graph."
    )
    add_address_options(parser)


def add_address_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--namespace", default="", help="the graph's namespace")
    parser.add_argument("--peer", help="the other machine's address, in a split")
    parser.add_argument(
        "--seconds", type=whole_number(1, 600), default=5, help="the longest to wait for it (5)"
    )


@contextmanager
def beside_graph(args: argparse.Namespace) -> Iterator[str]:
    """Start rclpy where it can discover the graph. It yields the graph's namespace."""
    from heel_ros.graph.dds import dds_environment

    check_distro()
    topics.check_name(args.namespace.strip("/"))
    os.environ |= dds_environment("small", args.peer or "")
    skip_unused_imports()
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield "/" + args.namespace.strip("/")
    finally:
        rclpy.shutdown()


@contextmanager
def connected(args: argparse.Namespace) -> Iterator[Operator]:
    with beside_graph(args) as namespace:
        from heel_ros.operating.operator import Operator

        with closing(Operator(_node_name(), namespace, patience_sec=args.seconds)) as operator:
            yield operator


def give(args: argparse.Namespace, order: Callable[[Operator], Outcome], done: str = "") -> int:
    """Print `done` and the answer, or the refusal. Returns the exit status."""
    with connected(args) as operator:
        return _report(order(operator), done)


def trigger(args: argparse.Namespace, service: str, done: str) -> int:
    """As `give`, for a service that takes no arguments, and sooner."""
    with beside_graph(args) as namespace:
        from heel_ros.operating.client import GraphClient

        with closing(GraphClient(_node_name(), namespace, patience_sec=args.seconds)) as client:
            return _report(client.trigger(service), done)


def _node_name() -> str:
    return f"heel_command_{os.getpid()}"


def _report(outcome: Outcome, done: str) -> int:
    if not outcome.done:
        print(f"heel: refused: {outcome.message}", file=sys.stderr)
        return 1
    print(f"{done} {outcome.message}".strip())
    return 0
