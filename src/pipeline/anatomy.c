#include "pipeline/anatomy.h"

#include "anatomy/label.h"
#include "asset/asset.h"
#include "pipeline/frame.h"

marrow_status marrow_asset_anatomy(marrow_context *context, marrow_arena *arena,
                                   const marrow_asset *asset, marrow_axis up, marrow_axis forward,
                                   marrow_rig *rig, marrow_error *error)
{
    marrow_skeleton *skeleton = &rig->skeleton;
    MARROW_TRY(marrow_asset_flatten(arena, asset, rig, error));
    if (!skeleton->is_labelled && skeleton->joint_count)
        MARROW_TRY(marrow_settle_frame(asset, &rig->mesh, up, forward,
                                       marrow_judge_for(context, MARROW_ENGINE_AUTO, NULL),
                                       &skeleton->upright, error));
    return marrow_anatomy_recognise(rig);
}
