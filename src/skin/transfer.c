#include "skin/transfer.h"

#include "shape/align.h"
#include "skin/blend.h"

typedef struct transfer_job {
    marrow_bvh bvh;
    const marrow_skin *from;
    similarity to_source;
    const marrow_mesh *target;
    marrow_skin *skin;
} transfer_job;

static void transfer_vertices(void *user, int begin, int end, int worker)
{
    (void)worker;
    const transfer_job *job = user;
    for (int v = begin; v < end; v++) {
        vec3 point = similarity_apply(job->to_source, job->target->positions[v]);
        marrow_surface_point found =
            marrow_bvh_closest(&job->bvh, point, INFINITY, MARROW_ALL_PARTS);
        if (found.triangle < 0) /* A stray vertex, so far away that its distance overflows. */
            found = (marrow_surface_point){.blend = VEC3(1, 0, 0)};
        marrow_blend_onto(&job->bvh.mesh, job->from, found, job->skin, v);
    }
}

marrow_status marrow_transfer_skin(marrow_context *context, marrow_arena *arena,
                                   const marrow_rig *source, similarity placement,
                                   const marrow_mesh *target, int influences, marrow_skin *skin)
{
    MARROW_TRY(marrow_skin_allocate(arena, target->vertex_count, influences, skin));
    if (marrow_same_vertices(&source->mesh, placement, target)) {
        for (int v = 0; v < target->vertex_count; v++)
            marrow_copy_weights(&source->skin, v, skin, v);
        return MARROW_OK;
    }
    transfer_job job = {.from = &source->skin,
                        .to_source = similarity_inverse(placement),
                        .target = target,
                        .skin = skin};
    MARROW_TRY(marrow_bvh_build(arena, &source->mesh, NULL, &job.bvh));
    marrow_parallel_for(context, target->vertex_count, 2048, transfer_vertices, &job);
    return MARROW_OK;
}
