"""What the commands that operate a running graph share."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from heel.cli.numbers import whole_number
from heel_ros import topics
from heel_ros.environment import check_environment
from heel_ros.unused_imports import skip_unused_imports

if TYPE_CHECKING:
    from heel_ros.operating.client import Outcome
    from heel_ros.operating.operator import Operator

_OPERATOR = "heel_ros.operating.operator:Operator"
_PLAIN_CLIENT = "heel_ros.operating.client:GraphClient"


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
    from heel_ros.graph.dds import dds_environment, peer_address

    check_environment()
    topics.check_name(args.namespace.strip("/"))
    os.environ |= dds_environment("small", peer_address(args.peer or ""))
    skip_unused_imports()
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield "/" + args.namespace.strip("/")
    finally:
        rclpy.shutdown()


@contextmanager
def connected(args: argparse.Namespace, kind: str = _OPERATOR) -> Iterator[Operator]:
    """`kind` names the client's class, which is imported only once rclpy is set up."""
    with beside_graph(args) as namespace:
        name = f"heel_command_{os.getpid()}"
        with closing(resolve_name(kind)(name, namespace, patience_sec=args.seconds)) as client:
            yield client


def give(
    args: argparse.Namespace,
    order: Callable[[Operator], Outcome],
    done: str = "",
    kind: str = _OPERATOR,
) -> int:
    """Print `done` and the answer, or the refusal. Returns the exit status."""
    with connected(args, kind) as client:
        outcome = order(client)
        if not outcome.done:
            print(f"heel: refused: {outcome.message}", file=sys.stderr)
            return 1
        print(f"{done} {outcome.message}".strip())
        return 0


def trigger(args: argparse.Namespace, service: str, done: str) -> int:
    """For a service that takes no arguments, which needs only the client that loads sooner."""
    return give(args, lambda client: client.trigger(service), done, _PLAIN_CLIENT)
