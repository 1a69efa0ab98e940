/* Tensors' lifetimes, weights, and the ways in and out. */
#include "nn/cpu/tensor.h"

#include "core/maths.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VALUES_PER_PIECE 32768
#define WAY_OUT "; train or export it again with this version of Marrow"

static marrow_status prepare(marrow_nn *nn, const char *source, marrow_error *error)
{
    MARROW_FORMAT(&nn->arena, nn->source, "%s", source);
    nn->weights = marrow_arena_allocate(&nn->arena, (size_t)nn->file.array_count, sizeof(void *));
    return nn->weights ? marrow_blas_load(&nn->blas, error) : MARROW_OUT_OF_MEMORY;
}

marrow_status marrow_nn_create(marrow_context *context, const marrow_safetensors *weights,
                               const char *source, marrow_nn **nn, marrow_error *error)
{
    *nn = malloc(sizeof **nn);
    if (!*nn)
        return MARROW_OUT_OF_MEMORY;
    **nn = (marrow_nn){.context = context, .file = *weights};
    marrow_status status = prepare(*nn, source, error);
    if (status != MARROW_OK) {
        marrow_nn_free(*nn);
        *nn = NULL;
    }
    return status;
}

void marrow_nn_free(marrow_nn *nn)
{
    if (!nn)
        return;
    for (int i = 0; i < nn->live_count; i++)
        free(nn->live[i]);
    for (int i = 0; i < nn->spare_count; i++)
        free(nn->spares[i]);
    for (int i = 0; nn->weights && i < nn->file.array_count; i++)
        free(nn->weights[i]);
    marrow_arena_release(&nn->arena);
    marrow_arena_release(&nn->adopted);
    free(nn);
}

void marrow_nn_adopt(marrow_nn *nn, marrow_arena *arena)
{
    nn->adopted = *arena;
    *arena = (marrow_arena){0};
}

marrow_arena *marrow_nn_arena(marrow_nn *nn)
{
    return &nn->arena;
}

marrow_status marrow_nn_status(const marrow_nn *nn, marrow_error *error)
{
    if (error && !marrow_nn_ok(nn))
        *error = nn->error;
    return nn->error.status;
}

bool marrow_nn_require(marrow_nn *nn, bool fits, const char *operation)
{
    if (!fits && marrow_nn_ok(nn))
        marrow_error_set(&nn->error, MARROW_BAD_INPUT,
                         "%s: its tensors have the wrong shapes for %s" WAY_OUT, nn->source,
                         operation);
    return fits;
}

static marrow_tensor *allocate(marrow_nn *nn, size_t capacity)
{
    marrow_tensor *x = malloc(sizeof *x + capacity * sizeof *x->values);
    if (x)
        x->capacity = capacity;
    else
        marrow_error_finish(&nn->error, MARROW_OUT_OF_MEMORY, NULL);
    return x;
}

static marrow_tensor *take_spare(marrow_nn *nn, size_t count)
{
    for (int i = nn->spare_count - 1; i >= 0; i--) {
        marrow_tensor *x = nn->spares[i];
        if (x->capacity >= count && x->capacity <= 2 * count) {
            nn->spares[i] = nn->spares[--nn->spare_count];
            return x;
        }
    }
    return allocate(nn, count);
}

marrow_tensor *marrow_tensor_create(marrow_nn *nn, int rows, int columns)
{
    bool fits = rows >= 0 && columns > 0 && (int64_t)rows * columns < INT_MAX / 2;
    if (!marrow_nn_ok(nn) || !marrow_nn_require(nn, fits, "a result"))
        return NULL;
    void *live =
        marrow_arena_reserve(&nn->arena, nn->live, (size_t)nn->live_count + 1, sizeof(void *));
    if (!live) {
        marrow_error_finish(&nn->error, MARROW_OUT_OF_MEMORY, NULL);
        return NULL;
    }
    nn->live = live;
    marrow_tensor *x = take_spare(nn, (size_t)rows * (size_t)columns);
    if (x) {
        x->rows = rows;
        x->columns = columns;
        nn->live[nn->live_count++] = x;
    }
    return x;
}

void marrow_tensor_fill(marrow_nn *nn, const marrow_tensor *result, marrow_work *work, void *user)
{
    if (result)
        marrow_parallel_for(nn->context, result->rows,
                            int_max(VALUES_PER_PIECE / result->columns, 1), work, user);
}

int marrow_nn_mark(const marrow_nn *nn)
{
    return nn->live_count;
}

marrow_tensor *marrow_nn_rewind(marrow_nn *nn, int mark, marrow_tensor *kept)
{
    int count = nn->live_count;
    nn->live_count = int_min(mark, count);
    for (int i = mark; i < count; i++) {
        marrow_tensor *x = nn->live[i];
        if (x == kept)
            nn->live[nn->live_count++] = x;
        else if (nn->spare_count < MARROW_SPARE_TENSORS)
            nn->spares[nn->spare_count++] = x;
        else
            free(x);
    }
    return kept;
}

int marrow_nn_size(marrow_nn *nn, const char *key, int low, int high)
{
    const char *text = marrow_safetensors_note(&nn->file, key);
    char *end = NULL;
    long value = text ? strtol(text, &end, 10) : 0;
    if (text && end != text && !*end && value >= low && value <= high)
        return (int)value;
    if (marrow_nn_ok(nn))
        marrow_error_set(&nn->error, MARROW_BAD_INPUT,
                         "%s: its \"%s\" is %.20s, where %d to %d is expected" WAY_OUT, nn->source,
                         key, text ? text : "missing", low, high);
    return low;
}

static marrow_tensor *find_weight(marrow_nn *nn, const char *name, bool required)
{
    if (!marrow_nn_ok(nn))
        return NULL;
    const marrow_array *array = marrow_safetensors_array(&nn->file, name);
    size_t count = array ? marrow_array_count(array) : 0;
    if (!count) {
        if (required)
            marrow_error_set(&nn->error, MARROW_BAD_INPUT, "%s: it has no tensor \"%s\"" WAY_OUT,
                             nn->source, name);
        return NULL;
    }
    marrow_tensor **weight = &nn->weights[array - nn->file.arrays];
    if (*weight)
        return *weight;
    *weight = allocate(nn, count);
    if (*weight) {
        (*weight)->columns = array->rank ? array->shape[array->rank - 1] : 1;
        (*weight)->rows = (int)count / (*weight)->columns;
        marrow_array_floats(array, (*weight)->values);
    }
    return *weight;
}

marrow_tensor *marrow_nn_weight(marrow_nn *nn, const char *format, ...)
{
    char name[MARROW_TENSOR_NAME_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    return find_weight(nn, name, true);
}

marrow_layer marrow_nn_layer(marrow_nn *nn, const char *format, va_list arguments)
{
    char stem[MARROW_TENSOR_NAME_SIZE], name[sizeof stem + sizeof ".weight"];
    vsnprintf(stem, sizeof stem, format, arguments);
    snprintf(name, sizeof name, "%s.weight", stem);
    const marrow_tensor *weight = find_weight(nn, name, true);
    snprintf(name, sizeof name, "%s.bias", stem);
    return (marrow_layer){weight, find_weight(nn, name, false)};
}

marrow_tensor *marrow_nn_input(marrow_nn *nn, const float *values, int rows, int columns)
{
    marrow_tensor *x = marrow_tensor_create(nn, rows, columns);
    if (x && values)
        memcpy(x->values, values, marrow_tensor_count(x) * sizeof *values);
    else if (x)
        memset(x->values, 0, marrow_tensor_count(x) * sizeof *values);
    return x;
}

marrow_status marrow_nn_read(marrow_nn *nn, const marrow_tensor *x, int rows, int columns,
                             float *values, marrow_error *error)
{
    if (!marrow_nn_ok(nn) ||
        !marrow_nn_require(nn, x->rows == rows && x->columns == columns, "its output"))
        return marrow_nn_status(nn, error);
    bool finite = true;
    for (size_t i = 0; i < marrow_tensor_count(x); i++) {
        values[i] = x->values[i];
        finite &= fabsf(values[i]) <= FLT_MAX;
    }
    if (!finite)
        marrow_error_set(&nn->error, MARROW_BAD_INPUT,
                         "%s: its network gives numbers that are not finite" WAY_OUT, nn->source);
    return marrow_nn_status(nn, error);
}

int marrow_nn_rows(const marrow_tensor *x)
{
    return x ? x->rows : 0;
}

int marrow_nn_columns(const marrow_tensor *x)
{
    return x ? x->columns : 0;
}
