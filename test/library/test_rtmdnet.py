import numpy as np
import pytest
from harness.footage import street

from heel import create_tracker
from heel.geometry import Box, ious
from heel.trackers.rtmdnet.classifier import Classifier
from heel.trackers.rtmdnet.features import COMPONENTS, Projection
from heel.trackers.rtmdnet.kernels import descend, roi_features
from heel.trackers.rtmdnet.regression import BoxRegressor
from heel.trackers.rtmdnet.samples import Memory, augmented, regression_boxes
from support.stage import SCREEN, START, TARGET, WALL, moved, paste, pattern, scene


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("box", "samples_a_bin"),
    [
        ((2.3, 4.1, 8.2, 6.6), 1),
        ((5.5, 7.2, 1.5, 2.0), 1),
        ((1.7, 3.4, 15.1, 13.3), 2),
        ((-0.9, -0.6, 20.0, 22.9), 3),
    ],
)
def test_roi_features_are_torchvisions(rng, box, samples_a_bin):
    import torch
    from torchvision.ops import roi_align

    features, box = rng.standard_normal((24, 20, 5), np.float32), Box(*box)
    corners = torch.tensor([[0, box.x, box.y, box.right, box.bottom]])
    batch = torch.tensor(features).permute(2, 0, 1)[None]
    # torchvision has zeros beyond the map, so it gets a map with the edges repeated.
    batch = torch.nn.functional.pad(batch, (2, 2, 2, 2), mode="replicate")
    corners[:, 1:] += 2
    bins = roi_align(batch, corners, 7, sampling_ratio=samples_a_bin, aligned=True)
    pooled = torch.nn.functional.max_pool2d(bins, 3, 2).permute(0, 2, 3, 1).reshape(1, -1)
    np.testing.assert_allclose(roi_features(features, np.array([box])), pooled, atol=1e-4)


def test_gradients_are_torchs(rng):
    import torch

    centre, batch = rng.standard_normal(10, np.float32), rng.standard_normal((12, 10), np.float32)
    labels, dropout = rng.integers(2, size=12), 2 * rng.integers(2, size=(2, 12, 6))
    classifier = Classifier(centre, 6, rng)
    for bias in classifier.biases:
        bias += rng.normal(0, 0.3, bias.shape)
    tensors = [torch.tensor(a, requires_grad=True) for a in classifier.weights + classifier.biases]
    w4, w5, w6, b4, b5, b6 = tensors
    hidden = torch.relu(torch.tensor(batch - centre) @ w4 + b4) * torch.tensor(dropout[0])
    hidden = torch.relu(hidden @ w5 + b5) * torch.tensor(dropout[1])
    torch.nn.functional.cross_entropy(hidden @ w6 + b6, torch.tensor(labels)).backward()
    for ours, theirs in zip(classifier.gradients(batch, labels, dropout), tensors, strict=True):
        np.testing.assert_allclose(ours, theirs.grad, atol=1e-6)


def test_the_optimiser_is_torchs_sgd(rng):
    import torch

    weights, velocity = rng.standard_normal(9, np.float32), np.zeros(9, np.float32)
    theirs = torch.tensor(weights)
    optimiser = torch.optim.SGD([theirs], lr=0.1, momentum=0.9, weight_decay=0.05)
    for gradient in rng.standard_normal((4, 9), np.float32):
        descend(weights, velocity, gradient, 0.1, 0.9, 0.05)
        theirs.grad = torch.tensor(gradient)
        optimiser.step()
    np.testing.assert_allclose(weights, theirs, atol=1e-6)


def test_mining_learns_a_rare_look_alike_that_random_negatives_miss(rng):
    def cluster(count, *centre):
        return (np.pad(centre, (0, 6)) + rng.normal(0, 0.1, (count, 8))).astype(np.float32)

    positives, look_alikes = cluster(100, 3, 0), cluster(20, 3, 2)
    negatives = np.vstack([cluster(1980, -3, 0), look_alikes])
    scores = {}
    for pool in 2000, 96:  # A pool of one batch leaves nothing to choose.
        classifier = Classifier(negatives.mean(axis=0), 32, np.random.default_rng(1))
        classifier.train(positives, negatives, steps=60, pool=pool, rate=0.03)
        assert classifier.score(positives).min() > 0
        scores[pool] = classifier.score(look_alikes)
    assert scores[2000].max() < 0 < scores[96].min()
    hardest = classifier.hardest(negatives, 20)  # Of the one that missed them.
    assert sorted(hardest.tolist()) == sorted(look_alikes.tolist())


def test_box_regression_is_ridge_regression_and_lands_on_the_target(rng):
    mixing = rng.standard_normal((4, 50))

    def describe(boxes):
        x, y, w, h = boxes.T
        moves = (
            (START.cx - x) / w - 0.5,
            (START.cy - y) / h - 0.5,
            *np.log(START[2:] / boxes[:, 2:]).T,
        )
        return np.column_stack(moves), 3 + np.column_stack(moves) @ mixing

    boxes, unseen = regression_boxes(rng, START, 40), regression_boxes(rng, START, 10)
    (moves, samples), (_, new) = describe(boxes), describe(unseen)
    refined = BoxRegressor(samples, boxes, START, ridge=1e-6).refine(new, unseen)
    assert ious(refined, START).min() > 0.999 > ious(unseen, START).max()

    centred = samples - samples.mean(axis=0)
    weights = np.linalg.solve(centred.T @ centred + 20 * np.eye(50), centred.T @ moves)
    expected = (new - samples.mean(axis=0)) @ weights + moves.mean(axis=0)
    damped = BoxRegressor(samples, boxes, START, ridge=20).refine(new, unseen)
    np.testing.assert_allclose(np.log(damped[:, 2:] / unseen[:, 2:]), expected[:, 2:], atol=1e-9)


def test_memory_keeps_the_newest():
    memory = Memory(np.array([[-1.0], [-2.0]]), 5)
    assert memory.samples.ravel().tolist() == [-1, -2, -1, -2, -1]
    for start in 0, 3, 6:
        memory.add(np.arange(start, start + 3.0)[:, None])
    assert sorted(memory.samples.ravel()) == [4, 5, 6, 7, 8]
    assert memory.newest(5).ravel().tolist() == [4, 5, 6, 7, 8]


def test_the_projection_ignores_an_offset_in_each_channel(rng):
    features = rng.standard_normal((15, 15, 100), np.float32)
    project = Projection(features)
    assert project(features).shape == (15, 15, COMPONENTS)
    assert project(features).std() == pytest.approx(1, abs=0.05)
    np.testing.assert_allclose(project(features + features[0, 0]), project(features), atol=1e-4)


def test_augmentation_leaves_the_target_in_place():
    image = paste(np.zeros_like(WALL), np.full_like(SCREEN, 255), moved(START, 60, -40))
    for variant in augmented(image, moved(START, 60, -40)):
        rows, columns = np.nonzero(variant[..., 0] > 127)
        centre = columns.mean() + 0.5, rows.mean() + 0.5
        assert centre == pytest.approx((START.cx + 60, START.cy - 40), abs=0.2)


def test_it_keeps_up_with_a_target_that_changes_by_degrees():
    other = pattern(9, (80, 160), (60, 70, 190), grain_px=16)
    tracker = create_tracker("rtmdnet")
    tracker.init(scene(), START)
    for step, share in enumerate(np.linspace(0, 1, 30)):
        look, box = (1 - share) * TARGET + share * other, moved(START, 3 * step)
        estimate = tracker.update(paste(WALL, look.astype(np.uint8), box))
    assert estimate.box.iou(box) > 0.6
    assert estimate.confidence > 0.5


def test_long_term_updates_every_ten_frames_and_a_short_one_on_failure(monkeypatch):
    tracker = create_tracker("rtmdnet")
    tracker.init(scene(), START)
    train, positives = Classifier.train, {}

    def spy(classifier, samples, *rest, **options):
        positives[frame] = len(samples)
        train(classifier, samples, *rest, **options)

    monkeypatch.setattr(Classifier, "train", spy)
    for frame in range(1, 32):
        tracker.update(scene() if frame < 24 else np.zeros_like(WALL))
    assert list(positives) == [10, 20, 24]
    assert positives[10] == positives[20] > 5 * positives[24]


def test_a_detection_becomes_the_box_and_a_training_sample():
    elsewhere = moved(START, -90, 20)
    changed = paste(WALL, SCREEN, elsewhere)
    last = {}
    for steps in 6, 0:
        tracker = create_tracker("rtmdnet", steps=steps)
        tracker.init(scene(), START)
        tracker.correct(changed, elsewhere)
        for step in range(1, 6):
            box = moved(elsewhere, 4 * step)
            last[steps] = tracker.update(paste(WALL, SCREEN, box))
    assert last[6].box.iou(box) > 0.6
    assert last[6].confidence > 0.5 > last[0].confidence
    assert last[6].confidence > last[0].confidence + 0.15


def test_it_follows_a_real_person():
    (image, box), *rest = street(25)
    tracker = create_tracker("rtmdnet")
    tracker.init(image, box)
    assert min(tracker.update(image).box.iou(box) for image, box in rest) > 0.7
