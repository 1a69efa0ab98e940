/* A labelled skeleton while joints are put into it, taken out or hung elsewhere. */
#ifndef MARROW_ANATOMY_EDIT_H
#define MARROW_ANATOMY_EDIT_H

#include "rig/rig.h"

typedef struct marrow_edit_joint {
    bool is_dropped;
    /* An added joint takes the weights of `donor` (or -1): none at `from`, and all at `to`. */
    int donor;
    vec3 from, to;
} marrow_edit_joint;

/* Joints keep their numbers until the end, so a parent may follow its child. */
typedef struct marrow_edit {
    marrow_skeleton skeleton; /* Added joints have no name. */
    vec3 *ends;               /* Of each joint's bone. */
    marrow_edit_joint *joints;
    int first_count;
} marrow_edit;

/* Has room for a standard hierarchy, and for three more joints for each that `skeleton` has. */
marrow_status marrow_edit_begin(marrow_arena *arena, const marrow_skeleton *skeleton,
                                const vec3 *ends, marrow_edit *edit);

/* Each returns the new joint. This one is a weightless leaf. */
int marrow_edit_add(marrow_edit *edit, int parent, marrow_joint_label label, vec3 at, vec3 end);

/* A weightless joint between `child` and its parent. */
int marrow_edit_add_above(marrow_edit *edit, int child, marrow_joint_label label, vec3 at);

/* Cuts the bone of `joint` in two. The far half takes the weights there and the children beyond,
 * and always the branch that leads to `next`, which may be -1. */
int marrow_edit_split(marrow_edit *edit, int joint, int next, marrow_joint_label label, vec3 at);

/* Its children and its weights go to its parent, which it must have. */
void marrow_edit_drop(marrow_edit *edit, int joint);

/* The skeleton with parents first, and its ends. `numbers` tells for each joint of the edit which
 * it became, or which took its place. */
marrow_status marrow_edit_finish(marrow_arena *arena, const marrow_edit *edit,
                                 marrow_skeleton *skeleton, vec3 **ends, int **numbers);

/* The weights of `rig`, whose skeleton the edit began with, for the finished one. No vertex gets
 * more joints than the most that any had. */
marrow_status marrow_edit_reweigh(marrow_arena *arena, const marrow_edit *edit, const int *numbers,
                                  const marrow_rig *rig, marrow_skin *skin);

#endif
