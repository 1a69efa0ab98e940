/* A bounding volume hierarchy over a mesh's triangles. Queries may run on several threads. */
#ifndef MARROW_SHAPE_BVH_H
#define MARROW_SHAPE_BVH_H

#include "rig/rig.h"

typedef struct marrow_bvh {
    marrow_mesh mesh; /* Borrowed arrays. */
    const int *parts; /* Borrowed: the part of each vertex, or NULL. */
    struct marrow_bvh_node *nodes;
    int node_count;
    int *order;
} marrow_bvh;

typedef struct marrow_surface_point {
    int triangle; /* -1 when there is none. */
    vec3 position;
    vec3 blend; /* The share of each corner. */
    float distance;
} marrow_surface_point;

/* Which triangles a query sees. */
typedef struct marrow_part_filter {
    enum {
        MARROW_ANY_PART,
        MARROW_THIS_PART,
        MARROW_LOWER_PARTS
    } kind;
    int part;
} marrow_part_filter;

#define MARROW_ALL_PARTS ((marrow_part_filter){MARROW_ANY_PART, 0})

/* Each point of a cloud becomes a triangle with no area. Any other mesh stays as it is. */
marrow_status marrow_make_point_triangles(marrow_arena *arena, marrow_mesh *cloud);

/* The mesh has a vertex. A cloud gets point triangles. */
marrow_status marrow_bvh_build(marrow_arena *arena, const marrow_mesh *mesh, const int *parts,
                               marrow_bvh *bvh);

/* After the mesh's vertices have moved. */
void marrow_bvh_refit(marrow_bvh *bvh);

/* The closest point that is nearer than `limit`. */
marrow_surface_point marrow_bvh_closest(const marrow_bvh *bvh, vec3 point, float limit,
                                        marrow_part_filter filter);

/* In a cloud, up to `most` points that are nearer than `limit`, from the nearest. Returns how many.
 */
int marrow_bvh_nearest_points(const marrow_bvh *bvh, vec3 point, float limit, int most,
                              int *nearest);

/* The fraction of the way from `from` to `to` at which a triangle is first met, or 1 if none is. */
float marrow_bvh_first_hit(const marrow_bvh *bvh, vec3 from, vec3 to, marrow_part_filter filter);

#endif
