/* Thins a proposal down to a number of joints. */
#ifndef MARROW_SKELETON_CAP_H
#define MARROW_SKELETON_CAP_H

#include "skeleton/proposal.h"

/* Drops the joints that matter least until at most `most` (1 or more) are left, mirror images
 * included. The root stays, and a dropped joint's children go to its parent. */
void marrow_proposal_cap(marrow_proposal *proposal, int most);

#endif
