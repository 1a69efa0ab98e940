"""Plays a glTF animation, with no code of the product."""

import copy

import numpy as np
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, Slerp

from glb import Glb


def sample(glb, sampler, path, second):
    times = glb.accessor(sampler["input"]).ravel().astype(float)
    kind = sampler.get("interpolation", "LINEAR")
    parts = 3 if kind == "CUBICSPLINE" else 1
    keys = glb.accessor(sampler["output"]).reshape(len(times), parts, -1).astype(float)
    second = np.clip(second, times[0], times[-1])
    if kind == "STEP" or len(times) == 1:
        return keys[np.searchsorted(times, second, "right") - 1, parts // 2]
    if kind == "CUBICSPLINE":
        key = min(np.searchsorted(times, second, "right") - 1, len(times) - 2)
        ends, slopes = keys[key : key + 2, 1], [keys[key, 2], keys[key + 1, 0]]
        value = CubicHermiteSpline(times[key : key + 2], ends, slopes)(second)
        return value / np.linalg.norm(value) if path == "rotation" else value
    if path == "rotation":
        return Slerp(times, Rotation.from_quat(keys[:, 0]))(second).as_quat()
    return np.array([np.interp(second, times, column) for column in keys[:, 0].T])


def at(glb, second, clip=0):
    """A copy whose nodes are as the animation has them then."""
    posed = Glb(copy.deepcopy(glb.json), glb.binary, glb.folder)
    animation = glb.json["animations"][clip]
    for channel in animation["channels"]:
        node, path = channel["target"]["node"], channel["target"]["path"]
        sampler = animation["samplers"][channel["sampler"]]
        posed.json["nodes"][node][path] = sample(glb, sampler, path, second).tolist()
    return posed


def box(points):
    return np.array([points.min(0), points.max(0)])
