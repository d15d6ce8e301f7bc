"""The appearance memory's parameters."""

from dataclasses import dataclass

from heel.params import Params, param


@dataclass(frozen=True)
class IdentityParams(Params):
    retired = ("short_term",)

    descriptor: str = param(
        "auto",
        "What describes appearance. `auto` is OSNet for people if available, else colour.",
        choices=("auto", "osnet", "colour"),
        live=False,
    )
    long_term: int = param(
        40, "Views of the target kept for their variety.", low=1, high=500, live=False
    )
    others: int = param(96, "Views of other people kept to learn against.", high=500, live=False)
