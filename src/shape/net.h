/* The surface of a field on a grid. */
#ifndef MARROW_SHAPE_NET_H
#define MARROW_SHAPE_NET_H

#include "shape/grid.h"

/* The closed surface around the cells where `field` is negative, facing out, with shared vertices.
 * The field must be positive in the grid's margin. */
marrow_status marrow_mesh_field(marrow_arena *arena, const marrow_grid *grid, const float *field,
                                marrow_mesh *mesh);

#endif
