/* A bone as a soft ellipsoid: its pull on a point is exp(-m / 2), where m is the squared distance
 * from its centre in radii. */
#ifndef MARROW_RIG_GAUSSIAN_H
#define MARROW_RIG_GAUSSIAN_H

#include "core/maths.h"

/* At rest, in the same space as its mesh. */
typedef struct marrow_gaussian {
    vec3 centre;
    quat rotation; /* Takes X, Y and Z to its axes. */
    vec3 radii;    /* From the longest. */
} marrow_gaussian;

static inline marrow_gaussian marrow_gaussian_transform(marrow_gaussian g, similarity transform)
{
    return (marrow_gaussian){similarity_apply(transform, g.centre),
                             quat_multiply(transform.rotation, g.rotation),
                             vec3_scale(g.radii, transform.scale)};
}

#endif
