import copy
import subprocess
import sys

import numpy as np
import pytest
from harness.footage import street

from heel.errors import ModelError
from heel.geometry import Box
from heel.trackers.backbones import (
    LAYERS,
    MID_GREY,
    MODEL,
    STRIDE_PX,
    Backbone,
    Grid,
    channel_gains,
    exposed,
    fetch_backbones,
    unit_cells,
)
from support.stage import WALL


@pytest.mark.filterwarnings("ignore")  # The exporter's.
def test_the_export_gives_timms_features(tmp_path, monkeypatch):
    """On random weights, which need no network."""
    import timm
    import torch

    from heel.trackers import backbone_export

    torch.manual_seed(0)
    image, _ = next(street())
    grid = Grid(320.5, 180.5, STRIDE_PX, 13, 21)  # Whole pixels, so the crop is a slice.
    rgb = exposed(image[100:261, 272:369])[..., ::-1] / 255
    batch = torch.tensor((rgb - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225))
    model = timm.create_model(MODEL).eval()
    monkeypatch.setattr(timm, "create_model", lambda *_, **__: copy.deepcopy(model))
    monkeypatch.setattr(backbone_export, "verify_on_hub", lambda _: None)
    backbone_export.export(str(tmp_path / fetch_backbones()[0].name))
    monkeypatch.setenv("HEEL_MODELS", str(tmp_path))
    seen = []
    for name in LAYERS:
        model.get_submodule(name).register_forward_hook(lambda _, __, out: seen.append(out))
    with torch.no_grad():
        model(batch.float().permute(2, 0, 1)[None])
    shallow, deep = (layer[0].permute(1, 2, 0).numpy() for layer in seen)

    features = Backbone()(image, grid)
    assert [shallow.shape[2], deep.shape[2]] == list(LAYERS.values())
    np.testing.assert_allclose(
        features[..., : shallow.shape[2]], shallow, atol=1e-3 * shallow.std()
    )
    np.testing.assert_allclose(features[::2, ::2, shallow.shape[2] :], deep, atol=1e-3 * deep.std())


@pytest.mark.parametrize("cell_px", [3.0, 8.0])
def test_a_spot_shows_in_the_cell_that_the_grid_names(cell_px):
    grid = Grid.covering(Box(80, 50, 150, 130), cell_px)
    spot = Box.around(grid.cx + 5 * cell_px, grid.cy - 3 * cell_px, 6, 6)
    plain = np.full_like(WALL, 120)
    marked = plain.copy()
    marked[int(spot.y) : int(spot.bottom), int(spot.x) : int(spot.right)] = 255
    backbone = Backbone()
    change = np.linalg.norm((backbone(marked, grid) - backbone(plain, grid))[..., :88], axis=2)
    rows, columns = np.nonzero(change > change.max() / 2)
    cells = Box(*grid.to_cells(np.array(spot)))
    assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx((cells.cx, cells.cy), abs=0.5)


@pytest.mark.parametrize("level", [20, 115, 220])
def test_exposure_is_set_by_the_middle_of_the_crop(level):
    patch = np.full((201, 161, 3), 255, np.uint8)
    patch[50:150, 30:130] = level
    assert exposed(patch)[100, 80, 0] == pytest.approx(255 * MID_GREY, abs=1)


def test_channel_gains_even_out_all_but_a_silent_channel():
    features = np.random.default_rng(0).normal(0, (1, 2, 1e-3), (30, 30, 3))
    deviations = (features * channel_gains(features)).std(axis=(0, 1))
    assert deviations == pytest.approx([1, 1, 0], abs=0.05)


def test_unit_cells_even_out_all_but_an_empty_cell():
    cells = unit_cells(np.array([[[3.0, 4.0], [30.0, 40.0], [0.0, 0.01]]]), 25)
    assert np.linalg.norm(cells[0], axis=1) == pytest.approx([1, 1, 0], abs=0.03)


def test_tracking_does_not_load_torch():
    script = """
import sys, numpy, heel
for name in "rtmdnet", "siamese":
    tracker, image = heel.create_tracker(name), numpy.zeros((60, 80, 3), "uint8")
    tracker.init(image, heel.Box(10, 10, 20, 30))
    tracker.update(image)
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_missing_weights_are_named_with_the_remedy(tmp_path, monkeypatch):
    for folder in "HEEL_MODELS", "HEEL_CACHE", "HF_HUB_CACHE":
        monkeypatch.setenv(folder, str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(ModelError, match=f"^cannot get timm/{MODEL} .*HEEL_MODELS$"):
        fetch_backbones()
    assert not list(tmp_path.rglob("*.onnx"))
