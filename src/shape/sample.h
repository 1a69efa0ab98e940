/* Points spread evenly over a surface. */
#ifndef MARROW_SHAPE_SAMPLE_H
#define MARROW_SHAPE_SAMPLE_H

#include "shape/bvh.h"

/* Each sample stands for the same area, or the same number of triangles if they have none. Any
 * leading run is spread too. The mesh has a triangle, and `count` is above 0. */
marrow_status marrow_sample_surface(marrow_arena *arena, const marrow_mesh *mesh, int count,
                                    marrow_surface_point **samples);

#endif
