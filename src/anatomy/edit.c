#include "anatomy/edit.h"

#include "rig/limbs.h"

#define SPARE_JOINTS 64
#define MOST_SHARES 64
#define BLEND 0.4f /* Of the shorter half of a split bone, on either side of the cut. */

marrow_status marrow_edit_begin(marrow_arena *arena, const marrow_skeleton *skeleton,
                                const vec3 *ends, marrow_edit *edit)
{
    int room = 4 * skeleton->joint_count + SPARE_JOINTS;
    MARROW_TRY(marrow_skeleton_allocate_like(arena, room, skeleton, &edit->skeleton));
    MARROW_ALLOCATE(arena, edit->ends, room);
    MARROW_ALLOCATE(arena, edit->joints, room);
    edit->first_count = edit->skeleton.joint_count = skeleton->joint_count;
    for (int j = 0; j < skeleton->joint_count; j++) {
        marrow_skeleton_copy_joint(&edit->skeleton, j, skeleton, j);
        edit->skeleton.parents[j] = skeleton->parents[j];
        edit->ends[j] = ends[j];
    }
    return MARROW_OK;
}

int marrow_edit_add(marrow_edit *edit, int parent, marrow_joint_label label, vec3 at, vec3 end)
{
    marrow_skeleton *skeleton = &edit->skeleton;
    int joint = skeleton->joint_count++;
    skeleton->parents[joint] = parent;
    skeleton->labels[joint] = label;
    skeleton->positions[joint] = at;
    skeleton->names[joint] = NULL;
    edit->ends[joint] = end;
    edit->joints[joint].donor = -1;
    return joint;
}

int marrow_edit_add_above(marrow_edit *edit, int child, marrow_joint_label label, vec3 at)
{
    marrow_skeleton *skeleton = &edit->skeleton;
    int joint =
        marrow_edit_add(edit, skeleton->parents[child], label, at, skeleton->positions[child]);
    skeleton->parents[child] = joint;
    return joint;
}

int marrow_edit_split(marrow_edit *edit, int joint, int next, marrow_joint_label label, vec3 at)
{
    marrow_skeleton *skeleton = &edit->skeleton;
    vec3 start = skeleton->positions[joint], along = vec3_normalize(vec3_sub(at, start));
    vec3 end = next >= 0 ? skeleton->positions[next] : edit->ends[joint];
    int added = marrow_edit_add(edit, joint, label, at, end);
    for (int j = 0; j < added; j++) {
        if (skeleton->parents[j] != joint || edit->joints[j].is_dropped)
            continue;
        bool is_beyond = !marrow_role_is_leg(skeleton->labels[j].role) &&
                         vec3_dot(vec3_sub(skeleton->positions[j], at), along) > 0;
        if (is_beyond || j == next || marrow_joint_is_below(skeleton, next, j))
            skeleton->parents[j] = added;
    }
    float reach = BLEND * float_min(vec3_distance(start, at), vec3_distance(at, end));
    edit->joints[added] = (marrow_edit_joint){false, joint, vec3_add_scaled(at, along, -reach),
                                              vec3_add_scaled(at, along, reach)};
    edit->ends[joint] = at;
    return added;
}

void marrow_edit_drop(marrow_edit *edit, int joint)
{
    marrow_skeleton *skeleton = &edit->skeleton;
    for (int j = 0; j < skeleton->joint_count; j++) {
        if (skeleton->parents[j] == joint)
            skeleton->parents[j] = skeleton->parents[joint];
    }
    skeleton->labels[joint] = (marrow_joint_label){0};
    edit->joints[joint].is_dropped = true;
}

marrow_status marrow_edit_finish(marrow_arena *arena, const marrow_edit *edit,
                                 marrow_skeleton *skeleton, vec3 **ends, int **numbers)
{
    const marrow_skeleton *from = &edit->skeleton;
    int count = 0, *places;
    MARROW_TRY(marrow_skeleton_allocate_like(arena, from->joint_count, from, skeleton));
    MARROW_ALLOCATE(arena, *ends, from->joint_count);
    MARROW_ALLOCATE(arena, places, from->joint_count);
    for (int j = 0; j < from->joint_count; j++)
        places[j] = -1;
    for (int j = 0; j < from->joint_count; j++) {
        while (places[j] < 0) {
            int top = j;
            while (from->parents[top] >= 0 && places[from->parents[top]] < 0)
                top = from->parents[top];
            places[top] = from->parents[top] < 0 ? -1 : places[from->parents[top]];
            if (edit->joints[top].is_dropped)
                continue;
            marrow_skeleton_copy_joint(skeleton, count, from, top);
            skeleton->parents[count] = places[top];
            (*ends)[count] = edit->ends[top];
            places[top] = count++;
        }
    }
    skeleton->joint_count = count;
    *numbers = places;
    return MARROW_OK;
}

typedef struct shares {
    int count, joints[MOST_SHARES];
    float weights[MOST_SHARES];
} shares;

static void give(shares *own, int joint, float weight)
{
    int i = 0;
    while (i < own->count && own->joints[i] != joint)
        i++;
    if (!(weight > 0) || i == MOST_SHARES)
        return;
    own->joints[i] = joint;
    own->weights[i] += weight;
    own->count = int_max(own->count, i + 1);
}

static void hand_on(const marrow_edit *edit, const int *numbers, vec3 point, shares *own)
{
    for (int j = edit->first_count; j < edit->skeleton.joint_count; j++) {
        const marrow_edit_joint *added = &edit->joints[j];
        for (int i = 0; added->donor >= 0 && !added->is_dropped && i < own->count; i++) {
            if (own->joints[i] != numbers[added->donor])
                continue;
            float t = segment_fraction(added->from, added->to, point);
            float taken = own->weights[i] * t * t * (3 - 2 * t);
            own->weights[i] -= taken;
            give(own, numbers[j], taken);
        }
    }
}

static int most_influences(const marrow_skin *skin)
{
    int most = 1;
    for (size_t v = 0; v < (size_t)skin->vertex_count; v++) {
        int count = 0;
        for (int i = 0; i < skin->influences; i++)
            count += skin->weights[v * (size_t)skin->influences + (size_t)i] > 0;
        most = int_max(most, count);
    }
    return most;
}

marrow_status marrow_edit_reweigh(marrow_arena *arena, const marrow_edit *edit, const int *numbers,
                                  const marrow_rig *rig, marrow_skin *skin)
{
    const marrow_skin *old = &rig->skin;
    MARROW_TRY(marrow_skin_allocate(arena, old->vertex_count, most_influences(old), skin));
    for (int v = 0; v < old->vertex_count; v++) {
        shares own = {0};
        size_t slot = (size_t)v * (size_t)old->influences;
        for (int i = 0; i < old->influences; i++, slot++)
            give(&own, numbers[old->joints[slot]], old->weights[slot]);
        hand_on(edit, numbers, rig->mesh.positions[v], &own);
        for (int i = 0; i < own.count; i++) {
            if (own.weights[i] > 0)
                marrow_skin_add(skin, v, own.joints[i], own.weights[i]);
        }
        marrow_skin_normalize(skin, v);
    }
    return MARROW_OK;
}
