/* Mirror planes of a surface whose longest side is about 1. */
#ifndef MARROW_SHAPE_SYMMETRY_H
#define MARROW_SHAPE_SYMMETRY_H

#include "shape/bvh.h"

#define MARROW_SYMMETRY_SAMPLES 512

typedef struct marrow_mirror {
    vec3 normal;
    float offset; /* Along the normal. */
    float score;  /* 1 if the surface mirrors onto itself; 0 if none of it comes within 2%. */
} marrow_mirror;

/* The best plane with this normal. `samples` holds MARROW_SYMMETRY_SAMPLES or more. */
marrow_mirror marrow_find_mirror(const marrow_bvh *bvh, const marrow_surface_point *samples,
                                 vec3 normal);

/* About the score of that plane, in a sixth of the time. */
float marrow_rate_mirror(const marrow_bvh *bvh, const marrow_surface_point *samples, vec3 normal);

#endif
