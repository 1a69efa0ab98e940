"""Runs inside Blender: `blender -b -P inside_blender.py -- JOBS.json RESULTS.json`.

Each job is [function, arguments]. Positions in results have glTF's axes, with Y up.
"""

import json
import sys
import traceback
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector

vars(np).setdefault("bool", bool)  # Blender 3.4's glTF add-on uses what NumPy 1.24 removed.
Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


def operator(*names):
    """The first of these that this version of Blender has."""
    for name in names:
        group, member = name.split(".")
        if member in dir(getattr(bpy.ops, group)):
            return getattr(getattr(bpy.ops, group), member)
    raise LookupError(f"this Blender has none of {names}")


IMPORTERS = {
    ".fbx": ["import_scene.fbx"],
    ".dae": ["wm.collada_import"],
    ".obj": ["wm.obj_import"],
    ".ply": ["wm.ply_import", "import_mesh.ply"],
    ".stl": ["import_mesh.stl", "wm.stl_import"],
}


def objects(kind):
    return [thing for thing in bpy.context.scene.objects if thing.type == kind]


def load(path):
    bpy.ops.wm.read_homefile(use_empty=True)
    suffix = Path(path).suffix.lower()
    operator(*IMPORTERS.get(suffix, ["import_scene.gltf"]))(filepath=path)
    for thing in bpy.data.objects:
        thing.hide_viewport = False
    if suffix in (".ply", ".stl"):  # Blender takes their axes as its own.
        for mesh in objects("MESH"):
            mesh.matrix_world = Matrix(Y_UP.T.tolist()).to_4x4()


def save(path):
    """With each exporter's default settings, but for keeping Y up in PLY and STL."""
    suffix = Path(path).suffix
    if suffix in (".ply", ".stl"):
        operator(f"export_mesh{suffix}")(filepath=path, axis_up="Y", axis_forward="-Z")
    else:
        exporters = {
            ".fbx": "export_scene.fbx",
            ".dae": "wm.collada_export",
            ".obj": "wm.obj_export",
        }
        operator(exporters.get(suffix, "export_scene.gltf"))(filepath=path)


def table(collection, field, width, dtype=np.float32):
    values = np.empty(len(collection) * width, dtype)
    collection.foreach_get(field, values)
    return values.reshape(-1, width)


def surface():
    """The vertices that faces use, or all of a point cloud's, as they are now posed."""
    graph, parts = bpy.context.evaluated_depsgraph_get(), [np.empty((0, 3))]
    for mesh in objects("MESH"):
        posed = mesh.evaluated_get(graph)
        points, world = table(posed.data.vertices, "co", 3), np.array(posed.matrix_world)
        if posed.data.loops:
            points = points[np.unique(table(posed.data.loops, "vertex_index", 1, np.int32))]
        parts.append((points @ world[:3, :3].T + world[:3, 3]) @ Y_UP.T)
    return np.concatenate(parts)


def box(points):
    return [points.min(0).tolist(), points.max(0).tolist()] if len(points) else None


def pose_bones():
    return [bone for armature in objects("ARMATURE") for bone in armature.pose.bones]


def put_at_rest():
    for thing in [*bpy.data.objects, *bpy.data.shape_keys]:
        thing.animation_data_clear()
    for bone in pose_bones():
        bone.matrix_basis = Matrix()


def describe_bones():
    bones = {}
    for armature in objects("ARMATURE"):
        for bone in armature.data.bones:
            world = armature.matrix_world @ bone.matrix_local
            bones[bone.name] = {
                "parent": bone.parent and bone.parent.name,
                "head": (Y_UP @ world.translation).tolist(),
                "axes": (Y_UP @ np.array(world.to_3x3().normalized())).T.tolist(),
            }
    return bones


def describe_weights():
    weighted, bare = set(), 0
    for mesh in objects("MESH"):
        names = [group.name for group in mesh.vertex_groups]
        for vertex in mesh.data.vertices:
            groups = [names[entry.group] for entry in vertex.groups if entry.weight > 0]
            weighted.update(groups)
            bare += not groups
    return {"weighted_bones": sorted(weighted), "unweighted_vertices": bare}


def image_behind(socket):
    for link in socket.links:
        if link.from_node.type == "TEX_IMAGE":
            return link.from_node.image
        for earlier in link.from_node.inputs:
            if image := image_behind(earlier):
                return image
    return None


def describe_material(material, with_pixels):
    """For each input of the shader, its image's first pixel, or else its value."""
    nodes = material.node_tree.nodes if material.node_tree else []
    shader = next((node for node in nodes if node.type == "BSDF_PRINCIPLED"), None)
    if not shader or not with_pixels:
        return {}
    inputs = {}
    for socket in shader.inputs:
        image = image_behind(socket)
        inputs[socket.name] = (
            list(image.pixels[:4]) if image else np.ravel(socket.default_value).tolist()
        )
    return inputs


def materials_in_use(mesh):
    used = table(mesh.data.polygons, "material_index", 1, np.int32)
    return [slot.material for number, slot in enumerate(mesh.material_slots) if number in used]


def describe_mesh(mesh):
    data, keys = mesh.data, mesh.data.shape_keys
    shapes = {}
    for key in keys.key_blocks[1:] if keys else []:
        steps = table(key.data, "co", 3) - table(keys.key_blocks[0].data, "co", 3)
        steps = steps @ np.array(mesh.matrix_world)[:3, :3].T @ Y_UP.T
        shapes[key.name] = {"value": key.value, "box": box(steps)}
    return {
        "vertices": len(data.vertices),
        "uv_boxes": [box(table(layer.data, "uv", 2)) for layer in data.uv_layers],
        "colour_boxes": [box(table(layer.data, "color", 4)) for layer in data.color_attributes],
        "shapes": shapes,
    }


def describe(path, with_pixels=False):
    load(path)
    put_at_rest()
    meshes, rest = objects("MESH"), surface()
    sizes = [
        size
        for mesh in meshes
        for size in table(mesh.data.polygons, "loop_total", 1, np.int32).ravel().tolist()
    ]
    materials = {material for mesh in meshes for material in materials_in_use(mesh)} - {None}
    result = {
        "triangles": sum(sizes) - 2 * len(sizes),
        "quads": sizes.count(4),
        "box": box(rest),
        "meshes": {mesh.name: describe_mesh(mesh) for mesh in meshes},
        "materials": {m.name: describe_material(m, with_pixels) for m in materials},
        "images": len({image.filepath or image.name for image in bpy.data.images if image.size[0]}),
        "actions": sorted(action.name for action in bpy.data.actions),
        "bones": describe_bones(),
        **describe_weights(),
    }
    bones = pose_bones()
    for bone in [bone for bone in bones if bone.parent] or bones:
        bone.matrix_basis = Quaternion((1, 2, 3), 0.25).to_matrix().to_4x4()
    result["travel"] = float(np.linalg.norm(surface() - rest, axis=1).max(initial=0))
    return result


def play(path, seconds):
    """The bounding box at each of these times, in the animation that the file opens with."""
    load(path)
    scene, boxes = bpy.context.scene, []
    first_frame = 1 if path.endswith(".fbx") else 0
    for second in seconds:
        whole, part = divmod(first_frame + second * scene.render.fps / scene.render.fps_base, 1)
        scene.frame_set(int(whole), subframe=part)
        boxes.append(box(surface()))
    return boxes


def convert(path, outputs):
    load(path)
    for output in outputs:
        save(output)


def edit_bones(path, output, knee, step, tail):
    """Moves the joint nearest to `knee` by `step`, and gives the root a rolled bone at `tail`."""
    load(path)
    (armature,) = objects("ARMATURE")
    to_local = armature.matrix_world.inverted() @ Matrix(Y_UP.T.tolist()).to_4x4()
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    moved = min(bones, key=lambda bone: (bone.head - to_local @ Vector(knee)).length)
    moved.head += to_local.to_3x3() @ Vector(step)
    moved.parent.tail = moved.head
    moved_name = moved.name
    root = next(bone for bone in bones if not bone.parent)
    added = bones.new("Queue d'été")
    added.parent, added.roll = root, 0.6
    added.head, added.tail = (to_local @ Vector(end) for end in tail)
    bpy.ops.object.mode_set(mode="OBJECT")
    save(output)
    return {"moved": moved_name, "bones": describe_bones()}


def reach(path, bends, shift):
    """Sets up IK as docs/targets.md says, and shifts the targets. Returns where the joints go."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=path, bone_heuristic="BLENDER")
    (armature,) = objects("ARMATURE")
    armature.animation_data_clear()
    bones = armature.pose.bones
    for bend, end in bends.items():
        solver = bones[bend].constraints.new("IK")
        solver.target, solver.subtarget = armature, f"ik_{end}"
        solver.pole_target, solver.pole_subtarget = armature, f"pole_{bend}"
        solver.chain_count, solver.pole_angle = 2, np.radians(-90)
        bones[bend].rotation_quaternion = (1, 0.01, 0, 0)
        target = bones[f"ik_{end}"]
        target.matrix = Matrix.Translation(Y_UP.T @ shift[end]) @ target.matrix
    bpy.context.view_layer.update()
    return {
        bone.name: {"head": (Y_UP @ bone.head).tolist(), "x": (Y_UP @ bone.x_axis).tolist()}
        for bone in bones
    }


def main(jobs, results):
    functions = {
        function.__name__: function for function in (describe, play, convert, edit_bones, reach)
    }
    answers = []
    for name, arguments in json.loads(Path(jobs).read_text()):
        try:
            answers.append({"value": functions[name](*arguments)})
        except Exception:  # Blender would print it and exit 0.
            answers.append({"error": traceback.format_exc()})
    Path(results).write_text(json.dumps(answers))


if __name__ == "__main__":
    main(*sys.argv[sys.argv.index("--") + 1 :])
