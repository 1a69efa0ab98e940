/* The trunk starts in the head, and at each fork follows the branch that is the rest of the body,
 * until only a pair of limbs is left or the tail ends. */
#include "skeleton/body.h"

#include "core/tune.h"
#include "skeleton/forks.h"

#define MOST_BRANCHES 32

/* Up for a tall body, forward for a long one. Limbs and thin parts have little say. */
static vec3 head_direction(const marrow_volume *volume)
{
    double total = 0, y = 0, z = 0, yy = 0, zz = 0;
    for (int node = 0; node < volume->solid_count; node++) {
        vec3 centre = volume->centres[node];
        double weight = volume->depths[node];
        total += weight;
        y += weight * centre.y;
        z += weight * centre.z;
        yy += weight * centre.y * centre.y;
        zz += weight * centre.z * centre.z;
    }
    float tall = (float)(yy - y * y / total) + 1e-12f,
          lengthy = (float)(zz - z * z / total) + 1e-12f;
    float upright = tall / (tall + lengthy);
    return vec3_normalize(
        VEC3(0, upright + T(head_up, 0.1f), 1 - upright + T(head_forward, 0.15f)));
}

/* The foremost thick place: ears, horns and hats reach farther, but are thin. */
static int find_head(const marrow_volume *volume)
{
    vec3 direction = head_direction(volume);
    int best = 0;
    float highest = -FLT_MAX;
    for (int node = 0; node < volume->solid_count; node++) {
        vec3 centre = volume->centres[node];
        float bulk = T(head_bulk, 1.2f) * volume->depths[node] +
                     T(head_log, 0.05f) * logf(volume->depths[node] + 0.005f);
        float score = vec3_dot(centre, direction) + bulk - T(head_side, 1.0f) * fabsf(centre.x);
        if (score > highest) {
            highest = score;
            best = node;
        }
    }
    return best;
}

static float size_of(const marrow_stretch *stretch)
{
    return stretch->sides[0] + stretch->sides[1];
}

/* How much of it lies on the lesser side of the mirror plane, or 0 if that is next to nothing. */
static float balance_of(const marrow_stretch *stretch)
{
    float lesser = float_min(stretch->sides[0], stretch->sides[1]);
    return lesser > T(balanced, 0.2f) * size_of(stretch) ? lesser : 0;
}

/* Forks close together are one. Returns the number of branches. */
static int list_branches(const marrow_forks *forks, int fork, const marrow_stretch **branches)
{
    const marrow_stretch *all = forks->stretches;
    int count = 1;
    branches[0] = &all[fork];
    for (int i = 0; i < count && count < MOST_BRANCHES;) {
        const marrow_stretch *branch = branches[i];
        if (branch->children[0] >= 0 && branch->far - all[fork].far < T(one_fork, 0.04f)) {
            branches[i] = &all[branch->children[0]];
            branches[count++] = &all[branch->children[1]];
        } else {
            i++;
        }
    }
    return count;
}

/* The stretch that carries the trunk on beyond a fork, or -1. */
static int follow_fork(const marrow_forks *forks, int fork)
{
    const marrow_stretch *branches[MOST_BRANCHES];
    int count = list_branches(forks, fork, branches), largest = 0, central = 0;
    for (int i = 1; i < count; i++) {
        largest = size_of(branches[i]) > size_of(branches[largest]) ? i : largest;
        central = balance_of(branches[i]) > balance_of(branches[central]) ? i : central;
    }
    float runner_up = 0;
    for (int i = 0; i < count; i++)
        runner_up = i == largest ? runner_up : float_max(runner_up, size_of(branches[i]));
    if (size_of(branches[largest]) > T(dominant, 3.0f) * runner_up &&
        (balance_of(branches[largest]) > 0 ||
         size_of(branches[largest]) > T(dominant_side, 6.0f) * runner_up))
        return (int)(branches[largest] - forks->stretches);
    return balance_of(branches[central]) > 0 ? (int)(branches[central] - forks->stretches) : -1;
}

static marrow_status find_rear(const marrow_tracer *tracer, int head, int *rear)
{
    marrow_search *search = tracer->searches;
    marrow_search_clear(search);
    marrow_search_seed(search, head, 0);
    marrow_search_run(search, NULL, NULL);
    marrow_forks forks;
    MARROW_TRY(marrow_forks_find(tracer->scratch, search, T(trunk_fork, 0.04f), &forks));
    int stretch = forks.count - 1;
    for (int next;
         forks.stretches[stretch].children[0] >= 0 && (next = follow_fork(&forks, stretch)) >= 0;)
        stretch = next;
    *rear = forks.stretches[stretch].far_node;
    return MARROW_OK;
}

/* The path ends on the surface. Returns how many of its first nodes only climb out of a blunt end.
 */
static int count_blunt_end(const marrow_volume *volume, const int *nodes, int count)
{
    int best = 0;
    float length = 0, highest = -FLT_MAX;
    for (int i = 0; i < count - 1; i++) {
        float score = volume->depths[nodes[i]] - T(blunt, 0.45f) * length;
        if (score > highest) {
            highest = score;
            best = i;
        }
        length += vec3_distance(volume->centres[nodes[i]], volume->centres[nodes[i + 1]]);
    }
    return best;
}

marrow_status marrow_trace_trunk(marrow_tracer *tracer, marrow_curve *trunk)
{
    const marrow_volume *volume = &tracer->shape->volume;
    int head = find_head(volume), rear, count = 0;
    MARROW_TRY(find_rear(tracer, head, &rear));

    float *slowness, pull = tracer->shape->symmetry > 0.6f ? T(trunk_pull, 30.0f) : 0;
    MARROW_ALLOCATE(tracer->scratch, slowness, volume->node_count);
    for (int node = 0; node < volume->node_count; node++)
        slowness[node] = tracer->slowness[node] * (1 + pull * fabsf(volume->centres[node].x));
    marrow_search *search = tracer->searches;
    marrow_search_clear(search);
    marrow_search_seed(search, head, 0);
    marrow_search_run(search, slowness, NULL);

    int *nodes = NULL;
    for (int node = rear; node >= 0 || !count; node = search->previous[node]) {
        MARROW_RESERVE(tracer->scratch, nodes, count + 1);
        nodes[count++] = node;
    }
    int blunt = count_blunt_end(volume, nodes, count);
    tracer->trunk_nodes = nodes + blunt;
    tracer->trunk_node_count = count - blunt;

    vec3 *points;
    MARROW_ALLOCATE(tracer->scratch, points, tracer->trunk_node_count);
    for (int i = 0; i < tracer->trunk_node_count; i++)
        points[i] = volume->centres[nodes[count - 1 - i]];
    *trunk = marrow_curve_through(volume, points, tracer->trunk_node_count);
    return MARROW_OK;
}
