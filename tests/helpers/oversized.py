"""Files just past each documented limit, which are small or sparse on disk."""

import os
import resource
import struct

import numpy as np

import shapes
from glb import Glb


def figure():
    glb = Glb()
    glb.add_mesh(*shapes.person())
    return glb


def too_large(path):
    figure().save(path)
    os.truncate(path, 2**31 + 1)


def too_many_instances(path):
    glb = figure()
    for _ in range(20_000_000 // glb.triangle_count()):
        glb.json["scenes"][0]["nodes"].append(glb.add("nodes", {"mesh": 0}))
    glb.save(path)


def too_many_triangles(path):
    count = 20_000_001
    path.write_bytes(bytes(80) + struct.pack("<I", count))
    os.truncate(path, 84 + 50 * count)


def too_many_joints(path):
    glb = figure()
    joints = [glb.add("nodes", {"translation": [0, n / 1000, 0]}) for n in range(1025)]
    glb.json["nodes"][joints[0]]["children"] = joints[1:]
    glb.json["scenes"][0]["nodes"].append(joints[0])
    glb.add("skins", {"joints": joints})
    glb.save(path)


def too_deep(path):
    glb = figure()
    for child in range(257):
        glb.json["scenes"][0]["nodes"] = [glb.add("nodes", {"children": [child]})]
    glb.save(path)


def too_many_frames(path):
    glb = figure()
    times = np.arange(10_001) / 30
    sampler = {"input": glb.add_accessor(times), "output": glb.add_accessor(np.zeros((10_001, 3)))}
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    glb.add("animations", {"samplers": [sampler], "channels": [channel]})
    glb.save(path)


# File name: (its writer, a pattern for the limit in the message).
FILES = {
    "large.glb": (too_large, "2 GiB"),
    "large.obj": (too_large, "2 GiB"),
    "large.fbx": (too_large, "2 GiB"),
    "instances.glb": (too_many_instances, "20 million|20,?000,?000"),
    "triangles.stl": (too_many_triangles, "20 million|20,?000,?000"),
    "joints.glb": (too_many_joints, "1,?024"),
    "deep.glb": (too_deep, "256"),
    "frames.glb": (too_many_frames, "10,?000"),
}


def cap_memory():
    """For a child's preexec_fn: 1 GiB of address space."""
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
