/* Finds the rigs for a pack, and what a manifest says of them. */
#include "dataset.h"

#include "batch.h"

#include "asset/asset.h"
#include "asset/json.h"
#include "core/text.h"

#include <string.h>

typedef struct gatherer {
    marrow_session *session;
    marrow_pack *pack;
    json_object *rows; /* The manifest's, by the real path of their file. */
    int other_splits;
    json_object *skipped;
} gatherer;

static marrow_status parse_manifest(gatherer *g, const char *path)
{
    marrow_arena *arena = &g->session->arena;
    marrow_error *error = &g->session->error;
    marrow_bytes bytes;
    json_object *root = NULL;
    MARROW_TRY(marrow_os_file_read(arena, path, &bytes, error));
    const char *text = (const char *)bytes.data;
    text += strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    text = marrow_string(arena, "{\"rows\":%s}", text);
    MARROW_TRY(
        marrow_json_parse((marrow_bytes){(const uint8_t *)text, strlen(text)}, &root, error));
    bool sound = json_object_is_type(marrow_json_get(root, "rows"), json_type_array);
    for (int i = 0; sound && i < marrow_json_count(root, "rows"); i++) {
        json_object *row = marrow_json_item(root, "rows", i);
        const char *file = marrow_json_string(row, "file", NULL);
        sound = file != NULL;
        if (sound)
            file = marrow_os_real_path(
                arena, marrow_path_join(arena, marrow_path_parent(arena, path), file));
        if (file)
            marrow_result_set(g->rows, file, json_object_get(row));
    }
    json_object_put(root);
    return sound ? MARROW_OK
                 : marrow_fail(error, MARROW_BAD_INPUT,
                               "it is not a list of objects that each name a \"file\"; correct it, "
                               "or move it away");
}

/* It lies in the folder of rigs, or in the one above. */
static marrow_status read_manifest(gatherer *g, const char *folder)
{
    static const char *const places[] = {"manifest.json", "../manifest.json"};
    for (size_t i = 0; i < MARROW_COUNT(places); i++) {
        const char *path = marrow_path_join(&g->session->arena, folder, places[i]);
        if (marrow_os_file_stat(path).exists)
            return marrow_error_finish(&g->session->error, parse_manifest(g, path), path);
    }
    return MARROW_OK;
}

static marrow_stance settle_stance(const marrow_request *request, marrow_axis file_forward)
{
    marrow_stance stance = {.up = (marrow_axis)request->up,
                            .forward = (marrow_axis)request->forward,
                            .file_forward = file_forward};
    vec3 forward = quat_rotate(quat_inverse(marrow_stated_frame(stance)), VEC3(0, 0, 1));
    /* A stated forward is never second-guessed. */
    for (marrow_axis axis = MARROW_AXIS_POSITIVE_X; axis <= MARROW_AXIS_NEGATIVE_Z; axis++) {
        if (vec3_dot(marrow_axis_direction(axis), forward) > 0.9f)
            stance.forward = axis;
    }
    return stance;
}

static marrow_status read_specimen(marrow_session *session, const char *path, marrow_body_plan plan,
                                   marrow_specimen *specimen)
{
    marrow_arena scratch = {0};
    marrow_asset *asset = NULL;
    marrow_rig rig;
    marrow_status status = marrow_session_load(session, path, true, &asset);
    if (status == MARROW_OK)
        status = marrow_asset_flatten(&scratch, asset, &rig, &session->error);
    if (status == MARROW_OK)
        status = marrow_specimen_create(
            &session->arena, &rig, settle_stance(&session->request, marrow_asset_forward(asset)),
            plan, specimen, &session->error);
    marrow_asset_free(asset);
    marrow_arena_release(&scratch);
    return marrow_error_finish(&session->error, status, path);
}

static marrow_status add_rig(gatherer *g, const char *path, const char *name)
{
    marrow_session *session = g->session;
    marrow_arena *arena = &session->arena;
    const char *real = marrow_os_real_path(arena, path);
    const json_object *row = real ? marrow_json_get(g->rows, real) : NULL;
    if (!marrow_text_equal_fold(marrow_json_string(row, "split", "train"), "train")) {
        g->other_splits++;
        return MARROW_OK;
    }
    const char *plan_name = marrow_json_string(row, "body_plan", NULL);
    marrow_body_plan plan = plan_name ? marrow_body_plan_parse(plan_name) : MARROW_BODY_UNKNOWN;
    if (plan_name && plan == MARROW_BODY_UNKNOWN)
        return marrow_fail(&session->error, MARROW_BAD_INPUT,
                           "%s: the manifest calls it a '%s'; use biped, quadruped, bird, insect, "
                           "fish, serpent, dragon, mech or other",
                           path, plan_name);
    const char *stem = marrow_path_without_suffix(arena, name),
               *folder = marrow_path_parent(arena, name);
    marrow_packed_rig rig = {
        .name = stem,
        .collection = marrow_string(
            arena, "%s", marrow_json_string(row, "pack", strcmp(folder, ".") == 0 ? stem : folder)),
        .author = marrow_string(arena, "%s", marrow_json_string(row, "author", "")),
        .licence = marrow_string(arena, "%s", marrow_json_string(row, "licence", ""))};
    MARROW_TRY(read_specimen(session, path, plan, &rig.specimen));
    MARROW_RESERVE(arena, g->pack->rigs, g->pack->count + 1);
    g->pack->rigs[g->pack->count++] = rig;
    return MARROW_OK;
}

static marrow_status add_each(gatherer *g, const char *folder, const marrow_strings *names)
{
    marrow_session *session = g->session;
    for (size_t i = 0; i < names->count; i++) {
        const char *path = marrow_path_join(&session->arena, folder, names->items[i]);
        marrow_status status = add_rig(g, path, names->items[i]);
        if (status == MARROW_OUT_OF_MEMORY || status == MARROW_CANCELLED)
            return status;
        if (status != MARROW_OK) {
            marrow_console_warn(&session->console, session->error.message);
            marrow_result_append(g->skipped, marrow_result_string(path));
        }
    }
    return MARROW_OK;
}

static marrow_status gather(gatherer *g)
{
    marrow_session *session = g->session;
    const char *input = session->request.input;
    if (marrow_os_file_stat(input).is_folder) {
        marrow_strings names = {0};
        MARROW_TRY(read_manifest(g, input));
        MARROW_TRY(marrow_batch_find(&(marrow_batch){.session = session}, input, false, &names));
        MARROW_TRY(add_each(g, input, &names));
    } else {
        MARROW_TRY(read_manifest(g, marrow_path_parent(&session->arena, input)));
        MARROW_TRY(add_rig(g, input, marrow_path_name(input)));
    }
    marrow_result_set_integer(session->result, "other_splits", g->other_splits);
    if (g->other_splits && !g->pack->count)
        return marrow_fail(&session->error, MARROW_BAD_INPUT,
                           "%s: the manifest keeps all of it from training; give rigs whose "
                           "\"split\" is \"train\"",
                           input);
    if (!g->pack->count)
        return marrow_fail(&session->error, MARROW_BAD_INPUT,
                           "%s: holds no model with a skeleton and weights; give rigged files",
                           input);
    return MARROW_OK;
}

marrow_status marrow_dataset_gather(marrow_session *session, marrow_pack *pack)
{
    gatherer g = {session, pack, marrow_result_new(), .skipped = marrow_result_new_list()};
    marrow_result_set(session->result, "skipped", g.skipped);
    marrow_status status = gather(&g);
    json_object_put(g.rows);
    MARROW_TRY(status);
    MARROW_TRY(marrow_pack_find_families(pack));
    marrow_pack_hold_out(pack, (float)session->request.hold_out / 100);
    return MARROW_OK;
}
