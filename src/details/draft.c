#include "details/draft.h"

#include "anatomy/axes.h"
#include "anatomy/names.h"
#include "core/bounds.h"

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
    return marrow_axes_from(y, fabsf(y.z) < 0.75f ? VEC3(0, 0, 1) : VEC3(0, 1, 0));
}

void marrow_draft_add_chain(marrow_draft *draft, int parent, marrow_joint_label label,
                            const char *name, const vec3 *points, int count)
{
    marrow_skeleton *skeleton = &draft->skeleton;
    draft->full |= skeleton->joint_count + count > MARROW_MAX_JOINTS;
    for (int i = 0; i < count && !draft->full; i++) {
        int j = skeleton->joint_count++;
        label.index = (uint8_t)i;
        skeleton->names[j] = name;
        skeleton->labels[j] = label;
        skeleton->parents[j] = i ? j - 1 : parent;
        skeleton->positions[j] = points[i];
        skeleton->rotations[j] = axes_along(vec3_sub(points[i + 1], points[i]));
    }
}

static void follow(marrow_skeleton *skeleton, int joint, vec3 old_bone, vec3 bone)
{
    vec3 along = quat_rotate(skeleton->rotations[joint], VEC3(0, 1, 0));
    if (vec3_dot(along, vec3_normalize(old_bone)) > 0.97f)
        skeleton->rotations[joint] = axes_along(bone);
}

void marrow_draft_move(marrow_draft *draft, int joint, vec3 position)
{
    marrow_skeleton *skeleton = &draft->skeleton;
    vec3 *joints = skeleton->positions, old = joints[joint];
    int parent = skeleton->parents[joint];
    if (parent >= 0)
        follow(skeleton, parent, vec3_sub(old, joints[parent]), vec3_sub(position, joints[parent]));
    for (int j = joint + 1; j < skeleton->joint_count; j++) {
        if (skeleton->parents[j] == joint)
            follow(skeleton, joint, vec3_sub(joints[j], old), vec3_sub(joints[j], position));
    }
    joints[joint] = position;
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
    if (draft->full || rest.joint_count > int_max(most, skeleton->joint_count))
        return MARROW_OK;
    bool *named;
    MARROW_ALLOCATE(draft->arena, named, rest.joint_count);
    for (int j = 0; j < rest.joint_count; j++)
        named[j] = rest.names[j] != NULL;
    *skeleton = rest;
    return marrow_skeleton_name(draft->arena, skeleton, named);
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

int marrow_joint_nearest(const marrow_skeleton *skeleton, const bool *skipped, vec3 point)
{
    const vec3 *joints = skeleton->positions;
    int best = 0;
    float least = FLT_MAX;
    for (int j = 0; j < skeleton->joint_count; j++) {
        int parent = skeleton->parents[j];
        if (skipped && skipped[j])
            continue;
        float along = parent < 0 ? 1 : segment_fraction(joints[parent], joints[j], point);
        vec3 closest = along < 1 ? vec3_lerp(joints[parent], joints[j], along) : joints[j];
        float square = vec3_distance_squared(closest, point);
        if (square < least) {
            least = square;
            best = along < 1 ? parent : j;
        }
    }
    return best;
}

bool marrow_joint_is_leaf(const marrow_skeleton *skeleton, int joint)
{
    for (int j = joint + 1; j < skeleton->joint_count; j++) {
        if (skeleton->parents[j] == joint)
            return false;
    }
    return true;
}
