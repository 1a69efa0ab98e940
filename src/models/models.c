#include "models/models.h"

#include <string.h>

#define FORMAT "marrow-model"
#define VERSION "1"

static const char *const kinds[] = {"points", "tokens", "skin", "frame"};
enum {
    KIND_COUNT = sizeof kinds / sizeof *kinds
};

typedef struct model {
    marrow_safetensors file;
    int kind;
} model;

static bool has_note(const marrow_safetensors *file, const char *key, const char *value)
{
    const char *found = marrow_safetensors_note(file, key);
    return found && strcmp(found, value) == 0;
}

static marrow_status parse(marrow_arena *arena, marrow_bytes bytes, model *model,
                           marrow_error *error)
{
    MARROW_TRY(marrow_safetensors_parse(arena, bytes, &model->file, error));
    if (!has_note(&model->file, "format", FORMAT))
        return marrow_fail(error, MARROW_BAD_INPUT,
                           "it is not one of Marrow's networks; give a file that "
                           "`python -m marrow.train` wrote");
    for (model->kind = 0; model->kind < KIND_COUNT; model->kind++) {
        if (has_note(&model->file, "kind", kinds[model->kind]) &&
            has_note(&model->file, "version", VERSION))
            return MARROW_OK;
    }
    return marrow_fail(error, MARROW_UNSUPPORTED,
                       "its network is of a kind or version that is not known here; update Marrow");
}

static marrow_status load(marrow_arena *arena, const char *path, model *model, marrow_error *error)
{
    marrow_bytes bytes;
    MARROW_TRY(marrow_os_file_read(arena, path, &bytes, error));
    return marrow_error_finish(error, parse(arena, bytes, model, error), path);
}

static marrow_status find(marrow_arena *arena, const char *const *files, const char *kind,
                          model *model, const char **source, marrow_error *error)
{
    for (; files && *files; files++) {
        MARROW_TRY(load(arena, *files, model, error));
        *source = *files;
        if (strcmp(kinds[model->kind], kind) == 0)
            return MARROW_OK;
        marrow_arena_release(arena);
    }
    for (const marrow_builtin_model *builtin = marrow_builtin_models; builtin->kind; builtin++) {
        if (strcmp(builtin->kind, kind) == 0) {
            MARROW_FORMAT(arena, *source, "the built-in %s network", kind);
            marrow_bytes bytes = {builtin->start, (size_t)(builtin->end - builtin->start)};
            return marrow_error_finish(error, parse(arena, bytes, model, error), *source);
        }
    }
    return marrow_fail(error, MARROW_UNSUPPORTED,
                       "this build has no %s network; give a model file that holds one", kind);
}

marrow_status marrow_model_open(marrow_context *context, const char *const *files, const char *kind,
                                marrow_nn **nn, marrow_error *error)
{
    *nn = NULL;
    marrow_arena arena = {0};
    model model;
    const char *source;
    marrow_status status = find(&arena, files, kind, &model, &source, error);
    if (status == MARROW_OK)
        status = marrow_nn_create(context, &model.file, source, nn, error);
    if (status == MARROW_OK)
        marrow_nn_adopt(*nn, &arena, &(marrow_bytes){0});
    marrow_arena_release(&arena);
    return status;
}

bool marrow_model_exists(const char *const *files, const char *kind)
{
    marrow_arena arena = {0};
    model model;
    const char *source;
    marrow_status status = find(&arena, files, kind, &model, &source, NULL);
    marrow_arena_release(&arena);
    return status == MARROW_OK;
}

marrow_status marrow_models_check(const char *const *files, marrow_error *error)
{
    const char *given[KIND_COUNT] = {0};
    for (; files && *files; files++) {
        marrow_arena arena = {0};
        model model;
        marrow_status status = load(&arena, *files, &model, error);
        marrow_arena_release(&arena);
        MARROW_TRY(status);
        if (given[model.kind])
            return marrow_fail(error, MARROW_BAD_ARGUMENT,
                               "%s and %s are both %s networks; give one of them",
                               given[model.kind], *files, kinds[model.kind]);
        given[model.kind] = *files;
    }
    return MARROW_OK;
}
