/* The network tends to end an arm where it sinks into the hip. But a fused hand still shows in the
 * outline, which steps in below the fingertips. */
#include "skeleton/template_builder.h"

#define STEEPEST_ARM 0.9f /* The cosine of its angle from straight down. */
#define STEP 0.01f
#define STEP_IN 0.009f /* Over two steps. */
#define LEAST_GAIN 1.15f
#define USUAL_ELBOW 0.41f /* From the shoulder to the fingertips. */
#define USUAL_WRIST 0.77f
#define LONGEST_ARM 1.75f /* In lengths of the back. */

/* How far from the middle the surface lies on that side, at the height and depth of a point. */
static float outline_at(const marrow_shape *shape, vec3 point, int side)
{
    vec3 outside = VEC3((float)side, point.y, point.z), middle = VEC3(0, point.y, point.z);
    return 1 - marrow_bvh_first_hit(&shape->bvh, outside, middle, MARROW_ALL_PARTS);
}

void marrow_builder_reach_fingertips(const marrow_builder *b, marrow_strand *arm)
{
    vec3 shoulder =
        marrow_builder_slots(b, MARROW_SLOT_ARM + MARROW_LINK_UPPER, arm->side)->vote.position;
    vec3 tip = arm->positions[arm->count], at = vec3_lerp(shoulder, tip, 0.8f);
    float length = shoulder.y - tip.y;
    float back = shoulder.y - marrow_builder_middle(b, MARROW_SLOT_LEG + MARROW_LINK_UPPER).y;
    if (length <= STEEPEST_ARM * vec3_distance(shoulder, tip))
        return;
    while (outline_at(b->shape, at, arm->side) -
               outline_at(b->shape, VEC3(0, at.y - 2 * STEP, at.z), arm->side) <
           STEP_IN) {
        at.y -= STEP;
        if (shoulder.y - at.y > LONGEST_ARM * back)
            return;
    }
    float reach = shoulder.y - at.y + STEP;
    if (reach < LEAST_GAIN * length)
        return;
    arm->positions[arm->count].y = shoulder.y - reach;
    for (int i = 1; i < arm->count; i++) {
        marrow_role role = arm->roles[i];
        float share = role == MARROW_ROLE_FOREARM ? USUAL_ELBOW
                      : role == MARROW_ROLE_HAND  ? USUAL_WRIST
                                                  : (shoulder.y - arm->positions[i].y) / length;
        if (role == MARROW_ROLE_FINGER)
            share = float_lerp(USUAL_WRIST, 1, 1 - 0.25f * (float)(arm->count - i));
        arm->positions[i].y = shoulder.y - share * reach;
    }
}
