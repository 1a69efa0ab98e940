"""Poses a rigged file by the names of its joints, and swings its springs as VRM specifies."""

import numpy as np
from scipy.spatial.transform import Rotation

from characters import distance_to
from glb import Glb

STEP = 1 / 60


def place(matrix, point):
    return matrix[:3, :3] @ point + matrix[:3, 3]


def about(pivot, rotation):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation, pivot - rotation @ pivot
    return matrix


def unit(vector):
    return vector / np.linalg.norm(vector)


def shortest_arc(start, end):
    x, y, z = start[[1, 2, 0]] * end[[2, 0, 1]] - start[[2, 0, 1]] * end[[1, 2, 0]]
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + cross + cross @ cross / (1 + start @ end)


class Puppet:
    """A pose is a matrix for each joint, which takes it from rest to where it is."""

    def __init__(self, path):
        self.glb = glb = Glb.read(path)
        self.names, self.parents, self.joints = glb.skeleton()
        self.vertices, weights, faces = glb.vertices(), [], []
        for _, _, primitive in glb.primitives():
            joints, shares = glb.influences(primitive)
            faces.append(glb.accessor(primitive["indices"]).astype(int) + sum(map(len, weights)))
            weights.append(np.zeros((len(joints), len(self.names))))
            np.add.at(weights[-1], (np.arange(len(joints))[:, None], joints), shares)
        self.weights, self.faces = np.concatenate(weights), np.concatenate(faces).reshape(-1, 3)

    def joint(self, name):
        return self.joints[self.names.index(name)]

    def weight(self, prefix):
        """Per vertex: of all the joints whose names start so."""
        return self.weights[:, [name.startswith(prefix) for name in self.names]].sum(1)

    def chains(self, prefix):
        """The names of their first joints."""
        return [
            name
            for name, parent in zip(self.names, self.parents, strict=True)
            if name.startswith(prefix) and not self.names[parent].startswith(prefix)
        ]

    def pose(self, turns, shift=(0, 0, 0)):
        """`turns` has rotation vectors in degrees, by name, about the world's axes at rest."""
        moves, root = [], np.eye(4)
        root[:3, 3] = shift
        for name, parent, joint in zip(self.names, self.parents, self.joints, strict=True):
            moves.append(moves[parent] if parent >= 0 else root)
            if name in turns:
                turn = Rotation.from_rotvec(turns[name], degrees=True).as_matrix()
                moves[-1] = moves[-1] @ about(joint, turn)
        return np.array(moves)

    def random_pose(self, seed):
        turns = np.random.default_rng(seed).uniform(-40, 40, self.joints.shape)
        return self.pose(dict(zip(self.names, turns, strict=True)))

    def skin(self, pose, chosen=slice(None)):
        matrices = (self.weights[chosen] @ pose.reshape(-1, 16)).reshape(-1, 4, 4)
        return (
            np.einsum("vab,vb->va", matrices[:, :3, :3], self.vertices[chosen]) + matrices[:, :3, 3]
        )

    def travel(self, turns):
        """How far each vertex goes."""
        return np.linalg.norm(self.skin(self.pose(turns)) - self.vertices, axis=1)

    def stretch(self, pose, chosen=None):
        """The greatest relative change of an edge between `chosen` vertices."""
        edges = self.faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
        if chosen is not None:
            edges = edges[chosen[edges].all(1)]
        before, after = (
            np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1)
            for points in (self.vertices, self.skin(pose))
        )
        real = before > 1e-4 * np.ptp(self.vertices, axis=0).max()
        return np.abs(after[real] / before[real] - 1).max()


class Swing:
    """The simulation of VRMC_springBone."""

    def __init__(self, puppet):
        extension, world = (
            puppet.glb.json["extensions"]["VRMC_springBone"],
            puppet.glb.world_matrices(),
        )
        number = puppet.glb.json["skins"][0]["joints"].index
        self.puppet, self.colliders, self.bones = puppet, [], []
        for collider in extension["colliders"]:
            (shape,) = collider["shape"].values()
            ends = shape["offset"], shape.get("tail", shape["offset"])
            ends = [place(world[collider["node"]], end) for end in ends]
            self.colliders.append((number(collider["node"]), *ends, shape["radius"]))
        for spring in extension["springs"]:
            groups = [extension["colliderGroups"][i] for i in spring.get("colliderGroups", [])]
            listed = [i for group in groups for i in group["colliders"]]
            for joint, after in zip(spring["joints"], spring["joints"][1:], strict=False):
                tail = world[after["node"]][:3, 3]
                state = {"joint": number(joint["node"]), "rest": tail, "now": tail, "before": tail}
                self.bones.append(joint | state | {"colliders": listed})

    def step(self, pose):
        """Returns the pose with the springs swung."""
        pose = pose.copy()
        capsules = [(place(pose[j], a), place(pose[j], b), r) for j, a, b, r in self.colliders]
        for bone in self.bones:
            joint = bone["joint"]
            above, rest = pose[self.puppet.parents[joint]], self.puppet.joints[joint]
            head, length = place(above, rest), np.linalg.norm(bone["rest"] - rest)
            axis = above[:3, :3] @ (bone["rest"] - rest) / length
            pull = bone["stiffness"] * axis + bone["gravityPower"] * np.array(bone["gravityDir"])
            tail = bone["now"] + (bone["now"] - bone["before"]) * (1 - bone["dragForce"])
            tail = head + length * unit(tail + STEP * pull - head)
            for start, end, radius in (capsules[i] for i in bone["colliders"]):
                line = end - start
                along = min(max((tail - start) @ line / (line @ line + 1e-12), 0), 1)
                out, room = tail - start - along * line, radius + bone["hitRadius"]
                if out @ out < room**2:
                    tail = head + length * unit(tail - out + room * unit(out) - head)
            bone["before"], bone["now"] = bone["now"], tail
            pose[joint] = about(head, shortest_arc(axis, (tail - head) / length)) @ above
        return pose


def walk(puppet, seconds, pause):
    """Poses for each step of a walk ahead at 1.2 m/s, which starts and stops gently."""
    times = np.arange(0, seconds + pause, STEP)
    efforts = np.clip(np.minimum(times, seconds - times) / 0.3, 0, 1)
    for time, effort, ahead in zip(times, efforts, np.cumsum(efforts) * 1.2 * STEP, strict=True):
        turns = {}
        for side, phase in ("l", 2 * np.pi * time), ("r", 2 * np.pi * time + np.pi):
            turns[f"thigh_{side}"] = [-effort * (5 + 25 * np.sin(phase)), 0, 0]
            turns[f"shin_{side}"] = [effort * 50 * max(np.cos(phase), 0), 0, 0]
            turns[f"upper_arm_{side}"] = [effort * 20 * np.sin(phase), 0, 0]
        yield puppet.pose(turns, (0, 0.02 * effort * np.cos(4 * np.pi * time), ahead))


def depth_within(cones, puppet, pose, points):
    """How deep the deepest point is in a solid, each of whose cones follows its nearest skin."""
    depth = -np.inf
    for head, tail, *radii in cones:
        nearest = np.linalg.norm(puppet.vertices - np.add(head, tail) / 2, axis=1).argmin()
        move = pose[puppet.weights[nearest].argmax()]
        posed = (place(move, head), place(move, tail), *radii)
        depth = max(depth, -distance_to([posed], points).min())
    return depth
