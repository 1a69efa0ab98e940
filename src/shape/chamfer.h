/* How far apart two surfaces lie. Either may be a point cloud. */
#ifndef MARROW_SHAPE_CHAMFER_H
#define MARROW_SHAPE_CHAMFER_H

#include "rig/rig.h"

/* The mean distance from a point of each to the other, as the mean of both ways. */
marrow_status marrow_chamfer_distance(const marrow_mesh *a, const marrow_mesh *b, float *distance);

#endif
