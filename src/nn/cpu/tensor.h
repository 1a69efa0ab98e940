/* The CPU back end computes each operation when it is called. */
#ifndef MARROW_NN_CPU_TENSOR_H
#define MARROW_NN_CPU_TENSOR_H

#include "nn/cpu/blas.h"
#include "nn/nn.h"

#include <stdarg.h>

enum {
    MARROW_SPARE_TENSORS = 64,
    MARROW_TENSOR_NAME_SIZE = 160
};

struct marrow_tensor {
    int rows, columns;
    size_t capacity;
    float values[];
};

struct marrow_nn {
    marrow_context *context;
    marrow_arena arena, adopted;
    marrow_blas blas;
    marrow_error error;
    const char *source;
    marrow_safetensors file;
    marrow_tensor **weights; /* One per array of the file, decoded when first used. */
    marrow_tensor **live;
    int live_count;
    marrow_tensor *spares[MARROW_SPARE_TENSORS]; /* Rewound, and cheaper to reuse than new pages. */
    int spare_count;
};

static inline size_t marrow_tensor_count(const marrow_tensor *x)
{
    return (size_t)x->rows * (size_t)x->columns;
}

static inline float *marrow_tensor_row(const marrow_tensor *x, int row)
{
    return (float *)x->values + (size_t)row * (size_t)x->columns;
}

/* Whether each row of `x` can serve the same number of `rows`. */
static inline bool marrow_tensor_repeats_over(const marrow_tensor *x, int rows)
{
    return x->rows ? rows % x->rows == 0 : rows == 0;
}

/* Whether nothing has failed, so that no operand is NULL. */
static inline bool marrow_nn_ok(const marrow_nn *nn)
{
    return nn->error.status == MARROW_OK;
}

/* Fails unless `fits`, naming the operation. Returns `fits`. */
bool marrow_nn_require(marrow_nn *nn, bool fits, const char *operation);

/* With its values unset. NULL after a failure. */
marrow_tensor *marrow_tensor_create(marrow_nn *nn, int rows, int columns);

/* Runs `work` over the rows of `result`, in pieces that are worth a thread's while. */
void marrow_tensor_fill(marrow_nn *nn, const marrow_tensor *result, marrow_work *work, void *user);

typedef struct marrow_layer {
    const marrow_tensor *weight, *bias; /* `bias` may be NULL. */
} marrow_layer;

marrow_layer marrow_nn_layer(marrow_nn *nn, const char *format, va_list arguments)
    MARROW_PRINTF(2, 0);

/* In place. */
void marrow_softmax(float *values, int count);

#endif
