"""Refuses a ROS 2 release or domain that cannot work, before anything fails on it."""

import os
import re

from heel.errors import HeelError, quoted

_TOO_OLD = ("foxy", "galactic", "humble", "iron")

_MAX_DOMAIN = 232
"""A higher domain's ports would be over 65535."""


def check_environment() -> None:
    distro = os.environ.get("ROS_DISTRO", "")
    if distro in _TOO_OLD:
        raise HeelError(
            f"Heel needs ROS 2 Jazzy or later, but this is {distro.title()}; "
            "docs/docker.md has an image"
        )
    domain = os.environ.get("ROS_DOMAIN_ID") or "0"
    if not (re.fullmatch(r" *[0-9]{1,9}", domain) and int(domain) <= _MAX_DOMAIN):
        raise HeelError(
            f"ROS_DOMAIN_ID is {quoted(domain)}, but must be a whole number from 0 to {_MAX_DOMAIN}"
        )
