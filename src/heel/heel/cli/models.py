"""Fetch and export every model that is available, and list each with its state.

Run it once where there is a network. After that, Heel needs neither a network nor torch.
"""

import argparse
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

from heel.errors import ModelError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "detectors", nargs="*", metavar="DETECTOR", help="further detectors to fetch"
    )


def run(args: argparse.Namespace) -> int:
    from heel.detection import osnet
    from heel.detection.weights import DETR, YOLO, locate
    from heel.models.store import cache_path
    from heel.trackers import create_tracker
    from heel.trackers.backbones import fetch_backbones
    from heel.trackers.opencv import fetch_nano

    models: list[tuple[str, str, Callable[[], Path | list[Path]]]] = [
        (YOLO, "the default detector", partial(locate, YOLO)),
        (DETR, f"the detector when {YOLO} is missing", partial(locate, DETR)),
        ("yolov3u", "the paper's detector", partial(locate, "yolov3u")),
        (osnet.NAME, "identity; colour stands in for it", osnet.fetch_osnet),
        ("backbones", "the rtmdnet and siamese trackers", fetch_backbones),
        ("nanotrack", "the nano tracker", fetch_nano),
        *((name, "as asked", partial(locate, name)) for name in args.detectors),
    ]
    missing = set()
    for name, purpose, fetch in models:
        try:
            fetch()
            print(f"ready    {name}: {purpose}", flush=True)
        except ModelError as error:
            missing.add(name)
            print(f"missing  {name}: {purpose}\n         {error}", flush=True)
    # Compile the kernels now, or the robot's first start takes half a minute and far more memory.
    create_tracker("dcf")
    import_module("heel.controller")
    print(f"The cache is {cache_path('')}")
    return 2 if missing & set(args.detectors) else 0
