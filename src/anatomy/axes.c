#include "anatomy/axes.h"

#include "rig/limbs.h"

#define FIRM_WEIGHT 0.3f

static bool has_child(const marrow_skeleton *skeleton, int joint)
{
    for (int child = joint + 1; child < skeleton->joint_count; child++) {
        if (skeleton->parents[child] == joint)
            return true;
    }
    return false;
}

static bool is_trunk(marrow_role role)
{
    return role >= MARROW_ROLE_HIPS && role <= MARROW_ROLE_HEAD;
}

/* How well `child` carries on the bone of its parent; 0 if not at all. */
static int kinship(const marrow_skeleton *skeleton, int child)
{
    marrow_joint_label own = skeleton->labels[child],
                       parent = skeleton->labels[skeleton->parents[child]];
    if (own.role == MARROW_ROLE_TIP)
        return 2;
    if (own.side != parent.side)
        return 0;
    if (own.role == parent.role && marrow_role_is_chain(own.role))
        return own.index > parent.index ? 4 : 0;
    if (own.role == MARROW_ROLE_FINGER && own.digit == 0)
        return 3; /* A thumb only leads if it is alone. */
    if ((is_trunk(own.role) && is_trunk(parent.role) && own.role > parent.role) ||
        (marrow_role_is_arm(own.role) && marrow_role_is_arm(parent.role)) ||
        (marrow_role_is_leg(own.role) && marrow_role_is_leg(parent.role)))
        return 4;
    if (own.role == MARROW_ROLE_HELPER && parent.role != MARROW_ROLE_HEAD &&
        has_child(skeleton, child))
        return parent.role == MARROW_ROLE_HAND ? 4 : 3;
    return parent.role == MARROW_ROLE_HELPER || parent.role == MARROW_ROLE_OTHER;
}

/* The middle of the joints that carry a bone on; a metacarpal counts where its finger starts. */
static bool find_heirs(const marrow_skeleton *skeleton, int joint, vec3 *middle)
{
    int best = 1, count = 0;
    vec3 mean = VEC3(0, 0, 0);
    for (int child = joint + 1; child < skeleton->joint_count; child++) {
        int rank = skeleton->parents[child] == joint ? kinship(skeleton, child) : 0;
        if (rank < best)
            continue;
        vec3 at = skeleton->positions[child];
        for (int j = child + 1;
             skeleton->labels[child].role == MARROW_ROLE_HELPER && j < skeleton->joint_count; j++) {
            if (skeleton->parents[j] == child && skeleton->labels[j].role == MARROW_ROLE_FINGER)
                at = skeleton->positions[j];
        }
        count = rank > best ? 1 : count + 1;
        mean = count == 1 ? at : vec3_lerp(mean, at, 1 / (float)count);
        best = rank;
    }
    if (!count || vec3_distance(mean, skeleton->positions[joint]) == 0)
        return false;
    *middle = mean;
    return true;
}

void marrow_bone_ends_follow(const marrow_skeleton *skeleton, vec3 *ends)
{
    for (int j = 0; j < skeleton->joint_count; j++)
        find_heirs(skeleton, j, &ends[j]);
}

/* With nothing to go by, a bone goes on as the one before it; a foot, forwards. */
static vec3 continue_bone(const marrow_skeleton *skeleton, int joint)
{
    vec3 at = skeleton->positions[joint];
    if (skeleton->parents[joint] < 0)
        return at;
    vec3 before = skeleton->positions[skeleton->parents[joint]];
    if (marrow_role_part(skeleton->labels[joint].role) != MARROW_PART_FOOT ||
        skeleton->plan != MARROW_BODY_BIPED)
        return vec3_lerp(before, at, 1.5f);
    return vec3_add_scaled(at, quat_rotate(quat_inverse(skeleton->upright), VEC3(0, 0, 1)),
                           0.4f * vec3_distance(before, at));
}

marrow_status marrow_bone_ends(marrow_arena *arena, const marrow_rig *rig, vec3 **ends)
{
    const marrow_skeleton *skeleton = &rig->skeleton;
    const marrow_skin *skin = &rig->skin;
    float *areas;
    MARROW_ALLOCATE(arena, *ends, skeleton->joint_count);
    MARROW_ALLOCATE(arena, areas, skeleton->joint_count);
    for (int t = 0; skin->vertex_count && t < rig->mesh.triangle_count; t++) {
        float area = marrow_mesh_area(&rig->mesh, t);
        for (int i = 0; area > 0 && i < 3 * skin->influences; i++) {
            uint32_t vertex = rig->mesh.triangles[t][i % 3];
            size_t slot = vertex * (size_t)skin->influences + (size_t)(i / 3);
            int j = skin->joints[slot];
            if (!(skin->weights[slot] >= FIRM_WEIGHT))
                continue;
            areas[j] += area;
            (*ends)[j] = vec3_lerp((*ends)[j], rig->mesh.positions[vertex], area / areas[j]);
        }
    }
    for (int j = 0; j < skeleton->joint_count; j++) {
        vec3 end = vec3_lerp(skeleton->positions[j], (*ends)[j], 2);
        (*ends)[j] = areas[j] > 0 && vec3_is_finite(end) ? end : continue_bone(skeleton, j);
    }
    marrow_arena_free(arena, areas);
    marrow_bone_ends_follow(skeleton, *ends);
    return MARROW_OK;
}

quat marrow_axes_from(vec3 along, vec3 front)
{
    vec3 y = vec3_normalize(along), x = vec3_cross(y, vec3_normalize(front));
    if (vec3_length(x) < 1e-3f)
        return marrow_turn_between(VEC3(0, 1, 0), y);
    x = vec3_normalize(x);
    return quat_from_axes(x, y, vec3_cross(x, y));
}

/* A skeleton whose joints get their axes, parents first. */
typedef struct orienting {
    const marrow_skeleton *skeleton;
    const quat *done;
    vec3 left, up, forward;
} orienting;

static quat about_hinge(vec3 along, vec3 hinge)
{
    return marrow_axes_from(along, vec3_cross(hinge, along));
}

/* The parent's axes, swung onto the bone without any roll. */
static quat carried_on(const orienting *o, int joint, vec3 along)
{
    quat parent = o->done[o->skeleton->parents[joint]];
    return quat_normalize(
        quat_multiply(marrow_turn_between(quat_rotate(parent, VEC3(0, 1, 0)), along), parent));
}

/* Across the knuckles towards the thumb; zero on a hand with fewer than two fingers beside it. */
static vec3 across_knuckles(const marrow_skeleton *skeleton, marrow_joint_label hand)
{
    marrow_joint_label label = {MARROW_ROLE_FINGER, hand.side, hand.limb, 0, 0};
    int thumb = marrow_skeleton_find(skeleton, label), first = -1, last = -1;
    for (label.digit = 1; label.digit < 8; label.digit++) {
        int joint = marrow_skeleton_find(skeleton, label);
        first = first < 0 ? joint : first;
        last = joint >= 0 ? joint : last;
    }
    if (first == last)
        return VEC3(0, 0, 0);
    vec3 across = vec3_sub(skeleton->positions[first], skeleton->positions[last]);
    vec3 middle = vec3_lerp(skeleton->positions[first], skeleton->positions[last], 0.5f);
    bool is_backwards =
        thumb >= 0 && vec3_dot(across, vec3_sub(skeleton->positions[thumb], middle)) < 0;
    return vec3_scale(across, is_backwards ? -1 : 1);
}

/* +Z leaves the palm, which is down when the elbow folds forwards. */
static quat orient_hand(const orienting *o, int joint, vec3 along)
{
    marrow_joint_label label = o->skeleton->labels[joint];
    vec3 thumbward = across_knuckles(o->skeleton, label);
    if (vec3_length(vec3_cross(along, vec3_normalize(thumbward))) < 0.5f)
        thumbward = quat_rotate(carried_on(o, joint, along), VEC3(0, 0, 1));
    return marrow_axes_from(
        along, vec3_scale(vec3_cross(along, thumbward), label.side == MARROW_SIDE_RIGHT ? -1 : 1));
}

static bool find_hinge(const marrow_skeleton *skeleton, marrow_joint_label label, vec3 *hinge)
{
    marrow_ik_chain chain;
    label.role = marrow_role_is_arm(label.role) ? MARROW_ROLE_UPPER_ARM : MARROW_ROLE_THIGH;
    int first = marrow_skeleton_find(skeleton, label);
    if (first < 0 || !marrow_ik_chain_find(skeleton, first, &chain))
        return false;
    *hinge = chain.hinge;
    return true;
}

static quat orient_joint(const orienting *o, int joint, vec3 along)
{
    const marrow_skeleton *skeleton = o->skeleton;
    marrow_joint_label label = skeleton->labels[joint];
    int parent = skeleton->parents[joint];
    vec3 hinge;
    if (label.role == MARROW_ROLE_ROOT || (parent < 0 && vec3_length(along) == 0))
        return quat_inverse(skeleton->upright);
    if (parent >= 0) {
        marrow_joint_label above = skeleton->labels[parent];
        bool is_link = label.role == MARROW_ROLE_HELPER && label.side == above.side;
        if (vec3_length(along) == 0 || label.role == MARROW_ROLE_TIP ||
            (is_link && !has_child(skeleton, joint)))
            return o->done[parent];
        vec3 neck =
            vec3_normalize(vec3_sub(skeleton->positions[joint], skeleton->positions[parent]));
        if (label.role == MARROW_ROLE_HEAD && skeleton->plan == MARROW_BODY_BIPED &&
            vec3_dot(neck, o->up) > 0.7f)
            return quat_inverse(skeleton->upright); /* Whatever its hair or its snout suggests. */
        if (label.role == MARROW_ROLE_HAND && skeleton->plan != MARROW_BODY_QUADRUPED &&
            skeleton->plan != MARROW_BODY_DRAGON)
            return orient_hand(o, joint, along);
        if (is_link || label.role == MARROW_ROLE_FINGER || label.role == MARROW_ROLE_TOES ||
            label.role == MARROW_ROLE_WING_FINGER || (label.role == above.role && label.index))
            return carried_on(o, joint, along);
        if (label.role == MARROW_ROLE_SKIRT) { /* It swings out. */
            vec3 out = vec3_sub(skeleton->positions[joint], skeleton->positions[parent]);
            return marrow_axes_from(along, vec3_add_scaled(out, o->up, -vec3_dot(out, o->up)));
        }
    }
    if (marrow_role_bone_type(label.role) == MARROW_BONE_IK && find_hinge(skeleton, label, &hinge))
        return about_hinge(along, hinge);
    if (label.role == MARROW_ROLE_WING || label.role == MARROW_ROLE_FIN) { /* It beats down. */
        if (label.side && fabsf(vec3_dot(along, o->left)) > 0.3f)
            return marrow_axes_from(along, vec3_scale(o->up, -1));
    }
    return fabsf(vec3_dot(along, o->left)) > 0.75f ? marrow_axes_from(along, o->forward)
                                                   : about_hinge(along, o->left);
}

void marrow_skeleton_orient(const marrow_skeleton *skeleton, const vec3 *ends, quat *rotations)
{
    quat back = quat_inverse(skeleton->upright);
    const orienting o = {skeleton, rotations, quat_rotate(back, VEC3(1, 0, 0)),
                         quat_rotate(back, VEC3(0, 1, 0)), quat_rotate(back, VEC3(0, 0, 1))};
    for (int j = 0; j < skeleton->joint_count; j++)
        rotations[j] =
            orient_joint(&o, j, vec3_normalize(vec3_sub(ends[j], skeleton->positions[j])));
}

marrow_status marrow_skeleton_roll(marrow_arena *arena, marrow_skeleton *skeleton)
{
    vec3 *ends;
    MARROW_ALLOCATE(arena, ends, skeleton->joint_count);
    for (int j = 0; j < skeleton->joint_count; j++)
        ends[j] =
            vec3_add(skeleton->positions[j], quat_rotate(skeleton->rotations[j], VEC3(0, 1, 0)));
    marrow_bone_ends_follow(skeleton, ends);
    marrow_skeleton_orient(skeleton, ends, skeleton->rotations);
    marrow_arena_free(arena, ends);
    return MARROW_OK;
}
