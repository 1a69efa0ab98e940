/* Pieces of a mesh that move without changing shape. */
#ifndef MARROW_SKIN_RIGID_H
#define MARROW_SKIN_RIGID_H

#include "rig/rig.h"

/* Gives a vertex wholly to one joint. */
void marrow_skin_bind(marrow_skin *skin, int vertex, int joint);

/* Gives some vertices of `mesh` wholly to `joint`, or if that is -1, to the joint that has most of
 * their area now. */
marrow_status marrow_skin_make_rigid(marrow_arena *arena, const marrow_mesh *mesh,
                                     const bool *chosen, int joint, marrow_skin *skin);

#endif
