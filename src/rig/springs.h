/* Spring bones, and their simulation as VRMC_springBone 1.0 specifies it. */
#ifndef MARROW_RIG_SPRINGS_H
#define MARROW_RIG_SPRINGS_H

#include "rig/rig.h"

/* Drag is per step, so the motion depends on the step. Predicted values are meant for this one. */
#define MARROW_SPRING_STEP (1.0f / 60)

/* A bone that swings. Like all below, at rest and in the skeleton's space and units. */
typedef struct marrow_spring_bone {
    int joint;
    vec3 tail;       /* The next joint of the chain, or its tip. */
    float stiffness; /* Units per second, towards its direction at rest. */
    float gravity;   /* Units per second, towards `down`. */
    vec3 down;
    float drag;   /* The share of its speed that it loses in a step, 0 to 1. */
    float radius; /* Of the ball at its tail that colliders push. */
} marrow_spring_bone;

/* A capsule that follows a joint. With `tail` at `head`, a sphere. */
typedef struct marrow_collider {
    int joint; /* -1 for one that stays where it is. */
    vec3 head, tail;
    float radius;
} marrow_collider;

typedef struct marrow_spring {
    const char *name;
    int bone_count;            /* At least 1. */
    marrow_spring_bone *bones; /* Each above the next. No joint is in two springs. */
    int centre;                /* The joint whose motion it does not feel, or -1. */
    int collider_count;
    int *colliders; /* Those that push it, in turn. */
} marrow_spring;

typedef struct marrow_springs {
    int count;
    marrow_spring *items;
    int collider_count;
    marrow_collider *colliders;
} marrow_springs;

/* Moves them in place, so that they swing as before on a skeleton that was moved likewise. */
void marrow_springs_transform(marrow_springs *springs, similarity transform);

/* How far the ball of `radius` at `point` is from touching a collider. Negative if they overlap. */
float marrow_collider_clearance(const marrow_collider *collider, vec3 point, float radius);

/* A simulation under way. */
typedef struct marrow_swing {
    const marrow_skeleton *skeleton;
    const marrow_springs *springs;
    struct marrow_swing_joint *joints;
} marrow_swing;

/* `moves` has one for each joint, as marrow_pose_joints gives them. The springs start still and
 * unbent in that pose, or at rest if it is NULL. `swing` borrows the skeleton and the springs. */
marrow_status marrow_swing_start(marrow_arena *arena, const marrow_skeleton *skeleton,
                                 const marrow_springs *springs, const similarity *moves,
                                 marrow_swing *swing);

/* Advances by one step to the pose in `moves`, in which it replaces the turns of the spring bones.
 * What hangs from those follows. */
void marrow_swing_step(marrow_swing *swing, float seconds, similarity *moves);

#endif
