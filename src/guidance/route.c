#include "guidance/route.h"

#include "shape/geodesic.h"

enum {
    SMOOTHING_PASSES = 6
};

/* Irons out the steps of the grid. */
static void smooth(const marrow_volume *volume, marrow_route *route)
{
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++) {
        vec3 before = route->points[0];
        for (int i = 1; i + 1 < route->count; i++) {
            vec3 own = route->points[i];
            vec3 eased = vec3_lerp(own, vec3_lerp(before, route->points[i + 1], 0.5f), 0.5f);
            route->points[i] = marrow_volume_contains(volume, eased) ? eased : own;
            before = own;
        }
    }
}

static marrow_status trace(marrow_arena *arena, marrow_arena *scratch, const marrow_volume *volume,
                           vec3 from, vec3 to, marrow_route *route)
{
    marrow_search search;
    float *slowness;
    MARROW_TRY(marrow_search_create(scratch, volume, &search));
    MARROW_ALLOCATE(scratch, slowness, volume->node_count);
    /* Dearer near the surface, but not so much that a dive into the trunk would pay. */
    for (int node = 0; node < volume->node_count; node++) {
        float shallowness = 1 / (volume->depths[node] / volume->grid.spacing + 0.5f);
        slowness[node] = (node < volume->solid_count ? 1.0f : 4.0f) * (0.1f + shallowness);
    }
    marrow_search_clear(&search);
    marrow_search_seed(&search, marrow_volume_nearest(volume, to), 0);
    marrow_search_run(&search, slowness, NULL);

    *route = (marrow_route){0};
    MARROW_RESERVE(arena, route->points, 2);
    route->points[route->count++] = from;
    int node = marrow_volume_nearest(volume, from);
    while (search.distances[node] < FLT_MAX && search.previous[node] >= 0) {
        node = search.previous[node];
        MARROW_RESERVE(arena, route->points, route->count + 2);
        if (search.previous[node] >= 0)
            route->points[route->count++] = volume->centres[node];
    }
    route->points[route->count++] = to;
    smooth(volume, route);
    return MARROW_OK;
}

marrow_status marrow_route_find(marrow_arena *arena, const marrow_volume *volume, vec3 from,
                                vec3 to, marrow_route *route)
{
    marrow_arena scratch = {0};
    marrow_status status = trace(arena, &scratch, volume, from, to, route);
    marrow_arena_release(&scratch);
    return status;
}

vec3 marrow_point_inside(const marrow_volume *volume, vec3 point)
{
    return marrow_volume_contains(volume, point)
               ? point
               : volume->centres[marrow_volume_nearest(volume, point)];
}

float marrow_distance_outside(const marrow_volume *volume, vec3 point)
{
    return vec3_distance(point, marrow_point_inside(volume, point));
}
