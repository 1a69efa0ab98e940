#include "skin/net.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whatever shapes a file has, a network must refuse them or stay within them. */
static void use(marrow_arena *arena, const marrow_safetensors *file)
{
    float points[1][MARROW_SKIN_POINT_FEATURES] = {0}, weights[1][MARROW_SKIN_CANDIDATES];
    float pairs[1][MARROW_SKIN_CANDIDATES][MARROW_SKIN_PAIR_FEATURES] = {{{1, 1}}};
    marrow_skin_features features = {.count = 1, .points = points, .pairs = pairs};
    marrow_nn *nn;
    if (marrow_nn_create(NULL, file, "input", &nn, NULL) == MARROW_OK)
        marrow_skin_network_run(nn, &features, weights, NULL);
    marrow_nn_free(nn);

    for (int i = 0; i < file->array_count; i++) {
        float *values =
            marrow_arena_allocate(arena, marrow_array_count(&file->arrays[i]), sizeof *values);
        if (values)
            marrow_array_floats(&file->arrays[i], values);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    marrow_arena arena = {0};
    marrow_safetensors file;
    if (marrow_safetensors_parse(&arena, (marrow_bytes){data, size}, &file, NULL) == MARROW_OK)
        use(&arena, &file);
    marrow_arena_release(&arena);
    return 0;
}
