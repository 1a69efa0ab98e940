#include "dataset/tensors.h"

#include "asset/json.h"

#include <math.h>
#include <string.h>

typedef struct marrow_stored {
    const char *name;
    marrow_stored_type type;
    marrow_stored_shape shape;
    marrow_bytes bytes;
} marrow_stored;

static const struct {
    const char *name;
    size_t size;
} TYPES[] = {[MARROW_STORE_F32] = {"F32", 4},
             [MARROW_STORE_F16] = {"F16", 2},
             [MARROW_STORE_I32] = {"I32", 4},
             [MARROW_STORE_I16] = {"I16", 2},
             [MARROW_STORE_U8] = {"U8", 1}};

/* To the nearest; what is too large becomes the largest finite value. */
static uint16_t to_half(float value)
{
    uint16_t sign = signbit(value) ? 0x8000 : 0;
    float size = fabsf(value);
    if (isnan(value))
        return 0x7E00;
    if (size >= 65504)
        return sign | 0x7BFF;
    if (size < 0x1p-14f)
        return sign | (uint16_t)(size * 0x1p24f + 0.5f);
    uint32_t bits;
    memcpy(&bits, &size, sizeof bits);
    return sign | (uint16_t)((bits - (112U << 23) + 0x1000) >> 13);
}

static void convert(marrow_stored_type type, const void *values, size_t count, void *stored)
{
    if (type == MARROW_STORE_F16) {
        for (size_t i = 0; i < count; i++)
            ((uint16_t *)stored)[i] = to_half(((const float *)values)[i]);
    } else if (type == MARROW_STORE_I16) {
        for (size_t i = 0; i < count; i++)
            ((int16_t *)stored)[i] = (int16_t)((const int *)values)[i];
    } else if (type == MARROW_STORE_U8) {
        for (size_t i = 0; i < count; i++)
            ((uint8_t *)stored)[i] = (uint8_t)((const int *)values)[i];
    } else if (count) {
        memcpy(stored, values, count * TYPES[type].size);
    }
}

marrow_status marrow_shard_add(marrow_shard *shard, const char *name, marrow_stored_type type,
                               marrow_stored_shape shape, const void *values)
{
    size_t count = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        count *= (size_t)shape.sizes[axis];
    uint8_t *data;
    char *key;
    MARROW_ALLOCATE(&shard->arena, data, count * TYPES[type].size);
    MARROW_FORMAT(&shard->arena, key, "%d.%s", shard->example, name);
    MARROW_RESERVE(&shard->arena, shard->tensors, shard->tensor_count + 1);
    convert(type, values, count, data);
    shard->tensors[shard->tensor_count++] =
        (marrow_stored){key, type, shape, {data, count * TYPES[type].size}};
    return MARROW_OK;
}

static marrow_status describe(json_object *header, const marrow_stored *tensor, size_t offset)
{
    json_object *entry = marrow_json_ensure_object(header, tensor->name);
    MARROW_TRY(marrow_json_set_string(entry, "dtype", TYPES[tensor->type].name));
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        MARROW_TRY(
            marrow_json_push(entry, "shape", json_object_new_int(tensor->shape.sizes[axis])));
    MARROW_TRY(marrow_json_push(entry, "data_offsets", json_object_new_uint64(offset)));
    return marrow_json_push(entry, "data_offsets",
                            json_object_new_uint64(offset + tensor->bytes.size));
}

static marrow_status write_file(marrow_arena *scratch, json_object *header,
                                const marrow_shard *shards, int count, const char *path,
                                marrow_error *error)
{
    enum {
        LENGTH,
        HEADER,
        PADDING,
        DATA
    };
    size_t piece_count = DATA, offset = 0;
    marrow_bytes *pieces;
    MARROW_ALLOCATE(scratch, pieces, piece_count);
    /* The widest types come first, so that every tensor is aligned. */
    for (size_t width = 4; width; width /= 2) {
        for (int s = 0; s < count; s++) {
            for (int t = 0; t < shards[s].tensor_count; t++) {
                const marrow_stored *tensor = &shards[s].tensors[t];
                if (TYPES[tensor->type].size != width)
                    continue;
                MARROW_TRY(describe(header, tensor, offset));
                MARROW_RESERVE(scratch, pieces, piece_count + 1);
                pieces[piece_count++] = tensor->bytes;
                offset += tensor->bytes.size;
            }
        }
    }
    MARROW_TRY(marrow_json_print(header, false, &pieces[HEADER]));
    pieces[PADDING] = (marrow_bytes){(const uint8_t *)"        ", (8 - pieces[HEADER].size % 8) % 8};
    uint64_t length = pieces[HEADER].size + pieces[PADDING].size;
    pieces[LENGTH] = (marrow_bytes){(const uint8_t *)&length, sizeof length};
    return marrow_os_file_write(path, pieces, piece_count, error);
}

marrow_status marrow_shards_write(const marrow_shard *shards, int count, const char *path,
                                  marrow_error *error)
{
    marrow_arena scratch = {0};
    json_object *header = json_object_new_object();
    marrow_status status = write_file(&scratch, header, shards, count, path, error);
    json_object_put(header);
    marrow_arena_release(&scratch);
    return status;
}
