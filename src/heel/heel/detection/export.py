"""Export detectors to ONNX. These run in a child process, as they load torch."""

import shutil
from pathlib import Path

import onnx
import torch

from heel.models.checksums import verify_on_hub

_OPSET = 17

# DETR was trained on large images, and finds little in a smaller input than this.
_MIN_SIDE = 320


def yolo(weights: str, target: str) -> None:
    from ultralytics import YOLO

    from heel.detection.sparse_yolo import sparse_copy

    # Ultralytics writes beside the weights, whose folder may be read-only.
    copy = shutil.copyfile(weights, Path(target).with_name("weights.pt"))
    model = YOLO(copy)
    if sparse := sparse_copy(model.model):
        inputs = {
            "images": torch.zeros(1, 3, 256, 448),
            "label": torch.tensor([0]),
            "min_score": torch.tensor(0.0),
        }
        _write(sparse, inputs, target, {"names": repr(model.names)})
        return
    written = model.export(format="onnx", dynamic=True, simplify=False, opset=_OPSET, device="cpu")
    Path(written).replace(target)


def hugging_face(name: str, target: str) -> None:
    """Wrap a DETR-like model so that its input and output are those of a YOLO."""
    from transformers import AutoImageProcessor, AutoModelForObjectDetection

    verify_on_hub(name)
    processor = AutoImageProcessor.from_pretrained(name)
    model = AutoModelForObjectDetection.from_pretrained(name, attn_implementation="eager").eval()
    labels = model.config.id2label
    mean = torch.tensor(processor.image_mean).view(1, 3, 1, 1)
    deviation = torch.tensor(processor.image_std).view(1, 3, 1, 1)

    class AsYolo(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, images: torch.Tensor) -> torch.Tensor:
            found = self.model((images - mean) / deviation if processor.do_normalize else images)
            # DETR has an extra "no object" class and a softmax; its successors use sigmoids.
            has_empty_class = found.logits.shape[-1] > len(labels)
            scores = found.logits.softmax(-1) if has_empty_class else found.logits.sigmoid()
            height, width = torch.onnx.operators.shape_as_tensor(images)[2:].float()
            boxes = found.pred_boxes * torch.stack([width, height, width, height])
            return torch.cat([boxes, scores], dim=-1).transpose(1, 2)

    fixed = processor.size.get("height") is not None
    shape = (processor.size["height"], processor.size["width"]) if fixed else (256, 416)
    metadata = {"names": repr(labels), "min_side": str(_MIN_SIDE)}
    _write(AsYolo(), {"images": torch.zeros(1, 3, *shape)}, target, metadata, fixed=fixed)


def _write(
    model: torch.nn.Module,
    inputs: dict[str, torch.Tensor],
    target: str,
    metadata: dict[str, str],
    *,
    fixed: bool = False,
) -> None:
    torch.onnx.export(
        model.eval(),
        tuple(inputs.values()),
        target,
        input_names=list(inputs),
        dynamic_axes=None if fixed else {"images": {2: "height", 3: "width"}},
        opset_version=_OPSET,
        dynamo=False,
    )
    exported = onnx.load(target)
    onnx.helper.set_model_props(exported, {"task": "detect", **metadata})
    onnx.save(exported, target)
