/* Between linear RGB, in which light adds, and sRGB, in which pictures are stored. */
#ifndef MARROW_CORE_COLOUR_H
#define MARROW_CORE_COLOUR_H

#include "core/maths.h"

#include <stdint.h>

/* Both take and give 0 to 1. */
static inline float srgb_to_linear(float value)
{
    return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}
static inline float linear_to_srgb(float value)
{
    return value <= 0.0031308f ? value * 12.92f : 1.055f * powf(value, 1 / 2.4f) - 0.055f;
}

/* The linear colour of 0xRRGGBB. */
static inline vec3 colour_from_hex(uint32_t hex)
{
    return VEC3(srgb_to_linear((float)(hex >> 16 & 255) / 255),
                srgb_to_linear((float)(hex >> 8 & 255) / 255),
                srgb_to_linear((float)(hex & 255) / 255));
}

#endif
