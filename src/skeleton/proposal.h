/* A skeleton as an engine proposes it, before the finish that all engines share. */
#ifndef MARROW_SKELETON_PROPOSAL_H
#define MARROW_SKELETON_PROPOSAL_H

#include "anatomy/roles.h"
#include "shape/shape.h"

typedef struct marrow_proposed_joint {
    int parent; /* An earlier joint, or -1 at the one root. */
    vec3 position;
    vec3 aim;         /* Where its bone points. */
    const char *name; /* Without a side. */
    int side;         /* 1 on the left (+X), -1 on the right, 0 in the middle. */
    marrow_role role; /* MARROW_ROLE_OTHER where the engine does not know. */
} marrow_proposed_joint;

/* In shape space. */
typedef struct marrow_proposal {
    marrow_proposed_joint *joints;
    int joint_count;
    bool mirrored; /* Only the left side is listed, and the finish adds the right. */
} marrow_proposal;

/* Pulls the joints inside, mirrors them, drops those that would move nothing, and gives each a
 * unique name and axes with +Y along its bone. */
marrow_status marrow_proposal_finish(marrow_arena *arena, const marrow_shape *shape,
                                     marrow_proposal *proposal, marrow_skeleton *skeleton);

#endif
