/* Operations that move rows and columns about, or pool them. */
#include "nn/cpu/tensor.h"

#include <string.h>

static void copy(float *to, const float *from, size_t count)
{
    memcpy(to, from, count * sizeof *to);
}

marrow_tensor *marrow_nn_reshape(marrow_nn *nn, const marrow_tensor *x, int rows, int columns)
{
    if (!marrow_nn_ok(nn))
        return NULL;
    marrow_nn_require(nn, (int64_t)rows * columns == (int64_t)marrow_tensor_count(x), "a reshape");
    return marrow_nn_input(nn, x->values, rows, columns);
}

marrow_tensor *marrow_nn_transpose(marrow_nn *nn, const marrow_tensor *x)
{
    marrow_tensor *result = marrow_tensor_create(nn, marrow_nn_columns(x), marrow_nn_rows(x));
    for (int row = 0; result && row < x->rows; row++) {
        for (int column = 0; column < x->columns; column++)
            marrow_tensor_row(result, column)[row] = marrow_tensor_row(x, row)[column];
    }
    return result;
}

marrow_tensor *marrow_nn_slice_rows(marrow_nn *nn, const marrow_tensor *x, int first, int count)
{
    if (!marrow_nn_ok(nn) ||
        !marrow_nn_require(nn, first >= 0 && count <= x->rows - first && count >= 0, "a slice"))
        return NULL;
    return marrow_nn_input(nn, marrow_tensor_row(x, first), count, x->columns);
}

marrow_tensor *marrow_nn_slice_columns(marrow_nn *nn, const marrow_tensor *x, int first, int count)
{
    marrow_nn_require(nn, first >= 0 && count <= marrow_nn_columns(x) - first, "a slice");
    marrow_tensor *result = marrow_tensor_create(nn, marrow_nn_rows(x), count);
    for (int row = 0; result && row < x->rows; row++)
        copy(marrow_tensor_row(result, row), marrow_tensor_row(x, row) + first, (size_t)count);
    return result;
}

marrow_tensor *marrow_nn_join_rows(marrow_nn *nn, const marrow_tensor *a, const marrow_tensor *b)
{
    if (!marrow_nn_ok(nn))
        return NULL;
    marrow_nn_require(nn, a->columns == b->columns, "a join");
    marrow_tensor *result = marrow_tensor_create(nn, a->rows + b->rows, a->columns);
    if (result) {
        copy(result->values, a->values, marrow_tensor_count(a));
        copy(marrow_tensor_row(result, a->rows), b->values, marrow_tensor_count(b));
    }
    return result;
}

marrow_tensor *marrow_nn_join_columns(marrow_nn *nn, const marrow_tensor *a, const marrow_tensor *b)
{
    if (!marrow_nn_ok(nn))
        return NULL;
    marrow_nn_require(nn, marrow_tensor_repeats_over(b, a->rows), "a join");
    marrow_tensor *result = marrow_tensor_create(nn, a->rows, a->columns + b->columns);
    for (int row = 0; result && row < a->rows; row++) {
        float *out = marrow_tensor_row(result, row);
        copy(out, marrow_tensor_row(a, row), (size_t)a->columns);
        copy(out + a->columns, marrow_tensor_row(b, row / (a->rows / b->rows)), (size_t)b->columns);
    }
    return result;
}

typedef struct pool_job {
    const marrow_tensor *x, *result;
    const int *members; /* NULL when groups are consecutive rows. */
    int group;
    marrow_pooling pooling;
} pool_job;

static const float *member_row(const pool_job *job, int row, int member)
{
    size_t place = (size_t)row * (size_t)job->group + (size_t)member;
    return marrow_tensor_row(job->x, job->members ? job->members[place] : (int)place);
}

static void pool_rows(void *user, int begin, int end, int worker)
{
    (void)worker;
    const pool_job *job = user;
    int count = job->x->columns;
    for (int row = begin; row < end; row++) {
        float *restrict out = marrow_tensor_row(job->result, row);
        copy(out, member_row(job, row, 0), (size_t)count);
        for (int member = 1; member < job->group; member++) {
            const float *x = member_row(job, row, member);
            if (job->pooling == MARROW_POOL_MAX) {
                for (int i = 0; i < count; i++)
                    out[i] = x[i] > out[i] ? x[i] : out[i];
            } else {
                for (int i = 0; i < count; i++)
                    out[i] += x[i];
            }
        }
        for (int i = 0; job->pooling == MARROW_POOL_MEAN && i < count; i++)
            out[i] /= (float)job->group;
    }
}

marrow_tensor *marrow_nn_pool(marrow_nn *nn, const marrow_tensor *x, int group,
                              marrow_pooling pooling)
{
    if (!marrow_nn_ok(nn) || !marrow_nn_require(nn, group > 0 && x->rows % group == 0, "pooling"))
        return NULL;
    marrow_tensor *result = marrow_tensor_create(nn, x->rows / group, x->columns);
    marrow_tensor_fill(nn, result, pool_rows, &(pool_job){x, result, NULL, group, pooling});
    return result;
}

marrow_tensor *marrow_nn_pool_neighbours(marrow_nn *nn, const marrow_tensor *x,
                                         const int *neighbours, int count, int group,
                                         marrow_pooling pooling)
{
    if (!marrow_nn_ok(nn))
        return NULL;
    bool within = group > 0;
    for (int64_t i = 0; i < (int64_t)count * group; i++)
        within &= neighbours[i] >= 0 && neighbours[i] < x->rows;
    marrow_nn_require(nn, within, "picking rows");
    marrow_tensor *result = marrow_tensor_create(nn, count, x->columns);
    marrow_tensor_fill(nn, result, pool_rows, &(pool_job){x, result, neighbours, group, pooling});
    return result;
}

marrow_tensor *marrow_nn_gather(marrow_nn *nn, const marrow_tensor *x, const int *rows, int count)
{
    return marrow_nn_pool_neighbours(nn, x, rows, count, 1, MARROW_POOL_SUM);
}
