/* A morphological closing: the points' cells are grown until they join, filled, and shrunk again.
 */
#include "shape/cloud.h"

#include "shape/net.h"

#define MOST_CELLS 128 /* Along the longest side. */
#define FEWEST_CELLS 12
/* With fewer points in each occupied cell, the grown shell would leak. */
#define POINTS_PER_CELL 1.6f

/* Marks the cells that hold a point with -1, and the rest with 1. */
static marrow_status splat(marrow_arena *arena, const marrow_mesh *cloud, marrow_grid *grid,
                           float **field)
{
    box3 bounds = marrow_mesh_bounds(cloud);
    for (int cells = MOST_CELLS;; cells = cells * 5 / 6) {
        float spacing = 1 / (float)cells;
        vec3 room = VEC3(2 * spacing, 2 * spacing, 2 * spacing);
        *grid = marrow_grid_around((box3){vec3_sub(bounds.low, room), vec3_add(bounds.high, room)},
                                   spacing);
        MARROW_ALLOCATE(arena, *field, grid->cell_count);
        for (int cell = 0; cell < grid->cell_count; cell++)
            (*field)[cell] = 1;
        int occupied = 0;
        for (int v = 0; v < cloud->vertex_count; v++) {
            float *value = &(*field)[marrow_grid_cell(grid, cloud->positions[v])];
            occupied += *value > 0;
            *value = -1;
        }
        if (cells <= FEWEST_CELLS ||
            (float)cloud->vertex_count >= POINTS_PER_CELL * (float)occupied)
            return MARROW_OK;
        marrow_arena_free(arena, *field);
    }
}

static float least(float a, float b, float c)
{
    return float_min(a, float_min(b, c));
}
static float greatest(float a, float b, float c)
{
    return float_max(a, float_max(b, c));
}
static float blurred(float a, float b, float c)
{
    return (a + 4 * b + c) / 6;
}

/* Over each cell's 27 neighbours, one axis at a time. */
static void filter(const marrow_grid *grid, float *field, float (*combine)(float, float, float))
{
    for (int axis = 0; axis < 3; axis++) {
        int stride = grid->strides[axis], line = stride * grid->size[axis];
        for (int start = 0; start < grid->cell_count; start++) {
            if (start % line >= stride)
                continue;
            float before = field[start];
            for (int cell = start + stride; cell < start + line - stride; cell += stride) {
                float here = field[cell];
                field[cell] = combine(before, here, field[cell + stride]);
                before = here;
            }
        }
    }
}

marrow_status marrow_wrap_cloud(marrow_arena *arena, const marrow_mesh *cloud, marrow_mesh *wrapped)
{
    marrow_grid grid;
    float *field;
    MARROW_TRY(splat(arena, cloud, &grid, &field));
    filter(&grid, field, least);

    marrow_mesh shell;
    marrow_voxels voxels;
    MARROW_TRY(marrow_mesh_field(arena, &grid, field, &shell));
    MARROW_TRY(marrow_voxelize(arena, &shell, grid.spacing, &voxels));
    for (int cell = 0; cell < voxels.grid.cell_count; cell++) {
        if (voxels.kinds[cell] == MARROW_CELL_INSIDE)
            field[marrow_grid_cell(&grid, marrow_grid_centre(&voxels.grid, cell))] = -1;
    }

    filter(&grid, field, greatest);
    filter(&grid, field, blurred);
    for (int cell = 0; cell < grid.cell_count; cell++)
        field[cell] -= 0.45f; /* So that a lone cell outlives the blur. */
    return marrow_mesh_field(arena, &grid, field, wrapped);
}
