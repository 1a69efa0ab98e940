/* Capsules that stand for the body, to keep springs out of it. */
#ifndef MARROW_ANATOMY_COLLIDERS_H
#define MARROW_ANATOMY_COLLIDERS_H

#include "anatomy/flesh.h"
#include "rig/springs.h"

/* Gives `springs`, which has no colliders yet, those that each chain can meet. Nothing overlaps at
 * rest: first a bone's radius gives way, and then the collider's. */
marrow_status marrow_colliders_fit(marrow_arena *arena, const marrow_skeleton *skeleton,
                                   const marrow_flesh *flesh, marrow_springs *springs);

#endif
