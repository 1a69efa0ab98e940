/* The kernels in AVX2, with FMA and F16C. */
#include "nn/cpu/kernels.h"

#ifdef MARROW_X86_KERNELS
#include <immintrin.h>

#define KERNELS marrow_kernels_avx2
#define LANES 8
#define TILE_VECTORS 2
#define TILE_WEIGHTS 2

typedef float floats __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t ints __attribute__((vector_size(LANES * sizeof(float))));

static inline floats multiply_add(floats a, floats b, floats c)
{
    return _mm256_fmadd_ps(a, b, c);
}

static inline floats larger(floats a, floats b)
{
    return _mm256_max_ps(a, b); /* NOLINT(portability-simd-intrinsics) */
}

static inline float total(floats x)
{
    __m128 four = _mm256_castps256_ps128(x) + _mm256_extractf128_ps(x, 1);
    four += _mm_movehl_ps(four, four);
    return four[0] + four[1];
}

static inline void interleave(floats a, floats b, floats *out)
{
    floats low = _mm256_unpacklo_ps(a, b), high = _mm256_unpackhi_ps(a, b);
    out[0] = _mm256_permute2f128_ps(low, high, 0x20);
    out[1] = _mm256_permute2f128_ps(low, high, 0x31);
}

static inline floats load_halves(const uint16_t *at)
{
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)at));
}

static inline floats load_bytes(const int8_t *at)
{
    return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)at)));
}

#include "nn/cpu/kernels/all.h"
#endif
