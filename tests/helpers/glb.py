"""Reads and writes plain glTF and GLB. Shares no code with the product, so that it can judge it."""

import base64
import json
import struct
from pathlib import Path
from urllib.parse import unquote

import numpy as np

DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def local_matrix(node):
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T.astype(float)
    x, y, z, w = node.get("rotation", (0, 0, 0, 1))
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", (1, 1, 1))
    matrix[:3, 3] = node.get("translation", (0, 0, 0))
    return matrix


class Glb:
    """`json` is the document and `binary` the GLB's own buffer. Both may be edited and saved."""

    def __init__(self, document=None, binary=b"", folder=None):
        self.json = document or {"asset": {"version": "2.0"}}
        self.binary = bytearray(binary)
        self.folder = folder

    @staticmethod
    def read(path):
        data = Path(path).read_bytes()
        if data[:4] != b"glTF":
            return Glb(json.loads(data), folder=Path(path).parent)
        end = 20 + struct.unpack_from("<I", data, 12)[0]
        return Glb(json.loads(data[20:end]), data[end + 8 :], Path(path).parent)

    def save(self, path):
        text = json.dumps(self.json).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text
        if self.binary:
            binary = self.binary + bytes(-len(self.binary) % 4)
            body += struct.pack("<I4s", len(binary), b"BIN\0") + binary
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
        return Path(path)

    def add(self, kind, entry):
        """Appends to a top-level array, and returns the index."""
        self.json.setdefault(kind, []).append(entry)
        return len(self.json[kind]) - 1

    def add_view(self, data):
        self.binary += bytes(-len(self.binary) % 4)
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)}
        self.binary += data
        self.json["buffers"] = [{"byteLength": len(self.binary)}]
        return self.add("bufferViews", view)

    def add_accessor(self, values, component=5126):
        rows = np.asarray(values, DTYPES[component]).reshape(len(values), -1)
        accessor = {
            "bufferView": self.add_view(rows.tobytes()),
            "componentType": component,
            "count": len(rows),
            "type": next(name for name, width in WIDTHS.items() if width == rows.shape[1]),
        }
        if component == 5126 and np.isfinite(rows).all():
            accessor |= {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()}
        return self.add("accessors", accessor)

    def add_mesh(self, vertices, faces, name="body", **node):
        """Adds a mesh (a point cloud if `faces` is None) to the scene; returns its primitive."""
        primitive = {"attributes": {"POSITION": self.add_accessor(vertices)}}
        if faces is None:
            primitive["mode"] = 0
        else:
            primitive["indices"] = self.add_accessor(np.ravel(faces), 5125)
        mesh = self.add("meshes", {"name": name, "primitives": [primitive]})
        self.json.setdefault("scene", 0)
        scene = self.json.setdefault("scenes", [{"nodes": []}])[0]
        scene["nodes"].append(self.add("nodes", {"name": name, "mesh": mesh, **node}))
        return primitive

    def uri_bytes(self, uri):
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return (self.folder / unquote(uri)).read_bytes()

    def view(self, index):
        view = self.json["bufferViews"][index]
        buffer = self.json["buffers"][view["buffer"]]
        data = self.uri_bytes(buffer["uri"]) if "uri" in buffer else self.binary
        start = view.get("byteOffset", 0)
        return bytes(data[start : start + view["byteLength"]])

    def image(self, index):
        image = self.json["images"][index]
        return self.uri_bytes(image["uri"]) if "uri" in image else self.view(image["bufferView"])

    def rows(self, source, dtype, count, width):
        stride = self.json["bufferViews"][source["bufferView"]].get("byteStride")
        strides = (stride or dtype.itemsize * width, dtype.itemsize)
        data = self.view(source["bufferView"])
        return np.ndarray((count, width), dtype, data, source.get("byteOffset", 0), strides).copy()

    def accessor(self, index):
        """The values as (count, width)."""
        accessor = self.json["accessors"][index]
        dtype, width = np.dtype(DTYPES[accessor["componentType"]]), WIDTHS[accessor["type"]]
        values = np.zeros((accessor["count"], width), dtype)
        if "bufferView" in accessor:
            values = self.rows(accessor, dtype, accessor["count"], width)
        if sparse := accessor.get("sparse"):
            index_type = np.dtype(DTYPES[sparse["indices"]["componentType"]])
            where = self.rows(sparse["indices"], index_type, sparse["count"], 1).ravel()
            values[where] = self.rows(sparse["values"], dtype, sparse["count"], width)
        if accessor.get("normalized"):
            return np.maximum(values / np.iinfo(dtype).max, -1)
        return values

    def world_matrices(self):
        """{node index: matrix} for the nodes of the default scene, in depth-first order."""
        matrices = {}

        def visit(index, parent):
            node = self.json["nodes"][index]
            matrices[index] = parent @ local_matrix(node)
            for child in node.get("children", []):
                visit(child, matrices[index])

        for root in self.json["scenes"][self.json.get("scene", 0)]["nodes"]:
            visit(root, np.eye(4))
        return matrices

    def primitives(self):
        """Yields (node index, node, primitive) for every instance in the scene."""
        for index in self.world_matrices():
            node = self.json["nodes"][index]
            if "mesh" in node:
                for primitive in self.json["meshes"][node["mesh"]]["primitives"]:
                    yield index, node, primitive

    def influences(self, primitive):
        """(joints, weights), each (vertices, 4 x sets)."""
        attributes = primitive["attributes"]
        sets = range(sum(name.startswith("WEIGHTS_") for name in attributes))
        return tuple(
            np.hstack([self.accessor(attributes[f"{kind}_{n}"]) for n in sets])
            for kind in ("JOINTS", "WEIGHTS")
        )

    def vertices(self):
        """Every vertex where a viewer shows it: skinned, or moved by its node."""
        world, parts = self.world_matrices(), []
        for index, node, primitive in self.primitives():
            points = self.accessor(primitive["attributes"]["POSITION"]).astype(float)
            matrices = np.broadcast_to(world[index], (len(points), 4, 4))
            if "skin" in node:
                skin = self.json["skins"][node["skin"]]
                binds = self.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4)
                palette = np.array([world[j] for j in skin["joints"]]) @ binds.transpose(0, 2, 1)
                joints, weights = self.influences(primitive)
                matrices = np.einsum("vi,viab->vab", weights, palette[joints])
            parts.append(np.einsum("vab,vb->va", matrices[:, :3, :3], points) + matrices[:, :3, 3])
        return np.concatenate(parts)

    def triangle_count(self):
        accessors = self.json["accessors"]
        return sum(
            accessors[p.get("indices", p["attributes"]["POSITION"])]["count"] // 3
            for _, _, p in self.primitives()
            if p.get("mode", 4) == 4
        )

    def skeleton(self, skin=0):
        """(names, parents, world positions) of a skin's joints; a root's parent is -1."""
        nodes, joints = self.json["nodes"], self.json["skins"][skin]["joints"]
        parent_of = {c: i for i, j in enumerate(joints) for c in nodes[j].get("children", [])}
        world = self.world_matrices()
        return (
            [nodes[j].get("name") for j in joints],
            [parent_of.get(j, -1) for j in joints],
            np.array([world[j][:3, 3] for j in joints]),
        )

    def joints(self, skin=0):
        """{name: (node, world matrix)} for a skin's joints."""
        nodes, world = self.json["nodes"], self.world_matrices()
        return {nodes[j]["name"]: (nodes[j], world[j]) for j in self.json["skins"][skin]["joints"]}


def write_glb(path, vertices, faces, **node):
    glb = Glb()
    glb.add_mesh(vertices, faces, **node)
    return glb.save(path)
