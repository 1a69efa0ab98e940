/* Which way a surface faces. */
#ifndef MARROW_SHAPE_NORMALS_H
#define MARROW_SHAPE_NORMALS_H

#include "shape/shape.h"

/* An outward unit vector for each vertex of the working mesh: by the triangles' winding, which a
 * few flipped ones do not upset, and turned round for a part that is inside out. */
marrow_status marrow_shape_normals(marrow_arena *arena, const marrow_shape *shape, vec3 **normals);

#endif
