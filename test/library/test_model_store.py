import hashlib
import logging
import sys

import numpy as np
import onnx
import pytest

from heel.detection import osnet, weights
from heel.errors import MissingLibraryError, ModelError
from heel.models import checksums, store
from heel.models.runtime import Network
from heel.trackers import backbones
from heel.trackers.opencv import fetch_nano


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.delenv("HEEL_MODELS", raising=False)
    monkeypatch.setenv("HEEL_CACHE", str(tmp_path / "cache"))
    store.cache_path("").mkdir(parents=True)


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Answers every download with the same bytes, and lists what was asked for."""
    asked = []
    (tmp_path / "served").write_bytes(b"weights")

    def urlopen(url, timeout):
        asked.append(url)
        response = (tmp_path / "served").open("rb")
        response.length = 0
        return response

    monkeypatch.setattr("urllib.request.urlopen", urlopen)
    return asked


@pytest.mark.parametrize("fetch", [lambda: weights.locate("auto"), osnet.fetch_osnet, fetch_nano])
def test_a_download_that_is_not_the_pinned_file_is_refused_and_not_kept(site, fetch):
    with pytest.raises(ModelError, match=f"has SHA-256 {hashlib.sha256(b'weights').hexdigest()}"):
        fetch()
    assert {path.suffix for path in store.cache_path("").rglob("*.*")} == {".lock"}


def test_the_pinned_file_is_kept(site, monkeypatch):
    for part in ("head", "backbone"):
        pinned = hashlib.sha256(b"weights").hexdigest()
        monkeypatch.setitem(checksums.SHA256, f"nanotrack_{part}_sim.onnx", pinned)
    assert fetch_nano().read_bytes() == b"weights"


@pytest.mark.parametrize("repository", [weights.DETR, f"timm/{backbones.MODEL}"])
def test_weights_from_hugging_face_are_checked_too(site, tmp_path, monkeypatch, repository):
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_: tmp_path / "served")
    checksums.verify_on_hub("someone/else")
    with pytest.raises(ModelError, match=f"{repository} has SHA-256"):
        checksums.verify_on_hub(repository)


def test_without_torch_the_exported_models_serve_and_nothing_is_downloaded(site, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    built = store.cache_path("facebook--detr-resnet-50.onnx")
    built.touch()
    assert weights.locate("auto") == built
    assert store.fetch_optional(osnet.NAME, osnet.fetch_osnet) is None
    store.cache_path("yolo11n.0123.onnx").touch()
    assert weights.locate("auto").name == "yolo11n.0123.onnx" and not site


def test_weights_that_cannot_be_exported_here_are_an_error_only_if_named(tmp_path, monkeypatch):
    (tmp_path / "onnx.py").write_text("raise ModuleNotFoundError(\"No module named 'onnx'\")")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    store.cache_path("facebook--detr-resnet-50.onnx").touch()
    store.cache_path("yolo11n.pt").touch()
    assert "detr" in weights.locate("auto").name
    with pytest.raises(MissingLibraryError, match="No module named 'onnx'; install it, or run"):
        weights.locate("yolo11n")


def test_a_network_logs_its_provider_once_and_names_an_input_that_it_refuses(tmp_path, caplog):
    text = '<ir_version: 8, opset_import: ["" : 17]> g (float[2] x) => (float[2] y) { y = Neg(x) }'
    onnx.save(onnx.parser.parse_model(text), tmp_path / "minus.onnx")
    with caplog.at_level(logging.INFO):
        network, _ = Network(tmp_path / "minus.onnx"), Network(tmp_path / "minus.onnx")
    [line] = caplog.messages
    assert line.startswith("minus.onnx runs on ") and line.endswith("ExecutionProvider")
    assert network(np.ones(2, np.float32))[0].tolist() == [-1, -1]
    with pytest.raises(ModelError, match=r"minus\.onnx cannot run .*Expected: 2"):
        network(np.ones(1, np.float32))
