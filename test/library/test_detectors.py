import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import cv2
import pytest
from harness.footage import street

from heel.detection import weights
from heel.detection.detector import Detector
from heel.detection.params import DetectorParams
from heel.errors import DownloadError, HeelError, ModelError
from heel.geometry import Box
from heel.models import store


def detector(model, **params):
    if model == weights.YOLO and not store.find(f"{model}.pt"):
        pytest.skip("needs yolo11n.pt in HEEL_MODELS")
    return Detector(DetectorParams(model=model, **params))


@pytest.mark.parametrize("model", [weights.YOLO, weights.DETR])
def test_a_man_is_found_in_the_frame_and_in_a_crop_that_overhangs_it(model):
    image, man = next(street())
    found = detector(model)
    for region, side in ((None, 416), (man.grown(3, 1.7), 416)):
        assert max(man.iou(item.box) for item in found.detect(image, region, side)) > 0.75
    assert found.detect(image, Box(900, 0, 50, 50)) == []


def test_other_classes_are_found_by_name():
    photo = cv2.imread(str(Path(find_spec("ultralytics").origin).parent / "assets" / "bus.jpg"))
    assert detector("auto", label="bus").detect(photo, side=416)[0].box.w > 600
    with pytest.raises(HeelError, match="did you mean 'bus'"):
        detector("auto", label="buss")


@pytest.mark.parametrize("design", ["yolov3-tiny", "yolo26n"])
def test_a_yolo_file_exports_and_gives_ultralytics_own_boxes(tmp_path, monkeypatch, design):
    """Random weights. The first design shares yolov3u's head, and the second needs no NMS.

    The first is also exported by Ultralytics itself, with NMS built in.
    """
    monkeypatch.setenv("HEEL_CACHE", str(tmp_path / "cache"))
    image = cv2.resize(next(street())[0], (320, 192))
    cv2.imwrite(str(tmp_path / "image.png"), image)
    make = f"""
import torch, ultralytics
torch.manual_seed(0)
model = ultralytics.YOLO("{design}.yaml")
for layer in model.model.modules():
    if isinstance(layer, torch.nn.Conv2d) and layer.weight.requires_grad:
        torch.nn.init.kaiming_normal_(layer.weight)
head = model.model.model[-1]
for branch in getattr(head, "one2one_cv3", head.cv3):
    branch[-1].bias.data[0] = 1
model.save("my own.pt")
if not model.model.end2end:
    ultralytics.YOLO("my own.pt").export(format="onnx", nms=True, imgsz=(192, 320), simplify=False)
found = ultralytics.YOLO("my own.pt")("image.png", imgsz=320, classes=[0], verbose=False)[0].boxes
print(*found.xywh[0].tolist(), float(found.conf[0]))
"""
    quiet = {**os.environ, **store.quiet_environment(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", make], cwd=tmp_path, env=quiet)
    *box, score = map(float, printed.splitlines()[-1].split())
    exported = detector(str(tmp_path / "my own.pt"), label="0")
    assert exported.detect(image, Box(0, 0, 40, 190), side=96)
    with_nms = [detector(str(path), label="0") for path in tmp_path.glob("*.onnx")]
    assert len(with_nms) == (design == "yolov3-tiny")
    for each in (exported, *with_nms):
        best = each.detect(image, side=320)[0]
        assert best.score == pytest.approx(score, abs=1e-3)
        assert best.box.iou(Box.around(*box)) > 0.99


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """An empty cache that holds only a stand-in for DETR, on a machine with no network."""
    tried = []

    def refuse(url, path):
        tried.append(url)
        raise DownloadError(f"cannot download {url}")

    monkeypatch.setenv("HEEL_CACHE", str(tmp_path))
    monkeypatch.setenv("HEEL_MODELS", str(tmp_path))
    monkeypatch.setattr(store, "download", refuse)
    (tmp_path / "facebook--detr-resnet-50.onnx").touch()
    return tried


def test_the_default_falls_back_to_detr_and_does_not_wait_for_github_again(downloads, caplog):
    assert "detr" in weights.locate("auto").name
    assert caplog.text.count("yolo11n is not available") == 1
    weights.locate("auto")
    assert len(downloads) == 1
    Path(os.environ["HEEL_MODELS"], "yolo11n.onnx").touch()
    assert weights.locate("auto").name == "yolo11n.onnx"


def test_a_model_that_was_named_is_never_swapped(downloads):
    with pytest.raises(ModelError, match=r"yolov3u\.pt"):
        weights.locate("yolov3")


@pytest.mark.parametrize("name", ["broken.onnx", "broken.pt", "missing/model.pt", "what"])
def test_a_bad_model_gets_one_line_that_names_it(downloads, tmp_path, name):
    for broken in ("broken.onnx", "broken.pt"):
        (tmp_path / broken).write_text("not a model")
    with pytest.raises(ModelError, match=name) as error:
        detector(name)
    assert "\n" not in str(error.value)
    assert not list(tmp_path.glob("models/*.onnx"))
