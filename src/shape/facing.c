#include "shape/facing.h"

/* Toes point forwards. */
float marrow_facing_odds(const marrow_surface_point *samples, int count, vec3 up, vec3 forward)
{
    float low = FLT_MAX, high = -FLT_MAX, sums[2] = {0}, counts[2] = {0};
    for (int i = 0; i < count; i++) {
        low = float_min(low, vec3_dot(samples[i].position, up));
        high = float_max(high, vec3_dot(samples[i].position, up));
    }
    for (int i = 0; i < count && high > low; i++) {
        int band = (int)(16 * (vec3_dot(samples[i].position, up) - low) / (high - low));
        if (band < 2) {
            sums[band] += vec3_dot(samples[i].position, forward);
            counts[band]++;
        }
    }
    return counts[0] && counts[1] ? 10 * (sums[0] / counts[0] - sums[1] / counts[1]) : 0;
}
