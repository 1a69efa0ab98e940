/* Telling a creature's front from its back. */
#ifndef MARROW_SHAPE_FACING_H
#define MARROW_SHAPE_FACING_H

#include "shape/bvh.h"

/* The log odds that the sampled surface faces `forward` rather than the opposite way. */
float marrow_facing_odds(const marrow_surface_point *samples, int count, vec3 up, vec3 forward);

#endif
