/* Lids for a surface's holes, so that it has an inside. */
#ifndef MARROW_SHAPE_HOLES_H
#define MARROW_SHAPE_HOLES_H

#include "rig/rig.h"

/* `closed` is `mesh` followed by a fan of triangles over each hole. The rim of a sheet, such as a
 * wing or a hair card, is no hole. Which way the triangles face does not matter. */
marrow_status marrow_close_holes(marrow_arena *arena, const marrow_mesh *mesh, const int *parts,
                                 int part_count, marrow_mesh *closed);

#endif
