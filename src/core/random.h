/* Seeded random numbers with explicit state: SplitMix64 (Steele, Lea and Flood, 2014). */
#ifndef MARROW_CORE_RANDOM_H
#define MARROW_CORE_RANDOM_H

#include <stdint.h>

/* Any state is a valid seed. */
typedef struct marrow_random {
    uint64_t state;
} marrow_random;

/* Spreads every bit of `value` over the result; also a hash of integers. */
static inline uint64_t marrow_scramble(uint64_t value)
{
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9ULL;
    value = (value ^ (value >> 27)) * 0x94D049BB133111EBULL;
    return value ^ (value >> 31);
}

static inline uint64_t marrow_random_next(marrow_random *random)
{
    random->state += 0x9E3779B97F4A7C15ULL;
    return marrow_scramble(random->state);
}

/* In [low, high). */
static inline float marrow_random_range(marrow_random *random, float low, float high)
{
    return low + (high - low) * ((float)(marrow_random_next(random) >> 40) * 0x1p-24f);
}

/* In [0, count). */
static inline int marrow_random_index(marrow_random *random, int count)
{
    return (int)(((marrow_random_next(random) >> 32) * (uint64_t)count) >> 32);
}

#endif
