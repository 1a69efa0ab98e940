#include "support.h"

#include "unirig/scores.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void require(marrow_status status, const marrow_error *error)
{
    if (status == MARROW_OK)
        return;
    fprintf(stderr, "error: %s\n",
            error && status != MARROW_OUT_OF_MEMORY ? error->message : "out of memory");
    abort();
}

void *allocate(marrow_arena *arena, size_t count, size_t size)
{
    void *items = marrow_arena_allocate(arena, count, size);
    require(items ? MARROW_OK : MARROW_OUT_OF_MEMORY, NULL);
    return items;
}

uint32_t seed_of(const char *key)
{
    uint32_t seed = 2166136261U;
    for (; *key; key++)
        seed = (seed ^ (uint8_t)*key) * 16777619U;
    return seed;
}

/* Whether the last word but one of `key` is among the `modules`, each of which is between spaces.
 */
static bool is_in(const char *key, const char *modules)
{
    const char *end = strrchr(key, '.'), *start = end;
    while (start[-1] != '.')
        start--;
    char word[64];
    snprintf(word, sizeof word, " %.*s ", (int)(end - start), start);
    return strstr(modules, word) != NULL;
}

/* Its values are `*middle` plus up to this much either way. */
static double spread_of(const marrow_array *tensor, double *middle)
{
    const char *key = tensor->name;
    double usual = sqrt(3.0 * tensor->shape[0] / (double)marrow_array_count(tensor));
    *middle = 0;
    if (strstr(key, ".running_var")) {
        *middle = 0.25;
        return 0.125;
    }
    if (strstr(key, "decoder.final_layer_norm.weight"))
        return 9 / sqrt(tensor->shape[0]);
    if (is_in(key, " embed_tokens embed_positions "))
        return 1;
    if (tensor->rank == 1) {
        *middle = strstr(key, ".weight") ? 1 : 0;
        return *middle ? 0.25 : 0.125;
    }
    if (tensor->rank == 5)
        return 2 * usual;
    if (is_in(key, " c_q c_kv c_qkv q_proj k_proj Wq Wkv qmesh kmesh "))
        return 1.5 * usual;
    return is_in(key, " c_proj out_proj fc2 proj ") || strstr(key, ".ffn.2.weight") ? 0.5 * usual
                                                                                    : usual;
}

static void fill_by_formula(marrow_arena *arena, marrow_array *tensor)
{
    uint32_t count = (uint32_t)marrow_array_count(tensor), seed = seed_of(tensor->name);
    float *values = allocate(arena, count, sizeof *values);
    double middle, spread = spread_of(tensor, &middle);
    for (uint32_t i = 0; i < count; i++)
        values[i] = (float)(middle + spread * ((int)marrow_unirig_hash(seed, i) * 0x1p-23 - 1));
    if (is_in(tensor->name, " embed_tokens ")) {
        for (uint32_t i = MARROW_UNIRIG_BINS * (uint32_t)tensor->shape[1]; i < count; i++)
            values[i] *= 2;
    }
    tensor->data = values;
}

marrow_safetensors formula_weights(marrow_arena *arena, const marrow_architecture *sizes,
                                   marrow_unirig_network network)
{
    marrow_safetensors model;
    require(marrow_architecture_tensors(arena, sizes, network, &model), NULL);
    for (int i = 0; i < model.array_count; i++)
        fill_by_formula(arena, &model.arrays[i]);
    marrow_safetensors_sort(&model);
    model.note_count = 2;
    model.notes = allocate(arena, 2, sizeof *model.notes);
    model.notes[0] = (marrow_note){"architecture", sizes->name};
    model.notes[1] = (marrow_note){"precision", "f32"};
    return model;
}

marrow_safetensors read_arrays(marrow_arena *arena, const char *path)
{
    marrow_error error;
    marrow_bytes bytes;
    marrow_safetensors file;
    require(marrow_os_file_read(arena, path, &bytes, &error), &error);
    require(marrow_safetensors_parse(arena, bytes, &file, &error), &error);
    return file;
}

const marrow_array *array_named(const marrow_safetensors *file, const char *name)
{
    marrow_error error;
    const marrow_array *array = marrow_safetensors_array(file, name);
    if (!array)
        require(marrow_fail(&error, MARROW_BAD_INPUT, "there is no array %s", name), &error);
    return array;
}

float *floats_named(marrow_arena *arena, const marrow_safetensors *file, const char *name)
{
    float *values = allocate(arena, marrow_array_count(array_named(file, name)), sizeof *values);
    marrow_array_floats(array_named(file, name), values);
    return values;
}

int *ints_named(marrow_arena *arena, const marrow_safetensors *file, const char *name)
{
    const marrow_array *array = array_named(file, name);
    size_t count = marrow_array_count(array);
    int *values = allocate(arena, count, sizeof *values);
    if (array->dtype == MARROW_I32)
        return memcpy(values, array->data, count * sizeof *values);
    const float *floats = floats_named(arena, file, name);
    for (size_t i = 0; i < count; i++)
        values[i] = (int)floats[i];
    return values;
}

marrow_unirig_cloud ellipsoid_cloud(marrow_arena *arena, const marrow_architecture *sizes,
                                    int count)
{
    marrow_random random = {1};
    marrow_unirig_cloud cloud = {.points = {.count = count,
                                            .positions = allocate(arena, count, sizeof(vec3)),
                                            .normals = allocate(arena, count, sizeof(vec3))}};
    float size = sqrtf((float)count / (float)sizes->skin_points);
    for (int i = 0; i < count; i++) {
        float z = marrow_random_range(&random, -1, 1), ring = sqrtf(1 - z * z);
        float angle = marrow_random_range(&random, 0, 2 * MARROW_PI);
        vec3 normal = cloud.points.normals[i] = VEC3(ring * cosf(angle), ring * sinf(angle), z);
        cloud.points.positions[i] =
            vec3_scale(VEC3(0.4f * normal.x, 0.2f * normal.y, z), float_min(size, 1));
    }
    require(marrow_unirig_draw_indices(arena, &random, MARROW_UNIRIG_SUBSET_FACTOR * sizes->latents,
                                       count, &cloud.subset),
            NULL);
    return cloud;
}

void run_model(const char *path, const char *backend, int threads, marrow_context **context,
               marrow_model_task *task)
{
    marrow_error error;
    marrow_context_options options;
    marrow_context_options_init(&options, sizeof options);
    options.threads = threads;
    options.backend = strcmp(backend, "gpu") == 0 ? MARROW_BACKEND_GPU : MARROW_BACKEND_CPU;
    require(marrow_context_create(&options, context, &error), &error);
    require(marrow_model_run(*context, (const char *[]){path, NULL}, task, &error), &error);
    marrow_context_free(*context);
}
