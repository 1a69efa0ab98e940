/* Adds to a rig the chains that it lacks. */
#ifndef MARROW_GUIDANCE_GRAFT_H
#define MARROW_GUIDANCE_GRAFT_H

#include "guidance/hints.h"
#include "shape/shape.h"

/* `kept` and `guess` are labelled rigs of the mesh that `shape` was made from, in world space and
 * with weights. `rig` is `kept`, followed by the chains of `guess` that hints added, and those that
 * swing where `kept` has only its body's joints. Weights change only where these have some. */
marrow_status marrow_graft_chains(marrow_arena *arena, const marrow_shape *shape,
                                  const marrow_hints *hints, const marrow_rig *kept,
                                  const marrow_rig *guess, bool springs, marrow_rig *rig);

#endif
