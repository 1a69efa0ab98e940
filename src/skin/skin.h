/* Shape and skeleton to weights: the geometric engine. */
#ifndef MARROW_SKIN_SKIN_H
#define MARROW_SKIN_SKIN_H

#include "core/context.h"
#include "shape/shape.h"

/* Weights for the vertices of the working mesh. `skeleton` is in shape space, and has a joint. */
marrow_status marrow_skin_solve(marrow_context *context, marrow_arena *arena,
                                const marrow_shape *shape, const marrow_skeleton *skeleton,
                                int influences, marrow_skin *skin);

/* Carries those weights to the `vertex_count` vertices of the mesh that the shape was made from. */
marrow_status marrow_skin_expand(marrow_context *context, marrow_arena *arena,
                                 const marrow_shape *shape, const marrow_skin *working,
                                 int vertex_count, marrow_skin *skin);

#endif
