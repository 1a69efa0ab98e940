/* A surface for points that have none. */
#ifndef MARROW_SHAPE_CLOUD_H
#define MARROW_SHAPE_CLOUD_H

#include "rig/rig.h"

/* Wraps the vertices of `cloud`, whose longest side is about 1, in a closed mesh. */
marrow_status marrow_wrap_cloud(marrow_arena *arena, const marrow_mesh *cloud,
                                marrow_mesh *wrapped);

#endif
