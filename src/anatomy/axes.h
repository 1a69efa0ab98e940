/* The axes of a labelled skeleton's joints. */
#ifndef MARROW_ANATOMY_AXES_H
#define MARROW_ANATOMY_AXES_H

#include "rig/rig.h"

/* Where each bone ends: at the joints that carry its limb or chain on, or else beyond the middle of
 * what it moves. The mesh and the weights may be empty. */
marrow_status marrow_bone_ends(marrow_arena *arena, const marrow_rig *rig, vec3 **ends);

/* Moves the end of each bone that has joints to carry it on, and leaves the others. */
void marrow_bone_ends_follow(const marrow_skeleton *skeleton, vec3 *ends);

/* Fills `rotations`, which may be the skeleton's: +Y runs along the bone, and a positive turn about
 * +X folds a knee, an elbow or a finger, or bows the back, on either side. */
void marrow_skeleton_orient(const marrow_skeleton *skeleton, const vec3 *ends, quat *rotations);

/* The same in place, for a skeleton whose last bones run along their own +Y already. */
marrow_status marrow_skeleton_roll(marrow_arena *arena, marrow_skeleton *skeleton);

/* The axes that have +Y along `along`, and +Z as near to `front` as that allows. */
quat marrow_axes_from(vec3 along, vec3 front);

#endif
