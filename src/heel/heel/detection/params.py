"""The detector's parameters."""

from dataclasses import dataclass

from heel.params import Params, param


@dataclass(frozen=True)
class DetectorParams(Params):
    model: str = param(
        "auto",
        "A YOLO name or file, a Hugging Face name or folder, or `none`. `auto` is YOLO11n, or DETR "
        "where that is not available.",
        live=False,
    )
    label: str = param("person", "The detector's class to follow, such as `dog`.", live=False)
    min_score: float = param(0.2, "Weaker detections are dropped.", low=0.01, live=False)
