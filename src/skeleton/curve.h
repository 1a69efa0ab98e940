/* A centre line with its thickness, and where to put joints on it. */
#ifndef MARROW_SKELETON_CURVE_H
#define MARROW_SKELETON_CURVE_H

#include "shape/volume.h"

#define MARROW_CURVE_POINTS 65
#define MARROW_MOST_BENDS 14

/* Evenly spaced. A place on it is a fraction of its length. */
typedef struct marrow_curve {
    vec3 points[MARROW_CURVE_POINTS];
    float radii[MARROW_CURVE_POINTS];
    float length;
} marrow_curve;

/* Through one or more `points`, smoothed over about its own radius. The ends stay. */
marrow_curve marrow_curve_through(const marrow_volume *volume, const vec3 *points, int count);

vec3 marrow_curve_point(const marrow_curve *curve, float place);
float marrow_curve_radius(const marrow_curve *curve, float place);

static inline float marrow_curve_place(int index)
{
    return (float)index / (MARROW_CURVE_POINTS - 1);
}

/* The place in [from, to] that is nearest to a point. */
float marrow_curve_nearest(const marrow_curve *curve, vec3 point, float from, float to);

/* Moves each of `count` rising `places` between `from` and `to` to where the curve bends or
 * narrows, if it does so nearby. */
void marrow_curve_find_bends(const marrow_curve *curve, float from, float to, float *places,
                             int count);

/* How far the straight line between two places strays from the curve, in radii. */
float marrow_curve_straying(const marrow_curve *curve, float from, float to);

#endif
