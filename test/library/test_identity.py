import importlib.util
from pathlib import Path

import numpy as np
import pytest
from harness.footage import street
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from heel.arbiter.camera_motion import CameraMotion
from heel.arbiter.gallery import Gallery, Similarity, Views
from heel.arbiter.kalman import BoxFilter
from heel.arbiter.likelihood import fitted_models
from heel.arbiter.observation import observe
from heel.camera import Intrinsics
from heel.detection import osnet
from heel.detection.colour import ColourStripes
from heel.detection.identity_params import IdentityParams
from heel.detection.light import grey_world_gains
from heel.evaluation import fitting
from heel.geometry import Box
from heel.models.runtime import Network
from heel.trackers.pan import PanMeter
from heel.types import Detection, Detections, Odometry, Track
from support.scripted_scene import SIZE, appearance

SHARES = st.floats(0, 1)


def test_a_full_gallery_keeps_its_variety_and_its_newest_view():
    rng, views = np.random.default_rng(0), Views(10)
    views.add(rare := appearance(1, rng))
    for _ in range(200):
        views.add(newest := appearance(2, rng))
    assert len(views) == 10
    assert [views.nearest(rare), views.nearest(newest)] == pytest.approx([1, 1])


def test_a_gallery_compares_with_the_target_and_with_the_nearest_other():
    rng, gallery = np.random.default_rng(0), Gallery(IdentityParams())
    gallery.target.add(appearance(1, rng))
    assert gallery.similarity(appearance(2, rng)).rival == 0
    for who in (2, 3):
        gallery.others.add(appearance(who, rng))
    mine, theirs = (gallery.similarity(appearance(who, rng)) for who in (1, 3))
    assert min(mine.target, theirs.rival) > 0.85 > 0.6 > max(mine.rival, theirs.target)


@given(st.sampled_from(["osnet", "colour"]), SHARES, SHARES, SHARES, SHARES)
def test_evidence_rises_with_similarity_and_falls_with_a_rival(name, target, rival, visible, step):
    ratio = fitted_models()[name].log_ratio
    now = ratio(Similarity(target, rival), visible)
    assert ratio(Similarity(target + step, rival), visible) >= now - 1e-9
    assert ratio(Similarity(target, rival + step), visible) <= now + 1e-9
    assert abs(now) <= abs(ratio(Similarity(target, rival), 1.0)) + 1e-9


@given(st.sampled_from(["osnet", "colour"]), SHARES, SHARES)
def test_being_unlike_the_known_strangers_is_no_evidence_for_the_target(name, target, rival):
    model = fitted_models()[name]
    assert model.log_ratio(Similarity(min(target, model.even), rival), 1.0) <= 0


@pytest.mark.parametrize("name", ["osnet", "colour"])
def test_a_fair_match_counts_for_a_young_gallery_and_not_for_a_full_one(name):
    young, full = (fitted_models()[name].log_ratio(Similarity(0.73, 0, n), 1.0) for n in (2, 40))
    assert young > 1 > 0 > full


def test_a_scene_that_was_fitted_on_has_a_fit_without_it():
    assert fitted_models("mall") != fitted_models() == fitted_models("my corridor")


def test_the_fit_is_scikit_learns_balanced_logistic_regression():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(400, 3))
    labels = rows @ [2, -1, 0.5] + rng.logistic(size=400) > 1.5
    options = {"fit_intercept": False, "class_weight": "balanced", "tol": 1e-9}
    reference = LogisticRegression(C=1 / fitting.RIDGE, **options).fit(rows, labels)
    assert fitting.logistic_regression(rows, labels) == pytest.approx(reference.coef_[0], abs=1e-4)


@given(st.floats(-300, 300), st.floats(0.05, 0.3))
def test_the_filter_learns_any_steady_speed_and_doubts_more_as_it_waits(speed, step):
    def box(time):
        return Box(300 + speed * time, 50, 70, 200)

    walker = BoxFilter(0.0, box(0))
    for look in range(1, 21):
        walker.update(look * step, box(look * step), 1.0)
    soon, late = (20 * step + wait for wait in (0.2, 2.0))
    assert walker.predict(soon).box == pytest.approx(box(soon), abs=2)
    assert walker.predict(soon).log_ratio(box(soon)) > walker.predict(late).log_ratio(box(late))


def test_a_nearer_person_or_an_edge_hides_part_of_a_body():
    boxes = Box(200, 60, 70, 200), Box(235, 20, 100, 300), Box(620, 60, 20, 200)
    found = Detections(0, Box(0, 0, *SIZE), tuple(Detection(box, 0.9) for box in boxes))
    behind, front, leg = observe(found, SIZE)
    assert (behind.visible, front.visible) == pytest.approx((0.5, 1))
    assert leg.visible < 0.2
    assert leg.body() == pytest.approx((620, 60, 70, 200))


def test_the_image_gives_the_cameras_pan():
    meter, footage = PanMeter(), list(street(25))
    pans = [meter.add(image) for image, _ in footage]
    assert pans[-1] == pytest.approx((footage[-1][1].x - footage[0][1].x, 0), abs=20)
    assert abs(pans[-1][0]) > 100


def test_the_frames_between_two_measurements_keep_the_pans_speed():
    meter, footage = PanMeter(), list(street(16))
    pans = [meter.follow(image, index / 30)[0] for index, (image, _) in enumerate(footage)]
    assert np.diff(pans)[2:] == pytest.approx(np.diff([box.x for _, box in footage])[2:], abs=4)


@pytest.mark.parametrize(("age_sec", "expected"), [(0.0, 64), (5.0, 7)])
def test_fresh_odometry_gives_the_pan_before_the_image_does(age_sec, expected):
    motion, camera = CameraMotion(), Intrinsics.from_fov(SIZE, 1.0)
    for stamp, yaw, pan in ((0.0, np.pi - 0.05, 0), (0.1, 0.05 - np.pi, 7)):
        track = Track("t", stamp, SIZE, None, 0, pan=(pan, 0))
        motion.add(track, Odometry(stamp - age_sec, 0, 0, yaw), camera)
    assert motion.at(0.1) == pytest.approx((expected, 0))


def embed(image, box, descriptor=None):
    return (descriptor or ColourStripes()).embed(image, box, grey_world_gains(image))


def test_colour_tells_a_man_who_has_moved_from_his_neighbour():
    (first, box), *_, (last, moved) = street(30)
    neighbour, known = Box(box.x + 76, box.y + 3, 55, 200), embed(first, box)
    assert np.linalg.norm(known) == pytest.approx(1, abs=1e-5)
    assert known @ embed(last, moved) > 0.9 > 0.8 > known @ embed(first, neighbour)
    assert np.isfinite(embed(np.zeros_like(first), box)).all()


def test_colour_ignores_the_light_and_relative_colour_a_shadow_too():
    (image, box), relative = next(street()), ColourStripes(relative=True)
    assert embed(image, box) @ embed((image * (0.36, 0.48, 0.6)).astype(np.uint8), box) > 0.99
    shaded = image.copy()
    shaded[int(box.y) : int(box.bottom), int(box.x) : int(box.right)] //= 2
    assert embed(image, box, relative) @ embed(shaded, box, relative) > 0.97
    assert embed(image, box) @ embed(shaded, box) < 0.9


def test_the_export_of_osnet_agrees_with_its_authors_definition(tmp_path, monkeypatch):
    import torch

    # The package's own __init__ imports its whole training stack.
    source = Path(importlib.util.find_spec("torchreid").origin).parent / "reid/models/osnet.py"
    spec = importlib.util.spec_from_file_location("reference_osnet", source)
    spec.loader.exec_module(reference := importlib.util.module_from_spec(spec))
    torch.manual_seed(0)
    model, images = reference.osnet_x0_25(pretrained=False), torch.randn(4, 3, 256, 128)
    with torch.no_grad():
        for _ in range(20):
            model(images)  # Gives the batch norms statistics that are not the identity.
        expected = model.eval()(images).numpy()
    torch.save(model.state_dict(), tmp_path / osnet.WEIGHTS)
    monkeypatch.setenv("HEEL_MODELS", str(tmp_path))
    monkeypatch.setenv("HEEL_CACHE", str(tmp_path / "cache"))
    assert expected.std() > 0.05
    assert Network(osnet.fetch_osnet())(images.numpy())[0] == pytest.approx(expected, abs=2e-3)
