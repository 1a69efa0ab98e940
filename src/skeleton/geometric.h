/* Shape to skeleton by geometry alone. */
#ifndef MARROW_SKELETON_GEOMETRIC_H
#define MARROW_SKELETON_GEOMETRIC_H

#include "core/context.h"
#include "skeleton/proposal.h"

marrow_status marrow_propose_geometric(marrow_context *context, marrow_arena *arena,
                                       const marrow_shape *shape, marrow_proposal *proposal);

#endif
