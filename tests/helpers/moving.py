"""Mesh sequences whose parts and axes are known, and the files that hold them."""

import struct
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

import shapes


@dataclass
class Moving:
    rest: np.ndarray
    faces: np.ndarray
    frames: np.ndarray
    parts: np.ndarray | None = None  # By vertex; the base is 0.
    axes: tuple = ()  # Of each part after the base.

    @property
    def diagonal(self):
        return np.linalg.norm(np.ptp(self.rest, axis=0))

    def error(self, frames):
        """RMSE in percent of the diagonal."""
        return 100 * np.sqrt(np.square(frames - self.frames).sum(2).mean()) / self.diagonal

    def save(self, path):
        np.savez(path, vertices=self.frames.astype(np.float32), faces=self.faces, rest=self.rest)
        return path


def turned(points, pivot, turn):
    return Rotation.from_rotvec(turn).apply(points - pivot) + pivot


def box(low, high):
    vertices, faces = shapes.from_boxes([(0, 2, 0, 2, 0, 2)], 0.5)
    return low + vertices * np.subtract(high, low), faces


def machine(parts, moves, axes, count=24):
    """`parts` are lists of meshes, and `moves(phase, points of each part)` gives a frame's. It
    stands askew, so that no axis is one of the file's."""
    meshes = [mesh for part in parts for mesh in part]
    starts = np.cumsum([0] + [len(vertices) for vertices, _ in meshes])
    faces = np.concatenate([f + start for (_, f), start in zip(meshes, starts, strict=False)])
    points = [np.concatenate([vertices for vertices, _ in part]) for part in parts]
    askew = Rotation.from_rotvec((0.3, 0.5, -0.2))
    frames = [askew.apply(np.concatenate(moves(i / count, *points))) for i in range(count)]
    labels = np.repeat(range(len(parts)), [len(part) for part in points])
    return Moving(frames[0], faces, np.array(frames), labels, askew.apply(np.array(axes, float)))


def fan():
    """Its head sways, and its three blades turn three times."""
    hub, x, y, z = np.array([0, 1, 0.2]), *np.eye(3)
    blade, faces = box((0.05, 0.94, 0.2), (0.45, 1.06, 0.22))
    blades = [(turned(blade, hub, z * i * 2 * np.pi / 3), faces) for i in range(3)]
    stand = [box((-0.3, 0, -0.3), (0.3, 0.06, 0.3)), box((-0.04, 0.06, -0.04), (0.04, 0.9, 0.04))]
    head = [box((-0.1, 0.9, -0.2), (0.1, 1.1, 0.15))]
    rotor = [box((-0.05, 0.95, 0.15), (0.05, 1.05, 0.25)), *blades]

    def moves(phase, stand, head, rotor):
        sway = y * 0.6 * np.sin(2 * np.pi * phase)
        spun = turned(rotor, hub, z * 6 * np.pi * phase)
        return stand, turned(head, 0 * x, sway), turned(spun, 0 * x, sway)

    return machine([stand, head, rotor], moves, [y, z])


def lid():
    """Shut, it shares its lower corners with the chest."""
    parts = [[box((0, 0, 0), (1, 0.5, 0.6))], [box((0, 0.5, 0), (1, 0.6, 0.6))]]

    def moves(phase, chest, top):
        return chest, turned(top, (0, 0.5, 0), (-1.8 * np.sin(np.pi * phase), 0, 0))

    return machine(parts, moves, [(1, 0, 0)])


def piston():
    rod = [box((0.15, 0.15, 0.3), (0.25, 0.25, 1.3)), box((0.05, 0.05, 1.3), (0.35, 0.35, 1.4))]

    def moves(phase, cylinder, rod):
        return cylinder, rod + np.array([0, 0, 0.25 - 0.25 * np.cos(2 * np.pi * phase)])

    return machine([[box((0, 0, 0), (0.4, 0.4, 1))], rod], moves, [(0, 0, 1)])


ELBOWS = np.array([(0, 0, 0.7), (0, 0, 1.4)])


def arm(count=12, lag=1.0, cell=1):
    """A tapering bar that bends softly, about all axes, at ELBOWS."""
    grid, faces = shapes.from_boxes([(-cell, cell, -cell, cell, 0, 21 * cell)], 0.1 / cell)
    rest = grid * np.c_[1.2 - grid[:, 2] / 4, 0.9 - grid[:, 2] / 6, np.ones(len(grid))]
    upper, lower = (np.clip((rest[:, 2:] - elbow[2]) / 0.3 + 0.5, 0, 1) for elbow in ELBOWS)
    frames = []
    for phase in np.arange(count) * 2 * np.pi / count:
        first = (0.6 * np.sin(phase), 0.3 * np.sin(2 * phase), 0)
        second = (0.3 * np.sin(phase + lag) - 0.3 * np.sin(lag), 0.7 * np.sin(phase) * lag, 0)
        bent = rest + lower * (turned(rest, ELBOWS[1], second) - rest)
        frames.append(bent + upper * (turned(bent, ELBOWS[0], first) - bent))
    return Moving(rest, faces, np.array(frames))


def shuffled(points, faces, random):
    """The same surface with a new vertex in some triangles, and all in another order."""
    split = random.random(len(faces)) < 0.3
    a, b, c = faces[split].T
    middle = len(points) + np.arange(len(a))
    points = np.concatenate([points, points[faces[split]].mean(1)])
    faces = np.concatenate(
        [faces[~split], *(np.c_[p, q, middle] for p, q in ((a, b), (b, c), (c, a)))]
    )
    order = random.permutation(len(points))
    return points[order], np.argsort(order)[faces]


def write_ply(path, points, faces=()):
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz")
    if len(faces):
        header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\n"
    body = b"".join(struct.pack("<B3i", 3, *face) for face in faces)
    path.write_bytes(f"{header}end_header\n".encode() + points.astype("<f4").tobytes() + body)
    return path


def write_pc2(path, frames):
    header = struct.pack("<12siiffi", b"POINTCACHE2", 1, frames.shape[1], 0, 1, len(frames))
    path.write_bytes(header + frames.astype("<f4").tobytes())
    return path


def write_mdd(path, frames, rate=24):
    times = (np.arange(len(frames)) / rate).astype(">f4").tobytes()
    path.write_bytes(struct.pack(">ii", *frames.shape[:2]) + times + frames.astype(">f4").tobytes())
    return path


def write_anime(path, frames, faces):
    header = struct.pack("<3i", *frames.shape[:2], len(faces))
    arrays = frames[0].astype("<f4"), faces.astype("<i4"), (frames[1:] - frames[0]).astype("<f4")
    path.write_bytes(header + b"".join(array.tobytes() for array in arrays))
    return path
