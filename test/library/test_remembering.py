"""A saved person: the file, the arbiter that seeks them, and `heel follow`'s options."""

import csv
import os
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from heel.arbiter import person_file, person_store
from heel.arbiter.person_file import load_person, save_person
from heel.detection.embedding import joined
from heel.errors import InputError
from heel.geometry import Box
from heel.types import Appearance, Choice, State
from support.commands import run_heel, write_street
from support.scripted_scene import Actor, ScriptedScene, appearance, new_arbiter, on

RNG = np.random.default_rng(0)
PERSON = Appearance("osnet", np.array([appearance(1, RNG) for _ in range(3)]))
COLOUR = "--set", "identity.descriptor=colour"


def test_the_file_holds_only_embeddings_and_only_its_owner_can_read_it(tmp_path):
    (path := tmp_path / "ada").touch(0o644)
    save_person(PERSON, path)
    assert [*tmp_path.iterdir()] == [path]
    assert path.stat().st_mode & 0o777 == 0o600
    with np.load(path, allow_pickle=False) as archive:
        assert sorted(archive) == ["descriptor", "embeddings", "version"]
    assert load_person(path).descriptor == "osnet"
    assert np.array_equal(load_person(path).embeddings, PERSON.embeddings)


def test_a_person_saved_in_version_1_opens_as_one_saved_today(tmp_path):
    features, colours = RNG.random((3, 512)) ** 4, RNG.random((3, 1750))
    old = np.hstack(
        [
            share**0.5 * part / np.linalg.norm(part, axis=1, keepdims=True)
            for part, share in ((features, 0.75), (colours, 0.25))
        ]
    )
    for descriptor, expected in ("osnet", list(map(joined, features, colours))), ("colour", old):
        np.savez(tmp_path / "ada.npz", version=1, descriptor=descriptor, embeddings=old)
        loaded = load_person(tmp_path / "ada.npz").embeddings
        assert loaded.dtype == np.float32
        np.testing.assert_allclose(loaded, expected, atol=1e-6)


def test_another_file_is_not_replaced(tmp_path):
    (path := tmp_path / "walk.mp4").write_text("footage")
    with pytest.raises(InputError, match="is not a saved person"):
        save_person(PERSON, path)
    assert path.read_text() == "footage"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": person_file.VERSION + 1}, "format version 3"),
        ({"embeddings": np.array([{}], object)}, "damaged"),
        ({"embeddings": np.full((2, 4), np.nan)}, "damaged"),
        ({"embeddings": np.ones(1)}, "damaged"),
    ],
)
def test_a_file_of_another_kind_is_refused(tmp_path, change, cause):
    fields = {"version": person_file.VERSION, **vars(PERSON)} | change
    np.savez(tmp_path / "ada.npz", **fields)
    with pytest.raises(InputError, match=cause):
        load_person(tmp_path / "ada.npz")


@given(st.integers(0, 3800), st.integers(1, 255), st.booleans())
def test_a_damaged_file_is_refused_or_unchanged(tmp_path_factory, at, flip, cut):
    path = tmp_path_factory.mktemp("damaged") / "ada"
    save_person(PERSON, path)
    data = bytearray(path.read_bytes())
    data[-at % len(data)] ^= flip
    path.write_bytes(data[:at] if cut else data)
    try:
        assert np.array_equal(load_person(path).embeddings, PERSON.embeddings)
    except InputError as error:
        assert str(path) in str(error)


def test_a_saved_person_is_found_among_strangers_and_no_stranger_before():
    first, second = ScriptedScene(), ScriptedScene(delay=4)
    first.arbiter.choose(Choice())
    first.play(2, [Actor(1, 320)])
    second.arbiter.choose(Choice(person=first.arbiter.appearance()))
    strangers, back = [Actor(2, 320), Actor(3, 500)], Actor(1, 120, 130)
    assert {target.state for target in second.play(3, strangers)} == {State.CHOOSING}
    assert on(second.play(0.6, [*strangers, back])[-1], back)


def test_another_descriptor_is_refused_by_name_even_if_it_is_learned_late():
    scene = ScriptedScene()
    scene.arbiter.choose(Choice(person=Appearance("colour", PERSON.embeddings)))
    with pytest.raises(InputError, match="'colour', but 'osnet' is in use"):
        scene.step([Actor(1, 320)])
    assert scene.arbiter.state is State.IDLE


def test_the_papers_arbiter_takes_no_saved_person():
    with pytest.raises(InputError, match="policy=identity"):
        new_arbiter({"arbiter.policy": "paper"}).choose(Choice(person=PERSON))


def test_people_are_kept_by_name(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert person_store.remember("Ada", PERSON).is_relative_to(tmp_path)
    assert np.array_equal(person_store.recall("Ada").embeddings, PERSON.embeddings)
    with pytest.raises(InputError, match="holds Ada"):
        person_store.recall("Bob")
    with pytest.raises(InputError, match="is not a name"):
        person_store.remember("a/b", PERSON)


def test_a_checkpoint_serves_only_soon(tmp_path):
    person_store.Checkpoint(path := tmp_path / "arbiter.npz").save(PERSON)
    assert person_store.Checkpoint(path).restore().descriptor == "osnet"
    os.utime(path, (0, time.time() - 2 * person_store.RESTART_SEC))
    assert person_store.Checkpoint(path).restore() is None
    assert not path.exists()


def test_follow_remembers_someone_and_finds_them_with_no_box(tmp_path, capsys):
    boxes, saved = write_street(tmp_path, 40), tmp_path / "out" / "man.npz"

    def follow(*options):
        return run_heel(capsys, "follow", tmp_path / "video.mp4", "--out", saved.parent, *options)

    box = ",".join(map(str, boxes[0]))
    assert follow(*COLOUR, "--box", box, "--frames", 15, "--remember", saved).status == 0
    assert follow(*COLOUR, "--start", 25, "--person", saved).status == 0
    with (saved.parent / "track.csv").open() as file:
        *_, last = csv.DictReader(file)
    assert Box(*(float(last[name]) for name in "xywh")).iou(boxes[-1]) > 0.6

    save_person(PERSON, saved)
    assert follow(*COLOUR, "--person", saved).refused("'osnet', but 'colour' is in use")
    assert follow("--person", tmp_path / "nobody").refused("no saved person")
    assert follow("--remember", tmp_path / "no" / "folder").refused("not a writable folder")
    assert follow("--detector", "none", "--box", box, "--remember", saved).refused("a detector")
