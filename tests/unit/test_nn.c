/* Weight files, and how the operations fail. Their values are checked against PyTorch. */
#include "support_asset.h"

#include "models/models.h"
#include "skin/net.h"

#include <string.h>

#define TINY_SKIN MARROW_SOURCE_DIR "/tests/fuzz/seeds/safetensors/tiny_skin.safetensors"

static marrow_safetensors read_back(asset_bench *bench, const char *path)
{
    marrow_bytes bytes;
    marrow_safetensors file;
    assert_ok(bench, marrow_os_file_read(&bench->arena, path, &bytes, &bench->error));
    assert_ok(bench, marrow_safetensors_parse(&bench->arena, bytes, &file, &bench->error));
    return file;
}

/* One linear layer, "layer", that doubles its input and adds 1. */
static const char *write_model(asset_bench *bench, const char *name, const char *kind,
                               const char *version)
{
    const float weight = 2, bias = 1;
    marrow_array arrays[] = {{"layer.weight", MARROW_F32, 2, {1, 1}, &weight},
                             {"layer.bias", MARROW_F32, 1, {1}, &bias}};
    marrow_note notes[] = {
        {"format", "marrow-model"}, {"version", version}, {"kind", kind}, {"depth", "7"}};
    const char *path = bench_path(bench, name);
    assert_ok(bench, marrow_safetensors_write(path, &(marrow_safetensors){arrays, 2, notes, 4},
                                              &bench->error));
    return path;
}

static marrow_nn *open_doubler(asset_bench *bench)
{
    const char *files[] = {write_model(bench, "double.safetensors", "skin", "1"), NULL};
    marrow_nn *nn;
    assert_ok(bench, marrow_model_open(NULL, files, "skin", &nn, &bench->error));
    return nn;
}

static void every_half_survives_a_float(void **state)
{
    (void)state;
    for (uint32_t half = 0; half <= UINT16_MAX; half++) {
        float value = marrow_half_to_float((uint16_t)half);
        assert_int_equal(isfinite(value) != 0, (half & 0x7C00) != 0x7C00);
        if (isfinite(value))
            assert_int_equal(marrow_half_from_float(value), half);
    }
    assert_true(marrow_half_to_float(0xC100) == -2.5f && marrow_half_to_float(1) == 0x1p-24f);
    assert_int_equal(marrow_half_from_float(1 + 0x1p-11f), 0x3C00); /* Ties go to even. */
    assert_int_equal(marrow_half_from_float(1.9999f), 0x4000);
    assert_int_equal(marrow_half_from_float(1e9f), 0x7BFF);
}

static void files_keep_arrays_and_notes(void **state)
{
    asset_bench *bench = *state;
    const uint8_t bytes[] = {1, 2, 255};
    const int32_t ints[] = {-7, 70000};
    marrow_array arrays[] = {{"z \"bytes\"", MARROW_U8, 1, {3}, bytes},
                             {"ints", MARROW_I32, 2, {2, 1}, ints},
                             {"empty", MARROW_F16, 2, {0, 3}, bytes}};
    marrow_safetensors file = {arrays, 3, &(marrow_note){"by", "Zoë"}, 1};
    const char *path = bench_path(bench, "arrays.safetensors");
    assert_ok(bench, marrow_safetensors_write(path, &file, &bench->error));
    file = read_back(bench, path);
    assert_string_equal(marrow_safetensors_note(&file, "by"), "Zoë");
    assert_null(marrow_safetensors_array(&file, "absent"));
    for (int i = 0; i < 3; i++) {
        const marrow_array *found = marrow_safetensors_array(&file, arrays[i].name);
        assert_int_equal(found->dtype, arrays[i].dtype);
        assert_memory_equal(found->shape, arrays[i].shape, sizeof found->shape);
        assert_memory_equal(found->data, arrays[i].data,
                            marrow_array_count(found) * marrow_dtype_size(found->dtype));
    }
}

static void damaged_headers_are_named(void **state)
{
    asset_bench *bench = *state;
#define ENTRY(name, type, shape, offsets)                                                          \
    "\"" name "\":{\"dtype\":\"" type "\",\"shape\":" shape ",\"data_offsets\":" offsets "}"
    const char *cases[][2] = {
        {"[]", "not a safetensors file"},
        {"{" ENTRY("a", "C64", "[1]", "[0,8]") "}", "F16 or F32"},
        {"{" ENTRY("a", "F32", "[3]", "[0,8]") "}", "does not fit"},
        {"{" ENTRY("a", "F32", "[-1,-2]", "[0,8]") "}", "does not fit"},
        {"{" ENTRY("a", "U8", "[65536,65536,65536,65536]", "[0,0]") "}", "does not fit"},
        {"{" ENTRY("a", "F32", "[2]", "[4,12]") "}", "cut short"},
        {"{" ENTRY("a", "F32", "[2]", "[0,8]") "," ENTRY("b", "F32", "[2]", "[0,8]") "}",
         "overlap"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint8_t bytes[256] = {(uint8_t)strlen(cases[i][0])};
        memcpy(bytes + 8, cases[i][0], bytes[0]);
        marrow_safetensors file;
        assert_true(marrow_safetensors_parse(&bench->arena, (marrow_bytes){bytes, bytes[0] + 16U},
                                             &file, &bench->error));
        assert_contains(bench->error.message, cases[i][1]);
    }
}

static marrow_status run_skin(marrow_bytes bytes)
{
    float points[1][MARROW_SKIN_POINT_FEATURES] = {0}, weights[1][MARROW_SKIN_CANDIDATES];
    float pairs[1][MARROW_SKIN_CANDIDATES][MARROW_SKIN_PAIR_FEATURES] = {{{1, 1}}};
    marrow_arena arena = {0};
    marrow_safetensors file;
    marrow_nn *nn = NULL;
    marrow_status status = marrow_safetensors_parse(&arena, bytes, &file, NULL);
    if (status == MARROW_OK)
        status = marrow_nn_create(NULL, &file, "tiny", &nn, NULL);
    if (status == MARROW_OK)
        status = marrow_skin_network_run(nn, &(marrow_skin_features){1, NULL, points, pairs},
                                         weights, NULL);
    marrow_nn_free(nn);
    marrow_arena_release(&arena);
    return status;
}

static void cut_or_mutated_models_are_refused_or_run(void **state)
{
    asset_bench *bench = *state;
    marrow_bytes whole;
    assert_ok(bench, marrow_os_file_read(&bench->arena, TINY_SKIN, &whole, &bench->error));
    assert_int_equal(run_skin(whole), MARROW_OK);
    for (size_t size = 0; size < whole.size; size++)
        assert_int_equal(run_skin((marrow_bytes){whole.data, size}), MARROW_BAD_INPUT);
    marrow_random random = {1};
    uint8_t *copy = marrow_arena_allocate(&bench->arena, whole.size, 1);
    int refused = 0;
    for (int round = 0; round < 3000; round++) {
        memcpy(copy, whole.data, whole.size);
        copy[marrow_random_index(&random, (int)whole.size)] =
            (uint8_t) "0123456789-,\x7C\xFF"[marrow_random_index(&random, 14)];
        refused += run_skin((marrow_bytes){copy, whole.size}) != MARROW_OK;
    }
    assert_in_range(refused, 500, 2500);
}

static void the_users_model_comes_before_the_built_in(void **state)
{
    asset_bench *bench = *state;
    marrow_nn *nn = open_doubler(bench);
    float value = 20;
    assert_int_equal(marrow_nn_size(nn, "depth", 1, 8), 7);
    marrow_tensor *x = marrow_nn_linear(nn, marrow_nn_input(nn, &value, 1, 1), "layer");
    assert_ok(bench, marrow_nn_read(nn, x, 1, 1, &value, &bench->error));
    assert_true(value == 41);
    marrow_nn_free(nn);

    size_t rigging = 0, motion = 0;
    for (const marrow_builtin_model *model = marrow_builtin_models; model->kind; model++) {
        assert_ok(bench, marrow_model_open(NULL, NULL, model->kind, &nn, &bench->error));
        marrow_nn_free(nn);
        *(strcmp(model->kind, "motion") == 0 ? &motion : &rigging) +=
            (size_t)(model->end - model->start);
    }
    assert_in_range(rigging, 1, 10000000);
    assert_in_range(motion, 1, 6000000);
    assert_false(marrow_model_exists(NULL, "weather"));
}

static void unusable_model_files_are_named(void **state)
{
    asset_bench *bench = *state;
    const char *skin = write_model(bench, "a.safetensors", "skin", "1");
    const char *cases[][2] = {{write_model(bench, "b.safetensors", "skin", "1"), "both skin"},
                              {write_model(bench, "c.safetensors", "frame", "2"), "update Marrow"},
                              {write_model(bench, "d.safetensors", "odd", "1"), "update Marrow"},
                              {bench_write(bench, "e.safetensors", "text"), "not a safetensors"}};
    assert_ok(bench, marrow_models_check((const char *[]){skin, NULL}, &bench->error));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_true(marrow_models_check((const char *[]){skin, cases[i][0], NULL}, &bench->error));
        assert_contains(bench->error.message, cases[i][0]);
        assert_contains(bench->error.message, cases[i][1]);
    }
}

static marrow_tensor *misuse(marrow_nn *nn, int how, marrow_tensor *x)
{
    switch (how) {
    case 0:
        return marrow_nn_linear(nn, x, "layer");
    case 1:
        return marrow_nn_layer_norm(nn, x, "absent");
    case 2:
        return marrow_nn_add(nn, x, marrow_nn_input(nn, NULL, 2, 2));
    case 3:
        return marrow_nn_gather(nn, x, (int[]){3}, 1);
    case 4:
        return marrow_nn_slice_columns(nn, x, 1, 2);
    case 5:
        return marrow_nn_pool(nn, x, 2, MARROW_POOL_MAX);
    case 6:
        return marrow_nn_attend(nn, x, x, x, (marrow_attention){.heads = 3});
    case 7:
        return marrow_nn_attend_cached(nn, marrow_nn_cache_create(nn, 2, 2), x, x, x, 1);
    case 8:
        return marrow_nn_reshape(nn, x, marrow_nn_size(nn, "depth", 1, 3), 6);
    default:
        return marrow_nn_scale(nn, x, INFINITY);
    }
}

static void the_first_failure_sticks(void **state)
{
    asset_bench *bench = *state;
    const char *causes[] = {"product",        "absent.weight", "arithmetic", "picking",
                            "slice",          "pooling",       "attention",  "cache",
                            "\"depth\" is 7", "not finite"};
    for (int how = 0; how < (int)(sizeof causes / sizeof *causes); how++) {
        marrow_nn *nn = open_doubler(bench);
        marrow_tensor *x = misuse(nn, how, marrow_nn_input(nn, NULL, 3, 2));
        x = marrow_nn_softmax(nn, marrow_nn_multiply(nn, x, marrow_nn_gelu(nn, x)));
        float values[6];
        assert_int_equal(marrow_nn_read(nn, x, 3, 2, values, &bench->error), MARROW_BAD_INPUT);
        assert_contains(bench->error.message, "double.safetensors");
        assert_contains(bench->error.message, causes[how]);
        marrow_nn_free(nn);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_half_survives_a_float),
        bench_test(files_keep_arrays_and_notes),
        bench_test(damaged_headers_are_named),
        bench_test(cut_or_mutated_models_are_refused_or_run),
        bench_test(the_users_model_comes_before_the_built_in),
        bench_test(unusable_model_files_are_named),
        bench_test(the_first_failure_sticks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
