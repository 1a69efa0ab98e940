#include "shape/symmetry.h"

#define TOLERANCE 0.02f
#define EXACT_SCORE 0.97f
#define HOPELESS_SCORE 0.2f

static marrow_mirror try_plane(const marrow_bvh *bvh, const marrow_surface_point *samples,
                               int count, vec3 normal, float offset)
{
    float total = 0;
    for (int i = 0; i < count; i++) {
        vec3 point = samples[i].position;
        vec3 image = vec3_add_scaled(point, normal, 2 * (offset - vec3_dot(point, normal)));
        total +=
            1 - marrow_bvh_closest(bvh, image, TOLERANCE, MARROW_ALL_PARTS).distance / TOLERANCE;
    }
    return (marrow_mirror){normal, offset, total / count};
}

static marrow_mirror better(marrow_mirror a, marrow_mirror b)
{
    return b.score > a.score ? b : a;
}

static marrow_mirror search(const marrow_bvh *bvh, const marrow_surface_point *samples, int count,
                            int most_halvings, vec3 normal)
{
    /* The middle of the extent is exact for a symmetric shape; the mean outvotes a held sword. */
    float low = FLT_MAX, high = -FLT_MAX, mean = 0;
    for (int v = 0; v < bvh->mesh.vertex_count; v++) {
        float along = vec3_dot(bvh->mesh.positions[v], normal);
        low = float_min(low, along);
        high = float_max(high, along);
    }
    marrow_mirror best = try_plane(bvh, samples, count, normal, (low + high) / 2);
    if (best.score >= EXACT_SCORE)
        return best;
    for (int i = 0; i < count; i++)
        mean += vec3_dot(samples[i].position, normal) / count;
    best = better(best, try_plane(bvh, samples, count, normal, mean));
    for (int halvings = 0; halvings < most_halvings && best.score > HOPELESS_SCORE; halvings++) {
        float step = ldexpf(TOLERANCE, -halvings), offset = best.offset;
        best = better(best, try_plane(bvh, samples, count, normal, offset - step));
        best = better(best, try_plane(bvh, samples, count, normal, offset + step));
    }
    return best;
}

marrow_mirror marrow_find_mirror(const marrow_bvh *bvh, const marrow_surface_point *samples,
                                 vec3 normal)
{
    return search(bvh, samples, MARROW_SYMMETRY_SAMPLES, 7, normal);
}

float marrow_rate_mirror(const marrow_bvh *bvh, const marrow_surface_point *samples, vec3 normal)
{
    return search(bvh, samples, MARROW_SYMMETRY_SAMPLES / 4, 4, normal).score;
}
