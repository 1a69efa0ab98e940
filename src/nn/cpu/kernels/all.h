/* The end of each file of this folder, which has defined:
 *
 *   KERNELS                   the table's name
 *   LANES, floats, ints       its vectors
 *   TILE_VECTORS              how many of them make a row of a tile of attention
 *   TILE_WEIGHTS              how many rows of weights make a tile of a product
 *   multiply_add, larger, total, interleave, load_halves, load_bytes */
#include "nn/cpu/kernels/attention.h"
#include "nn/cpu/kernels/products.h"
#include "nn/cpu/kernels/strips.h"

const marrow_kernels KERNELS = {widen,       multiply_few, multiply_many,  combine,
                                relu,        gelu,         softmax,        normalize,
                                attend_many, attend_one,   attend_branches};
