/* Places along a few points joined by straight lines. */
#ifndef MARROW_SKELETON_POLYLINE_H
#define MARROW_SKELETON_POLYLINE_H

#include "core/maths.h"

static inline float marrow_polyline_length(const vec3 *points, int count)
{
    float length = 0;
    for (int i = 1; i < count; i++)
        length += vec3_distance(points[i - 1], points[i]);
    return length;
}

/* At a fraction of the length of one or more points. */
static inline vec3 marrow_polyline_point(const vec3 *points, int count, float place)
{
    float left = place * marrow_polyline_length(points, count);
    for (int i = 1; i < count; i++) {
        float step = vec3_distance(points[i - 1], points[i]);
        if (left < step)
            return vec3_lerp(points[i - 1], points[i], left / step);
        left -= step;
    }
    return points[count - 1];
}

#endif
