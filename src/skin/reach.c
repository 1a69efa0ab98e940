/* Volumetric geodesic distances (Dionne and de Lasa, 2013). A grid is too coarse to tell fingers
 * apart, so it gives only the detour, which is added to the exact straight distance. */
#include "skin/reach.h"

#include "shape/geodesic.h"
#include "shape/normals.h"

/* How much longer than the straight line a free path along grid steps can be. */
#define GRID_EXCESS 1.13f
#define MOST_SEEDS_PER_BONE 128

typedef struct reach_job {
    const marrow_shape *shape;
    const marrow_bones *bones;
    marrow_reach *reach;
    marrow_search *searches; /* One per worker. */
    int *anchors;            /* Per vertex. */
    vec3 *normals;           /* Per vertex. */
    float *limits;           /* Per node. */
} reach_job;

float marrow_reach_limit(float nearest)
{
    return 2 * nearest + 0.06f;
}

static void seed_joint(const reach_job *job, int joint, marrow_search *search)
{
    const marrow_volume *volume = &job->shape->volume;
    for (int b = job->bones->starts[joint]; b < job->bones->starts[joint + 1]; b++) {
        marrow_bone bone = job->bones->bones[b];
        float cells = vec3_distance(bone.head, bone.tail) / volume->grid.spacing;
        int steps = 1 + (int)float_min(cells, MOST_SEEDS_PER_BONE);
        for (int i = 0; i <= steps; i++) {
            vec3 point = vec3_lerp(bone.head, bone.tail, (float)i / (float)steps);
            /* Finding the nearest node from outside is slow, and a few such seeds are enough. */
            if (i % 8 && i < steps && !marrow_volume_contains(volume, point))
                continue;
            int node = marrow_volume_nearest(volume, point);
            marrow_search_seed(search, node, vec3_distance(point, volume->centres[node]));
        }
    }
}

static void find_anchors(void *user, int begin, int end, int worker)
{
    (void)worker;
    const reach_job *job = user;
    for (int v = begin; v < end; v++)
        job->anchors[v] = marrow_shape_anchor(job->shape, job->shape->mesh.positions[v]);
}

static void measure_joints(void *user, int begin, int end, int worker)
{
    const reach_job *job = user;
    const marrow_volume *volume = &job->shape->volume;
    marrow_search *search = &job->searches[worker];
    for (int joint = begin; joint < end; joint++) {
        marrow_search_clear(search);
        seed_joint(job, joint, search);
        marrow_search_run(search, NULL, job->limits);
        float *distances = marrow_reach_of(job->reach, joint);
        for (int v = 0; v < job->reach->vertex_count; v++) {
            distances[v] = search->distances[job->anchors[v]];
            if (distances[v] == FLT_MAX)
                continue;
            vec3 point = job->shape->mesh.positions[v],
                 closest = marrow_bones_closest(job->bones, joint, point);
            float free_path =
                GRID_EXCESS * vec3_distance(closest, volume->centres[job->anchors[v]]) +
                2 * volume->grid.spacing;
            float facing = vec3_dot(vec3_normalize(vec3_sub(point, closest)), job->normals[v]);
            distances[v] =
                (vec3_distance(closest, point) + float_max(distances[v] - free_path, 0)) /
                marrow_squareness(facing);
        }
    }
}

marrow_status marrow_reach_measure(marrow_context *context, marrow_arena *arena,
                                   const marrow_shape *shape, const marrow_bones *bones,
                                   marrow_reach *reach)
{
    const marrow_volume *volume = &shape->volume;
    *reach =
        (marrow_reach){.vertex_count = shape->mesh.vertex_count, .joint_count = bones->joint_count};
    reach_job job = {.shape = shape, .bones = bones, .reach = reach};
    MARROW_ALLOCATE(arena, reach->distances,
                    (size_t)reach->vertex_count * (size_t)reach->joint_count);
    MARROW_ALLOCATE(arena, reach->nearest, reach->vertex_count);
    MARROW_ALLOCATE(arena, job.anchors, reach->vertex_count);
    MARROW_TRY(marrow_shape_normals(arena, shape, &job.normals));
    MARROW_ALLOCATE(arena, job.limits, volume->node_count);
    MARROW_ALLOCATE(arena, job.searches, marrow_worker_count(context));
    for (int worker = 0; worker < marrow_worker_count(context); worker++)
        MARROW_TRY(marrow_search_create(arena, volume, &job.searches[worker]));

    for (int joint = 0; joint < bones->joint_count; joint++)
        seed_joint(&job, joint, job.searches);
    marrow_search_run(job.searches, NULL, NULL);
    /* A bone deep in the body reaches the skin from beyond the limit of the nodes on its way. */
    for (int node = 0; node < volume->node_count; node++)
        job.limits[node] = GRID_EXCESS * marrow_reach_limit(job.searches->distances[node] +
                                                            volume->depths[node] / 2);

    marrow_parallel_for(context, reach->vertex_count, 512, find_anchors, &job);
    marrow_parallel_for(context, reach->joint_count, 1, measure_joints, &job);
    for (int v = 0; v < reach->vertex_count; v++)
        reach->nearest[v] = FLT_MAX;
    for (int joint = 0; joint < reach->joint_count; joint++) {
        for (int v = 0; v < reach->vertex_count; v++)
            reach->nearest[v] = float_min(reach->nearest[v], marrow_reach_of(reach, joint)[v]);
    }
    return MARROW_OK;
}
