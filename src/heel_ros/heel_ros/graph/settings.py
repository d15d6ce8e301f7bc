"""Merge the profile, the presets and the user's settings. The user's come before all others."""

from collections.abc import Mapping
from dataclasses import replace

from heel.params import Value
from heel.profile import Profile, load_profile
from heel_ros.graph.presets import load_preset
from heel_ros.options import GraphOptions

_MOTION_LIMITS = (
    "control.max_linear_mps",
    "control.max_angular_radps",
    "control.linear_acceleration",
    "control.angular_acceleration",
)
"""A preset sets these only where the profile has not, so that it raises no limit of the user's."""


def resolve(
    settings: Mapping[str, object],
) -> tuple[GraphOptions, Profile, dict[str, Value], dict[str, str]]:
    """The options, the profile, what every node needs to load that, and the presets' topics."""
    remaps: dict[str, str] = {}
    merged: dict[str, object] = {}
    for kind in ("camera", "base"):
        for name in split_list(str(settings.get(kind, ""))):
            more_remaps, more_settings = load_preset(kind, name)
            remaps |= more_remaps
            merged |= more_settings
    source = str(settings.get("profile", merged.get("profile", "default")))
    usual = {name: value for name, value, _ in Profile().declared()}
    for name, value, _ in load_profile(source).declared():
        if name in _MOTION_LIMITS and value != usual[name]:
            merged.pop(name, None)
    own = {name for name, _, _ in GraphOptions().declared()}
    of_presets = GraphOptions().changed({name: merged[name] for name in own & set(merged)})
    merged |= settings
    merged.pop("profile", None)
    options = GraphOptions().changed({name: merged.pop(name) for name in own & set(merged)})
    options = replace(options, top_speed_mps=min(options.top_speed_mps, of_presets.top_speed_mps))
    profile = load_profile(source, merged)
    options.check_speed(profile.control.max_linear_mps)
    changed = {name: value for name, value, _ in profile.declared() if name in merged}
    return options, profile, {"profile": source, **changed}, remaps


def split_list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]
