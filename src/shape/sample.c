#include "shape/sample.h"

#include "core/random.h"

marrow_status marrow_sample_surface(marrow_arena *arena, const marrow_bvh *bvh, int count,
                                    marrow_surface_point **samples)
{
    const marrow_mesh *mesh = &bvh->mesh;
    MARROW_ALLOCATE(arena, *samples, count);
    double total = 0, passed = 0;
    for (int t = 0; t < mesh->triangle_count; t++)
        total += marrow_mesh_area(mesh, t);

    /* The hierarchy's order keeps neighbours together, so equal steps of area are stratified. */
    marrow_random random = {1};
    int taken = 0;
    for (int i = 0; i < count; i++) {
        while (taken < mesh->triangle_count && passed <= total * (i + 0.5) / count)
            passed += marrow_mesh_area(mesh, bvh->order[taken++]);
        if (total == 0)
            taken = 1 + (int)((int64_t)i * mesh->triangle_count / count);
        int triangle = bvh->order[int_max(taken - 1, 0)];
        float root = sqrtf(marrow_random_range(&random, 0, 1)),
              side = marrow_random_range(&random, 0, 1);
        vec3 blend = VEC3(1 - root, root * side, root * (1 - side));
        int place = marrow_random_index(&random, i + 1);
        (*samples)[i] = (*samples)[place];
        (*samples)[place] =
            (marrow_surface_point){.triangle = triangle,
                                   .position = marrow_mesh_blend(mesh, triangle, blend),
                                   .blend = blend};
    }
    return MARROW_OK;
}
