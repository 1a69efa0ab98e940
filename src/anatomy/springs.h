/* Predicts the springs of a rig from its joints' roles and the surface that they move. */
#ifndef MARROW_ANATOMY_SPRINGS_H
#define MARROW_ANATOMY_SPRINGS_H

#include "rig/springs.h"

/* Whether joints of this role swing on such a body: a fish's tail is its body, and does not. */
bool marrow_role_swings(marrow_role role, marrow_body_plan plan);

/* Chains for the joints that swing and that are not in `present`, with colliders of their own. They
 * are in balance at rest, but for a slight sag. `rig` has weights and labels. */
marrow_status marrow_springs_predict(marrow_arena *arena, const marrow_rig *rig,
                                     const marrow_springs *present, marrow_springs *springs);

#endif
