"""The belief, look by look, on embeddings whose similarities are set exactly."""

import math
from dataclasses import replace

import numpy as np
import pytest

from heel.arbiter.belief import Belief, Look
from heel.arbiter.gallery import Gallery
from heel.arbiter.likelihood import AppearanceModel
from heel.arbiter.observation import Observation
from heel.arbiter.params import ArbiterParams
from heel.detection.identity_params import IdentityParams
from heel.geometry import Box
from heel.types import Estimate

SIZE = (640, 360)
MODEL = AppearanceModel(slope=30, even=0.6, growth=0, usual=0.87)


def view(x, cosine=1.0, *, visible=1.0):
    """`cosine` is to the target's embedding."""
    angle = math.acos(cosine)
    embedding = np.array([math.cos(angle), math.sin(angle)], np.float32)
    return Observation(Box.around(x, 170, 70, 200), 0.9, embedding, visible, 0)


class Watch:
    """The first view is of the target."""

    def __init__(self, *views):
        self.belief = Belief(Gallery(IdentityParams()), MODEL)
        self.stamp, self.held, self.tracked = 0.0, True, None
        self.belief.start(self._look(views), views[0], views[0].box)

    def see(self, *views, after_sec=0.1):
        """The view that is taken for the target."""
        self.stamp += after_sec
        sighting = self.belief.update(ArbiterParams(), self._look(views), held=self.held)
        self.held = sighting is not None
        return sighting and sighting[0]

    def _look(self, views):
        return Look(self.stamp, (0.0, 0.0), SIZE, Box(0, 0, *SIZE), list(views), self.tracked)


@pytest.fixture
def misled():
    """It has followed a look-alike for ten seconds."""
    watch = Watch(view(100))
    watch.see(after_sec=10)
    taken = [watch.see(view(500, 0.68)) for _ in range(100)]
    assert all(taken[5:])
    return watch


def test_a_doubtful_find_is_not_learned_however_long_it_is_followed(misled):
    assert len(misled.belief.gallery.target) == 1
    assert misled.belief.target.probability < 0.98


def test_a_doubtful_find_gives_way_to_the_target(misled):
    assert misled.see(view(500, 0.68), target := view(100, 0.95)) is target


def test_one_convincing_view_ends_the_doubt(misled):
    for _ in range(10):
        misled.see(view(500, 0.85))
    assert len(misled.belief.gallery.target) > 1


def test_someone_who_is_found_by_their_place_alone_is_followed_but_not_learned():
    watch = Watch(view(300))
    watch.see()
    assert all(watch.see(view(300, 0.65)) for _ in range(30))
    assert len(watch.belief.gallery.target) == 1


@pytest.mark.parametrize(("views", "cosine", "taken"), [(1, 0.72, 0), (1, 0.9, 1), (2, 0.72, 1)])
def test_a_saved_person_with_one_view_needs_a_closer_match(views, cosine, taken):
    watch = Watch(view(300))
    watch.belief = Belief(Gallery(IdentityParams()), MODEL)
    watch.belief.recall(np.array([view(0).embedding] * views))
    assert any(watch.see(view(300, cosine)) for _ in range(30)) == taken


def test_a_view_of_the_upper_body_is_not_learned():
    watch, whole = Watch(view(300)), view(300, 0.9)
    assert all(watch.see(replace(whole, box=whole.box._replace(h=90))) for _ in range(10))
    assert len(watch.belief.gallery.target) == 1


def test_a_bystanders_track_that_slides_onto_the_target_does_not_keep_them():
    watch = Watch(view(300), view(420, 0.7))
    for x in range(420, 300, -10):
        assert watch.see(view(x, 0.7)) is None
    assert [watch.see(view(300, cosine)) for cosine in (0.8, 0.9, 1, 1, 1, 1)][-1]


def test_a_larger_second_box_on_the_target_is_no_bystander():
    second = replace(view(295, 0.95), box=Box.around(295, 170, 85, 210))
    assert not any(track.beside for track in Watch(view(300), second).belief.others)


@pytest.mark.parametrize(("score", "bystander"), [(0.3, False), (0.9, True)])
def test_a_larger_box_that_looks_different_is_a_bystander_unless_it_is_weak(score, bystander):
    second = replace(view(295, 0.7), box=Box.around(295, 170, 85, 210), score=score)
    assert any(track.beside for track in Watch(view(300), second).belief.others) == bystander


@pytest.mark.parametrize(("tracker_x", "taken"), [(300, True), (420, False)])
def test_a_doubtful_view_keeps_the_target_but_does_not_overrule_the_tracker(tracker_x, taken):
    watch = Watch(view(300))
    watch.tracked = Estimate(view(tracker_x).box, 1.0)
    assert bool(watch.see(view(300, 0.5))) == taken


def test_someone_who_was_screened_out_is_improbable_even_in_the_targets_place():
    chances = {}
    for unlike in (False, True):
        watch = Watch(view(300))
        watch.see(replace(view(300), embedding=None, unlike=unlike))
        (chances[unlike],) = (track.probability for track in watch.belief.others)
    assert chances[True] < 0.5 < chances[False]


def test_a_poor_view_of_a_twin_does_not_cost_them_their_track():
    watch = Watch(view(300), view(380))
    (twin,) = watch.belief.others
    for x in (370, 360, 350):
        watch.see(view(x, visible=0.4))
    watch.see(view(340))
    assert list(watch.belief.others) == [twin]
    assert not twin.missed


def test_a_twin_who_is_in_the_same_look_leaves_appearance_to_find_the_target():
    watch = Watch(view(100), view(540))
    for _ in range(50):
        assert watch.see(view(540)) is None
    assert watch.see(view(540), target := view(300)) is target


@pytest.mark.parametrize("after_sec", [1, 2.2])
def test_a_twin_in_plain_view_does_not_take_the_track_of_a_target_who_is_half_hidden(after_sec):
    watch = Watch(view(330), view(180))
    watch.see(view(330), view(180, 0.7, visible=0.15))
    assert watch.see(twin := view(140), view(330, visible=0.3), after_sec=after_sec) is not twin


def test_a_twin_whose_track_has_ended_is_known_again_beside_the_target():
    watch = Watch(view(100), view(540))
    for _ in range(50):
        watch.see(view(100))
    watch.see(view(100), view(540, 0.8, visible=0.6))
    for _ in range(50):
        assert watch.see(view(540, 0.8)) is None
    assert watch.see(view(540, 0.8), target := view(300)) is target
