"""A YOLO that regresses boxes only at the cells that score, and only for one class.

Its boxes and scores are the plain model's. It loads torch, so only an export imports it.
"""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as f
from ultralytics.nn.modules import C2f, C3k2, Conv, Detect


def sparse_copy(model: Any) -> "SparseYolo | None":
    """None unless `model` has the detection head of YOLOv3u to YOLO12, and the two agree."""
    head = model.model[-1]
    if type(head) is not Detect or head.end2end or not all(map(_is_plain, head.cv2)):
        return None
    sparse, images = SparseYolo(deepcopy(model)), torch.rand(1, 3, 128, 192)
    with torch.no_grad():
        expected = model.float().eval()(images)[0][:, :5]
        found = sparse(images, torch.tensor([0]), torch.tensor(0.0))
    return sparse if torch.allclose(found, expected, rtol=1e-3, atol=0.05) else None


def _is_plain(branch: Any) -> bool:
    return [type(layer) for layer in branch] == [Conv, Conv, torch.nn.Conv2d] and all(
        (layer.conv.kernel_size, layer.conv.groups) == ((3, 3), 1) for layer in branch[:2]
    )


class SparseYolo(torch.nn.Module):
    """It takes over `model`. Its output has a column a cell: cx, cy, w, h and the score."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model.float().eval().fuse(verbose=False).requires_grad_(False)
        self.head = model.model[-1]
        self.head.forward = lambda levels: levels
        for block in model.modules():
            if type(block) in (C2f, C3k2):
                block.forward = _Unsplit(block).forward

    def forward(self, images: Tensor, label: Tensor, min_score: Tensor) -> Tensor:
        head, levels = self.head, []
        for level, features in enumerate(self.model(images)):
            scores = _class_scores(head.cv3[level], features, label)
            # Each level keeps its best cell, as not every kernel takes an empty tensor.
            least = torch.minimum(min_score, scores.max())
            cells, bins = _regress(head.cv2[level], features, scores, least)
            chosen = scores.flatten()[cells[:, 0] * scores.shape[3] + cells[:, 1], None]
            levels.append((cells, bins, chosen, torch.full_like(chosen, float(head.stride[level]))))
        cells, bins, scores, strides = (torch.cat(parts) for parts in zip(*levels, strict=True))
        return torch.cat([_decode(cells, bins, head.reg_max) * strides, scores], 1).T[None]


def _class_scores(branch: Any, features: Tensor, label: Tensor) -> Tensor:
    """One class's map, of shape (1, 1, height, width)."""
    last = branch[-1]
    return f.conv2d(branch[:-1](features), last.weight[label], last.bias[label]).sigmoid()


def _regress(branch: Any, features: Tensor, scores: Tensor, least: Tensor) -> tuple[Tensor, Tensor]:
    """The row and column of each cell that scores, and the box branch's output there.

    The second 3x3 layer reads the first's output only beside those cells, so the first is
    computed only there. Each map is a table with a row of channels a cell, and a border of zeros.
    """
    first, second, last = branch
    bordered = f.pad(features.permute(0, 2, 3, 1), (0, 0, 1, 1, 1, 1))
    table, width = bordered.reshape(-1, first.conv.in_channels), bordered.shape[2]
    window = (torch.arange(3)[:, None] * width + torch.arange(3)).flatten()

    def windows(wanted: Tensor) -> tuple[Tensor, Tensor]:
        cells = (wanted >= least).nonzero()[:, 2:]
        return cells, cells[:, :1] * width + cells[:, 1:] + window

    _, near = windows(f.max_pool2d(scores, 3, stride=1, padding=1))
    hidden = table.new_zeros(table.shape[0], first.conv.out_channels)
    hidden[near[:, 4]] = _convolve(first, table[near])
    cells, around = windows(scores)
    return cells, f.linear(_convolve(second, hidden[around]), last.weight.flatten(1), last.bias)


def _convolve(layer: Any, patches: Tensor) -> Tensor:
    kernel = layer.conv.weight.permute(0, 2, 3, 1).flatten(1)
    result: Tensor = layer.act(f.linear(patches.flatten(1), kernel, layer.conv.bias))
    return result


def _decode(cells: Tensor, bins: Tensor, count: int) -> Tensor:
    """In cells. The distance to each side is the mean of a softmax over `count` bins."""
    sides = bins.reshape(-1, 4, count).softmax(2) @ torch.arange(float(count))
    before, after = sides[:, :2], sides[:, 2:]
    return torch.cat([cells.flip(1) + 0.5 + (after - before) / 2, before + after], 1)


class _Unsplit(torch.nn.Module):
    """A C2f block that computes its two halves apart.

    Splitting one tensor makes ONNX Runtime leave its blocked layout, and enter it again.
    """

    def __init__(self, block: Any) -> None:
        super().__init__()
        self.block = block
        first = block.cv1.conv
        self.halves = list(zip(first.weight.chunk(2), first.bias.chunk(2), strict=True))

    def forward(self, x: Tensor) -> Tensor:
        parts = [self.block.cv1.act(f.conv2d(x, *half)) for half in self.halves]
        for layer in self.block.m:
            parts.append(layer(parts[-1]))
        joined: Tensor = self.block.cv2(torch.cat(parts, 1))
        return joined
