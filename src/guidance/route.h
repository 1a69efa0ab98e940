/* The way from one point to another along the middle of a shape's inside. */
#ifndef MARROW_GUIDANCE_ROUTE_H
#define MARROW_GUIDANCE_ROUTE_H

#include "shape/volume.h"

typedef struct marrow_route {
    vec3 *points; /* The first and the last are those that were asked for. */
    int count;
} marrow_route;

marrow_status marrow_route_find(marrow_arena *arena, const marrow_volume *volume, vec3 from,
                                vec3 to, marrow_route *route);

/* How far a point is from the inside; 0 within it. */
float marrow_distance_outside(const marrow_volume *volume, vec3 point);

/* The point itself, or the nearest that is inside. */
vec3 marrow_point_inside(const marrow_volume *volume, vec3 point);

#endif
