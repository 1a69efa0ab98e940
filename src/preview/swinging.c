/* Lets a subject's springs swing through a walk until the motion repeats. */
#include "preview/swinging.h"

#include "rig/pose.h"

#include <string.h>

enum {
    STEPS_PER_FRAME = 2,
    STRIDES = 4
};

static float lowest_foot(const marrow_subject *subject, const similarity *moves)
{
    float low = FLT_MAX;
    for (int c = 0; c < subject->chains.count; c++) {
        const marrow_chain *chain = &subject->chains.items[c];
        for (int k = 0; chain->kind == MARROW_CHAIN_LEG && k < chain->count; k++) {
            int j = chain->joints[k];
            if (j < subject->rest.skeleton.joint_count)
                low = float_min(low,
                                similarity_apply(moves[j], subject->rest.skeleton.positions[j]).y);
        }
    }
    return low == FLT_MAX ? 0 : low;
}

/* The body bobs as it keeps to the floor, and the springs feel that. */
static void pose_body(marrow_subject *subject, float phase, similarity *moves)
{
    const marrow_skeleton *rest = &subject->rest.skeleton;
    marrow_posture_turns(&subject->tipped, &subject->chains, marrow_posture_walking(phase),
                         subject->turns);
    marrow_pose_joints(rest, subject->turns, moves);
    float low = lowest_foot(subject, moves);
    for (int j = 0; subject->chains.leg_count && j < rest->joint_count; j++)
        moves[j].shift.y += subject->rest_floor - low;
}

marrow_status marrow_swinging_walk(marrow_arena *arena, marrow_subject *subject, int frame_count,
                                   similarity **frames)
{
    size_t joint_count = (size_t)subject->rest.skeleton.joint_count;
    int steps = frame_count * STEPS_PER_FRAME;
    marrow_swing swing;
    MARROW_ALLOCATE(arena, *frames, (size_t)frame_count * joint_count);
    pose_body(subject, 0, subject->moves);
    MARROW_TRY(marrow_swing_start(arena, &subject->rest.skeleton, &subject->springs, subject->moves,
                                  &swing));
    for (int step = 0; step < STRIDES * steps; step++) {
        pose_body(subject, (float)(step % steps) / (float)steps, subject->moves);
        marrow_swing_step(&swing, MARROW_SPRING_STEP, subject->moves);
        if (step % STEPS_PER_FRAME == 0)
            memcpy(*frames + (size_t)(step % steps / STEPS_PER_FRAME) * joint_count, subject->moves,
                   joint_count * sizeof **frames);
    }
    return MARROW_OK;
}
