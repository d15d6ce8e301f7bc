import hashlib
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
import pytest
from harness.footage import street

from heel.detection import weights
from heel.detection.detector import Detector
from heel.detection.params import DetectorParams
from heel.errors import DownloadError, HeelError, MissingLibraryError, ModelError
from heel.geometry import Box
from heel.models import store
from heel.models.runtime import Network


def detector(model, **params):
    if model == weights.YOLO and not store.find(f"{model}.pt"):
        pytest.skip("needs yolo11n.pt in HEEL_MODELS")
    return Detector(DetectorParams(model=model, **params))


def bus():
    return cv2.imread(str(Path(find_spec("ultralytics").origin).parent / "assets" / "bus.jpg"))


@pytest.mark.parametrize("model", [weights.YOLO, weights.DETR])
def test_a_man_is_found_in_the_frame_and_in_a_crop_that_overhangs_it(model):
    image, man = next(street())
    found = detector(model)
    for region, side in ((None, 416), (man.grown(3, 1.7), 416)):
        assert max(man.iou(item.box) for item in found.detect(image, region, side)) > 0.75
    assert found.detect(image, Box(900, 0, 50, 50)) == []


def test_other_classes_are_found_by_name():
    assert detector("auto", label="bus").detect(bus(), side=416)[0].box.w > 600
    with pytest.raises(HeelError, match="did you mean 'bus'"):
        detector("auto", label="buss")


def test_the_sparse_export_finds_all_that_ultralytics_own_does(tmp_path):
    sparse = {label: detector(weights.YOLO, label=label) for label in ("person", "bus")}
    assert Network(sparse["bus"].path).other_inputs == ["label", "min_score"]
    shutil.copyfile(store.find("yolo11n.pt"), tmp_path / "plain.pt")
    make = "YOLO('plain.pt').export(format='onnx', dynamic=True, simplify=False)"
    quiet = {**os.environ, **store.quiet_environment(tmp_path)}
    command = [sys.executable, "-c", f"from ultralytics import YOLO; {make}"]
    subprocess.check_output(command, cwd=tmp_path, env=quiet)
    for label, ours in sparse.items():
        plain = detector(str(tmp_path / "plain.onnx"), label=label)
        # Small inputs put the cells that score on the border of their map.
        for region, side in ((None, 416), (None, 64), (Box(40, 390, 210, 520), 96)):
            found, expected = (
                np.array([[*item.box, item.score] for item in each.detect(bus(), region, side)])
                for each in (ours, plain)
            )
            assert found == pytest.approx(expected, abs=2e-3)
        assert ours.detect(bus(), side=416)
        assert ours.detect(np.zeros((90, 160, 3), np.uint8), side=32) == []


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


def test_an_earlier_releases_export_serves_until_a_new_one_can_be_made(downloads, monkeypatch):
    def lack_torch(*_):
        raise MissingLibraryError("No module named 'torch'")

    earlier = store.cache_path(f"yolo11n.{hashlib.sha256(b'').hexdigest()[:12]}.onnx")
    earlier.parent.mkdir()
    earlier.touch()
    monkeypatch.setattr(store, "export", lack_torch)
    assert weights.locate("auto") == earlier
    store.cache_path("yolo11n.pt").touch()
    assert weights.locate("auto") == earlier
    monkeypatch.setattr(store, "export", lambda function, source, target: target.touch())
    assert not weights.locate("auto").match("yolo11n.*.onnx")
    assert not downloads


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
