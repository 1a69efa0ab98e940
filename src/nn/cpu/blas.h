/* Matrix products by OpenBLAS, which is loaded when a network first runs.
 *
 * Merely loading it starts a thread per processor, each with 128 MiB of address space, and it never
 * gives up if it cannot have them. Linked as usual, it would cost that to programs that run no
 * network, and before their main function could prevent it. */
#ifndef MARROW_NN_CPU_BLAS_H
#define MARROW_NN_CPU_BLAS_H

#include "core/os.h"

typedef struct marrow_blas {
    marrow_os_function *sgemm;
} marrow_blas;

/* c = scale * a @ b, or a @ b.T; added to c if `accumulate`. Strides are between rows. */
typedef struct marrow_product {
    int rows, columns, depth;
    const float *a, *b;
    float *c;
    int a_stride, b_stride, c_stride;
    float scale;
    bool transposed, accumulate;
} marrow_product;

/* Also sets OpenBLAS to one thread: the context's workers share out the work. */
marrow_status marrow_blas_load(marrow_blas *blas, marrow_error *error);

/* On the calling thread. */
void marrow_blas_multiply(const marrow_blas *blas, const marrow_product *product);

#endif
