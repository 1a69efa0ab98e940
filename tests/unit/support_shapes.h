/* Meshes made of boxes, and their shapes. Any failure fails the test. */
#ifndef MARROW_TESTS_UNIT_SUPPORT_SHAPES_H
#define MARROW_TESTS_UNIT_SUPPORT_SHAPES_H

#include "shape/shape.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

int arena_open(void **state);
int arena_close(void **state);
/* The test's state is a marrow_arena. */
#define arena_test(function) cmocka_unit_test_setup_teardown(function, arena_open, arena_close)

/* Appends a closed box with `cuts` x `cuts` quads on each side, facing out. */
void shapes_add_box(marrow_arena *arena, marrow_mesh *mesh, vec3 low, vec3 high, int cuts);

/* Loose triangles in another order: 3% missing and 10% flipped. */
marrow_mesh shapes_roughen(marrow_arena *arena, const marrow_mesh *mesh);

/* With its volume, taking the mesh to be Y up and facing +Z. */
marrow_shape shapes_prepare(marrow_arena *arena, const marrow_mesh *mesh, int triangle_limit);

#endif
