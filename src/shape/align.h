/* Laying one copy of a shape on another that differs in topology, unit, place or up axis. */
#ifndef MARROW_SHAPE_ALIGN_H
#define MARROW_SHAPE_ALIGN_H

#include "rig/rig.h"

/* Above this misfit, two meshes are plainly not one shape. */
#define MARROW_SAME_SHAPE_MISFIT 0.012f

typedef struct marrow_alignment {
    similarity placement; /* From the source to the target. */
    float misfit;         /* The mean distance left between them, over the target's longest side. */
} marrow_alignment;

/* Whether the two have the same vertices in the same order. */
bool marrow_same_vertices(const marrow_mesh *source, similarity placement,
                          const marrow_mesh *target);

/* Tries leaving the source where it is, then every quarter turn. Both meshes have a vertex. */
marrow_status marrow_align(marrow_arena *scratch, const marrow_mesh *source,
                           const marrow_mesh *target, marrow_alignment *alignment);

#endif
