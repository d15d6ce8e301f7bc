"""Inspect a running graph, and say why nothing moves.

It also checks the camera's height and tilt against the floor, if depth shows enough of it. The
exit status is 0 if nothing keeps the robot from following, and 1 otherwise.
"""

import argparse

from heel_ros.cli.orders import add_address_options, beside_graph

add_arguments = add_address_options


def run(args: argparse.Namespace) -> int:
    with beside_graph(args) as namespace:
        from heel_ros.doctor.examine import examine
        from heel_ros.doctor.findings import Level, diagnose

        findings = diagnose(examine(namespace, args.seconds))
    for level, text in findings:
        print(f"{level.value:8}{text}")
    return int(any(level is Level.PROBLEM for level, _ in findings))
