/* parity_NAME CASE OUTPUT THREADS, where CASE holds the weights and the inputs. */
#include "parity.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_OUTPUTS = 256
};

struct parity_case {
    marrow_arena arena;
    marrow_error error;
    marrow_nn *nn;
    marrow_safetensors inputs;
    marrow_array outputs[MOST_OUTPUTS];
    int output_count;
};

static void require(bool met, const char *message)
{
    if (met)
        return;
    fprintf(stderr, "error: %s\n", message);
    abort();
}

static void check(parity_case *test, marrow_status status)
{
    require(status == MARROW_OK, test->error.message);
}

static void *allocate(parity_case *test, size_t count, size_t size)
{
    void *items = marrow_arena_allocate(&test->arena, count, size);
    require(items, "out of memory");
    return items;
}

static const marrow_array *input(parity_case *test, const char *name)
{
    char key[128];
    snprintf(key, sizeof key, "input:%s", name);
    const marrow_array *array = marrow_safetensors_array(&test->inputs, key);
    require(array, key);
    return array;
}

float *parity_floats(parity_case *test, const char *name)
{
    float *values = allocate(test, marrow_array_count(input(test, name)), sizeof *values);
    marrow_array_floats(input(test, name), values);
    return values;
}

int *parity_ints(parity_case *test, const char *name)
{
    size_t count = marrow_array_count(input(test, name));
    const float *values = parity_floats(test, name);
    int *ints = allocate(test, count, sizeof *ints);
    for (size_t i = 0; i < count; i++)
        ints[i] = (int)values[i];
    return ints;
}

int parity_size(parity_case *test, const char *name, int dimension)
{
    return input(test, name)->shape[dimension];
}

marrow_tensor *parity_tensor(parity_case *test, const char *name)
{
    return marrow_nn_weight(test->nn, "input:%s", name);
}

void parity_output(parity_case *test, const char *name, const float *values, int count)
{
    require(test->output_count < MOST_OUTPUTS, "too many outputs");
    float *copy = allocate(test, (size_t)count, sizeof *copy);
    memcpy(copy, values, (size_t)count * sizeof *copy);
    test->outputs[test->output_count++] =
        (marrow_array){marrow_arena_format(&test->arena, "%s", name), MARROW_F32, 1, {count}, copy};
}

void parity_output_tensor(parity_case *test, const char *name, const marrow_tensor *x)
{
    int rows = marrow_nn_rows(x), columns = marrow_nn_columns(x);
    float *values = allocate(test, (size_t)rows * (size_t)columns, sizeof *values);
    check(test, marrow_nn_read(test->nn, x, rows, columns, values, &test->error));
    parity_output(test, name, values, rows * columns);
}

int main(int count, char **arguments)
{
    require(count == 4, "give a case, an output and a number of threads");
    parity_case test = {0};
    marrow_error *error = &test.error;
    marrow_context_options options;
    marrow_context_options_init(&options, sizeof options);
    options.threads = (int)strtol(arguments[3], NULL, 10);
    marrow_context *context;
    marrow_bytes bytes;
    check(&test, marrow_context_create(&options, &context, error));
    check(&test, marrow_os_file_read(&test.arena, arguments[1], &bytes, error));
    check(&test, marrow_safetensors_parse(&test.arena, bytes, &test.inputs, error));
    check(&test, marrow_nn_create(context, &test.inputs, arguments[1], &test.nn, error));
    check(&test, parity_run(&test, test.nn, error));
    marrow_safetensors outputs = {.arrays = test.outputs, .array_count = test.output_count};
    check(&test, marrow_safetensors_write(arguments[2], &outputs, error));
    marrow_nn_free(test.nn);
    marrow_context_free(context);
    marrow_arena_release(&test.arena);
    return 0;
}
