/* Weights for parts that are not joined to the body's surface. */
#ifndef MARROW_SKIN_LOOSE_H
#define MARROW_SKIN_LOOSE_H

#include "skin/reach.h"

/* Makes each small part of the working mesh rigid: with the joint that it has to itself, as an eye
 * may, or else with the larger part that it sits on. */
marrow_status marrow_settle_loose_parts(marrow_arena *arena, const marrow_shape *shape,
                                        const marrow_skeleton *skeleton, marrow_skin *skin);

#endif
