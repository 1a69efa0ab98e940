/* Matrix products, cut into tiles that are the same at any thread count. */
#include "nn/cpu/tensor.h"

#include "core/maths.h"

#include <string.h>

enum {
    TILE_ROWS = 256,
    TILE_COLUMNS = 512
};

typedef struct product_job {
    const marrow_blas *blas;
    const marrow_tensor *a, *b, *bias, *result;
    bool transposed;
    int tiles_across;
} product_job;

static void multiply_tiles(void *user, int begin, int end, int worker)
{
    (void)worker;
    const product_job *job = user;
    for (int tile = begin; tile < end; tile++) {
        int row = tile / job->tiles_across * TILE_ROWS;
        int column = tile % job->tiles_across * TILE_COLUMNS;
        marrow_product product = {.rows = int_min(TILE_ROWS, job->result->rows - row),
                                  .columns = int_min(TILE_COLUMNS, job->result->columns - column),
                                  .depth = job->a->columns,
                                  .a = marrow_tensor_row(job->a, row),
                                  .b = job->transposed ? marrow_tensor_row(job->b, column)
                                                       : job->b->values + column,
                                  .c = marrow_tensor_row(job->result, row) + column,
                                  .a_stride = job->a->columns,
                                  .b_stride = job->b->columns,
                                  .c_stride = job->result->columns,
                                  .scale = 1,
                                  .transposed = job->transposed,
                                  .accumulate = job->bias != NULL};
        for (int i = 0; job->bias && i < product.rows; i++)
            memcpy(marrow_tensor_row(job->result, row + i) + column, job->bias->values + column,
                   (size_t)product.columns * sizeof(float));
        marrow_blas_multiply(job->blas, &product);
    }
}

static marrow_tensor *multiply(marrow_nn *nn, const marrow_tensor *a, const marrow_tensor *b,
                               bool transposed, const marrow_tensor *bias)
{
    if (!marrow_nn_ok(nn))
        return NULL;
    int depth = transposed ? b->columns : b->rows, columns = transposed ? b->rows : b->columns;
    marrow_nn_require(
        nn, a->columns == depth && (!bias || marrow_tensor_count(bias) == (size_t)columns),
        "a product");
    marrow_tensor *result = marrow_tensor_create(nn, a->rows, columns);
    if (!result)
        return NULL;
    int across = (columns + TILE_COLUMNS - 1) / TILE_COLUMNS;
    product_job job = {&nn->blas, a, b, bias, result, transposed, across};
    marrow_parallel_for(nn->context, (a->rows + TILE_ROWS - 1) / TILE_ROWS * across, 1,
                        multiply_tiles, &job);
    return result;
}

marrow_tensor *marrow_nn_matmul(marrow_nn *nn, const marrow_tensor *a, const marrow_tensor *b)
{
    return multiply(nn, a, b, false, NULL);
}

marrow_tensor *marrow_nn_matmul_transposed(marrow_nn *nn, const marrow_tensor *a,
                                           const marrow_tensor *b)
{
    return multiply(nn, a, b, true, NULL);
}

marrow_tensor *marrow_nn_linear(marrow_nn *nn, const marrow_tensor *x, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    marrow_layer layer = marrow_nn_layer(nn, format, arguments);
    va_end(arguments);
    return multiply(nn, x, layer.weight, true, layer.bias);
}
