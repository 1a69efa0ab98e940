#include "pipeline/anatomy.h"

#include "anatomy/humanoid.h"
#include "anatomy/label.h"
#include "asset/vrm.h"
#include "pipeline/frame.h"

/* A VRM's humanoid map gives labels, and its version the frame. */
static marrow_status read_humanoid_map(marrow_arena *arena, const marrow_asset *asset,
                                       marrow_skeleton *skeleton, marrow_error *error)
{
    const char **names;
    MARROW_TRY(marrow_vrm_bone_names(arena, asset, &names, error));
    if (marrow_humanoid_read_names(skeleton, names, skeleton->labels)) {
        skeleton->is_labelled = true;
        skeleton->plan = MARROW_BODY_BIPED;
        skeleton->upright =
            marrow_stated_frame((marrow_stance){.file_forward = marrow_asset_forward(asset)});
    }
    return MARROW_OK;
}

static marrow_status find_frame(marrow_context *context, marrow_arena *arena,
                                const marrow_asset *asset, marrow_axis up, marrow_axis forward,
                                marrow_rig *rig, marrow_error *error)
{
    marrow_skeleton named = rig->skeleton;
    MARROW_ALLOCATE(arena, named.labels, named.joint_count);
    if (!up && !forward && marrow_humanoid_read_names(&named, named.names, named.labels) &&
        marrow_humanoid_frame(&named, &rig->skeleton.upright))
        return MARROW_OK;
    return marrow_settle_frame(asset, &rig->mesh, up, forward,
                               marrow_judge_for(context, MARROW_ENGINE_AUTO, NULL),
                               &rig->skeleton.upright, error);
}

marrow_status marrow_asset_anatomy(marrow_context *context, marrow_arena *arena,
                                   const marrow_asset *asset, marrow_axis up, marrow_axis forward,
                                   marrow_rig *rig, marrow_error *error)
{
    marrow_skeleton *skeleton = &rig->skeleton;
    MARROW_TRY(marrow_asset_flatten(arena, asset, rig, error));
    if (!skeleton->is_labelled && marrow_asset_is_humanoid_vrm(asset))
        MARROW_TRY(read_humanoid_map(arena, asset, skeleton, error));
    if (!skeleton->is_labelled && skeleton->joint_count)
        MARROW_TRY(find_frame(context, arena, asset, up, forward, rig, error));
    return marrow_anatomy_recognise(rig);
}
