/* The kernels in AVX-512, whose 32 registers hold larger tiles. */
#include "nn/cpu/kernels.h"

#ifdef MARROW_X86_KERNELS
#include <immintrin.h>

#define KERNELS marrow_kernels_avx512
#define LANES 16
#define TILE_VECTORS 4
#define TILE_WEIGHTS 4

typedef float floats __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t ints __attribute__((vector_size(LANES * sizeof(float))));

static inline floats multiply_add(floats a, floats b, floats c)
{
    return _mm512_fmadd_ps(a, b, c);
}

static inline floats larger(floats a, floats b)
{
    return _mm512_max_ps(a, b); /* NOLINT(portability-simd-intrinsics) */
}

static inline float total(floats x)
{
    return _mm512_reduce_add_ps(x);
}

static inline void interleave(floats a, floats b, floats *out)
{
    const ints places = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    out[0] = _mm512_permutex2var_ps(a, (__m512i)places, b);
    out[1] = _mm512_permutex2var_ps(a, (__m512i)(places + 8), b);
}

static inline floats load_halves(const uint16_t *at)
{
    return _mm512_cvtph_ps(_mm256_loadu_si256((const void *)at));
}

static inline floats load_bytes(const int8_t *at)
{
    return _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(_mm_loadu_si128((const void *)at)));
}

#include "nn/cpu/kernels/all.h"
#endif
