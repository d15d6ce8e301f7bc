"""Dress Gazebo's walking figure in an outfit."""

import os
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import cv2
import numpy as np

from heel.errors import InputError
from heel.types import Image
from heel_sim.outfits import Outfit

_COLLADA = "http://www.collada.org/2005/11/COLLADASchema"
_TOP, _TROUSERS, _SKIN = "sweater-green", "jeans-blue", "skin-mat"
# The cloth covers a square of this side, and its pattern repeats this often across it.
_CLOTH_M, _CLOTH_PX, _REPEATS = 2.4, 512, 16


def figure(name: str) -> Path:
    """`walk.dae` or `stand.dae`, which come with Gazebo 11 (Apache-2.0)."""
    path = Path(os.environ.get("HEEL_WALKERS", "/usr/share/gazebo-11/media/models")) / name
    if not path.is_file():
        raise InputError(f"{path} is missing: use ./run, or set HEEL_WALKERS to its folder")
    return path


def write_figure(outfit: Outfit, path: Path) -> None:
    """A patterned top's texture goes beside it."""
    ElementTree.register_namespace("", _COLLADA)
    tree = ElementTree.parse(figure("walk.dae"))
    patterned = outfit.pattern != "plain"
    top = (1, 1, 1) if patterned else outfit.top
    for effect, colour in ((_TOP, top), (_TROUSERS, outfit.trousers), (_SKIN, outfit.skin)):
        for shade in ("ambient", "diffuse"):
            for node in tree.iterfind(f".//*[@id='{effect}-effect']//*[@sid='{shade}']"):
                node.text = " ".join(map(str, (*colour, 1)))
    if patterned:
        texture = path.with_suffix(".png")
        texture.write_bytes(cv2.imencode(".png", _cloth(outfit))[1].data)
        _project_cloth(tree.getroot())
        _use_texture(tree.getroot(), texture.name)
    tree.write(path, encoding="utf-8", xml_declaration=True)


def _cloth(outfit: Outfit) -> Image:
    down, across = np.mgrid[:_CLOTH_PX, :_CLOTH_PX] * _REPEATS / _CLOTH_PX % 1
    accented = {
        "stripes": down < 0.4,
        "checks": (down < 0.5) ^ (across < 0.5),
        "dots": np.hypot(down - 0.5, across - 0.5) < 0.28,
    }[outfit.pattern]
    linear = np.where(accented[..., None], outfit.accent[::-1], outfit.top[::-1])
    # The renderer reads a texture as sRGB, and a plain colour as linear.
    return (255 * linear ** (1 / 2.2)).astype(np.uint8)


def _one(root: Element, query: str) -> Element:
    return next(root.iterfind(f".//{query}", {"": _COLLADA}))


def _project_cloth(root: Element) -> None:
    """Give each vertex the texture coordinates of its place as seen from the front."""
    positions = _one(root, "*[@id='_6-mesh-positions-array']").text or ""
    front = np.array(positions.split(), float).reshape(-1, 3)[:, ::2]
    coordinates = (front - front.min(axis=0)) / _CLOTH_M
    source = _one(root, "*[@id='_6-mesh-map-0']")
    array = _one(source, "float_array")
    array.text = " ".join(f"{value:.4f}" for value in coordinates.flat)
    array.set("count", str(coordinates.size))
    _one(source, "accessor").set("count", str(len(coordinates)))
    for polygons in root.iterfind(".//polylist/p", {"": _COLLADA}):
        corners = np.array((polygons.text or "").split()).reshape(-1, 3)
        corners[:, 2] = corners[:, 0]
        polygons.text = " ".join(corners.flat)


def _use_texture(root: Element, name: str) -> None:
    def parsed(text: str) -> list[Element]:
        return list(ElementTree.fromstring(f'<all xmlns="{_COLLADA}">{text}</all>'))

    root[1:1] = parsed(
        f'<library_images><image id="cloth"><init_from>{name}</init_from></image></library_images>'
    )
    effect = _one(root, f"*[@id='{_TOP}-effect']")
    _one(effect, "profile_COMMON")[:0] = parsed(
        '<newparam sid="surface"><surface type="2D"><init_from>cloth</init_from></surface>'
        '</newparam><newparam sid="sampler"><sampler2D><source>surface</source></sampler2D>'
        "</newparam>"
    )
    _one(effect, "diffuse")[:] = parsed('<texture texture="sampler" texcoord="UVMap"/>')
