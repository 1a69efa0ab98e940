#include "details/head.h"

#define FEWEST_SAMPLES 12

static void rank_parts(int *counts, int part_count, marrow_head *head)
{
    for (int rank = 0; rank < 3; rank++) {
        int best = 0;
        for (int p = 1; p < part_count; p++)
            best = counts[p] > counts[best] ? p : best;
        head->parts[rank] = counts[best] ? best : -1;
        counts[best] = 0;
    }
}

marrow_status marrow_head_find(marrow_arena *arena, const marrow_shape *shape,
                               const marrow_skeleton *skeleton, marrow_head *head)
{
    int joint = marrow_joint_with_role(skeleton, MARROW_ROLE_HEAD, 0), *counts, total = 0;
    *head = (marrow_head){.joint = -1, .bounds = BOX3_EMPTY};
    if (joint < 0)
        return MARROW_OK;
    bool *skipped;
    MARROW_ALLOCATE(arena, skipped, skeleton->joint_count);
    MARROW_ALLOCATE(arena, counts, shape->part_count);
    for (int j = 0; j < skeleton->joint_count; j++) {
        marrow_role role = skeleton->labels[j].role;
        skipped[j] = (j != joint && marrow_joint_is_within(skeleton, j, joint)) ||
                     role == MARROW_ROLE_FINGER || role == MARROW_ROLE_SKIRT ||
                     role == MARROW_ROLE_CAPE;
    }
    vec3 base = skeleton->positions[joint], snout = base;
    for (int i = 0; i < MARROW_FRAME_SAMPLES / 2; i++) {
        vec3 point = shape->samples[i].position;
        if (marrow_joint_nearest(skeleton, skipped, point) != joint)
            continue;
        head->bounds = box3_include(head->bounds, point);
        snout = point.z - 0.5f * point.y > snout.z - 0.5f * snout.y ? point : snout;
        counts[marrow_part_of_triangle(shape, shape->samples[i].triangle)]++;
        total++;
    }
    if (total < FEWEST_SAMPLES)
        return MARROW_OK;
    vec3 back = vec3_sub(base, skeleton->positions[0]);
    head->joint = joint;
    head->is_upright = back.y > 1.5f * fabsf(back.z);
    head->forward = head->is_upright || snout.z <= base.z
                        ? VEC3(0, 0, 1)
                        : vec3_normalize(VEC3(0, snout.y - base.y, 1.3f * (snout.z - base.z)));
    head->up = vec3_cross(head->forward, VEC3(1, 0, 0));
    rank_parts(counts, shape->part_count, head);
    return MARROW_OK;
}
