#include "shape/chamfer.h"

#include "shape/sample.h"

enum {
    SAMPLES = 512
};

static marrow_status measure(marrow_arena *scratch, const marrow_mesh *a, const marrow_mesh *b,
                             float *distance)
{
    marrow_bvh trees[2];
    MARROW_TRY(marrow_bvh_build(scratch, a, NULL, &trees[0]));
    MARROW_TRY(marrow_bvh_build(scratch, b, NULL, &trees[1]));
    *distance = 0;
    for (int side = 0; side < 2; side++) {
        marrow_surface_point *samples;
        MARROW_TRY(marrow_sample_surface(scratch, &trees[side].mesh, SAMPLES, &samples));
        for (int i = 0; i < SAMPLES; i++)
            *distance +=
                marrow_bvh_closest(&trees[!side], samples[i].position, 1e18f, MARROW_ALL_PARTS)
                    .distance /
                (2 * SAMPLES);
    }
    return MARROW_OK;
}

marrow_status marrow_chamfer_distance(const marrow_mesh *a, const marrow_mesh *b, float *distance)
{
    marrow_arena scratch = {0};
    marrow_status status = measure(&scratch, a, b, distance);
    marrow_arena_release(&scratch);
    return status;
}
