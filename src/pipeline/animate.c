/* Adding clips to an asset. */
#include "anatomy/label.h"
#include "asset/clips.h"
#include "asset/springs.h"
#include "core/context.h"
#include "core/options.h"
#include "core/text.h"
#include "motion/bake.h"
#include "motion/capture.h"
#include "motion/generate.h"
#include "motion/retarget.h"
#include "motion/travel.h"
#include "pipeline/anatomy.h"

#include <string.h>

typedef struct animator {
    marrow_context *context;
    marrow_arena arena;
    marrow_asset *asset;
    marrow_animate_options options;
    marrow_rig rig;
    marrow_body body;
    marrow_springs springs; /* None unless they are to be baked. */
    const char *culprit;    /* The file that a failure is about. */
    marrow_error *error;
} animator;

void marrow_animate_options_init(marrow_animate_options *options, size_t size)
{
    marrow_options_init(options, size, &(marrow_animate_options){0}, sizeof *options);
}

static marrow_status begin(animator *a, const marrow_animate_options *given)
{
    const marrow_animate_options *options = &a->options;
    marrow_options_overlay(&a->options, sizeof a->options, given);
    if ((unsigned)options->root_motion > MARROW_ROOT_MOTION_NONE)
        return marrow_fail(a->error, MARROW_BAD_ARGUMENT,
                           "root_motion is %d; expected a marrow_root_motion",
                           options->root_motion);
    MARROW_TRY(marrow_asset_anatomy(a->context, &a->arena, a->asset, options->up, options->forward,
                                    &a->rig, a->error));
    if (a->rig.skeleton.joint_count == 0 || (a->rig.mesh.vertex_count && !a->rig.skin.vertex_count))
        return marrow_fail(a->error, MARROW_BAD_INPUT,
                           a->rig.skeleton.joint_count
                               ? "its skeleton has no weights yet; run `marrow skin` on it, and "
                                 "animate the result"
                               : "it has no rig; run `marrow rig` on it, and animate the result");
    MARROW_TRY(marrow_body_create(&a->arena, &a->rig, &a->body));
    if (options->root_motion == MARROW_ROOT_MOTION_ROOT && a->body.root < 0)
        return marrow_fail(a->error, MARROW_BAD_INPUT,
                           "it has no root joint above the hips; rig it with --add-root, or use "
                           "--root-motion hips");
    if (!options->bake_springs)
        return MARROW_OK;
    MARROW_TRY(marrow_asset_springs(&a->arena, a->asset, &a->springs, a->error));
    if (a->springs.count == 0)
        marrow_warn(a->context, "%s: it has no spring bones to bake", a->culprit);
    return MARROW_OK;
}

static marrow_status append(animator *a, marrow_arena *scratch, marrow_clip *take)
{
    marrow_clip clip;
    MARROW_TRY(marrow_route_travel(scratch, &a->body, a->options.root_motion, take));
    MARROW_TRY(marrow_take_export(scratch, &a->body, take, &clip));
    MARROW_TRY(marrow_bake_springs(&a->rig.skeleton, &a->springs, &clip));
    clip.name = a->options.name ? a->options.name : clip.name;
    return marrow_asset_add_clip(a->context, a->asset, &clip, a->error);
}

static marrow_status end(animator *a, marrow_status status)
{
    marrow_arena_release(&a->arena);
    return marrow_error_finish(a->error, status, a->culprit);
}

static marrow_status generate(animator *a, marrow_motion motion)
{
    marrow_clip take;
    MARROW_TRY(marrow_progress(a->context, "animate", 0, a->error));
    MARROW_TRY(marrow_generate_take(&a->arena, &a->body, motion, &take));
    return append(a, &a->arena, &take);
}

marrow_status marrow_asset_generate_clip(marrow_context *context, marrow_asset *asset,
                                         marrow_motion motion,
                                         const marrow_animate_options *options, marrow_error *error)
{
    if (!asset || (unsigned)motion > MARROW_MOTION_SWIM)
        return marrow_fail(error, MARROW_BAD_ARGUMENT,
                           "marrow_asset_generate_clip needs an asset and a marrow_motion");
    animator a = {context, .asset = asset, .culprit = marrow_asset_name(asset), .error = error};
    marrow_status status = begin(&a, options);
    return end(&a, status == MARROW_OK ? generate(&a, motion) : status);
}

/* Exporters put the object's name first, and call a file's only clip after themselves. */
static marrow_status name_clip(marrow_arena *arena, const char *path, bool is_alone,
                               marrow_clip *clip)
{
    static const char *const defaults[] = {
        "",          "mixamo.com",     "Take 001", "Take001",     "Scene",
        "Animation", "ArmatureAction", "Action",   "Unreal Take", "Layer0",
        "default",   "Default Take"};
    const char *bar = strrchr(clip->name, '|'), *file = marrow_path_name(path);
    clip->name = bar ? bar + 1 : clip->name;
    for (size_t i = 0; i < (is_alone ? sizeof defaults / sizeof *defaults : 1); i++) {
        if (marrow_text_equal_fold(clip->name, defaults[i]))
            MARROW_FORMAT(arena, clip->name, "%.*s",
                          (int)(strlen(file) - strlen(marrow_path_suffix(file))), file);
    }
    return MARROW_OK;
}

/* The file that clips come from. */
typedef struct performer {
    const marrow_asset *asset;
    marrow_rig rig;
    bool is_capture; /* Its rest pose and labels are settled anew with each clip. */
    marrow_body body;
    bool has_warned;
} performer;

static void warn_of_mismatch(const animator *a, performer *p)
{
    const marrow_body *source = &p->body, *target = &a->body;
    if (p->has_warned || source->leg_pairs == target->leg_pairs)
        return;
    p->has_warned = true;
    marrow_warn(
        a->context,
        "%s: its skeleton has %d legs and that of %s has %d, so the motion carries over only "
        "in part; --generate suits any body",
        marrow_asset_name(p->asset), source->leg_count, marrow_asset_name(a->asset),
        target->leg_count);
}

static marrow_status retarget_clip(animator *a, marrow_arena *scratch, performer *p,
                                   marrow_clip_entry entry, bool is_alone)
{
    marrow_clip clip, take;
    marrow_rig rig = {.skeleton = p->rig.skeleton};
    bool is_copy = false;
    MARROW_TRY(marrow_asset_read_clip(scratch, p->asset, entry, &clip, a->error));
    MARROW_TRY(name_clip(scratch, marrow_asset_name(p->asset), is_alone, &clip));
    if (p->is_capture) {
        MARROW_ALLOCATE(scratch, rig.skeleton.labels, rig.skeleton.joint_count);
        MARROW_TRY(marrow_capture_settle(scratch, &rig.skeleton, &clip));
        MARROW_TRY(marrow_anatomy_recognise(&rig));
        MARROW_TRY(marrow_body_create(scratch, &rig, &p->body));
    }
    MARROW_TRY(marrow_retarget_take(scratch, &p->body, &clip, &a->body, &take, &is_copy));
    if (!is_copy)
        warn_of_mismatch(a, p);
    return append(a, scratch, &take);
}

static marrow_status meet(animator *a, performer *p)
{
    MARROW_TRY(marrow_asset_flatten(&a->arena, p->asset, &p->rig, a->error));
    p->is_capture = !p->rig.skin.vertex_count && !p->rig.skeleton.is_labelled;
    if (p->is_capture)
        return MARROW_OK;
    MARROW_TRY(marrow_asset_anatomy(a->context, &a->arena, p->asset, MARROW_AXIS_AUTO,
                                    MARROW_AXIS_AUTO, &p->rig, a->error));
    return marrow_body_create(&a->arena, &p->rig, &p->body);
}

static marrow_status retarget(animator *a, const marrow_asset *source)
{
    performer p = {.asset = source};
    marrow_clip_list all, picked;
    a->culprit = marrow_asset_name(source);
    MARROW_TRY(marrow_asset_list_clips(&a->arena, source, NULL, &all, a->error));
    if (all.count == 0)
        return marrow_fail(a->error, MARROW_BAD_INPUT,
                           "it has no clip that moves a skeleton; export it again with its "
                           "animation");
    MARROW_TRY(marrow_asset_list_clips(&a->arena, source, a->options.takes, &picked, a->error));
    MARROW_TRY(meet(a, &p));
    for (int i = 0; i < picked.count; i++) {
        MARROW_TRY(
            marrow_progress(a->context, "animate", (float)i / (float)picked.count, a->error));
        marrow_arena scratch = {0};
        marrow_status status = retarget_clip(a, &scratch, &p, picked.items[i], all.count == 1);
        marrow_arena_release(&scratch);
        MARROW_TRY(status);
    }
    return MARROW_OK;
}

marrow_status marrow_asset_retarget(marrow_context *context, marrow_asset *asset,
                                    const marrow_asset *source,
                                    const marrow_animate_options *options, marrow_error *error)
{
    if (!asset || !source)
        return marrow_fail(error, MARROW_BAD_ARGUMENT, "marrow_asset_retarget: an asset is NULL");
    animator a = {context, .asset = asset, .culprit = marrow_asset_name(asset), .error = error};
    marrow_status status = begin(&a, options);
    return end(&a, status == MARROW_OK ? retarget(&a, source) : status);
}
