/* Sums in a fixed order that compilers can vectorise. */
#ifndef MARROW_NN_CPU_SUMS_H
#define MARROW_NN_CPU_SUMS_H

#include <string.h>

typedef float marrow_lanes __attribute__((vector_size(4 * sizeof(float))));

static inline marrow_lanes marrow_lanes_load(const float *values)
{
    marrow_lanes lanes;
    memcpy(&lanes, values, sizeof lanes);
    return lanes;
}

static inline float marrow_sum(const float *values, int count)
{
    marrow_lanes sums = {0};
    int i = 0;
    for (; i + 4 <= count; i += 4)
        sums += marrow_lanes_load(values + i);
    float sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (; i < count; i++)
        sum += values[i];
    return sum;
}

static inline float marrow_dot(const float *a, const float *b, int count)
{
    marrow_lanes sums = {0};
    int i = 0;
    for (; i + 4 <= count; i += 4)
        sums += marrow_lanes_load(a + i) * marrow_lanes_load(b + i);
    float sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

#endif
