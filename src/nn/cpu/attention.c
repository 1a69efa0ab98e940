/* Scaled dot-product attention (Vaswani et al., 2017), a block of queries at a time. */
#include "nn/cpu/tensor.h"

#include "core/maths.h"
#include "nn/cpu/sums.h"

#include <string.h>

enum {
    BLOCK_QUERIES = 64,
    SMALL_PRODUCT = 4096, /* Multiplications, below which a call to OpenBLAS costs more. */
    WORK_PER_PIECE = 1 << 17
};

struct marrow_nn_cache {
    int capacity;
    marrow_tensor *keys, *values; /* Their rows are the tokens so far. */
};

typedef struct attention_job {
    const marrow_blas *blas;
    const marrow_tensor *queries, *keys, *values, *result;
    marrow_attention settings;
    int query_count, key_count, block_count; /* In one batch. */
    const marrow_tensor *scores;             /* A row of scratch for each worker. */
} attention_job;

static void multiply(const attention_job *job, const marrow_product *p)
{
    if (p->rows > 1 && (int64_t)p->rows * p->columns * p->depth >= SMALL_PRODUCT) {
        marrow_blas_multiply(job->blas, p);
        return;
    }
    for (size_t row = 0; row < (size_t)p->rows; row++) {
        const float *a = p->a + row * p->a_stride;
        float *restrict c = p->c + row * p->c_stride;
        if (p->transposed) {
            for (size_t i = 0; i < (size_t)p->columns; i++)
                c[i] = p->scale * marrow_dot(a, p->b + i * p->b_stride, p->depth);
            continue;
        }
        memset(c, 0, (size_t)p->columns * sizeof *c);
        for (size_t k = 0; k < (size_t)p->depth; k++) {
            for (int i = 0; i < p->columns; i++)
                c[i] += a[k] * p->b[k * p->b_stride + i];
        }
    }
}

static void weigh_scores(const attention_job *job, int query, float *scores)
{
    const marrow_tensor *mask = job->settings.mask;
    if (mask) {
        const float *added = marrow_tensor_row(mask, query / (job->queries->rows / mask->rows));
        for (int i = 0; i < job->key_count; i++)
            scores[i] += added[i];
    }
    int hidden = job->settings.causal ? job->query_count - 1 - query % job->query_count : 0;
    marrow_softmax(scores, job->key_count - hidden);
    memset(scores + job->key_count - hidden, 0, (size_t)hidden * sizeof *scores);
}

static void attend_block(const attention_job *job, int batch, int head, int block, float *scores)
{
    int width = job->keys->columns / job->settings.heads;
    int value_width = job->values->columns / job->settings.heads;
    int query = batch * job->query_count + block * BLOCK_QUERIES, key = batch * job->key_count;
    int count = int_min(BLOCK_QUERIES, job->query_count - block * BLOCK_QUERIES);
    size_t column = (size_t)head * width, value_column = (size_t)head * value_width;
    multiply(job, &(marrow_product){.rows = count,
                                    .columns = job->key_count,
                                    .depth = width,
                                    .a = marrow_tensor_row(job->queries, query) + column,
                                    .b = marrow_tensor_row(job->keys, key) + column,
                                    .c = scores,
                                    .a_stride = job->queries->columns,
                                    .b_stride = job->keys->columns,
                                    .c_stride = job->key_count,
                                    .scale = 1 / sqrtf((float)width),
                                    .transposed = true});
    for (int i = 0; i < count; i++)
        weigh_scores(job, query + i, scores + (size_t)i * job->key_count);
    multiply(job, &(marrow_product){.rows = count,
                                    .columns = value_width,
                                    .depth = job->key_count,
                                    .a = scores,
                                    .b = marrow_tensor_row(job->values, key) + value_column,
                                    .c = marrow_tensor_row(job->result, query) + value_column,
                                    .a_stride = job->key_count,
                                    .b_stride = job->values->columns,
                                    .c_stride = job->result->columns,
                                    .scale = 1});
}

static void attend_blocks(void *user, int begin, int end, int worker)
{
    const attention_job *job = user;
    int heads = job->settings.heads;
    for (int i = begin; i < end; i++)
        attend_block(job, i / heads / job->block_count, i % heads, i / heads % job->block_count,
                     marrow_tensor_row(job->scores, worker));
}

static bool shapes_fit(const attention_job *job)
{
    const marrow_tensor *mask = job->settings.mask;
    int heads = job->settings.heads, batches = job->settings.batches;
    return heads > 0 && job->queries->columns == job->keys->columns &&
           job->keys->columns % heads == 0 && job->values->columns % heads == 0 &&
           job->keys->rows == job->values->rows && job->queries->rows % batches == 0 &&
           job->keys->rows % batches == 0 && job->key_count > 0 && job->key_count < 1 << 24 &&
           (!job->settings.causal || job->query_count <= job->key_count) &&
           (!mask || (mask->columns == job->key_count &&
                      marrow_tensor_repeats_over(mask, job->queries->rows)));
}

marrow_tensor *marrow_nn_attend(marrow_nn *nn, const marrow_tensor *queries,
                                const marrow_tensor *keys, const marrow_tensor *values,
                                marrow_attention attention)
{
    if (!marrow_nn_ok(nn))
        return NULL;
    attention.batches = int_max(attention.batches, 1);
    attention_job job = {.blas = &nn->blas,
                         .queries = queries,
                         .keys = keys,
                         .values = values,
                         .settings = attention,
                         .query_count = queries->rows / attention.batches,
                         .key_count = keys->rows / attention.batches};
    if (!marrow_nn_require(nn, shapes_fit(&job), "attention"))
        return NULL;
    job.block_count = (job.query_count + BLOCK_QUERIES - 1) / BLOCK_QUERIES;
    int block_scores = int_clamp(job.query_count, 1, BLOCK_QUERIES) * job.key_count;
    int mark = marrow_nn_mark(nn);
    marrow_tensor *result = marrow_tensor_create(nn, queries->rows, values->columns);
    job.result = result;
    job.scores = marrow_tensor_create(nn, marrow_worker_count(nn->context), block_scores);
    if (!job.scores)
        return NULL;
    int piece = WORK_PER_PIECE / block_scores / (keys->columns / attention.heads);
    marrow_parallel_for(nn->context, attention.batches * job.block_count * attention.heads,
                        int_max(piece, 1), attend_blocks, &job);
    return marrow_nn_rewind(nn, mark, result);
}

static marrow_tensor *cache_half(marrow_nn *nn, int capacity, int columns)
{
    size_t size = sizeof(marrow_tensor) + (size_t)capacity * (size_t)columns * sizeof(float);
    marrow_tensor *half = marrow_arena_allocate(&nn->arena, 1, size);
    if (half)
        half->columns = columns;
    return half;
}

marrow_nn_cache *marrow_nn_cache_create(marrow_nn *nn, int capacity, int columns)
{
    if (!marrow_nn_ok(nn) || !marrow_nn_require(nn, capacity > 0 && columns > 0, "a cache"))
        return NULL;
    marrow_nn_cache *cache = marrow_arena_allocate(&nn->arena, 1, sizeof *cache);
    if (cache)
        *cache = (marrow_nn_cache){capacity, cache_half(nn, capacity, columns),
                                   cache_half(nn, capacity, columns)};
    if (cache && cache->keys && cache->values)
        return cache;
    marrow_error_finish(&nn->error, MARROW_OUT_OF_MEMORY, NULL);
    return NULL;
}

void marrow_nn_cache_truncate(marrow_nn_cache *cache, int length)
{
    if (cache)
        cache->keys->rows = cache->values->rows = int_clamp(length, 0, cache->keys->rows);
}

static void append(marrow_nn *nn, marrow_tensor *half, int capacity, const marrow_tensor *x)
{
    if (!marrow_nn_require(nn, x->columns == half->columns && x->rows <= capacity - half->rows,
                           "a cache"))
        return;
    memcpy(marrow_tensor_row(half, half->rows), x->values, marrow_tensor_count(x) * sizeof(float));
    half->rows += x->rows;
}

marrow_tensor *marrow_nn_attend_cached(marrow_nn *nn, marrow_nn_cache *cache,
                                       const marrow_tensor *queries, const marrow_tensor *keys,
                                       const marrow_tensor *values, int heads)
{
    if (!marrow_nn_ok(nn))
        return NULL;
    append(nn, cache->keys, cache->capacity, keys);
    append(nn, cache->values, cache->capacity, values);
    return marrow_nn_attend(nn, queries, cache->keys, cache->values,
                            (marrow_attention){.heads = heads, .causal = true});
}
