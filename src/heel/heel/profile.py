"""A profile is the value of every parameter: the defaults, with a YAML file's changes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from heel.arbiter.params import ArbiterParams
from heel.controller_params import ControlParams
from heel.detection.identity_params import IdentityParams
from heel.detection.params import DetectorParams
from heel.errors import ParameterError, quoted
from heel.params import Params, param
from heel.paths import user_path
from heel.yaml_file import read_mapping

_BUILT_IN = {path.stem: path for path in (Path(__file__).parent / "profiles").glob("*.yaml")}


@dataclass(frozen=True)
class Profile(Params):
    tracker: str = param(
        "dcf",
        "Trackers to run, joined by commas. Options follow colons: `dcf:sweep=0`.",
        live=False,
    )
    threads: int = param(1, "Threads for each tracker and model.", low=1, high=256, live=False)
    seed: int = param(0, "Seeds the trackers that sample.", high=2**31 - 1, live=False)
    detector: DetectorParams = field(default_factory=DetectorParams)
    identity: IdentityParams = field(default_factory=IdentityParams)
    arbiter: ArbiterParams = field(default_factory=ArbiterParams)
    control: ControlParams = field(default_factory=ControlParams)

    @property
    def trackers(self) -> list[str]:
        """Each tracker's name with its options, as `create_tracker` takes it."""
        return list(dict.fromkeys(name.strip() for name in self.tracker.split(",")))


_GROUPS = {item.name for item in fields(Profile) if not item.metadata}


def load_profile(
    source: str | Path = "default", changes: Mapping[str, object] | None = None
) -> Profile:
    """A built-in profile by name, or a YAML file, with `changes` by dotted name on top."""
    path = _BUILT_IN.get(str(source), user_path(source))
    if not path.is_file():
        names = ", ".join(sorted(_BUILT_IN))
        raise ParameterError(f"profile '{source}' is neither a file nor one of {names}")
    settings: dict[str, object] = {}
    for name, value in _flatten(read_mapping(path)):
        if name in settings and str(settings[name]) != str(value):
            both = f"{quoted(settings[name])} and {quoted(value)}"
            raise ParameterError(f"{path}: {quoted(name)} is given twice, as {both}; keep one")
        settings[name] = value
    base = str(settings.pop("base", ""))
    if base and base not in _BUILT_IN:
        raise ParameterError(f"{path}: base must be one of {', '.join(sorted(_BUILT_IN))}")
    try:
        profile = (load_profile(base) if base else Profile()).changed(settings)
    except ParameterError as error:
        raise ParameterError(f"{path}: {error}") from error
    return profile.changed(changes or {})


def _flatten(mapping: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in mapping.items():
        name = f"{prefix}{key}"
        # A group whose lines are all commented out reads as None.
        if value is None and name in _GROUPS:
            continue
        if isinstance(value, dict) and name.count(".") < 3:
            yield from _flatten(value, f"{name}.")
        elif isinstance(value, list) and all(isinstance(item, str) for item in value):
            yield name, ",".join(value)
        else:
            yield name, value
