/* The working copy of a dense mesh. */
#ifndef MARROW_SHAPE_SIMPLIFY_H
#define MARROW_SHAPE_SIMPLIFY_H

#include "rig/rig.h"

/* Replaces the triangles of `mesh` with at most `target` over the same vertices. The old array is
 * left as it is. */
marrow_status marrow_simplify(marrow_arena *arena, marrow_mesh *mesh, int target);

/* The same, much faster, but surfaces that come close may fuse. */
marrow_status marrow_cluster(marrow_arena *arena, marrow_mesh *mesh, int target);

#endif
