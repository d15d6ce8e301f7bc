"""Load a tracker class that a user wrote."""

import inspect
import sys
from importlib import import_module
from pathlib import Path

from heel.errors import ParameterError
from heel.paths import user_path
from heel.trackers.base import Tracker


def load_class(module_name: str, class_name: str) -> type[Tracker]:
    """From an installed module, one in the working folder, or the path of a `.py` file."""
    name, folder = f"tracker {module_name}:{class_name}", Path.cwd()
    if module_name.endswith(".py"):
        file = user_path(module_name).absolute()
        module_name, folder = file.stem, file.parent
    # Last on the path, the folder cannot hide a library.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    try:
        module = import_module(module_name)
    except Exception as error:  # Importing runs the user's code, which may raise anything.
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise ParameterError(f"{name} cannot be imported: {cause}") from error
    kind = getattr(module, class_name, None)
    if kind is None:
        place = getattr(module, "__file__", None) or module_name
        raise ParameterError(f"{name}: {place} has no '{class_name}'")
    if not (isinstance(kind, type) and issubclass(kind, Tracker)):
        raise ParameterError(f"{name} must be a subclass of heel.trackers.base.Tracker")
    if inspect.isabstract(kind):
        raise ParameterError(f"{name} must define {' and '.join(sorted(kind.__abstractmethods__))}")
    return kind
