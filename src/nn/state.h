/* What the files behind nn.h share. */
#ifndef MARROW_NN_STATE_H
#define MARROW_NN_STATE_H

#include "nn/backend.h"

#include <stdarg.h>

typedef struct marrow_tensor_list {
    marrow_tensor **items;
    int count;
} marrow_tensor_list;

struct marrow_nn {
    marrow_nn_backend *backend;
    marrow_arena arena, adopted;
    marrow_bytes mapping;
    marrow_error error;
    bool backend_failed;
    const char *source;
    marrow_safetensors file;
    marrow_tensor *weights; /* One per array of the file, with no columns until first used. */
    marrow_tensor_list live, lasting; /* Rewinding frees the first. */
    marrow_nn_watcher *watcher;
    void *watcher_user;
};

/* Whether nothing has failed, so that no operand is NULL. */
static inline bool marrow_nn_ok(const marrow_nn *nn)
{
    return nn->error.status == MARROW_OK;
}

/* Whether each row of `x` can serve the same number of `rows`. */
static inline bool marrow_tensor_repeats_over(const marrow_tensor *x, int rows)
{
    return x->rows ? rows % x->rows == 0 : rows == 0;
}

/* Fails unless `fits`, naming the operation. Returns `fits`. */
bool marrow_nn_require(marrow_nn *nn, bool fits, const char *operation);

/* Whether each of `count` indices is from 0 to below `limit`. */
bool marrow_indices_within(const int *indices, int64_t count, int limit);

/* From the arena of `nn`. NULL after a failure. */
void *marrow_nn_allocate(marrow_nn *nn, size_t count, size_t item_size);

/* Gives `op` a new result of this shape, and runs it. NULL after a failure. */
marrow_tensor *marrow_nn_apply(marrow_nn *nn, marrow_op op, int rows, int columns);

/* Shields the newest tensor from rewinding, in the place of `old` (or NULL), which it frees. */
marrow_tensor *marrow_nn_keep_newest(marrow_nn *nn, marrow_tensor *old);

typedef struct marrow_layer {
    const marrow_tensor *weight, *bias; /* `bias` may be NULL. */
} marrow_layer;

marrow_layer marrow_nn_layer(marrow_nn *nn, const char *format, va_list arguments)
    MARROW_PRINTF(2, 0);

#endif
