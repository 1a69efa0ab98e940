#include "details/props.h"

#define SHARPEST_WRIST 0.6f /* A cosine. */

static int next_in_arm(const marrow_skeleton *skeleton, int joint)
{
    for (int j = joint + 1; j < skeleton->joint_count; j++) {
        if (skeleton->parents[j] == joint && marrow_role_is_arm(skeleton->labels[j].role))
            return j;
    }
    return -1;
}

static float length_below(const marrow_skeleton *skeleton, int joint)
{
    float length = 0;
    for (int next; (next = next_in_arm(skeleton, joint)) >= 0; joint = next)
        length += vec3_distance(skeleton->positions[joint], skeleton->positions[next]);
    return length;
}

/* Whether the forearm at `joint` lies in the flesh of the one at `other`. */
static bool runs_through(const marrow_shape *shape, const marrow_skeleton *skeleton, int joint,
                         int other)
{
    const vec3 *joints = skeleton->positions;
    int end = next_in_arm(skeleton, joint), other_end = next_in_arm(skeleton, other);
    if (end < 0 || other_end < 0)
        return false;
    vec3 middle = vec3_lerp(joints[joint], joints[end], 0.5f);
    vec3 closest = segment_closest(joints[other], joints[other_end], middle);
    return vec3_distance(middle, closest) < marrow_volume_depth(&shape->volume, closest) + 0.005f;
}

/* The later arms of its side move up, and all are named anew. */
static void drop_arm(marrow_draft *draft, marrow_joint_label arm)
{
    marrow_skeleton *skeleton = &draft->skeleton;
    for (int j = 1; j < skeleton->joint_count; j++) {
        marrow_joint_label *label = &skeleton->labels[j];
        if (!marrow_role_is_arm(label->role) || label->side != arm.side)
            continue;
        if (label->limb == arm.limb) {
            draft->dropped[j] = true;
            if (label->role != MARROW_ROLE_CLAVICLE)
                marrow_draft_drop_below(draft, j);
        }
        label->limb = (uint8_t)(label->limb - (label->limb > arm.limb));
        skeleton->names[j] = NULL;
    }
}

static void end_at_wrist(marrow_draft *draft, int carpus)
{
    marrow_skeleton *skeleton = &draft->skeleton;
    const vec3 *joints = skeleton->positions;
    int hand = next_in_arm(skeleton, carpus), elbow = skeleton->parents[carpus];
    if (hand < 0 ||
        vec3_dot(vec3_normalize(vec3_sub(joints[carpus], joints[elbow])),
                 vec3_normalize(vec3_sub(joints[hand], joints[carpus]))) > SHARPEST_WRIST)
        return;
    marrow_draft_drop_below(draft, carpus);
    skeleton->labels[carpus].role = MARROW_ROLE_HAND;
    skeleton->rotations[carpus] = skeleton->rotations[elbow];
    skeleton->names[carpus] = NULL;
}

void marrow_arms_leave_props(const marrow_shape *shape, marrow_draft *draft)
{
    const marrow_skeleton *skeleton = &draft->skeleton;
    const marrow_joint_label *labels = skeleton->labels;
    for (int a = 1; skeleton->plan == MARROW_BODY_BIPED && a < skeleton->joint_count; a++) {
        for (int b = 1; labels[a].role == MARROW_ROLE_FOREARM && b < skeleton->joint_count; b++) {
            if (labels[b].role == MARROW_ROLE_FOREARM && labels[a].side == labels[b].side &&
                labels[a].limb != labels[b].limb && !draft->dropped[a] && !draft->dropped[b] &&
                length_below(skeleton, a) >= length_below(skeleton, b) &&
                runs_through(shape, skeleton, b, a))
                drop_arm(draft, labels[a]);
        }
        if (labels[a].role == MARROW_ROLE_CARPUS && !draft->dropped[a])
            end_at_wrist(draft, a);
    }
}
