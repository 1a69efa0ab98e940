#include "support_shapes.h"

#include "core/random.h"

#include <stdlib.h>

int arena_open(void **state)
{
    *state = calloc(1, sizeof(marrow_arena));
    return *state ? 0 : -1;
}

int arena_close(void **state)
{
    marrow_arena_release(*state);
    free(*state);
    return 0;
}

static marrow_status add_triangle(marrow_arena *arena, marrow_mesh *mesh, vec3 a, vec3 b, vec3 c)
{
    MARROW_RESERVE(arena, mesh->positions, mesh->vertex_count + 3);
    MARROW_RESERVE(arena, mesh->triangles, mesh->triangle_count + 1);
    const vec3 corners[3] = {a, b, c};
    for (int k = 0; k < 3; k++) {
        mesh->triangles[mesh->triangle_count][k] = (uint32_t)mesh->vertex_count;
        mesh->positions[mesh->vertex_count++] = corners[k];
    }
    mesh->triangle_count++;
    return MARROW_OK;
}

void shapes_add_box(marrow_arena *arena, marrow_mesh *mesh, vec3 low, vec3 high, int cuts)
{
    for (int side = 0; side < 6; side++) {
        int axis = side / 2, far = side % 2, u = (axis + 2 - far) % 3, v = (axis + 1 + far) % 3;
        for (int quad = 0; quad < cuts * cuts; quad++) {
            vec3 p[4];
            for (int k = 0; k < 4; k++) {
                int column = quad % cuts + k % 2, row = quad / cuts + k / 2;
                p[k] = far ? high : low;
                p[k].v[u] = float_lerp(low.v[u], high.v[u], (float)column / (float)cuts);
                p[k].v[v] = float_lerp(low.v[v], high.v[v], (float)row / (float)cuts);
            }
            assert_int_equal(add_triangle(arena, mesh, p[0], p[1], p[3]), MARROW_OK);
            assert_int_equal(add_triangle(arena, mesh, p[0], p[3], p[2]), MARROW_OK);
        }
    }
}

marrow_mesh shapes_roughen(marrow_arena *arena, const marrow_mesh *mesh)
{
    marrow_mesh rough = {0};
    marrow_random random = {7};
    for (int t = mesh->triangle_count - 1; t >= 0; t--) {
        int fate = marrow_random_index(&random, 100), second = fate < 13 ? 2 : 1;
        if (fate >= 3)
            assert_int_equal(add_triangle(arena, &rough, marrow_mesh_corner(mesh, t, 0),
                                          marrow_mesh_corner(mesh, t, second),
                                          marrow_mesh_corner(mesh, t, 3 - second)),
                             MARROW_OK);
    }
    return rough;
}

marrow_shape shapes_prepare(marrow_arena *arena, const marrow_mesh *mesh, int triangle_limit)
{
    marrow_shape shape;
    marrow_stance stance = {.up = MARROW_AXIS_POSITIVE_Y, .forward = MARROW_AXIS_POSITIVE_Z};
    assert_int_equal(
        marrow_shape_prepare_surface(arena, mesh, stance, triangle_limit, &shape, NULL), MARROW_OK);
    assert_int_equal(marrow_shape_prepare_volume(arena, &shape), MARROW_OK);
    return shape;
}
