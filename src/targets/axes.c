#include "targets/axes.h"

#include "anatomy/axes.h"
#include "anatomy/humanoid.h"

/* The sine of the slope from ankle to toes, on the skeletons that Mixamo's clips are made for. */
#define FLATTEST_FOOT 0.42f
#define STEEPEST_FOOT 0.7f

/* Mixamo's and Godot's, upright and in a T-pose. `own` is where the bone then points. False for a
 * joint that they do not have. */
static bool look_up(const marrow_skeleton *skeleton, int joint, bool is_godot, vec3 own, quat *axes)
{
    const vec3 up = VEC3(0, 1, 0), down = VEC3(0, -1, 0), front = VEC3(0, 0, 1);
    marrow_joint_label label = skeleton->labels[joint];
    vec3 y = VEC3((float)marrow_side_sign(label.side), 0, 0), z = down;
    switch (label.limb ? MARROW_ROLE_OTHER : label.role) {
    case MARROW_ROLE_HIPS:
    case MARROW_ROLE_SPINE:
    case MARROW_ROLE_CHEST:
    case MARROW_ROLE_NECK:
    case MARROW_ROLE_HEAD:
        y = up;
        z = front;
        break;
    case MARROW_ROLE_CLAVICLE:
        z = is_godot ? up : down;
        break;
    case MARROW_ROLE_FOREARM:
        z = is_godot ? front : down;
        break;
    case MARROW_ROLE_UPPER_ARM:
    case MARROW_ROLE_HAND:
        break;
    case MARROW_ROLE_FINGER:
        if (marrow_finger_number(skeleton, joint) == 0) {
            z = is_godot ? vec3_sub(y, front) : down;
            y = vec3_add(y, front);
        }
        break;
    case MARROW_ROLE_THIGH:
    case MARROW_ROLE_SHIN:
        y = down;
        z = is_godot && label.role == MARROW_ROLE_SHIN ? VEC3(0, 0, -1) : front;
        break;
    case MARROW_ROLE_FOOT: {
        float slope = is_godot ? 0 : float_clamp(-own.y, FLATTEST_FOOT, STEEPEST_FOOT);
        y = VEC3(0, -slope, sqrtf(1 - slope * slope));
        z = up;
        break;
    }
    case MARROW_ROLE_TOES:
        y = front;
        z = is_godot ? down : up;
        break;
    default:
        return false;
    }
    *axes = marrow_axes_from(y, z);
    return true;
}

/* X runs along the bone and Z is the hinge. The right arm and the left leg point down their -X, so
 * that one turn moves both sides alike. */
static quat as_unreal(marrow_joint_label label, quat own)
{
    bool is_leg = marrow_role_is_leg(label.role);
    float x = label.side == (is_leg ? MARROW_SIDE_LEFT : MARROW_SIDE_RIGHT) ? -1 : 1;
    vec3 along = VEC3(0, x, 0), second = VEC3(0, 0, label.side ? -x : 1);
    return quat_multiply(own, quat_from_axes(along, second, vec3_cross(along, second)));
}

void marrow_axes_conform(const marrow_skeleton *skeleton, const similarity *to_t_pose,
                         marrow_convention convention, quat *rotations)
{
    bool is_godot = convention == MARROW_CONVENTION_GODOT;
    bool has_table = to_t_pose && (is_godot || convention == MARROW_CONVENTION_MIXAMO);
    for (int j = 0; j < skeleton->joint_count; j++) {
        marrow_joint_label label = skeleton->labels[j];
        bool is_link =
            label.role == MARROW_ROLE_HELPER || label.role == MARROW_ROLE_TIP ||
            (has_table && (label.role == MARROW_ROLE_HOCK || label.role == MARROW_ROLE_CARPUS));
        rotations[j] = skeleton->rotations[j];
        if (is_link && skeleton->parents[j] >= 0 &&
            (has_table || convention == MARROW_CONVENTION_UNREAL)) {
            rotations[j] = rotations[skeleton->parents[j]];
        } else if (convention == MARROW_CONVENTION_UNREAL && label.role == MARROW_ROLE_ROOT) {
            /* Z up, as its world is. */
            rotations[j] =
                quat_multiply(rotations[j], marrow_axes_from(VEC3(0, 0, -1), VEC3(0, 1, 0)));
        } else if (convention == MARROW_CONVENTION_UNREAL) {
            rotations[j] = as_unreal(label, rotations[j]);
        } else if (has_table) {
            quat to_table = quat_multiply(skeleton->upright, to_t_pose[j].rotation), axes;
            vec3 own = quat_rotate(quat_multiply(to_table, rotations[j]), VEC3(0, 1, 0));
            if (look_up(skeleton, j, is_godot, own, &axes))
                rotations[j] = quat_normalize(quat_multiply(quat_inverse(to_table), axes));
        }
    }
}
