/* Carrying weights between two meshes of one shape. Either may be a point cloud. */
#ifndef MARROW_SKIN_TRANSFER_H
#define MARROW_SKIN_TRANSFER_H

#include "core/context.h"
#include "rig/rig.h"

/* Weights for `target` from the nearest points of `source`, every vertex of which has some.
 * `placement` takes the source onto the target. */
marrow_status marrow_transfer_skin(marrow_context *context, marrow_arena *arena,
                                   const marrow_rig *source, similarity placement,
                                   const marrow_mesh *target, int influences, marrow_skin *skin);

#endif
