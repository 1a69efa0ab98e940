/* Products of many rows with narrow weights. A strip of the weights is widened and transposed in
 * one pass, and the rows are read where they lie. OpenBLAS would need the weights as floats, and
 * then copy both operands. */
#ifndef MARROW_NN_CPU_KERNELS_STRIPS_H
#define MARROW_NN_CPU_KERNELS_STRIPS_H

#include "nn/cpu/kernels/attention.h"
#include "nn/cpu/kernels/products.h"

enum {
    STRIP_ROWS = 6
};

/* LANES rows and columns of the weights, from `place` on, into as many rows of a strip. */
SPECIALISED void widen_square(const marrow_tensor *weight, marrow_dtype dtype, size_t place,
                              const float *scales, size_t scale_stride, float *out)
{
    floats rows[LANES], mixed[LANES];
    FULLY_UNROLLED_FOR (size_t i = 0; i < LANES; i++) {
        rows[i] = load_as(dtype, weight->stored.data, place + i * weight->columns);
        if (dtype == MARROW_I8)
            rows[i] *= scales[i * scale_stride];
    }
    UNROLLED_FOR (int round = 1; round < LANES; round *= 2) {
        UNROLLED_FOR (int i = 0; i < LANES / 2; i++)
            interleave(rows[i], rows[i + LANES / 2], mixed + 2 * i);
        FULLY_UNROLLED_FOR (int i = 0; i < LANES; i++)
            rows[i] = mixed[i];
    }
    FULLY_UNROLLED_FOR (size_t i = 0; i < LANES; i++)
        store(out + i * TILE, rows[i]);
}

/* The strip is (MARROW_STRIP_COLUMNS / TILE, depth, TILE). */
static void widen_strip(const marrow_tensor *weight, int column, int first, int depth, float *strip)
{
    const marrow_stored *stored = &weight->stored;
    for (int c = 0; c < MARROW_STRIP_COLUMNS; c += LANES) {
        for (int k = 0; k < depth; k += LANES) {
            size_t place = (size_t)(column + c) * weight->columns + first + k;
            float *out = strip + (size_t)(c / TILE * depth + k) * TILE + c % TILE;
            if (stored->dtype == MARROW_I8)
                widen_square(weight, MARROW_I8, place, stored->scales + place / stored->group,
                             (size_t)(weight->columns / stored->group), out);
            else
                widen_square(weight, MARROW_F16, place, NULL, 0, out);
        }
    }
}

/* out = start + x @ strip, for TILE columns. Meanwhile it fetches the rows in `next`. */
static void multiply_strip(const float *const x[STRIP_ROWS], const float *const next[STRIP_ROWS],
                           const float *strip, int depth, const float *const start[STRIP_ROWS],
                           float *const out[STRIP_ROWS], size_t column)
{
    floats sums[STRIP_ROWS][TILE_VECTORS];
    UNROLLED_FOR (int r = 0; r < STRIP_ROWS; r++) {
        UNROLLED_FOR (size_t v = 0; v < TILE_VECTORS; v++) {
            sums[r][v] = splat(0);
            __builtin_prefetch(out[r] + column + v * LANES, 1);
        }
    }
    for (size_t line = 0; line < (size_t)depth; line += 16) {
        UNROLLED_FOR (int r = 0; r < STRIP_ROWS; r++)
            __builtin_prefetch(next[r] + line, 0, 2);
        for (size_t k = line; k < line + 16; k++) {
            floats weights[TILE_VECTORS];
            UNROLLED_FOR (size_t v = 0; v < TILE_VECTORS; v++)
                weights[v] = load(strip + k * TILE + v * LANES);
            UNROLLED_FOR (int r = 0; r < STRIP_ROWS; r++) {
                floats input = splat(x[r][k]);
                UNROLLED_FOR (size_t v = 0; v < TILE_VECTORS; v++)
                    sums[r][v] = multiply_add(input, weights[v], sums[r][v]);
            }
        }
    }
    /* All loads come first, since the last row may stand in for those past the end. */
    UNROLLED_FOR (int r = 0; r < STRIP_ROWS; r++) {
        UNROLLED_FOR (size_t v = 0; v < TILE_VECTORS; v++)
            sums[r][v] += load(start[r] + column + v * LANES);
    }
    UNROLLED_FOR (int r = 0; r < STRIP_ROWS; r++) {
        UNROLLED_FOR (size_t v = 0; v < TILE_VECTORS; v++)
            store(out[r] + column + v * LANES, sums[r][v]);
    }
}

static void pass_strip(const marrow_weight_product *p, int column, int first, int depth,
                       const float *strip)
{
    static const float zeros[MARROW_STRIP_COLUMNS];
    const float *bias = p->bias ? p->bias + column : zeros;
    size_t x_stride = (size_t)p->weight->columns, out_stride = (size_t)p->weight->rows;
    for (int row = 0; row < p->rows; row += STRIP_ROWS) {
        const float *x[STRIP_ROWS], *next[STRIP_ROWS], *start[STRIP_ROWS];
        float *out[STRIP_ROWS];
        for (int r = 0; r < STRIP_ROWS; r++) {
            x[r] = p->x + int_min(row + r, p->rows - 1) * x_stride + first;
            next[r] = p->x + int_min(row + r + STRIP_ROWS, p->rows - 1) * x_stride + first;
            out[r] = p->out + int_min(row + r, p->rows - 1) * out_stride + column;
            start[r] = first ? out[r] : bias;
        }
        for (size_t c = 0; c < MARROW_STRIP_COLUMNS; c += TILE)
            multiply_strip(x, next, strip + c * depth, depth, start, out, c);
    }
}

static void multiply_many(const marrow_weight_product *product, float *scratch)
{
    int whole = product->weight->columns;
    int passes = (whole + MARROW_STRIP_DEPTH - 1) / MARROW_STRIP_DEPTH;
    int step = (whole / 16 + passes - 1) / passes * 16;
    for (int first = 0; first < whole; first += step) {
        int depth = int_min(step, whole - first);
        for (int column = product->first; column < product->end; column += MARROW_STRIP_COLUMNS) {
            widen_strip(product->weight, column, first, depth, scratch);
            pass_strip(product, column, first, depth, scratch);
        }
    }
}

#endif
