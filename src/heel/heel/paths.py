"""Paths as users type them."""

import os
from pathlib import Path


def user_path(path: str | Path) -> Path:
    """With `~` expanded. `~name` stays as it is if there is no such user, as in a shell."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
