#include "skin/skin.h"

#include "skin/blend.h"
#include "skin/heat.h"
#include "skin/loose.h"

#define FAINTEST 0.02f /* Of a vertex's strongest weight. */

typedef struct trim_job {
    const marrow_reach *reach;
    float *weights;
    marrow_skin *skin;
} trim_job;

/* Heat leaves a trace of every bone everywhere, which would make a whole body wobble. */
static void trim_vertices(void *user, int begin, int end, int worker)
{
    (void)worker;
    const trim_job *job = user;
    const marrow_reach *reach = job->reach;
    size_t stride = (size_t)reach->vertex_count;
    for (int v = begin; v < end; v++) {
        float *weights = job->weights + v, strongest = 0;
        for (int j = 0; j < reach->joint_count; j++)
            strongest = float_max(strongest, weights[j * stride]);
        for (int j = 0; j < reach->joint_count; j++) {
            if (strongest > 0)
                weights[j * stride] = float_max(weights[j * stride] / strongest - FAINTEST, 0);
            else
                weights[j * stride] = marrow_reach_of(reach, j)[v] == reach->nearest[v];
        }
        marrow_keep_strongest(weights, stride, reach->joint_count, job->skin, v);
    }
}

static marrow_status solve(marrow_context *context, marrow_arena *scratch,
                           const marrow_shape *shape, const marrow_skeleton *skeleton,
                           marrow_skin *skin)
{
    marrow_bones bones;
    marrow_reach reach;
    trim_job job = {.reach = &reach, .skin = skin};
    MARROW_TRY(marrow_bones_find(scratch, shape, skeleton, &bones));
    MARROW_TRY(marrow_reach_measure(context, scratch, shape, &bones, &reach));
    MARROW_TRY(marrow_heat_diffuse(context, scratch, &shape->mesh, &reach, &job.weights));
    marrow_parallel_for(context, skin->vertex_count, 1024, trim_vertices, &job);
    return marrow_settle_loose_parts(scratch, shape, skeleton, skin);
}

marrow_status marrow_skin_solve(marrow_context *context, marrow_arena *arena,
                                const marrow_shape *shape, const marrow_skeleton *skeleton,
                                int influences, marrow_skin *skin)
{
    MARROW_TRY(marrow_skin_allocate(arena, shape->mesh.vertex_count, influences, skin));
    marrow_arena scratch = {0};
    marrow_status status = solve(context, &scratch, shape, skeleton, skin);
    marrow_arena_release(&scratch);
    return status;
}

typedef struct expand_job {
    const marrow_shape *shape;
    const marrow_skin *working;
    marrow_skin points;
} expand_job;

static void weigh_points(void *user, int begin, int end, int worker)
{
    (void)worker;
    expand_job *job = user;
    const marrow_shape *shape = job->shape;
    for (int p = begin; p < end; p++) {
        if (shape->point_vertices[p] >= 0)
            marrow_copy_weights(job->working, shape->point_vertices[p], &job->points, p);
        else
            marrow_blend_onto(&shape->mesh, job->working, marrow_shape_locate(shape, p),
                              &job->points, p);
    }
}

marrow_status marrow_skin_expand(marrow_context *context, marrow_arena *arena,
                                 const marrow_shape *shape, const marrow_skin *working,
                                 int vertex_count, marrow_skin *skin)
{
    expand_job job = {.shape = shape, .working = working};
    MARROW_TRY(marrow_skin_allocate(arena, shape->point_count, working->influences, &job.points));
    MARROW_TRY(marrow_skin_allocate(arena, vertex_count, working->influences, skin));
    marrow_parallel_for(context, shape->point_count, 2048, weigh_points, &job);
    for (int v = 0; v < vertex_count; v++)
        marrow_copy_weights(&job.points, shape->point_of_vertex[v], skin, v);
    marrow_arena_free(arena, job.points.joints);
    marrow_arena_free(arena, job.points.weights);
    return MARROW_OK;
}
