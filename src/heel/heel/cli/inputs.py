"""The options that say what to read and whom to follow in it."""

from __future__ import annotations

import argparse
import re
from typing import TYPE_CHECKING, Any

from heel.cli.numbers import number_list, whole_number
from heel.errors import ParameterError

if TYPE_CHECKING:
    from heel.profile import Profile
    from heel.types import Choice

_SOURCE_OPTIONS = ("start", "frames", "image_topic", "depth_topic", "info_topic", "fps")


def add_choice_options(
    parser: argparse.ArgumentParser, frame: str = "first"
) -> argparse._MutuallyExclusiveGroup:
    """Returns the group, for the caller's own `--person`."""
    title = "whom to follow (by default, the most central near person)"
    group = parser.add_argument_group(title).add_mutually_exclusive_group()
    for name, form, text in (
        ("--box", "x,y,w,h", f"whoever is in this box of the {frame} frame, in pixels from 0"),
        ("--point", "x,y", "the person at this pixel"),
    ):
        group.add_argument(name, type=number_list(form), metavar=form, help=text)
    # Without this, argparse takes the value in `--box -5,10,40,90` for an option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    return group


def choice_from(args: argparse.Namespace, profile: Profile) -> Choice:
    from heel.arbiter.person_file import load_person
    from heel.geometry import Box
    from heel.types import Choice

    if profile.detector.model == "none" and args.box is None:
        raise ParameterError("--detector none needs --box x,y,w,h: nothing else can find a target")
    person = load_person(args.person) if args.person else None
    return Choice(Box(*args.box) if args.box else None, args.point, person)


def add_source_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("input").add_argument
    add("--start", type=whole_number(0), default=0, metavar="N", help="skip the first N frames")
    add("--frames", type=whole_number(1), metavar="N", help="stop after N frames")
    add("--image-topic", metavar="TOPIC", help="a bag's colour images, where several topics fit")
    add("--depth-topic", metavar="TOPIC", help="a bag's depth images")
    add("--info-topic", metavar="TOPIC", help="a bag's camera_info")
    add("--fps", type=float, metavar="HZ", help="the frame rate of an image folder or webcam")


def source_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `open_source`."""
    return {name: getattr(args, name) for name in _SOURCE_OPTIONS}
