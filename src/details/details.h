/* What geometry adds to any engine's skeleton. */
#ifndef MARROW_DETAILS_DETAILS_H
#define MARROW_DETAILS_DETAILS_H

#include "shape/shape.h"

typedef struct marrow_detail_options {
    int fingers;  /* As in marrow_rig_options. */
    bool springs; /* Whether hair, skirts and capes have chains. */
    int most_joints;
} marrow_detail_options;

/* `skeleton` is labelled, and in shape space. */
marrow_status marrow_details_add(marrow_arena *arena, const marrow_shape *shape,
                                 marrow_detail_options options, marrow_skeleton *skeleton);

#endif
