"""The files in config/, which heel_bringup installs."""

from pathlib import Path

from ament_index_python.packages import PackageNotFoundError, get_package_share_path

from heel.errors import InputError, ParameterError, unknown_name
from heel.paths import user_path
from heel.yaml_file import read_mapping


def config_dir() -> Path:
    try:
        return Path(get_package_share_path("heel_bringup")) / "config"
    except PackageNotFoundError as error:
        raise InputError("heel_bringup is not built, or its workspace is not sourced") from error


def load_preset(kind: str, name: str) -> tuple[dict[str, str], dict[str, object]]:
    """A camera's or base's remapped topics and settings, by the preset's name or from a file."""
    known = {path.stem: path for path in (config_dir() / f"{kind}s").glob("*.yaml")}
    path = known.get(name, user_path(name))
    if not path.is_file():
        raise unknown_name(f"{kind} preset", name, known)
    settings = read_mapping(path)
    remaps = settings.pop("topics", None) or {}
    if not isinstance(remaps, dict) or not all(isinstance(to, str) for to in remaps.values()):
        raise ParameterError(f"{path}: topics must hold 'name: new/name' lines")
    return remaps, settings
