/* Operations that treat each value, or each row, on its own. */
#include "nn/cpu/tensor.h"

#include "core/maths.h"
#include "nn/cpu/sums.h"

#include <string.h>

#define NORM_EPSILON 1e-5f

typedef enum operation {
    ADD,
    SUBTRACT,
    MULTIPLY,
    RELU,
    GELU,
    SIGMOID,
    SOFTMAX
} operation;

typedef struct row_job {
    operation operation;
    const marrow_tensor *a, *b, *bias, *result;
} row_job;

/* With `step` constant, each call compiles to a vectorised loop. */
static inline void combine(operation operation, const float *a, const float *b, size_t step,
                           float *restrict out, int count)
{
    if (operation == MULTIPLY) {
        for (int i = 0; i < count; i++)
            out[i] = a[i] * b[i * step];
    } else {
        float sign = operation == ADD ? 1 : -1;
        for (int i = 0; i < count; i++)
            out[i] = a[i] + sign * b[i * step];
    }
}

static void combine_rows(void *user, int begin, int end, int worker)
{
    (void)worker;
    const row_job *job = user;
    int repeats = job->a->rows / int_max(job->b->rows, 1);
    for (int row = begin; row < end; row++) {
        const float *a = marrow_tensor_row(job->a, row);
        const float *b = marrow_tensor_row(job->b, row / repeats);
        float *out = marrow_tensor_row(job->result, row);
        if (job->b->columns == 1)
            combine(job->operation, a, b, 0, out, job->a->columns);
        else
            combine(job->operation, a, b, 1, out, job->a->columns);
    }
}

static marrow_tensor *binary(marrow_nn *nn, operation operation, const marrow_tensor *a,
                             const marrow_tensor *b)
{
    if (!marrow_nn_ok(nn))
        return NULL;
    marrow_nn_require(
        nn, marrow_tensor_repeats_over(b, a->rows) && (b->columns == a->columns || b->columns == 1),
        "arithmetic");
    marrow_tensor *result = marrow_tensor_create(nn, a->rows, a->columns);
    marrow_tensor_fill(nn, result, combine_rows, &(row_job){operation, a, b, NULL, result});
    return result;
}

marrow_tensor *marrow_nn_add(marrow_nn *nn, const marrow_tensor *a, const marrow_tensor *b)
{
    return binary(nn, ADD, a, b);
}

marrow_tensor *marrow_nn_subtract(marrow_nn *nn, const marrow_tensor *a, const marrow_tensor *b)
{
    return binary(nn, SUBTRACT, a, b);
}

marrow_tensor *marrow_nn_multiply(marrow_nn *nn, const marrow_tensor *a, const marrow_tensor *b)
{
    return binary(nn, MULTIPLY, a, b);
}

marrow_tensor *marrow_nn_scale(marrow_nn *nn, const marrow_tensor *x, float factor)
{
    return binary(nn, MULTIPLY, x, marrow_nn_input(nn, &factor, 1, 1));
}

/* The error function is Abramowitz and Stegun's 7.1.28, which vectorises where erff does not. */
static float gelu(float x)
{
    float t = fabsf(x) * 0.70710678f;
    float p = 0.0001520143f + t * (0.0002765672f + t * 0.0000430638f);
    p = 1 + t * (0.0705230784f + t * (0.0422820123f + t * (0.0092705272f + t * p)));
    p *= p;
    p *= p;
    p *= p;
    return 0.5f * (x + fabsf(x) * (1 - 1 / (p * p)));
}

void marrow_softmax(float *values, int count)
{
    float most = -FLT_MAX, sum = 0;
    for (int i = 0; i < count; i++)
        most = float_max(most, values[i]);
    for (int i = 0; i < count; i++) {
        values[i] = expf(values[i] - most);
        sum += values[i];
    }
    for (int i = 0; i < count; i++)
        values[i] /= sum;
}

static void map_rows(void *user, int begin, int end, int worker)
{
    (void)worker;
    const row_job *job = user;
    const float *x = marrow_tensor_row(job->a, begin);
    float *restrict out = marrow_tensor_row(job->result, begin);
    int count = (end - begin) * job->a->columns;
    if (job->operation == RELU) {
        for (int i = 0; i < count; i++)
            out[i] = x[i] < 0 ? 0 : x[i];
    } else if (job->operation == GELU) {
        for (int i = 0; i < count; i++)
            out[i] = gelu(x[i]);
    } else if (job->operation == SIGMOID) {
        for (int i = 0; i < count; i++)
            out[i] = 1 / (1 + expf(-x[i]));
    } else {
        memcpy(out, x, (size_t)count * sizeof *x);
        for (int i = 0; i < count; i += job->a->columns)
            marrow_softmax(out + i, job->a->columns);
    }
}

static marrow_tensor *unary(marrow_nn *nn, operation operation, const marrow_tensor *x)
{
    marrow_tensor *result = marrow_tensor_create(nn, marrow_nn_rows(x), marrow_nn_columns(x));
    marrow_tensor_fill(nn, result, map_rows, &(row_job){operation, x, NULL, NULL, result});
    return result;
}

marrow_tensor *marrow_nn_relu(marrow_nn *nn, const marrow_tensor *x)
{
    return unary(nn, RELU, x);
}

marrow_tensor *marrow_nn_gelu(marrow_nn *nn, const marrow_tensor *x)
{
    return unary(nn, GELU, x);
}

marrow_tensor *marrow_nn_sigmoid(marrow_nn *nn, const marrow_tensor *x)
{
    return unary(nn, SIGMOID, x);
}

marrow_tensor *marrow_nn_softmax(marrow_nn *nn, const marrow_tensor *x)
{
    return unary(nn, SOFTMAX, x);
}

static void normalize_rows(void *user, int begin, int end, int worker)
{
    (void)worker;
    const row_job *job = user;
    int count = job->a->columns;
    for (int row = begin; row < end; row++) {
        const float *x = marrow_tensor_row(job->a, row);
        float *restrict out = marrow_tensor_row(job->result, row);
        float mean = marrow_sum(x, count) / (float)count;
        for (int i = 0; i < count; i++)
            out[i] = x[i] - mean;
        float scale = 1 / sqrtf(marrow_dot(out, out, count) / (float)count + NORM_EPSILON);
        for (int i = 0; i < count; i++)
            out[i] *= scale * job->b->values[i];
        for (int i = 0; job->bias && i < count; i++)
            out[i] += job->bias->values[i];
    }
}

marrow_tensor *marrow_nn_layer_norm(marrow_nn *nn, const marrow_tensor *x, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    marrow_layer layer = marrow_nn_layer(nn, format, arguments);
    va_end(arguments);
    if (!marrow_nn_ok(nn))
        return NULL;
    marrow_nn_require(nn,
                      layer.weight->columns == x->columns &&
                          (!layer.bias || layer.bias->columns == x->columns),
                      "a layer norm");
    marrow_tensor *result = marrow_tensor_create(nn, x->rows, x->columns);
    row_job job = {.a = x, .b = layer.weight, .bias = layer.bias, .result = result};
    marrow_tensor_fill(nn, result, normalize_rows, &job);
    return result;
}
