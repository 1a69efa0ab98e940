/* A regular grid around a surface, and which of its points lie inside. */
#ifndef MARROW_SHAPE_GRID_H
#define MARROW_SHAPE_GRID_H

#include "rig/rig.h"

/* Empty layers around the bounds, so that any cell of the shape has all its neighbours. */
#define MARROW_GRID_MARGIN 2

typedef struct marrow_grid {
    int size[3];
    int strides[3];
    int cell_count;
    float spacing;
    vec3 origin; /* The centre of cell 0. */
} marrow_grid;

typedef enum marrow_cell_kind {
    MARROW_CELL_EMPTY,
    MARROW_CELL_INSIDE,
    MARROW_CELL_THIN /* Its centre is outside, but it holds surface with no inside near. */
} marrow_cell_kind;

/* Where the surface crosses the edge from a cell's centre to the next along an axis: the first and
 * the last place, from 1 to 255, or 0 for nowhere. */
typedef struct marrow_crossing {
    uint8_t first, last;
} marrow_crossing;

typedef struct marrow_voxels {
    marrow_grid grid;
    uint8_t *kinds; /* marrow_cell_kind */
    marrow_crossing *crossings[3];
    uint8_t *gaps; /* Bit a: air thinner than a cell parts this cell from the next along axis a. */
} marrow_voxels;

/* One layer of cell centres lies on each coordinate plane. */
marrow_grid marrow_grid_around(box3 bounds, float spacing);

vec3 marrow_grid_centre(const marrow_grid *grid, int cell);

/* The cell nearest to a point, short of the outermost layer. */
int marrow_grid_cell(const marrow_grid *grid, vec3 point);

/* Finds the inside of any soup of triangles: which way they face does not matter, surfaces inside
 * surfaces are ignored, and a leak lets in only what can be seen through it. */
marrow_status marrow_voxelize(marrow_arena *arena, const marrow_mesh *mesh, float spacing,
                              marrow_voxels *voxels);

#endif
