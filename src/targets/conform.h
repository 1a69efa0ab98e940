/* A labelled rig, made over for an engine. */
#ifndef MARROW_TARGETS_CONFORM_H
#define MARROW_TARGETS_CONFORM_H

#include "rig/rig.h"

typedef struct marrow_conformed {
    marrow_skeleton skeleton; /* In the new rest pose. */
    marrow_skin skin;
    similarity *moves; /* By joint: from the old rest pose to the new one. */
    int *numbers;      /* By old joint: what it became, or which took its place. */
    int *sources;      /* By joint: the old one that it moves with, or -1. */
    box3 bounds;       /* Of the upright body in the new pose. */
    bool is_reposed;
    bool is_rebuilt; /* Otherwise the joints differ at most in name. */
} marrow_conformed;

/* Follows `names`, `hierarchy`, `axes`, `rest_pose`, `add_root`, `twist` and `ik`. A rig without
 * weights must keep its pose. */
marrow_status marrow_rig_conform(marrow_arena *arena, const marrow_rig *rig,
                                 const marrow_conform_options *options, marrow_conformed *result);

#endif
