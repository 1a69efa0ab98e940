/* A labelled skeleton in shape space, while a step edits it. */
#ifndef MARROW_DETAILS_DRAFT_H
#define MARROW_DETAILS_DRAFT_H

#include "rig/rig.h"

typedef struct marrow_draft {
    marrow_arena *arena; /* Of the names. */
    marrow_skeleton skeleton;
    bool *dropped; /* Per joint. Its children go to its parent. */
    bool full;     /* A joint found no room, so the draft is of no use. */
} marrow_draft;

marrow_status marrow_draft_begin(marrow_arena *arena, const marrow_skeleton *skeleton,
                                 marrow_draft *draft);

/* Adds `count` joints, one below the other, at the first `count` of `points`. One more point is
 * where the last bone ends. With no `name`, they are named for their labels. */
void marrow_draft_add_chain(marrow_draft *draft, int parent, marrow_joint_label label,
                            const char *name, const vec3 *points, int count);

/* Moves a joint, and turns the bones that began or ended at it. */
void marrow_draft_move(marrow_draft *draft, int joint, vec3 position);

/* Drops all that hangs from a joint. */
void marrow_draft_drop_below(marrow_draft *draft, int joint);

/* Replaces `skeleton` with the draft, unless that has grown to more than `most` joints. */
marrow_status marrow_draft_commit(const marrow_draft *draft, int most, marrow_skeleton *skeleton);

/* A copy without the `dropped` joints. `sources` receives the number that each of its joints had.
 */
marrow_status marrow_skeleton_without(marrow_arena *arena, const marrow_skeleton *skeleton,
                                      const bool *dropped, marrow_skeleton *rest, int **sources);

/* Whether `joint` is `top` or hangs from it. */
bool marrow_joint_is_within(const marrow_skeleton *skeleton, int joint, int top);

/* The first joint with this role on this side (1, -1 or 0), or -1. */
int marrow_joint_with_role(const marrow_skeleton *skeleton, marrow_role role, int side);

/* The nearest joint above `joint` with this role, or -1. */
int marrow_joint_above(const marrow_skeleton *skeleton, int joint, marrow_role role);

static inline vec3 marrow_mirrored(vec3 point)
{
    return VEC3(-point.x, point.y, point.z);
}

/* The joint, of those not `skipped` (or NULL), with a bone nearest to a point. */
int marrow_joint_nearest(const marrow_skeleton *skeleton, const bool *skipped, vec3 point);

bool marrow_joint_is_leaf(const marrow_skeleton *skeleton, int joint);

#endif
