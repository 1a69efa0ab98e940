/* Named arrays in the safetensors format: the length of a JSON header, the header, then the data.
 */
#ifndef MARROW_NN_SAFETENSORS_H
#define MARROW_NN_SAFETENSORS_H

#include "core/os.h"
#include "nn/half.h"

enum {
    MARROW_MAX_RANK = 6
};

typedef enum marrow_dtype {
    MARROW_F32,
    MARROW_F16,
    MARROW_I32,
    MARROW_I16,
    MARROW_U16,
    MARROW_I8,
    MARROW_U8,
    MARROW_BF16,
    MARROW_F64,
    MARROW_I64
} marrow_dtype;

typedef struct marrow_array {
    const char *name;
    marrow_dtype dtype;
    int rank;
    int shape[MARROW_MAX_RANK];
    const void *data; /* Row by row, little-endian, and not always aligned. */
} marrow_array;

typedef struct marrow_note {
    const char *key, *value;
} marrow_note;

typedef struct marrow_safetensors {
    marrow_array *arrays; /* Sorted by name when read; in any order to write. */
    int array_count;
    marrow_note *notes; /* The metadata. */
    int note_count;
} marrow_safetensors;

/* Checks untrusted `bytes`, which the arrays then point into. */
marrow_status marrow_safetensors_parse(marrow_arena *arena, marrow_bytes bytes,
                                       marrow_safetensors *file, marrow_error *error);
marrow_status marrow_safetensors_write(const char *path, const marrow_safetensors *file,
                                       marrow_error *error);

void marrow_safetensors_sort(marrow_safetensors *file);

/* In a file that was parsed or sorted. NULL if there is none. */
const marrow_array *marrow_safetensors_array(const marrow_safetensors *file, const char *name);
const char *marrow_safetensors_note(const marrow_safetensors *file, const char *key);

size_t marrow_dtype_size(marrow_dtype dtype);
size_t marrow_array_count(const marrow_array *array);
/* Converts all of its values, of any type. */
void marrow_array_floats(const marrow_array *array, float *values);

#endif
