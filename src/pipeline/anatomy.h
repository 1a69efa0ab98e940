/* What any asset's skeleton is. */
#ifndef MARROW_PIPELINE_ANATOMY_H
#define MARROW_PIPELINE_ANATOMY_H

#include "pipeline/stage.h"

/* marrow_asset_flatten, with the skeleton's plan, labels and upright frame filled in: from the
 * file's extras, or else from names, structure and shape. `up` and `forward` are the user's word or
 * MARROW_AXIS_AUTO, and count only without extras. The skeleton may be empty. */
marrow_status marrow_asset_anatomy(marrow_context *context, marrow_arena *arena,
                                   const marrow_asset *asset, marrow_axis up, marrow_axis forward,
                                   marrow_rig *rig, marrow_error *error);

/* Labels a skeleton that came from a file anew, if the user names another body plan than its own.
 */
marrow_status marrow_stage_impose_body(marrow_stage *stage);

#endif
