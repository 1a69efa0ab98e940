#include "details/draft.h"

#include "core/bounds.h"

#include <string.h>

marrow_status marrow_draft_begin(marrow_arena *arena, const marrow_skeleton *skeleton,
                                 marrow_draft *draft)
{
    *draft = (marrow_draft){.arena = arena};
    MARROW_TRY(marrow_skeleton_allocate_like(arena, MARROW_MAX_JOINTS, skeleton, &draft->skeleton));
    MARROW_ALLOCATE(arena, draft->dropped, MARROW_MAX_JOINTS);
    draft->skeleton.joint_count = skeleton->joint_count;
    for (int j = 0; j < skeleton->joint_count; j++) {
        marrow_skeleton_copy_joint(&draft->skeleton, j, skeleton, j);
        draft->skeleton.parents[j] = skeleton->parents[j];
    }
    return MARROW_OK;
}

/* +Y along the bone and +Z forward, or up for a bone that lies along Z. */
static quat axes_along(vec3 bone)
{
    vec3 y = vec3_normalize(bone);
    if (vec3_length(y) == 0)
        return QUAT_IDENTITY;
    vec3 x = vec3_normalize(vec3_cross(y, fabsf(y.z) < 0.75f ? VEC3(0, 0, 1) : VEC3(0, 1, 0)));
    return quat_from_axes(x, y, vec3_cross(x, y));
}

static bool is_taken(const marrow_draft *draft, const char *name)
{
    for (int j = 0; j < draft->skeleton.joint_count; j++) {
        if (!draft->dropped[j] && strcmp(draft->skeleton.names[j], name) == 0)
            return true;
    }
    return false;
}

marrow_status marrow_draft_add_chain(marrow_draft *draft, int parent, marrow_joint_label label,
                                     const char *name, const vec3 *points, int count)
{
    static const char *const suffixes[MARROW_SIDE_COUNT] = {"", "_l", "_r"};
    marrow_skeleton *skeleton = &draft->skeleton;
    draft->full |= skeleton->joint_count + count > MARROW_MAX_JOINTS;
    for (int i = 0; i < count && !draft->full; i++) {
        int j = skeleton->joint_count;
        const char *stem = name;
        if (count > 1)
            MARROW_FORMAT(draft->arena, stem, "%s_%d", name, i + 1);
        MARROW_FORMAT(draft->arena, skeleton->names[j], "%s%s", stem, suffixes[label.side]);
        for (int copy = 2; is_taken(draft, skeleton->names[j]); copy++)
            MARROW_FORMAT(draft->arena, skeleton->names[j], "%s_%d%s", stem, copy,
                          suffixes[label.side]);
        label.index = (uint8_t)i;
        skeleton->labels[j] = label;
        skeleton->parents[j] = i ? j - 1 : parent;
        skeleton->positions[j] = points[i];
        skeleton->rotations[j] = axes_along(vec3_sub(points[i + 1], points[i]));
        skeleton->joint_count++;
    }
    return MARROW_OK;
}

void marrow_draft_drop_below(marrow_draft *draft, int joint)
{
    for (int j = joint + 1; j < draft->skeleton.joint_count; j++)
        draft->dropped[j] |= marrow_joint_is_within(&draft->skeleton, j, joint);
}

marrow_status marrow_draft_commit(const marrow_draft *draft, int most, marrow_skeleton *skeleton)
{
    marrow_skeleton rest;
    int *sources;
    MARROW_TRY(
        marrow_skeleton_without(draft->arena, &draft->skeleton, draft->dropped, &rest, &sources));
    if (!draft->full && rest.joint_count <= int_max(most, skeleton->joint_count))
        *skeleton = rest;
    return MARROW_OK;
}

marrow_status marrow_skeleton_without(marrow_arena *arena, const marrow_skeleton *skeleton,
                                      const bool *dropped, marrow_skeleton *rest, int **sources)
{
    int *numbers, count = 0;
    MARROW_ALLOCATE(arena, numbers, skeleton->joint_count);
    MARROW_ALLOCATE(arena, *sources, skeleton->joint_count);
    MARROW_TRY(marrow_skeleton_allocate_like(arena, skeleton->joint_count, skeleton, rest));
    for (int j = 0; j < skeleton->joint_count; j++) {
        numbers[j] = skeleton->parents[j] < 0 ? -1 : numbers[skeleton->parents[j]];
        if (dropped[j])
            continue;
        marrow_skeleton_copy_joint(rest, count, skeleton, j);
        rest->parents[count] = numbers[j];
        (*sources)[count] = j;
        numbers[j] = count++;
    }
    rest->joint_count = count;
    marrow_arena_free(arena, numbers);
    return MARROW_OK;
}

bool marrow_joint_is_within(const marrow_skeleton *skeleton, int joint, int top)
{
    while (joint > top)
        joint = skeleton->parents[joint];
    return joint == top;
}

int marrow_joint_with_role(const marrow_skeleton *skeleton, marrow_role role, int side)
{
    for (int j = 0; j < skeleton->joint_count; j++) {
        if (skeleton->labels[j].role == role &&
            skeleton->labels[j].side == marrow_side_of_sign(side))
            return j;
    }
    return -1;
}

int marrow_joint_above(const marrow_skeleton *skeleton, int joint, marrow_role role)
{
    do
        joint = skeleton->parents[joint];
    while (joint >= 0 && skeleton->labels[joint].role != role);
    return joint;
}
