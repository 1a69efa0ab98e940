/* Remembers how each output of a batch was made. There is a file for each, written after the
 * output, so a batch that is killed at any point knows what it finished. */
#include "batch.h"

#include <string.h>

/* Named by a hash (FNV-1a) of the output's path within the folder. Two that collide would only be
 * redone each time, since their recipes differ. */
static const char *stamp_path(marrow_arena *arena, const marrow_batch *batch, const char *output)
{
    uint64_t hash = 14695981039346656037ULL;
    const char *name = output + strlen(marrow_path_join(arena, batch->folder, ""));
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 1099511628211ULL;
    const char *folder = marrow_path_join(arena, batch->folder, MARROW_STAMP_FOLDER);
    return marrow_string(arena, "%s/%016llx.stamp", folder, (unsigned long long)hash);
}

static const char *describe_state(marrow_arena *arena, const char *path)
{
    marrow_os_file_info file = marrow_os_file_stat(path);
    return file.exists ? marrow_string(arena, "%llu bytes at %lld", (unsigned long long)file.size,
                                       (long long)file.modified)
                       : "absent";
}

/* Paths are stored whole, since the next run may start in another folder. */
static void add_states(marrow_arena *arena, const json_object *paths, json_object *states)
{
    const char *here = marrow_os_real_path(arena, ".");
    for (size_t i = 0; i < marrow_result_length(paths); i++) {
        const char *path = marrow_result_text_at(paths, i);
        if (path[0] != '/' && here)
            path = marrow_path_join(arena, here, path);
        marrow_result_set_text(states, path, describe_state(arena, path));
    }
}

marrow_status marrow_stamp_write(const marrow_batch *batch, const char *output, const char *recipe,
                                 json_object *result)
{
    marrow_arena arena = {0};
    json_object *stamp = marrow_result_new(), *states = marrow_result_new();
    add_states(&arena, marrow_result_get(result, "read"), states);
    add_states(&arena, marrow_result_get(result, "written"), states);
    marrow_result_set_integer(stamp, "version", MARROW_RESULT_VERSION);
    marrow_result_set_text(stamp, "recipe", recipe);
    marrow_result_set(stamp, "files", states);
    marrow_result_set(stamp, "result", json_object_get(result));
    marrow_status status =
        marrow_output_write_text(batch->session, stamp_path(&arena, batch, output),
                                 marrow_must((void *)json_object_to_json_string(stamp)));
    json_object_put(stamp);
    marrow_arena_release(&arena);
    return status;
}

static bool still_holds(marrow_arena *arena, const json_object *stamp, const char *recipe)
{
    const json_object *states = marrow_result_get(stamp, "files");
    if (marrow_result_count(stamp, "version") != MARROW_RESULT_VERSION ||
        strcmp(marrow_result_text(stamp, "recipe"), recipe) != 0 ||
        !json_object_is_type(states, json_type_object))
        return false;
    json_object_iter file;
    json_object_object_foreachC(states, file)
    {
        if (strcmp(marrow_result_text(states, file.key), describe_state(arena, file.key)) != 0)
            return false;
    }
    return true;
}

json_object *marrow_stamp_recall(const marrow_batch *batch, const char *output, const char *recipe)
{
    if (batch->session->request.force)
        return NULL;
    marrow_arena arena = {0};
    marrow_bytes text = {0};
    json_object *stamp = NULL, *result = NULL;
    if (marrow_os_file_read(&arena, stamp_path(&arena, batch, output), &text, NULL) == MARROW_OK)
        stamp = json_tokener_parse((const char *)text.data);
    if (still_holds(&arena, stamp, recipe))
        result = json_object_get(marrow_result_get(stamp, "result"));
    json_object_put(stamp);
    marrow_arena_release(&arena);
    return result;
}
