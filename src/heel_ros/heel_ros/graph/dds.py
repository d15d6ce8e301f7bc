"""The variables that set up discovery and Fast DDS for one of Heel's processes."""

import os
import socket
from pathlib import Path

from heel.errors import ParameterError
from heel_ros.graph.presets import config_dir

_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")


def dds_environment(profile: str, peer: str = "") -> dict[str, str]:
    """Discovery stays on this host and `peer`. A profile of the user's own is left in force."""
    environment = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    if peer:
        environment["ROS_STATIC_PEERS"] = peer
    presets = config_dir() / "dds"
    given = [Path(os.environ[name]) for name in _VARIABLES if os.environ.get(name)]
    if all(path.parent == presets for path in given):
        environment[profiles_variable()] = str(presets / f"{profile}.xml")
    return environment


def peer_address(peer: str) -> str:
    """The other machine's IPv4 address, or nothing if none is named."""
    try:
        return socket.gethostbyname(peer) if peer else ""
    except (OSError, UnicodeError) as error:
        raise ParameterError(
            f"peer '{peer}' is neither an IPv4 address nor a known host"
        ) from error


def profiles_variable() -> str:
    """The name that this release of Fast DDS reads, which heel_bringup's build put in its hook."""
    hook = config_dir().parent / "environment" / "dds.dsv"
    return hook.read_text(encoding="utf-8").split(";")[1]
