"""A person with one of everything that FBX output keeps."""

import numpy as np

import shapes
from glb import Glb
from pictures import png

PIXELS = {
    "colour": (200, 100, 50, 128),
    "normals": (120, 130, 250),
    "packed": (60, 120, 180),
    "glow": (10, 20, 30),
}


def add_material(glb):
    def texture(name, **more):
        view = glb.add_view(png(*PIXELS[name]))
        image = glb.add("images", {"name": name, "bufferView": view, "mimeType": "image/png"})
        return {"index": glb.add("textures", {"source": image}), **more}

    transform = {"KHR_texture_transform": {"offset": [0.25, 0.5], "scale": [2, 3]}}
    glb.json["extensionsUsed"] = list(transform)
    packed = texture("packed", extensions=transform)
    pbr = {
        "baseColorTexture": texture("colour", extensions=transform),
        "metallicRoughnessTexture": packed,
        "metallicFactor": 0.5,
    }
    material = {
        "name": "Skin",
        "alphaMode": "BLEND",
        "pbrMetallicRoughness": pbr,
        "normalTexture": texture("normals", extensions=transform),
        "occlusionTexture": packed,
        "emissiveTexture": texture("glow", texCoord=1),
        "emissiveFactor": [1, 1, 1],
    }
    return glb.add("materials", material)


def add_skin(glb, primitive, height):
    """Two bones in centimetres, under a scaled and turned parent. Returns their nodes."""
    chest = glb.add("nodes", {"name": "chest", "translation": [0, 40, 0]})
    hips = glb.add("nodes", {"name": "hips", "translation": [0, 90, 0], "children": [chest]})
    top = {
        "name": "Armature",
        "scale": [0.01] * 3,
        "rotation": [0, 0.6, 0, 0.8],
        "children": [hips],
    }
    glb.json["scenes"][0]["nodes"].append(glb.add("nodes", top))
    binds = [np.linalg.inv(glb.world_matrices()[joint]).T.ravel() for joint in (hips, chest)]
    skin = {"joints": [hips, chest], "inverseBindMatrices": glb.add_accessor(binds)}
    glb.json["nodes"][0]["skin"] = glb.add("skins", skin)
    upper = np.clip(np.round((height - 1) * 8) / 4, 0, 1)
    weights = np.stack([1 - upper, upper, 0 * upper, 0 * upper], 1)
    primitive["attributes"]["JOINTS_0"] = glb.add_accessor((weights > 0) * [0, 1, 0, 0], 5123)
    primitive["attributes"]["WEIGHTS_0"] = glb.add_accessor(weights)
    return hips, chest


def add_animation(glb, hips, chest):
    """A second long: a wide turn between two keys, a spline, a step and the morph's weight."""
    zero = [0, 0, 0]
    tracks = [
        (chest, "rotation", "LINEAR", [0, 1], [[0, 0, 0, 1], [0.1, 0.7, 0.7, 0.1]]),
        (
            hips,
            "translation",
            "CUBICSPLINE",
            [0, 1],
            [zero, [0, 90, 0], [90, 0, 0], zero, [0, 70, 9], zero],
        ),
        (hips, "scale", "STEP", [0, 0.6, 1], [[1] * 3, [1.5] * 3, [1] * 3]),
        (0, "weights", "LINEAR", [0, 1], [0.25, 1]),
    ]
    animation = {"name": "Bow", "channels": [], "samplers": []}
    for number, (node, path, kind, times, values) in enumerate(tracks):
        keys = {"input": glb.add_accessor(times), "output": glb.add_accessor(values)}
        animation["samplers"].append({**keys, "interpolation": kind})
        animation["channels"].append({"sampler": number, "target": {"node": node, "path": path}})
    glb.add("animations", animation)


def write(path):
    """Every triangle has vertices of its own, as at a UV seam."""
    vertices, faces = shapes.person()
    points = vertices[faces.ravel()]
    glb = Glb()
    primitive = glb.add_mesh(points, np.arange(len(points)))
    unit = (points - points.min(0)) / np.ptp(points, axis=0)
    primitive["attributes"] |= {
        "TEXCOORD_0": glb.add_accessor(unit[:, :2]),
        "TEXCOORD_1": glb.add_accessor(unit[:, 1:] / 4),
        "COLOR_0": glb.add_accessor(0.25 + unit / 2),
    }
    primitive["material"] = add_material(glb)
    primitive["targets"] = [{"POSITION": glb.add_accessor(unit[:, 1:2] * [0, 0.1, 0.2])}]
    glb.json["meshes"][0] |= {"weights": [0.25], "extras": {"targetNames": ["Lean"]}}
    add_animation(glb, *add_skin(glb, primitive, points[:, 1]))
    return glb.save(path)
