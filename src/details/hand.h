/* The surface of a hand as a small mesh of its own, and what it holds. */
#ifndef MARROW_DETAILS_HAND_H
#define MARROW_DETAILS_HAND_H

#include "details/arm.h"

typedef struct marrow_hand {
    marrow_arm arm;
    const int8_t *owners; /* See marrow_arm_divide. */

    /* All beyond the wrist, and a rim of vertices before it. It may be empty. Triangles from
     * `face_count` on have no area: they tie loose parts, such as a robot's fingers, together. */
    marrow_graph patch;
    int face_count;
    int *sources;     /* Per vertex of the patch: that of the working mesh. */
    float *distances; /* From the wrist along the surface; negative on the rim. */
    float extent;     /* The greatest of them. */

    bool is_fused_to_prop; /* The patch is far too large for a hand alone. */
    bool *holds;           /* Per loose part. */
} marrow_hand;

marrow_status marrow_hand_find(marrow_arena *arena, const marrow_surface *surface,
                               const marrow_skeleton *skeleton, const marrow_arm *arm,
                               marrow_hand *hand);

#endif
