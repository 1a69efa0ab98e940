/* Half-precision floats, without branches so that loops over them vectorise. */
#ifndef MARROW_NN_HALF_H
#define MARROW_NN_HALF_H

#include <stdint.h>
#include <string.h>

#define MARROW_LARGEST_HALF 65504.0f

static inline float marrow_float_of_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t marrow_bits_of_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float marrow_half_to_float(uint16_t half)
{
    /* In place as a float, the exponent is 112 short, and subnormal halves are right too. */
    uint32_t bits = (uint32_t)(half & 0x8000) << 16 | (uint32_t)(half & 0x7FFF) << 13;
    bits |= (half & 0x7C00) == 0x7C00 ? 0x7F800000 : 0;
    return marrow_float_of_bits(bits) * 0x1p112f;
}

/* To the nearest, or the largest finite one. */
static inline uint16_t marrow_half_from_float(float value)
{
    uint32_t bits = marrow_bits_of_float(value), size = bits & 0x7FFFFFFF;
    uint32_t normal = (size - (112U << 23) + 0xFFF + (size >> 13 & 1)) >> 13;
    /* Floats next to 0.5 are as far apart as subnormal halves. */
    uint32_t subnormal = marrow_bits_of_float(marrow_float_of_bits(size) + 0.5f) - (126U << 23);
    uint32_t half = size < 113U << 23 ? subnormal : normal < 0x7BFF ? normal : 0x7BFF;
    return (uint16_t)(size > 0x7F800000 ? 0x7E00 : (bits >> 16 & 0x8000) | half);
}

#endif
