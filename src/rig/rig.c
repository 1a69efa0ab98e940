#include "rig/rig.h"

#include <string.h>

box3 marrow_mesh_bounds(const marrow_mesh *mesh)
{
    box3 bounds = BOX3_EMPTY;
    for (int v = 0; v < mesh->vertex_count; v++)
        bounds = box3_include(bounds, mesh->positions[v]);
    return bounds;
}

box3 marrow_mesh_surface_bounds(const marrow_mesh *mesh)
{
    box3 bounds = BOX3_EMPTY;
    for (int t = 0; t < mesh->triangle_count; t++) {
        for (int k = 0; k < 3; k++)
            bounds = box3_include(bounds, marrow_mesh_corner(mesh, t, k));
    }
    return mesh->triangle_count ? bounds : marrow_mesh_bounds(mesh);
}

marrow_status marrow_skeleton_allocate(marrow_arena *arena, int joint_count,
                                       marrow_skeleton *skeleton)
{
    *skeleton = (marrow_skeleton){
        .joint_count = joint_count, .plan = MARROW_BODY_UNKNOWN, .upright = QUAT_IDENTITY};
    MARROW_ALLOCATE(arena, skeleton->labels, joint_count);
    MARROW_ALLOCATE(arena, skeleton->parents, joint_count);
    MARROW_ALLOCATE(arena, skeleton->positions, joint_count);
    MARROW_ALLOCATE(arena, skeleton->rotations, joint_count);
    MARROW_ALLOCATE(arena, skeleton->names, joint_count);
    for (int j = 0; j < joint_count; j++) {
        skeleton->parents[j] = -1;
        skeleton->rotations[j] = QUAT_IDENTITY;
    }
    return MARROW_OK;
}

marrow_status marrow_skeleton_allocate_like(marrow_arena *arena, int joint_count,
                                            const marrow_skeleton *like, marrow_skeleton *skeleton)
{
    const marrow_skeleton old = *like;
    MARROW_TRY(marrow_skeleton_allocate(arena, joint_count, skeleton));
    if (old.is_labelled) {
        skeleton->is_labelled = true;
        skeleton->plan = old.plan;
        skeleton->upright = old.upright;
    }
    return MARROW_OK;
}

void marrow_skeleton_copy_joint(marrow_skeleton *to, int to_joint, const marrow_skeleton *from,
                                int from_joint)
{
    to->positions[to_joint] = from->positions[from_joint];
    to->rotations[to_joint] = from->rotations[from_joint];
    to->names[to_joint] = from->names[from_joint];
    if (from->is_labelled)
        to->labels[to_joint] = from->labels[from_joint];
}

int marrow_skeleton_find(const marrow_skeleton *skeleton, marrow_joint_label label)
{
    for (int j = 0; j < skeleton->joint_count; j++) {
        if (memcmp(&skeleton->labels[j], &label, sizeof label) == 0)
            return j;
    }
    return -1;
}

marrow_status marrow_skeleton_transform(marrow_arena *arena, const marrow_skeleton *skeleton,
                                        similarity transform, marrow_skeleton *moved)
{
    MARROW_TRY(marrow_skeleton_allocate_like(arena, skeleton->joint_count, skeleton, moved));
    if (moved->is_labelled)
        moved->upright = quat_multiply(moved->upright, quat_inverse(transform.rotation));
    for (int j = 0; j < skeleton->joint_count; j++) {
        marrow_skeleton_copy_joint(moved, j, skeleton, j);
        moved->parents[j] = skeleton->parents[j];
        moved->positions[j] = similarity_apply(transform, skeleton->positions[j]);
        moved->rotations[j] = quat_multiply(transform.rotation, skeleton->rotations[j]);
    }
    return MARROW_OK;
}

marrow_status marrow_skin_allocate(marrow_arena *arena, int vertex_count, int influences,
                                   marrow_skin *skin)
{
    skin->vertex_count = vertex_count;
    skin->influences = influences;
    MARROW_ALLOCATE(arena, skin->joints, (size_t)vertex_count * (size_t)influences);
    MARROW_ALLOCATE(arena, skin->weights, (size_t)vertex_count * (size_t)influences);
    return MARROW_OK;
}

void marrow_skin_add(marrow_skin *skin, int vertex, int joint, float weight)
{
    if (!(weight > 0))
        return;
    uint16_t *joints = skin->joints + (size_t)vertex * (size_t)skin->influences;
    float *weights = skin->weights + (size_t)vertex * (size_t)skin->influences;
    int slot = 0;
    while (slot < skin->influences - 1 && weights[slot] > 0 && joints[slot] != joint)
        slot++;
    if (joints[slot] == joint)
        weight += weights[slot];
    else if (weight <= weights[slot])
        return;
    for (; slot > 0 && weights[slot - 1] < weight; slot--) {
        joints[slot] = joints[slot - 1];
        weights[slot] = weights[slot - 1];
    }
    joints[slot] = (uint16_t)joint;
    weights[slot] = weight;
}

float marrow_skin_total(const marrow_skin *skin, int vertex)
{
    float total = 0;
    for (int slot = 0; slot < skin->influences; slot++)
        total += skin->weights[(size_t)vertex * (size_t)skin->influences + slot];
    return total;
}

bool marrow_skin_normalize(marrow_skin *skin, int vertex)
{
    float total = marrow_skin_total(skin, vertex);
    if (!(total > 0))
        return false;
    for (int slot = 0; slot < skin->influences; slot++)
        skin->weights[(size_t)vertex * (size_t)skin->influences + slot] /= total;
    return true;
}

marrow_status marrow_rig_select(marrow_arena *arena, const marrow_rig *rig, const bool *keep,
                                marrow_rig *selected)
{
    const marrow_rig all = *rig;
    size_t slots = (size_t)all.skin.influences;
    uint32_t *numbers, count = 0;
    MARROW_ALLOCATE(arena, numbers, all.mesh.vertex_count);
    for (int v = 0; v < all.mesh.vertex_count; v++) {
        numbers[v] = count;
        count += keep[v];
    }
    *selected = all;
    marrow_mesh *mesh = &selected->mesh;
    if (count == (uint32_t)mesh->vertex_count)
        return MARROW_OK;
    *mesh = (marrow_mesh){.vertex_count = (int)count};
    MARROW_ALLOCATE(arena, mesh->positions, count);
    MARROW_ALLOCATE(arena, mesh->triangles, all.mesh.triangle_count);
    MARROW_TRY(marrow_skin_allocate(arena, (int)count, all.skin.influences, &selected->skin));
    for (int v = 0; v < all.mesh.vertex_count; v++) {
        if (!keep[v])
            continue;
        mesh->positions[numbers[v]] = all.mesh.positions[v];
        memcpy(selected->skin.joints + numbers[v] * slots, all.skin.joints + v * slots,
               slots * sizeof *all.skin.joints);
        memcpy(selected->skin.weights + numbers[v] * slots, all.skin.weights + v * slots,
               slots * sizeof *all.skin.weights);
    }
    for (int t = 0; t < all.mesh.triangle_count; t++) {
        const uint32_t *corners = all.mesh.triangles[t];
        for (int k = 0; k < 3; k++)
            mesh->triangles[mesh->triangle_count][k] = numbers[corners[k]];
        mesh->triangle_count += keep[corners[0]] && keep[corners[1]] && keep[corners[2]];
    }
    return MARROW_OK;
}
