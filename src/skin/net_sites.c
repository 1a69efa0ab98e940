#include "skin/net_sites.h"

enum {
    SITE_BUDGET = 6000,
    CANDIDATES = MARROW_SKIN_CANDIDATES
};

/* A site stands for what is within this share of its distance from the bones, at first. */
#define SITE_REACH 0.15f
#define SMOOTHING_PASSES 3
#define SMOOTHING_REACH 0.3f

static marrow_status link_neighbours(marrow_arena *arena, const marrow_mesh *mesh,
                                     marrow_sites *sites)
{
    MARROW_ALLOCATE(arena, sites->starts, mesh->vertex_count + 2);
    MARROW_ALLOCATE(arena, sites->neighbours, 6 * (size_t)mesh->triangle_count);
    for (int t = 0; t < mesh->triangle_count; t++) {
        for (int k = 0; k < 3; k++)
            sites->starts[mesh->triangles[t][k] + 2] += 2;
    }
    for (int v = 0; v < mesh->vertex_count; v++)
        sites->starts[v + 2] += sites->starts[v + 1];
    for (int t = 0; t < mesh->triangle_count; t++) {
        for (int k = 0; k < 3; k++) {
            int *end = &sites->starts[mesh->triangles[t][k] + 1];
            sites->neighbours[(*end)++] = (int)mesh->triangles[t][(k + 1) % 3];
            sites->neighbours[(*end)++] = (int)mesh->triangles[t][(k + 2) % 3];
        }
    }
    return MARROW_OK;
}

/* Makes `seed` a site, which takes what it reaches along edges and is the nearest site to. */
static void add_site(const vec3 *positions, int seed, float radius, int *queue, marrow_sites *sites)
{
    int site = sites->count++, count = 1;
    sites->vertices[site] = queue[0] = seed;
    sites->of_vertex[seed] = site;
    while (count > 0) {
        int from = queue[--count];
        for (int i = sites->starts[from]; i < sites->starts[from + 1]; i++) {
            int v = sites->neighbours[i], owner = sites->of_vertex[v];
            float limit =
                owner < 0 ? radius * radius
                          : vec3_distance_squared(positions[v], positions[sites->vertices[owner]]);
            if (owner != site && vec3_distance_squared(positions[v], positions[seed]) < limit) {
                sites->of_vertex[v] = site;
                queue[count++] = v;
            }
        }
    }
}

static void scatter(const marrow_skin_survey *survey, float reach, int *queue, marrow_sites *sites)
{
    const marrow_mesh *mesh = &survey->shape->mesh;
    sites->count = 0;
    for (int v = 0; v < mesh->vertex_count; v++)
        sites->of_vertex[v] = -1;
    for (int v = 0; v < mesh->vertex_count; v++) {
        if (sites->of_vertex[v] < 0)
            add_site(mesh->positions, v, reach * survey->reach.nearest[v], queue, sites);
    }
}

marrow_status marrow_sites_choose(marrow_arena *arena, const marrow_skin_survey *survey,
                                  marrow_sites *sites)
{
    const marrow_mesh *mesh = &survey->shape->mesh;
    int *queue;
    MARROW_TRY(link_neighbours(arena, mesh, sites));
    MARROW_ALLOCATE(arena, sites->vertices, mesh->vertex_count);
    MARROW_ALLOCATE(arena, sites->of_vertex, mesh->vertex_count);
    MARROW_ALLOCATE(arena, queue, mesh->vertex_count);
    scatter(survey, 0, queue, sites);
    for (int widenings = 0; widenings < 6 && sites->count > SITE_BUDGET; widenings++)
        scatter(survey, SITE_REACH * powf(1.3f, (float)widenings), queue, sites);
    return MARROW_OK;
}

typedef struct correct_job {
    const marrow_sites *sites;
    const marrow_skin_features *features;
    const float *weights;
    const marrow_skin_survey *survey;
    float *pulls;   /* Per entry of `neighbours`. */
    float *scratch; /* (workers, 2, vertices) */
} correct_job;

/* Only edges that are short beside the distance to the bones pull, so coarse meshes stay crisp. */
static void weigh_edges(const correct_job *job)
{
    const vec3 *positions = job->survey->shape->mesh.positions;
    const marrow_sites *sites = job->sites;
    for (int v = 0; v < job->survey->reach.vertex_count; v++) {
        float reach = SMOOTHING_REACH * job->survey->reach.nearest[v] + 1e-6f, total = 1;
        for (int i = sites->starts[v]; i < sites->starts[v + 1]; i++) {
            float length = vec3_distance_squared(positions[v], positions[sites->neighbours[i]]);
            float closeness = 1 / (1 + length / (reach * reach));
            job->pulls[i] = closeness * closeness;
            total += job->pulls[i];
        }
        for (int i = sites->starts[v]; i < sites->starts[v + 1]; i++)
            job->pulls[i] /= total;
    }
}

static float site_weight(const correct_job *job, int site, int joint)
{
    for (int k = 0; k < CANDIDATES; k++) {
        if (job->features->joints[site][k] == joint)
            return job->weights[(size_t)site * CANDIDATES + k];
    }
    return 0;
}

/* Vertices with nothing to correct are left so: they are most of the mesh. */
static void smooth(const correct_job *job, const float *from, float *to)
{
    const marrow_sites *sites = job->sites;
    for (int v = 0; v < job->survey->reach.vertex_count; v++) {
        float change = 0;
        for (int i = sites->starts[v]; from[v] != 0 && i < sites->starts[v + 1]; i++)
            change += job->pulls[i] * (from[sites->neighbours[i]] - from[v]);
        to[v] = from[v] + change;
    }
}

static void correct_joints(void *user, int begin, int end, int worker)
{
    const correct_job *job = user;
    const marrow_sites *sites = job->sites;
    int count = job->survey->reach.vertex_count;
    float *correction = job->scratch + 2 * (size_t)worker * count, *spare = correction + count;
    for (int joint = begin; joint < end; joint++) {
        float *heat = marrow_heat_of(job->survey, joint);
        for (int site = 0; site < sites->count; site++)
            spare[site] = site_weight(job, site, joint) - heat[sites->vertices[site]];
        for (int v = 0; v < count; v++)
            correction[v] = spare[sites->of_vertex[v]];
        for (int pass = 0; pass < SMOOTHING_PASSES; pass++) {
            smooth(job, correction, spare);
            smooth(job, spare, correction);
        }
        for (int v = 0; v < count; v++)
            heat[v] += correction[v];
    }
}

marrow_status marrow_sites_correct(marrow_context *context, marrow_arena *arena,
                                   const marrow_sites *sites, const marrow_skin_features *features,
                                   const float *weights, marrow_skin_survey *survey)
{
    int count = survey->reach.vertex_count;
    correct_job job = {.sites = sites, .features = features, .weights = weights, .survey = survey};
    MARROW_ALLOCATE(arena, job.pulls, sites->starts[count]);
    MARROW_ALLOCATE(arena, job.scratch, 2 * (size_t)marrow_worker_count(context) * count);
    weigh_edges(&job);
    marrow_parallel_for(context, survey->reach.joint_count, 1, correct_joints, &job);
    return MARROW_OK;
}
