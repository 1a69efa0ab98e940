/* What the programs of this folder share. Any failure ends the program with a message. */
#ifndef MARROW_TESTS_UNIRIG_SUPPORT_H
#define MARROW_TESTS_UNIRIG_SUPPORT_H

#include "models/models.h"
#include "unirig/encoder.h"

void require(marrow_status status, const marrow_error *error);
void *allocate(marrow_arena *arena, size_t count, size_t size);

/* 32-bit FNV-1a. */
uint32_t seed_of(const char *key);

/* Weights that a formula makes of each tensor's name and shape, as a model in F32. */
marrow_safetensors formula_weights(marrow_arena *arena, const marrow_architecture *sizes,
                                   marrow_unirig_network network);

marrow_safetensors read_arrays(marrow_arena *arena, const char *path);
const marrow_array *array_named(const marrow_safetensors *file, const char *name);
float *floats_named(marrow_arena *arena, const marrow_safetensors *file, const char *name);
int *ints_named(marrow_arena *arena, const marrow_safetensors *file, const char *name);

/* Random points on an ellipsoid with a figure's area, so that as many are neighbours. */
marrow_unirig_cloud ellipsoid_cloud(marrow_arena *arena, const marrow_architecture *sizes,
                                    int count);

/* Runs `task` on a model file, on the `backend` "cpu" or "gpu". */
void run_model(const char *path, const char *backend, int threads, marrow_context **context,
               marrow_model_task *task);

#endif
