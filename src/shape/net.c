/* Surface nets (Gibson, 1998): a vertex in each cube of centres that the surface crosses, and a
 * quad across each edge. */
#include "shape/net.h"

/* The mean of the crossings on a cube's edges, 0 to 1 within it. False if there is none. */
static bool find_crossing(const marrow_grid *grid, const float *field, int cell, vec3 *mean)
{
    float corners[8];
    int inside = 0, count = 0;
    for (int c = 0; c < 8; c++) {
        corners[c] =
            field[cell + (c & 1) + (c >> 1 & 1) * grid->strides[1] + (c >> 2) * grid->strides[2]];
        inside += corners[c] < 0;
    }
    if (inside == 0 || inside == 8)
        return false;
    vec3 sum = VEC3(0, 0, 0);
    for (int c = 0; c < 8; c++) {
        for (int axis = 0; axis < 3; axis++) {
            float here = corners[c], there = corners[c | 1 << axis];
            if ((here < 0) == (there < 0))
                continue;
            vec3 crossing = VEC3((float)(c & 1), (float)(c >> 1 & 1), (float)(c >> 2));
            crossing.v[axis] = here / (here - there);
            sum = vec3_add(sum, crossing);
            count++;
        }
    }
    *mean = vec3_scale(sum, 1 / (float)count);
    return true;
}

/* Around the three edges that leave a cell. The cubes beside them have their vertices already. */
static marrow_status add_quads(marrow_arena *arena, const marrow_grid *grid, const float *field,
                               const uint32_t *vertices, int cell, marrow_mesh *mesh)
{
    bool inside = field[cell] < 0;
    for (int axis = 0; axis < 3; axis++) {
        if (inside == (field[cell + grid->strides[axis]] < 0))
            continue;
        int u = grid->strides[(axis + (inside ? 1 : 2)) % 3];
        int v = grid->strides[(axis + (inside ? 2 : 1)) % 3];
        int cubes[2][3] = {{cell, cell - u, cell - u - v}, {cell, cell - u - v, cell - v}};
        MARROW_RESERVE(arena, mesh->triangles, mesh->triangle_count + 2);
        for (int half = 0; half < 2; half++, mesh->triangle_count++) {
            for (int k = 0; k < 3; k++)
                mesh->triangles[mesh->triangle_count][k] = vertices[cubes[half][k]];
        }
    }
    return MARROW_OK;
}

marrow_status marrow_mesh_field(marrow_arena *arena, const marrow_grid *grid, const float *field,
                                marrow_mesh *mesh)
{
    *mesh = (marrow_mesh){0};
    uint32_t *vertices; /* Of the cube whose lowest corner is each cell. */
    MARROW_ALLOCATE(arena, vertices, grid->cell_count);
    int diagonal = 1 + grid->strides[1] + grid->strides[2];
    for (int cell = diagonal; cell < grid->cell_count - diagonal; cell++) {
        vec3 within;
        if (!find_crossing(grid, field, cell, &within))
            continue;
        MARROW_RESERVE(arena, mesh->positions, mesh->vertex_count + 1);
        vertices[cell] = (uint32_t)mesh->vertex_count;
        mesh->positions[mesh->vertex_count++] =
            vec3_add_scaled(marrow_grid_centre(grid, cell), within, grid->spacing);
        MARROW_TRY(add_quads(arena, grid, field, vertices, cell, mesh));
    }
    marrow_arena_free(arena, vertices);
    return MARROW_OK;
}
