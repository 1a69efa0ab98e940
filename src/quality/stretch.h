/* A rig under random poses. */
#ifndef MARROW_QUALITY_STRETCH_H
#define MARROW_QUALITY_STRETCH_H

#include "rig/rig.h"

#define MARROW_TEST_POSES 6

/* Fills `moves` (one per joint) with pose `number`: every joint but a root turned by up to 30
 * degrees about each axis. */
marrow_status marrow_random_pose(marrow_arena *scratch, const marrow_skeleton *skeleton, int number,
                                 similarity *moves);

/* The mean change of edge length over those poses, as a share of the length at rest. */
marrow_status marrow_measure_stretch(marrow_arena *scratch, const marrow_rig *rig, float *stretch);

#endif
