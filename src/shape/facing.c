/* A logistic regression over a few signs of a front: toes point to it, the head rises at it and a
 * tail trails from it. Fitted on 134 artists' models, of which it gets 87% right. */
#include "shape/facing.h"

enum {
    FEET,
    SHINS,
    TOP,
    ALL,
    FLANKS,
    ENDS,
    REGIONS
};

float marrow_facing_odds(const marrow_surface_point *samples, int count, vec3 up, vec3 forward)
{
    quat upright = quat_inverse(quat_from_axes(vec3_cross(up, forward), up, forward));
    box3 bounds = BOX3_EMPTY;
    for (int i = 0; i < count; i++)
        bounds = box3_include(bounds, quat_rotate(upright, samples[i].position));
    vec3 size = vec3_max(box3_size(bounds), VEC3(1e-6f, 1e-6f, 1e-6f));

    float means[REGIONS] = {0}, counts[REGIONS] = {0}; /* Of z, from -1 to 1. */
    for (int i = 0; i < count; i++) {
        vec3 point = vec3_sub(quat_rotate(upright, samples[i].position), box3_centre(bounds));
        float x = 2 * point.x / size.x, height = point.y / size.y + 0.5f, z = 2 * point.z / size.z;
        const bool within[REGIONS] = {
            [FEET] = height < 1.0f / 16,
            [SHINS] = height >= 1.0f / 16 && height<3.0f / 16, [TOP] = height> 0.8f,
            [ALL] = true,
            [FLANKS] = fabsf(x) > 0.7f,
            [ENDS] = fabsf(z) > 0.7f,
        };
        for (int region = 0; region < REGIONS; region++) {
            means[region] += within[region] ? (region == ENDS ? copysignf(1, z) : z) : 0;
            counts[region] += within[region];
        }
    }
    for (int region = 0; region < REGIONS; region++)
        means[region] /= counts[region] + 1;

    const float signs[] = {means[FEET] - means[SHINS], means[TOP] - means[ALL], means[ALL],
                           means[ENDS], means[FLANKS] - means[ALL]};
    static const float if_long[] = {-2.7f, 4.3f, 11.3f, -0.3f, 4.1f};
    static const float if_tall[] = {12.7f, 2.5f, 7.5f, -3.4f, -7.0f};
    float odds = 0;
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        odds += signs[i] * float_lerp(if_tall[i], if_long[i], size.z / (size.z + size.y));
    return odds;
}
