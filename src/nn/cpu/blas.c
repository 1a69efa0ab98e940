#include "nn/cpu/blas.h"

#include "core/machine.h"

/* From the CBLAS standard. */
enum {
    ROW_MAJOR = 101,
    AS_IS = 111,
    TRANSPOSED = 112
};
typedef void sgemm_function(int order, int a_form, int b_form, int rows, int columns, int depth,
                            float scale, const float *a, int a_stride, const float *b, int b_stride,
                            float kept, float *c, int c_stride);
typedef void set_threads_function(int count);

marrow_status marrow_blas_load(marrow_blas *blas, marrow_error *error)
{
    /* It gives a processor that is newer than itself older kernels, at half the speed or less. */
    if (marrow_os_simd() == MARROW_SIMD_AVX512)
        marrow_os_library_load_with(MARROW_OPENBLAS, "OPENBLAS_CORETYPE=SkylakeX");
    marrow_os_function *set_threads =
        marrow_os_library_function(MARROW_OPENBLAS, "openblas_set_num_threads");
    blas->sgemm = marrow_os_library_function(MARROW_OPENBLAS, "cblas_sgemm");
    if (!set_threads || !blas->sgemm)
        return marrow_fail(error, MARROW_UNSUPPORTED,
                           "cannot load %s; install OpenBLAS, or use the geometric engine",
                           MARROW_OPENBLAS);
    ((set_threads_function *)set_threads)(1);
    return MARROW_OK;
}

void marrow_blas_multiply(const marrow_blas *blas, const marrow_product *product)
{
    ((sgemm_function *)blas->sgemm)(ROW_MAJOR, AS_IS, product->transposed ? TRANSPOSED : AS_IS,
                                    product->rows, product->columns, product->depth, product->scale,
                                    product->a, product->a_stride, product->b, product->b_stride,
                                    product->accumulate ? 1 : 0, product->c, product->c_stride);
}
