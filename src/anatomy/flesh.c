#include "anatomy/flesh.h"

#include "shape/sample.h"

#include <stdlib.h>

enum {
    SAMPLES = 16384,
    POWER_STEPS = 24
};

/* `sums` has a zero for each joint, before and after. Returns -1 where there are no weights. */
static int strongest_at(const marrow_skin *skin, const uint32_t corners[3], vec3 blend, float *sums)
{
    int best = -1;
    for (int i = 0; i < 3 * skin->influences; i++) {
        size_t slot = corners[i % 3] * (size_t)skin->influences + (size_t)i / 3;
        int joint = skin->joints[slot];
        if (!(skin->weights[slot] > 0))
            continue;
        sums[joint] += skin->weights[slot] * blend.v[i % 3];
        best = best < 0 || sums[joint] > sums[best] ? joint : best;
    }
    for (int i = 0; i < 3 * skin->influences; i++)
        sums[skin->joints[corners[i % 3] * (size_t)skin->influences + (size_t)i / 3]] = 0;
    return best;
}

/* Fills `owners` and `positions` (SAMPLES each). */
static marrow_status draw_samples(marrow_arena *scratch, const marrow_rig *rig, int *owners,
                                  vec3 *positions)
{
    marrow_mesh surface = rig->mesh;
    marrow_surface_point *samples;
    float *sums;
    MARROW_TRY(marrow_make_point_triangles(scratch, &surface));
    MARROW_TRY(marrow_sample_surface(scratch, &surface, SAMPLES, &samples));
    MARROW_ALLOCATE(scratch, sums, rig->skeleton.joint_count);
    for (int i = 0; i < SAMPLES; i++) {
        positions[i] = samples[i].position;
        owners[i] = strongest_at(&rig->skin, surface.triangles[samples[i].triangle],
                                 samples[i].blend, sums);
    }
    return MARROW_OK;
}

marrow_status marrow_flesh_sample(marrow_arena *arena, const marrow_rig *rig, marrow_flesh *flesh)
{
    int *owners, joint_count = rig->skeleton.joint_count;
    vec3 *positions;
    MARROW_ALLOCATE(arena, owners, SAMPLES);
    MARROW_ALLOCATE(arena, positions, SAMPLES);
    MARROW_ALLOCATE(arena, flesh->starts, joint_count + 1);
    MARROW_ALLOCATE(arena, flesh->points, SAMPLES);
    MARROW_ALLOCATE(arena, flesh->scratch, SAMPLES);
    marrow_arena scratch = {0};
    marrow_status status = draw_samples(&scratch, rig, owners, positions);
    marrow_arena_release(&scratch);
    MARROW_TRY(status);

    for (int i = 0; i < SAMPLES; i++) {
        if (owners[i] >= 0)
            flesh->starts[owners[i]]++;
    }
    for (int j = 0; j < joint_count; j++)
        flesh->starts[j + 1] += flesh->starts[j];
    for (int i = 0; i < SAMPLES; i++) {
        if (owners[i] >= 0)
            flesh->points[--flesh->starts[owners[i]]] = positions[i];
    }
    return MARROW_OK;
}

vec3 marrow_flesh_centre(const marrow_flesh *flesh, int joint)
{
    const vec3 *points = flesh->points + flesh->starts[joint];
    vec3 centre = points[0];
    for (int i = 1; i < marrow_flesh_count(flesh, joint); i++)
        centre = vec3_lerp(centre, points[i], 1 / (float)(i + 1));
    return centre;
}

vec3 marrow_flesh_axis(const marrow_flesh *flesh, int joint)
{
    vec3 centre = marrow_flesh_centre(flesh, joint), spread[3] = {0}, axis = VEC3(0, 0, 0);
    for (int i = flesh->starts[joint]; i < flesh->starts[joint + 1]; i++) {
        vec3 offset = vec3_sub(flesh->points[i], centre);
        for (int k = 0; k < 3; k++)
            spread[k] = vec3_add_scaled(spread[k], offset, offset.v[k]);
        axis = vec3_length(offset) > vec3_length(axis) ? offset : axis;
    }
    for (int step = 0; step < POWER_STEPS; step++) {
        axis = vec3_normalize(axis);
        axis =
            VEC3(vec3_dot(spread[0], axis), vec3_dot(spread[1], axis), vec3_dot(spread[2], axis));
    }
    return vec3_normalize(axis);
}

static int compare_floats(const void *a, const void *b)
{
    float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

static float quantile(float *values, int count, float share)
{
    qsort(values, (size_t)count, sizeof *values, compare_floats);
    return values[lroundf(share * (float)(count - 1))];
}

float marrow_flesh_extent(const marrow_flesh *flesh, int joint, vec3 origin, vec3 direction,
                          float share)
{
    const vec3 *points = flesh->points + flesh->starts[joint];
    int count = marrow_flesh_count(flesh, joint);
    for (int i = 0; i < count; i++)
        flesh->scratch[i] = vec3_dot(vec3_sub(points[i], origin), direction);
    return quantile(flesh->scratch, count, share);
}

float marrow_flesh_radius(const marrow_flesh *flesh, int joint, vec3 head, vec3 tail, float share)
{
    const vec3 *points = flesh->points + flesh->starts[joint];
    int count = marrow_flesh_count(flesh, joint);
    for (int i = 0; i < count; i++)
        flesh->scratch[i] = vec3_distance(points[i], segment_closest(head, tail, points[i]));
    return quantile(flesh->scratch, count, share);
}
