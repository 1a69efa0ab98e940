/* Points spread evenly over a surface. */
#ifndef MARROW_SHAPE_SAMPLE_H
#define MARROW_SHAPE_SAMPLE_H

#include "shape/bvh.h"

/* Each sample stands for the same area, or share of a cloud. They are shuffled, so any leading run
 * is spread too. */
marrow_status marrow_sample_surface(marrow_arena *arena, const marrow_bvh *bvh, int count,
                                    marrow_surface_point **samples);

#endif
