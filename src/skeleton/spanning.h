/* The decoder of RigNet (Xu and others, 2020): clustered joints, a root, the odds of a bone between
 * each two joints, and the likeliest spanning tree. */
#ifndef MARROW_SKELETON_SPANNING_H
#define MARROW_SKELETON_SPANNING_H

#include "skeleton/decoding.h"

marrow_status marrow_propose_spanning(const marrow_decoding *decoding, marrow_proposal *proposal);

#endif
