/* Operations that move rows and columns about, or pool them. */
#include "nn/cpu/cpu.h"

#include <string.h>

static void copy(float *to, const float *from, int count)
{
    memcpy(to, from, (size_t)count * sizeof *to);
}

static const float *member_row(const marrow_op *op, int row, int member)
{
    size_t place = (size_t)row * (size_t)op->count + (size_t)member;
    return marrow_tensor_row(op->a, op->rows ? op->rows[place] : (int)place);
}

static void pool(const marrow_op *op, int row, float *restrict out)
{
    int count = op->a->columns;
    copy(out, member_row(op, row, 0), count);
    for (int member = 1; member < op->count; member++) {
        const float *x = member_row(op, row, member);
        if (op->pooling == MARROW_POOL_MAX) {
            for (int i = 0; i < count; i++)
                out[i] = x[i] > out[i] ? x[i] : out[i];
        } else {
            for (int i = 0; i < count; i++)
                out[i] += x[i];
        }
    }
    for (int i = 0; op->pooling == MARROW_POOL_MEAN && i < count; i++)
        out[i] /= (float)op->count;
}

static void take_columns(const marrow_op *op, int row, float *out)
{
    size_t run = (size_t)(op->a->columns / op->count);
    int kept = op->result->columns / op->count;
    for (size_t i = 0; i < (size_t)op->count; i++)
        copy(out + i * (size_t)kept, marrow_tensor_row(op->a, row) + i * run + op->first, kept);
}

static void transpose(const marrow_op *op, int row, float *out)
{
    int count = op->result->columns, batch = row / op->a->columns;
    for (int i = 0; i < count; i++)
        out[i] = marrow_tensor_row(op->a, batch * count + i)[row % op->a->columns];
}

static void make_row(const marrow_cpu_job *job, int row)
{
    const marrow_op *op = job->op;
    const marrow_tensor *a = op->a, *b = op->b;
    int count = op->result->columns;
    float *out = marrow_tensor_row(op->result, row);
    if (op->kind == MARROW_OP_COLUMNS) {
        take_columns(op, row, out);
    } else if (op->kind == MARROW_OP_TRANSPOSE) {
        transpose(op, row, out);
    } else if (op->kind == MARROW_OP_POOL) {
        pool(op, row, out);
    } else if (op->kind == MARROW_OP_JOIN_ROWS) {
        copy(out, row < a->rows ? marrow_tensor_row(a, row) : marrow_tensor_row(b, row - a->rows),
             count);
    } else if (op->kind == MARROW_OP_JOIN_COLUMNS) {
        copy(out, marrow_tensor_row(a, row), a->columns);
        copy(out + a->columns, marrow_tensor_row(b, row / (a->rows / b->rows)), b->columns);
    } else if (a->held) {
        copy(out, marrow_tensor_row(a, op->rows[row]), count);
    } else {
        job->kernels->widen(&a->stored, (size_t)op->rows[row] * (size_t)count, (size_t)count, out);
    }
}

static void make_rows(void *user, int begin, int end, int worker)
{
    (void)worker;
    for (int row = begin; row < end; row++)
        make_row(user, row);
}

static void copy_rows(void *user, int begin, int end, int worker)
{
    (void)worker;
    const marrow_op *op = ((const marrow_cpu_job *)user)->op;
    const float *from = op->a ? marrow_tensor_row(op->a, op->first) : op->values;
    float *out = marrow_tensor_row(op->result, begin);
    int count = (end - begin) * op->result->columns;
    if (from)
        copy(out, from + (size_t)begin * (size_t)op->result->columns, count);
    else
        memset(out, 0, (size_t)count * sizeof *out);
}

static void store_rows(void *user, int begin, int end, int worker)
{
    (void)worker;
    const marrow_op *op = ((const marrow_cpu_job *)user)->op;
    for (int row = begin; row < end; row++)
        copy(marrow_tensor_row(op->result, op->rows ? op->rows[row] : op->first + row),
             marrow_tensor_row(op->a, row), op->a->columns);
}

void marrow_cpu_arrange(marrow_cpu_job *job)
{
    const marrow_op *op = job->op;
    if (op->kind == MARROW_OP_STORE)
        marrow_cpu_fill(job, op->a->rows, store_rows);
    else if (op->kind == MARROW_OP_INPUT || op->kind == MARROW_OP_COPY)
        marrow_cpu_fill(job, op->result->rows, copy_rows);
    else
        marrow_cpu_fill(job, op->result->rows, make_rows);
}
