/* The surface that each joint moves most, as evenly spread points, and measures of it. */
#ifndef MARROW_ANATOMY_FLESH_H
#define MARROW_ANATOMY_FLESH_H

#include "rig/rig.h"

typedef struct marrow_flesh {
    int *starts; /* Joint j has points[starts[j]..starts[j + 1]). */
    vec3 *points;
    float *scratch; /* Room for a number for each point. */
} marrow_flesh;

/* `rig` has weights. */
marrow_status marrow_flesh_sample(marrow_arena *arena, const marrow_rig *rig, marrow_flesh *flesh);

static inline int marrow_flesh_count(const marrow_flesh *flesh, int joint)
{
    return flesh->starts[joint + 1] - flesh->starts[joint];
}

/* The rest are for a joint that has some. */

vec3 marrow_flesh_centre(const marrow_flesh *flesh, int joint);

/* The unit direction in which it spreads most. */
vec3 marrow_flesh_axis(const marrow_flesh *flesh, int joint);

/* The distance from `origin` along `direction` that `share` of it does not pass. */
float marrow_flesh_extent(const marrow_flesh *flesh, int joint, vec3 origin, vec3 direction,
                          float share);

/* The distance from the segment within which `share` of it lies. */
float marrow_flesh_radius(const marrow_flesh *flesh, int joint, vec3 head, vec3 tail, float share);

#endif
