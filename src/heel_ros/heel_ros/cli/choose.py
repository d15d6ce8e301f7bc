"""Tell a running graph whom to follow.

It answers once they are found. If nobody is there, it is refused and the present target is kept.
"""

import argparse

from heel.cli.inputs import add_choice_options
from heel_ros.cli.orders import add_graph_options, give


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_choice_options(parser, "next").add_argument(
        "--person", metavar="NAME", help="someone saved by `heel remember`"
    )
    add_graph_options(parser)


def run(args: argparse.Namespace) -> int:
    from geometry_msgs.msg import Point
    from heel_msgs.msg import Box
    from heel_msgs.srv import Choose

    if args.person is not None:
        from heel.arbiter.person_store import check_name

        check_name(args.person)
    whom = Choose.Request(person=args.person or "")
    if args.box:
        whom.box = [Box(**dict(zip("xywh", map(float, args.box), strict=True)))]
    if args.point:
        whom.point = [Point(x=float(args.point[0]), y=float(args.point[1]))]
    return give(args, lambda operator: operator.choose(whom))
