/* Distances along a surface, and the contours of such a field. */
#ifndef MARROW_DETAILS_WAVE_H
#define MARROW_DETAILS_WAVE_H

#include "details/surface.h"

typedef struct marrow_wave {
    const marrow_graph *graph;
    const bool *open; /* The vertices that it may enter, or NULL for all. */
    float limit;      /* It stops soon after this distance. */
    /* With these, it is held up in hollows: by `delay` for each radian that the normals turn. */
    const vec3 *normals;
    float delay;
} marrow_wave;

/* `distances` holds a value at each seed and FLT_MAX elsewhere. Seeds keep theirs. */
marrow_status marrow_wave_spread(marrow_arena *arena, marrow_wave wave, float *distances);

/* Where a field has one value. */
typedef struct marrow_contour {
    vec3 centre;
    float length; /* 0 if it has that value nowhere. */
    box3 bounds;
} marrow_contour;

/* The contours at `first`, `first + step` and so on. Triangles with a corner at FLT_MAX are left
 * out. */
void marrow_contours(const marrow_mesh *mesh, const float *field, float first, float step,
                     marrow_contour *contours, int count);

#endif
