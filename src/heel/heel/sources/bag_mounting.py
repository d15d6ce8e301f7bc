"""Where a bag's camera is on its robot, by the bag's own `/tf_static`."""

from __future__ import annotations

from contextlib import suppress
from itertools import islice
from pathlib import Path

from heel.errors import InputError
from heel.mounting import StaticTransforms
from heel.sources.bag_storage import read_records
from heel.sources.bag_topics import TopicSummary

_MAX_READ_AHEAD = 200  # Each publisher sends one message, though some keep repeating it.


def first_transforms(parts: list[Path], topics: tuple[TopicSummary, ...]) -> StaticTransforms:
    """Each link as it was first recorded, since a latched message may follow the first images."""
    count = min(sum(each.count for each in topics), _MAX_READ_AHEAD)
    messages = []
    with suppress(InputError):  # Reading the frames will report any damage.
        for record in islice(read_records(parts, [each.topic for each in topics]), count):
            with suppress(InputError):
                messages.append(record.message())
    transforms = StaticTransforms()
    for message in reversed(messages):
        transforms.add(message)
    return transforms
