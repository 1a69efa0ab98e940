#include "recover.h"

#include "core/os.h"
#include "core/text.h"

#include <string.h>

const char *marrow_recover_stem(marrow_arena *arena, const char *input)
{
    if (!marrow_os_file_stat(input).is_folder)
        return marrow_path_without_suffix(arena, input);
    char *stem = marrow_string(arena, "%s", input);
    while (strlen(stem) > 1 && !*marrow_path_name(stem))
        stem[strlen(stem) - 1] = '\0';
    const char *real = *marrow_path_name(stem) == '.' ? marrow_os_real_path(arena, stem) : NULL;
    return real ? real : stem;
}

marrow_status marrow_recover_inputs(marrow_session *session, marrow_asset **asset)
{
    const marrow_request *request = &session->request;
    marrow_load_options load;
    marrow_load_options_init(&load, sizeof load);
    load.asset_root = request->asset_root;
    load.only = request->only.items;
    load.exclude = request->exclude.items;
    marrow_recover_options options;
    marrow_recover_options_init(&options, sizeof options);
    options.load = &load;
    options.takes = request->takes.items;
    options.bones = request->bones;
    options.max_error = (float)request->max_error;
    options.rotations_only = request->rotations_only;
    options.max_influences = request->max_influences;
    options.frame_rate = (float)request->fps;
    options.rest_frame = request->rest_frame;
    options.up = (marrow_axis)request->up;
    options.forward = (marrow_axis)request->forward;
    options.body = (marrow_body_plan)request->body;
    char *report = NULL;
    MARROW_TRY(marrow_recover(session->context, request->sequences.items, &options, asset, &report,
                              &session->error));
    marrow_result_set(session->result, "recovery", marrow_must(json_tokener_parse(report)));
    marrow_string_free(report);
    return MARROW_OK;
}

void marrow_recover_print(marrow_session *session)
{
    const json_object *report = marrow_result_get(session->result, "recovery");
    const json_object *clips = marrow_result_get(report, "clips");
    const json_object *joints = marrow_result_get(report, "joints");
    for (size_t i = 0; i < marrow_result_length(clips); i++) {
        const json_object *clip = json_object_array_get_idx(clips, i);
        size_t frames = (size_t)marrow_result_count(clip, "frames");
        const char *tracking = "";
        if (marrow_result_count(clip, "tracked_frames"))
            tracking = marrow_string(&session->arena, "; %lld tracked, Chamfer distance %.2f%%",
                                     marrow_result_count(clip, "tracked_frames"),
                                     marrow_result_number(clip, "chamfer"));
        marrow_console_line(
            &session->console, "  %s: %zu frame%s at %g fps, error %.3f%% of the diagonal%s",
            marrow_result_text(clip, "name"), frames, marrow_plural(frames),
            marrow_result_number(clip, "fps"), marrow_result_number(clip, "rmse"), tracking);
    }
    for (size_t j = 0; marrow_result_count(report, "rigid") && j < marrow_result_length(joints);
         j++) {
        const json_object *joint = json_object_array_get_idx(joints, j);
        const json_object *axis = marrow_result_get(joint, "axis");
        bool slides = marrow_result_get(joint, "stroke") != NULL;
        if (axis)
            marrow_console_line(&session->console, "  %s %s %g %s (%.3f, %.3f, %.3f)",
                                marrow_result_text(joint, "name"), slides ? "slides" : "turns",
                                marrow_result_number(joint, slides ? "stroke" : "degrees"),
                                slides ? "along" : "degrees about",
                                marrow_result_number_at(axis, 0), marrow_result_number_at(axis, 1),
                                marrow_result_number_at(axis, 2));
    }
}
