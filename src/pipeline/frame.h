/* Settling which way an asset stands. */
#ifndef MARROW_PIPELINE_FRAME_H
#define MARROW_PIPELINE_FRAME_H

#include "shape/frame.h"

/* Checks the user's axes, and adds what the file says. */
marrow_status marrow_stance_of(const marrow_asset *asset, marrow_axis up, marrow_axis forward,
                               marrow_stance *stance, marrow_error *error);

/* The frame network, unless the engine is geometric. */
marrow_frame_judge marrow_judge_for(marrow_context *context, marrow_engine engine,
                                    const char *const *models);

/* The rotation that turns `mesh`, which is the asset's and may be empty, Y up and facing +Z. */
marrow_status marrow_settle_frame(const marrow_asset *asset, const marrow_mesh *mesh,
                                  marrow_axis up, marrow_axis forward, marrow_frame_judge judge,
                                  quat *upright, marrow_error *error);

#endif
