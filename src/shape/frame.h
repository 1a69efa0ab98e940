/* Which way a model stands. */
#ifndef MARROW_SHAPE_FRAME_H
#define MARROW_SHAPE_FRAME_H

#include "shape/bvh.h"

#define MARROW_FRAME_SAMPLES 4096

typedef struct marrow_stance {
    marrow_axis up, forward;  /* The user's word, or MARROW_AXIS_AUTO. Never on one line. */
    marrow_axis file_forward; /* By the format's convention, with +Y up. */
} marrow_stance;

vec3 marrow_axis_direction(marrow_axis axis);

/* The rotation that turns a model Y up and facing +Z, by the user's word or else the file's. */
quat marrow_stated_frame(marrow_stance stance);

/* The same, but a confident guess from the surface comes before the file's word. `samples` holds
 * MARROW_FRAME_SAMPLES. */
quat marrow_find_frame(const marrow_bvh *bvh, const marrow_surface_point *samples,
                       marrow_stance stance);

#endif
