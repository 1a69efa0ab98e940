/* Kernels over runs of values. */
#ifndef MARROW_NN_CPU_KERNELS_ROWS_H
#define MARROW_NN_CPU_KERNELS_ROWS_H

#include "core/maths.h"

/* For functions whose constant arguments size their tiles, which must end up in registers. A
 * sanitized build is for finding faults, and would take minutes to compile them all. */
#ifdef __SANITIZE_ADDRESS__
#define SPECIALISED static inline
#define UNROLLED_FOR for
#define FULLY_UNROLLED_FOR for
#else
#define SPECIALISED static inline __attribute__((always_inline))
#define UNROLLED_FOR _Pragma("GCC unroll 8") for
#define FULLY_UNROLLED_FOR _Pragma("GCC unroll 16") for
#endif

#define LOG2_E 1.44269504f

typedef uint32_t bits __attribute__((vector_size(sizeof(floats))));

static inline floats load(const float *at)
{
    floats x;
    memcpy(&x, at, sizeof x);
    return x;
}

static inline void store(float *at, floats x)
{
    memcpy(at, &x, sizeof x);
}

static inline floats splat(float value)
{
    return value - (floats){0};
}

/* Up to a vector's worth. */
static inline floats load_some(const float *at, int count, float filler)
{
    if (count >= LANES)
        return load(at);
    floats x = splat(filler);
    for (int i = 0; i < count; i++)
        x[i] = at[i];
    return x;
}

static inline void store_some(float *at, int count, floats x)
{
    if (count >= LANES)
        store(at, x);
    else
        memcpy(at, &x, (size_t)count * sizeof *at);
}

/* 2^x for x up to 0, within 2e-7 of it; exactly 0 far below, which keeps subnormals out. */
static inline floats power_of_two(floats x)
{
    const float rounder = 0x1.8p23f + 127; /* Leaves the biased exponent in the lowest bits. */
    floats whole = x + rounder, part = x - (whole - rounder);
    floats series = multiply_add(part, splat(1.54035304e-4f), splat(1.33335581e-3f));
    series = multiply_add(part, series, splat(9.61812911e-3f));
    series = multiply_add(part, series, splat(5.55041087e-2f));
    series = multiply_add(part, series, splat(2.40226507e-1f));
    series = multiply_add(part, series, splat(6.93147181e-1f));
    series = multiply_add(part, series, splat(1));
    return (floats)((ints)(series * (floats)((bits)whole << 23)) & ~(x < -100));
}

static inline float dot(const float *a, const float *b, int count)
{
    floats sums = {0};
    for (int i = 0; i < count; i += LANES)
        sums = multiply_add(load_some(a + i, count - i, 0), load_some(b + i, count - i, 0), sums);
    return total(sums);
}

/* out += factor * x */
static inline void add_scaled(float *out, const float *x, float factor, int count)
{
    int i = 0;
    for (; i + LANES <= count; i += LANES)
        store(out + i, multiply_add(load(x + i), splat(factor), load(out + i)));
    for (; i < count; i++)
        out[i] += factor * x[i];
}

static void combine(marrow_op_kind kind, const float *a, const float *b, bool single, float *out,
                    int count)
{
    for (int i = 0; i < count; i += LANES) {
        floats x = load_some(a + i, count - i, 0);
        floats y = single ? splat(*b) : load_some(b + i, count - i, 0);
        store_some(out + i, count - i,
                   kind == MARROW_OP_ADD        ? x + y
                   : kind == MARROW_OP_SUBTRACT ? x - y
                                                : x * y);
    }
}

static void relu(const float *x, float *out, int count)
{
    for (int i = 0; i < count; i += LANES)
        store_some(out + i, count - i, larger(splat(0), load_some(x + i, count - i, 0)));
}

/* The error function is Abramowitz and Stegun's 7.1.28. */
static void gelu(const float *x, float *out, int count)
{
    for (int i = 0; i < count; i += LANES) {
        floats value = load_some(x + i, count - i, 0), size = (floats)((bits)value & 0x7FFFFFFF);
        floats t = size * 0.70710678f;
        floats p = multiply_add(t, splat(0.0000430638f), splat(0.0002765672f));
        p = multiply_add(t, p, splat(0.0001520143f));
        p = multiply_add(t, p, splat(0.0092705272f));
        p = multiply_add(t, p, splat(0.0422820123f));
        p = multiply_add(t, p, splat(0.0705230784f));
        p = multiply_add(t, p, splat(1));
        p *= p;
        p *= p;
        p *= p;
        store_some(out + i, count - i, 0.5f * multiply_add(size, 1 - 1 / (p * p), value));
    }
}

/* Of `scale` times the values, in place. */
static inline void scaled_softmax(float *values, int count, float scale)
{
    floats highs = splat(-FLT_MAX), sums = {0};
    for (int i = 0; i < count; i += LANES)
        highs = larger(highs, load_some(values + i, count - i, -FLT_MAX));
    float highest = highs[0];
    for (int lane = 1; lane < LANES; lane++)
        highest = float_max(highest, highs[lane]);
    for (int i = 0; i < count; i += LANES) {
        floats odds = power_of_two((load_some(values + i, count - i, -INFINITY) - highest) *
                                   (scale * LOG2_E));
        sums += odds;
        store_some(values + i, count - i, odds);
    }
    float share = 1 / total(sums);
    for (int i = 0; i < count; i += LANES)
        store_some(values + i, count - i, load_some(values + i, count - i, 0) * share);
}

static void softmax(float *values, int count)
{
    scaled_softmax(values, count, 1);
}

static void normalize(const float *x, float *out, int rows, int count, const float *weight,
                      const float *bias)
{
    for (int row = 0; row < rows; row++, x += count, out += count) {
        floats sums = {0}, squares = {0};
        for (int i = 0; i < count; i += LANES)
            sums += load_some(x + i, count - i, 0);
        float mean = total(sums) / (float)count;
        for (int i = 0; i < count; i += LANES) {
            floats apart = load_some(x + i, count - i, mean) - mean;
            squares = multiply_add(apart, apart, squares);
        }
        float scale = 1 / sqrtf(total(squares) / (float)count + MARROW_NORM_EPSILON);
        for (int i = 0; i < count; i += LANES) {
            floats y = (load_some(x + i, count - i, 0) - mean) * scale;
            if (weight)
                y *= load_some(weight + i, count - i, 0);
            if (bias)
                y += load_some(bias + i, count - i, 0);
            store_some(out + i, count - i, y);
        }
    }
}

#endif
