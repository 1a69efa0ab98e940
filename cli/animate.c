/* The work of `marrow animate` on a model that is loaded. */
#include "animate.h"

#include "output.h"

#include "core/text.h"

#include <string.h>

static bool is_clip_file(const char *name)
{
    static const char *const suffixes[] = {".glb", ".gltf", ".fbx", ".dae", ".bvh"};
    for (size_t i = 0; name[0] != '.' && i < MARROW_COUNT(suffixes); i++) {
        if (marrow_text_equal_fold(marrow_path_suffix(name), suffixes[i]))
            return true;
    }
    return false;
}

static marrow_status list_folder(marrow_session *session, const char *folder, marrow_strings *files)
{
    marrow_os_listing entries;
    size_t before = files->count;
    MARROW_TRY(marrow_os_folder_list(&session->arena, folder, &entries, &session->error));
    for (size_t i = 0; i < entries.count; i++) {
        const char *path = marrow_path_join(&session->arena, folder, entries.names[i]);
        if (is_clip_file(entries.names[i]) && !marrow_os_file_stat(path).is_folder &&
            !marrow_path_same_file(path, session->request.input))
            marrow_strings_add(&session->arena, files, path);
    }
    if (files->count > before)
        return MARROW_OK;
    return marrow_fail(
        &session->error, MARROW_BAD_INPUT,
        "%s: it holds no .glb, .gltf, .fbx, .dae or .bvh file; name a folder of clips", folder);
}

marrow_status marrow_list_clip_files(marrow_session *session, marrow_strings *files)
{
    const marrow_strings *given = &session->request.clips;
    for (size_t i = 0; i < given->count; i++) {
        marrow_os_file_info file = marrow_os_file_stat(given->items[i]);
        if (!file.exists)
            return marrow_session_fail_missing(session, given->items[i]);
        if (file.is_folder)
            MARROW_TRY(list_folder(session, given->items[i], files));
        else
            marrow_strings_add(&session->arena, files, given->items[i]);
    }
    return MARROW_OK;
}

static bool is_named_itself(const marrow_request *request, const char *path)
{
    for (size_t i = 0; i < request->clips.count; i++) {
        if (request->clips.items[i] == path)
            return true;
    }
    return false;
}

static marrow_status retarget_file(marrow_session *session, marrow_asset *asset, const char *path,
                                   const marrow_animate_options *options, marrow_strings *inputs)
{
    marrow_asset *source = NULL;
    session->checking = true; /* Its missing textures and the like are of no concern. */
    marrow_status status = marrow_session_load(session, path, false, &source);
    session->checking = false;
    MARROW_TRY(status);
    for (size_t i = 1; marrow_asset_file(source, i); i++)
        marrow_strings_add(&session->arena, inputs,
                           marrow_string(&session->arena, "%s", marrow_asset_file(source, i)));
    status = marrow_asset_retarget(session->context, asset, source, options, &session->error);
    marrow_asset_free(source);
    return status;
}

/* A folder of clips often holds the character too, without any. */
static bool may_skip(const marrow_session *session, const char *path, marrow_status status)
{
    return status == MARROW_BAD_INPUT && !is_named_itself(&session->request, path) &&
           strncmp(session->error.message, path, strlen(path)) == 0;
}

marrow_status marrow_animate(marrow_session *session, marrow_asset *asset, marrow_strings *inputs)
{
    const marrow_request *request = &session->request;
    marrow_animate_options options;
    marrow_animate_options_init(&options, sizeof options);
    options.up = (marrow_axis)request->up;
    options.forward = (marrow_axis)request->forward;
    options.root_motion = (marrow_root_motion)request->root_motion;
    options.bake_springs = request->bake_springs;
    options.takes = request->takes.items;
    for (size_t i = 0; i < request->motions.count; i++)
        MARROW_TRY(marrow_asset_generate_clip(
            session->context, asset, (marrow_motion)marrow_motion_parse(request->motions.items[i]),
            &options, &session->error));

    marrow_strings files = {0};
    size_t used = 0;
    MARROW_TRY(marrow_list_clip_files(session, &files));
    for (size_t i = 0; i < files.count; i++) {
        marrow_status status = retarget_file(session, asset, files.items[i], &options, inputs);
        used += status == MARROW_OK;
        if (!may_skip(session, files.items[i], status) || (used == 0 && i + 1 == files.count))
            MARROW_TRY(status);
        else
            marrow_console_warn(&session->console, session->error.message);
    }
    return MARROW_OK;
}

int marrow_motion_parse(const char *name)
{
    static const char *const names[] = {[MARROW_MOTION_IDLE] = "idle",
                                        [MARROW_MOTION_WALK] = "walk",
                                        [MARROW_MOTION_RUN] = "run",
                                        [MARROW_MOTION_FLY] = "fly",
                                        [MARROW_MOTION_SWIM] = "swim"};
    int motion = MARROW_MOTION_SWIM;
    while (motion >= 0 && !marrow_text_equal_fold(name, names[motion]))
        motion--;
    return motion;
}

marrow_status marrow_animate_check_usage(const marrow_request *request, marrow_error *error)
{
    if (!request->clips.count && !request->motions.count)
        return marrow_fail(error, MARROW_BAD_ARGUMENT,
                           "`animate` needs a motion: --generate walk, or --clip FILE");
    if (request->takes.count && !request->clips.count)
        return marrow_fail(error, MARROW_BAD_ARGUMENT,
                           "--take picks among the clips of a file; add --clip FILE");
    for (size_t i = 0; i < request->motions.count; i++) {
        if (marrow_motion_parse(request->motions.items[i]) < 0)
            return marrow_fail(error, MARROW_BAD_ARGUMENT,
                               "--generate takes one of idle walk run fly swim, not '%s'",
                               request->motions.items[i]);
    }
    return MARROW_OK;
}
