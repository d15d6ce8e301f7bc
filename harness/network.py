"""A second machine: a network namespace at the far end of a cable that can lose packets."""

import os
import shutil
import subprocess
import time
from collections.abc import Sequence
from typing import Self

import psutil

ROBOT, WORKSTATION = "10.77.0.1", "10.77.0.2"

_PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"
# Before fragments are put together, so that each packet on the wire takes its own chance.
_CHAIN = "add chain ip heel wire { type filter hook prerouting priority -450; }"


def unavailable() -> str:
    """Why a second namespace is not available here, or nothing if it is."""
    if os.geteuid() or any(s.isup for name, s in psutil.net_if_stats().items() if name != "lo"):
        return "needs the private network of scripts/isolate"
    return ""


def can_lose_packets() -> bool:
    return bool(shutil.which("nft", path=_PATH))


class Cable:
    """This process is the robot. Commands that start with `.workstation` run at the other end."""

    def __enter__(self) -> Self:
        prepare = "mount -t tmpfs shm /dev/shm && ip link set lo up && echo && exec cat"
        self._holder = subprocess.Popen(
            ["unshare", "--net", "--mount", "sh", "-c", prepare],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"PATH": _PATH},
        )
        assert self._holder.stdout
        self._holder.stdout.readline()
        self.workstation = ["nsenter", f"--target={self._holder.pid}", "--net", "--mount", "--wd=."]
        self._lossy = False
        _run(f"ip link add robot type veth peer name desk netns {self._holder.pid}")
        for there, name, address in ([], "robot", ROBOT), (self.workstation, "desk", WORKSTATION):
            _run(f"ip address add {address}/24 dev {name}", there)
            _run(f"ip link set {name} up", there)
        # The carrier is reported up to 1 s later. A node that starts sooner never uses the link.
        for there, name in ([], "robot"), (self.workstation, "desk"):
            while "state UP" not in _run(f"ip link show {name}", there):
                time.sleep(0.05)
        return self

    def __exit__(self, *_: object) -> None:
        if self._lossy:
            _run("nft delete table ip heel")
        _run("ip link delete robot")
        self._holder.communicate()

    def lose(self, percent: int) -> None:
        """Drop this share of the packets in each direction."""
        self._lossy = True
        rule = f"iifname != lo numgen random mod 100 < {percent} counter drop"
        for there in [], self.workstation:
            _run(f"nft add table ip heel; {_CHAIN}; add rule ip heel wire {rule}", there)

    def packets_lost(self) -> int:
        """On the way to the workstation."""
        return int(_run("nft list ruleset", self.workstation).split("packets ")[1].split()[0])

    def cut(self) -> None:
        _run("ip link set desk down", self.workstation)

    def mend(self) -> None:
        _run("ip link set desk up", self.workstation)


def _run(command: str, there: Sequence[str] = ()) -> str:
    words = [*there, *command.split()]
    return subprocess.run(
        words, check=True, stdout=subprocess.PIPE, text=True, env={"PATH": _PATH}
    ).stdout
