/* Bone heat over a mesh. */
#ifndef MARROW_SKIN_HEAT_H
#define MARROW_SKIN_HEAT_H

#include "skin/reach.h"

/* `weights` receives (joints, vertices): not negative, 0 out of reach, and summing to about 1. */
marrow_status marrow_heat_diffuse(marrow_context *context, marrow_arena *arena,
                                  const marrow_mesh *mesh, const marrow_reach *reach,
                                  float **weights);

#endif
