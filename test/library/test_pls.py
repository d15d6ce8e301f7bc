import cv2
import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import ElasticNet, SGDClassifier

from heel import create_tracker
from heel.trackers.pls import coding, kernels
from heel.trackers.pls.subspaces import SubspaceModel, nipals, unit
from heel.trackers.pls.view import Neighbourhood, taper_for
from support.stage import SIZE, START, TARGET, WALL, moved, paste, scene


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_nipals_equals_scikit_learns_pls(rng):
    samples = rng.normal(2, 1, (60, 100))
    labels = (samples[:, :5].sum(axis=1) > 10).astype(float)
    weights, coefficients = nipals(samples, labels, 8)
    reference = PLSRegression(8, scale=False).fit(samples, labels)
    np.testing.assert_allclose(np.abs(weights @ reference.x_weights_), np.eye(8), atol=1e-5)
    np.testing.assert_allclose(coefficients, reference.coef_.ravel(), atol=1e-6)


def test_the_codes_equal_scikit_learns_elastic_net_over_d_i_and_minus_i(rng):
    atoms = np.float32([unit(row) for row in rng.normal(size=(10, 64))])
    patches = np.float32(atoms.T @ rng.uniform(-0.3, 1, (10, 5)) + rng.normal(0, 0.1, (64, 5)))
    l1, l2 = 0.08, 0.05
    codes, noise = kernels.elastic_net(patches, atoms, l1, l2, 300)
    reference = ElasticNet(
        (l1 + l2) / 64, l1_ratio=l1 / (l1 + l2), positive=True, fit_intercept=False, tol=1e-10
    ).fit(np.hstack([atoms.T, np.eye(64), -np.eye(64)]), patches)
    ours = np.vstack([codes, np.maximum(noise, 0), np.maximum(-noise, 0)])
    np.testing.assert_allclose(ours, reference.coef_.T, atol=1e-4)
    assert 0 < np.count_nonzero(codes) < codes.size


def test_the_identity_atoms_absorb_a_blemish_and_spare_the_codes(rng):
    view = Neighbourhood(scene(), START, taper_for(START), 0.5)
    patches = view.patches(rng.normal(0, 1, (20, 5)) * (1, 1, 0, 0, 0))
    coder = coding.Coder(patches, view.shape, rng)
    clean, blemished = patches[0], patches[0].copy()
    coding.shades(blemished)[200] += 0.3
    shades = coding.shades(clean)
    features, rebuilt, _ = coder.code(np.array([clean, blemished]))
    assert rebuilt[0] @ shades > 0.5 * shades @ shades
    assert rebuilt[1, 200] - rebuilt[0, 200] > 0.25
    assert unit(features[0]) @ unit(features[1]) > 0.98


def test_the_gradient_steps_equal_scikit_learns(rng):
    samples = rng.normal(size=(40, 12)).astype(np.float32)
    labels = np.where(samples[:, 0] + samples[:, 1] > 0.5, 1.0, -1.0)
    weights = np.zeros(12, np.float32)
    kernels.descend(weights, samples, labels, np.tile(np.arange(40), 3), 0.1, 0.01)
    reference = SGDClassifier(
        "log_loss", alpha=0.01, learning_rate="constant", eta0=0.1, shuffle=False, tol=None
    ).set_params(max_iter=3, fit_intercept=False)
    np.testing.assert_allclose(weights, reference.fit(samples, labels).coef_[0], atol=1e-4)


def test_the_classifier_tells_the_targets_codes_from_the_walls(rng):
    view = Neighbourhood(scene(), START, taper_for(START), 1.5)
    target = view.patches(rng.normal(0, 0.5, (40, 5)) * (1, 1, 0, 0, 0))
    wall = view.patches(rng.uniform(12, 25, (40, 5)) * (1, 1, 0, 0, 0))
    coder = coding.Coder(target, view.shape, rng)
    features = coder.code(np.vstack([target[:20], wall[:20]])).features
    classifier = coding.CodeClassifier(features.shape[1])
    classifier.train(features, positives=20, epochs=5, rng=rng)
    on_target, on_wall = (classifier.loss(coder.code(x[20:]).features) for x in (target, wall))
    assert on_target.max() < np.log(2) < on_wall.min()


def test_the_nearest_subspace_learns_and_a_new_one_starts_when_none_fits(rng):
    looks = np.float32([unit(row) for row in rng.normal(size=(4, 200))])

    def samples(look):
        noise = rng.normal(0, 0.005, (16, 200)), rng.normal(0, 0.07, (40, 200))
        return np.float32(look + noise[0]), np.float32(noise[1])

    appearance = SubspaceModel(*samples(looks[0]), count=3, components=4)
    (first,) = appearance.subspaces
    appearance.learn(looks[1], *samples(looks[1]))
    second, _ = appearance.subspaces
    assert appearance.fit(looks).round().tolist() == [1, 1, 0, 0]

    changed = unit(looks[0] + 0.6 * looks[3])
    before, untouched = first.vector @ changed, second.vector.copy()
    appearance.learn(changed, *samples(changed))
    assert appearance.subspaces == [first, second]
    assert first.vector @ changed > before
    assert np.array_equal(second.vector, untouched)

    for look in looks[2:]:
        appearance.learn(look, *samples(look))
    assert len(appearance.subspaces) == 3
    assert first in appearance.subspaces
    assert second not in appearance.subspaces


def test_the_weights_are_a_saliency_map_of_the_target():
    tracker = create_tracker("pls")
    strip = START._replace(w=START.w / 3)
    tracker.init(paste(np.full_like(WALL, 128), TARGET, strip), START)
    left, right = np.array_split(tracker.saliency(), 2, axis=1)
    assert left.mean() > 1.5 * right.mean()


def test_the_search_recovers_shift_size_and_turn():
    tracker = create_tracker("pls")
    tracker.init(scene(), START)
    for step in range(1, 21):
        warp = cv2.getRotationMatrix2D((START.cx - 0.5, START.cy - 0.5), 1.5 * step, 1.015**step)
        warp[:, 2] += (3 * step, -step)
        box, confidence = tracker.update(cv2.warpAffine(scene(), warp, SIZE))
    assert box.iou(moved(START, 60, -20).grown(1.015**20, 1.015**20)) > 0.85
    assert confidence > 0.5


def test_nothing_is_learned_while_the_target_is_covered():
    tracker = create_tracker("pls")
    tracker.init(scene(), START)
    before = tracker.appearance.vectors
    for _ in range(30):
        assert tracker.update(scene(covered=True)).confidence < 0.25
    assert np.array_equal(tracker.appearance.vectors, before)
    back = moved(START, 60, 20)
    estimates = [tracker.update(scene(back)) for _ in range(4)]
    assert estimates[-1].box.iou(back) > 0.7
    assert not np.array_equal(tracker.appearance.vectors, before)
