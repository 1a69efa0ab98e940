/* Settling which way an asset stands. */
#ifndef MARROW_PIPELINE_FRAME_H
#define MARROW_PIPELINE_FRAME_H

#include "shape/frame.h"

/* Checks the user's axes, and adds what the file says. */
marrow_status marrow_stance_of(const marrow_asset *asset, marrow_axis up, marrow_axis forward,
                               marrow_stance *stance, marrow_error *error);

/* The rotation that turns `mesh`, which is the asset's and may be empty, Y up and facing +Z. */
marrow_status marrow_settle_frame(marrow_context *context, const marrow_asset *asset,
                                  const marrow_mesh *mesh, marrow_axis up, marrow_axis forward,
                                  quat *upright, marrow_error *error);

#endif
