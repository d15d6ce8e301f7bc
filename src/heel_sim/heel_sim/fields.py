"""Read the entries of a scenario or world file, and name the place of any mistake."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import Any

from heel.errors import InputError, unknown_name
from heel.params import Declaration
from heel.paths import user_path

MAX_ITEMS = 200


def built_in(kind: str) -> dict[str, Path]:
    """The `scenario` or `world` files that come with Heel, by name."""
    return {path.stem: path for path in sorted((Path(__file__).parent / f"{kind}s").glob("*.yaml"))}


def locate(kind: str, name: str, beside: Path = Path(), also: Collection[str] = ()) -> Path:
    """`also` are further names, to suggest for a misspelt one."""
    known = built_in(kind)
    path = known.get(name, beside / user_path(name))
    if path.is_file():
        return path
    if path.suffix:
        raise InputError(f"{kind} file {path} does not exist")
    raise unknown_name(kind, name, [*known, *also])


class Fields:
    """One mapping. Values are checked by the same rules as parameters."""

    def __init__(self, content: object, place: str, known: Collection[str]) -> None:
        if not isinstance(content, dict):
            raise InputError(f"{place} must hold 'name: value' entries")
        for key in content:
            if key not in known:
                raise InputError(f"{place}: {unknown_name('entry', str(key), known)}")
        self._content, self.place = content, place

    def __contains__(self, key: str) -> bool:
        return self._content.get(key) is not None

    def raw(self, key: str, default: object = None) -> Any:
        if key not in self and default is None:
            raise InputError(f"{self.place}: '{key}' is missing")
        return self._content[key] if key in self else default

    def number(self, key: str, low: float, high: float, default: float | None = None) -> float:
        return self.checked(key, self.raw(key, default), low, high)

    def whole(self, key: str, low: int, high: int, default: int | None = None) -> int:
        return int(self._accept(key, self.raw(key, default), 0, low, high))

    def flag(self, key: str, default: bool) -> bool:
        return bool(self._accept(key, self.raw(key, default), default))

    def text(self, key: str, default: str | None = None, choices: Collection[str] = ()) -> str:
        return str(self._accept(key, self.raw(key, default), "", choices=tuple(choices)))

    def numbers(self, key: str, count: int, low: float, high: float) -> list[float]:
        given = self.raw(key)
        if not isinstance(given, list) or len(given) != count:
            raise InputError(f"{self.place}: {key} must be a list of {count} numbers")
        return [self.checked(key, item, low, high) for item in given]

    def span(
        self, key: str, low: float, high: float, default: tuple[float, float]
    ) -> tuple[float, float]:
        """A number, or `[least, most]` for the seed to choose from."""
        if key not in self:
            return default
        if isinstance(self.raw(key), list):
            least, most = sorted(self.numbers(key, 2, low, high))
            return least, most
        return self.number(key, low, high), self.number(key, low, high)

    def items(self, key: str, most: int = MAX_ITEMS) -> list[Any]:
        given = self.raw(key, [])
        if not isinstance(given, list) or len(given) > most:
            raise InputError(f"{self.place}: {key} must be a list of at most {most} items")
        return given

    def group(self, key: str, known: Collection[str]) -> Fields:
        return Fields(self.raw(key), f"{self.place}, {key}", known)

    def groups(self, key: str, known: Collection[str], most: int = MAX_ITEMS) -> list[Fields]:
        return [
            Fields(item, f"{self.place}, {key}[{index}]", known)
            for index, item in enumerate(self.items(key, most))
        ]

    def checked(self, key: str, given: object, low: float, high: float) -> float:
        return float(self._accept(key, given, 0.0, low, high))

    def _accept(
        self,
        key: str,
        given: object,
        kind: Any,
        low: float = 0,
        high: float = 0,
        choices: tuple[str, ...] = (),
    ) -> Any:
        if isinstance(given, list | dict):
            raise InputError(f"{self.place}: {key} must be a single value")
        return Declaration(kind, "", "", low, high, choices, False).accept(
            f"{self.place}: {key}", given
        )
