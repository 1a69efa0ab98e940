/* Matrix products, cut into tiles that are the same at any thread count. */
#include "nn/cpu/cpu.h"

#include "core/maths.h"

#include <string.h>

enum {
    TILE_ROWS = 256,
    TILE_COLUMNS = 512,
    TILE_DEPTH = 384, /* Of a narrow weight, so that its floats stay in the cache. */
    BAND_ROWS = 512,
    BAND_COLUMNS = 2 * MARROW_STRIP_COLUMNS,
    LEAST_BAND_DEPTH = 128
};

static int pieces(int count, int size)
{
    return (count + size - 1) / size;
}

/* Rows are shared evenly, since a last tile of two would cost nearly as much as a full one. */
static int share_rows(const marrow_op *op, int about)
{
    int count = int_max((op->a->rows + about / 4) / about, 1);
    return pieces(pieces(op->a->rows, count), 4) * 4;
}

static void multiply_narrow(const marrow_cpu_job *job, marrow_product product, int column,
                            float *floats)
{
    const marrow_tensor *weight = job->op->b;
    int step = pieces(pieces(weight->columns, pieces(weight->columns, TILE_DEPTH)), 16) * 16;
    const float *a = product.a;
    product.b = floats;
    for (int first = 0; first < weight->columns; first += step) {
        product.a = a + first;
        product.b_stride = product.depth = int_min(step, weight->columns - first);
        for (int i = 0; i < product.columns; i++)
            job->kernels->widen(&weight->stored, (size_t)(column + i) * weight->columns + first,
                                (size_t)product.depth, floats + (size_t)i * product.depth);
        marrow_blas_multiply(job->blas, &product);
        product.accumulate = true;
    }
}

static void multiply_tiles(void *user, int begin, int end, int worker)
{
    const marrow_cpu_job *job = user;
    const marrow_op *op = job->op;
    int across = pieces(op->result->columns, TILE_COLUMNS), rows = share_rows(op, TILE_ROWS);
    for (int tile = begin; tile < end; tile++) {
        int row = tile / across * rows, column = tile % across * TILE_COLUMNS;
        marrow_product product = {.rows = int_min(rows, op->result->rows - row),
                                  .columns = int_min(TILE_COLUMNS, op->result->columns - column),
                                  .depth = op->a->columns,
                                  .a = marrow_tensor_row(op->a, row),
                                  .c = marrow_tensor_row(op->result, row) + column,
                                  .a_stride = op->a->columns,
                                  .b_stride = op->b->columns,
                                  .c_stride = op->result->columns,
                                  .scale = 1,
                                  .transposed = op->transposed,
                                  .accumulate = op->c != NULL};
        for (int i = 0; op->c && i < product.rows; i++)
            memcpy(marrow_tensor_row(op->result, row + i) + column,
                   marrow_tensor_row(op->c, 0) + column, (size_t)product.columns * sizeof(float));
        if (!op->b->held) {
            multiply_narrow(job, product, column, marrow_cpu_scratch(job, worker));
            continue;
        }
        product.b = op->transposed ? marrow_tensor_row(op->b, column)
                                   : marrow_tensor_row(op->b, 0) + column;
        marrow_blas_multiply(job->blas, &product);
    }
}

static void multiply_strips(void *user, int begin, int end, int worker)
{
    (void)worker;
    const marrow_cpu_job *job = user;
    const marrow_op *op = job->op;
    job->kernels->multiply_few(&(marrow_weight_product){.weight = op->b,
                                                        .first = begin,
                                                        .end = end,
                                                        .x = op->a->held,
                                                        .rows = op->a->rows,
                                                        .bias = op->c ? op->c->held : NULL,
                                                        .out = op->result->held});
}

static void multiply_bands(void *user, int begin, int end, int worker)
{
    const marrow_cpu_job *job = user;
    const marrow_op *op = job->op;
    int across = pieces(op->b->rows, BAND_COLUMNS), rows = share_rows(op, BAND_ROWS);
    for (int band = begin; band < end; band++) {
        int row = band / across * rows, column = band % across * BAND_COLUMNS;
        marrow_weight_product product = {.weight = op->b,
                                         .first = column,
                                         .end = int_min(column + BAND_COLUMNS, op->b->rows),
                                         .x = marrow_tensor_row(op->a, row),
                                         .rows = int_min(rows, op->a->rows - row),
                                         .bias = op->c ? op->c->held : NULL,
                                         .out = marrow_tensor_row(op->result, row)};
        job->kernels->multiply_many(&product, marrow_cpu_scratch(job, worker));
    }
}

/* OpenBLAS has better kernels than the portable ones for most processors. */
static bool suits_bands(const marrow_cpu_job *job)
{
    const marrow_tensor *weight = job->op->b;
    return !weight->held && job->kernels != &marrow_kernels_portable &&
           weight->rows % MARROW_STRIP_COLUMNS == 0 && weight->columns % 16 == 0 &&
           weight->columns >= LEAST_BAND_DEPTH;
}

marrow_status marrow_cpu_multiply(marrow_cpu_job *job)
{
    const marrow_op *op = job->op;
    /* With few rows the time goes into reading the weights, which OpenBLAS would copy first. */
    if (op->transposed && op->b->stored.data && op->a->rows <= MARROW_NN_FEW_ROWS &&
        op->b->columns % 16 == 0 && op->b->rows >= MARROW_FEW_WEIGHT_ROWS) {
        marrow_parallel_for(job->context, op->b->rows, MARROW_STRIP_COLUMNS, multiply_strips, job);
        return MARROW_OK;
    }
    if (suits_bands(job)) {
        MARROW_TRY(marrow_cpu_reserve(job, MARROW_STRIP_COLUMNS * MARROW_STRIP_DEPTH));
        marrow_parallel_for(job->context,
                            pieces(op->a->rows, share_rows(op, BAND_ROWS)) *
                                pieces(op->b->rows, BAND_COLUMNS),
                            1, multiply_bands, job);
        return MARROW_OK;
    }
    if (!op->b->held)
        MARROW_TRY(marrow_cpu_reserve(job, (size_t)int_min(op->b->rows, TILE_COLUMNS) *
                                               (size_t)int_min(op->b->columns, TILE_DEPTH)));
    marrow_parallel_for(job->context,
                        pieces(op->a->rows, share_rows(op, TILE_ROWS)) *
                            pieces(op->result->columns, TILE_COLUMNS),
                        1, multiply_tiles, job);
    return MARROW_OK;
}
