"""What people wear: as the seed picks, or as a scenario's `clothes` say."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from heel_sim.fields import Fields

Colour = tuple[float, ...]
"""Red, green and blue, from 0 to 1."""

PATTERNS = ("plain", "stripes", "checks", "dots")
TWIN = "twin"

_TOPS: dict[str, Colour] = {
    "red": (0.62, 0.08, 0.07),
    "green": (0.10, 0.32, 0.10),
    "blue": (0.10, 0.20, 0.60),
    "yellow": (0.78, 0.62, 0.10),
    "white": (0.75, 0.75, 0.72),
    "black": (0.07, 0.07, 0.08),
    "purple": (0.38, 0.12, 0.45),
    "teal": (0.08, 0.46, 0.50),
    "orange": (0.80, 0.32, 0.06),
}
_NAVY, _KHAKI, _GREY = (0.08, 0.12, 0.28), (0.45, 0.38, 0.25), (0.28, 0.28, 0.30)
_TROUSERS: list[Colour] = [_NAVY, (0.05, 0.05, 0.05), _KHAKI, _GREY]
_CLOTHS = _TOPS | {"navy": _NAVY, "khaki": _KHAKI, "grey": _GREY}
_SKINS: dict[str, Colour] = {
    "light": (0.80, 0.58, 0.45),
    "medium": (0.62, 0.42, 0.28),
    "dark": (0.33, 0.20, 0.13),
}

MAX_PEOPLE = len(_TOPS)


class Outfit(NamedTuple):
    top: Colour
    trousers: Colour
    skin: Colour
    pattern: str = "plain"
    accent: Colour = _TOPS["white"]
    """The second colour of a patterned top."""


def is_twin(person: Fields) -> bool:
    return bool(person.raw("clothes", {}) == TWIN)


def choose_outfits(people: Sequence[Fields], random: np.random.Generator) -> list[Outfit]:
    """The target comes first. Tops that the seed picks are all different."""
    tops = [list(_TOPS.values())[index] for index in random.permutation(MAX_PEOPLE)]
    entries = [
        Fields({}, person.place, ())
        if "clothes" not in person or (index and is_twin(person))
        else person.group("clothes", Outfit._fields)
        for index, person in enumerate(people)
    ]
    named = [_colour(given, "top", (), _CLOTHS) for given in entries]
    unused = (top for top in tops if top not in named)
    outfits: list[Outfit] = []
    for person, given, top in zip(people, entries, named, strict=True):
        trousers, skin = _TROUSERS[random.integers(4)], list(_SKINS.values())[random.integers(3)]
        top = top or next(unused)
        outfit = Outfit(
            top,
            _colour(given, "trousers", trousers, _CLOTHS),
            _colour(given, "skin", skin, _SKINS),
            given.text("pattern", "plain", PATTERNS),
            _colour(given, "accent", _TOPS["black" if sum(top) > 1.4 else "white"], _CLOTHS),
        )
        outfits.append(outfits[0] if is_twin(person) else outfit)
    return outfits


def _colour(fields: Fields, key: str, default: Colour, names: dict[str, Colour]) -> Colour:
    if key not in fields:
        return default
    if isinstance(fields.raw(key), list):
        return tuple(fields.numbers(key, 3, 0, 1))
    return names[fields.text(key, choices=names)]
